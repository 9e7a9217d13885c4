package pathset

import "strings"

// OnDrive returns C:/Users for the other ways of writing it on Windows: Git Bash's /c/Users,
// Cygwin's /cygdrive/c/Users and a URL's /C:/Users. Any other path is returned as it is.
func OnDrive(path string) string {
	rest, rooted := strings.CutPrefix(strings.TrimPrefix(path, "/cygdrive"), "/")
	first, _, _ := strings.Cut(strings.ReplaceAll(rest, `\`, "/"), "/")
	drive := strings.ToUpper(strings.TrimSuffix(first, ":")) + ":"
	if !rooted || !IsAbs(drive) {
		return path
	}
	return drive + rest[len(first):]
}
