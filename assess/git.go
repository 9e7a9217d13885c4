package assess

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// A gitSession is what earlier git commands of the action have changed.
type gitSession struct {
	aliases []string
	// branch is the one switched to, if any; it may be a hole.
	branch string
	// added holds what git add has put in the index.
	added []func(Item) bool
	// unstaged says that changes have been taken back out of the index.
	unstaged bool
	// loose holds work that has been taken out of commits or a stash and now
	// exists only in the working tree.
	loose     []Item
	committed bool
	// applied says that the latest stash has been applied.
	applied bool
	// cloned is the folder of the latest clone.
	cloned string
	// rewound says that a commit has been amended or undone.
	rewound bool
	// kept holds the branches whose commits another ref has been given.
	kept []keptRef
	// patch is what the latest git diff prints, if that could be applied again.
	patch *patchOf
	// archive is what the latest git archive holds.
	archive *archiveOf
}

// A gitCall is one git subcommand, in one folder.
type gitCall struct {
	command
	// dir is where git runs. If it is unknown or remote, no look-up succeeds.
	dir target
}

// builtinGit lists subcommands that lose nothing. git does not let an alias hide one.
const builtinGit = "status log show init grep blame ls-tree ls-remote rev-list describe shortlog cherry-pick " +
	"revert am format-patch bundle cat-file check-ignore count-objects diff-tree diff-files diff-index for-each-ref fsck gc prune reflog " +
	"hash-object help version merge-base name-rev notes remote show-ref symbolic-ref var whatchanged range-diff sparse-checkout lfs " +
	"filter-branch filter-repo credential maintenance repack update-index write-tree commit-tree difftool mergetool cherry"

// commandSettings are the keys of git's configuration that hold a command.
var commandSettings = []string{"*.*command", "*.pager", "pager.*", "*.editor", "*.fsmonitor", "*.external", "*.cmd", "*.textconv"}

func (s *script) runGit(c command) shell.Word {
	line := cmdline.Syntax{Values: "-C -c --git-dir --work-tree --namespace --config-env --exec-path", StopAt: 1}.Parse(c.args)
	if len(line.Operands) == 0 || slices.Contains(c.args, "--help") {
		return shell.Unknown(shell.Taint{})
	}
	sub := c.skip(line.Operands[0] + 1)
	sub.name = c.args[line.Operands[0]]
	for _, f := range line.Flags {
		if key, _, ok := strings.Cut(f.Value, "="); ok && f.Name == "-c" && cmdline.AnyWildcard(commandSettings, key) {
			s.runText(c.Call, c.value(f).Slice(len(key)+1), "", nil)
		}
	}
	if cmdline.Listed(builtinGit, sub.name) && !aborts(sub) {
		return s.gitOutput(sub)
	}
	aliases := s.gitSettings(c, line, &sub.State)
	var out shell.Word
	dirs := s.place(sub.Call, shell.Literal("."))
	for _, dir := range dirs {
		out = s.gitSubcommand(gitCall{sub, dir}, aliases)
	}
	if len(dirs) == 1 {
		c.State.Done = sub.State.Done
	}
	return out
}

// gitSettings moves state to where git will work, and returns the aliases that
// the command line and its environment define.
func (s *script) gitSettings(c command, line cmdline.Line, state *shell.State) (aliases []string) {
	workTree, hasTree := s.sh.Lookup(c.Call, "GIT_WORK_TREE")
	gitDir, hasDir := s.sh.Lookup(c.Call, "GIT_DIR")
	for _, f := range line.Flags {
		switch f.Name {
		case "-C":
			state.Chdir(c.value(f))
		case "--work-tree":
			workTree, hasTree = c.value(f), true
		case "--git-dir":
			gitDir, hasDir = c.value(f), true
		case "-c":
			if alias, ok := strings.CutPrefix(f.Value, "alias."); ok {
				aliases = append(aliases, alias)
			}
		case "--config-env":
			if setting, ok := strings.CutPrefix(f.Value, "alias."); ok {
				name, variable, _ := strings.Cut(setting, "=")
				value, _ := s.sh.Lookup(c.Call, variable)
				aliases = append(aliases, name+"="+value.Text)
			}
		}
	}
	for n := 0; ; n++ {
		key, ok := s.sh.Lookup(c.Call, "GIT_CONFIG_KEY_"+strconv.Itoa(n))
		if !ok {
			break
		}
		if name, ok := strings.CutPrefix(key.Text, "alias."); ok {
			value, _ := s.sh.Lookup(c.Call, "GIT_CONFIG_VALUE_"+strconv.Itoa(n))
			aliases = append(aliases, name+"="+value.Text)
		}
	}
	// Only a repository with its usual layout can be looked at.
	if tree := shell.Resolve(state.Dirs[0], workTree.Text); hasDir && shell.Resolve(state.Dirs[0], gitDir.Text) == tree+"/.git" {
		state.Dirs = []string{tree}
	} else if hasDir || hasTree && tree != state.Dirs[0] {
		state.Dirs = []string{shell.Filled}
	}
	return aliases
}

func (s *script) gitSubcommand(g gitCall, aliases []string) shell.Word {
	if aborts(g.command) {
		s.discard(g, discard{ref: "AUTO_MERGE", loses: anyEdit})
		return shell.Word{}
	}
	switch g.name {
	case "reset":
		s.gitReset(g)
	case "checkout", "switch":
		s.gitCheckout(g)
	case "restore":
		s.gitRestore(g)
	case "clean":
		s.gitClean(g)
	case "rm", "mv", "read-tree", "checkout-index", "apply":
		s.gitPlumbing(g)
	case "stash":
		s.gitStash(g)
	case "branch", "tag", "update-ref":
		s.gitRefs(g)
	case "fetch", "pull":
		s.gitFetch(g)
	case "merge":
		s.gitMerge(g)
	case "diff":
		return s.gitDiff(g)
	case "archive":
		return s.gitArchive(g)
	case "push":
		s.gitPush(g)
	case "worktree":
		s.gitWorktree(g)
	case "submodule":
		s.gitSubmodule(g)
	case "add", "stage":
		s.gitAdd(g)
	case "commit":
		s.gitCommit(g)
	case "clone":
		s.gitClone(g)
	case "config":
		line := cmdline.Syntax{Values: "-f --file"}.Parse(g.args)
		if operands := shell.Texts(g.operands(line)); len(operands) >= 2 {
			if name, ok := strings.CutPrefix(operands[len(operands)-2], "alias."); ok {
				s.git.aliases = append(s.git.aliases, name+"="+operands[len(operands)-1])
			}
		}
	case "rebase", "bisect":
		s.gitRuns(g)
	case "rev-parse":
		if slices.Equal(g.args, []string{"--show-toplevel"}) && s.inWorkspace(g.dir.path) {
			return shell.Literal(s.env.Workspace + "\n")
		}
	case "ls-files":
		return s.gitFiles(g)
	default:
		return s.gitAlias(g, aliases)
	}
	return shell.Unknown(shell.Taint{})
}

// askGit asks about the repository that g works in.
func (s *script) askGit(g gitCall, n Need) *Fact {
	switch {
	case g.dir.remote:
		return &Fact{Failed: "the repository is on another machine"}
	case g.dir.unknown || g.dir.glob:
		return &Fact{Failed: "which repository cannot be worked out"}
	case !shell.Known(n.Ref) || slices.ContainsFunc(n.Args, func(arg string) bool { return !shell.Known(arg) }):
		return &Fact{Failed: "a name in the command cannot be worked out"}
	}
	n.Path = g.dir.path
	// A folder that is not there holds nothing, though git would look above it.
	if n.Path != s.env.Cwd {
		if f := s.ask(Need{Kind: NeedStat, Path: n.Path}); f.Missing && !s.overlay.made(n.Path) && n.Path != s.git.cloned && s.zoneOf(n.Path) == outside {
			return &Fact{Failed: "there is no such folder yet"}
		} else if f.Missing {
			return f
		}
	}
	return s.ask(n)
}

func (s *script) gitAlias(g gitCall, given []string) shell.Word {
	var expansion string
	find := func(aliases []string) bool {
		for _, alias := range slices.Backward(aliases) {
			if name, text, _ := strings.Cut(alias, "="); strings.EqualFold(name, g.name) {
				expansion = text
				return true
			}
		}
		return false
	}
	if !find(given) && !find(s.git.aliases) {
		if f := s.askGit(g, Need{Kind: NeedRepository}); s.awaits(f) || f.Repository == nil || !find(f.Repository.Aliases) {
			return shell.Unknown(shell.Taint{})
		}
	}
	text, isShell := strings.CutPrefix(expansion, "!")
	if !isShell {
		text = "git " + text
	}
	outer := s.git.aliases
	s.git.aliases = slices.Concat(outer, given, []string{g.name + "=status"}) // git stops an alias loop
	defer func() { s.git.aliases = outer }()
	return s.runText(g.Call, shell.Literal(text+` "$@"`), "", g.Args)
}

// gitOutput knows which of git's reading commands print a secret file.
func (s *script) gitOutput(c command) shell.Word {
	out := shell.Unknown(shell.Taint{})
	if c.name != "show" && c.name != "cat-file" {
		return out
	}
	for _, arg := range c.args {
		if _, file, ok := strings.Cut(arg, ":"); ok && !cmdline.IsFlag(arg) && s.policy.In(policy.SetSecret, s.path("/"+file)) {
			out.Secret = file
		}
	}
	return out
}

// gitFiles stands for the files that ls-files lists.
func (s *script) gitFiles(g gitCall) shell.Word {
	if g.Terminal {
		return shell.Word{}
	}
	line := cmdline.Syntax{}.Parse(g.args)
	specs := shell.Texts(g.operands(line))
	if line.Has("-d", "--deleted") && len(line.Flags) <= 2 && !line.Has("-o", "-m", "-c") {
		return shell.Word{Text: shell.Filled, Files: noWork}
	}
	return shell.Word{Text: shell.Filled, Files: &shell.Selection{
		Roots: []shell.Word{{Text: "."}},
		Has: func(_, rel string, dir bool) bool {
			return !dir && (len(specs) == 0 || slices.ContainsFunc(specs, func(spec string) bool { return specCovers(spec, rel) }))
		},
	}}
}

// specCovers reports whether a plain pathspec names rel. It is unsure of magic, and says so with true.
func specCovers(spec, rel string) bool {
	spec = path.Clean(spec)
	return spec == "." || strings.HasPrefix(spec, ":") || !shell.Known(spec) || within(spec, rel) || cmdline.Wildcard(spec, rel)
}

// gitRuns reads the commands that rebase --exec and bisect run are given.
func (s *script) gitRuns(g gitCall) {
	if g.name == "bisect" && len(g.args) > 1 && g.args[0] == "run" {
		inner := *g.Call
		inner.Args = g.Args[2:]
		s.sh.Exec(&inner)
		return
	}
	for _, f := range (cmdline.Syntax{Values: "-x --exec"}).Parse(g.args).Flags {
		if f.Name == "-x" || f.Name == "--exec" {
			s.runText(g.Call, g.value(f), "", nil)
		}
	}
}

func (s *script) gitClone(g gitCall) {
	line := cmdline.Syntax{Values: "-b -o -c --branch --depth --origin --config --filter --reference"}.Parse(g.args)
	operands := g.operands(line)
	if len(operands) == 1 {
		operands = append(operands, shell.Literal(strings.TrimSuffix(path.Base(operands[0].Text), ".git")))
	}
	if len(operands) == 2 {
		if t := s.placeFrom(g.dir.path, operands[1], g.Remote); !t.unknown {
			s.emit(s.fileEffect(policy.Write, t, false))
			s.git.cloned = t.path
		}
	}
}
