package programs

import (
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/archive"
	"github.com/interlock/interlock/assess/internal/programs/container"
	"github.com/interlock/interlock/assess/internal/programs/database"
	"github.com/interlock/interlock/assess/internal/programs/files"
	"github.com/interlock/interlock/assess/internal/programs/git"
	"github.com/interlock/interlock/assess/internal/programs/network"
	"github.com/interlock/interlock/assess/internal/programs/runners"
	"github.com/interlock/interlock/assess/internal/programs/undo"
)

// A reader says what a program does, where an entry in a pack cannot. It has at
// most one of the first four functions, and may have prints.
type reader struct {
	// does reports all that the program does. It prints nothing of interest.
	does func(*command.Script, command.Command)
	// runs does the same, and returns what the program prints.
	runs func(*command.Script, command.Command) shell.Word
	// tries is runs for a program of which only some uses are understood.
	tries func(*command.Script, command.Command) (out shell.Word, understood bool)
	// also reports a part of what the program does. For the rest it counts as unknown.
	also func(*command.Script, command.Command)
	// prints adds to what is known of the output, once the packs' entries have been applied.
	prints func(s *command.Script, c command.Command, out shell.Word) shell.Word
	// byName says that runs may not find, or not see through, the script or task
	// that it is given. Package verbs then goes by its name and arguments.
	byName bool
}

func (r reader) read(s *command.Script, c command.Command) (out shell.Word, understood bool) {
	switch {
	case r.does != nil:
		r.does(s, c)
		return out, true
	case r.runs != nil:
		return r.runs(s, c), true
	case r.tries != nil:
		return r.tries(s, c)
	case r.also != nil:
		r.also(s, c)
	}
	return out, false
}

// readerOf is the table from a program's name, in lower case and without its
// folder, to its reader. It is a switch so that nothing is built at start-up.
func readerOf(name string) reader {
	switch name {
	// Files.
	case "rm", "grm":
		return reader{does: files.Rm}
	case "mkdir":
		return reader{does: files.Mkdir}
	case "mktemp":
		return reader{runs: files.Mktemp}
	case "cp", "mv", "install", "ln", "rsync", "scp":
		return reader{does: files.Copy}
	case "ditto":
		return reader{does: files.Ditto}
	case "cat":
		return reader{runs: files.Cat}
	case "ls":
		return reader{runs: files.Ls}
	case "find", "gfind":
		return reader{runs: files.Find}
	case "fd", "fdfind":
		return reader{runs: files.Fd}
	case "grep", "egrep", "rg":
		return reader{prints: grepOutput}
	case "sed", "gsed", "jq":
		return reader{prints: files.Generated}
	case "awk", "gawk", "mawk":
		return reader{also: runners.OtherLanguage, prints: files.Generated}
	case "apply_patch", "applypatch":
		return reader{does: files.ApplyPatch}
	case "ssh-keygen":
		return reader{also: files.Keygen}

	// Archives.
	case "tar", "gtar", "bsdtar", "jar", "unzip", "7z", "7za", "7zz", "unrar":
		return reader{also: archive.Extract}
	case "gzip", "gunzip", "xz", "unxz", "bzip2", "bunzip2":
		return reader{also: archive.Decompress}
	case "tarfile", "zipfile":
		return reader{also: archive.PythonModule}

	// Git.
	case "git", "hub":
		return reader{runs: git.Read}
	case "gh", "glab":
		return reader{also: git.Forge}
	case "patch":
		return reader{also: git.Patch}

	// Other machines, databases and containers.
	case "curl", "wget":
		return reader{runs: network.Fetch}
	case "aws", "gsutil", "gcloud", "rclone", "kubectl", "oc":
		return reader{also: network.Download}
	case "terraform", "tofu":
		return reader{also: terraform}
	case "createdb", "psql":
		return reader{also: database.CreateDatabase}
	case "dropdb":
		return reader{does: database.DropDatabase}
	case "pg_dump", "pg_dumpall", "mysqldump", "mariadb-dump":
		return reader{prints: database.Dump}
	case "docker", "podman", "nerdctl", "docker-compose", "podman-compose":
		return reader{tries: container.Docker}

	// Programs that run others.
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh", "tcsh":
		return reader{runs: runners.Shell, byName: true}
	case "eval":
		return reader{runs: runners.Eval}
	case "source", ".":
		return reader{runs: runners.Source}
	case "env":
		return reader{runs: runners.Env}
	case "printenv", "set":
		return reader{runs: runners.Printenv}
	case "xargs", "parallel":
		return reader{runs: runners.Xargs}
	case "make", "gmake":
		return reader{runs: runners.Make, byName: true}
	case "just":
		return reader{runs: runners.Just, byName: true}
	case "npm", "pnpm", "yarn":
		return reader{tries: runners.PackageScript, prints: packageManagerOutput}
	case "npm-run-all", "npm-run-all2", "run-s", "run-p":
		return reader{does: runners.RunAll}
	case "concurrently":
		return reader{does: runners.Concurrently}
	case "turbo", "lerna", "nx":
		return reader{also: runners.Monorepo}
	case "composer", "composer.phar":
		return reader{also: runners.Composer, prints: packageManagerOutput}
	case "go", "pip", "pip3", "uv", "brew":
		return reader{prints: packageManagerOutput}
	case "lua", "luajit", "osascript", "rscript", "tclsh", "julia", "expect":
		return reader{also: runners.OtherLanguage}
	case "powershell", "pwsh", "cmd":
		return reader{runs: runners.WindowsShell}
	case "del", "erase", "rd", "rmdir", "remove-item", "ri", "clear-content", "set-content", "get-content", "iex", "invoke-expression":
		return reader{tries: runners.WindowsCommand}

	// Our own.
	case "interlock":
		return reader{also: undo.Command}

	// Processes.
	case "ps", "pgrep", "pidof":
		return reader{prints: processOutput}
	case "kill":
		return reader{also: killPicked}
	case "yes":
		return reader{prints: yesOutput}
	}
	if strings.HasPrefix(name, "git-") {
		return reader{runs: git.Dashed}
	}
	if _, ok := runners.LanguageOf(name); ok { // python3.12, node, ruby, perl, php
		return reader{runs: runners.Interpret, byName: true}
	}
	return reader{}
}
