package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/lang/windows"
)

func (s *script) runWindowsShell(c command) shell.Word {
	if dialect, text, ok := windows.Script(c.name, c.args); ok && text != "-" {
		code := shell.Join(c.Args[1:], " ")
		if code.Text = text; s.execute(code, c.name) {
			return s.dialect(c.Call, dialect, text)
		}
		return shell.Word{}
	}
	for _, w := range c.Args[1:] {
		if strings.HasSuffix(strings.ToLower(w.Text), ".ps1") {
			return s.runWindowsFile(c.Call, w)
		}
	}
	if text := s.inputText(c.Call); c.Stdin != nil && s.execute(text, c.name) {
		return s.dialect(c.Call, windowsDialect(c.name), text.Text)
	}
	return shell.Word{}
}

func (s *script) runWindowsFile(c *shell.Call, w shell.Word) shell.Word {
	w.Text = strings.ReplaceAll(w.Text, `\`, "/")
	text, file := s.load(c, w)
	if !s.execute(text, w.Text) {
		return shell.Word{}
	}
	return s.inFile(c, file, func(c *shell.Call) shell.Word {
		return s.dialect(c, windowsDialect(strings.ToLower(path.Ext(w.Text))), text.Text)
	})
}

func windowsDialect(name string) string {
	if name == "cmd" || name == ".cmd" || name == ".bat" {
		return "cmd"
	}
	return "powershell"
}

// windowsCommand recognises PowerShell's and cmd's own deletes when the host
// has not said that its shell is one of those.
func (s *script) windowsCommand(c command) bool {
	dialect := "powershell"
	switch c.name {
	case "del", "erase", "rd", "rmdir":
		if slices.ContainsFunc(c.args, isSlashSwitch) {
			dialect = "cmd"
		}
	case "remove-item", "ri", "clear-content", "set-content", "get-content", "iex", "invoke-expression":
	default:
		return false
	}
	if s.translating {
		return false
	}
	// The whole text is read again, since bash has eaten its backslashes.
	text := s.action.Command
	if len(s.commands) > 1 || len(s.files) > 0 || s.action.Kind != KindShell {
		text = shell.FillHoles(strings.Join(c.words, " "), "$UNKNOWN", "$UNKNOWN", "*")
	}
	s.translating = true
	s.dialect(c.Call, dialect, text)
	s.translating = false
	return true
}

func isSlashSwitch(arg string) bool {
	return len(arg) == 2 && arg[0] == '/' && strings.ContainsAny(arg[1:], "sSqQfF")
}
