package host

import (
	"path"
	"slices"
	"strings"
)

// This file tells the tamper rules which files hold interlock's entries, or can switch them off.
// The rules know their usual places from the gate pack, and are told at run time what has moved.

func (h *Host) guarded() []File {
	files := slices.Concat(h.Hooks.files, h.MCP.files)
	for _, name := range h.Hooks.switches {
		files = append(files, File{Path: name})
	}
	return files
}

// GuardedPatterns lists those files, in their usual places, as path patterns of a policy.
func GuardedPatterns() []string {
	var patterns []string
	for _, h := range known {
		for _, f := range h.guarded() {
			for _, s := range []Scope{User, Project} {
				if place, ok := h.place(f, s); ok {
					_, below, _ := strings.Cut(usual(place), "/")
					patterns = append(patterns, "**/"+below)
				}
			}
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// usual takes the variables out of a path in the notation of [File.Path].
func usual(place string) string {
	if name, otherwise, rest := variable(place); name != "" {
		return usual(otherwise) + rest
	}
	return place
}

// A Move says that what usually is at Usual, which starts with "~", may be at Path.
type Move struct{ Variable, Path, Usual string }

// Moves lists the folders that variables name, and then each host's hook file, which may be a link.
func (p Places) Moves() []Move {
	var folders, files []Move
	for _, h := range known {
		for _, f := range append(h.guarded(), File{Path: h.Dirs[User]}) {
			for name, otherwise, _ := variable(f.Path); name != ""; name, otherwise, _ = variable(otherwise) {
				if move := (Move{name, p.value(name), usual(otherwise)}); move.Path != "" && !slices.Contains(folders, move) {
					folders = append(folders, move)
				}
			}
		}
		if place, ok := h.place(h.Hooks.files[0], User); ok && exists(p.expand(place)) {
			files = append(files, Move{Path: p.expand(place), Usual: path.Clean(usual(place))})
		}
	}
	return append(folders, files...)
}
