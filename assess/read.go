package assess

import (
	"path"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/policy"
)

// Load judges reading a file that is redirected in.
func (s *script) Load(c *shell.Call, file shell.Word) shell.Word {
	return s.read(c, file, false)
}

// read judges reading what w names, and returns what is known of its content
// without looking.
func (r *run) read(c *shell.Call, w shell.Word, recursive bool) shell.Word {
	if text, ok := strings.CutPrefix(w.Text, shell.ProcessFile); ok {
		return shell.Word{Text: text, Taint: w.Taint, Files: w.Files}
	}
	switch w.Text {
	case "-", "/dev/stdin":
		return c.Input()
	case "", "/dev/null":
		return shell.Word{}
	}
	if files := r.selected(w); files != nil {
		return r.readSelection(c, files)
	}
	t := r.placeFrom(c.State.Dirs[0], w, c.Remote)
	if !r.spend(0) {
		return shell.Word{}
	}
	t.path = r.overlay.throughLinks(t.path, true)
	e := r.fileEffect(policy.Read, t, false)
	content := shell.Unknown(shell.Taint{Fetched: isSocket(t.path)})
	if own := r.overlay.file(t.path); own != nil && !own.appended {
		content = own.content
	} else if own != nil {
		content.Taint = own.content.Taint
	}
	if content.From == "" {
		content.From = t.path
	}
	content.Taint = content.Reading(t.path)
	secrets := r.path(t.path)
	secrets.Glob, secrets.Tree = t.glob, recursive && r.zoneOf(t.path) == outside
	ownKeys := e.has(policy.Gate) && (t.glob || recursive || strings.Contains(path.Base(t.path), ".db") || strings.HasSuffix(t.path, ".key"))
	hidden := t.unknown && w.Decoded // nothing else needs its name disguised
	if (ownKeys || hidden || r.policy.In(policy.SetSecret, secrets)) && (r.overlay.file(t.path) == nil || content.Text == shell.Hole) {
		content.Secret, content.Variable = r.short(t.path), false
		e.mark(policy.Secret, true)
	}
	r.emit(e)
	return content
}

func (r *run) readSelection(c *shell.Call, files *shell.Selection) shell.Word {
	var taint shell.Taint
	for _, root := range files.Roots {
		taint = taint.With(r.read(c, root, false).Taint)
		for _, name := range files.Names {
			file := shell.Join([]shell.Word{root, {Text: name, Pattern: name}}, "/")
			taint = taint.With(r.read(c, file, false).Taint)
		}
	}
	return shell.Unknown(taint.Reading(eachFile))
}

// eachFile stands for the current file of a search among the sources of content.
const eachFile = shell.Filled

// filtered takes what an unknown program prints to be made from the file that
// it is given last, as with a formatter.
func filtered(c command, out shell.Word) shell.Word {
	if c.Terminal || len(c.args) == 0 {
		return out
	}
	if last := c.word(len(c.args) - 1); last.Files != nil {
		out.Taint = out.Reading(eachFile)
	} else if strings.Contains(last.Text, ".") && len(last.Text) < 256 {
		out.Taint = out.Reading(shell.Resolve(c.State.Dirs[0], last.Text))
	}
	return out
}

// Print judges output that the agent will see.
func (s *script) Print(c *shell.Call, output shell.Word) {
	if output.Secret != "" && output.Secret != wholeEnvironment.Secret {
		defer s.inside(shell.Texts(c.Args))()
		s.reveal(output.Secret)
	}
}

func (r *run) reveal(source string) {
	r.emit(Effect{Kind: policy.Reveal, Target: source, Traits: []policy.Trait{policy.Secret}})
}
