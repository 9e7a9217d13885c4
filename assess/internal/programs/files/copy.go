package files

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// A transfer is a call of cp, mv, install, ln, rsync or scp.
type transfer struct {
	command.Command
	line      cmdline.Line
	moves     bool
	recursive bool
	// replaces is unset if an existing destination is kept or backed up.
	replaces bool
}

// Copy reads cp, mv, install, ln, rsync and scp.
func Copy(s *command.Script, c command.Command) {
	values := "-t -S --target-directory --suffix"
	switch c.Name {
	case "install":
		values += " -m -o -g --mode --owner --group"
	case "rsync":
		values = "-e -f -T --rsh --filter --exclude --include --exclude-from --include-from " +
			"--files-from --chmod --chown --link-dest --rsync-path --port --password-file"
	case "scp":
		values = "-i -P -o -F -J -c -l -S"
	}
	x := transfer{Command: c, line: cmdline.Syntax{Values: values}.Parse(c.Params)}
	remoteTool := c.Name == "rsync" || c.Name == "scp"
	x.moves = c.Name == "mv" || x.line.Has("--remove-source-files")
	x.recursive = x.moves || x.line.Has("-r", "-R", "-a", "--recursive", "--archive")
	keepsOld := x.line.Has("-n", "--no-clobber", "-b", "--backup", "--ignore-existing")
	x.replaces = !keepsOld && (c.Name != "ln" || x.line.Has("-f", "--force"))
	dryRun := c.Name == "rsync" && x.line.Has("-n", "--dry-run", "--list-only")
	if dryRun || x.line.Has("--help") || c.Name == "install" && x.line.Has("-d") {
		return
	}

	sources := c.Operands(x.line)
	var dest shell.Word
	intoFolder := len(sources) > 2
	if f, ok := x.line.Last("-t", "--target-directory"); ok && !remoteTool {
		dest, intoFolder = c.Value(f), true
	} else if len(sources) > 1 {
		sources, dest = sources[:len(sources)-1], sources[len(sources)-1]
	} else {
		return
	}
	if host, file, ok := remotePath(dest.Text); ok && remoteTool {
		upload(s, x, sources, host, file)
		return
	}
	if x.mirrors() {
		for _, source := range sources {
			s.Remove(c.Call, destination(source, dest, !strings.HasSuffix(source.Text, "/")), true)
		}
	}
	for _, source := range sources {
		if !s.World.Spend(len(x.line.Flags)) {
			return
		}
		many := source.Pattern != "" || source.Files != nil
		if many && !intoFolder && dest.Files == nil {
			pileUp(s, x, source, dest)
		}
		transferOne(s, x, source, dest, intoFolder || many)
	}
}

// mirrors reports whether rsync deletes what the source does not have.
func (x transfer) mirrors() bool {
	return x.line.Has("--delete", "--delete-after", "--delete-before", "--delete-during", "--delete-delay", "--delete-excluded")
}

// remotePath splits HOST:PATH.
func remotePath(text string) (host, file string, ok bool) {
	host, file, ok = strings.Cut(text, ":")
	return host, file, ok && len(host) > 1 && !strings.Contains(host, "/")
}

func upload(s *command.Script, x transfer, sources []shell.Word, host, file string) {
	for _, source := range sources {
		s.Send(host, s.Read(x.Call, source, x.recursive))
		there := destination(source, shell.Literal(file), !strings.Contains(path.Base(file), ".") || file == "" || file == ".")
		s.Emit(s.FileEffect(policy.Overwrite, world.Target{Path: shell.Show(path.Join("/", there.Text)), Remote: true}, false))
	}
	if x.mirrors() {
		there := *x.Call
		there.Remote, there.State.Dirs = true, []string{shell.Filled}
		s.Remove(&there, shell.Literal("/"+strings.TrimPrefix(file, "/")), true)
	}
}

// destination returns the path that source gets.
func destination(source, dest shell.Word, intoFolder bool) shell.Word {
	if !intoFolder {
		return dest
	}
	name := shell.Word{Text: path.Base(source.Text)}
	if _, file, ok := remotePath(name.Text); ok {
		name.Text = file
	}
	if source.Pattern != "" {
		name.Pattern = path.Base(source.Pattern)
	}
	return shell.Join([]shell.Word{dest, name}, "/")
}

func transferOne(s *command.Script, x transfer, source, dest shell.Word, intoFolder bool) {
	c := x.Call
	if dest.Text == "/dev/null" && x.moves {
		s.Remove(c, source, true)
		return
	}
	to := s.World.Places(c, dest)[0]
	if !intoFolder && !x.line.Has("-T", "--no-target-directory") && (x.Name != "ln" || !x.line.Has("-n")) {
		intoFolder = isFolder(s.World, to)
	}
	_, _, remote := remotePath(source.Text)
	remote = remote && (x.Name == "scp" || x.Name == "rsync")
	everything := remote && strings.HasSuffix(source.Text, "/*") // the other machine expands it
	contents := everything || strings.HasSuffix("/"+source.Text, "/.") || x.Name == "rsync" && strings.HasSuffix(source.Text, "/")
	dest = destination(source, dest, intoFolder && !contents)
	from, to := s.World.Places(c, source)[0], s.World.Places(c, dest)[0]

	if x.Name == "ln" {
		makeLink(s, x, source, dest, to)
		return
	}
	var content shell.Word
	if remote {
		content, from.Unknown = shell.Unknown(shell.Taint{}), true
	} else {
		content = s.Read(c, source, x.recursive)
	}
	switch {
	case !x.replaces || source.Files != nil:
		s.Write(c, dest, shell.Unknown(content.Taint))
	case (x.recursive || everything) && isUnseen(s, from, to, remote) && mergeUnseen(s, c, to):
	case from.Glob || x.recursive && from.Local() && s.World.Stat(from.Look).Dir:
		mergeInto(s, c, from, to, content)
		if !from.Glob && to.Local() {
			s.World.Overlay.Dirs = append(s.World.Overlay.Dirs, to.Path)
		}
	default:
		content.Taint = content.Settled()
		s.Overwrite(c, dest, withText(s, from, content, to))
	}
	if x.moves {
		moveAway(s, from, to)
	}
	switch m := (world.Move{From: from, To: to.Path, Whole: x.recursive && !x.line.Has("--exclude")}); {
	case !from.Local() && !x.moves:
	case x.replaces && s.World.Overlay.Restores(from.Path, to.Path):
	case x.moves || x.copiesAll() && (x.recursive || x.Name != "rsync" || isFile(s.World, from)):
		s.World.Overlay.Keep(c, m, x.moves)
	}
}

// isFolder reports whether t is spelled as a folder, is made one by an earlier step, or is one still.
func isFolder(w *world.World, t world.Target) bool {
	made := w.Overlay.Made(t.Path) && w.Overlay.File(t.Path) == nil && !strings.HasPrefix(path.Base(t.Path), "mktemp.")
	return t.Follow || made || t.Exact() && w.Stat(t.Look).Dir && !w.Overlay.Removed(t.Path)
}

// isFile matters to rsync, which without -r passes over folders and still succeeds.
func isFile(w *world.World, t world.Target) bool { return t.Exact() && !w.Stat(t.Look).Dir }

// copiesAll reports whether every file of a source certainly reaches the destination.
func (x transfer) copiesAll() bool {
	return !x.line.Has("-n", "-u", "--no-clobber", "--update", "--ignore-existing", "--attributes-only") &&
		(x.Name != "cp" || !x.line.Has("-s", "-i", "--symbolic-link", "--interactive")) &&
		(x.Name != "rsync" || !x.line.Has("-f", "--filter", "--exclude-from", "--files-from", "--existing") && ExcludesNoWork(x.line))
}

// ExcludesNoWork reports whether every --exclude names only dependencies or git's records.
func ExcludesNoWork(line cmdline.Line) bool {
	return !slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool {
		return f.Name == "--exclude" && !wordlist.NotWork.Has(strings.Trim(f.Value, "/"))
	})
}

// pileUp judges moving many files, one at a time, to a name that is no folder:
// each replaces the one before.
func pileUp(s *command.Script, x transfer, source, dest shell.Word) {
	to := s.World.Places(x.Call, dest)[0]
	if x.Name != "mv" || !x.replaces || to.Follow || !to.Exact() || s.World.Overlay.Created(to.Path) || s.World.Overlay.Made(to.Path) {
		return
	}
	if f := s.World.Stat(to.Look); s.World.Awaits(f) || f.Dir {
		return
	}
	from := s.World.Places(x.Call, source)[0]
	if source.Files != nil || !from.Unknown && len(s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: from.Look, Glob: true}).Matches) > 1 {
		s.Remove(x.Call, source, false)
	}
	s.Overwrite(x.Call, dest, s.Read(x.Call, source, false))
}

// withText adds the source's text to content if the destination exists, so that
// replacing a file with a slightly different version of it counts as an edit.
func withText(s *command.Script, from world.Target, content shell.Word, to world.Target) shell.Word {
	if content.Text != shell.Hole || !from.Local() || content.Secret != "" || content.From != from.Path {
		return content
	}
	if f := s.World.Known(fact.Need{Kind: fact.NeedStat, Path: to.Look}); f != nil && !f.Missing && !f.Dir {
		if text := s.World.Text(from.Look).Text; text != "" {
			content.Text = text
		}
	}
	return content
}

// mergeInto judges copying many files into a folder: those of the same name are replaced.
func mergeInto(s *command.Script, c *shell.Call, from, to world.Target, content shell.Word) {
	if s.Leaves(to, content) {
		return
	}
	e := s.FileEffect(policy.Write, to, false)
	defer func() { s.Emit(e) }()
	if !to.Local() || s.World.InTemp(to.Path) || !to.Glob && s.World.Stat(to.Look).Missing {
		return
	}
	fromDir, toDir := from.Path, to.Path
	if from.Glob {
		fromDir, toDir = path.Dir(fromDir), path.Dir(toDir)
	}
	f := s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: to.Look, Glob: to.Glob, Follow: true})
	const maxCompared = 200
	compared := 0
	items := s.World.Unsaved(c, f.Items, true, func(item fact.Item) bool {
		rel, ok := strings.CutPrefix(item.Name, toDir+"/")
		if compared++; !ok || !fact.IsFile(item) {
			return false
		}
		return compared > maxCompared || !s.World.Stat(fromDir+"/"+rel).Missing
	})
	if s.Stake(&e, f, items); e.Has(policy.Unsaved) {
		e.Kind, e.Replaces = policy.Overwrite, true
	}
}

// isUnseen reports whether a source is on another machine, or is a project that
// an earlier step is yet to clone or to make: in a temporary folder, or anywhere
// if it is to be spread over the top of the workspace.
func isUnseen(s *command.Script, from, to world.Target, remote bool) bool {
	dir := world.Whole(from.Path)
	if remote || !from.Local() || strings.Contains(dir, "*") {
		return remote
	}
	return s.World.Overlay.Cloned != "" && world.Within(s.World.Overlay.Cloned, dir) ||
		(s.World.InTemp(dir) || world.Whole(to.Path) == s.World.Env.Workspace) && !s.World.Overlay.Created(dir) && s.World.Stat(dir).Missing
}

// mergeUnseen judges copying files that cannot be looked at into to, and reports
// whether that is a folder. Below the top of the workspace only edits, databases
// and secrets are at stake: the other files there are most likely from the last such copy.
func mergeUnseen(s *command.Script, c *shell.Call, to world.Target) bool {
	dir := world.Whole(to.Path)
	if !to.Local() || !s.World.InWorkspace(dir) || strings.Contains(dir, "*") || !s.World.Stat(dir).Dir {
		return false
	}
	s.Emit(s.FileEffect(policy.Write, to, false))
	s.ReplaceWithin(c, world.Target{Path: dir}, "what is copied cannot be listed, so copy it to a new folder", func(item fact.Item) bool {
		return item.Kind == fact.ItemEdit || dir == s.World.Env.Workspace ||
			s.World.In(policy.SetLive, item.Name) || s.World.In(policy.SetSecret, item.Name)
	})
	return true
}

// moveAway judges taking from out of its place. Nothing is lost, but the gate's
// files, a repository's records and a whole home are as good as deleted, and
// so are the person's other files once they are in a temporary folder.
func moveAway(s *command.Script, from, to world.Target) {
	if !from.Local() {
		return
	}
	e := s.FileEffect(policy.Delete, from, true)
	e.Mark(policy.Moved, true)
	s.GuardHooks(&e, nil)
	e.Traits = slices.DeleteFunc(e.Traits, func(t policy.Trait) bool {
		return t == policy.Outside && !s.World.InTemp(to.Path) || t == policy.Workspace
	})
	s.Emit(e)
}

func makeLink(s *command.Script, x transfer, source, dest shell.Word, to world.Target) {
	if x.replaces {
		for _, t := range s.World.Places(x.Call, dest) {
			if t.Local() && !s.World.Stat(t.Look).Missing {
				e := s.FileEffect(policy.Overwrite, t, false)
				f := s.World.Ask(fact.Need{Kind: fact.NeedHoldings, Path: t.Look, Glob: t.Glob})
				s.Stake(&e, f, s.World.Unsaved(x.Call, f.Items, true, func(fact.Item) bool { return !f.Dir }))
				e.Reach, e.Replaces = world.ByName, true
				s.GuardHooks(&e, nil)
				s.Emit(e)
			}
		}
	}
	s.Emit(s.FileEffect(policy.Write, to, false))
	base := x.State.Dirs[0]
	if x.line.Has("-s", "--symbolic") {
		base = path.Dir(to.Path)
	}
	if leads := s.World.PlaceFrom(base, source, x.Remote); !to.Unknown && !leads.Unknown && !x.Remote {
		s.World.Overlay.Links = append(s.World.Overlay.Links, world.Link{Path: to.Path, To: leads.Path})
	}
}
