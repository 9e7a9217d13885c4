// Package owner says whose each file, commit and stash is, from what the vault saw each step change.
//
// Something is a session's own only if all of it that exists nowhere else came from that
// session's steps, each of which reported back and ran alone. Work stays its author's when a
// session formats, moves, commits or stashes it. So the package can fail to claim a session's
// work, but what it claims, and calls kept, can be put back and was nobody else's
// (TestWhatGoesUnaskedComesBack in package gate).
package owner

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/database"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// hands says who has had a hand in something. The zero value is nobody, as for a committed file.
type hands struct {
	own, person, uncertain bool
	// other names another session, and inUse says that one is still at work.
	other string
	inUse bool
	// typed is at least the number of lines that the session wrote itself.
	typed int
}

func (h hands) and(o hands) hands {
	return hands{
		own: h.own || o.own, person: h.person || o.person, uncertain: h.uncertain || o.uncertain,
		other: cmp.Or(h.other, o.other), inUse: h.inUse || o.inUse, typed: max(h.typed, o.typed),
	}
}

func (h hands) foreign() bool { return h.person || h.uncertain || h.other != "" }
func (h hands) onlyOwn() bool { return h.own && !h.foreign() }
func (h hands) byAgent() bool { return h.own || h.uncertain || h.other != "" }

// A Survey answers for one session, in a workspace that has just been looked at.
type Survey struct {
	w       *vault.Workspace
	session string
	// histories holds the workspace's, then those of its repository's other work trees.
	histories func() []*history
	siblings  []*vault.Workspace
}

// New starts a survey. With no session it tells only what is kept.
func New(ctx context.Context, w *vault.Workspace, session string) *Survey {
	s := &Survey{w: w, session: session}
	s.histories = sync.OnceValue(func() (all []*history) {
		s.siblings = w.Siblings()
		for _, seen := range append([]*vault.Workspace{w}, s.siblings...) {
			all = append(all, newHistory(ctx, seen, session))
		}
		return all
	})
	return s
}

// Close lets go of what the survey has opened, which its own workspace is not among.
func (s *Survey) Close() {
	for _, w := range s.siblings {
		w.Close()
	}
}

// Mark says in a fact whose its items are, and whether they are kept.
func (s *Survey) Mark(f *assess.Fact) {
	if f.Need.Kind == assess.NeedUndo { // which lists only what is not the session's to take back
		return
	}
	if f.Need.Kind == assess.NeedHoldings && s.session != "" {
		named := slices.DeleteFunc(append([]string{f.Real}, f.Matches...), func(p string) bool { return p == "" })
		f.Own = len(named) > 0 && !slices.ContainsFunc(named, func(p string) bool { return !s.whoseFile(p).onlyOwn() || !s.kept(p) })
	}
	f.Items = slices.Clone(f.Items)
	var commits []*assess.Item
	for i := range f.Items {
		if item := &f.Items[i]; item.Kind == assess.ItemCommit || item.Kind == assess.ItemStash {
			commits = append(commits, item)
		} else {
			s.markFile(item)
		}
	}
	if len(commits) > 0 {
		s.markCommits(commits, f)
	}
}

// ask puts one question to every history. A work tree takes what an agent does in another for
// the person's doing, so an answer that saw an agent at work outweighs one that did not.
func (s *Survey) ask(question func(*history) hands) hands {
	var first, seen hands
	for i, h := range s.histories() {
		answer := question(h)
		if i == 0 {
			first = answer
		}
		if answer.byAgent() {
			seen = seen.and(answer)
		}
	}
	if seen.byAgent() {
		return seen
	}
	return first
}

func (s *Survey) whoseFile(p string) hands {
	return s.ask(func(h *history) hands { return h.file(p) })
}

func (s *Survey) kept(p string) bool {
	v, ok := s.w.Present(p)
	return ok && s.w.Missing(v) == catalog.NoGap
}

func (s *Survey) markFile(item *assess.Item) {
	p := item.Name
	if v, _, _ := s.w.Current(p); v.Gap == catalog.SideFile {
		p = database.Owner(p)
	}
	// An edit may also, or only, be in the index, whose object then ends the digest.
	_, staged, both := strings.Cut(item.Digest, "+")
	v, _, _ := s.w.Current(p)
	onlyStaged := item.Kind == assess.ItemEdit && item.Staged && !v.Kind.HasContent()
	if onlyStaged {
		staged = item.Digest
	}
	inIndex := both || onlyStaged
	item.Kept = (onlyStaged || s.kept(p)) && (!inIndex || s.w.HoldsHistory(path.Dir(p)))
	if s.session == "" {
		return
	}
	who := s.ask(func(h *history) (who hands) {
		if !onlyStaged {
			who = h.file(p)
		}
		if inIndex && h.covers(p) {
			who = who.and(h.staged(p, staged))
		}
		return who
	})
	if item.Kind == assess.ItemEdit {
		who.typed = min(who.typed, item.Added)
	} else if who.typed > 0 {
		text, _ := s.w.Text(v)
		who.typed = min(who.typed, bytes.Count(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"))+1)
	}
	who.describe(item)
}

// markCommits marks commits and stashes, which may be those of any repository in what f is about.
func (s *Survey) markCommits(items []*assess.Item, f *assess.Fact) {
	var repositories []gitdir.Repository
	if r, ok := gitdir.Around(cmp.Or(f.Real, f.Need.Path)); ok {
		repositories = append(repositories, r)
	}
	for _, r := range s.w.Repositories() {
		holds := func(dir string) bool { _, inside := pathset.Under(dir, r.Common); return dir != "" && inside }
		if f.Need.Kind == assess.NeedHoldings && (holds(f.Real) || slices.ContainsFunc(f.Matches, holds)) {
			repositories = append(repositories, r)
		}
	}
	for _, r := range slices.Backward(repositories) {
		var ids []string
		for _, item := range items {
			ids = append(ids, item.Digest)
		}
		logs := map[*history]*commitLog{}
		for _, h := range s.histories() {
			logs[h] = h.commitLog(r, ids)
		}
		kept := s.w.HoldsHistory(r.Root)
		items = slices.DeleteFunc(items, func(item *assess.Item) bool {
			if _, here := logs[s.histories()[0]].graph[item.Digest]; !here {
				return false
			}
			if item.Kept = kept; s.session != "" {
				s.ask(func(h *history) hands { return logs[h].whose(item.Digest) }).describe(item)
			}
			return true
		})
	}
}

func (h hands) describe(item *assess.Item) {
	switch item.InUse = h.inUse; {
	case h.onlyOwn():
		item.Own, item.Typed = true, h.typed
	case h.person:
		item.Owner = assess.OwnerPerson
	case h.other != "":
		item.Owner, item.Session = assess.OwnerOther, h.other
	default:
		item.Owner = assess.OwnerUncertain
	}
}
