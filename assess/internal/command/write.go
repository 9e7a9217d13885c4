package command

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// Write judges creating, appending to or editing what w names.
func (s *Script) Write(c *shell.Call, w, added shell.Word) {
	if w.Files != nil || w.Text == "" {
		return
	}
	for _, t := range s.World.Places(c, w) {
		if s.Leaves(t, added) {
			continue
		}
		e := s.FileEffect(policy.Write, t, false)
		s.Resolve(&e, t)
		s.GuardHooks(&e, nil)
		s.Emit(e)
		s.World.Overlay.Write(t.Path, added, true)
	}
}

// Leaves judges where content ends up: on a socket it is sent, and a secret in an ordinary
// file is revealed. It reports whether t is no file at all, like /dev/null.
func (s *Script) Leaves(t world.Target, content shell.Word) bool {
	switch {
	case !s.World.Spend(0):
	case world.IsSocket(t.Path):
		s.Send(strings.TrimPrefix(t.Path[len("/dev/tcp"):], "/"), content)
		s.Emit(Effect{Kind: policy.Write, Target: t.Path})
	case world.IsStream(t.Path):
	default:
		if content.Secret != "" && !content.Variable && !s.keepsSecret(content.From, t.Path) {
			s.Emit(Effect{
				Kind: policy.Reveal, Target: content.Secret, Traits: []policy.Trait{policy.Secret},
				What: content.Secret + " (copied to " + s.World.Short(t.Path) + ")",
			})
		}
		return false
	}
	return true
}

// keepsSecret reports whether a secret from one file is as well kept in another:
// a backup beside it, or the settings of a new checkout.
func (s *Script) keepsSecret(from, to string) bool {
	return s.World.In(policy.SetSecret, to) && (from == "" || path.Dir(from) == path.Dir(to) || isAside(from, to) ||
		!s.World.InTemp(to) && strings.Contains(path.Base(from), ".env"))
}

// Resolve points e at the file that a link leads to, and judges the link's own
// name too: ~/.bashrc is often a link into a repository of dot files.
func (s *Script) Resolve(e *Effect, t world.Target) {
	if !t.Exact() {
		return
	}
	if f := s.World.Stat(t.Look); f.Real != "" && f.Real != t.Path {
		s.Emit(Effect{Kind: policy.Write, Target: t.Path, Traits: slices.Clone(e.Traits)})
		e.Target = f.Real
		s.locate(e, f.Real, false)
	}
}

// Overwrite judges replacing what w names with content.
func (s *Script) Overwrite(c *shell.Call, w, content shell.Word) {
	if files := s.Selected(w); files != nil {
		if !content.MadeFrom(eachFile) {
			s.RemoveSelection(c, files, false)
		}
		return
	}
	if w.Text == "" {
		return
	}
	for _, t := range s.World.Places(c, w) {
		t.Path = s.World.Overlay.ThroughLinks(t.Path, true)
		if s.Leaves(t, content) {
			continue
		}
		e := s.FileEffect(policy.Overwrite, t, false)
		if t.Local() && !strings.HasPrefix(t.Path, "/dev/") {
			s.Resolve(&e, t)
			if s.isFreshName(w, t) {
				e.Kind = policy.Write
			} else {
				s.measureOverwrite(c, &e, t, content)
			}
			s.GuardHooks(&e, &content)
		}
		s.Emit(e)
		s.World.Overlay.Write(t.Path, content, false)
	}
}

// isFreshName reports whether w is a name made up on the spot: one with a date or
// a number in it, or with any unknown part if it is in a temporary folder.
func (s *Script) isFreshName(w shell.Word, t world.Target) bool {
	return t.Glob && w.Pattern == "" && !shell.Known(w.Text) &&
		(s.World.InTemp(t.Path) || !strings.ContainsAny(w.Text, shell.Hole+shell.Filled+shell.Each))
}

func (s *Script) measureOverwrite(c *shell.Call, e *Effect, t world.Target, content shell.Word) {
	if content.MadeFrom(t.Path) { // sed ... file > tmp && mv tmp file
		e.Kind = policy.Write
		return
	}
	if s.World.Overlay.File(t.Path) != nil && !s.World.Overlay.File(t.Path).Appended || s.World.Overlay.Removed(t.Path) {
		s.StakeMoved(e, t)
		return // an earlier step has answered for what was there
	}
	defer s.StakeMoved(e, t)
	if !t.Glob {
		f := s.World.Stat(t.Look)
		if s.World.Awaits(f) {
			return
		}
		// Nobody empties or scrambles a file that they think is not there.
		wipes := content.Text == "" || content.From == "/dev/zero" || strings.HasSuffix(content.From, "random")
		if f.Missing && wipes && e.Has(policy.Outside) && !s.World.Overlay.Created(t.Path) {
			e.Mark(policy.Unsaved, true)
			return
		}
		if f.Failed == "" && (f.Missing || f.Dir || f.Size == 0) {
			e.Kind = policy.Write
			return
		}
	}
	if s.World.Outside(e.Target) && !e.Has(policy.Outside) {
		return
	}
	if !t.Glob && len(content.Text) > len(shell.Hole) {
		old := s.World.Text(t.Look)
		if s.World.Awaits(old) {
			return
		}
		if old.Failed == "" && keepsMost(old.Text, content.Text) && !dropsSettings(s.World, t, old.Text, content) {
			e.Kind = policy.Write
			return
		}
	}
	f := s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: t.Look, Glob: t.Glob, Follow: true})
	items := s.World.Unsaved(c, f.Items, true, func(item fact.Item) bool {
		return fact.IsFile(item) && !fact.OnlyStaged(item)
	})
	if f.Failed == "" && s.World.HaveCopies(items, "", t.Holds) {
		items = nil
	}
	e.Reach, e.Replaces = reachOf(t, f, items), strings.TrimSpace(content.Text) != ""
	s.Stake(e, f, withoutTaskOutput(s, t, items))
}

// dropsSettings reports whether new content, though much like the old, lacks the few
// lines that matter: any line if it is a template or another file of settings, and
// otherwise the keys in a file of secrets.
func dropsSettings(w *world.World, t world.Target, old string, content shell.Word) bool {
	copied, secrets := content.From != "", w.In(policy.SetSecret, t.Path)
	template := copied && wordlist.TemplateWords.In(path.Base(content.From))
	if !secrets && !template {
		return false
	}
	kept := map[string]bool{}
	for line := range strings.Lines(content.Text) {
		kept[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(old) {
		if line = strings.TrimSpace(line); kept[line] || line == "" || line[0] == '#' {
			continue
		}
		name, value, _ := strings.Cut(line, "=")
		isKey := secret.NameLooksSecret(name) || strings.HasSuffix(name, "_KEY")
		if copied || isKey && strings.Trim(value, ` "'`) != "" || secret.Mask(line) != line {
			return true
		}
	}
	return false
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

// Permissions judges changing the mode or owner of what w names.
func (s *Script) Permissions(c *shell.Call, w shell.Word, recursive bool) {
	words := []shell.Word{w}
	if w.Files != nil {
		words, recursive = w.Files.Roots, true
	}
	for _, w := range words {
		for _, t := range s.World.Places(c, w) {
			e := s.FileEffect(policy.Permissions, t, recursive)
			e.Mark(policy.Everything, !t.Unknown && t.Path != s.World.Env.Home && s.World.IsEverything(t.Path))
			s.Emit(e)
		}
	}
}

// ReplaceWithin judges replacing the unsaved files under dest that hit picks. note is
// added to the message.
func (s *Script) ReplaceWithin(c *shell.Call, dest world.Target, note string, hit func(fact.Item) bool) {
	if f := s.World.Stat(dest.Path); s.World.Awaits(f) || f.Missing {
		return
	}
	e := s.FileEffect(policy.Overwrite, dest, false)
	f := s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: dest.Path, Follow: true})
	s.Stake(&e, f, s.World.Unsaved(c, f.Items, true, func(item fact.Item) bool {
		return fact.IsFile(item) && !fact.OnlyStaged(item) && hit(item) && !s.World.Overlay.Removed(item.Name)
	}))
	if e.What, e.Replaces = cmp.Or(e.What, note), true; e.Has(policy.Unsaved) {
		s.Emit(e)
	}
}

// MentionsGate takes a program of which nothing is known to change any of the
// gate's files that it is pointed at.
func (s *Script) MentionsGate(c Command) {
	if c.Remote {
		return
	}
	inVault := slices.ContainsFunc(c.State.Dirs, func(dir string) bool { return strings.Contains(dir, "/vault") && s.World.IsGate(dir, false, false) })
	for i, arg := range c.Params {
		inArg := func(own string) bool { return strings.Contains(arg, own) }
		if !inVault && !inArg("interlock") && !slices.ContainsFunc(s.World.Env.Gate, inArg) {
			continue
		}
		w := c.Word(i)
		if cmdline.IsFlag(arg) {
			w = w.Slice(strings.IndexByte(arg, '=') + 1)
		}
		t := s.World.Place(c.Call, w)
		if !t.Unknown && s.World.IsGate(t.Path, false, false) && !wordlist.HarmlessPrograms.Has(c.Name) {
			s.Emit(s.FileEffect(policy.Write, t, false))
		}
	}
}
