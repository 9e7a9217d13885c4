package assess

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

// An overlay is what earlier steps of the action do to the files, which the
// facts, gathered before any of it runs, cannot show.
type overlay struct {
	written []written
	dirs    []string
	deleted []string
	links   []link
	moves   []move
	saves   []save
	temps   int
}

type written struct {
	path    string
	content shell.Word
	// appended says that content follows what the file held.
	appended bool
}

type link struct{ path, to string }

// A move puts what was at from at to, so that losing to loses it.
type move struct {
	from target
	to   string
}

// A save keeps some unsaved files safe: a stash, a commit or a copy. Its index
// is the id of a step in the shell's state.
type save struct {
	covers func(Item) bool
	// copy is where a copy is kept. Once relied on, it is as good as moved there.
	copy *move
	// packedIn is set if the copy is an archive: the folder that its names start from.
	packedIn string
	// stash marks a stash, which a pop undoes and a drop loses.
	stash bool
	// absent marks a test that found nothing to keep.
	absent bool
	void   bool
}

// maxOverlay bounds each list, since every later effect searches them.
const maxOverlay = 2048

func (o *overlay) size() int {
	return len(o.written) + len(o.dirs) + len(o.deleted) + len(o.links) + 4*(len(o.moves)+len(o.saves))
}

func (o *overlay) full() bool {
	return max(len(o.written), len(o.dirs), len(o.deleted), len(o.links), len(o.moves), len(o.saves)) > maxOverlay
}

func (o *overlay) write(path string, content shell.Word, appending bool) {
	content.Taint = content.Settled()
	w := written{path, content, appending}
	if before := o.file(path); before != nil && appending {
		const maxKept = 1 << 20
		if len(before.content.Text) > maxKept {
			before.content = shell.Unknown(before.content.Taint)
		}
		before.content = shell.Join([]shell.Word{before.content, content}, "")
		return
	}
	o.written = append(o.written, w)
}

// file returns what the action last wrote at path, if anything.
func (o *overlay) file(path string) *written {
	for i := range slices.Backward(o.written) {
		if o.written[i].path == path {
			return &o.written[i]
		}
	}
	return nil
}

// made reports whether the action makes the folder, or one inside it.
func (o *overlay) made(dir string) bool {
	return slices.ContainsFunc(o.dirs, func(made string) bool { return within(dir, made) })
}

// created reports whether the action makes path, or a folder around it.
func (o *overlay) created(path string) bool {
	return o.file(path) != nil || slices.ContainsFunc(o.dirs, func(made string) bool { return within(made, path) })
}

func (o *overlay) removed(path string) bool {
	return slices.ContainsFunc(o.deleted, func(gone string) bool { return within(gone, path) })
}

// throughLinks follows the links that the action itself makes.
func (o *overlay) throughLinks(path string, last bool) string {
	for _, l := range slices.Backward(o.links) {
		if rest, ok := pathset.Under(l.path, path); ok && (rest != "" || last) {
			path = shell.Resolve(l.to, "./"+rest)
		}
	}
	return path
}

// save records that, if c succeeds, the files that s covers are safe.
func (o *overlay) save(c *shell.Call, s save) {
	c.State.Done = c.State.Done.Then(len(o.saves))
	o.saves = append(o.saves, s)
}

// keep records a copy or a move.
func (o *overlay) keep(c *shell.Call, m move, moved bool) {
	// Whatever had been moved to the source travels on with it.
	for i := range o.moves {
		if moved && m.from.holds(o.moves[i].to) {
			o.moves[i].to = m.to
		}
	}
	if moved && m.from.path != m.to {
		o.moves = append(o.moves, m)
	}
	o.save(c, save{copy: &m, covers: func(item Item) bool { return item.isFile() && m.from.holds(item.Name) }})
}

// restores reports whether copying backup to original puts back what the action
// took from there, and if so forgets the detour: the facts hold again.
func (o *overlay) restores(backup, original string) bool {
	isDetour := func(m move) bool { return m.to == backup && m.from.path == original }
	if !slices.ContainsFunc(o.moves, isDetour) {
		return false
	}
	o.moves = slices.DeleteFunc(o.moves, isDetour)
	o.written = slices.DeleteFunc(o.written, func(w written) bool { return w.path == original })
	o.deleted = slices.DeleteFunc(o.deleted, func(gone string) bool { return gone == original })
	for i := range o.saves {
		if s := &o.saves[i]; s.copy != nil && isDetour(*s.copy) {
			s.void = true
		}
	}
	return true
}

// saved reports whether an earlier step has certainly kept item. With hopeful,
// a copy counts even if the command goes on should the copying fail.
func (o *overlay) saved(c *shell.Call, item Item, hopeful bool) bool {
	for id := range o.saves {
		s := &o.saves[id]
		if s.void || !s.covers(item) || !c.State.Done.Has(id) && (!hopeful || s.copy == nil) {
			continue
		}
		if s.copy != nil && !slices.Contains(o.moves, *s.copy) {
			o.moves = append(o.moves, *s.copy)
		}
		return true
	}
	return false
}

// maySave reports whether an earlier step keeps item, should it succeed.
func (r *run) maySave(item Item) bool {
	return r.spend(20*len(r.overlay.saves)) && slices.ContainsFunc(r.overlay.saves, func(s save) bool { return !s.void && !s.absent && s.covers(item) })
}

// lose voids the copies kept at t, and returns what had been moved there.
func (o *overlay) lose(t target) (sources []target) {
	for i := range o.saves {
		if s := &o.saves[i]; s.copy != nil && t.overlaps(s.copy.to) {
			s.void = true
		}
	}
	o.moves = slices.DeleteFunc(o.moves, func(m move) bool {
		if t.overlaps(m.to) {
			sources = append(sources, m.from)
		}
		return t.overlaps(m.to)
	})
	return sources
}

// overlaps reports whether t holds path or lies within it.
func (t target) overlaps(path string) bool {
	mine, theirs := strings.Split(t.path, "/"), strings.Split(path, "/")
	for i := range min(len(mine), len(theirs)) {
		if mine[i] != theirs[i] && mine[i] != "" && !strings.Contains(theirs[i], "*") &&
			(!t.glob || !pathset.ShellMatch(mine[i], theirs[i])) {
			return false
		}
	}
	return true
}

// holds reports whether path is t, or lies within it.
func (t target) holds(path string) bool {
	return strings.Count(path, "/") >= strings.Count(t.path, "/") && t.overlaps(path)
}

func within(dir, path string) bool {
	_, ok := pathset.Under(dir, path)
	return ok
}
