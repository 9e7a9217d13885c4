// Package gitdir keeps and puts back what a git repository holds besides its work tree:
// refs, stashes, the index and objects.
//
// Reading takes no lock, writes nothing in the repository and runs no program that it configures.
package gitdir

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/interlock/interlock/internal/facts"
)

// maxPointer bounds a file that only names a folder or a ref.
const maxPointer = 8 << 10

// A Repository is where a repository keeps its files. Paths are absolute, with forward slashes.
type Repository struct {
	// Root is the work tree.
	Root string
	// Dir holds HEAD and the index, and Common the refs and objects. They differ in a linked worktree.
	Dir, Common string
}

// At returns the repository whose work tree is root, if there is one.
func At(root string) (r Repository, ok bool) {
	dir := root + "/.git"
	info, err := os.Stat(dir)
	if err != nil {
		return r, false
	}
	if !info.IsDir() {
		to, ok := strings.CutPrefix(readLine(dir), "gitdir: ")
		if !ok {
			return r, false
		}
		dir = from(root, to)
	}
	r = Repository{Root: root, Dir: facts.Resolve(dir)}
	if r.Common = r.Dir; readLine(r.Dir+"/commondir") != "" {
		r.Common = facts.Resolve(from(r.Dir, readLine(r.Dir+"/commondir")))
	}
	_, err = os.Lstat(r.Dir + "/HEAD")
	return r, r.Dir != "" && r.Common != "" && err == nil
}

// Linked reports whether the work tree was added to another repository by git worktree.
func (r Repository) Linked() bool { return r.Dir != r.Common }

// OtherHeads returns, by branch, the folders of the repository's other work trees.
func (r Repository) OtherHeads() map[string]string {
	trees := map[string]string{}
	add := func(dir, root string) {
		if branch, ok := strings.CutPrefix(readLine(dir+"/HEAD"), Symbolic); ok && dir != r.Dir {
			trees[branch] = root
		}
	}
	add(r.Common, path.Dir(r.Common))
	linked, _ := os.ReadDir(r.Common + "/worktrees")
	for _, e := range linked {
		dir := r.Common + "/worktrees/" + e.Name()
		add(dir, path.Dir(from(dir, readLine(dir+"/gitdir"))))
	}
	return trees
}

// Ignored returns those of the untracked paths that git ignores.
func (r Repository) Ignored(ctx context.Context, paths []string) []string {
	out, _ := r.git(ctx, strings.Join(paths, "\x00"), "check-ignore", "-z", "--stdin") // it fails if there are none
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func (r Repository) git(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := facts.GitCommand(ctx, r.Dir, append([]string{"--work-tree=" + r.Root}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Root, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if complaint, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && complaint != "" {
		err = errors.New("git says: " + strings.TrimPrefix(complaint, "fatal: "))
	}
	return string(out), err
}

func readLine(name string) string {
	data, _ := facts.ReadFile(name, maxPointer)
	return strings.TrimSpace(string(data))
}

func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.ToSlash(name)
	}
	return path.Join(dir, filepath.ToSlash(name))
}
