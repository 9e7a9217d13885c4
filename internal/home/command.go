package home

import (
	"cmp"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// Command spells an interlock command that reaches the same files as a program started with
// this --data-dir, which may be empty.
func Command(dataDir, words string) string {
	if dataDir == "" {
		return "interlock " + words
	}
	dirs, _ := Find(dataDir) // absolute, since it is typed in another folder
	return "interlock " + words + " --data-dir " + Quote(cmp.Or(dirs.State, dataDir))
}

// Quote makes a path one word of a command.
func Quote(path string) string {
	quoted, err := syntax.Quote(path, syntax.LangBash)
	if err != nil {
		return strconv.Quote(path)
	}
	return quoted
}
