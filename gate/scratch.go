package gate

import (
	"context"
	"slices"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/session/scratch"
	"github.com/interlock/interlock/internal/store"
)

// maxOwnChecked bounds the files whose owner is looked up in one round.
const maxOwnChecked = 500

func trailOf(row store.Scratch) scratch.Trail {
	return scratch.Trail{Versions: row.Versions, Left: row.Digest}
}

// sightWrites looks at the files that the call would write, if its outcome can be reported.
func (s *submission) sightWrites() {
	if s.req.Conversation != "" && !s.facts.Env.Blind && s.decision.Verdict != assess.Block {
		// The path is stored while the call runs, so one that holds a secret is not followed.
		s.writes = slices.DeleteFunc(scratch.Before(s.action, s.decision), func(f scratch.Sighting) bool { return assess.Mask(f.Path) != f.Path })
	}
}

// touchScratch notes how a call that is going ahead found the files that it writes.
func (s *submission) touchScratch() error {
	if len(s.writes) == 0 {
		return nil
	}
	now := time.Now() // not the store's clock: it is compared with the files' times
	for _, file := range s.writes {
		row, err := s.tx.Scratch(s.req.Conversation, file.Path)
		if err != nil {
			return err
		}
		t := trailOf(row).Touch(file)
		row = store.Scratch{Path: file.Path, Versions: t.Versions, Digest: t.Left, Entry: s.result.Entry, Time: now}
		if err := s.tx.SaveScratch(s.req.Conversation, row); err != nil {
			return err
		}
	}
	return s.tx.SweepScratch(s.result.Entry, now)
}

// leaveScratch notes how the call that entry released left those files.
func leaveScratch(tx *store.Tx, req Request, entry int64, o Outcome) error {
	rows, err := tx.ScratchOfCall(req.Conversation, entry)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := tx.DropScratch(req.Conversation, row.Path); err != nil {
			return err
		}
		trails := map[string]scratch.Trail{row.Path: trailOf(row)}
		// An edit that failed wrote nothing, and often failed because someone else did.
		if !o.Failed || req.Action.Kind == assess.KindShell {
			trails = trailOf(row).After(row.Path, row.Time)
		}
		for path, t := range trails {
			if err := tx.SaveScratch(req.Conversation, store.Scratch{Path: path, Versions: t.Versions, Digest: t.Left, Time: row.Time}); err != nil {
				return err
			}
		}
	}
	return nil
}

// markOwn marks the items that are the conversation's own. If the store cannot say, none is.
func (g *Gate) markOwn(ctx context.Context, conversation string, found []assess.Fact, bases map[string]facts.Base) {
	var files []*assess.Item
	for _, f := range found {
		for i, item := range f.Items {
			if item.Kind != assess.ItemCommit && item.Kind != assess.ItemStash && len(files) < maxOwnChecked {
				files = append(files, &f.Items[i])
			}
		}
	}
	if len(files) == 0 {
		return
	}
	_ = g.read(ctx, func(tx *store.Tx) error {
		for _, item := range files {
			row, err := tx.Scratch(conversation, item.Name)
			if err != nil {
				return err
			}
			item.Own = trailOf(row).Owns(*item, bases[item.Name])
		}
		return nil
	})
}
