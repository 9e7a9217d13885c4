package pathset

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ProjectPattern returns an allow entry's project with ~ spelled out, as a clean path.
func ProjectPattern(project, home string) string {
	if FromHome(project) {
		project = home + project[1:]
	}
	return path.Clean(project)
}

// IsProject reports whether an allow entry's project names the folder dir, to the letter or as a
// pattern. Unlike the patterns of a Set, it heeds letter case and does not cover what is under it.
func IsProject(project, home, dir string) bool {
	if dir == "" {
		return false
	}
	pattern, dir := ProjectPattern(project, home), path.Clean(dir)
	return pattern == dir || Valid(pattern) && doublestar.MatchUnvalidated(pattern, dir)
}

// Literal returns a pattern that matches only the given path.
func Literal(p string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]").Replace(p)
}
