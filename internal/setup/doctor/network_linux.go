package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// networkFileSystem names the kind of file system that holds dir, if its files live on another machine.
func networkFileSystem(dir string) string {
	var stat unix.Stat_t
	mounts, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil || unix.Stat(dir, &stat) != nil {
		return ""
	}
	device := uint64(stat.Dev) //nolint:unconvert // it is narrower on some processors
	return networkMount(string(mounts), fmt.Sprintf("%d:%d", unix.Major(device), unix.Minor(device)))
}

// networkMount finds a device in mountinfo, which unlike statfs tells one FUSE file system from another.
func networkMount(mountinfo, device string) string {
	remote := []string{
		"nfs", "nfs4", "cifs", "smb3", "afs", "ceph", "lustre", "gpfs", "beegfs", "9p", "vboxsf", "virtiofs",
		"fuse.sshfs", "fuse.rclone", "fuse.s3fs", "fuse.gcsfuse", "fuse.glusterfs",
	}
	for line := range strings.Lines(mountinfo) {
		mount, source, _ := strings.Cut(line, " - ")
		kind, _, _ := strings.Cut(source, " ")
		if fields := strings.Fields(mount); len(fields) > 2 && fields[2] == device && slices.Contains(remote, kind) {
			return kind
		}
	}
	return ""
}
