package vault

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/disk"
)

// How much a copy is worth. The least goes first, and the older before the newer.
type worth int

const (
	expired       worth = iota // older than undo.keep_for
	earlierBulk                // an earlier version of a large or rebuildable file
	presentBulk                // such a file as it is now
	earlierWork                // an earlier version of a small unsaved file
	presentWork                // such a file as it is now
	destroyedBulk              // what a step destroyed
	destroyedWork
)

// A claim is a reason to hold on to a content, or to one of git's object files.
type claim struct {
	worth worth
	at    time.Time
	// cost is the room that it takes besides what better claims share with it.
	cost int64
	// blobs are those that no better claim needs.
	blobs []catalog.ID
	file  string
}

func byValue(a, b *claim) int { return cmp.Or(cmp.Compare(a.worth, b.worth), a.at.Compare(b.at)) }

// claims forgets the steps that are too old, and returns a claim for everything that takes room.
func (w *Workspace) claims() ([]*claim, error) {
	steps, err := w.forgetOldSteps()
	if err != nil {
		return nil, err
	}
	type content struct {
		claim
		size int64
	}
	best := map[catalog.ID]*content{}
	add := func(v Version, earlier bool, destroyed bool, at time.Time) {
		if v.Gap != catalog.NoGap || !v.Kind.HasContent() || v.Has(catalog.InGit) {
			return
		}
		c := &content{claim{worth: worthOf(v, earlier, destroyed), at: at}, v.Size}
		if other := best[v.ID]; other == nil || byValue(&c.claim, &other.claim) > 0 {
			best[v.ID] = c
		}
	}
	var newest Step
	undone := map[int64]bool{}
	for _, s := range steps {
		undone[s.ID] = s.UndoneBy != 0
		if s.Changes > 0 && s.Kind != catalog.Between {
			newest = s
		}
	}
	err = w.catalog.EachChange(catalog.ChangeFilter{}, func(c Change) {
		add(c.Before, c.Step != newest.ID, c.Loss != "" && !undone[c.Step], c.Seen) // the last step is the likeliest to be undone
		add(c.After, true, false, c.Seen)
	})
	if err != nil {
		return nil, err
	}
	resting := time.Since(w.vault.lastUsed(w.dir)) > day
	if len(steps) > 0 {
		resting = time.Since(steps[len(steps)-1].Ended) > day && resting
	}
	err = w.editListings(func(_ string, e *catalog.Entry) { add(e.Version, resting, false, time.Unix(0, e.Modified)) })
	if err != nil {
		return nil, err
	}
	costs, err := w.catalog.Costs()
	if err != nil {
		return nil, err
	}

	ids := make([]catalog.ID, 0, len(best))
	for id := range best {
		ids = append(ids, id)
	}
	bestFirst := func(a, b catalog.ID) int { return byValue(&best[b].claim, &best[a].claim) }
	slices.SortFunc(ids, bestFirst)
	// Past their share, old versions of small files are bulk too, or in time they would leave a database no room.
	part := float64(fileSize(w.dir+"/"+catalogFile)) / float64(max(w.vault.Size(), 1))
	room := int64(part * float64(w.vault.share(historyShare)))
	for _, id := range ids {
		if c := best[id]; c.worth == earlierWork {
			if room -= c.size; room < 0 {
				c.worth = earlierBulk
			}
		}
	}
	slices.SortFunc(ids, bestFirst)
	claims := w.objectClaims()
	for _, id := range ids {
		c := best[id]
		parts, err := w.catalog.Parts(id, c.size)
		if err != nil {
			return nil, err
		}
		for _, blob := range append(parts, id) {
			if cost, unclaimed := costs[blob]; unclaimed {
				c.blobs, c.cost = append(c.blobs, blob), c.cost+cost
				delete(costs, blob)
			}
		}
		if len(c.blobs) > 0 {
			claims = append(claims, &c.claim)
		}
	}
	slices.Reverse(claims) // so that of two equal claims, the one that leans on the other goes first
	if len(costs) > 0 {
		unused := &claim{worth: expired}
		for id, cost := range costs {
			unused.blobs, unused.cost = append(unused.blobs, id), unused.cost+cost
		}
		claims = append(claims, unused)
	}
	return claims, nil
}

func worthOf(v Version, earlier, destroyed bool) worth {
	bulk := v.Size > smallFile || v.Has(catalog.Bulk)
	switch {
	case destroyed && bulk:
		return destroyedBulk
	case destroyed:
		return destroyedWork
	case bulk && earlier:
		return earlierBulk
	case bulk:
		return presentBulk
	case earlier:
		return earlierWork
	}
	return presentWork
}

// forgetOldSteps drops the steps that are older than undo.keep_for, or more than the vault has
// room to describe, with the listings that only they needed. It returns the rest.
func (w *Workspace) forgetOldSteps() ([]Step, error) {
	steps, err := w.catalog.Steps(catalog.StepFilter{})
	if err != nil {
		return nil, err
	}
	const describedShare, rowSize = 25, 400
	rows, first := int64(0), len(steps)
	for ; first > 0; first-- {
		s := steps[first-1]
		tooMany := rows*rowSize > w.vault.share(describedShare)
		if tooMany || time.Since(s.Ended) > w.vault.policy.Undo.KeepFor {
			if err := w.catalog.DropSteps(s.ID); err != nil {
				return nil, err
			}
			break
		}
		rows += 1 + int64(s.Changes)
	}
	steps = steps[first:]

	needed := []string{w.Root}
	repositories, err := w.catalog.Repositories()
	for _, r := range repositories {
		if r.Root == w.Root {
			needed = append(needed, r.GitDir, path.Dir(path.Dir(r.GitDir))+"/objects")
		}
	}
	for _, s := range steps {
		needed = append(needed, slices.DeleteFunc(slices.Clone(s.Named), func(p string) bool { return withinAny(needed, p) })...)
	}
	listings, listErr := w.catalog.Listings()
	for dir := range listings {
		holdsNeeded := slices.ContainsFunc(needed, func(p string) bool { return path.Dir(p) == dir })
		if err == nil && !holdsNeeded && !withinAny(needed, dir) {
			err = w.catalog.SaveListing(dir, nil)
		}
	}
	return steps, cmp.Or(err, listErr)
}

// objectClaims returns the claims of the object files that git no longer has, and notes the
// room that the mirrors take.
func (w *Workspace) objectClaims() []*claim {
	var claims []*claim
	var held int64
	const blockSize = 4096
	for _, m := range w.objects.Mirrors() {
		repositoryGone := !exists(m.Source)
		for _, file := range m.Files() {
			ours, err := disk.Stat(m.Dir + "/" + file)
			theirs, missing := disk.Stat(m.Source + "/" + file)
			if err != nil || missing == nil && theirs.Identity == ours.Identity {
				continue
			}
			size := (ours.Size + blockSize - 1) / blockSize * blockSize
			if held += size; missing == nil && time.Since(time.Unix(0, ours.Changed)) > day/2 {
				_ = os.Chtimes(m.Dir+"/"+file, time.Now(), time.Now())
			}
			if missing == nil || strings.HasSuffix(file, ".idx") { // an index goes with its pack
				continue
			}
			// Git's removal of its own link is the last thing that changed the file. A copy does not
			// notice that, so it is touched whenever its original is found to be there.
			c := &claim{worth: worthOf(Version{Size: size}, true, repositoryGone), at: time.Unix(0, ours.Changed), cost: size, file: m.Dir + "/" + file}
			if time.Since(c.at) > w.vault.policy.Undo.KeepFor {
				c.worth = expired
			}
			claims = append(claims, c)
		}
	}
	_ = home.WriteFile(w.dir+"/"+heldFile, strconv.AppendInt(nil, held, 10)) // it is counted again at the next pruning
	return claims
}
