package network

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// Download reads copying from a bucket or a container as rsync from another machine.
func Download(s *command.Script, c command.Command) {
	at := slices.IndexFunc(c.Params, wordlist.CopyingVerbs.Has)
	if at < 0 {
		return
	}
	verb, args := c.Params[at], c.Params[at+1:]
	line := cmdline.Syntax{Values: "-c -n --container --namespace --profile --region --exclude --include --endpoint-url"}.Parse(args)
	if len(line.Operands) != 2 || line.Has("--dryrun", "--dry-run", "--no-clobber", "--ignore-existing") {
		return
	}
	from, to := strings.Replace(args[line.Operands[0]], "://", ":", 1), args[line.Operands[1]]
	// aws copies everything unless told to exclude; rclone, only what is included.
	if picks := line.Has("--include") && (c.Name == "rclone" || line.Has("--exclude")); picks && path.Clean(to) == "." {
		return // unsaved work anywhere in the project is no reason to stop that
	}
	if _, file, remote := strings.Cut(from, ":"); remote && !strings.Contains(to, ":") && to != "-" {
		if verb != "cp" && verb != "copyto" && path.Ext(file) == "" || line.Has("--recursive") {
			file += "/"
		}
		flag := "-r"
		if verb == "cp" && strings.Contains(args[line.Operands[0]], "://") && !line.Has("-r", "-R", "--recursive") { // one object
			flag = "--no-recursive"
		}
		s.As(c, "rsync", flag, "--", "elsewhere:"+file, to)
	}
}
