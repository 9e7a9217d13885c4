package vault

import (
	"cmp"
	"path"
	"path/filepath"

	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/home"
)

// A Place is where a command such as undo is typed, and the workspace that it means. The command
// and the gate that judges it both go by this, so that they take its words alike.
type Place struct {
	// Cwd is the command's folder, and Base the one that its relative paths start from.
	Cwd, Base string
	// Root is the workspace's folder, and Known says that the vault has anything of it.
	Root  string
	Known bool
}

// Locate returns the place of a command in cwd that names a workspace, or none. Neither need exist.
func (v *Vault) Locate(cwd, workspace string) Place {
	cwd = filepath.ToSlash(cwd)
	at := Place{Cwd: cmp.Or(facts.Resolve(cwd), cwd)}
	env := facts.Environment(at.Folder(cmp.Or(workspace, ".")))
	at.Root, at.Known = v.Around(env.Workspace)
	// It may have been a workspace before a repository came to be around it, or before its own went.
	if inner, known := v.Around(env.Cwd); known && !at.Known {
		at.Root, at.Known = inner, true
	}
	if at.Base = at.Cwd; workspace != "" && !within(at.Root, at.Cwd) {
		at.Base = at.Root
	}
	return at
}

// Folder returns the real path of a folder that the command names.
func (at Place) Folder(name string) string {
	full := absolute(at.Cwd, name)
	return cmp.Or(facts.Resolve(full), full)
}

// Path returns the path that the vault knows for a file that the command names. A link stands for itself.
func (at Place) Path(name string) string {
	full := absolute(at.Base, name)
	if facts.Resolve(full) == at.Root {
		return at.Root
	}
	return path.Join(at.Folder(path.Dir(full)), path.Base(full))
}

func absolute(base, name string) string {
	if expanded, err := home.Expand(name); err == nil {
		name = expanded
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(base, name)
	}
	return filepath.ToSlash(filepath.Clean(name))
}
