package gate

import (
	"context"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/ledger"
)

// maxOutcomeMessage bounds what is kept of an outcome's message.
const maxOutcomeMessage = 300

// An Outcome is how a released action ended. An action for which none is
// recorded, as after a crash, shows in the log as unknown.
type Outcome struct {
	Failed  bool
	Exit    *int   // a command's exit status, if known
	Message string // why it failed; never the action's output
}

// Finish records the outcome of the action that [Result.Entry] released, without
// waiting for the store: it joins the next commit, which comes within 50 ms or at Close.
func (g *Gate) Finish(entry int64, o Outcome) { g.CloseEntry(context.Background(), entry, o) }

// CloseEntry is [Gate.Finish], and returns what should be said of the action's effects.
func (g *Gate) CloseEntry(ctx context.Context, entry int64, o Outcome) (n Notice) {
	var changed seen
	if root, ok := g.watched.LoadAndDelete(entry); ok {
		changed, n = g.see(ctx, root.(string), entry)
	}
	if s := g.store.Load(); s != nil && entry != 0 {
		s.WriteSoon(o.recorder(&entry, changed))
	}
	return n
}

// FinishCall durably records the outcome of the action that an earlier request
// with the same door, conversation, call id and action released, perhaps in another
// process. If that was handed to the host's prompt, it records the person's yes.
// It returns the decision's entry, or 0 if there is none or it has an outcome already.
func (g *Gate) FinishCall(ctx context.Context, req Request, o Outcome) (entry int64, err error) {
	entry, _, err = g.closeCall(ctx, req, o)
	return entry, err
}

// CloseCall is [Gate.FinishCall], and returns what should be said of the call's effects.
// That may be something even if the outcome could not be recorded.
func (g *Gate) CloseCall(ctx context.Context, req Request, o Outcome) (Notice, error) {
	_, n, err := g.closeCall(ctx, req, o)
	return n, err
}

func (g *Gate) closeCall(ctx context.Context, req Request, o Outcome) (entry int64, n Notice, err error) {
	c, err := callOf(req)
	if c == nil || err != nil {
		return 0, n, err
	}
	var root string
	var awaited bool
	err = g.write(ctx, func(tx *store.Tx) (err error) {
		if entry, err = c.decision(tx); err != nil || entry == 0 {
			return err
		}
		if root, awaited = vault.Awaits(g.cfg.Dirs.Vault(), entry); awaited {
			return nil // the store must not stay locked while the workspace is looked at
		}
		return o.recorder(&entry, seen{})(tx)
	})
	if err != nil { // the vault needs no store, and a session has one step open at most
		return 0, g.closeRunning(ctx, req, true), err
	}
	if awaited {
		var changed seen
		changed, n = g.see(ctx, root, entry)
		if err := g.write(ctx, o.recorder(&entry, changed)); err != nil {
			return 0, n, err
		}
	}
	return entry, n, nil
}

// recorder returns the transaction that follows up *entry, and zeroes it if there is nothing to do.
func (o Outcome) recorder(entry *int64, changed seen) func(*store.Tx) error {
	e := ledger.Entry{Event: ledger.OutcomeRecorded, Code: "succeeded", Digest: changed.digest}
	if o.Failed {
		e.Code = "failed"
	}
	// Masking comes first: a secret that is cut short is no longer recognized.
	message := assess.Mask(o.Message)
	message = strings.ToValidUTF8(message[:min(len(message), maxOutcomeMessage)], "")
	note := detail.Note{Exit: o.Exit, Message: message, Changes: changed.changes, Unseen: assess.Mask(changed.fault)}.Encode()

	return func(tx *store.Tx) error {
		sequel, err := tx.FollowUps(*entry)
		if err != nil || has(sequel, ledger.OutcomeRecorded) {
			*entry = 0
			return err
		}
		for _, handed := range sequel {
			if handed.Event == ledger.ExecuteHanded {
				yes := handed.Entry
				yes.Event, yes.By = ledger.ExecuteAccepted, ByHostPrompt.Who()
				if _, err := tx.Append(yes, nil); err != nil {
					return err
				}
			}
		}
		e.Follows = *entry
		_, err = tx.Append(e, note)
		return err
	}
}
