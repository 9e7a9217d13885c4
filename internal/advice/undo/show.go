package undo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/ledger"
)

// A Showing is all that is known of one step.
type Showing struct {
	// Story is the ledger's part, or else Untold says why there is none.
	Story  *audit.Story
	Untold error
	// Record is the vault's part, or else Unkept says why there is none.
	Record *Record
	Unkept string
	// Root is the workspace that has the record, which need not be the asker's.
	Root string

	diff string
}

// Show gathers what is known of a step, in whichever workspace. Its diff has all that the step
// changed, or what is at or under a path, and stops at the first file past limit bytes.
func (p *Project) Show(ctx context.Context, number int64, name string, paint display.Painter, limit int) (*Showing, error) {
	s := &Showing{}
	story, err := p.story(ctx, number)
	if s.Untold = err; err == nil {
		s.Story, number = &story, story.Seq
	}
	holder := p.holderOf(number)
	if holder == nil {
		if s.Story == nil || story.Event != ledger.DecisionAssessed && story.Event != ledger.UndoBegun {
			return nil, p.noStep(number, p.whyNoStep(ctx, number))
		}
		s.Unkept = p.whyNotInVault(story)
		return s, nil
	}
	under := holder.under(name)
	err = holder.read(ctx, func(w *vault.Workspace) error {
		step, err := w.Step(number)
		if err != nil {
			return err
		}
		record, err := holder.record(w, step, under)
		d := differ{Project: holder, w: w, Page: Page{Paint: paint}}
		for i, f := range record.Files {
			if d.Len() > limit {
				d.linef(display.Yellow, "The diff of %s is left out. For one file or folder: %s",
					quantity.Count(len(record.Files)-i, "more file"), holder.Command("show %d PATH", number))
				break
			}
			d.file(f)
		}
		s.Record, s.Root, s.diff = &record, holder.Root, d.String()
		return err
	})
	if err == nil && under != "" && len(s.Record.Files) == 0 {
		return nil, mistakef("step %d did not change %s%s", number, holder.name(under), holder.pathHint(under))
	}
	return s, err
}

// Heading writes the step's first line, if the vault has it.
func (g *Page) Heading(s *Showing) { g.heading(s.Record.step) }

// Changes writes a step's list of changes, and its diff.
func (g *Page) Changes(s *Showing) {
	switch {
	case s.Record == nil:
		g.linef("", "The vault has nothing of it: %s.", s.Unkept)
		return
	case len(s.Record.Files)+len(s.Record.Refs) == 0:
		g.linef("", "It changed no file or ref that the vault covers.")
	}
	if g.changes(*s.Record); s.diff != "" {
		g.WriteString("\n" + s.diff)
	}
}

// A differ writes changes as git would.
type differ struct {
	*Project
	Page
	w *vault.Workspace
}

func (d *differ) file(f File) {
	before, after := f.change.Before, f.change.After
	if !before.Kind.HasContent() && !after.Kind.HasContent() {
		return
	}
	name := strings.TrimPrefix(f.Path, "/")
	from, to := "a/"+name, "b/"+name
	d.linef(display.Bold, "diff --git %s %s", from, to)
	switch {
	case !before.Kind.HasContent():
		from = "/dev/null"
		d.linef(display.Bold, "new file mode %s", gitMode(after))
	case !after.Kind.HasContent():
		to = "/dev/null"
		d.linef(display.Bold, "deleted file mode %s", gitMode(before))
	case gitMode(before) != gitMode(after):
		d.linef(display.Bold, "old mode %s", gitMode(before))
		d.linef(display.Bold, "new mode %s", gitMode(after))
	}
	if before.SameContent(after) {
		return
	}
	old, errOld := d.text(before)
	now, errNow := d.text(after)
	switch err := cmp.Or(errOld, errNow); {
	case !f.Kept:
		d.linef(display.Yellow, "Not shown: what it held before was not kept, since %s", f.NotKept)
	case errors.Is(err, errBinary):
		d.linef("", "Binary files %s and %s differ (%s, then %s)", from, to, quantity.Bytes(before.Size), quantity.Bytes(after.Size))
	case err != nil:
		d.linef(display.Yellow, "Not shown: %v", err)
	case d.opts.Watched:
		d.hunks(from, to, old, now)
	case d.isSecret(f.change.Path):
		d.linef(display.Yellow, "Not shown: it holds secrets, which only a person at a terminal may see")
	default:
		// Whole texts are masked, since a hunk may hold too little of a key to know it by.
		maskedOld, maskedNow := []byte(assess.Mask(string(old))), []byte(assess.Mask(string(now)))
		if bytes.Equal(maskedOld, maskedNow) && !bytes.Equal(old, now) {
			d.linef(display.Yellow, "Not shown: only a secret in it changed")
		}
		d.hunks(from, to, maskedOld, maskedNow)
	}
}

var errBinary = errors.New("it is not text")

func (d *differ) text(v vault.Version) ([]byte, error) {
	if gap := d.w.Missing(v); gap != catalog.NoGap && v.Kind.HasContent() {
		return nil, fmt.Errorf("one side has no copy, since %v", gap)
	}
	if v.Kind != catalog.File && v.Kind != catalog.Database {
		return d.w.Read(v)
	}
	if text, ok := d.w.Text(v); ok {
		return text, nil
	}
	return nil, errBinary
}

// gitMode gives the mode as git writes it, but with all the permissions.
func gitMode(v vault.Version) string {
	if v.Kind == catalog.Link {
		return "120000"
	}
	return fmt.Sprintf("100%03o", v.Perm&fs.ModePerm)
}

func (d *differ) hunks(from, to string, old, now []byte) {
	const headerLines = 3
	parts := strings.SplitAfterN(string(diff.Diff("a", old, "b", now)), "\n", headerLines+1)
	if len(parts) <= headerLines {
		return
	}
	d.linef(display.Bold, "--- %s", from)
	d.linef(display.Bold, "+++ %s", to)
	colors := map[byte]display.Color{'+': display.Green, '-': display.Red, '@': display.Cyan}
	for line := range strings.Lines(parts[headerLines]) {
		cells := strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
		for i := range cells {
			cells[i] = display.Line(cells[i])
		}
		text := strings.Join(cells, "\t")
		if strings.HasSuffix(line, "\r\n") && line[0] != ' ' {
			text += "^M"
		}
		d.WriteString(d.paint(colors[line[0]], text) + "\n")
	}
}
