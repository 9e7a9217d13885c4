// Package scratch knows which files are a conversation's own: absent or clean
// when it first touched them, and still as it left them.
//
// It follows a file through the calls that name it, noting its content before
// each and after. Any other change breaks that chain, so the package can fail
// to claim a conversation's file but does not claim one that holds a person's
// work from before or between its calls (TestOwnership in package gate).
package scratch

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/policy"
)

const (
	maxPaths    = 64      // followed for one call
	maxSize     = 1 << 20 // of a file that is followed
	maxVersions = 96
	idLength    = 20 // hex digits kept of an object id

	// absent stands for the content of a file that is not there.
	absent = "-"
)

// A Trail is what a conversation has done to one file, with nobody else in between.
type Trail struct {
	// Versions holds the ids that git would give to each content that the
	// conversation found there. If one is committed, all since is its own work.
	Versions []string
	// Left is the digest of the content that it left.
	Left string
}

// A Sighting is a file as it is at one moment.
type Sighting struct {
	Path string

	digest   string
	versions []string
	modified time.Time
}

// Before returns the files that an action is about to write, as they are now.
func Before(a assess.Action, d assess.Decision) []Sighting {
	if bringsBack(a) {
		return nil
	}
	var seen []Sighting
	for _, e := range d.Effects {
		if e.Kind != policy.Write && e.Kind != policy.Overwrite || len(seen) == maxPaths ||
			slices.Contains(e.Traits, policy.Unknown) || slices.Contains(e.Traits, policy.Remote) {
			continue
		}
		// The path is stored until the call ends, so it must hold no secret.
		path := facts.Resolve(e.Target)
		if path == "" || assess.Mask(path) != path || slices.ContainsFunc(seen, func(s Sighting) bool { return s.Path == path }) {
			continue
		}
		if s, ok := sight(path); ok {
			seen = append(seen, s)
		}
	}
	return seen
}

// bringsBack reports whether an action may put work that exists nowhere else
// into a file that it also writes: "mv notes.txt x; echo >> x".
func bringsBack(a assess.Action) bool {
	if a.Op == assess.OpPatch {
		return strings.Contains(a.Content, "*** Move to:")
	}
	text := strings.ToLower(a.Command)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return (r < 'a' || r > 'z') && r != '-' }) {
		switch word {
		case "mv", "move-item", "rename-item", "stash", "--remove-source-files", "--remove-files":
			return true
		}
	}
	return false
}

func sight(path string) (Sighting, bool) {
	info, err := os.Lstat(path)
	if err != nil {
		return Sighting{Path: path, digest: absent, versions: []string{absent}}, os.IsNotExist(err)
	}
	if !info.Mode().IsRegular() {
		return Sighting{}, false
	}
	data, err := facts.ReadFile(path, maxSize)
	if err != nil {
		return Sighting{}, false
	}
	sum := sha256.Sum256(data)
	s := Sighting{Path: path, digest: hex.EncodeToString(sum[:]), versions: objectIDs(data), modified: info.ModTime()}
	if bytes.Contains(data, []byte("\r\n")) { // git may keep it with LF
		s.versions = append(s.versions, objectIDs(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))...)
	}
	return s, true
}

// objectIDs returns git's id for data in each of its two formats.
func objectIDs(data []byte) []string {
	var ids []string
	for _, h := range []hash.Hash{sha1.New(), sha256.New()} {
		fmt.Fprintf(h, "blob %d\x00", len(data))
		h.Write(data)
		ids = append(ids, hex.EncodeToString(h.Sum(nil))[:idLength])
	}
	return ids
}

// Touch returns the trail of a file that is about to be written. It starts afresh
// unless the file is as the conversation left it.
func (t Trail) Touch(s Sighting) Trail {
	switch {
	case s.digest != t.Left || s.digest == absent:
		return Trail{Versions: s.versions, Left: s.digest}
	case slices.Contains(t.Versions, s.versions[0]):
		return t
	}
	t.Versions = slices.Concat(t.Versions, s.versions)
	if extra := len(t.Versions) - maxVersions; extra > 0 { // keep the first content and the latest
		t.Versions = slices.Delete(t.Versions, 4, 4+extra)
	}
	return t
}

// After returns the trails that a call, begun at the given time, leaves at path:
// that of the file, or those of the files in a folder that the call made.
func (t Trail) After(path string, began time.Time) map[string]Trail {
	trails := map[string]Trail{}
	visited := 0
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if visited++; err != nil || visited > 2*maxPaths || entry.IsDir() && t.Left != absent {
			return fs.SkipAll
		}
		if s, ok := sight(filepath.ToSlash(file)); ok && (s.digest == t.Left || writtenSince(s.modified, began)) {
			trails[s.Path] = Trail{Versions: t.Versions, Left: s.digest}
		}
		return nil
	})
	return trails
}

// writtenSince tells a file that was written from one that was moved into place.
func writtenSince(modified, began time.Time) bool {
	lag := 20 * time.Millisecond // of the clock that stamps files
	if modified.Nanosecond() == 0 {
		lag = 2 * time.Second
	}
	return modified.After(began.Add(-lag))
}

// Owns reports whether all that would be lost with item is the conversation's own.
func (t Trail) Owns(item assess.Item, base facts.Base) bool {
	digest, _, _ := strings.Cut(item.Digest, "+")
	found := func(id string) bool { return len(id) >= idLength && slices.Contains(t.Versions, id[:idLength]) }
	if digest == "" || digest != t.Left || item.Staged && item.Unstaged && !found(base.Index) {
		return false
	}
	return slices.Contains(t.Versions, absent) || item.Kind == assess.ItemEdit && found(base.Head)
}
