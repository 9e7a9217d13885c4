package vault

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/vault/catalog"
)

// editListings shows edit every entry, with its folder, and saves the listings that it changes.
func (w *Workspace) editListings(edit func(dir string, e *catalog.Entry)) error {
	w.listings = nil
	listings, err := w.catalog.Listings()
	for dir, packed := range listings {
		l, changed := packed.Unpack(), false
		for i, before := range l.Entries {
			edit(dir, &l.Entries[i])
			changed = changed || l.Entries[i] != before
		}
		if changed && err == nil {
			err = w.catalog.SaveListing(dir, l.Pack())
		}
	}
	return err
}

// sweep deletes what the claims held. Wherever it is stopped, no listing or content leads to
// something that is gone.
func (w *Workspace) sweep(claims []*claim, deadline time.Time) error {
	blobs := map[catalog.ID]bool{}
	var files []string
	for _, c := range claims {
		for _, id := range c.blobs {
			blobs[id] = true
		}
		if c.file != "" {
			files = append(files, c.file)
		}
	}
	if err := w.dropObjectFiles(files); err != nil {
		return err
	}
	return w.dropBlobs(blobs, catalog.NoRoom, deadline)
}

// dropBlobs deletes blobs, and gives the files that had them the gap.
func (w *Workspace) dropBlobs(blobs map[catalog.ID]bool, gap catalog.Gap, deadline time.Time) error {
	if len(blobs) == 0 {
		return w.commit()
	}
	err := w.editListings(func(_ string, e *catalog.Entry) {
		if blobs[e.ID] && e.Gap == catalog.NoGap && !e.Has(catalog.InGit) {
			e.Gap = gap
		}
	})
	if err != nil {
		return err
	}
	order, err := w.catalog.Chunked()
	if err != nil {
		return err
	}
	order = slices.DeleteFunc(order, func(id catalog.ID) bool { return !blobs[id] })
	for id := range blobs {
		order = append(order, id)
	}
	for batch := range slices.Chunk(order, dropBatch) {
		for _, id := range batch {
			err = cmp.Or(err, w.catalog.Drop(id))
		}
		if err != nil {
			return err
		}
		if err := w.commit(); err != nil || time.Now().After(deadline) {
			return err
		}
	}
	return nil
}

// dropObjectFiles deletes files from the mirrors. What relied on them is copied at the next look.
func (w *Workspace) dropObjectFiles(files []string) error {
	if len(files) == 0 {
		return nil
	}
	w.objects.Close()
	// They are first only hidden from look-ups, so that the listings are right before any has gone.
	w.objects.Hide(files)
	err := w.editListings(func(_ string, e *catalog.Entry) {
		if e.Has(catalog.InGit) && e.Gap == catalog.NoGap && !w.objects.Has(e.ID) {
			e.Gap, e.Flags = catalog.Dropped, e.Flags&^catalog.InGit
		}
	})
	if err == nil {
		err = w.commit()
	}
	if w.objects.Close(); err != nil {
		return err
	}
	for _, file := range files {
		if pack, ok := strings.CutSuffix(file, ".pack"); ok {
			_ = os.Remove(pack + ".idx")
		}
		_ = os.Remove(file) // one that stays is counted, and tried again
	}
	w.objectClaims()
	return nil
}
