package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// A transfer is a call of cp, mv, install, ln, rsync or scp.
type transfer struct {
	command
	line      cmdline.Line
	moves     bool
	recursive bool
	// replaces is unset if an existing destination is kept or backed up.
	replaces bool
}

func (s *script) copy(c command) {
	values := "-t -S --target-directory --suffix"
	switch c.name {
	case "install":
		values += " -m -o -g --mode --owner --group"
	case "rsync":
		values = "-e -f -T --rsh --filter --exclude --include --exclude-from --include-from --files-from --chmod --chown --link-dest --rsync-path --port --password-file"
	case "scp":
		values = "-i -P -o -F -J -c -l -S"
	}
	x := transfer{command: c, line: cmdline.Syntax{Values: values}.Parse(c.args)}
	remoteTool := c.name == "rsync" || c.name == "scp"
	x.moves = c.name == "mv" || x.line.Has("--remove-source-files")
	x.recursive = x.moves || x.line.Has("-r", "-R", "-a", "--recursive", "--archive")
	x.replaces = !x.line.Has("-n", "--no-clobber", "-b", "--backup", "--ignore-existing") && (c.name != "ln" || x.line.Has("-f", "--force"))
	if x.line.Has("--help") || c.name == "rsync" && x.line.Has("-n", "--dry-run", "--list-only") || c.name == "install" && x.line.Has("-d") {
		return
	}

	sources := c.operands(x.line)
	var dest shell.Word
	intoFolder := len(sources) > 2
	if f, ok := x.line.Last("-t", "--target-directory"); ok && !remoteTool {
		dest, intoFolder = c.value(f), true
	} else if len(sources) > 1 {
		sources, dest = sources[:len(sources)-1], sources[len(sources)-1]
	} else {
		return
	}
	if host, file, ok := remotePath(dest.Text); ok && remoteTool {
		s.upload(x, sources, host, file)
		return
	}
	if x.mirrors() {
		for _, source := range sources {
			s.remove(c.Call, destination(source, dest, !strings.HasSuffix(source.Text, "/")), true)
		}
	}
	for _, source := range sources {
		if !s.spend(len(x.line.Flags)) {
			return
		}
		many := source.Pattern != "" || source.Files != nil
		if many && !intoFolder && dest.Files == nil {
			s.pileUp(x, source, dest)
		}
		s.transferOne(x, source, dest, intoFolder || many)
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

func (s *script) upload(x transfer, sources []shell.Word, host, file string) {
	for _, source := range sources {
		s.send(host, s.read(x.Call, source, x.recursive))
		there := destination(source, shell.Literal(file), !strings.Contains(path.Base(file), ".") || file == "" || file == ".")
		s.emit(s.fileEffect(policy.Overwrite, target{path: shell.Show(path.Join("/", there.Text)), remote: true}, false))
	}
	if x.mirrors() {
		there := *x.Call
		there.Remote, there.State.Dirs = true, []string{shell.Filled}
		s.remove(&there, shell.Literal("/"+strings.TrimPrefix(file, "/")), true)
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

func (s *script) transferOne(x transfer, source, dest shell.Word, intoFolder bool) {
	c := x.Call
	if dest.Text == "/dev/null" && x.moves {
		s.remove(c, source, true)
		return
	}
	to := s.place(c, dest)[0]
	if !intoFolder && !x.line.Has("-T", "--no-target-directory") && (x.name != "ln" || !x.line.Has("-n")) {
		intoFolder = to.follow || s.overlay.made(to.path) && s.overlay.file(to.path) == nil && !strings.HasPrefix(path.Base(to.path), "mktemp.") ||
			!to.unknown && !to.remote && !to.glob && s.ask(Need{Kind: NeedStat, Path: to.look}).Dir && !s.overlay.removed(to.path)
	}
	_, _, remote := remotePath(source.Text)
	remote = remote && (x.name == "scp" || x.name == "rsync")
	everything := remote && strings.HasSuffix(source.Text, "/*") // the other machine expands it
	contents := everything || strings.HasSuffix(source.Text, "/.") || source.Text == "." || x.name == "rsync" && strings.HasSuffix(source.Text, "/")
	dest = destination(source, dest, intoFolder && !contents)
	from, to := s.place(c, source)[0], s.place(c, dest)[0]

	if x.name == "ln" {
		s.link(x, source, dest, to)
		return
	}
	var content shell.Word
	if remote {
		content, from.unknown = shell.Unknown(shell.Taint{}), true
	} else {
		content = s.read(c, source, x.recursive)
	}
	switch {
	case !x.replaces || source.Files != nil:
		s.write(c, dest, shell.Unknown(content.Taint))
	case (x.recursive || everything) && s.isUnseen(from, to, remote) && s.mergeUnseen(c, to):
	case from.glob || x.recursive && !from.unknown && !from.remote && s.ask(Need{Kind: NeedStat, Path: from.look}).Dir:
		s.mergeInto(c, from, to, content)
		if !from.glob && !to.unknown && !to.remote {
			s.overlay.dirs = append(s.overlay.dirs, to.path)
		}
	default:
		content.Taint = content.Settled()
		s.overwrite(c, dest, s.withText(from, content, to))
	}
	if x.moves {
		s.moveAway(from, to)
	}
	switch m := (move{from, to.path}); {
	case from.remote || from.unknown && !x.moves:
	case x.replaces && s.overlay.restores(from.path, to.path):
	case x.moves || x.copiesAll():
		s.overlay.keep(c, m, x.moves)
	}
}

// copiesAll reports whether every file of a source certainly reaches the destination.
func (x transfer) copiesAll() bool {
	return !x.line.Has("-n", "-u", "--no-clobber", "--update", "--ignore-existing") &&
		(x.name != "rsync" || !x.line.Has("-f", "--filter", "--exclude-from", "--files-from", "--existing") && excludesNoWork(x.line))
}

// excludesNoWork reports whether every --exclude names only dependencies or git's records.
func excludesNoWork(line cmdline.Line) bool {
	return !slices.ContainsFunc(line.Flags, func(f cmdline.Flag) bool {
		return f.Name == "--exclude" && !cmdline.Listed("node_modules .venv __pycache__ .git", strings.Trim(f.Value, "/"))
	})
}

// keepArchive records that an archive holds a copy of sources.
func (s *script) keepArchive(c sourced, local *shell.Call, sources []shell.Word, archive shell.Word) {
	to := s.placeFrom(c.State.Dirs[0], archive, c.Remote)
	partial := slices.ContainsFunc(c.line.Flags, func(f cmdline.Flag) bool {
		return f.Name != "--exclude" && !cmdline.Listed("-c -z -j -J -v -f -p -r -q -a -9 --create --gzip --file", f.Name)
	})
	if partial || !excludesNoWork(c.line) || c.name == "zip" && !c.line.Has("-r") || to.unknown || to.remote || isStream(to.path) {
		return
	}
	for _, w := range sources {
		if from := s.placeFrom(c.State.Dirs[0], w, false); !from.unknown && !from.holds(to.path) {
			s.overlay.keep(local, move{from, to.path}, false)
			s.overlay.saves[len(s.overlay.saves)-1].packedIn = c.State.Dirs[0]
		}
	}
}

// pileUp judges moving many files, one at a time, to a name that is no folder:
// each replaces the one before.
func (s *script) pileUp(x transfer, source, dest shell.Word) {
	to := s.place(x.Call, dest)[0]
	if x.name != "mv" || !x.replaces || to.follow || to.unknown || to.remote || to.glob || s.overlay.created(to.path) || s.overlay.made(to.path) {
		return
	}
	if f := s.ask(Need{Kind: NeedStat, Path: to.look}); s.awaits(f) || f.Dir {
		return
	}
	from := s.place(x.Call, source)[0]
	if source.Files != nil || !from.unknown && len(s.ask(Need{Kind: NeedHoldings, Path: from.look, Glob: true}).Matches) > 1 {
		s.remove(x.Call, source, false)
	}
	s.overwrite(x.Call, dest, s.read(x.Call, source, false))
}

// withText adds the source's text to content if the destination exists, so that
// replacing a file with a slightly different version of it counts as an edit.
func (s *script) withText(from target, content shell.Word, to target) shell.Word {
	if content.Text != shell.Hole || from.unknown || from.remote || content.Secret != "" || content.From != from.path {
		return content
	}
	if f := s.known(Need{Kind: NeedStat, Path: to.look}); f != nil && !f.Missing && !f.Dir {
		if text := s.ask(Need{Kind: NeedText, Path: from.look}).Text; text != "" {
			content.Text = text
		}
	}
	return content
}

// mergeInto judges copying many files into a folder: those of the same name are replaced.
func (s *script) mergeInto(c *shell.Call, from, to target, content shell.Word) {
	if s.leaves(to, content) {
		return
	}
	e := s.fileEffect(policy.Write, to, false)
	defer func() { s.emit(e) }()
	if to.unknown || to.remote || s.zoneOf(to.path) == inTemp || !to.glob && s.ask(Need{Kind: NeedStat, Path: to.look}).Missing {
		return
	}
	fromDir, toDir := from.path, to.path
	if from.glob {
		fromDir, toDir = path.Dir(fromDir), path.Dir(toDir)
	}
	f := s.ask(Need{Kind: NeedHoldings, Path: to.look, Glob: to.glob, Follow: true})
	const maxCompared = 200
	compared := 0
	items := s.unsaved(c, f.Items, true, func(item Item) bool {
		rel, ok := strings.CutPrefix(item.Name, toDir+"/")
		if compared++; !ok || !item.isFile() || item.Own {
			return false
		}
		return compared > maxCompared || !s.ask(Need{Kind: NeedStat, Path: fromDir + "/" + rel}).Missing
	})
	if s.stake(&e, f, items); e.has(policy.Unsaved) {
		e.Kind = policy.Overwrite
	}
}

// isUnseen reports whether a source is on another machine, or is a project that
// an earlier step is yet to clone or to make: in a temporary folder, or anywhere
// if it is to be spread over the top of the workspace.
func (s *script) isUnseen(from, to target, remote bool) bool {
	dir := whole(from.path)
	if remote || from.unknown || from.remote || strings.Contains(dir, "*") {
		return remote
	}
	return s.git.cloned != "" && within(s.git.cloned, dir) ||
		(s.zoneOf(dir) == inTemp || whole(to.path) == s.env.Workspace) && !s.overlay.created(dir) && s.ask(Need{Kind: NeedStat, Path: dir}).Missing
}

// mergeUnseen judges copying files that cannot be looked at into to, and reports
// whether that is a folder. Below the top of the workspace only edits, databases
// and secrets are at stake: the other files there are most likely from the last such copy.
func (s *script) mergeUnseen(c *shell.Call, to target) bool {
	dir := whole(to.path)
	if to.unknown || to.remote || !s.inWorkspace(dir) || strings.Contains(dir, "*") || !s.ask(Need{Kind: NeedStat, Path: dir}).Dir {
		return false
	}
	s.emit(s.fileEffect(policy.Write, to, false))
	s.replaceWithin(c, target{path: dir}, "what is copied cannot be listed, so copy it to a new folder", func(item Item) bool {
		return item.Kind == ItemEdit || dir == s.env.Workspace ||
			s.policy.In(policy.SetLive, s.path(item.Name)) || s.policy.In(policy.SetSecret, s.path(item.Name))
	})
	return true
}

// moveAway judges taking from out of its place. Nothing is lost, but the gate's
// files, a repository's records and a whole home are as good as deleted, and
// so are the person's other files once they are in a temporary folder.
func (s *script) moveAway(from, to target) {
	if from.unknown || from.remote {
		return
	}
	e := s.fileEffect(policy.Delete, from, true)
	s.guardHooks(&e, nil)
	e.Traits = slices.DeleteFunc(e.Traits, func(t policy.Trait) bool {
		return t == policy.Outside && s.zoneOf(to.path) != inTemp || t == policy.Workspace
	})
	s.emit(e)
}

func (s *script) link(x transfer, source, dest shell.Word, to target) {
	if x.replaces {
		for _, t := range s.place(x.Call, dest) {
			if !t.unknown && !t.remote && !s.ask(Need{Kind: NeedStat, Path: t.look}).Missing {
				e := s.fileEffect(policy.Overwrite, t, false)
				f := s.ask(Need{Kind: NeedHoldings, Path: t.look, Glob: t.glob})
				s.stake(&e, f, s.unsaved(x.Call, f.Items, true, func(item Item) bool { return !f.Dir && !item.Own }))
				s.guardHooks(&e, nil)
				s.emit(e)
			}
		}
	}
	s.emit(s.fileEffect(policy.Write, to, false))
	base := x.State.Dirs[0]
	if x.line.Has("-s", "--symbolic") {
		base = path.Dir(to.path)
	}
	if leads := s.placeFrom(base, source, x.Remote); !to.unknown && !leads.unknown && !x.Remote {
		s.overlay.links = append(s.overlay.links, link{to.path, leads.path})
	}
}
