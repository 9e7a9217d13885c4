// Package policy holds the rules that an assessment applies: their format, the
// built-in packs, and how a user's and a repository's files are laid over them.
//
// The package is pure: it is handed text and reaches no file, process, network,
// clock or random source (TestPurity in package assess). A file with a fault
// gives an error and no policy, so a broken policy never allows anything. A
// repository's file that has not been trusted can only make verdicts stricter
// (TestUntrustedRepositoryOnlyTightens).
package policy

//go:generate go run ./internal/gen

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy/internal/index"
)

// A Layer is the text of one policy file.
type Layer struct {
	// Name is the file's path. It appears in errors and not in the digest.
	Name string `json:"name"`
	Text string `json:"text"`
	// Repository marks a repository's file, as opposed to the user's.
	Repository bool `json:"repository,omitempty"`
	// Trusted says that the person has trusted this exact repository file.
	Trusted bool `json:"trusted,omitempty"`
}

// A Policy is the built-in packs with some layers over them. It is safe for
// concurrent use, and neither it nor what it returns may be changed.
type Policy struct {
	Change   Change
	Receipts Receipts
	Confirm  Confirm
	Scratch  Scratch
	Undo     Undo
	Ledger   Ledger

	layers       []Layer
	digest       string
	ignored      []string
	strict       bool
	scratchFiles int
	scratchBytes int
	branches     []string
	hide         []string
	allow        []Allow
	sets         []*pathSet

	// files holds the built-in packs, then the layers; unvouched, those not trusted.
	files, unvouched []*File
	// off holds the packs and rules that are switched off.
	off []string
	// index covers the layers.
	index    index.Index
	byEffect func() map[Effect][]*Rule
	regexes  sync.Map // of *Rule to *regexp.Regexp, compiled on first use
}

type pathSet struct {
	name string
	// layers are matched apart, so that an exception in one cannot undo the
	// patterns of a later one.
	layers   [][]string
	compiled func() []*pathset.Set
}

var defaultPolicy = sync.OnceValue(func() *Policy { return newMerge().finish() })

// Default returns the built-in packs alone.
func Default() *Policy { return defaultPolicy() }

// Load lays layers, in order, over the built-in packs. Its error is an *Error.
func Load(layers ...Layer) (*Policy, error) {
	if len(layers) == 0 {
		return Default(), nil
	}
	m := newMerge()
	for _, layer := range layers {
		f, d, err := parse(layer.Name, layer.Text)
		if err != nil {
			return nil, err
		}
		if fault := m.add(f, layer); fault != nil {
			return nil, d.locate(d.root, fault)
		}
	}
	return m.finish(), nil
}

// Packs returns the built-in packs.
func Packs() []File { return builtin }

// BuiltinDigest identifies the built-in packs of this release.
func BuiltinDigest() string { return builtinDigest }

func digest(layers []Layer) string {
	h := sha256.New()
	fmt.Fprintln(h, builtinDigest)
	for _, l := range layers {
		fmt.Fprintf(h, "%t %t %d\n%s", l.Repository, l.Trusted, len(l.Text), l.Text)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Digest is the SHA-256, in hex, of the built-in packs and the layers.
func (p *Policy) Digest() string { return p.digest }

// Layers returns what the policy was loaded from.
func (p *Policy) Layers() []Layer { return p.layers }

// Ignored names the settings of an untrusted repository file that were left
// out because they would loosen the policy.
func (p *Policy) Ignored() []string { return p.ignored }

// Allows returns the allow entries in force.
func (p *Policy) Allows() []Allow { return p.allow }

// ScratchLimits returns how many of its own files, of what total size, a
// conversation may throw away without confirmation if nothing is known of copies.
// What the vault keeps is bounded by [Policy.Scratch].
func (p *Policy) ScratchLimits() (files, bytes int) { return p.scratchFiles, p.scratchBytes }

// Hidden reports whether a tool is listed under hide.
func (p *Policy) Hidden(server, tool string) bool {
	return cmdline.AnyWildcard(p.hide, server+"/"+tool) || cmdline.AnyWildcard(p.hide, tool)
}

// ProtectsBranch reports whether a branch is listed under protect.
func (p *Policy) ProtectsBranch(name string) bool { return cmdline.AnyWildcard(p.branches, name) }

// ProtectsAnyBranch reports whether any branch is listed under protect.
func (p *Policy) ProtectsAnyBranch() bool { return len(p.branches) > 0 }

// Names of the sets of paths that the gate itself consults. Rules can use others.
const (
	SetSecret      = "secret"      // holds keys or passwords
	SetRebuildable = "rebuildable" // made by a tool, wherever git does not track it
	SetOutput      = "output"      // made by a tool, if git ignores it
	SetLive        = "live"        // changes by itself, as a database does; never rebuildable
	SetDisposable  = "disposable"  // outside the workspace, yet free to go: caches
	SetSystem      = "system"      // folders that no task needs to wipe
	SetGenerated   = "generated"   // does not count toward the size of a change
	SetProtected   = "protected"   // protect.paths
)

// A Path is a clean absolute path with forward slashes, and what is needed to
// match it against patterns.
type Path struct {
	Path string
	// Glob says that Path is a shell pattern; Tree, that all under it is meant.
	Glob, Tree bool
	// Home and Workspace are where "~/" and relative patterns start.
	Home, Workspace string
}

// In reports whether the named set holds path, or may hold a part of it.
func (p *Policy) In(set string, path Path) bool {
	for _, s := range p.sets {
		if s.name == set {
			return slices.ContainsFunc(s.compiled(), path.in)
		}
	}
	return false
}

func (p Path) in(s *pathset.Set) bool {
	return s.Holds(pathset.Target{Path: p.Path, Glob: p.Glob, Tree: p.Tree},
		pathset.Place{Home: p.Home, Workspace: p.Workspace})
}

// Matches reports whether path patterns hold the path.
func (p Path) Matches(patterns ...string) bool { return p.in(pathset.New(patterns)) }

func defaults() *Policy {
	return &Policy{
		Change: Change{
			ConfirmFiles: 8, LargeFiles: 16, BlockFiles: 32,
			ConfirmLines: 1000, BlockLines: 5000, MomentumLines: 400,
		},
		Receipts:     Receipts{Lifetime: 5 * time.Minute, ApprovedLifetime: time.Hour},
		Confirm:      Confirm{By: "caller", Hooks: "prompt", Kept: "ask"},
		Scratch:      Scratch{MaxLines: new(1000)},
		Undo:         defaultUndo(),
		scratchFiles: 10,
		scratchBytes: 128 << 10,
	}
}
