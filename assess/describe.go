package assess

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
)

// describe puts sorted items into words, with whose they are. The session's own come last.
func (r *run) describe(items []Item) string {
	var labels, phrases []string
	groups := map[string][]Item{}
	for _, own := range []bool{false, true} {
		for _, item := range items {
			if label := r.whose(item); (item.Own && label != "") == own {
				if groups[label] == nil {
					labels = append(labels, label)
				}
				groups[label] = append(groups[label], item)
			}
		}
	}
	for _, label := range labels {
		if described := r.describeKinds(groups[label], label); described != "" {
			phrases = append(phrases, described)
		}
	}
	return strings.Join(phrases, "; ")
}

// whose returns the words that follow an item's name, if the facts say whose it is.
func (r *run) whose(item Item) string {
	var owner string
	switch {
	case !r.world.Env.Observed:
		return ""
	case item.Own:
		owner = "this session's own"
	case item.Owner == OwnerPerson:
		owner = "the person's"
	case item.Owner == OwnerOther:
		owner = "another session's, " + item.Session
	case item.Owner == OwnerUncertain:
		owner = "uncertain whose"
	default:
		return ""
	}
	if item.Kept {
		return " (" + owner + "; kept)"
	}
	return " (" + owner + "; not kept)"
}

// describeKinds gives counts, and the first few names.
func (r *run) describeKinds(items []Item, label string) string {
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
			phrases = append(phrases, heading(kind, n, added, removed, label != "")+": "+command.List(names)+label)
		}
	}
	return strings.Join(phrases, "; ")
}

// heading avoids the word "kept" if a label follows, where that means in the vault.
func heading(kind ItemKind, n, added, removed int, labelled bool) string {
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
		if labelled {
			return count(n, "commit", "commits") + " on no other branch"
		}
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
