package facts

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

// plainPatch keeps git from running a program that the repository names.
var plainPatch = []string{"--patch", "--no-color", "--no-ext-diff", "--no-textconv"}

// Diff returns the work that an item stands for, as a unified diff that adds it.
// A commit or a stash is looked for in the repository around dir.
func Diff(ctx context.Context, env assess.Env, dir string, item assess.Item) (string, error) {
	l := newLook(ctx, env, nil)
	switch item.Kind {
	case assess.ItemCommit, assess.ItemStash:
		r := l.repositoryAround(l.absolute(dir))
		if r == nil {
			return "", errors.New("its repository was not found")
		}
		return r.commitDiff(item)
	case assess.ItemEdit:
		// Git shows nothing of an edit that it was told to overlook.
		if r := l.repositoryAround(parent(item.Name)); r != nil && !item.Hidden {
			return r.editDiff(item)
		}
	}
	return wholeFile(item.Name, env.Workspace)
}

func (r *repository) patch(command string, args ...string) (string, error) {
	return r.inspect(call{args: slices.Concat([]string{command}, plainPatch, args)})
}

func (r *repository) editDiff(item assess.Item) (string, error) {
	name, _ := pathset.Under(r.root, item.Name)
	staged, err := r.patch("diff", "--cached", "--", ":(literal)"+name)
	if err != nil {
		return "", err
	}
	unstaged, err := r.patch("diff-files", "--", ":(literal)"+name)
	return staged + unstaged, err
}

func (r *repository) commitDiff(item assess.Item) (string, error) {
	show := func(commit string) (string, error) {
		return r.patch("diff-tree", "--root", "--no-commit-id", "--end-of-options", commit)
	}
	if item.Kind == assess.ItemCommit {
		return show(item.Digest)
	}
	edits, err := r.patch("diff-tree", "--end-of-options", item.Digest+"^1", item.Digest)
	untracked, _ := show(item.Digest + "^3") // only a stash with untracked files has a third parent
	return edits + untracked, err
}

// wholeFile returns the diff that creates the file at p.
func wholeFile(p, workspace string) (string, error) {
	info, err := os.Lstat(p)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return "", errors.New("it is not a file")
	}
	name, inside := pathset.Under(workspace, p)
	if !inside {
		name = strings.TrimPrefix(p, "/")
	}
	section, err := newFile(p, name, info, content{size: info.Size()})
	return "diff --git " + section + "\n", err
}
