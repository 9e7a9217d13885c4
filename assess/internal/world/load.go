package world

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
)

// Load returns the text of a file that is about to run, and its path if the
// text is on disk already. A missing or binary file is an unknown program.
func (w *World) Load(c *shell.Call, word shell.Word) (text shell.Word, onDisk string) {
	return load(w, c, word, "")
}

// LoadSQL is Load for a database's client. It reads a dump of any size, also a compressed one.
func (w *World) LoadSQL(c *shell.Call, word shell.Word) (text shell.Word, onDisk string) {
	text, onDisk = load(w, c, word, "sql")
	if onDisk == "" {
		text = withSources(w, *c, text)
	}
	return text, onDisk
}

// LongFilter names code that is past the limit of package linetext.
const LongFilter = "code printed by a sed, awk or jq program of more than the limit of 1 KiB"

// withSources adds to a stream that is not known the SQL in the files that it comes from.
func withSources(w *World, c shell.Call, stream shell.Word) shell.Word {
	if stream.PastLimit {
		w.Unread = append(w.Unread, LongFilter)
	}
	if shell.Known(stream.Text) || stream.From == "" || stream.Fetched {
		return stream
	}
	files, all := stream.Sources()
	if !all {
		w.Unread = append(w.Unread, "SQL from more files than can be followed")
	}
	if !slices.Contains(files, stream.From) {
		files = append(files, stream.From)
	}
	c.Remote = false // whoever reads them, they were opened on this machine
	texts := []shell.Word{stream}
	for _, file := range files {
		if text, _ := load(w, &c, shell.Literal(file), "sql"); text.Text != "" {
			texts = append(texts, text)
		}
	}
	if len(texts) > 1 && strings.Trim(stream.Text, shell.Hole) == "" {
		texts = texts[1:]
	}
	return shell.Join(texts, "\n")
}

// isBinary tells a large program from a script that is too large to read.
func isBinary(w *World, file string) bool {
	head := w.Ask(fact.Need{Kind: fact.NeedText, Path: file, Ref: "head"})
	return w.Awaits(head) || strings.Contains(head.Text, "\x00")
}

func load(w *World, c *shell.Call, word shell.Word, part string) (text shell.Word, onDisk string) {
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
	switch f := w.Ask(fact.Need{Kind: fact.NeedText, Path: t.Look, Ref: part}); {
	case w.Awaits(f):
	case f.Failed != "" && f.Size > 0 && (part != "" || !isBinary(w, t.Look)):
		w.Unread = append(w.Unread, w.Short(t.Path)+" ("+f.Failed+")")
	case part != "" && f.Text != "": // a dump may hold binary strings
		w.Bind(t.Path, f.Digest)
		text, onDisk = shell.Literal(strings.NewReplacer("\r\n", "\n", "\x00", "").Replace(f.Text)), t.Path
	case f.Text != "" && !strings.Contains(f.Text, "\x00"):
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
	text, _ := w.Load(c, file)
	if !w.Spend(len(text.Text)) {
		return nil
	}
	variables := map[string]string{}
	for line := range strings.Lines(text.Text) {
		name, value, ok := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		if ok && !strings.Contains(name, "#") {
			variables[strings.TrimSpace(name)] = strings.Trim(value, " \t\n\"'")
		}
	}
	return variables
}
