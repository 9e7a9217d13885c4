package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// This file writes the command line of a hook, reads it back, and says how a host runs it.

// A dialect is the language of the shell that runs a host's hooks.
type dialect int

const (
	powerShell dialect = iota // the usual one on Windows
	cmdExe                    // also for a host whose shell on Windows is not known
	posix
)

func (h *Host) dialect(goos string) dialect {
	if goos == "windows" {
		return h.Hooks.onWindows
	}
	return posix
}

func (d dialect) quote(word string) string {
	switch d {
	case powerShell: // which takes typographic apostrophes for its own
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(word) + "'"
	case cmdExe: // a bare word runs in every shell there, and a quoted one in cmd and Git Bash
		if word = strings.ReplaceAll(word, `\`, "/"); !strings.ContainsAny(word, " '&()^;,=$`!") {
			return word
		}
		return `"` + word + `"`
	default: // not syntax.Quote, whose $'...' is no part of sh or fish
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
}

// withPaths joins argv, with its paths quoted.
func withPaths(argv []string, quote func(string) string) string {
	words := slices.Clone(argv)
	for i, word := range argv {
		if i == 0 || argv[i-1] == "--data-dir" {
			words[i] = quote(word)
		}
	}
	return strings.Join(words, " ")
}

// missing tells the way out when the hook's program does not start.
func (f File) missing() string {
	return "interlock could not start. If its program was moved or deleted, the user can run interlock install from its new place, " +
		"or remove interlock from " + f.Path
}

// Line writes argv as a command line for the shell that runs the host's hooks on goos. If the
// program fails or is gone, the rest of the line refuses a call, and lets a turn end.
func (f File) Line(argv []string, e Event, goos string) string {
	d := f.Host.dialect(goos)
	line := withPaths(argv, d.quote)
	if d == powerShell {
		line = "& " + line
	}
	fallback := f.Host.reply(Answer{Stance: Deny, Reason: f.missing(), Broken: true})
	if e.Phase != Before {
		fallback = Call{Host: f.Host, Phase: e.Phase, notices: e}.Reply(Answer{Person: f.missing()})
	}
	switch {
	case d == cmdExe, d == posix && e.Phase == After:
		return line
	case d == powerShell && e.Phase == After:
		return line + "; exit $LASTEXITCODE"
	case d == powerShell && fallback.Status == 0:
		return line + "; if ($LASTEXITCODE -ne 0) { " + d.quote(fallback.Stdout) + " }; exit 0"
	case d == powerShell: // there is no status if the program did not start
		return line + "; if ($LASTEXITCODE -ne 0) { if (!$LASTEXITCODE) { [Console]::Error.WriteLine(" + d.quote(fallback.Stderr) + ") }; exit 2 }"
	case fallback.Status == 0:
		return line + ` || printf '%s\n' ` + d.quote(fallback.Stdout)
	}
	// The test is left to sh, because some hosts use the person's login shell, which may be fish.
	const refuse = ` || sh -c 'echo "interlock did not release this call." >&2; test -x "$0" || echo "$1" >&2; exit 2' `
	return line + refuse + d.quote(argv[0]) + " " + d.quote(fallback.Stderr)
}

// Wrote reports whether a hook runs argv exactly as this release or the first one writes it.
func (f File) Wrote(k Hook, argv []string, e Event) bool {
	const firstTail = ` || { echo 'interlock could not check this call. Ask the user to run: interlock doctor' >&2; exit 2; }`
	first := []string{withPaths(argv, posix.quote), withPaths(argv, posix.quote) + firstTail}
	if runtime.GOOS == "windows" {
		quoted := func(path string) string { return `"` + filepath.ToSlash(path) + `"` }
		first = []string{withPaths(argv, quoted), "& " + withPaths(argv, powerShell.quote) + "; exit $LASTEXITCODE"}
	}
	return slices.Equal(k.Argv, argv) || k.Command == f.Line(argv, e, runtime.GOOS) || slices.Contains(first, k.Command)
}

// Command returns the program and arguments with which the host runs a hook on goos, and the
// variables to add to its environment.
func (h *Host) Command(k Hook, goos string) (argv, env []string) {
	switch d := h.dialect(goos); {
	case k.Argv != nil:
		return k.Argv, nil
	case d == posix:
		return []string{"/bin/sh", "-c", k.Command}, nil
	case d == cmdExe: // through a variable, since cmd does not undo the quoting of an argument
		return []string{"cmd", "/d", "/c", "%INTERLOCK_HOOK_LINE%"}, []string{"INTERLOCK_HOOK_LINE=" + k.Command}
	}
	if git, err := exec.LookPath("git"); err == nil && h.Shell.BashOnWindows && k.Shell != "powershell" {
		if bash := filepath.Join(git, "..", "..", "bin", "bash.exe"); exists(bash) {
			return []string{bash, "-c", k.Command}, nil
		}
	}
	shell, err := exec.LookPath("pwsh")
	if err != nil {
		shell = "powershell"
	}
	return []string{shell, "-NoProfile", "-NonInteractive", "-Command", k.Command}, nil
}

// hookProgram returns the program of a command line of the form `interlock hook HOST ...`,
// and "" for any other line.
func hookProgram(line string) string {
	program, rest := firstWord(strings.TrimPrefix(strings.TrimSpace(line), "& "))
	words := strings.Fields(rest)
	if len(words) < 2 || words[0] != "hook" {
		return ""
	}
	if !strings.HasPrefix(baseName(program), "interlock-") && !isProgram(program) {
		return ""
	}
	return program
}

// firstWord splits off and unquotes a command line's first word. A backslash escapes only an
// apostrophe, because it also separates the parts of a Windows path.
func firstWord(line string) (word, rest string) {
	var b strings.Builder
	for line != "" && line[0] != ' ' {
		switch {
		case line[0] == '\'' || line[0] == '"':
			var quoted string
			quoted, line, _ = strings.Cut(line[1:], line[:1])
			b.WriteString(quoted)
			if strings.HasPrefix(line, "'") { // PowerShell doubles an apostrophe
				b.WriteByte('\'')
			}
		case strings.HasPrefix(line, `\'`):
			b.WriteByte('\'')
			line = line[2:]
		default:
			b.WriteByte(line[0])
			line = line[1:]
		}
	}
	return b.String(), line
}

func baseName(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}

// isProgram reports whether path names interlock's binary: by its name, or by being this one.
func isProgram(path string) bool {
	if baseName(path) == "interlock" {
		return true
	}
	self, err := os.Executable()
	return err == nil && self == path
}
