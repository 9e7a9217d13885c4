// Package git reads git: what each subcommand would throw away, and what it saves
// for a later step. What earlier git commands have changed is kept in a session.
package git

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// A session is what earlier git commands of the action have changed.
type session struct {
	aliases []string
	// branch is the one switched to, if any; it may be a hole.
	branch string
	// index holds the steps that have changed the index, and added the kinds of file that they may have put there.
	index indexSteps
	added []fact.ItemKind
	// checkedOut holds the revisions whose .gitignore files may have replaced today's.
	checkedOut []string
	// ignoresGone says that git has removed a .gitignore.
	ignoresGone bool
	// loose holds work that has been taken out of commits or a stash and now
	// exists only in the working tree.
	loose []fact.Item
	// undone holds the revisions that git reset has gone back to, leaving the commits' work loose.
	undone  []string
	commits []madeCommit
	// applied says that the latest stash has been applied.
	applied bool
	// stashedNothing says that the latest git stash found nothing to take, and so made no stash.
	stashedNothing bool
	// rewound says that a commit has been amended or undone.
	rewound bool
	// kept holds the branches whose commits another ref has been given.
	kept []keptRef
	// squashed is the branch whose changes the next commit takes in.
	squashed keptRef
	// dropped holds the refs that have been deleted.
	dropped []keptRef
	// fetched holds patterns for the remote branches that have been fetched (origin/*),
	// and merged the revisions that have been merged or rebased onto since.
	fetched, merged []string
	// worktreeMoved says that a worktree is no longer where the facts have it.
	worktreeMoved bool
	// patch is what the latest git diff prints, if that could be applied again.
	patch *patchOf
	// archive is what the latest git archive holds.
	archive *archiveOf
}

// A call is one git subcommand, in one folder.
type call struct {
	command.Command
	// dir is where git runs. If it is unknown or remote, no look-up succeeds.
	dir     world.Target
	session *session
	// recurse is the value given to submodule.recurse with -c, if any.
	recurse string
}

// Remembered counts what earlier git commands have left for later steps to search.
func Remembered(s *command.Script) int {
	state := command.State[session](s)
	return len(state.index) + len(state.aliases) + len(state.commits) + len(state.dropped)
}

// Dashed reads git's own programs, such as git-reset.
func Dashed(s *command.Script, c command.Command) shell.Word {
	return s.Exec(c.Call, append([]shell.Word{{Text: "git"}, {Text: strings.TrimPrefix(c.Name, "git-")}}, c.Args[1:]...))
}

// Read reads one git command, in each folder that it may run in.
func Read(s *command.Script, c command.Command) shell.Word {
	line := cmdline.Syntax{Values: "-C -c --git-dir --work-tree --namespace --config-env --exec-path --attr-source", StopAt: 1}.Parse(c.Params)
	if len(line.Operands) == 0 || slices.Contains(c.Params, "--help") {
		return shell.Unknown(shell.Taint{})
	}
	sub := c.Skip(line.Operands[0] + 1)
	sub.Name = c.Params[line.Operands[0]]
	recurse := ""
	for _, f := range line.Flags {
		switch key, value, ok := strings.Cut(f.Value, "="); {
		case f.Name != "-c":
		case ok && wordlist.GitCommandSettings.Matches(key):
			s.RunText(c.Call, c.Value(f).Slice(len(key)+1), "", nil)
		case strings.EqualFold(key, "submodule.recurse"):
			recurse = cmp.Or(value, "true")
		}
	}
	if wordlist.HarmlessGit.Has(sub.Name) && !aborts(sub) {
		return output(s, sub)
	}
	aliases := settings(s, c, line, &sub.State)
	var out shell.Word
	dirs := s.World.Places(sub.Call, shell.Literal("."))
	for _, dir := range dirs {
		out = subcommand(s, call{sub, dir, command.State[session](s), recurse}, aliases)
	}
	if len(dirs) == 1 {
		c.State.Done = sub.State.Done
	}
	return out
}

// settings moves state to where git will work, and returns the aliases that
// the command line and its environment define.
func settings(s *command.Script, c command.Command, line cmdline.Line, state *shell.State) (aliases []string) {
	workTree, hasTree := s.Shell.Lookup(c.Call, "GIT_WORK_TREE")
	gitDir, hasDir := s.Shell.Lookup(c.Call, "GIT_DIR")
	for _, f := range line.Flags {
		switch f.Name {
		case "-C":
			state.Chdir(c.Value(f))
		case "--work-tree":
			workTree, hasTree = c.Value(f), true
		case "--git-dir":
			gitDir, hasDir = c.Value(f), true
		case "-c":
			if alias, ok := strings.CutPrefix(f.Value, "alias."); ok {
				aliases = append(aliases, alias)
			}
		case "--config-env":
			if setting, ok := strings.CutPrefix(f.Value, "alias."); ok {
				name, variable, _ := strings.Cut(setting, "=")
				value, _ := s.Shell.Lookup(c.Call, variable)
				aliases = append(aliases, name+"="+value.Text)
			}
		}
	}
	for n := 0; ; n++ {
		key, ok := s.Shell.Lookup(c.Call, "GIT_CONFIG_KEY_"+strconv.Itoa(n))
		if !ok {
			break
		}
		if name, ok := strings.CutPrefix(key.Text, "alias."); ok {
			value, _ := s.Shell.Lookup(c.Call, "GIT_CONFIG_VALUE_"+strconv.Itoa(n))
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

func subcommand(s *command.Script, g call, aliases []string) shell.Word {
	if s.Untouched && g.dir.Exact() && !g.inWorkspace(s) {
		// Git fails in a folder that is not there, and then the steps after && lose nothing.
		s.World.Overlay.Save(g.Call, world.Save{Covers: func(fact.Item) bool { return s.World.Stat(g.dir.Path).Missing }})
	}
	if aborts(g.Command) {
		discard(s, g, loss{ref: autoMerge, loses: anyEdit})
		return shell.Word{}
	}
	switch g.Name {
	case "reset":
		reset(s, g)
	case "checkout", "switch":
		checkout(s, g)
	case "restore":
		restore(s, g)
	case "clean":
		clean(s, g)
	case "rm", "mv", "read-tree", "checkout-index", "apply":
		plumbing(s, g)
	case "stash":
		stash(s, g)
	case "branch", "tag":
		changeRefs(s, g)
	case "update-ref", "refs":
		updateRef(s, g)
	case "update-index":
		g.mayChangeIndex(s, anyFlags)
	case "sparse-checkout":
		sparseCheckout(s, g)
	case "fetch", "pull":
		fetch(s, g)
	case "merge":
		merge(s, g)
	case "diff":
		return diff(s, g)
	case "archive":
		return archive(s, g)
	case "push":
		push(s, g)
	case "worktree":
		worktree(s, g)
	case "submodule":
		submodule(s, g)
	case "add", "stage":
		add(s, g)
	case "commit":
		commit(s, g)
	case "clone":
		clone(s, g)
	case "config":
		line := cmdline.Syntax{Values: "-f --file"}.Parse(g.Params)
		if operands := shell.Texts(g.Operands(line)); len(operands) >= 2 {
			if name, ok := strings.CutPrefix(operands[len(operands)-2], "alias."); ok {
				g.session.aliases = append(g.session.aliases, name+"="+operands[len(operands)-1])
			}
		}
	case "rebase":
		g.session.merged = append(g.session.merged, g.Params...)
		runCommands(s, g)
	case "bisect":
		runCommands(s, g)
	case "rev-parse":
		if slices.Equal(g.Params, []string{"--show-toplevel"}) && s.World.InWorkspace(g.dir.Path) {
			return shell.Literal(s.World.Env.Workspace + "\n")
		}
	case "ls-files":
		return listFiles(s, g)
	default:
		return runAlias(s, g, aliases)
	}
	return shell.Unknown(shell.Taint{})
}

// ask asks about the repository that g works in.
func ask(s *command.Script, g call, n fact.Need) *fact.Fact {
	switch {
	case g.dir.Remote:
		return &fact.Fact{Failed: "the repository is on another machine"}
	case g.dir.Unknown || g.dir.Glob:
		return &fact.Fact{Failed: "which repository cannot be worked out"}
	case !shell.Known(n.Ref) || slices.ContainsFunc(n.Args, func(arg string) bool { return !shell.Known(arg) }):
		return &fact.Fact{Failed: "a name in the command cannot be worked out"}
	}
	n.Path = g.dir.Path
	// A folder that is not there holds nothing, though git would look above it.
	if n.Path != s.World.Env.Cwd {
		made := s.World.Overlay.Made(n.Path) || n.Path == s.World.Overlay.Cloned
		if f := s.World.Stat(n.Path); f.Missing && !made && s.World.Outside(n.Path) {
			return &fact.Fact{Failed: "there is no such folder yet"}
		} else if f.Missing {
			return f
		}
	}
	return s.World.Ask(n)
}

func runAlias(s *command.Script, g call, given []string) shell.Word {
	var expansion string
	find := func(aliases []string) bool {
		for _, alias := range slices.Backward(aliases) {
			if name, text, _ := strings.Cut(alias, "="); strings.EqualFold(name, g.Name) {
				expansion = text
				return true
			}
		}
		return false
	}
	if !find(given) && !find(g.session.aliases) {
		f := ask(s, g, fact.Need{Kind: fact.NeedRepository})
		if f.Failed != "" && f.Real != "" {
			s.CannotRead("git's aliases (" + f.Failed + ")")
		}
		if s.World.Awaits(f) || f.Repository == nil || !find(f.Repository.Aliases) {
			return shell.Unknown(shell.Taint{})
		}
	}
	text, isShell := strings.CutPrefix(expansion, "!")
	if !isShell {
		text = "git " + text
	}
	outer := g.session.aliases
	g.session.aliases = slices.Concat(outer, given, []string{g.Name + "=status"}) // git stops an alias loop
	defer func() { g.session.aliases = outer }()
	return s.RunText(g.Call, shell.Literal(text+` "$@"`), "", g.Args)
}

// output knows which of git's reading commands print a secret file.
func output(s *command.Script, c command.Command) shell.Word {
	out := shell.Unknown(shell.Taint{})
	if c.Name != "show" && c.Name != "cat-file" {
		return out
	}
	for _, arg := range c.Params {
		if _, file, ok := strings.Cut(arg, ":"); ok && !cmdline.IsFlag(arg) && s.World.In(policy.SetSecret, "/"+file) {
			out.Secret = file
		}
	}
	return out
}

// listFiles stands for the files that ls-files lists.
func listFiles(_ *command.Script, g call) shell.Word {
	if g.Terminal {
		return shell.Word{}
	}
	line := cmdline.Syntax{}.Parse(g.Params)
	specs := shell.Texts(g.Operands(line))
	if line.Has("-d", "--deleted") && len(line.Flags) <= 2 && !line.Has("-o", "-m", "-c") {
		return shell.Word{Text: shell.Filled, Files: noWork}
	}
	return shell.Word{Text: shell.Filled, Files: &shell.Selection{
		Roots: []shell.Word{{Text: "."}},
		Has: func(_, rel string, dir bool) bool {
			return !dir && (len(specs) == 0 || slices.ContainsFunc(specs, func(spec string) bool { return SpecCovers(spec, rel) }))
		},
	}}
}

// SpecCovers reports whether a plain pathspec names rel. It is unsure of magic, and says so with true.
func SpecCovers(spec, rel string) bool {
	spec = path.Clean(spec)
	return spec == "." || strings.HasPrefix(spec, ":") || !shell.Known(spec) || world.Within(spec, rel) || cmdline.Wildcard(spec, rel)
}

// runCommands reads the commands that rebase --exec and bisect run are given.
func runCommands(s *command.Script, g call) {
	if g.Name == "bisect" && len(g.Params) > 1 && g.Params[0] == "run" {
		s.Exec(g.Call, g.Args[2:])
		return
	}
	for _, text := range g.Values(cmdline.Syntax{Values: "-x --exec"}.Parse(g.Params), "-x", "--exec") {
		s.RunText(g.Call, text, "", nil)
	}
}

func clone(s *command.Script, g call) {
	line := cmdline.Syntax{Values: "-b -o -c --branch --depth --origin --config --filter --reference"}.Parse(g.Params)
	operands := g.Operands(line)
	if len(operands) == 1 {
		operands = append(operands, shell.Literal(strings.TrimSuffix(path.Base(operands[0].Text), ".git")))
	}
	if len(operands) == 2 {
		if t := s.World.PlaceFrom(g.dir.Path, operands[1], g.Remote); !t.Unknown {
			s.Emit(s.FileEffect(policy.Write, t, false))
			s.World.Overlay.Cloned = t.Path
		}
	}
}
