//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// carefully keeps an open from following a link, or from waiting on what has just become a pipe.
const carefully = unix.O_NOFOLLOW | unix.O_NONBLOCK

// A Folder is an open folder. Looking from it is much quicker than by whole paths.
type Folder struct{ fd int }

// OpenFolder opens the folder at path, which must not be a link.
func OpenFolder(path string) (Folder, error) { return Folder{unix.AT_FDCWD}.Open(path) }

// Open opens a folder inside f.
func (f Folder) Open(name string) (Folder, error) {
	for {
		fd, err := unix.Openat(f.fd, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC|carefully, 0)
		if !errors.Is(err, unix.EINTR) {
			return Folder{fd}, err
		}
	}
}

// Close closes the folder.
func (f Folder) Close() { _ = unix.Close(f.fd) }

// Names lists the folder, in no order.
func (f Folder) Names() (names []string, err error) {
	buffer := make([]byte, 8<<10)
	for {
		n, err := unix.ReadDirent(f.fd, buffer)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil || n == 0:
			return names, err
		default:
			_, _, names = unix.ParseDirent(buffer[:n], -1, names)
			if n > len(buffer)/2 { // on macOS each call reads the folder again from its start
				buffer = make([]byte, min(2*len(buffer), 1<<20))
			}
		}
	}
}

// Stat looks at a name in the folder.
func (f Folder) Stat(name string) (Status, error) {
	var st unix.Stat_t
	for {
		if err := unix.Fstatat(f.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW); err == nil {
			return status(&st), nil
		} else if !errors.Is(err, unix.EINTR) {
			return Status{}, err
		}
	}
}

// Stat looks at a path.
func Stat(path string) (Status, error) { return Folder{unix.AT_FDCWD}.Stat(path) }

// StatFile looks at an open file.
func StatFile(f *os.File) (Status, error) {
	var st unix.Stat_t
	err := unix.Fstat(int(f.Fd()), &st)
	runtime.KeepAlive(f)
	return status(&st), err
}

func status(st *unix.Stat_t) Status {
	mode := fs.FileMode(st.Mode) & fs.ModePerm
	for _, bit := range [...]struct {
		system uint32
		mode   fs.FileMode
	}{{unix.S_ISUID, fs.ModeSetuid}, {unix.S_ISGID, fs.ModeSetgid}, {unix.S_ISVTX, fs.ModeSticky}} {
		if uint32(st.Mode)&bit.system != 0 { //nolint:unconvert // its type differs between systems
			mode |= bit.mode
		}
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode = fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return Status{Mode: mode, Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano(), Identity: st.Ino}
}

// Free returns the bytes that can still be written on the disk that holds dir.
func Free(dir string) (int64, error) {
	var st unix.Statfs_t
	err := unix.Statfs(dir, &st)
	return int64(st.Bavail) * int64(st.Bsize), err //nolint:unconvert // their types differ between systems
}
