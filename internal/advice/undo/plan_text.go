package undo

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// What a restore does to a file. An undo instead lists what the step did.
const (
	bringBack = "bring back"
	replace   = "replace"
)

// Bounds on what is named one by one: the steps of a session's undo, and what is left for the same reason.
const (
	maxHeadings = 8
	maxOneByOne = 5
)

// Plan writes what a plan puts back, and what it cannot.
func (g *Page) Plan(plan *Plan) {
	p, restoring := plan.project, len(plan.paths) > 0
	if restoring {
		g.linef(display.Bold, "%s", plan.moment())
	}
	for i, s := range plan.Steps {
		if i == maxHeadings && g.Rows > 0 {
			g.linef("", "and %s", quantity.Count(len(plan.Steps)-i, "earlier step"))
			break
		}
		g.heading(s)
	}
	var files, refs []row
	for _, put := range plan.shown() {
		r := row{name: folderName(p.name(put.Path), put.Now, put.Wanted), loss: put.Loss != ""}
		r.verb, r.note = verb(put.Wanted.Exists(), put.Now.Exists()), cmp.Or(put.Loss, describe(put.Wanted, put.Now))
		switch {
		case restoring && put.Now.Exists():
			r.verb = replace
		case restoring:
			r.verb = bringBack
		case put.Merged:
			r.note = join(r.note, "later edits stay")
		}
		files = append(files, r)
	}
	for _, m := range plan.Refs {
		r := row{verb: modified, name: refName(p.name(m.Root), m.Name), note: cmp.Or(m.Loss, refMove(m.Name, m.Wanted, m.Now)), loss: m.Loss != ""}
		if m.Name != vault.Index {
			r.verb = verb(m.Wanted != "", m.Now != "")
		}
		refs = append(refs, r)
	}
	if len(files)+len(refs) == 0 && !plan.Empty() {
		refs = []row{{verb: modified, name: "git's own records"}}
	}
	if g.list(files, refs); slices.ContainsFunc(files, func(r row) bool { return r.verb == created }) {
		g.linef(display.Dim, "  Undoing removes what was created")
	}
	if len(plan.Steps) == 1 && plan.Steps[0].NotKept != "" {
		g.linef(display.Yellow, "  Not kept before it: %s", plan.Steps[0].NotKept)
	}
	g.beyond(plan.beyond)
}

func (plan *Plan) moment() string {
	const layout = "Mon 2 Jan 15:04:05"
	switch r := plan.request; {
	case r.Step != 0:
		return fmt.Sprintf("From before step %d:", r.Step)
	case !plan.firstSeen.IsZero():
		return "The vault's record does not go back that far. From its start, " + plan.firstSeen.Local().Format(layout) + ":"
	case !r.At.IsZero():
		return "From " + r.At.Local().Format(layout) + ":"
	}
	return "From before the last change:"
}

// Left writes what a plan leaves as it is, with the way to get what was kept. It leaves
// out what has been said of an earlier plan, which may be nil.
func (g *Page) Left(plan, earlier *Plan) {
	told, parents := map[vault.Left]bool{}, map[string]bool{}
	if earlier != nil {
		for _, l := range earlier.Left {
			told[l] = true
		}
	}
	for _, l := range plan.Left {
		parents[path.Dir(l.Path)] = true
	}
	var reasons []string
	byReason := map[string][]vault.Left{}
	for _, l := range plan.Left {
		if mereParent := l.Ref == "" && !l.Kept && parents[l.Path]; told[l] || mereParent {
			continue
		}
		if byReason[l.Why] == nil {
			reasons = append(reasons, l.Why)
		}
		byReason[l.Why] = append(byReason[l.Why], l)
	}
	if len(reasons) > 0 {
		g.linef(display.Yellow, "Not put back:")
	}
	for i, why := range reasons {
		if g.Rows > 0 && i == g.Rows {
			g.linef("", "  and more, for %s", quantity.Count(len(reasons)-i, "other reason"))
			g.Folded = true
			break
		}
		g.leftFor(plan, why, byReason[why])
	}
}

// leftFor writes what is left for one reason: each with its own command if they are few.
func (g *Page) leftFor(plan *Plan, why string, lefts []vault.Left) {
	p, first := plan.project, lefts[0]
	var rows []row
	for _, l := range lefts {
		name := p.name(l.Path)
		if l.Ref != "" {
			name = refName(name, l.Ref)
		}
		if rows = append(rows, row{verb: "left", name: name}); first.Doubted || len(lefts) > maxOneByOne && g.Rows > 0 {
			continue
		}
		g.linef("", "  %s: %s", name, why)
		if way := plan.wayTo(l, p.word(l.Path)); way != "" {
			g.linef(display.Dim, "    %s", way)
		}
		rows = nil
	}
	if len(rows) == 0 {
		return
	}
	g.list(rows, nil)
	g.linef("", "    %s", why)
	if first.Doubted {
		g.linef(display.Dim, "    to take these back too: %s", p.Command("%s --uncertain", strings.TrimPrefix(plan.action(), "interlock ")))
	} else if way := plan.wayTo(first, "PATH"); way != "" && first.Ref == "" {
		g.linef(display.Dim, "    %s", way)
	}
}

// wayTo says how to get the kept version of what was left. word stands for its path.
func (plan *Plan) wayTo(l vault.Left, word string) string {
	p := plan.project
	switch {
	case l.Was != "" && l.Ref != gitdir.Stash:
		git := "git"
		if l.Path != p.Cwd {
			git += " -C " + home.Quote(l.Path)
		}
		return fmt.Sprintf("to get it as it was: %s branch before-%d %s", git, l.Step, l.Was)
	case !l.Kept || l.Ref != "":
		return ""
	case l.Step != 0:
		return "to get the kept version: " + p.Command("restore %s --before %d --to before-%[2]d", word, l.Step)
	case len(plan.paths) > 0 && plan.to == "":
		return "to get the kept version, add: --to DIR"
	}
	return ""
}

// Done writes what came of a plan that was carried out.
func (g *Page) Done(plan *Plan) {
	p := plan.project
	back, removed, refs := 0, 0, len(plan.Refs)
	for _, put := range plan.shown() {
		if put.Wanted.Exists() {
			back++
		} else {
			removed++
		}
	}
	var deeds []string
	if back > 0 && plan.to != "" {
		deeds = append(deeds, are(back, "file")+" in "+home.Quote(vault.Relative(p.Cwd, plan.to)))
	} else if back > 0 {
		deeds = append(deeds, are(back, "file")+" back")
	}
	if removed > 0 {
		deeds = append(deeds, are(removed, "file")+" removed")
	}
	if refsLeft := slices.ContainsFunc(plan.Left, func(l vault.Left) bool { return l.Ref != "" }); refs > 0 && refsLeft {
		deeds = append(deeds, "some of git's state is back")
	} else if refs > 0 || len(deeds) == 0 && !plan.Empty() {
		deeds = append(deeds, "git's state is back")
	}
	if len(deeds) == 0 {
		g.Idle(plan)
		return
	}
	text := strings.Join(deeds, ", and ")
	if text = strings.ToUpper(text[:1]) + text[1:] + "."; plan.Number != 0 {
		text += " To reverse this: " + p.Command("undo %d", plan.Number)
	} else {
		text += " What they replaced is kept: " + p.Command("restore PATH")
	}
	g.linef("", "%s", text)
}

// Idle writes why a plan does nothing.
func (g *Page) Idle(plan *Plan) {
	every := func(test func(vault.Step) bool) bool {
		return !slices.ContainsFunc(plan.Steps, func(s vault.Step) bool { return !test(s) })
	}
	switch {
	case len(plan.Left) > 0:
		g.linef("", "Nothing can be put back.")
	case len(plan.paths) > 0:
		g.linef("", "Nothing to do: it is already as it was then.")
	case every(func(s vault.Step) bool { return s.Changes == 0 }):
		g.linef("", "Nothing to do: it changed no file or ref that the vault covers.")
	case every(func(s vault.Step) bool { return s.UndoneBy != 0 }):
		g.linef("", "Nothing to do: it has been undone already.")
	default:
		g.linef("", "Nothing to do: all that it changed is as it was before.")
	}
	if r := plan.request; plan.earlier != 0 && r.Step == 0 && r.Session == "" {
		g.linef("", "For the step before it: %s", plan.project.Command("undo %d", plan.earlier))
	}
}

func are(n int, noun string) string {
	if n == 1 {
		return "1 " + noun + " is"
	}
	return quantity.Count(n, noun) + " are"
}
