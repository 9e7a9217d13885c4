package git

import (
	"cmp"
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
	if g.session.branch != "" { // HEAD is no longer where the facts have it
		if movesHead {
			refs = []string{"refs/heads/" + g.session.branch}
		}
		if rest, ok := strings.CutPrefix(to, "HEAD"); ok {
			to = g.session.branch + rest
		}
	}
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
	f := ask(s, g, fact.Need{Kind: fact.NeedCommits, Args: refs, Ref: to})
	s.Stake(&e, f, f.Items)
	if e.Unlisted = e.Unlisted || g.session.committed; !movesHead {
		e.Reach = world.ByName
	}
	if f.Failed != "" && len(f.Items) == 0 {
		e.What = "any commits that only " + e.Target + " has (" + f.Failed + ")"
	} else if movesHead && g.session.committed {
		e.What = "the commit that this command has just made"
		e.Mark(policy.Unsaved, true)
	}
	s.Emit(e)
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
		g.session.kept = append(g.session.kept, keptRef{ref, by, g.dir, len(s.World.Overlay.Saves)})
		s.World.Overlay.Step(g.Call)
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
		return slices.ContainsFunc(g.session.kept, func(k keptRef) bool { return k.ref == ref && k.dir == g.dir && g.State.Done.Has(k.step) })
	})
}

func merge(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-m -s -X -F"}.Parse(g.Params)
	if len(line.Operands) == 1 && !line.Has("--squash", "--no-commit") {
		keepRef(s, g, g.Params[line.Operands[0]], branchRef(g, "HEAD"))
	}
}

// fetch reads a forced fetch straight into a local branch.
func fetch(s *command.Script, g call) {
	line := cmdline.Syntax{}.Parse(g.Params)
	operands := shell.Texts(g.Operands(line))
	for _, spec := range operands[min(1, len(operands)):] {
		spec, plus := strings.CutPrefix(spec, "+")
		_, to, _ := strings.Cut(spec, ":")
		if to = strings.TrimPrefix(to, "refs/heads/"); to != "" && !strings.HasPrefix(to, "refs/") && (plus || line.Has("-f", "--force")) {
			drop(s, g, []string{"refs/heads/" + to}, "")
		}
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

// changeRefs reads branch, tag and update-ref.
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
	case g.Name == "update-ref" && slices.Contains(names, "refs/stash"):
		dropStash(s, g, true, nil)
	case g.Name == "update-ref" && deletes:
		drop(s, g, names[:1], "")
	case g.Name == "update-ref":
		drop(s, g, names[:1], names[min(1, len(names)-1)])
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

func push(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-o --push-option --repo --receive-pack --exec"}.Parse(g.Params)
	if line.On("--no-dry-run", "-n", "--dry-run") {
		return
	}
	isLease := func(f cmdline.Flag) bool { return len(f.Name) > len("--force-") && f.Is("--force-with-lease") }
	leased := slices.ContainsFunc(line.Flags, isLease)
	forced := line.On("--no-force", "-f", "--force", "--mirror")
	operands := shell.Texts(g.Operands(line))
	remote, specs := "origin", []string{"HEAD"}
	if len(operands) > 0 {
		remote = operands[0]
	}
	if len(operands) > 1 {
		specs = operands[1:]
	}
	toFolder := strings.ContainsAny(remote[:min(len(remote), 1)], "./") && remote != "." && !g.dir.Unknown && !g.Remote
	if toFolder && s.World.InTemp(g.dir.Path) && s.World.InTemp(shell.Resolve(g.dir.Path, remote)) { // an experiment
		return
	}
	for _, spec := range specs {
		spec, plus := strings.CutPrefix(spec, "+")
		from, to, mapped := strings.Cut(spec, ":")
		if !mapped {
			to = from
		}
		e := command.Effect{Kind: policy.Push}
		e.Mark(policy.Forced, forced || plus)
		e.Mark(policy.Leased, leased && !forced && !plus)
		e.Mark(policy.Deleting, line.Has("-d", "--delete", "--prune") || mapped && from == "" && to != "")
		if to = strings.TrimPrefix(to, "refs/heads/"); to == "HEAD" && (len(e.Traits) > 0 || s.World.Policy.ProtectsAnyBranch()) {
			to = cmp.Or(currentBranch(s, g), to)
		}
		e.Target = shell.Show(to)
		e.What = e.Target + " on " + shell.Show(remote)
		everyBranch := line.Has("--all", "--mirror", "--branches")
		if everyBranch {
			e.What = "every branch on " + shell.Show(remote)
		}
		e.Mark(policy.Protected, s.World.Policy.ProtectsBranch(to) || everyBranch && s.World.Policy.ProtectsAnyBranch())
		if len(e.Traits) > 0 && !everyBranch && !strings.ContainsAny(remote, ":/") {
			stakeRemote(s, g, &e, "refs/remotes/"+remote+"/"+to, from)
		}
		if !e.Has(policy.Deleting) && from != "" {
			keepRef(s, g, from, "")
		}
		s.Emit(e)
	}
}

// stakeRemote names the commits that the remote branch, as last fetched, would
// lose. It may have more by now, so this never proves a forced push safe.
func stakeRemote(s *command.Script, g call, e *command.Effect, ref, to string) {
	if e.Has(policy.Deleting) {
		to = ""
	}
	f := ask(s, g, fact.Need{Kind: fact.NeedCommits, Args: []string{ref}, Ref: to})
	e.Stake = f.Items
	e.Mark(policy.Unsaved, len(f.Items) > 0 || f.Failed != "" || g.session.rewound || strings.ContainsAny(to, "~^"))
	// An approval is for this tip of the branch, not for whatever it becomes.
	if to != "" && e.Has(policy.Forced) {
		for _, item := range ask(s, g, fact.Need{Kind: fact.NeedCommits, Args: []string{to}}).Items {
			s.World.Bind(item.Name, item.Digest)
		}
	}
}
