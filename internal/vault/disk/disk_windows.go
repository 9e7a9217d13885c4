package disk

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

const carefully = 0

// A Folder is a folder. It is not held open, which would keep others from removing it.
type Folder struct{ path string }

// OpenFolder opens the folder at path, which must not be a link.
func OpenFolder(path string) (Folder, error) {
	s, err := Stat(path)
	if err == nil && !s.Mode.IsDir() {
		err = fs.ErrNotExist
	}
	return Folder{path}, err
}

// Open opens a folder inside f.
func (f Folder) Open(name string) (Folder, error) { return OpenFolder(f.path + "/" + name) }

// Close closes the folder.
func (Folder) Close() {}

// Names lists the folder, in no order.
func (f Folder) Names() ([]string, error) {
	dir, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(-1)
}

// Stat looks at a name in the folder.
func (f Folder) Stat(name string) (Status, error) { return Stat(f.path + "/" + name) }

// Stat looks at a path.
func Stat(path string) (Status, error) { return status(os.Lstat(path)) }

// StatFile looks at an open file.
func StatFile(f *os.File) (Status, error) { return status(f.Stat()) }

func status(info fs.FileInfo, err error) (Status, error) {
	if err != nil {
		return Status{}, err
	}
	modified := info.ModTime().UnixNano()
	s := Status{Mode: info.Mode(), Size: info.Size(), Modified: modified, Changed: modified}
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		s.Identity = uint64(data.CreationTime.Nanoseconds())
	}
	if s.Mode&fs.ModeSymlink != 0 {
		s.Mode = fs.ModeSymlink
	}
	return s, nil
}

// Free returns the bytes that can still be written on the disk that holds dir.
func Free(dir string) (int64, error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return int64(free), err
}
