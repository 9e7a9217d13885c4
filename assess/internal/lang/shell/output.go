package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/pattern/cmdline"
)

var newline = Word{Text: "\n"}

// output works out what a command that only computes text would print, and
// reports whether c was one.
func (in *Interp) output(c *Call) (Word, bool) {
	name, args := c.Args[0].Text, c.Args[1:]
	var out Word
	switch strings.TrimPrefix(strings.TrimPrefix(name, "/usr"), "/bin/") {
	case "echo":
		return in.echo(c, args), true
	case "print":
		return zshPrint(in, c, args), true
	case "printf":
		return in.printf(c, args), true
	case "pwd":
		out = in.variable(c, "PWD")
	case "dirname":
		if out.Text = Filled; len(args) == 1 && args[0].Pattern == "" && Known(path.Base(args[0].Text)) {
			out.Text = path.Dir(strings.TrimSuffix(args[0].Text, "/"))
		}
	case "basename":
		if out.Text = Atom; len(args) == 1 && Known(args[0].Text) && args[0].Pattern == "" {
			out.Text = path.Base(args[0].Text)
		}
	case "realpath", "readlink":
		if out.Text = Hole; len(args) > 0 && (len(args) > 1 || name == "realpath") && len(c.State.Dirs) == 1 {
			out.Text = Resolve(c.State.Dirs[0], args[len(args)-1].Text)
		}
	case "which":
		if out.Text = Hole; len(args) == 1 {
			out.Text = "/usr/bin/" + args[0].Text
		}
	case "date": // only a format that is fit for a file's name
		if len(args) == 0 || !strings.HasPrefix(args[len(args)-1].Text, "+") || strings.ContainsAny(args[len(args)-1].Text, "/ D") {
			return Word{}, false
		}
		out.Text = Atom
	case "seq":
		if out = number; slices.ContainsFunc(args, func(w Word) bool { return strings.Contains(w.Text, "%") }) {
			out.Pattern = "?*"
		}
	case "arch": // with arguments, macOS's runs a command
		if len(args) > 0 {
			return Word{}, false
		}
		out.Text = Atom
	case "whoami", "uname", "nproc", "uuidgen":
		out.Text = Atom
	default:
		return Word{}, false
	}
	return Join([]Word{out, newline}, ""), true
}

func (in *Interp) echo(c *Call, args []Word) Word {
	escapes, end := c.State.dialect == Zsh, newline
	for len(args) > 0 && cmdline.IsFlag(args[0].Text) && strings.Trim(args[0].Text[1:], "neE") == "" {
		if strings.Contains(args[0].Text, "n") {
			end = Word{}
		}
		escapes, args = escapes || strings.Contains(args[0].Text, "e"), args[1:]
	}
	if c.Terminal {
		return Unknown(taintOf(args))
	}
	out := in.join([]Word{Join(args, " "), end})
	if escapes {
		out.Text = unescape(out.Text)
	}
	return out
}

func taintOf(words []Word) (t Taint) {
	for i := range words {
		t = t.With(words[i].Taint)
	}
	return t
}

func (in *Interp) printf(c *Call, args []Word) Word {
	if len(args) > 2 && args[0].Text == "-v" {
		c.State.setPrivate(args[1].Text, in.format(args[2], args[3:]))
		c.failed = c.State
		return Word{}
	}
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	if len(args) == 0 || c.Terminal {
		return Unknown(taintOf(args))
	}
	return in.format(args[0], args[1:])
}

// format applies a printf format as often as there are arguments for it.
func (in *Interp) format(format Word, args []Word) Word {
	pieces := []Word{{Taint: format.Taint}}
	for in.spend(len(format.Text)) {
		used := false
		for rest := format.Text; rest != ""; {
			text, after, found := strings.Cut(rest, "%")
			pieces = append(pieces, Word{Text: unescape(text)})
			if rest = strings.TrimLeft(after, "-+ #0123456789.*"); !found || rest == "" {
				break
			}
			verb, padded := rest[0], len(rest) < len(after)
			rest = rest[1:]
			switch {
			case verb == '%':
				pieces = append(pieces, Word{Text: "%"})
			case len(args) > 0:
				arg := args[0]
				if args, used = args[1:], true; verb == 'b' {
					arg.Text = unescape(arg.Text)
				} else if padded && verb == 'd' {
					arg = number
				}
				pieces = append(pieces, arg)
			}
		}
		if !used || len(args) == 0 {
			break
		}
	}
	return in.join(pieces)
}

// unescape reads the backslash escapes of $'...', echo -e and printf.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	b := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			b = append(b, text[i])
			continue
		}
		i++
		if at := strings.IndexByte(`abefnrtv\'"`, text[i]); at >= 0 {
			b = append(b, "\a\b\x1b\f\n\r\t\v\\'\""[at])
			continue
		}
		start, digits, base, set := i+1, 0, 16, "0123456789abcdefABCDEF"
		switch text[i] {
		case 'x':
			digits = 2
		case 'u':
			digits = 4
		case 'U':
			digits = 8
		default:
			start, digits, base, set = i, 3, 8, "01234567"
		}
		end := start
		for end < len(text) && end-start < digits && strings.IndexByte(set, text[end]) >= 0 {
			end++
		}
		switch code, err := strconv.ParseUint(text[start:end], base, 31); {
		case err != nil:
			b = append(b, '\\', text[i])
			continue
		case digits < 4:
			b = append(b, byte(code))
		default:
			b = append(b, string(rune(code))...)
		}
		i = end - 1
	}
	return string(b)
}
