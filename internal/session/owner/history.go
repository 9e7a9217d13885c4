package owner

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// activeFor is how long after its last step a session is taken to be still at work.
const activeFor = 30 * time.Minute

// Bounds on what is read. Beyond them, work is not the session's own.
const (
	maxChanges      = 200_000
	maxOlderChanges = 100 // to one file, from before the session began
	maxRecent       = 300 // commits whose files count as committed, besides HEAD's
)

// A history is what one workspace's part of the vault has seen, from one session's point of view.
type history struct {
	ctx     context.Context
	w       *vault.Workspace
	session string

	steps  map[int64]vault.Step
	active map[string]bool // the other sessions that are at work

	// start is the last change before those that have been followed, or 0 until they have.
	start int64
	// trails holds, by path, each change since start.
	trails map[string][]link
	// displaced holds, by content, whose it was when the session took it from its place.
	displaced map[catalog.ID]hands
	// stashers holds the step that made each stash.
	stashers map[string]vault.Step

	around    map[string]string          // by folder, the work tree that holds it
	committed map[string]map[string]bool // by work tree, the ids of committed files
}

// A link is one change to a path, and whose it left the content.
type link struct {
	id, step      int64
	before, after vault.Version
	hands         hands
}

func newHistory(ctx context.Context, w *vault.Workspace, session string) *history {
	h := &history{
		ctx: ctx, w: w, session: session, steps: map[int64]vault.Step{}, active: map[string]bool{},
		displaced: map[catalog.ID]hands{}, stashers: map[string]vault.Step{}, around: map[string]string{}, committed: map[string]map[string]bool{},
	}
	recent, _ := w.Steps(catalog.StepFilter{Since: time.Now().Add(-activeFor)})
	for _, s := range recent {
		// Each interlock run is a session, which ends with its command.
		over := strings.HasPrefix(s.Session, "run-") && s.State != catalog.Running
		if h.steps[s.ID] = s; s.Kind == catalog.ByAgent && s.Session != session && !over {
			h.active[s.Session] = true
		}
	}
	return h
}

func (h *history) step(id int64) vault.Step {
	s, known := h.steps[id]
	if !known {
		s.Kind = catalog.Between // if it has been forgotten
		if found, _ := h.w.Steps(catalog.StepFilter{ID: id}); len(found) == 1 {
			s = found[0]
		}
		h.steps[id] = s
	}
	return s
}

// author returns who made one change.
func (h *history) author(c vault.Change) hands {
	switch s := h.step(c.Step); {
	case s.Kind == catalog.Between:
		return hands{person: true}
	case s.Kind == catalog.ByUndo, s.Missed, vault.Uncertain(s, c):
		return hands{uncertain: true, inUse: h.active[s.Session] || c.Shared && len(h.active) > 0}
	case s.Session != h.session:
		const shortID = 8
		return hands{other: strings.TrimSpace(fmt.Sprintf("%s %.*s", s.Host, shortID, s.Session)), inUse: h.active[s.Session]}
	}
	return hands{own: true}
}

// covers reports whether the workspace has seen what is at p.
func (h *history) covers(p string) bool {
	_, known, _ := h.w.Current(p)
	return known
}

// file returns whose the file or folder at p is now, or nobody's if this workspace has not seen it so.
func (h *history) file(p string) hands {
	now, ok := h.w.Present(p)
	if !ok {
		return hands{}
	}
	last, who := h.at(p, math.MaxInt64)
	if !last.SameContent(now) {
		return hands{uncertain: true}
	}
	// A copy is all there is, once the session has removed the original.
	if original := h.displaced[now.ID]; original.foreign() {
		return who.and(original)
	}
	return who
}

// staged returns whose the object is that the index has for p.
func (h *history) staged(p, object string) hands {
	h.follow()
	for _, l := range slices.Backward(h.trails[p]) {
		if l.after.ID.String() == object {
			return l.hands
		}
	}
	// It was never seen as a file, so it came from what the file held when that step began.
	r, _ := gitdir.Around(path.Dir(p))
	c, found := h.w.StagedBy(r, p, object)
	if !found {
		return hands{person: true}
	}
	return h.author(c).and(h.unsavedAt(p, h.step(c.Step).Mark))
}

// at returns what was at p once the change with the id mark had been seen, and whose it was.
func (h *history) at(p string, mark int64) (vault.Version, hands) {
	h.follow()
	trail := h.trails[p]
	for _, l := range slices.Backward(trail) {
		if l.id <= mark {
			return l.after, l.hands
		}
	}
	v, _, _ := h.w.Current(p)
	if len(trail) > 0 {
		v = trail[0].before
	}
	return v, h.older(p, v)
}

// unsavedAt is at, but gives nobody for what is committed.
func (h *history) unsavedAt(p string, mark int64) hands {
	if v, who := h.at(p, mark); !h.holdsNothingNew(p, v, who.foreign()) {
		return who
	}
	return hands{}
}

// older says whose v is, which was at p before the session began.
func (h *history) older(p string, v vault.Version) (who hands) {
	if !v.Exists() {
		return who
	}
	changes, _ := h.w.Changes(catalog.ChangeFilter{Path: p, Through: h.start, Last: maxOlderChanges})
	for _, c := range slices.Backward(changes) {
		if !c.After.SameContent(v) {
			break
		}
		if who, v = who.and(h.author(c)), c.Before; !v.Exists() || h.w.InGit(v) {
			who.uncertain = who.uncertain || who.own // it lies beyond maxChanges
			return who
		}
	}
	return who.and(hands{person: true})
}

// holdsNothingNew reports whether v, at p, is absent, empty or committed. With closely it reads
// the content, for a repository that changes line ends or names its objects by SHA-256.
func (h *history) holdsNothingNew(p string, v vault.Version, closely bool) bool {
	switch {
	case !v.Exists(), v.Kind == catalog.File && v.Size == 0 && v.Gap == catalog.NoGap:
		return true
	case h.w.InGit(v) && h.committedAround(p)[v.ID.String()]:
		return true
	case !closely:
		return false
	}
	text, isText := h.w.Text(v)
	return isText && slices.ContainsFunc([][]byte{text, bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))}, func(data []byte) bool {
		long := sha256.Sum256(append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...))
		blobs := h.committedAround(p)
		return blobs[catalog.IDOf(data).String()] || blobs[fmt.Sprintf("%x", long)]
	})
}

func (h *history) committedAround(p string) map[string]bool {
	root, known := h.around[path.Dir(p)]
	if !known {
		r, ok := gitdir.Around(path.Dir(p))
		if !ok { // it may have been in a work tree that is gone
			r, ok = gitdir.At(h.w.Root)
		}
		if root = r.Root; ok && h.committed[root] == nil {
			h.committed[root] = r.CommittedBlobs(h.ctx, maxRecent)
		}
		h.around[path.Dir(p)] = root
	}
	return h.committed[root]
}

// follow goes once through the changes since the session began, and notes whose each left its file.
func (h *history) follow() {
	if h.trails != nil {
		return
	}
	h.trails, h.start = map[string][]link{}, math.MaxInt64
	own, _ := h.w.Steps(catalog.StepFilter{Session: h.session})
	if len(own) == 0 {
		return
	}
	for _, s := range own {
		h.steps[s.ID] = s
	}
	changes, err := h.w.Changes(catalog.ChangeFilter{After: own[0].Mark, Last: maxChanges})
	if err != nil || len(changes) == 0 {
		return
	}
	if h.start = changes[0].ID - 1; h.start == 0 {
		h.start = -1 // to a filter, 0 is no limit
	}
	for len(changes) > 0 {
		end := slices.IndexFunc(changes, func(c vault.Change) bool { return !c.Seen.Equal(changes[0].Seen) })
		if end < 0 {
			end = len(changes)
		}
		h.followLook(changes[:end])
		changes = changes[end:]
	}
}

// followLook follows the changes that one look found, among which content may have moved.
func (h *history) followLook(changes []vault.Change) {
	files := slices.DeleteFunc(slices.Clone(changes), func(c vault.Change) bool {
		return c.Ref != "" || c.GitDir != "" || c.Before.SameContent(c.After)
	})
	arrived, left := map[catalog.ID]bool{}, map[catalog.ID]hands{}
	for _, c := range files {
		arrived[c.After.ID] = c.After.ID != catalog.ID{}
	}
	// What a step deleted, and that turned up nowhere, may be in what it made: mv and an edit, or gzip.
	spilled, spilledFolders := map[int64]hands{}, map[int64]hands{}
	earlier := make([]hands, len(files))
	for i, c := range files {
		mine := h.step(c.Step).Session == h.session
		earlier[i] = h.before(c, mine)
		switch id := c.Before.ID; {
		case c.Before.Kind == catalog.Folder:
			spilledFolders[c.Step] = spilledFolders[c.Step].and(earlier[i])
			if c.Before.Gap != catalog.NoGap {
				spilled[c.Step] = spilled[c.Step].and(earlier[i])
			}
		case !c.After.Exists() && !arrived[id] && earlier[i].foreign():
			spilled[c.Step] = spilled[c.Step].and(earlier[i])
		}
		if id := c.Before.ID; id != (catalog.ID{}) {
			if left[id] = left[id].and(earlier[i]); mine {
				h.displaced[id] = h.displaced[id].and(earlier[i])
			}
		}
	}
	popped := h.followStashes(changes)
	for i, c := range files {
		step, who := h.step(c.Step), h.author(c)
		if !c.After.Exists() {
			h.trails[c.Path] = append(h.trails[c.Path], link{c.ID, c.Step, c.Before, c.After, hands{}})
			continue
		}
		if back := h.displaced[c.After.ID]; step.Kind == catalog.ByUndo && back.onlyOwn() {
			who = back
		} else {
			who = who.and(earlier[i]).and(left[c.After.ID]).and(back)
		}
		if c.Named && who.own {
			who.typed += step.Typed
		}
		if c.After.Kind == catalog.Folder {
			who = who.and(spilledFolders[c.Step])
		} else if !c.Before.Exists() || c.Named {
			who = who.and(spilled[c.Step])
			who.uncertain = who.uncertain || h.takesFromUnseen(step)
		}
		for _, stasher := range popped[c.Step] {
			who = who.and(h.author(vault.Change{Step: stasher.ID})).and(h.unsavedAt(c.Path, stasher.Mark))
		}
		h.trails[c.Path] = append(h.trails[c.Path], link{c.ID, c.Step, c.Before, c.After, who})
	}
}

// before returns whose unsaved work a change replaced.
func (h *history) before(c vault.Change, mine bool) hands {
	if h.holdsNothingNew(c.Path, c.Before, false) {
		return hands{}
	}
	var who hands
	if trail := h.trails[c.Path]; len(trail) == 0 {
		who = h.older(c.Path, c.Before)
	} else if l := trail[len(trail)-1]; l.after.SameContent(c.Before) {
		who = l.hands
	} else {
		who.uncertain = true
	}
	if mine && who.foreign() && h.holdsNothingNew(c.Path, c.Before, true) {
		return hands{}
	}
	return who
}

// takesFromUnseen reports whether a step may have moved files out of where the vault does not look.
func (h *history) takesFromUnseen(s vault.Step) bool {
	return slices.ContainsFunc(s.Foreseen, func(p string) bool {
		_, inside := pathset.Under(h.w.Root, p)
		return h.w.Excludes(p) || !inside && s.NotKept != ""
	})
}

// followStashes notes who made each new stash. It returns, by step, the makers of those that it took off the list.
func (h *history) followStashes(changes []vault.Change) map[int64][]vault.Step {
	popped := map[int64][]vault.Step{}
	for _, c := range changes {
		if c.Ref != gitdir.Stash {
			continue
		}
		was, now := gitdir.Commits(c.Was), gitdir.Commits(c.Now)
		for _, id := range now {
			if _, known := h.stashers[id]; !known && !slices.Contains(was, id) {
				h.stashers[id] = h.step(c.Step)
			}
		}
		for _, id := range was {
			if !slices.Contains(now, id) {
				popped[c.Step] = append(popped[c.Step], h.stashers[id]) // a step that is not known is the person's
			}
		}
	}
	return popped
}
