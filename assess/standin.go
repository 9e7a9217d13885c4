package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// standIn reads the commands that amount to another, which has a reader or a rule.
func (s *script) standIn(c command) {
	switch c.name {
	case "gh", "glab":
		s.forge(c)
	case "patch":
		if c.Input().From == gitDiffOutput && (cmdline.Syntax{Values: "-p"}).Parse(c.args).Has("-R", "--reverse") {
			s.as(c, "git", "apply", "-R")
		}
	case "ssh-keygen": // told to go ahead, it replaces the key in its usual place
		line := cmdline.Syntax{Values: "-t -N -C -b -f"}.Parse(c.args)
		if kind, ok := line.Last("-t"); ok && !line.Has("-f") && strings.Contains(c.Input().Text, "y") {
			s.overwrite(c.Call, s.fileWord("~/.ssh/id_"+kind.Value), shell.Unknown(shell.Taint{}))
		}
	case "aws", "gsutil", "gcloud", "rclone", "kubectl", "oc":
		s.download(c)
	case "tarfile", "zipfile": // Python's modules
		if len(c.args) > 1 && cmdline.Listed("-e --extract", c.args[0]) {
			s.as(c, "tar", "-xf", c.args[1], "-C", append(c.args[2:len(c.args):len(c.args)], ".")[0])
		}
	case "terraform", "tofu":
		s.applyFreshPlan(c)
	case "gzip", "gunzip", "xz", "unxz", "bzip2", "bunzip2":
		s.decompress(c)
	}
}

// download reads copying from a bucket or a container as rsync from another machine.
func (s *script) download(c command) {
	at := slices.IndexFunc(c.args, func(arg string) bool { return cmdline.Listed("cp sync rsync copy copyto", arg) })
	if at < 0 {
		return
	}
	verb, args := c.args[at], c.args[at+1:]
	line := cmdline.Syntax{Values: "-c -n --container --namespace --profile --region --exclude --include --endpoint-url"}.Parse(args)
	if len(line.Operands) != 2 || line.Has("--dryrun", "--dry-run", "--no-clobber", "--ignore-existing") {
		return
	}
	from, to := strings.Replace(args[line.Operands[0]], "://", ":", 1), args[line.Operands[1]]
	// aws copies everything unless told to exclude; rclone, only what is included.
	if picks := line.Has("--include") && (c.name == "rclone" || line.Has("--exclude")); picks && path.Clean(to) == "." {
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
		s.as(c, "rsync", flag, "--", "elsewhere:"+file, to)
	}
}

// decompress reads gunzip -f and its kin, which replace the file without the suffix.
func (s *script) decompress(c command) {
	line := cmdline.Syntax{Values: "-S -T"}.Parse(c.args)
	if !line.Has("-f", "--force") || line.Has("-c", "-t", "-l", "--stdout") || !strings.Contains(c.name, "un") && !line.Has("-d", "--decompress") {
		return
	}
	for _, w := range c.operands(line) {
		if ext := path.Ext(w.Text); cmdline.Listed(".gz .xz .bz2", ext) && w.Pattern == "" {
			s.overwrite(c.Call, shell.Literal(strings.TrimSuffix(w.Text, ext)), shell.Unknown(shell.Taint{}))
		}
	}
}

// forge reads what GitHub's and GitLab's tools do to the local repository.
func (s *script) forge(c command) {
	line := cmdline.Syntax{Values: "-R -b -s --repo --branch --source"}.Parse(c.args)
	if !line.Has("-f", "--force") || line.Has("--help") {
		return
	}
	branch, named := line.Last("-b", "--branch")
	switch verb := strings.Join(shell.Texts(c.operands(line)), " ") + " "; {
	case cmdline.AnyOf("pr checkout *|pr co *|mr checkout *|co *", verb):
		s.as(c, "git", "reset", "--hard")
		if named {
			s.as(c, "git", "branch", "-D", branch.Value)
		}
	case verb == "repo sync " && named:
		s.as(c, "git", "branch", "-D", branch.Value)
	case verb == "repo sync ": // the default branch, whose name only the host knows
		s.as(c, "git", "reset", "--hard")
		s.as(c, "git", "branch", "-D", "main", "master", "trunk", "develop")
	}
}

// applyFreshPlan knows that Terraform asks nothing before it applies a saved
// plan, and that nobody has read one that the same action saves.
func (s *script) applyFreshPlan(c command) {
	line := cmdline.Syntax{Values: "-out -chdir -var -var-file -target"}.Parse(c.args)
	operands := shell.Texts(c.operands(line))
	if f, ok := line.Last("-out", "--out"); ok {
		s.plan = f.Value
	} else if len(operands) == 2 && operands[0] == "apply" && s.plan != "" && path.Clean(operands[1]) == path.Clean(s.plan) {
		s.as(c, c.name, "apply", "-auto-approve")
	}
}
