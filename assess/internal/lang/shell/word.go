package shell

import (
	"cmp"
	"path"
	"strings"

	"github.com/interlock/interlock/internal/pattern/pathset"
)

// Holes stand in a word's text for what cannot be known. They are private-use
// characters, so that they survive being parsed again by eval or sh -c.
const (
	Hole   = "\ue000" // any text, or none
	Filled = "\ue001" // any text, but some
	Atom   = "\ue002" // a number, a date or the like: no slash and no space
	Each   = "\ue003" // the file that find or xargs is at
)

// number is the value of a counter. Unlike a date or a process's id, it makes names
// that may be taken already, so it is also a pattern.
var number = Word{Text: Atom, Pattern: digits}

const digits = "[0-9]*"

// holePrefix is the start of every hole's UTF-8 encoding.
const holePrefix = "\xee\x80"

// A Word is what is known of an argument, a variable or a stream.
type Word struct {
	Text string
	// Pattern is Text as a glob, with quoted characters escaped; empty if it is not one.
	Pattern string
	// IfUnset is the text if variables that are probably set turn out not to be.
	// It counts only if Optional is set.
	IfUnset  string
	Optional bool
	// Name is the variable, if the word is just one that the script has not set.
	Name string
	Taint
	// Files is set when the word stands for each file of a search.
	Files *Selection
}

// Taint says where a word's content came from.
type Taint struct {
	Fetched, Decoded bool
	// PastLimit says that the content would be known, but for a limit.
	PastLimit bool
	// Secret names a source of secrets, and Variable says that it is only an
	// environment variable with a secret's name.
	Variable bool
	Secret   string
	// From is a file that the content was read from.
	From string
	// sources lists the files that the content is made from, each between a mark
	// and a NUL. It is text so that words stay comparable.
	sources string
	// oneOf says that the text holds what each of several branches prints.
	oneOf bool
	// relative says that "." stands in it for $PWD, which may be one of several folders.
	relative bool
}

// The marks of a source: one that is still being read, and one read to its end.
const (
	openSource    = "\x01"
	settledSource = "\x02"
	// moreSources stands for those that there was no room for.
	moreSources = "\x03\x00"
)

// Reading returns the taint of content that also streams from file.
func (t Taint) Reading(file string) Taint { return t.With(Taint{sources: openSource + file + "\x00"}) }

// Sources returns the files that the content is made from, and whether that is all of them.
func (t Taint) Sources() (files []string, all bool) {
	for source := range strings.SplitSeq(t.sources, "\x00") {
		if len(source) > len(openSource) {
			files = append(files, source[len(openSource):])
		}
	}
	return files, !strings.Contains(t.sources, moreSources)
}

// Settled returns the taint once the content has been captured or stored.
func (t Taint) Settled() Taint {
	t.sources = strings.ReplaceAll(t.sources, openSource, settledSource)
	return t
}

// MadeFrom reports whether the content is a new version of file, which can be
// written back. While file is still being read, writing there empties it.
func (t Taint) MadeFrom(file string) bool {
	return strings.Contains(t.sources, settledSource+file+"\x00") && !strings.Contains(t.sources, openSource+file+"\x00")
}

// With returns the taint of content drawn from both sources.
func (t Taint) With(o Taint) Taint {
	if t.Secret == "" || t.Variable && o.Secret != "" {
		t.Secret, t.Variable = o.Secret, o.Variable
	}
	t.Fetched, t.Decoded, t.From = t.Fetched || o.Fetched, t.Decoded || o.Decoded, cmp.Or(t.From, o.From)
	t.PastLimit, t.oneOf, t.relative = t.PastLimit || o.PastLimit, t.oneOf || o.oneOf, t.relative || o.relative
	t.sources = union(t.sources, o.sources)
	return t
}

func union(sources, more string) string {
	const maxSources = 4 << 10 // bytes
	if sources == "" || more == "" || sources == more || strings.HasSuffix(sources, moreSources) {
		return cmp.Or(sources, more)
	}
	for source := range strings.SplitAfterSeq(more, "\x00") {
		switch {
		case strings.Contains(sources, source):
		case len(sources)+len(source) > maxSources:
			return sources + moreSources
		default:
			sources += source
		}
	}
	return sources
}

// A Selection is some of the files under Roots.
type Selection struct {
	Roots []Word
	// Has reports whether the file or folder at rel, under a root spelled root,
	// may be selected. Nil selects everything.
	Has func(root, rel string, dir bool) bool
	// Names holds patterns for the names selected, if nothing else is.
	Names []string
}

// Literal returns a word that is exactly text.
func Literal(text string) Word { return Word{Text: text} }

// Unknown returns a word of which only the source is known.
func Unknown(t Taint) Word { return Word{Text: Hole, Taint: t} }

// Known reports whether text has no hole.
func Known(text string) bool {
	return !strings.Contains(text, holePrefix) || !strings.ContainsAny(text, Hole+Filled+Atom+Each)
}

// FillHoles returns text with each kind of hole replaced.
func FillHoles(text, hole, filled, atom string) string {
	if Known(text) {
		return text
	}
	text = strings.ReplaceAll(text, Each, Filled)
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, Hole, hole), Filled, filled), Atom, atom)
}

// Show returns text fit for a message.
func Show(text string) string { return FillHoles(text, "<unknown>", "<unknown>", "*") }

// Slice returns the part of w from byte offset on.
func (w Word) Slice(offset int) Word {
	if offset == 0 {
		return w
	}
	head := w.Text[:offset]
	w.Text, w.IfUnset = w.Text[offset:], strings.TrimPrefix(w.IfUnset, head)
	w.Pattern = strings.TrimPrefix(w.Pattern, EscapeGlob(head))
	return w
}

// Glob returns w as a pattern, even if it matches only itself.
func (w Word) Glob() string {
	if w.Pattern != "" {
		return w.Pattern
	}
	return EscapeGlob(w.Text)
}

// EscapeGlob returns a pattern that matches only text.
func EscapeGlob(text string) string {
	if !strings.ContainsAny(text, `*?[\`) {
		return text
	}
	var b strings.Builder
	for i := range len(text) {
		if strings.IndexByte(`*?[\`, text[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// Join concatenates words with sep between them.
func Join(words []Word, sep string) Word {
	switch len(words) {
	case 0:
		return Word{}
	case 1:
		return words[0]
	}
	var joined Word
	glob, filled, size := false, 0, 0
	for i := range words {
		w := &words[i]
		joined.Taint, joined.Optional = joined.With(w.Taint), joined.Optional || w.Optional
		glob, size = glob || w.Pattern != "", size+len(w.Text)+len(sep)
		if w.Text != "" {
			filled++
			if filled == 1 {
				joined.Files = w.Files
			} else if w.Text != "\n" && (w.Text[0] != '/' || strings.Contains(w.Text, "..")) {
				joined.Files = nil // no longer a path within what was selected
			}
		}
	}
	build := func(part func(*Word) string) string {
		var b strings.Builder
		b.Grow(size)
		for i := range words {
			if i > 0 {
				b.WriteString(sep)
			}
			b.WriteString(part(&words[i]))
		}
		return b.String()
	}
	joined.Text = build(func(w *Word) string { return w.Text })
	if glob {
		joined.Pattern = build((*Word).Glob)
	}
	if joined.Optional {
		joined.IfUnset = build(func(w *Word) string {
			if w.Optional {
				return w.IfUnset
			}
			return w.Text
		})
	}
	return joined
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	texts := make([]string, len(words))
	for i := range words {
		texts[i] = words[i].Text
	}
	return texts
}

// Rooted reports whether a path does not depend on the current folder: it is
// absolute, or starts with a hole.
func Rooted(text string) bool {
	return pathset.IsAbs(text) || strings.HasPrefix(text, Hole) || strings.HasPrefix(text, Filled) || strings.HasPrefix(text, Each)
}

// Resolve returns the clean path that text names from dir. It starts with a
// hole if it cannot be placed.
func Resolve(dir, text string) string {
	if !Rooted(text) {
		text = dir + "/" + text
	}
	if strings.Contains(text, "..") && !Known(text) {
		if at := strings.IndexAny(text, Hole+Filled+Each); at >= 0 && strings.Contains(text[at:]+"/", "/../") {
			return Filled
		}
	}
	return path.Clean(text)
}
