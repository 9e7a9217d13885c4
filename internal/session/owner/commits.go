package owner

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// Bounds on what is read of a repository. Beyond them, a commit is not the session's own.
const (
	maxRefChanges = 5_000
	maxCommits    = 10_000
)

// How git's reflog words the ways in which a commit is made.
const (
	written = "commit:*|commit (initial):*|commit (merge):*|revert:*|*: Merge made by *"
	amended = "commit (amend):*"
	copied  = "cherry-pick:*|commit (cherry-pick):*|*(pick):*|*(continue):*"
)

// A commitLog tells whose the commits and stashes of one repository are. One is a step's if
// a ref first led to it after that step, git made it here while the step ran, and all that it
// took from the work tree, or from another commit, was the same session's.
type commitLog struct {
	*history
	r     gitdir.Repository
	graph map[string]gitdir.Commit
	// arrivals holds the change that first made a ref lead to each commit. It is zero if one always did.
	arrivals map[string]vault.Change
	// origins and edits are read when first needed.
	origins map[string]origin
	edits   map[string][]gitdir.Edit
	answers map[string]hands
}

// An origin is the reflog's entry for the making of a commit, and the work tree where that was, if known.
type origin struct {
	gitdir.Logged
	root string
}

// commitLog reads enough of r to answer for the given commits.
func (h *history) commitLog(r gitdir.Repository, ids []string) *commitLog {
	l := &commitLog{history: h, r: r, arrivals: map[string]vault.Change{}, answers: map[string]hands{}}
	changes, _ := h.w.Changes(catalog.ChangeFilter{Refs: true, Last: maxRefChanges})
	changes = slices.DeleteFunc(changes, func(c vault.Change) bool {
		return c.GitDir != r.Common && !strings.HasPrefix(c.GitDir, r.Common+"/worktrees/")
	})
	tips := slices.Clone(ids)
	for _, c := range changes {
		tips = append(append(tips, tipsOf(c.Ref, c.Was)...), tipsOf(c.Ref, c.Now)...)
	}
	l.graph, _ = r.Graph(h.ctx, slices.Compact(slices.Sorted(slices.Values(tips))), maxCommits)
	for _, c := range changes {
		l.arrive(tipsOf(c.Ref, c.Was), vault.Change{})
		l.arrive(tipsOf(c.Ref, c.Now), c)
	}
	return l
}

// tipsOf returns the commits in the value of a ref. Of a whole new repository or work tree, it gives HEAD's.
func tipsOf(ref, value string) []string {
	if ref != vault.WholeRepository {
		return gitdir.Commits(value)
	}
	refs := gitdir.DecodeRefs(value)
	if branch, ok := strings.CutPrefix(refs[gitdir.Head], gitdir.Symbolic); ok {
		return gitdir.Commits(refs[branch])
	}
	return gitdir.Commits(refs[gitdir.Head])
}

func (l *commitLog) arrive(next []string, c vault.Change) {
	for len(next) > 0 {
		id := next[0]
		if _, known := l.arrivals[id]; !known {
			l.arrivals[id], next = c, append(next, l.graph[id].Parents...)
		}
		next = next[1:]
	}
}

func (l *commitLog) whose(id string) hands {
	who, known := l.answers[id]
	if !known {
		l.answers[id] = hands{uncertain: true} // should the reflog lead in a circle
		who = l.find(id)
		l.answers[id] = who
	}
	return who
}

func (l *commitLog) find(id string) hands {
	c := l.arrivals[id]
	if c.Step == 0 || !l.madeSince(id, l.step(c.Step)) {
		return hands{person: true}
	}
	who := l.author(c)
	if c.Ref == gitdir.Stash && slices.Contains(gitdir.Commits(c.Now), id) {
		if !who.own {
			return who
		}
		// Its other parents hold the index and the untracked files.
		for _, part := range append([]string{id}, l.graph[id].Parents[min(1, len(l.graph[id].Parents)):]...) {
			who = who.and(l.contents(part, c.Root, l.step(c.Step)))
		}
		who.inUse = false // to pop it is to give the work back
		return who
	}
	if who.person {
		return who
	}
	made, here := l.originOf(id)
	// The step may have amended what it had just committed, which no look saw.
	for range maxCommits {
		_, seen := l.arrivals[made.From]
		if !here || !cmdline.AnyOf(amended, made.Reason) || made.From == "" || seen || !l.madeSince(made.From, l.step(c.Step)) {
			break
		}
		made, here = l.originOf(made.From)
	}
	switch {
	case !here: // it was fetched, or made in a way that is not followed
		return hands{uncertain: true}
	case !who.own:
		return who
	case cmdline.AnyOf(amended, made.Reason):
		who = who.and(l.whose(made.From))
	case cmdline.AnyOf(copied, made.Reason):
		who = who.and(l.originals(id))
	}
	if made.root == "" {
		made.root = c.Root
	}
	return who.and(l.contents(id, made.root, l.step(c.Step)))
}

// madeSince reports whether a commit is no older than a step.
func (l *commitLog) madeSince(id string, s vault.Step) bool {
	at, exact := l.r.Written(id)
	slack := 20 * time.Millisecond // the clock that stamps files lags
	if !exact {
		at = l.graph[id].Committed
	}
	if at.Nanosecond() == 0 {
		slack = 2 * time.Second
	}
	return at.After(s.Began.Add(-slack))
}

func (l *commitLog) originOf(id string) (origin, bool) {
	if l.origins == nil {
		l.origins = map[string]origin{}
		note := func(r gitdir.Repository, refs, root string) {
			for _, e := range r.Reflog(l.ctx, refs, maxCommits) {
				if cmdline.AnyOf(written+"|"+amended+"|"+copied, e.Reason) && !strings.HasSuffix(e.Reason, ": fast-forward") {
					l.origins[e.To] = origin{e, root}
				}
			}
		}
		note(l.r, "--branches", "") // a work tree's own log goes with it
		for _, r := range l.w.Repositories() {
			if r.Common == l.r.Common {
				note(r, gitdir.Head, r.Root)
			}
		}
	}
	made, ok := l.origins[id]
	return made, ok
}

// originals returns whose the commit is that id is a copy of.
func (l *commitLog) originals(id string) (who hands) {
	for _, other := range slices.Sorted(maps.Keys(l.graph)) {
		isCopy := cmdline.AnyOf(copied, l.origins[other].Reason)
		if other != id && l.graph[other].Identity == l.graph[id].Identity && !isCopy {
			who = who.and(l.whose(other))
		}
	}
	who.person = who.person || !who.byAgent()
	return who
}

// contents returns whose unsaved work a commit took from the work tree at root during a step.
func (l *commitLog) contents(id, root string, s vault.Step) (who hands) {
	if l.edits == nil {
		var commits []string
		for id, c := range l.arrivals {
			if parents := l.graph[id].Parents; c.Step != 0 && l.author(c).own && l.madeSince(id, l.step(c.Step)) {
				commits = append(commits, strings.Join(append([]string{id}, parents[:min(1, len(parents))]...), " "))
			}
		}
		var err error
		if l.edits, err = l.r.Edits(l.ctx, commits, true); err != nil {
			l.edits = nil
			return hands{uncertain: true}
		}
	}
	typed := 0
	for _, e := range l.edits[id] {
		p := root + "/" + e.Path
		v, file := l.at(p, s.Mark)
		// What the commit itself made committed was unsaved until then.
		if was := v.ID.String(); was == e.Old || was != e.New && l.holdsNothingNew(p, v, file.foreign()) {
			file = hands{}
		}
		for _, link := range l.trails[p] { // as the step left it, perhaps moved from elsewhere
			if link.step == s.ID && link.after.ID.String() == e.New {
				file = file.and(link.hands)
			}
		}
		if slices.Contains(s.Named, p) {
			file.typed += s.Typed
		}
		who, typed = who.and(file), typed+min(file.typed, e.Added)
	}
	who.typed = typed
	return who
}
