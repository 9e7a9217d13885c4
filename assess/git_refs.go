package assess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// drop judges deleting refs or, with to, moving them there.
func (s *script) drop(g gitCall, refs []string, to string) {
	if len(refs) == 0 {
		return
	}
	movesHead := refs[0] == "HEAD"
	if s.git.branch != "" { // HEAD is no longer where the facts have it
		if movesHead {
			refs = []string{"refs/heads/" + s.git.branch}
		}
		if rest, ok := strings.CutPrefix(to, "HEAD"); ok {
			to = s.git.branch + rest
		}
	}
	e := Effect{Kind: policy.Drop, Target: shell.Show(strings.TrimPrefix(refs[0], "refs/heads/"))}
	for _, ref := range refs {
		name := strings.TrimPrefix(ref, "refs/heads/")
		if name == "HEAD" && s.policy.ProtectsAnyBranch() {
			name = s.currentBranch(g)
		}
		e.mark(policy.Protected, s.policy.ProtectsBranch(name))
	}
	if refs = s.unkept(g, refs); len(refs) == 0 {
		s.emit(e)
		return
	}
	f := s.askGit(g, Need{Kind: NeedCommits, Args: refs, Ref: to})
	s.stake(&e, f, f.Items)
	if f.Failed != "" && len(f.Items) == 0 {
		e.what = "any commits that only " + e.Target + " has (" + f.Failed + ")"
	} else if movesHead && s.git.committed {
		e.what = "the commit that this command has just made"
		e.mark(policy.Unsaved, true)
	}
	s.emit(e)
}

// A keptRef says that, if a step succeeds, the ref by reaches all of ref's commits.
type keptRef struct {
	ref, by string
	dir     target
	step    int
}

// branchRef spells a branch as drop does.
func (s *script) branchRef(name string) string {
	if name == "HEAD" && s.git.branch == "" {
		return name
	}
	return "refs/heads/" + strings.Replace(name, "HEAD", s.git.branch, 1)
}

func (s *script) keepRef(g gitCall, name, by string) {
	const maxKept = 32
	if ref := s.branchRef(name); len(s.git.kept) < maxKept && shell.Known(ref+by) && ref != by && !g.dir.unknown {
		s.git.kept = append(s.git.kept, keptRef{ref, by, g.dir, len(s.overlay.saves)})
		s.overlay.save(g.Call, save{covers: func(Item) bool { return false }})
	}
}

// unkept returns the refs whose commits may go if refs do: not those that an
// earlier step has kept, but those that refs were keeping.
func (s *script) unkept(g gitCall, refs []string) []string {
	going := slices.Clone(refs)
	s.git.kept = slices.DeleteFunc(s.git.kept, func(k keptRef) bool {
		if slices.Contains(refs, k.by) {
			going = append(going, k.ref)
		}
		return slices.Contains(refs, k.by)
	})
	return slices.DeleteFunc(going, func(ref string) bool {
		return slices.ContainsFunc(s.git.kept, func(k keptRef) bool { return k.ref == ref && k.dir == g.dir && g.State.Done.Has(k.step) })
	})
}

func (s *script) gitMerge(g gitCall) {
	line := cmdline.Syntax{Values: "-m -s -X -F"}.Parse(g.args)
	if len(line.Operands) == 1 && !line.Has("--squash", "--no-commit") {
		s.keepRef(g, g.args[line.Operands[0]], s.branchRef("HEAD"))
	}
}

// gitFetch reads a forced fetch straight into a local branch.
func (s *script) gitFetch(g gitCall) {
	line := cmdline.Syntax{}.Parse(g.args)
	operands := shell.Texts(g.operands(line))
	for _, spec := range operands[min(1, len(operands)):] {
		spec, plus := strings.CutPrefix(spec, "+")
		_, to, _ := strings.Cut(spec, ":")
		if to = strings.TrimPrefix(to, "refs/heads/"); to != "" && !strings.HasPrefix(to, "refs/") && (plus || line.Has("-f", "--force")) {
			s.drop(g, []string{"refs/heads/" + to}, "")
		}
	}
}

func (s *script) currentBranch(g gitCall) string {
	if s.git.branch != "" {
		return s.git.branch
	}
	if f := s.askGit(g, Need{Kind: NeedRepository}); f.Repository != nil {
		return f.Repository.Branch
	}
	return ""
}

// gitRefs reads branch, tag and update-ref.
func (s *script) gitRefs(g gitCall) {
	line := cmdline.Syntax{Values: "-u --set-upstream-to --message --sort --format"}.Parse(g.args)
	names := shell.Texts(g.operands(line))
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
	case g.name == "update-ref" && slices.Contains(names, "refs/stash"):
		s.dropStash(g, true, nil)
	case g.name == "update-ref" && deletes:
		s.drop(g, names[:1], "")
	case g.name == "update-ref":
		s.drop(g, names[:1], names[min(1, len(names)-1)])
	case g.name == "tag":
		if deletes {
			s.drop(g, under("refs/tags/", names), "")
		} else if len(line.Flags) == 0 {
			s.keepRef(g, append(names, "HEAD")[1], "refs/tags/"+names[0])
		}
	case line.Has("-r", "--remotes"):
	case line.Has("-D") || deletes && force:
		s.drop(g, under("refs/heads/", names), "")
	case line.Has("-M", "-C") || force && line.Has("-m", "-c", "--move", "--copy"):
		from := "HEAD"
		if len(names) > 1 {
			from = names[0]
		}
		s.drop(g, under("refs/heads/", names[len(names)-1:]), from)
	case force:
		s.drop(g, under("refs/heads/", names[:1]), append(names, "HEAD")[1])
	case len(line.Flags) == 0:
		s.keepRef(g, append(names, "HEAD")[1], "refs/heads/"+names[0])
	}
}

func (s *script) gitPush(g gitCall) {
	line := cmdline.Syntax{Values: "-o --push-option --repo --receive-pack --exec"}.Parse(g.args)
	if line.On("--no-dry-run", "-n", "--dry-run") {
		return
	}
	leased := slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool { return len(f.Name) > len("--force-") && f.Is("--force-with-lease") })
	forced := line.On("--no-force", "-f", "--force", "--mirror")
	operands := shell.Texts(g.operands(line))
	remote, specs := "origin", []string{"HEAD"}
	if len(operands) > 0 {
		remote = operands[0]
	}
	if len(operands) > 1 {
		specs = operands[1:]
	}
	if strings.ContainsAny(remote[:min(len(remote), 1)], "./") && remote != "." && !g.dir.unknown && !g.Remote &&
		s.zoneOf(g.dir.path) == inTemp && s.zoneOf(shell.Resolve(g.dir.path, remote)) == inTemp { // an experiment
		return
	}
	for _, spec := range specs {
		spec, plus := strings.CutPrefix(spec, "+")
		from, to, mapped := strings.Cut(spec, ":")
		if !mapped {
			to = from
		}
		e := Effect{Kind: policy.Push}
		e.mark(policy.Forced, forced || plus)
		e.mark(policy.Leased, leased && !forced && !plus)
		e.mark(policy.Deleting, line.Has("-d", "--delete", "--prune") || mapped && from == "" && to != "")
		if to = strings.TrimPrefix(to, "refs/heads/"); to == "HEAD" && (len(e.Traits) > 0 || s.policy.ProtectsAnyBranch()) {
			to = cmp.Or(s.currentBranch(g), to)
		}
		e.Target = shell.Show(to)
		e.what = e.Target + " on " + shell.Show(remote)
		everyBranch := line.Has("--all", "--mirror", "--branches")
		if everyBranch {
			e.what = "every branch on " + shell.Show(remote)
		}
		e.mark(policy.Protected, s.policy.ProtectsBranch(to) || everyBranch && s.policy.ProtectsAnyBranch())
		if len(e.Traits) > 0 && !everyBranch && !strings.ContainsAny(remote, ":/") {
			s.stakeRemote(g, &e, "refs/remotes/"+remote+"/"+to, from)
		}
		if !e.has(policy.Deleting) && from != "" {
			s.keepRef(g, from, "")
		}
		s.emit(e)
	}
}

// stakeRemote names the commits that the remote branch, as last fetched, would
// lose. It may have more by now, so this never proves a forced push safe.
func (s *script) stakeRemote(g gitCall, e *Effect, ref, to string) {
	if e.has(policy.Deleting) {
		to = ""
	}
	f := s.askGit(g, Need{Kind: NeedCommits, Args: []string{ref}, Ref: to})
	e.stake = f.Items
	e.mark(policy.Unsaved, len(f.Items) > 0 || f.Failed != "" || s.git.rewound || strings.ContainsAny(to, "~^"))
	// An approval is for this tip of the branch, not for whatever it becomes.
	if to != "" && e.has(policy.Forced) {
		for _, item := range s.askGit(g, Need{Kind: NeedCommits, Args: []string{to}}).Items {
			s.bind(item.Name, item.Digest)
		}
	}
}
