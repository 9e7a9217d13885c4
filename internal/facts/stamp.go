package facts

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

// stampOf stands in for the digest of a file that is too much to read. Like a
// digest, it is empty for a file that changes by itself.
func (l *look) stampOf(p string, info fs.FileInfo) string {
	if l.in(policy.SetLive, p, l.env.Workspace) {
		return ""
	}
	return fmt.Sprintf("%d@%d", info.Size(), info.ModTime().UnixNano())
}

// stampUnlisted gives a fact that has run into a bound a digest of all that it was about.
func (l *look) stampUnlisted(ctx context.Context, f *assess.Fact, err error) {
	bounds := []error{errTime, errItems, errEntries, errRepositories, errOutput, errDiff}
	if f.Digest != "" || !slices.ContainsFunc(bounds, func(bound error) bool { return errors.Is(err, bound) }) {
		return
	}
	var dir string
	switch f.Need.Kind {
	case assess.NeedHoldings:
		dir = cmp.Or(f.Real, fixedPart(f.Need.Path))
	case assess.NeedStatus, assess.NeedChange:
		dir = f.Real
	default:
		return
	}
	if _, known := l.stamps[dir]; !known {
		l.stamps[dir] = l.stampTree(ctx, dir)
	}
	if f.Digest = l.stamps[dir]; f.Digest == "" {
		f.Failed += ", and an approval will not notice later changes there"
	}
}

// fixedPart returns the folder in which a shell pattern starts to match.
func fixedPart(pattern string) string {
	for {
		if literal, wild := unescape(pattern); !wild {
			return strings.TrimSuffix(literal, "/") + "/"
		}
		pattern = parent(pattern)
	}
}

// stampTree digests the names and stamps of the files under dir, less git's records
// and what can be rebuilt. It returns "" if time runs out.
func (l *look) stampTree(ctx context.Context, dir string) string {
	digest := sha256.New()
	err := filepath.WalkDir(dir, func(name string, e fs.DirEntry, unreadable error) error {
		p := filepath.ToSlash(name)
		switch {
		case unreadable != nil:
		case name != dir && (e.Name() == ".git" || l.in(policy.SetRebuildable, p, l.env.Workspace)):
			if e.IsDir() {
				return fs.SkipDir
			}
		case !e.IsDir():
			if info, err := e.Info(); err == nil {
				fmt.Fprintf(digest, "%s\x00%s\x00", p, l.stampOf(p, info))
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return ""
	}
	return hex.EncodeToString(digest.Sum(nil))
}
