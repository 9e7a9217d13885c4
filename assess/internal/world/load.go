package world

import (
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
)

// Load returns the text of a file that is about to run, and its path if the
// text is on disk already. A file that cannot be read is an unknown program.
func (w *World) Load(c *shell.Call, word shell.Word) (text shell.Word, onDisk string) {
	if inner, ok := strings.CutPrefix(word.Text, shell.ProcessFile); ok {
		return shell.Word{Text: inner, Taint: word.Taint}, ""
	}
	if word.Text == "-" || word.Text == "/dev/stdin" {
		return c.Input(), ""
	}
	t := w.Place(c, word)
	own := w.Overlay.File(t.Path)
	switch {
	case own != nil && !own.Appended && (own.Content.Text != shell.Hole || own.Content.Fetched || own.Content.From == ""):
		return own.Content, ""
	case own != nil && !own.Appended: // a copy
		t.Path, t.Look = own.Content.From, own.Content.From
	case !t.Exact():
		return shell.Word{}, ""
	}
	if f := w.Text(t.Look); !w.Awaits(f) && f.Text != "" && !strings.Contains(f.Text, "\x00") {
		w.Bind(t.Path, f.Digest)
		text, onDisk = shell.Literal(strings.ReplaceAll(f.Text, "\r\n", "\n")), t.Path
	}
	if own != nil && own.Appended {
		return shell.Join([]shell.Word{text, own.Content}, ""), ""
	}
	return text, onDisk
}

// InputText returns standard input as program text, from disk if it is a file.
func (w *World) InputText(c *shell.Call) shell.Word {
	input := c.Input()
	if input.Text == shell.Hole && input.From != "" && !input.Fetched && !input.Decoded {
		here := *c // whoever reads it, the file was opened on this machine
		here.Remote = false
		if text, _ := w.Load(&here, shell.Literal(input.From)); text.Text != "" {
			return text
		}
	}
	return input
}

// Settings returns the variables in a file of NAME=value lines.
func (w *World) Settings(c *shell.Call, file shell.Word) map[string]string {
	const maxVariables = 256
	text, _ := w.Load(c, file)
	if !w.Spend(len(text.Text)) {
		return nil
	}
	variables := map[string]string{}
	for line := range strings.Lines(text.Text) {
		name, value, ok := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		if ok && !strings.Contains(name, "#") && len(variables) < maxVariables {
			variables[strings.TrimSpace(name)] = strings.Trim(value, " \t\n\"'")
		}
	}
	return variables
}
