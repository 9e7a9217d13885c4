package doctor

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// networkFileSystem names the kind of file system that holds dir, if its files live on another machine.
func networkFileSystem(dir string) string {
	root, err := windows.UTF16PtrFromString(filepath.VolumeName(dir) + `\`)
	if err != nil || windows.GetDriveType(root) != windows.DRIVE_REMOTE {
		return ""
	}
	return "a network drive"
}
