package command

import (
	"path"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/policy"
)

// Read judges reading what w names, and returns what is known of its content
// without looking.
func (s *Script) Read(c *shell.Call, w shell.Word, recursive bool) shell.Word {
	if text, ok := strings.CutPrefix(w.Text, shell.ProcessFile); ok {
		return shell.Word{Text: text, Taint: w.Taint, Files: w.Files}
	}
	switch w.Text {
	case "-", "/dev/stdin":
		return c.Input()
	case "", "/dev/null":
		return shell.Word{}
	}
	if files := s.Selected(w); files != nil {
		return s.readSelection(c, files)
	}
	t := s.World.Place(c, w)
	if !s.World.Spend(0) {
		return shell.Word{}
	}
	t.Path = s.World.Overlay.ThroughLinks(t.Path, true)
	e := s.FileEffect(policy.Read, t, false)
	content := shell.Unknown(shell.Taint{Fetched: world.IsSocket(t.Path)})
	if own := s.World.Overlay.File(t.Path); own != nil && !own.Appended {
		content = own.Content
	} else if own != nil {
		content.Taint = own.Content.Taint
	}
	if content.From == "" {
		content.From = t.Path
	}
	content.Taint = content.Reading(t.Path)
	secrets := s.World.Path(t.Path)
	secrets.Glob, secrets.Tree = t.Glob, recursive && s.World.Outside(t.Path)
	storeOrKey := strings.Contains(path.Base(t.Path), ".db") || strings.HasSuffix(t.Path, ".key")
	ownKeys := e.Has(policy.Gate) && (t.Glob || recursive || storeOrKey)
	hidden := t.Unknown && w.Decoded                                                 // nothing else needs its name disguised
	selfWritten := s.World.Overlay.File(t.Path) != nil && content.Text != shell.Hole // echo A=1 > .env; cat .env
	if !selfWritten && (ownKeys || hidden || s.World.Policy.In(policy.SetSecret, secrets)) {
		content.Secret, content.Variable = s.World.Short(t.Path), false
		e.Mark(policy.Secret, true)
	}
	s.Emit(e)
	return content
}

func (s *Script) readSelection(c *shell.Call, files *shell.Selection) shell.Word {
	var taint shell.Taint
	for _, root := range files.Roots {
		reachesGate := len(files.Names) == 0 && s.World.IsGate(s.World.Place(c, root).Path, false, true)
		taint = taint.With(s.Read(c, root, reachesGate).Taint)
		for _, name := range files.Names {
			file := shell.Join([]shell.Word{root, {Text: name, Pattern: name}}, "/")
			taint = taint.With(s.Read(c, file, false).Taint)
		}
	}
	return shell.Unknown(taint.Reading(eachFile))
}

// eachFile is the source of content that is read from each file of a search, so that
// writing it back counts as an edit: for f in $(find .); do sed s/a/b/ $f > t; mv t $f; done.
const eachFile = shell.Filled

// Filtered takes what an unknown program prints to be made from the file that
// it is given last, as with a formatter.
func Filtered(c Command, out shell.Word) shell.Word {
	if c.Terminal || len(c.Params) == 0 {
		return out
	}
	if last := c.Word(len(c.Params) - 1); last.Files != nil {
		out.Taint = out.Reading(eachFile)
	} else if strings.Contains(last.Text, ".") && len(last.Text) < 256 {
		out.Taint = out.Reading(shell.Resolve(c.State.Dirs[0], last.Text))
	}
	return out
}

// Reveal reports that the agent will see a secret from source.
func (s *Script) Reveal(source string) {
	s.Emit(Effect{Kind: policy.Reveal, Target: source, Traits: []policy.Trait{policy.Secret}})
}

// Send judges handing data to another machine.
func (s *Script) Send(to string, data ...shell.Word) {
	e := Effect{Kind: policy.Send, Target: shell.Show(to)}
	for _, w := range data {
		if !s.World.Spend(20 + len(w.Text)/4) {
			return
		}
		source := w.Secret
		if source == "" {
			source = certainSecret(w.Text)
		}
		if source != "" {
			e.Mark(policy.Secret, true)
			e.What = source + " to " + e.Target
			break
		}
	}
	s.Emit(e)
}

// certainSecret names the first key or token of a known format in text.
func certainSecret(text string) string {
	for _, f := range secret.Find(text) {
		if f.Certain {
			return "a secret (" + f.Kind + ")"
		}
	}
	return ""
}
