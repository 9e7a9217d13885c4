package assess

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// isStream reports whether a path is a device that holds nothing.
func isStream(p string) bool {
	name, ok := strings.CutPrefix(p, "/dev/")
	return ok && (slices.Contains([]string{"null", "zero", "stdout", "stderr", "stdin", "tty", "full", "console"}, name) ||
		strings.HasPrefix(name, "fd/") || strings.HasPrefix(name, "pts/")) || strings.HasPrefix(p, "/proc/self/fd/")
}

// isSocket recognises bash's /dev/tcp/HOST/PORT.
func isSocket(p string) bool {
	return strings.HasPrefix(p, "/dev/tcp/") || strings.HasPrefix(p, "/dev/udp/")
}

// Save judges a redirection.
func (s *script) Save(c *shell.Call, file, content shell.Word, appending bool) {
	if file.Text == "/dev/null" {
		return
	}
	defer s.inside(shell.Texts(c.Args))()
	switch {
	case appending:
		s.write(c, file, content)
	case file.Text == shell.Hole && file.Files == nil && pathset.IsAbs(file.From) && !c.Remote && !s.established():
		// Unlike "$LOG", a name from a list is that of a file that is already there.
		e := Effect{Kind: policy.Overwrite, Target: shell.Show(file.Text), what: "the files that " + s.short(file.From) + " names"}
		e.Traits = []policy.Trait{policy.Unknown, policy.Unsaved}
		s.emit(e)
	default:
		s.overwrite(c, file, content)
	}
	s.keepPatch(c, file, content)
}

// write judges creating, appending to or editing what w names.
func (r *run) write(c *shell.Call, w, added shell.Word) {
	if w.Files != nil || w.Text == "" {
		return
	}
	for _, t := range r.place(c, w) {
		if r.leaves(t, added) {
			continue
		}
		e := r.fileEffect(policy.Write, t, false)
		r.resolve(&e, t)
		r.guardHooks(&e, nil)
		r.emit(e)
		r.overlay.write(t.path, added, true)
	}
}

// leaves judges where content ends up, and reports whether that is no file.
func (r *run) leaves(t target, content shell.Word) bool {
	switch {
	case !r.spend(0):
	case isSocket(t.path):
		r.send(strings.TrimPrefix(t.path[len("/dev/tcp"):], "/"), content)
		r.emit(Effect{Kind: policy.Write, Target: t.path})
	case isStream(t.path):
	default:
		if content.Secret != "" && !content.Variable && !r.keepsSecret(content.From, t.path) {
			r.emit(Effect{
				Kind: policy.Reveal, Target: content.Secret, Traits: []policy.Trait{policy.Secret},
				what: content.Secret + " (copied to " + r.short(t.path) + ")",
			})
		}
		return false
	}
	return true
}

// keepsSecret reports whether a secret from one file is as well kept in another:
// a backup beside it, or the settings of a new checkout.
func (r *run) keepsSecret(from, to string) bool {
	return r.policy.In(policy.SetSecret, r.path(to)) && (from == "" || path.Dir(from) == path.Dir(to) ||
		r.zoneOf(to) != inTemp && strings.Contains(path.Base(from), ".env"))
}

// resolve points e at the file that a link leads to, and judges the link's own
// name too: ~/.bashrc is often a link into a repository of dot files.
func (r *run) resolve(e *Effect, t target) {
	if t.unknown || t.remote || t.glob {
		return
	}
	if f := r.ask(Need{Kind: NeedStat, Path: t.look}); f.Real != "" && f.Real != t.path {
		r.emit(Effect{Kind: policy.Write, Target: t.path, Traits: slices.Clone(e.Traits)})
		e.Target = f.Real
		r.locate(e, f.Real, false)
	}
}

// overwrite judges replacing what w names with content.
func (r *run) overwrite(c *shell.Call, w, content shell.Word) {
	if files := r.selected(w); files != nil {
		if !content.MadeFrom(eachFile) {
			r.removeSelection(c, files, false)
		}
		return
	}
	if w.Text == "" {
		return
	}
	for _, t := range r.place(c, w) {
		t.path = r.overlay.throughLinks(t.path, true)
		if r.leaves(t, content) {
			continue
		}
		e := r.fileEffect(policy.Overwrite, t, false)
		if !t.unknown && !t.remote && !strings.HasPrefix(t.path, "/dev/") {
			r.resolve(&e, t)
			if r.isFreshName(w, t) {
				e.Kind = policy.Write
			} else {
				r.measureOverwrite(c, &e, t, content)
			}
			r.guardHooks(&e, &content)
		}
		r.emit(e)
		r.overlay.write(t.path, content, false)
	}
}

// isFreshName reports whether w is a name made up on the spot: one with a date or
// a number in it, or with any unknown part if it is in a temporary folder.
func (r *run) isFreshName(w shell.Word, t target) bool {
	return t.glob && w.Pattern == "" && !shell.Known(w.Text) &&
		(r.zoneOf(t.path) == inTemp || !strings.ContainsAny(w.Text, shell.Hole+shell.Filled+shell.Each))
}

func (r *run) measureOverwrite(c *shell.Call, e *Effect, t target, content shell.Word) {
	if content.MadeFrom(t.path) { // sed ... file > tmp && mv tmp file
		e.Kind = policy.Write
		return
	}
	if r.overlay.file(t.path) != nil && !r.overlay.file(t.path).appended || r.overlay.removed(t.path) {
		r.stakeMoved(e, t)
		return // an earlier step has answered for what was there
	}
	defer r.stakeMoved(e, t)
	if !t.glob {
		f := r.ask(Need{Kind: NeedStat, Path: t.look})
		if r.awaits(f) {
			return
		}
		// Nobody empties or scrambles a file that they think is not there.
		wipes := content.Text == "" || content.From == "/dev/zero" || strings.HasSuffix(content.From, "random")
		if f.Missing && wipes && e.has(policy.Outside) && !r.overlay.created(t.path) {
			e.mark(policy.Unsaved, true)
			return
		}
		if f.Failed == "" && (f.Missing || f.Dir || f.Size == 0) {
			e.Kind = policy.Write
			return
		}
	}
	if r.zoneOf(e.Target) == outside && !e.has(policy.Outside) {
		return
	}
	if !t.glob && len(content.Text) > len(shell.Hole) {
		old := r.ask(Need{Kind: NeedText, Path: t.look})
		if r.awaits(old) {
			return
		}
		if old.Failed == "" && keepsMost(old.Text, content.Text) {
			e.Kind = policy.Write
			return
		}
	}
	f := r.ask(Need{Kind: NeedHoldings, Path: t.look, Glob: t.glob, Follow: true})
	rewritten := strings.TrimSpace(content.Text) != ""
	items := r.unsaved(c, f.Items, true, func(item Item) bool {
		return item.isFile() && (!item.Own || !rewritten) && (item.Kind != ItemEdit || item.Unstaged || !item.Staged)
	})
	if !t.glob && r.isScratch(items) {
		items = nil
	}
	r.stake(e, f, items)
}

// keepsMost reports whether more than half of old's lines survive in text, or,
// as after reformatting or in a very short file, more than half of its words.
func keepsMost(old, text string) bool {
	notWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	notLine := func(r rune) bool { return r == '\n' || r == '\r' }
	for _, separator := range []func(rune) bool{notLine, notWord} {
		have := map[string]int{}
		for piece := range strings.FieldsFuncSeq(text, separator) {
			have[strings.TrimSpace(piece)]++
		}
		kept, total := 0, 0
		for piece := range strings.FieldsFuncSeq(old, separator) {
			if piece = strings.TrimSpace(piece); piece == "" {
				continue
			}
			if total++; have[piece] > 0 {
				have[piece]--
				kept++
			}
		}
		if 2*kept > total {
			return true
		}
	}
	return strings.TrimSpace(old) == ""
}

// permissions judges changing the mode or owner of what w names.
func (r *run) permissions(c *shell.Call, w shell.Word, recursive bool) {
	words := []shell.Word{w}
	if w.Files != nil {
		words, recursive = w.Files.Roots, true
	}
	for _, w := range words {
		for _, t := range r.place(c, w) {
			e := r.fileEffect(policy.Permissions, t, recursive)
			e.mark(policy.Everything, !t.unknown && t.path != r.env.Home && r.isEverything(t.path))
			r.emit(e)
		}
	}
}
