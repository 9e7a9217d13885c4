package windows

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

// A cmd reads the language of cmd.exe, in which a backslash escapes nothing,
// single quotes quote nothing, and a double quote need not be closed.
type cmd struct {
	*output
	variables map[string]string
}

func (c *cmd) script(text string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "^\n", ""), "\n") {
		line = strings.TrimLeft(line, " \t@")
		first, _, _ := strings.Cut(strings.ToLower(line), " ")
		if strings.HasPrefix(line, `""`) || strings.HasPrefix(line, `"`) && strings.Count(line, `"`) == 2 && strings.HasSuffix(line, `"`) {
			line = strings.TrimSuffix(line[1:], `"`) // cmd /c drops the outer pair
		}
		if first != "rem" && !strings.HasPrefix(line, ":") && c.err == nil {
			c.line(line)
		}
	}
}

// line splits at &, && and || and reads each pipeline.
func (c *cmd) line(text string) {
	var stages, words []string
	var word strings.Builder
	var redirects, operator string
	quoted, started := false, false
	endWord := func() {
		switch {
		case !started:
		case operator != "":
			redirects, operator = redirects+redirect(operator, c.expand(word.String())), ""
			c.spend(len(redirects))
		default:
			words = append(words, word.String())
		}
		word.Reset()
		started = false
	}
	endStage := func() {
		endWord()
		if bash := c.command(words); bash != "" || redirects != "" {
			stages = append(stages, strings.TrimSpace(bash+redirects))
		}
		words, redirects, operator = nil, "", ""
	}
	for i := 0; i <= len(text) && c.err == nil; i++ {
		rest := text[i:]
		switch {
		case rest == "" || !quoted && (rest[0] == '&' || strings.HasPrefix(rest, "||")):
			if endStage(); len(stages) > 0 {
				c.emit(strings.Join(stages, " | "))
			}
			stages = nil
		case rest[0] == '"':
			quoted, started = !quoted, true
		case quoted:
			word.WriteByte(rest[0])
		case rest[0] == '|':
			endStage()
		case rest[0] == '>' || rest[0] == '<':
			if w := word.String(); w == "1" || w == "2" {
				started = false
			}
			endWord()
			if operator = rest[:1]; strings.HasPrefix(rest, ">>") {
				operator, i = ">>", i+1
			} else if strings.HasPrefix(rest, ">&") {
				operator, i = "", min(i+2, len(text)-1)
			}
		case rest[0] == '(' && !started, rest[0] == ')':
			endWord()
			words = append(words, rest[:1])
		case rest[0] == ' ' || rest[0] == '\t':
			endWord()
		default:
			if rest[0] == '^' && len(rest) > 1 {
				i++
			}
			word.WriteByte(text[i])
			started = true
		}
	}
}

// expand replaces %NAME%, and the one-letter variables of for.
func (c *cmd) expand(word string) string {
	var b strings.Builder
	for b.Len() < maxLength {
		before, rest, found := strings.Cut(word, "%")
		if b.WriteString(before); !found {
			c.spend(b.Len())
			return b.String()
		}
		name, after, closed := strings.Cut(rest, "%")
		letter := strings.TrimPrefix(strings.TrimPrefix(rest, "%"), "~")
		known, isSet := c.variables[strings.ToLower(name)]
		switch {
		case closed && isSet:
			b.WriteString(known)
		case closed && strings.EqualFold(name, "cd"):
			b.WriteString(bashtext.Here)
		case closed && name != "" && !strings.ContainsAny(name, `\/ `):
			b.WriteString(bashtext.Variable(name))
		case letter != "" && c.variables["%"+letter[:1]] != "":
			b.WriteString(c.variables["%"+letter[:1]])
			after = letter[1:]
		case strings.HasPrefix(rest, "~dp0"):
			b.WriteString("./")
			after = rest[len("~dp0"):]
		case letter != "" && '1' <= letter[0] && letter[0] <= '9':
			b.WriteString(unknown)
			after = letter[1:]
		default:
			b.WriteString("%")
			after = rest
		}
		word = after
	}
	c.fail(ErrTooBig)
	return unknown
}

// command returns the bash for one command, after any if or for that guards it.
func (c *cmd) command(words []string) string {
	defer c.leave()
	if !c.enter() || len(words) == 0 {
		return ""
	}
	is := func(i int, list string) bool { return i < len(words) && among(strings.ToLower(words[i]), list) }
	switch {
	case is(0, "( ) else call @"):
		return c.command(words[1:])
	case is(0, "if"):
		i := 1
		for is(i, "/i not") {
			i++
		}
		if is(i, "exist defined errorlevel") {
			i++
		} else if is(i+1, "== equ neq lss leq gtr geq") {
			i += 2
		}
		return c.command(words[min(i+1, len(words)):])
	case is(0, "for"):
		return c.command(c.loop(words))
	}
	if end := slices.Index(words, ")"); end >= 0 && is(end+1, "else") {
		if then := c.command(words[:end]); then != "" {
			c.emit(then)
		}
		return c.command(words[end+1:])
	}
	words = slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == "(" || w == ")" })
	for i, w := range words {
		words[i] = c.expand(w)
	}
	return c.simple(words)
}

// loop binds the variable of a for, and returns its body.
func (c *cmd) loop(words []string) []string {
	in := slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, "in") })
	do := slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, "do") })
	if in < 2 || do < in {
		return nil
	}
	item := unknown
	options := strings.ToLower(strings.Join(words[1:in-1], " "))
	if set := words[in+1 : do]; len(set) == len("(x)") && !strings.Contains(options, "/f") {
		if item = c.expand(set[1]); strings.Contains(options, "/r") {
			item = "." + bashtext.Below + item
		}
	}
	c.variables["%"+strings.TrimLeft(words[in-1], "%")] = item
	return words[do+1:]
}

func (c *cmd) simple(words []string) string {
	name, attached, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(words[0], "@")), "/")
	switches := "/" + attached + "/"
	var files []string
	for _, w := range words[1:] {
		switch {
		case isSwitch(w):
			switches += strings.ToLower(w) + "/"
		case len(w) > 2 && w[0] == '\\' && w[2] == ':':
			// \"C:\x\" is no escaped quote: it starts at the root of the drive.
			files = append(files, "/")
		default:
			files = append(files, toPattern(w))
		}
	}
	has := func(letter string) bool { return strings.Contains(switches, "/"+letter+"/") }
	switch strings.TrimSuffix(name, ".exe") {
	case "del", "erase":
		for _, file := range files {
			c.del(file, has("s"))
		}
	case "rd", "rmdir":
		for _, file := range files {
			if has("s") {
				c.emit(bashtext.Remove(file, true))
			}
		}
	case "cd", "chdir", "pushd":
		if len(files) > 0 {
			return "cd -- " + bashtext.Word(strings.Join(files, " "))
		}
	case "type", "more":
		return strings.TrimSpace("cat -- " + bashtext.Words(slices.DeleteFunc(files, func(f string) bool { return strings.EqualFold(f, "nul") })...))
	case "move":
		return "mv -- " + bashtext.Words(files...)
	case "ren", "rename":
		if len(files) == 2 {
			return "mv -n -- " + bashtext.Words(files[0], path.Dir(files[0])+"/"+files[1])
		}
	case "copy", "xcopy":
		if len(files) == 2 && strings.EqualFold(files[0], "nul") {
			return bashtext.Overwrite(files[1], "")
		}
		return "cp -r -- " + bashtext.Words(files...)
	case "robocopy":
		return robocopy(words[1:])
	case "set":
		variable, text, _ := strings.Cut(strings.Join(words[1:], " "), "=")
		c.variables[strings.ToLower(variable)] = text
		return export(variable, text)
	case "start":
		rest := words[1:]
		for len(rest) > 0 && (rest[0] == "" || rest[0][0] == '/') {
			rest = rest[1:]
		}
		return c.command(rest)
	case "echo", "echo.":
		return "echo " + bashtext.Word(strings.Join(words[1:], " "))
	default:
		return program(words)
	}
	return ""
}

// isSwitch recognises /s, /s/q and /a:h, but not a path with forward slashes.
func isSwitch(word string) bool {
	parts := strings.Split(strings.TrimLeft(word, "/"), "/")
	return strings.HasPrefix(word, "/") && !slices.ContainsFunc(parts, func(part string) bool {
		name, _, _ := strings.Cut(part, ":")
		return len(strings.TrimPrefix(name, "-")) != 1
	})
}

// del removes files; given a folder, those in it. With /s, a name matches at any depth.
func (c *cmd) del(file string, below bool) {
	dir, name := path.Split(file)
	if below && name != bashtext.Star && bashtext.Unglob(name) != name {
		c.emit(bashtext.Remove(path.Clean(dir)+bashtext.Below+name, false))
		return
	}
	c.emit(bashtext.Remove(file, below))
}

// robocopy is rsync: /MIR and /PURGE delete what only the destination has.
func robocopy(args []string) string {
	has := func(list string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return among(strings.ToLower(arg), list) })
	}
	if len(args) < 2 || has("/l") {
		return ""
	}
	line := "rsync -r "
	if has("/mir /purge") {
		line += "--delete "
	}
	return line + "-- " + bashtext.Words(toPath(args[0])+"/", toPath(args[1]))
}
