package shell

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A Dialect says which shell reads a text.
type Dialect byte

const (
	// Either is for a shell that is not known. Text means what it does in bash, and a
	// form that only makes sense in zsh, such as "repeat 3 ls", means what it does there.
	Either Dialect = iota
	// Bash is bash, and sh.
	Bash
	// Zsh does not split a variable into words, and counts an array's elements from 1.
	Zsh
)

// DialectOf returns the dialect of the shell called name.
func DialectOf(name string) Dialect {
	switch name {
	case "zsh":
		return Zsh
	case "bash", "dash":
		return Bash
	}
	return Either
}

var (
	bashParsers = sync.Pool{New: func() any { return syntax.NewParser() }}
	zshParsers  = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangZsh)) }}
)

// parse tries the dialect's own grammar, and then the other.
func parse(text string, d Dialect) (*syntax.File, error) {
	own, other := &bashParsers, &zshParsers
	if d == Zsh {
		own, other = other, own
	}
	file, err := parseWith(own, text)
	if err != nil || d == Either && meansZsh(file, text) {
		if second, err := parseWith(other, text); err == nil {
			return second, nil
		}
	}
	return file, err
}

func parseWith(parsers *sync.Pool, text string) (*syntax.File, error) {
	p := parsers.Get().(*syntax.Parser)
	defer parsers.Put(p)
	file, err := p.Parse(strings.NewReader(text), "")
	if err != nil {
		// A shell ends such a document at the end of the text, with a warning.
		if _, word, ok := strings.Cut(err.Error(), "unclosed here-document "); ok {
			return p.Parse(strings.NewReader(text+"\n"+strings.Trim(word, "`'\"")+"\n"), "")
		}
	}
	return file, err
}

// meansZsh finds the forms of zsh that bash's grammar accepts, but as something that
// nobody means: ">! file", "repeat 3 ls", "$list[1]" and "$=words".
func meansZsh(file *syntax.File, text string) (found bool) {
	mayIndex := strings.Contains(text, "=(") && strings.Contains(text, "[")
	if !mayIndex && !strings.Contains(text, ">!") && !strings.Contains(text, "repeat ") && !strings.Contains(text, "$=") {
		return false
	}
	depth, arrays := 0, map[string]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.Redirect:
			found = found || strings.HasPrefix(text[min(int(node.Word.Pos().Offset()), len(text)):], "!")
		case *syntax.CallExpr:
			found = found || len(node.Args) > 1 && node.Args[0].Lit() == "repeat"
		case *syntax.Assign:
			if node.Array != nil && node.Name != nil {
				arrays[node.Name.Value] = true
			}
		case *syntax.ParamExp:
			found = found || node.Short && node.Param != nil && arrays[node.Param.Value] &&
				strings.HasPrefix(text[min(int(node.End().Offset()), len(text)):], "[")
		case *syntax.Word:
			found = found || strings.HasPrefix(node.Lit(), "$=")
		}
		if found || depth == maxDepth {
			return false
		}
		depth++
		return true
	})
	return found
}
