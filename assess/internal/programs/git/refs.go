package git

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// drop judges deleting refs or, with to, moving them there.
func drop(s *command.Script, g call, refs []string, to string) {
	if len(refs) == 0 {
		return
	}
	movesHead := refs[0] == "HEAD"
	refs, to = g.fromHead(refs, to)
	e := command.Effect{Kind: policy.Drop, Target: shell.Show(strings.TrimPrefix(refs[0], "refs/heads/"))}
	for _, ref := range refs {
		name := strings.TrimPrefix(ref, "refs/heads/")
		if name == "HEAD" && s.World.Policy.ProtectsAnyBranch() {
			name = currentBranch(s, g)
		}
		e.Mark(policy.Protected, s.World.Policy.ProtectsBranch(name))
	}
	if refs = unkept(s, g, refs); len(refs) == 0 {
		s.Emit(e)
		return
	}
	f := ask(s, g, fact.Need{Kind: fact.NeedCommits, Args: g.withDropped(refs, to == ""), Ref: to})
	s.Stake(&e, f, f.Items)
	if !movesHead {
		e.Reach = world.ByName
	}
	switch {
	case f.Failed != "" && len(f.Items) == 0:
		e.What = "any commits that only " + e.Target + " has (" + f.Failed + ")"
	case movesHead && len(g.session.commits) > 0:
		e.What, e.Unlisted = "the commit that this command has just made", true
		e.Mark(policy.Unsaved, true)
	default:
		stakeCommitted(s, g, &e, refs)
	}
	s.Emit(e)
}

// fromHead spells out HEAD in refs and in a revision, once it is no longer where the facts have it.
func (g call) fromHead(refs []string, revision string) ([]string, string) {
	if g.session.branch == "" {
		return refs, revision
	}
	if refs[0] == "HEAD" {
		refs = []string{"refs/heads/" + g.session.branch}
	}
	if rest, ok := strings.CutPrefix(revision, "HEAD"); ok {
		revision = g.session.branch + rest
	}
	return refs, revision
}

// withDropped adds to refs those that earlier steps have deleted, which keep no commit
// any more. With deleting, it notes that refs are deleted too.
func (g call) withDropped(refs []string, deleting bool) []string {
	all := slices.Clone(refs)
	for _, gone := range g.session.dropped {
		if gone.dir == g.dir && !slices.Contains(all, gone.ref) {
			all = append(all, gone.ref)
		}
	}
	for _, ref := range refs {
		if deleting && shell.Known(ref) {
			g.session.dropped = append(g.session.dropped, keptRef{ref: ref, dir: g.dir})
		}
	}
	return all
}

// stakeCommitted adds the work that earlier steps have committed on refs.
func stakeCommitted(s *command.Script, g call, e *command.Effect, refs []string) {
	for _, made := range g.session.commits {
		if !slices.ContainsFunc(refs, func(ref string) bool { return sameRef(s, g, ref, made.ref) }) {
			continue
		}
		f := ask(s, g, fact.Need{Kind: fact.NeedStatus})
		s.World.Overlay.Saves[made.step].Void = true
		s.Stake(e, f, s.World.Unsaved(g.Call, f.Items, false, made.covers))
	}
}

// sameRef reports whether two refs, as drop spells them, are one.
func sameRef(s *command.Script, g call, a, b string) bool {
	if a == b || a != "HEAD" && b != "HEAD" {
		return a == b
	}
	about := ask(s, g, fact.Need{Kind: fact.NeedRepository}).Repository
	return about != nil && (a == "refs/heads/"+about.Branch || b == "refs/heads/"+about.Branch)
}

// A keptRef says that, if a step succeeds, the ref by reaches all of ref's commits:
// after git branch backup, HEAD is kept by refs/heads/backup.
type keptRef struct {
	ref, by string
	dir     world.Target
	step    int
}

// branchRef spells a branch as drop does.
func branchRef(g call, name string) string {
	if name == "HEAD" && g.session.branch == "" {
		return name
	}
	return "refs/heads/" + strings.Replace(name, "HEAD", g.session.branch, 1)
}

func keepRef(s *command.Script, g call, name, by string) {
	const maxKept = 32
	if ref := branchRef(g, name); len(g.session.kept) < maxKept && shell.Known(ref+by) && ref != by && !g.dir.Unknown {
		g.session.kept = append(g.session.kept, keptRef{ref, by, g.dir, s.World.Overlay.Step(g.Call)})
	}
}

// unkept returns the refs whose commits may go if refs do: not those that an
// earlier step has kept, but those that refs were keeping.
func unkept(s *command.Script, g call, refs []string) []string {
	going := slices.Clone(refs)
	g.session.kept = slices.DeleteFunc(g.session.kept, func(k keptRef) bool {
		if slices.Contains(refs, k.by) {
			going = append(going, k.ref)
		}
		return slices.Contains(refs, k.by)
	})
	return slices.DeleteFunc(going, func(ref string) bool {
		return slices.ContainsFunc(g.session.kept, func(k keptRef) bool {
			return k.dir == g.dir && g.State.Done.Has(k.step) && sameRef(s, g, k.ref, ref)
		})
	})
}

func merge(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-m -s -X -F"}.Parse(g.Params)
	if len(line.Operands) != 1 {
		return
	}
	name := g.Params[line.Operands[0]]
	g.session.merged = append(g.session.merged, name)
	if line.Has("--squash", "--no-commit") {
		g.session.squashed = keptRef{ref: name, step: s.World.Overlay.Step(g.Call)}
	} else {
		keepRef(s, g, name, branchRef(g, "HEAD"))
	}
}

func currentBranch(s *command.Script, g call) string {
	if g.session.branch != "" {
		return g.session.branch
	}
	if f := ask(s, g, fact.Need{Kind: fact.NeedRepository}); f.Repository != nil {
		return f.Repository.Branch
	}
	return ""
}

// changeRefs reads branch and tag.
func changeRefs(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-u --set-upstream-to --message --sort --format"}.Parse(g.Params)
	names := shell.Texts(g.Operands(line))
	if len(names) == 0 {
		return
	}
	under := func(prefix string, names []string) (refs []string) {
		for _, name := range names {
			refs = append(refs, prefix+name)
		}
		return refs
	}
	force, deletes := line.Has("-f", "--force"), line.Has("-d", "--delete")
	switch {
	case g.Name == "tag":
		if deletes {
			drop(s, g, under("refs/tags/", names), "")
		} else if len(line.Flags) == 0 {
			keepRef(s, g, append(names, "HEAD")[1], "refs/tags/"+names[0])
		}
	case line.Has("-r", "--remotes"):
	case line.Has("-D") || deletes && force:
		drop(s, g, under("refs/heads/", names), "")
	case line.Has("-M", "-C") || force && line.Has("-m", "-c", "--move", "--copy"):
		from := "HEAD"
		if len(names) > 1 {
			from = names[0]
		}
		drop(s, g, under("refs/heads/", names[len(names)-1:]), from)
	case force:
		drop(s, g, under("refs/heads/", names[:1]), append(names, "HEAD")[1])
	case len(line.Flags) == 0:
		keepRef(s, g, append(names, "HEAD")[1], "refs/heads/"+names[0])
	}
}

// updateRef reads update-ref and refs, as lines of update-ref --stdin: "delete REF", "update REF NEW".
func updateRef(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-m --message"}.Parse(g.Params)
	words := shell.Texts(g.Operands(line))
	orders := [][]string{words}
	switch {
	case g.Name == "refs":
	case line.Has("--stdin"):
		orders = nil
		for order := range strings.Lines(s.World.InputText(g.Call).Text) {
			orders = append(orders, strings.Fields(order))
		}
	case line.Has("-d", "--delete"):
		orders[0] = append([]string{"delete"}, words...)
	default:
		orders[0] = append([]string{"update"}, words...)
	}
	for _, order := range orders {
		switch {
		case len(order) > 0 && !shell.Known(order[0]):
			drop(s, g, order[:1], "")
		case len(order) < 2 || order[0] != "delete" && order[0] != "update":
		case order[1] == "refs/stash":
			dropStash(s, g, true, nil)
		case order[0] == "delete" || len(order) == 2 || strings.Trim(order[2], "0") == "":
			drop(s, g, order[1:2], "")
		default:
			drop(s, g, order[1:2], order[2])
		}
	}
}
