package assess

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
)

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
			case fact.IsFile(item):
				names = append(names, r.world.Short(item.Name))
			case kind == ItemCommit:
				names = append(names, strings.TrimSpace(fmt.Sprintf("%.7s %s", item.Digest, item.Name)))
			default:
				names = append(names, item.Name)
			}
		}
		if n > 0 {
			phrases = append(phrases, heading(kind, n, added, removed)+": "+command.List(names))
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
