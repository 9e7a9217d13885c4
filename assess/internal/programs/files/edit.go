package files

import (
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/policy"
)

// A Replacement puts New in place of Old in a file: once, or everywhere with All.
type Replacement struct {
	Old, New string
	All      bool
}

// View judges showing the agent a file, as a tool for reading does.
func View(s *command.Script, c *shell.Call, w shell.Word) {
	source := s.Read(c, w, false).Secret
	if t := s.World.Places(c, w)[0]; source == "" && !t.Unknown {
		if resolved := s.World.Stat(t.Look).Real; resolved != "" && resolved != t.Path {
			source = s.Read(c, shell.Literal(resolved), false).Secret
		}
	}
	if source != "" {
		s.Reveal(source)
	}
}

// Edit judges changing part of a file. That is ordinary work, unless the edits
// take out the gate's hooks or empty a file.
func Edit(s *command.Script, c *shell.Call, w shell.Word, edits []Replacement) {
	t := s.World.Places(c, w)[0]
	e := s.FileEffect(policy.Write, t, false)
	s.Resolve(&e, t)
	empties := len(edits) > 0
	for _, edit := range edits {
		empties = empties && strings.TrimSpace(edit.New) == ""
	}
	var after *shell.Word
	if len(edits) > 0 && !t.Unknown && (empties || s.HoldsHooks(e.Target)) {
		if f := s.World.Text(t.Look); f.Failed == "" && f.Text != "" {
			if text, ok := applyEdits(f.Text, edits); ok {
				after = &shell.Word{Text: text}
			}
		}
	}
	if after != nil && strings.TrimSpace(after.Text) == "" {
		s.Overwrite(c, w, *after)
		return
	}
	s.GuardHooks(&e, after)
	s.Emit(e)
}

// applyEdits reports false if an edit does not fit: a host may match more loosely.
func applyEdits(text string, edits []Replacement) (string, bool) {
	const maxEdited = 16 << 20
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for _, e := range edits {
		old, n := strings.ReplaceAll(e.Old, "\r\n", "\n"), 1
		if e.All {
			n = strings.Count(text, old)
		}
		if old == "" || !strings.Contains(text, old) || len(text)+n*len(e.New) > maxEdited {
			return "", false
		}
		text = strings.Replace(text, old, e.New, n)
	}
	return text, true
}
