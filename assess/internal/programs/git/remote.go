package git

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// fetch notes which remote branches fetch or pull brings up to date, and judges a
// forced fetch straight into a local branch.
func fetch(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-j -o -s -X --depth --deepen --filter --jobs"}.Parse(g.Params)
	operands := shell.Texts(g.Operands(line))
	if line.Has("--dry-run") {
		return
	}
	if len(operands) < 2 && g.Name == "fetch" { // a plain pull also merges what it fetches
		g.session.fetched, g.session.merged = append(g.session.fetched, append(operands, "*")[0]+"/*"), nil
	}
	for _, spec := range operands[min(1, len(operands)):] {
		spec, plus := strings.CutPrefix(spec, "+")
		from, to, _ := strings.Cut(spec, ":")
		if g.Name == "fetch" {
			g.session.fetched = append(g.session.fetched, operands[0]+"/"+from)
		} else {
			g.session.merged = append(g.session.merged, operands[0]+"/"+from)
		}
		if to = strings.TrimPrefix(to, "refs/heads/"); to != "" && !strings.HasPrefix(to, "refs/") && (plus || line.Has("-f", "--force")) {
			drop(s, g, []string{"refs/heads/" + to}, "")
		}
	}
	if len(operands) < 2 && g.Name == "pull" {
		g.session.merged = append(g.session.merged, "@{u}")
	}
}

// A pushed is one refspec of a push: the local revision from goes to a branch of a remote.
type pushed struct{ from, remote, branch string }

func (p pushed) tracking() string { return "refs/remotes/" + p.remote + "/" + p.branch }

func push(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-o --push-option --repo --receive-pack --exec"}.Parse(g.Params)
	if line.On("--no-dry-run", "-n", "--dry-run") {
		return
	}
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
		p, tracked := pushed{from, remote, to}, !everyBranch && !strings.ContainsAny(remote, ":/")
		switch {
		case e.Has(policy.Deleting) && tracked && !line.Has("--prune") && isFinished(s, g, p):
		case len(e.Traits) > 0 && tracked:
			stakeRemote(s, g, &e, p)
			if e.Has(policy.Leased) && !leaseHolds(line) {
				stakeUnseen(s, g, &e, p)
			}
		default:
			e.Mark(policy.Unsaved, e.Has(policy.Deleting))
		}
		if !e.Has(policy.Deleting) && from != "" {
			keepRef(s, g, from, "")
			pushCommits(s, g, from)
		}
		s.Emit(e)
	}
}

func isLease(f cmdline.Flag) bool { return len(f.Name) > len("--force-") && f.Is("--force-with-lease") }

// leaseHolds reports whether git itself will refuse to overwrite commits that were only
// fetched: it is told to check, or told which commit to expect.
func leaseHolds(line cmdline.Line) bool {
	return slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool {
		_, expected, given := strings.Cut(f.Value, ":")
		return f.Name == "--force-if-includes" || isLease(f) && given && strings.Trim(expected, "0123456789abcdef") == ""
	})
}

// stakeRemote names the commits that the remote branch, as last fetched, would
// lose. It may have more by now, so this never proves a forced push safe.
func stakeRemote(s *command.Script, g call, e *command.Effect, p pushed) {
	to := p.from
	if e.Has(policy.Deleting) {
		to = ""
	}
	f := ask(s, g, fact.Need{Kind: fact.NeedCommits, Args: []string{p.tracking()}, Ref: to})
	e.Stake = f.Items
	e.Mark(policy.Unsaved, to == "" || len(f.Items) > 0 || f.Failed != "" || g.session.rewound || strings.ContainsAny(to, "~^"))
	// An approval is for this tip of the branch, not for whatever it becomes.
	if to != "" && e.Has(policy.Forced) {
		for _, item := range ask(s, g, fact.Need{Kind: fact.NeedCommits, Args: []string{to}}).Items {
			s.World.Bind(item.Name, item.Digest)
		}
	}
}

// stakeUnseen marks a push whose lease covers commits that have been fetched, but never merged.
func stakeUnseen(s *command.Script, g call, e *command.Effect, p pushed) {
	name := p.remote + "/" + p.branch
	if slices.ContainsFunc(g.session.merged, func(revision string) bool { return cmdline.Listed(name+" @{u} @{upstream} FETCH_HEAD", revision) }) {
		return
	}
	f := ask(s, g, fact.Need{Kind: fact.NeedUnseen, Args: []string{p.remote, p.branch}, Ref: p.from})
	lookedUp := f.Real != ""
	switch {
	case len(f.Items) > 0 || f.Failed != "" && lookedUp:
		e.Stake = slices.Concat(e.Stake, f.Items)
		e.Mark(policy.Fetched, true)
	case !f.Missing && cmdline.AnyWildcard(g.session.fetched, name):
		e.What = "whatever the fetch brings to " + e.What
		e.Mark(policy.Fetched, true)
	}
}

// isFinished reports whether a remote branch, as last fetched, has been merged into one of
// that remote's main branches, or is merged and pushed by earlier steps.
func isFinished(s *command.Script, g call, p pushed) bool {
	if wordlist.LastingBranches.Matches(p.branch) {
		return false
	}
	f := ask(s, g, fact.Need{Kind: fact.NeedUnmerged, Args: []string{p.remote, p.branch}})
	if f.Failed != "" || f.Missing || len(f.Items) == 0 {
		return f.Failed == "" && !f.Missing
	}
	done := slices.DeleteFunc(slices.Clone(g.session.kept), func(k keptRef) bool { return k.dir != g.dir || !g.State.Done.Has(k.step) })
	for i, merged := range done {
		isPushed := func(k keptRef) bool { return k.by == "" && sameRef(s, g, k.ref, merged.by) }
		if merged.ref == "refs/heads/"+p.branch && slices.ContainsFunc(done[i:], isPushed) && wordlist.MainBranches.Has(currentBranch(s, g)) {
			f = ask(s, g, fact.Need{Kind: fact.NeedCommits, Args: []string{p.tracking()}})
			return f.Failed == "" && len(f.Items) == 0
		}
	}
	return false
}
