package runners

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/lang/windows"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// Dialect reads text in bash, zsh, PowerShell or cmd.
func Dialect(s *command.Script, c *shell.Call, name, text string) shell.Word {
	if name == "powershell" || name == "cmd" {
		var err error
		if text, err = windows.ToShell(name, text); err != nil {
			if errors.Is(err, windows.ErrTooBig) {
				s.PastLimit(name + " text: " + err.Error())
			} else {
				s.CannotRead(name + " text that does not parse (" + err.Error() + ")")
			}
			return shell.Word{}
		}
	}
	c.Starts = shell.DialectOf(name)
	return s.Shell.Script(c, text, nil)
}

// WindowsShell reads powershell and cmd, when bash starts them.
func WindowsShell(s *command.Script, c command.Command) shell.Word {
	if dialect, text, ok := windows.Script(c.Name, c.Params); ok && text != "-" {
		code := shell.Join(c.Args[1:], " ")
		if code.Text = text; s.Execute(code, c.Name) {
			return Dialect(s, c.Call, dialect, text)
		}
		return shell.Word{}
	}
	for _, w := range c.Args[1:] {
		if strings.HasSuffix(strings.ToLower(w.Text), ".ps1") {
			return runWindowsFile(s, c.Call, w)
		}
	}
	if text := s.World.InputText(c.Call); c.Stdin != nil && s.Execute(text, c.Name) {
		return Dialect(s, c.Call, windowsDialect(c.Name), text.Text)
	}
	return shell.Word{}
}

func runWindowsFile(s *command.Script, c *shell.Call, w shell.Word) shell.Word {
	w.Text = strings.ReplaceAll(w.Text, `\`, "/")
	text, file := s.World.Load(c, w)
	if !s.Execute(text, w.Text) {
		return shell.Word{}
	}
	return s.InFile(c, file, func(c *shell.Call) shell.Word {
		return Dialect(s, c, windowsDialect(strings.ToLower(path.Ext(w.Text))), text.Text)
	})
}

func windowsDialect(name string) string {
	if name == "cmd" || name == ".cmd" || name == ".bat" {
		return "cmd"
	}
	return "powershell"
}

// A translation is active while Windows text is being read as bash.
type translation struct{ active bool }

// WindowsCommand recognises PowerShell's and cmd's own commands when the host
// has not said that its shell is one of those.
func WindowsCommand(s *command.Script, c command.Command) (_ shell.Word, understood bool) {
	dialect, translating := "powershell", command.State[translation](s)
	if cmdline.Listed("del erase rd rmdir", c.Name) && slices.ContainsFunc(c.Params, isSlashSwitch) {
		dialect = "cmd"
	}
	if unixRmdir := c.Name == "rmdir" && dialect != "cmd"; unixRmdir || translating.active {
		return shell.Word{}, false
	}
	// The whole text is read again, since bash has eaten its backslashes.
	text := s.Text
	if len(s.Commands) > 1 || len(s.Files) > 0 || text == "" {
		text = shell.FillHoles(strings.Join(c.Words, " "), "$UNKNOWN", "$UNKNOWN", "*")
	}
	translating.active = true
	Dialect(s, c.Call, dialect, text)
	translating.active = false
	return shell.Word{}, true
}

func isSlashSwitch(arg string) bool {
	return len(arg) == 2 && arg[0] == '/' && strings.ContainsAny(arg[1:], "sSqQfF")
}
