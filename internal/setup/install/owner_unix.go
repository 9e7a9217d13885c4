//go:build unix

package install

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters under sudo, where a new file would be root's and unreadable to the host.
func keepOwner(f *os.File, like fs.FileInfo) error {
	stat, ok := like.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	if err := f.Chown(int(stat.Uid), int(stat.Gid)); err != nil && os.Geteuid() == 0 {
		return err
	}
	return nil
}
