package install

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/interlock/interlock/internal/host"
)

const (
	backupSuffix = ".interlock-backup"
	folderMode   = 0o700
)

// A revision is a file's next content. With no changes it is not written.
type revision struct {
	content        []byte
	changes, notes []string
	// empty means that no setting and no comment is left, and remove that the file must go.
	empty, remove bool
	executable    bool
}

// A reviser works out a file's revision from its content.
type reviser func(old []byte) (revision, error)

// change revises one file and reports whether that worked.
func (in *Installer) change(r *Report, path string, revise reviser) bool {
	var next revision
	old, err := host.ReadFile(path)
	if err == nil {
		next, err = revise(old)
	}
	var backup string
	switch {
	case err != nil || len(next.changes) == 0 || in.DryRun:
	case next.remove || next.empty && !isLink(path) && in.madeByInstall(path, revise):
		err = in.remove(path, revise)
	default:
		backup, err = in.save(path, old, next)
	}
	if err != nil {
		r.Files = append(r.Files, FileChange{Path: path, Err: err})
		return false
	}
	if len(next.changes) > 0 {
		r.Files = append(r.Files, FileChange{Path: path, Changes: next.changes, Backup: backup})
	}
	r.Notes = append(r.Notes, next.notes...)
	return true
}

func (in *Installer) backupPath(path string) string {
	if in.Scope == host.User {
		return path + backupSuffix
	}
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(in.BackupDir, fmt.Sprintf("%x-%s%s", sum[:4], filepath.Base(path), backupSuffix))
}

// madeByInstall goes by the backup. A file that was there before interlock has one. A file that
// Install made has none, or after an update one in which undo leaves nothing.
func (in *Installer) madeByInstall(path string, undo reviser) bool {
	backup, err := host.ReadFile(in.backupPath(path))
	if err != nil || backup == nil {
		return err == nil
	}
	left, err := undo(backup)
	return err == nil && len(left.changes) > 0 && (left.empty || left.remove)
}

// remove deletes a file, a backup of it that holds only our entries, and the folders that
// Install made for it.
func (in *Installer) remove(path string, undo reviser) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	if in.madeByInstall(path, undo) {
		_ = os.Remove(in.backupPath(path)) // there may be none
	}
	removeFolders(filepath.Dir(path), in.Places.Roots())
	return nil
}

// removeFolders deletes dir and its parents, up to a root or one that Install cannot have made.
func removeFolders(dir string, roots []string) {
	for ; !slices.Contains(roots, dir); dir = filepath.Dir(dir) {
		// Install's folders are private, and Remove refuses one that is not empty.
		info, err := os.Lstat(dir)
		mayBeOurs := err == nil && info.IsDir() && (runtime.GOOS == "windows" || info.Mode().Perm() == folderMode)
		if !mayBeOurs || os.Remove(dir) != nil {
			return
		}
	}
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// save writes a revision and returns where the old content went.
func (in *Installer) save(path string, old []byte, next revision) (backup string, err error) {
	target, err := followLinks(path)
	if err != nil {
		return "", err
	}
	backup = in.backupPath(path)
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		backup = ""
	case err != nil:
		return "", err
	default:
		if err := replace(backup, revision{content: old}, info, nil); err != nil {
			return "", fmt.Errorf("no backup could be made: %w", err)
		}
	}
	return backup, replace(target, next, info, func() error {
		if now, err := host.ReadFile(target); err != nil || !bytes.Equal(now, old) {
			return errors.New("another program changed it meanwhile; run this again")
		}
		return nil
	})
}

// followLinks returns the file that path leads to, which need not exist yet.
func followLinks(path string) (string, error) {
	for range 40 {
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // not a link: the end of the chain
		}
		if !filepath.IsAbs(link) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			link = filepath.Join(dir, link)
		}
		path = link
	}
	return "", errors.New("its symbolic links form a loop")
}

// replace writes a revision to path in one step, with the permissions and owner of like, or
// privately if that is nil. The last thing before the step is check, if given.
func replace(path string, next revision, like fs.FileInfo, check func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), ".interlock-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.Write(next.content)
	if like != nil {
		err = errors.Join(err, keepOwner(tmp, like), tmp.Chmod(like.Mode().Perm()))
	}
	if next.executable {
		err = errors.Join(err, tmp.Chmod(0o700))
	}
	if err := errors.Join(err, tmp.Sync(), tmp.Close()); err != nil {
		return err
	}
	if check != nil {
		if err := check(); err != nil {
			return err
		}
	}
	return os.Rename(tmp.Name(), path)
}
