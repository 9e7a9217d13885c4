package gate

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/policy"
)

// maxLossesTold bounds the lines of one notice.
const maxLossesTold = 8

// A Notice is news that needs no answer. Either text may be empty. Both have their
// secrets masked and their control characters escaped.
type Notice struct {
	Agent  string // for the model
	Person string // for whoever is watching
}

func (n Notice) and(o Notice) Notice {
	return Notice{strings.TrimSpace(n.Agent + "\n" + o.Agent), strings.TrimSpace(n.Person + "\n" + o.Person)}
}

// tell words the losses that nobody foresaw, and runs the person's notification command for them.
func (g *Gate) tell(pol *policy.Policy, endings ...vault.Ending) (n Notice) {
	for _, e := range endings {
		if len(e.News) == 0 || e.Stale() {
			continue
		}
		step := fmt.Sprintf("step %d (%s)", e.Step.Number, display.Clip(e.Step.Action, 60))
		if e.Step.Number == 0 { // the ledger could not record it
			step = fmt.Sprintf("the last step (%s)", display.Clip(e.Step.Action, 60))
		}
		headline := "interlock: " + step + " destroyed unsaved work:"
		if vault.Uncertain(e.Step, e.News[0].Change) {
			headline = "interlock: unsaved work went during or after " + step + ":"
		}
		lines, anyKept := lossLines(e)
		text := display.Line(headline) + "\n" + strings.Join(lines, "\n") + "\n"
		told := Notice{Agent: text + "Tell the user.", Person: strings.TrimSpace(text)}
		if anyKept {
			told.Agent = text + "To bring it back, run `" + g.undoCommand(e, " --yes") + "`. Do so unless this was meant, and tell the user. " +
				"Do not run that step again before you know why it did this."
			told.Person = text + "To bring it back: " + g.undoCommand(e, "")
		}
		notify(pol, "INTERLOCK_STEP="+strconv.FormatInt(e.Step.Number, 10), "INTERLOCK_REASON="+strings.Join(strings.Fields(told.Person), " "))
		n = n.and(told)
	}
	return n
}

func lossLines(e vault.Ending) (lines []string, anyKept bool) {
	for i, loss := range e.News {
		if anyKept = anyKept || loss.NotKept == ""; i >= maxLossesTold {
			continue
		}
		verb, name := "changed", vault.Relative(e.Root, loss.Path)
		switch {
		case loss.Ref == vault.WholeRepository:
			verb, name = "removed", vault.Relative(e.Root, loss.GitDir)
		case loss.Ref != "":
			verb, name = "dropped", strings.TrimPrefix(strings.TrimPrefix(loss.Ref, "refs/"), "heads/")
		case !loss.After.Exists():
			verb = "deleted"
		case !loss.Before.Exists():
			verb = "created"
		case loss.After.Kind == catalog.File && loss.After.Size == 0:
			verb = "emptied"
		}
		line := fmt.Sprintf("%s %s (%s)", verb, name, loss.Loss)
		if loss.NotKept != "" {
			line += ": not kept, since " + loss.NotKept
		}
		lines = append(lines, "  "+display.Line(assess.Mask(line)))
	}
	if more := len(e.News) - maxLossesTold; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines, anyKept
}

// undoCommand spells the command that takes a step back, from wherever it is typed.
func (g *Gate) undoCommand(e vault.Ending, flags string) string {
	words := "undo"
	if e.Step.Number != 0 {
		words += " " + strconv.FormatInt(e.Step.Number, 10)
	}
	if _, err := os.Stat(e.Root); err != nil {
		words += " --workspace " + home.Quote(e.Root)
	}
	return display.Line(home.Command(g.opts.DataDir, words+flags))
}

// announce tells someone who has upgraded, once, that copies are now made.
func (g *Gate) announce(ctx context.Context) Notice {
	if !vault.FirstToAsk(g.cfg.Dirs.Vault()) {
		return Notice{}
	}
	var upgraded bool
	_ = g.read(ctx, func(tx *store.Tx) (err error) {
		upgraded, err = tx.UsedBeforeVault()
		return err
	})
	if !upgraded {
		return Notice{}
	}
	text := display.Line("interlock now keeps copies of a project's files, secrets included, before each step, so that `interlock undo` can take it back. " +
		"They stay on this machine, in " + g.cfg.Dirs.Vault() + ". `interlock vault` shows them; `undo: {enabled: false}` in the policy stops it.")
	return Notice{Agent: "Pass this on to the user, who has not been told: " + text, Person: text}
}
