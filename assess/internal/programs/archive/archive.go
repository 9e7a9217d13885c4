// Package archive reads the programs that pack and unpack files.
package archive

import (
	"cmp"
	"path"
	"slices"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/git"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// Extract judges unpacking an archive by the files that it would replace.
func Extract(s *command.Script, c command.Command) {
	x, replaces := extractionOf(c)
	if !replaces {
		return
	}
	inner := *c.Call
	for _, dir := range x.into {
		if !s.World.Spend(len(inner.State.Dirs[0])) {
			return
		}
		inner.State.Chdir(dir)
	}
	content := s.Read(c.Call, x.archive, false)
	for _, dest := range s.World.Places(&inner, shell.Literal(".")) {
		if dest.Exact() && !s.World.InTemp(dest.Path) {
			unpack(s, c.Call, x, content, dest)
		}
	}
}

func unpack(s *command.Script, c *shell.Call, x extraction, content shell.Word, dest world.Target) {
	packed := packing(s, c, x.archive)
	switch {
	case git.IsArchive(s, content):
		if x.strip != "" {
			unpackUnseen(s, c, extraction{}, dest)
		} else if into, isCheckout := git.Unpack(s, c, dest, x.renames, x.takes); !isCheckout {
			unpackUnseen(s, c, extraction{}, into)
		}
		return
	case packed != nil && packed.PackedIn == dest.Path && x.strip == "" && !x.renames: // it puts back what was here
		return
	}
	// A release keeps to a folder of its own, unless that is stripped off.
	name := path.Base(cmp.Or(content.From, x.archive.Text))
	release := content.Fetched || hasVersion(name) || wordlist.PlatformWords.In(name)
	if pathset.IsAbs(content.From) && !content.Fetched && !x.renames {
		f := s.World.Ask(fact.Need{Kind: fact.NeedArchive, Path: content.From, Args: []string{dest.Path}, Ref: x.strip})
		if s.World.Awaits(f) {
			return
		}
		if f.Failed == "" && !f.Missing {
			replaceAll(s, c, x, dest, f.Matches)
			return
		}
		release = release || f.Missing
	}
	if !release || packed != nil || wordlist.BackupWords.In(name) || x.strip != "" || x.renames {
		unpackUnseen(s, c, x, dest)
	}
}

// packing returns the step of the action that has packed archive, if any has.
func packing(s *command.Script, c *shell.Call, archive shell.Word) *world.Save {
	file := s.World.Place(c, archive).Path
	for i, kept := range slices.Backward(s.World.Overlay.Saves) {
		if !kept.Void && kept.PackedIn != "" && kept.Copy.To == file {
			return &s.World.Overlay.Saves[i]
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
func replaceAll(s *command.Script, c *shell.Call, x extraction, dest world.Target, files []string) {
	const maxNamed = 32
	named, rest := 0, map[string]bool{}
	for _, file := range files {
		switch rel, ok := pathset.Under(dest.Path, file); {
		case !s.World.Spend(world.PathWork * (1 + len(x.only) + len(x.except))), ok && !x.takes(rel):
		case named < maxNamed:
			named++
			s.Overwrite(c, shell.Literal(file), shell.Unknown(shell.Taint{}))
		default:
			rest[file] = true
		}
	}
	if len(rest) > 0 {
		s.ReplaceWithin(c, dest, "", func(item fact.Item) bool { return rest[item.Name] })
	}
}

// unpackUnseen judges an archive whose members are not known, so that any
// unsaved file may be in its way. Outside the workspace only a repository's
// files count: unpacking into /usr/local is how programs are installed.
func unpackUnseen(s *command.Script, c *shell.Call, x extraction, dest world.Target) {
	inside := s.World.InWorkspace(dest.Path)
	if !inside && !world.Within(s.World.Env.Home, dest.Path) {
		return
	}
	s.ReplaceWithin(c, dest, "the archive cannot be listed, so unpack it in a new folder", func(item fact.Item) bool {
		rel, _ := pathset.Under(dest.Path, item.Name)
		return s.World.Spend(20*len(x.only)) && x.takes(rel) && (inside || item.Kind != fact.ItemUnversioned)
	})
}

// PythonModule reads python -m tarfile and python -m zipfile.
func PythonModule(s *command.Script, c command.Command) {
	if len(c.Params) > 1 && cmdline.Listed("-e --extract", c.Params[0]) {
		s.As(c, "tar", "-xf", c.Params[1], "-C", append(slices.Clip(c.Params[2:]), ".")[0])
	}
}
