package facts

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// maxCompared bounds the commits of main branches that a branch is compared with.
const maxCompared = 500

// isMain reports whether the ref is a branch, here or on a remote, that work is merged into.
func (f ref) isMain() bool {
	name, local := strings.CutPrefix(f.name, "refs/heads/")
	if remote, _ := path.Match("refs/remotes/*/*", f.name); remote {
		return wordlist.MainBranches.Has(path.Base(f.name))
	}
	return local && wordlist.MainBranches.Has(name)
}

// landed reports whether mains have made every change that tip has made since it
// left them: all at once, as after a squash, or one by one, as after a rebase.
// Whatever cannot be read has not landed.
func (r *repository) landed(tip string, mains []string) bool {
	if len(mains) == 0 {
		return false
	}
	read := func(stdin string, args ...string) string {
		if stdin == "" {
			return ""
		}
		out, _ := r.run(call{args: args, stdin: stdin})
		return out
	}
	own := read(revisions([]string{tip}, mains), "rev-list", "--stdin")
	var paths []string
	for _, name := range records(read(own, "diff-tree", "--stdin", "-r", "-z", "--cc", "--root", "--name-only", "--no-commit-id"), "\x00") {
		paths = append(paths, child(r.root, name))
	}
	if paths == nil {
		return false
	}
	pathspecs := append([]string{"--"}, r.literals(paths)...)
	changes := func(commits string) map[string]bool {
		args := []string{"diff-tree", "--stdin", "--cc", "--root", "--unified=0", "--full-index", "--no-renames", "--no-commit-id"}
		return changesIn(read(commits, slices.Concat(args, plainPatch, pathspecs)...))
	}
	list := []string{"rev-list", "--stdin", "--no-merges", "--full-history", "--max-count=" + strconv.Itoa(maxCompared)}
	theirs := changes(read(revisions(mains, []string{tip}), append(list, pathspecs...)...))
	if len(theirs) == 0 {
		return false
	}
	allTheirs := func(mine map[string]bool) bool {
		for change := range mine {
			if !theirs[change] {
				return false
			}
		}
		return len(mine) > 0
	}
	newest, _, _ := strings.Cut(own, "\n")
	fork, _ := r.git(append([]string{"merge-base", tip}, mains...)...)
	return fork != "" && allTheirs(changes(newest+" "+fork)) || allTheirs(changes(own))
}

// changesIn returns what a diff does to each file, less where in the file it does it.
func changesIn(diff string) map[string]bool {
	changes := map[string]bool{}
	for _, section := range strings.Split("\n"+diff, "\ndiff --")[1:] {
		binary := strings.Contains(section, "\nBinary files ")
		lines := slices.DeleteFunc(strings.Split(section, "\n"), func(line string) bool {
			return line == "" || strings.HasPrefix(line, "@@") || strings.HasPrefix(line, "index ") && !binary
		})
		changes[strings.Join(lines, "\n")] = true
	}
	return changes
}
