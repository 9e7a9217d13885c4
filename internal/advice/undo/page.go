package undo

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// nameColumn is the most that a list's names are padded to.
const nameColumn = 40

// A Page collects text for a person or an agent. All that comes from a step is escaped.
type Page struct {
	strings.Builder
	Paint display.Painter
	// Rows is the length at which a list is folded, or 0 for none.
	Rows int
	// Folded says that one was.
	Folded bool
}

// linef writes one line, in a colour or in none.
func (g *Page) linef(color display.Color, format string, args ...any) {
	g.WriteString(g.paint(color, display.Line(fmt.Sprintf(format, args...))) + "\n")
}

func (g *Page) paint(color display.Color, text string) string {
	if color == "" || text == "" {
		return text
	}
	return g.Paint.Paint(color, text)
}

// list writes the files, folded, and then the refs.
func (g *Page) list(files, refs []row) {
	g.Folded = g.Folded || g.Rows > 0 && max(len(files), len(refs)) > g.Rows
	rows, width := slices.Concat(fold(files, g.Rows), fold(refs, g.Rows)), 0
	for i := range rows {
		if rows[i].name = display.Line(rows[i].name); rows[i].note != "" {
			width = max(width, min(utf8.RuneCountInString(rows[i].name), nameColumn))
		}
	}
	for _, r := range rows {
		line := "  " + g.paint(verbColor(r.verb), fmt.Sprintf("%-10s", r.verb)) + " "
		switch note := display.Line(r.note); {
		case note == "":
			line += r.name
		case r.loss || r.gap:
			line += fmt.Sprintf("%-*s  %s", width, r.name, g.paint(display.Yellow, note))
		default:
			line += fmt.Sprintf("%-*s  %s", width, r.name, g.paint(display.Dim, note))
		}
		g.WriteString(line + "\n")
	}
}

func verbColor(verb string) display.Color {
	switch verb {
	case created, bringBack:
		return display.Green
	case deleted:
		return display.Red
	}
	return ""
}

// heading writes a step's first line: "Step 412  claude, 4 minutes ago:  npm test".
func (g *Page) heading(s vault.Step) {
	title, who := fmt.Sprintf("Step %d", s.Number), s.Host
	if s.Number == 0 {
		title = "Step with no number"
	}
	if s.Kind == catalog.Between {
		g.WriteString(g.paint(display.Bold, "Between steps") + "  you or your programs, seen " + ago(s.Began) + "\n")
		return
	}
	if s.Session == "" {
		who = "you"
	}
	fmt.Fprintf(g, "%s  %s, %s:  %s\n", g.paint(display.Bold, title), display.Line(who), ago(s.Began), g.paint(display.Cyan, display.Line(s.Action)))
}

// ago says how long ago something was, as a person would.
func ago(t time.Time) string {
	switch d := time.Since(t); {
	case d < time.Minute:
		return "just now"
	case d < 2*time.Hour:
		return quantity.Count(int(d.Minutes()), "minute") + " ago"
	case d < 48*time.Hour:
		return quantity.Count(int(d.Hours()), "hour") + " ago"
	}
	return "on " + t.Local().Format("Mon 2 Jan at 15:04")
}

// History writes the steps. What was not kept is said when it differs from the step before.
func (g *Page) History(records []Record) {
	notKept := ""
	for i, r := range records {
		if i > 0 {
			g.WriteString("\n")
		}
		if r.step.Kind == catalog.ByAgent {
			repeated := r.NotKept == notKept
			if notKept = r.NotKept; repeated {
				r.NotKept = ""
			}
		}
		if r.Session != "" { // for undo --session
			r.step.Host += " " + display.ShortID(r.Session)
		}
		g.heading(r.step)
		g.changes(r)
	}
}

// changes writes what a step did, and what there is to know about taking it back.
func (g *Page) changes(r Record) {
	var files, refs []row
	uncertain := false
	for _, f := range r.Files {
		c := f.change
		files, uncertain = append(files, f.row(folderName(f.Path, c.Before, c.After), describe(c.Before, c.After))), uncertain || f.Uncertain
	}
	for _, ref := range r.Refs {
		refs, uncertain = append(refs, ref.row(refName(ref.Repository, ref.Ref), refMove(ref.Ref, ref.Was, ref.Now))), uncertain || ref.Uncertain
	}
	g.list(files, refs)
	switch {
	case uncertain && r.step.State == catalog.Reported:
		g.linef(display.Dim, "  (?) may be somebody else's doing: another session's step ran at the same time")
	case uncertain:
		g.linef(display.Dim, "  (?) may be somebody else's doing: the step never reported back")
	case r.step.State == catalog.Running:
		g.linef(display.Dim, "  It has not reported back, and may still be running")
	}
	if r.NotKept != "" {
		g.linef(display.Yellow, "  Not kept before it: %s", r.NotKept)
	}
	g.beyond(r.Beyond)
	if r.UndoneBy != 0 {
		g.linef(display.Dim, "  Undone by step %d", r.UndoneBy)
	} else if r.Undone {
		g.linef(display.Dim, "  Undone")
	}
}

func (g *Page) beyond(deeds []string) {
	for _, deed := range deeds {
		g.linef(display.Yellow, "  Cannot be undone: %s", assess.Mask(deed))
	}
}

func (f Fate) row(name, about string) row {
	r := row{verb: f.Change, name: name, note: cmp.Or(f.Loss, about), loss: f.Loss != "", gap: !f.Kept}
	if f.Uncertain {
		r.verb += "?"
	}
	if !f.Kept {
		r.note = join(r.note, "not kept: "+f.NotKept)
	}
	return r
}

func join(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

// folderName ends a folder's name with a slash.
func folderName(name string, a, b vault.Version) string {
	if cmp.Or(b.Kind, a.Kind) == catalog.Folder {
		return name + "/"
	}
	return name
}

// describe says what is not plain about the change from a to b.
func describe(a, b vault.Version) string {
	const large = 1 << 20
	v := cmp.Or(b, a)
	switch {
	case a.Exists() && b.Exists() && kindName(a) != kindName(b):
		return "was a " + kindName(a) + ", then a " + kindName(b)
	case a.Exists() && b.Exists() && a.Perm != b.Perm:
		return fmt.Sprintf("mode %o to %o", a.Perm&fs.ModePerm, b.Perm&fs.ModePerm)
	case v.Kind == catalog.Link:
		return "link"
	case v.Kind == catalog.Database || v.Kind == catalog.File && v.Size >= large:
		return quantity.Bytes(v.Size)
	}
	return ""
}

func kindName(v vault.Version) string {
	switch v.Kind {
	case catalog.Folder:
		return "folder"
	case catalog.Link:
		return "link"
	}
	return "file"
}

// refName says what a ref is to a person: "branch main", or "branch main in vendor/lib".
func refName(repository, ref string) string {
	name := ref
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		name = "branch " + branch
	} else if tag, ok := strings.CutPrefix(ref, "refs/tags/"); ok {
		name = "tag " + tag
	}
	switch ref {
	case gitdir.Stash:
		name = "the stash"
	case vault.Index:
		name = "what is staged"
	case vault.WholeRepository:
		name = "the git repository"
	}
	if repository != "." {
		name += " in " + repository
	}
	return name
}

// refMove says where a ref went: "1a2b3c4 to 5d6e7f8".
func refMove(ref, from, to string) string {
	short := func(value string) string {
		if ref == gitdir.Stash {
			return fmt.Sprint(len(gitdir.Stashes(value)))
		}
		if branch, ok := strings.CutPrefix(value, gitdir.Symbolic); ok {
			return strings.TrimPrefix(branch, "refs/heads/")
		}
		return value[:min(len(value), 7)]
	}
	switch {
	case ref == vault.Index || ref == vault.WholeRepository:
		return ""
	case ref == gitdir.Stash:
		return "stashed changes: " + short(from) + ", then " + short(to)
	case from == "" || to == "":
		return short(from + to)
	}
	return short(from) + " to " + short(to)
}
