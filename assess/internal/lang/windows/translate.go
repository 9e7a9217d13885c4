// Package windows translates PowerShell and cmd into bash with the same effects,
// so that one reader judges all three.
//
// Control flow is flattened: every branch and function body counts as run. Paths
// come out with forward slashes (C:/Users), and programs that are not built in
// pass through as words. The output always parses (FuzzToShell).
package windows

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

const (
	unknown = bashtext.Unknown

	maxDepth  = 64
	maxTexts  = 256      // in one value
	maxLength = 64 << 10 // of one value
	maxOutput = 1 << 20
	// copiesPerByte is how many bytes of copying count as one of output.
	copiesPerByte = 64
)

// ErrTooBig is the error for text beyond a limit.
var ErrTooBig = errors.New("it is nested too deeply, or grows too long")

// ToShell returns bash for text in the dialect "powershell" or "cmd".
func ToShell(dialect, text string) (string, error) {
	out := &output{}
	text = strings.ReplaceAll(bashtext.Clean(strings.TrimPrefix(text, "\ufeff")), "\r\n", "\n")
	switch dialect {
	case "powershell":
		p := powerShell{output: out, text: typography(text), variables: map[string]value{}}
		p.flush(p.statements(0))
	case "cmd":
		c := cmd{output: out, variables: map[string]string{}}
		c.script(text)
	default:
		return "", fmt.Errorf("unknown dialect %q", dialect)
	}
	if out.err != nil {
		return "", out.err
	}
	return strings.Join(out.lines, "\n"), nil
}

// typography straightens the quotes and dashes that PowerShell accepts as plain ones.
func typography(text string) string {
	if !strings.Contains(text, "\xe2\x80") {
		return text
	}
	return strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-").Replace(text)
}

// Script returns the text that a powershell, pwsh or cmd command line runs.
// ok is false if it has none, as when it runs a file. "-" stands for standard input.
func Script(program string, args []string) (dialect, text string, ok bool) {
	switch program {
	case "cmd":
		for i, arg := range args {
			if flag := strings.ToLower(strings.TrimLeft(arg, "/")); arg != "" && arg[0] == '/' && flag != "" && among(flag[:1], "c k r") {
				rest := args[i+1:]
				if len(flag) > 1 {
					rest = append([]string{arg[len(arg)-len(flag)+1:]}, rest...)
				}
				return "cmd", commandLine(rest), true
			}
		}
	case "powershell", "pwsh":
		text, ok = powerShellText(program, args)
		return "powershell", text, ok
	}
	return "", "", false
}

// commandLine joins arguments as cmd would receive them.
func commandLine(args []string) string {
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.Contains(arg, " ") && !strings.Contains(arg, `"`) && !strings.Contains(args[0], " ") {
			args[i] = `"` + arg + `"`
		}
	}
	return strings.Join(args, " ")
}

func powerShellText(program string, args []string) (text string, ok bool) {
	for i := 0; i < len(args); i++ {
		flag := strings.ToLower(strings.TrimLeft(args[i], "-/"))
		abbreviates := func(name string) bool { return flag != "" && strings.HasPrefix(name, flag) }
		switch {
		case len(flag) == len(args[i]) || strings.Contains(flag, "/"):
			// Windows PowerShell takes a bare operand for a command, and pwsh for a file.
			isFile := program == "pwsh" || strings.HasSuffix(flag, ".ps1")
			return strings.Join(args[i:], " "), !isFile
		case abbreviates("command"), abbreviates("commandwithargs"):
			return strings.Join(args[i+1:], " "), i+1 < len(args)
		case (abbreviates("encodedcommand") || flag == "ec") && i+1 < len(args):
			return decode(args[i+1]), true
		case abbreviates("file"):
			return "", false
		case flag == "ep" || flag == "wd" || slices.ContainsFunc([]string{
			"executionpolicy", "windowstyle", "workingdirectory", "version", "inputformat", "outputformat", "configurationname", "settingsfile",
		}, abbreviates):
			i++
		}
	}
	return "", false
}

// decode reads an encoded command. One that cannot be read stands as code that is hidden.
func decode(encoded string) string {
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return "iex ([Convert]::FromBase64String($hidden))"
	}
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}

// An output collects lines of bash, and the first error.
type output struct {
	lines       []string
	size, depth int
	err         error
}

func (o *output) emit(line string) {
	if strings.Contains(line, tooLarge[len(unknown):]) {
		o.fail(ErrTooBig)
	}
	if o.spend(len(line)); o.err == nil {
		o.lines = append(o.lines, line)
	}
}

func (o *output) spend(size int) {
	if o.size += size; o.size > maxOutput {
		o.fail(ErrTooBig)
	}
}

func (o *output) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// enter reports whether there is room for one more level, which leave ends.
func (o *output) enter() bool {
	if o.depth++; o.depth > maxDepth {
		o.fail(ErrTooBig)
	}
	return o.err == nil
}

func (o *output) leave() { o.depth-- }

// toPath turns a Windows path into one for bash.
func toPath(text string) string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, `\\?\`), `\`, "/")
	if len(text) == 2 && text[1] == ':' {
		text += "/"
	}
	return bashtext.Tilde(text)
}

// toPattern is toPath with wildcards, of which *.* matches every name.
func toPattern(text string) string {
	if rest, ok := strings.CutSuffix(text, "*.*"); ok {
		text = rest + "*"
	}
	return bashtext.Glob(toPath(text))
}

// program returns the bash for running a program that is not built in. A word
// that looks like a path gets forward slashes, unless a Windows shell is to read it.
func program(words []string) string {
	words = slices.Clone(words)
	words[0] = toPath(words[0])
	name := strings.TrimSuffix(strings.ToLower(words[0][strings.LastIndexByte(words[0], '/')+1:]), ".exe")
	if isKeyword(words[0]) {
		return ":"
	}
	for i, w := range words {
		if i > 0 && !among(name, "cmd powershell pwsh") && (!strings.Contains(w, " ") || strings.Index(w, `:\`) == 1) {
			words[i] = toPath(w)
		}
	}
	return bashtext.Words(words...)
}

// isKeyword recognises the words that bash would not take for a program's name.
func isKeyword(word string) bool {
	return strings.HasSuffix(word, "+") || among(word, "if then elif else fi for while until do done case esac in select function time coproc "+
		"let declare local export readonly typeset nameref exit return")
}

// among reports whether word is in a list separated by spaces.
func among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// export returns the bash for setting an environment variable.
func export(name, text string) string {
	if !bashtext.HasVariable(bashtext.Variable(name)) || name[0] <= '9' {
		return ":"
	}
	return "export " + name + "=" + bashtext.Word(text)
}

// redirect returns the bash for sending output to a file.
func redirect(operator, file string) string {
	if file == "" || strings.EqualFold(file, "nul") {
		file = "/dev/null"
	}
	return " " + operator + " " + bashtext.Word(toPath(file))
}
