package assess

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/pattern/pathset"
)

const (
	shownNames = 3
	shownBytes = 160 // of one name or command
)

func (i Item) isFile() bool {
	return i.Kind != ItemCommit && i.Kind != ItemStash && i.Kind != ItemContent
}

// describe puts sorted items into words: counts, and the first few names.
func (r *run) describe(items []Item) string {
	var phrases []string
	for _, kind := range []ItemKind{ItemEdit, ItemUntracked, ItemIgnored, ItemUnversioned, ItemCommit, ItemStash} {
		var names []string
		n, added, removed := 0, 0, 0
		for _, item := range items {
			if item.Kind != kind {
				continue
			}
			n, added, removed = n+1, added+item.Added, removed+item.Removed
			switch {
			case item.isFile():
				names = append(names, r.short(item.Name))
			case kind == ItemCommit:
				names = append(names, strings.TrimSpace(fmt.Sprintf("%.7s %s", item.Digest, item.Name)))
			default:
				names = append(names, item.Name)
			}
		}
		if n > 0 {
			phrases = append(phrases, heading(kind, n, added, removed)+": "+list(names))
		}
	}
	return strings.Join(phrases, "; ")
}

func heading(kind ItemKind, n, added, removed int) string {
	switch kind {
	case ItemEdit:
		if added+removed == 0 {
			return "uncommitted edits in " + count(n, "file", "files")
		}
		return fmt.Sprintf("uncommitted edits in %s (+%d -%d)", count(n, "file", "files"), added, removed)
	case ItemUntracked:
		return count(n, "untracked file", "untracked files")
	case ItemIgnored:
		return count(n, "ignored file", "ignored files") + " that cannot be rebuilt"
	case ItemUnversioned:
		return count(n, "file", "files") + " in no repository"
	case ItemCommit:
		return count(n, "commit", "commits") + " kept nowhere else"
	}
	return count(n, "stash", "stashes")
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// list joins the first few different names.
func list(names []string) string {
	var shown []string
	for _, name := range names {
		if name = clip(name); name == "" || slices.Contains(shown, name) {
			continue
		}
		if len(shown) == shownNames {
			return strings.Join(shown, ", ") + ", ..."
		}
		shown = append(shown, name)
	}
	return strings.Join(shown, ", ")
}

// clip masks before it cuts: half a key is no longer recognised as one.
func clip(s string) string {
	if len(s) <= shownBytes {
		return s
	}
	if s = Mask(s); len(s) <= shownBytes {
		return s
	}
	end := shownBytes
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "..."
}

// short spells a path as a person in the workspace would.
func (r *run) short(path string) string {
	if rest, ok := pathset.Under(r.env.Workspace, path); ok && rest != "" && r.env.Workspace != "/" {
		return rest
	}
	if rest, ok := pathset.Under(r.env.Home, path); ok {
		return strings.TrimSuffix("~/"+rest, "/")
	}
	return path
}
