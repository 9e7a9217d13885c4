package doctor

import "golang.org/x/sys/unix"

// networkFileSystem names the kind of file system that holds dir, if its files live on another machine.
func networkFileSystem(dir string) string {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil || fs.Flags&unix.MNT_LOCAL != 0 {
		return ""
	}
	return unix.ByteSliceToString(fs.Fstypename[:])
}
