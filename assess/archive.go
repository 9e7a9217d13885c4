package assess

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

// extract judges unpacking an archive by the files that it would replace.
func (s *script) extract(c command) {
	x, replaces := extractionOf(c)
	if !replaces {
		return
	}
	inner := *c.Call
	for _, dir := range x.into {
		if !s.spend(len(inner.State.Dirs[0])) {
			return
		}
		inner.State.Chdir(dir)
	}
	content := s.read(c.Call, x.archive, false)
	for _, dest := range s.place(&inner, shell.Literal(".")) {
		if !dest.unknown && !dest.remote && !dest.glob && s.zoneOf(dest.path) != inTemp {
			s.unpack(c.Call, x, content, dest)
		}
	}
}

func (s *script) unpack(c *shell.Call, x extraction, content shell.Word, dest target) {
	packed := s.packing(c, x.archive)
	switch {
	case content.From == gitArchiveOutput && s.git.archive != nil:
		s.unpackCommit(c, x, dest)
		return
	case packed != nil && packed.packedIn == dest.path && x.strip == "" && !x.renames: // it puts back what was here
		return
	}
	// A release keeps to a folder of its own, unless that is stripped off.
	name := path.Base(cmp.Or(content.From, x.archive.Text))
	release := content.Fetched || hasVersion(name) || hasWord(name, "linux darwin macos windows amd arm aarch")
	if pathset.IsAbs(content.From) && !content.Fetched && !x.renames {
		f := s.ask(Need{Kind: NeedArchive, Path: content.From, Args: []string{dest.path}, Ref: x.strip})
		if s.awaits(f) {
			return
		}
		if f.Failed == "" && !f.Missing {
			s.replaceAll(c, x, dest, f.Matches)
			return
		}
		release = release || f.Missing
	}
	if !release || packed != nil || hasWord(name, backupWords) || x.strip != "" || x.renames {
		s.unpackUnseen(c, x, dest)
	}
}

// backupWords in an archive's name say that it holds the project's own files, whatever else the name has.
const backupWords = "backup backups bak bkp wip workspace"

// packing returns the step of the action that has packed archive, if any has.
func (s *script) packing(c *shell.Call, archive shell.Word) *save {
	file := s.placeFrom(c.State.Dirs[0], archive, c.Remote).path
	for i, kept := range slices.Backward(s.overlay.saves) {
		if !kept.void && kept.packedIn != "" && kept.copy.to == file {
			return &s.overlay.saves[i]
		}
	}
	return nil
}

// hasVersion recognises a name such as tool-1.2.tar.xz.
func hasVersion(name string) bool {
	digit := func(c byte) bool { return '0' <= c && c <= '9' }
	for i := 1; i+1 < len(name); i++ {
		if name[i] == '.' && digit(name[i-1]) && digit(name[i+1]) && name[i+1:] != "7z" {
			return true
		}
	}
	return false
}

// replaceAll judges overwriting files: the first few by name, and the rest in one look-up.
func (s *script) replaceAll(c *shell.Call, x extraction, dest target, files []string) {
	const maxNamed = 32
	named, rest := 0, map[string]bool{}
	for _, file := range files {
		switch rel, ok := pathset.Under(dest.path, file); {
		case !s.spend(pathWork * (1 + len(x.only) + len(x.except))), ok && !x.takes(rel):
		case named < maxNamed:
			named++
			s.overwrite(c, shell.Literal(file), shell.Unknown(shell.Taint{}))
		default:
			rest[file] = true
		}
	}
	if len(rest) > 0 {
		s.replaceWithin(c, dest, "", func(item Item) bool { return rest[item.Name] })
	}
}

// unpackUnseen judges an archive whose members are not known, so that any
// unsaved file may be in its way. Outside the workspace only a repository's
// files count: unpacking into /usr/local is how programs are installed.
func (s *script) unpackUnseen(c *shell.Call, x extraction, dest target) {
	inside := s.inWorkspace(dest.path)
	if !inside && !within(s.env.Home, dest.path) {
		return
	}
	s.replaceWithin(c, dest, "the archive cannot be listed, so unpack it in a new folder", func(item Item) bool {
		rel, _ := pathset.Under(dest.path, item.Name)
		return s.spend(20*len(x.only)) && x.takes(rel) && (inside || item.Kind != ItemUnversioned)
	})
}

func (s *script) replaceWithin(c *shell.Call, dest target, note string, hit func(Item) bool) {
	if f := s.ask(Need{Kind: NeedStat, Path: dest.path}); s.awaits(f) || f.Missing {
		return
	}
	e := s.fileEffect(policy.Overwrite, dest, false)
	f := s.ask(Need{Kind: NeedHoldings, Path: dest.path, Follow: true})
	s.stake(&e, f, s.unsaved(c, f.Items, true, func(item Item) bool {
		return item.isFile() && !item.Own && (item.Kind != ItemEdit || item.Unstaged || !item.Staged) && hit(item) && !s.overlay.removed(item.Name)
	}))
	if e.what = cmp.Or(e.what, note); e.has(policy.Unsaved) {
		s.emit(e)
	}
}

// gitArchiveOutput marks a stream as the files of a commit.
const gitArchiveOutput = "/dev/null/git-archive"

// An archiveOf says which files git archive prints.
type archiveOf struct {
	g      gitCall
	ref    string
	specs  []shell.Word
	prefix string
}

func (s *script) gitArchive(g gitCall) shell.Word {
	line := cmdline.Syntax{Values: "-o --output --prefix --format --remote"}.Parse(g.args)
	operands, out := g.operands(line), shell.Unknown(shell.Taint{Fetched: line.Has("--remote")})
	if len(operands) > 0 && !out.Fetched {
		prefix, _ := line.Last("--prefix")
		s.git.archive, out.From = &archiveOf{g, operands[0].Text, operands[1:], prefix.Value}, gitArchiveOutput
	}
	if f, ok := line.Last("-o", "--output"); ok {
		s.write(g.Call, g.value(f), out)
		return shell.Word{}
	}
	return out
}

// unpackCommit judges unpacking git archive's output. In its own folder, that is a checkout.
func (s *script) unpackCommit(c *shell.Call, x extraction, dest target) {
	a := s.git.archive
	if x.strip == "" && a.prefix != "" {
		dest = s.placeFrom(dest.path, shell.Literal(a.prefix), false)
	}
	if dest.path != a.g.dir.path || x.strip != "" || x.renames || strings.Contains(a.ref, ":") {
		s.unpackUnseen(c, extraction{}, dest)
		return
	}
	a.g.Call = c
	s.discard(a.g, discard{specs: a.specs, ref: a.ref, loses: func(item Item) bool {
		rel, _ := pathset.Under(dest.path, item.Name)
		return unstagedEdit(item) && (a.prefix != "" || x.takes(rel))
	}})
}
