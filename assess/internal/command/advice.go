package command

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

const (
	// asideMark is in the name of a folder that advice puts things aside in: project.kept-1a2b.
	asideMark = ".kept-"
	// maxAdvised is how many paths a piece of advice spells out.
	maxAdvised = 6
)

// HowToKeep says how to keep what effects would lose, with a command that works in
// this repository as it is now. It stands for {keep} in a rule's text.
func HowToKeep(w *world.World, effects []Effect) string {
	var items []fact.Item
	for _, e := range effects {
		items = append(items, e.Stake...)
	}
	// What has been popped from a stash or taken out of a commit is in no place yet.
	items = slices.DeleteFunc(items, func(item fact.Item) bool { return !fact.IsFile(item) && item.Digest == "" })
	if len(items) == 0 {
		return "commit it, or copy it somewhere safe, first"
	}
	if effects[0].Kind == policy.Discard {
		if command := stashCommand(w, items); command != "" {
			return command
		}
	}
	if targets := deletedByName(w, effects); targets != nil {
		return "move it aside: " + asideCommand(w, "mv", targets, items)
	}
	return "put this before the command: " + asideCommand(w, "cp -Rp", toCopy(w, items), items) + " &&"
}

// stashCommand returns "" unless a stash would work, take all of items, and outlive the action.
func stashCommand(w *world.World, items []fact.Item) string {
	repository := items[0].Repository
	if slices.ContainsFunc(items, func(item fact.Item) bool {
		return item.Kind != fact.ItemEdit && item.Kind != fact.ItemUntracked || item.Hidden || item.Displaces || item.Repository != repository
	}) || w.StoreGoes(items[0]) {
		return ""
	}
	dir, git := w.Env.Workspace, "git"
	if repository != "" {
		dir, git = repository, "git -C "+spell(w, repository)
	}
	if w.Ask(fact.Need{Kind: fact.NeedStashable, Path: dir}).Missing {
		return ""
	}
	return git + " stash -u"
}

// deletedByName returns the targets of effects, if moving those away does all that deleting them would.
func deletedByName(w *world.World, effects []Effect) (targets []string) {
	for _, e := range effects {
		stays := func(item fact.Item) bool {
			return item.Name != e.Target && (!e.Has(policy.Recursive) || !world.Within(e.Target, placeOf(w, item)))
		}
		if e.Kind != policy.Delete || e.Glob || len(e.Stake) == 0 || e.Has(policy.Workspace) || slices.ContainsFunc(e.Stake, stays) {
			return nil
		}
		targets = append(targets, e.Target)
	}
	if slices.Sort(targets); !fitInOneFolder(slices.Compact(slices.Clone(targets))) {
		return nil
	}
	return slices.Compact(targets)
}

// placeOf returns the file that item is, or the repository that holds it.
func placeOf(w *world.World, item fact.Item) string {
	switch {
	case fact.IsFile(item):
		return item.Name
	case item.Repository != "":
		return item.Repository
	}
	return w.Env.Workspace
}

// toCopy returns a few paths that hold all of items: their own, or else folders around them.
func toCopy(w *world.World, items []fact.Item) []string {
	var paths []string
	for _, item := range items {
		paths = append(paths, placeOf(w, item))
	}
	for {
		slices.SortFunc(paths, func(a, b string) int { return strings.Compare(a+"/", b+"/") })
		var outer []string
		deepest := 0
		for _, p := range paths {
			if len(outer) == 0 || !world.Within(outer[len(outer)-1], p) {
				outer, deepest = append(outer, p), max(deepest, strings.Count(p, "/"))
			}
		}
		if paths = outer; fitInOneFolder(paths) || deepest <= 1 {
			return paths
		}
		for i, p := range paths {
			if strings.Count(p, "/") == deepest {
				paths[i] = path.Dir(p)
			}
		}
	}
}

func fitInOneFolder(paths []string) bool {
	if len(paths) > maxAdvised {
		return false
	}
	names := map[string]bool{}
	for _, p := range paths {
		names[strings.ToLower(path.Base(p))] = true
	}
	return len(names) == len(paths)
}

// asideCommand has a program put paths in a new folder beside the workspace, where git
// neither cleans nor commits them. What lies outside the workspace goes beside its own
// repository, or beside itself.
func asideCommand(w *world.World, program string, paths []string, items []fact.Item) string {
	beside := w.Env.Workspace
	if w.IsTop(beside) || !world.Within(beside, paths[0]) {
		beside = cmp.Or(items[0].Repository, paths[0])
	}
	state := sha256.New() // other work goes to another folder
	for _, item := range items {
		fmt.Fprintln(state, item.Name, item.Digest)
	}
	aside := spell(w, fmt.Sprintf("%s%s%.2x", beside, asideMark, state.Sum(nil)))
	words := []string{"mkdir -p", aside, "&&", program}
	for _, p := range paths {
		words = append(words, spell(w, p))
	}
	return strings.Join(append(words, aside), " ")
}

// isAside reports whether to is where advice would put from, and as private as that.
func isAside(from, to string) bool {
	beside, _, marked := strings.Cut(to, asideMark)
	return marked && world.Within(beside, from)
}

// spell writes a path as a word for a shell in the action's folder.
func spell(w *world.World, p string) string {
	for dir, up := w.Env.Cwd, "./"; len(up) <= len("./../../../"); dir, up = path.Dir(dir), up+"../" {
		if rest, ok := pathset.Under(dir, p); ok {
			p = path.Clean(up + rest)
			break
		}
	}
	if strings.HasPrefix(p, "-") {
		p = "./" + p
	}
	quoted, _ := syntax.Quote(p, syntax.LangBash) // it refuses only a NUL, which no path has
	return quoted
}
