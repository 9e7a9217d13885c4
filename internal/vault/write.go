package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/database"
	"github.com/interlock/interlock/internal/vault/disk"
	"github.com/interlock/interlock/internal/vault/gitdir"
)

// tempName is what a file is called while it is being written. One that a kill leaves behind
// is replaced when the undo is run again.
const tempName = ".interlock-undo.tmp"

const ownerAll = 0o700

var errMoved = errors.New("it changed while it was being put back")

// unchanged checks, at the last moment, that nobody has written at the path since the look.
func unchanged(put Put) error {
	status, err := disk.Stat(put.Path)
	stamp := status.Stamp()
	if put.Now.Kind == catalog.Database {
		stamp = withLog(stamp, func(ending string) (disk.Status, error) { return disk.Stat(put.Path + ending) })
	}
	switch {
	case disk.IsAbsent(err):
		return nil
	case err != nil:
		return err
	case put.Now.Kind == catalog.Folder && status.Mode.IsDir(), put.Now.Kind.HasContent() && stamp == put.Now.Stamp:
		return nil
	}
	return errMoved
}

func (a *applying) remove(put Put) error {
	if err := a.prepare(path.Dir(put.Path)); err != nil {
		return err
	}
	if err := unchanged(put); err != nil {
		return err
	}
	if put.Now.Kind == catalog.Folder {
		_ = os.Remove(child(put.Path, tempName))
		if dir, err := disk.OpenFolder(put.Path); err == nil {
			names, _ := dir.Names()
			if dir.Close(); len(names) > 0 && put.Wanted.Exists() {
				return errors.New("the folder in its place holds newer files")
			} else if len(names) > 0 {
				a.failed[put.Path] = true // it stays for the sake of what is in it, which is no failure
				return nil
			}
		}
		delete(a.checked, put.Path)
		delete(a.opened, put.Path)
	}
	if err := os.Remove(put.Path); err != nil && !disk.IsAbsent(err) {
		return err
	}
	if put.Now.Kind == catalog.Database {
		return database.RemoveSideFiles(put.Path)
	}
	return nil
}

// prepare makes sure that dir is a real folder, reached through no link, and that it can be written.
func (a *applying) prepare(dir string) error {
	if a.checked[dir] || dir == path.Dir(dir) || path.Dir(dir) == "." {
		return nil
	}
	status, err := disk.Stat(dir)
	if isOurs := within(a.Root, dir) || withinAny(a.plan.named, dir); err == nil && status.Mode.IsDir() && !isOurs {
		if facts.Resolve(dir) != dir {
			return fmt.Errorf("a link now leads to %s", dir)
		}
		a.checked[dir] = true
		return nil
	}
	if err := a.prepare(path.Dir(dir)); err != nil {
		return err
	}
	switch status, err = disk.Stat(dir); {
	case disk.IsAbsent(err):
		err = os.Mkdir(dir, 0o777)
	case err == nil && !status.Mode.IsDir():
		err = fmt.Errorf("%s is no longer a folder", Relative(a.Root, dir))
	case err == nil && status.Mode&ownerAll != ownerAll:
		if _, set := a.opened[dir]; !set {
			a.opened[dir] = status.Mode &^ fs.ModeType
		}
		err = os.Chmod(dir, status.Mode|ownerAll)
	}
	a.checked[dir] = err == nil
	return err
}

// closeFolders gives folders their modes, from the inside out.
func (a *applying) closeFolders() {
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(a.opened))) {
		if err := os.Chmod(dir, a.opened[dir]); err != nil {
			a.fail(Put{Path: dir}, err)
		}
	}
}

func (a *applying) write(put Put) error {
	dir, v := path.Dir(put.Path), put.Wanted
	if err := a.prepare(dir); err != nil {
		return err
	}
	if v.Kind == catalog.Folder {
		if err := os.Mkdir(put.Path, v.Perm|ownerAll); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		err := a.prepare(put.Path)
		if err == nil {
			a.opened[put.Path] = v.Perm
		}
		return err
	}
	if put.Now.SameContent(v) {
		if err := unchanged(put); err != nil {
			return err
		}
		return os.Chmod(put.Path, v.Perm)
	}
	temp := child(dir, tempName)
	_ = os.Remove(temp)
	defer os.Remove(temp)
	if err := a.create(temp, v, put.Now.Exists()); err != nil {
		return err
	}
	if err := unchanged(put); err != nil {
		return err
	}
	if put.Path == put.GitDir+"/index" && (gitdir.Repository{Dir: put.GitDir}).IndexLocked() {
		return errors.New("git is using it; run this again when git is done")
	}
	if v.Kind == catalog.Database && put.Now.Kind == catalog.Database && database.InUse(put.Path) {
		defer database.RemoveSideFiles(temp) //nolint:errcheck // the next undo in this folder tries again
		if err := database.Transfer(put.Path, temp); err != nil {
			return fmt.Errorf("a program has the database open (%w); stop it and run this again", err)
		}
		return os.Chmod(put.Path, v.Perm)
	}
	if v.Kind == catalog.Database || put.Now.Kind == catalog.Database {
		if err := database.RemoveSideFiles(put.Path); err != nil {
			return err
		}
	}
	return os.Rename(temp, put.Path)
}

// create writes a new file or link. One that will replace another is made durable first.
func (a *applying) create(name string, v Version, durable bool) error {
	if v.Kind == catalog.Link {
		target, err := a.Read(v)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), name)
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = a.Copy(f, v); err == nil {
		err = f.Chmod(v.Perm)
	}
	if err == nil && durable {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}
