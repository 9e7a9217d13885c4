// Package pathset matches paths against patterns like those of .gitignore,
// without touching a file. Letter case is ignored, as the usual file systems
// of macOS and Windows ignore it.
//
// A pattern starting with "/" or "~/" is absolute. One with no other slash than
// a last one, or starting with "**/", matches at any depth. Any other starts at
// the workspace. A pattern covers all that is under what it names, unless it ends
// in "$". One starting with "!" takes paths out of the set.
package pathset

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Place holds the folders that patterns can start from.
type Place struct{ Home, Workspace string }

// A Target is a clean absolute path with forward slashes.
type Target struct {
	Path string
	// Glob says that Path is a shell pattern.
	Glob bool
	// Tree says that all under Path is meant too.
	Tree bool
}

type anchor int

const (
	anywhere anchor = iota
	atRoot
	atHome
	atWorkspace
)

type pattern struct {
	anchor anchor
	parts  []string
	// literal is text that every matching path contains.
	literal string
	negated bool
	exact   bool
}

// A Set is a compiled list of patterns.
type Set struct{ patterns []pattern }

// Valid reports whether text is a well-formed pattern.
func Valid(text string) bool {
	quickToMatch := strings.Count(text, "**") <= 3 && strings.Count(text, "{") <= 4
	return strings.Trim(text, "! ") != "" && quickToMatch && doublestar.ValidatePattern(text)
}

// New compiles patterns.
func New(patterns []string) *Set {
	s := &Set{patterns: make([]pattern, len(patterns))}
	for i, text := range patterns {
		p := &s.patterns[i]
		text, p.negated = strings.CutPrefix(strings.ToLower(text), "!")
		text, p.exact = strings.CutSuffix(text, "$")
		switch {
		case IsAbs(text):
			p.anchor = atRoot
		case FromHome(text):
			p.anchor, text = atHome, text[1:]
		case strings.HasPrefix(text, "**/"):
			text = text[3:]
		case text == "." || strings.Contains(strings.TrimRight(text, "/"), "/"):
			p.anchor = atWorkspace
		}
		p.parts = slices.DeleteFunc(strings.Split(text, "/"), func(s string) bool { return s == "" || s == "." })
		for _, part := range p.parts {
			if strings.ContainsAny(part, `[{\`) {
				continue
			}
			for piece := range strings.FieldsFuncSeq(part, func(r rune) bool { return r == '*' || r == '?' }) {
				if len(piece) > len(p.literal) {
					p.literal = piece
				}
			}
		}
	}
	return s
}

// Holds reports whether the set has t, or may have a part of it.
func (s *Set) Holds(t Target, at Place) bool {
	if s == nil {
		return false
	}
	t.Path = strings.ToLower(t.Path)
	held := false
	for i := range s.patterns {
		p := &s.patterns[i]
		if wouldChangeNothing := held != p.negated; wouldChangeNothing {
			continue
		}
		if onePath := !t.Glob && !t.Tree; onePath && !strings.Contains(t.Path, p.literal) {
			continue
		}
		one := t
		if p.negated { // an exception must cover the whole target
			one.Glob, one.Tree = false, false
		}
		if p.matches(one, at) {
			held = !p.negated
		}
	}
	return held
}

func (p *pattern) matches(t Target, at Place) bool {
	var pathBuffer, patternBuffer [24]string
	if p.anchor == anywhere {
		if rest, ok := Under(at.Workspace, t.Path); ok {
			t.Path = rest
		}
		parts := split(pathBuffer[:0], t.Path)
		t.Tree = false
		for i := range parts {
			if p.matchParts(p.parts, parts[i:], t) {
				return true
			}
		}
		return false
	}
	base := ""
	switch p.anchor {
	case atHome:
		base = at.Home
	case atWorkspace:
		base = at.Workspace
	}
	if base == "" && p.anchor != atRoot {
		return false
	}
	parts, bases := split(pathBuffer[:0], t.Path), split(patternBuffer[:0], base)
	for i, name := range bases {
		if i == len(parts) {
			return t.Tree
		}
		if !strings.EqualFold(name, parts[i]) && (!t.Glob || !ShellMatch(parts[i], strings.ToLower(name))) {
			return false
		}
	}
	return p.matchParts(p.parts, parts[len(bases):], t)
}

func (p *pattern) matchParts(want, have []string, t Target) bool {
	for ; len(want) > 0; want, have = want[1:], have[1:] {
		if len(have) == 0 {
			return t.Tree || len(want) == 1 && want[0] == "**"
		}
		if want[0] == "**" {
			t.Tree = t.Tree && len(want) == 1
			for i := range len(have) + 1 {
				if p.matchParts(want[1:], have[i:], t) {
					return true
				}
			}
			return false
		}
		if !p.matchPart(want[0], have[0], t.Glob) {
			return false
		}
	}
	return !p.exact || len(have) == 0
}

func (p *pattern) matchPart(want, have string, glob bool) bool {
	if want == have || strings.ContainsAny(want, "*?[{") && doublestar.MatchUnvalidated(want, have) {
		return true
	}
	if !glob {
		return false
	}
	// "cat *.json" is not aimed at a credentials.json that could be anywhere,
	// but "cat .en*" is aimed at .env.
	aimed := p.anchor != anywhere || strings.HasPrefix(have, ".") || strings.IndexAny(have, "*?[") >= 2
	return aimed && ShellMatch(have, strings.ReplaceAll(want, "*", ""))
}

// ShellMatch reports whether one part of a shell pattern matches a file's name.
func ShellMatch(part, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(part, ".") {
		return false
	}
	return NameMatch(part, name)
}

// NameMatch is ShellMatch as find does it, with no care for a leading dot.
func NameMatch(part, name string) bool {
	if before, _, _ := strings.Cut(part, "["); strings.Contains(part, "[:") { // a character class: err toward matching
		part = before + "*"
	}
	if strings.Contains(part, "{") {
		part = strings.NewReplacer(`\{`, `\{`, "{", `\{`).Replace(part)
	}
	return part == name || doublestar.MatchUnvalidated(part, name)
}

func split(parts []string, path string) []string {
	for part := range strings.SplitSeq(path, "/") {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// IsAbs reports whether path starts at the root or at a drive letter.
func IsAbs(path string) bool {
	if strings.HasPrefix(path, "/") {
		return true
	}
	drive, _, _ := strings.Cut(path, "/")
	return len(drive) == 2 && drive[1] == ':' && 'a' <= drive[0]|0x20 && drive[0]|0x20 <= 'z'
}

// FromHome reports whether path starts with the "~" that stands for the home folder.
func FromHome(path string) bool { return path == "~" || strings.HasPrefix(path, "~/") }

// Under reports whether path is dir or lies within it, and returns the rest of it.
func Under(dir, path string) (rest string, ok bool) {
	if dir == "" {
		return "", false
	}
	dir = strings.TrimSuffix(dir, "/")
	if len(path) < len(dir) || !strings.EqualFold(path[:len(dir)], dir) {
		return "", false
	}
	rest = path[len(dir):]
	if rest == "" {
		return "", true
	}
	return rest[1:], rest[0] == '/'
}
