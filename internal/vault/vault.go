// Package vault keeps a workspace before each step, sees what the step did, and puts it back.
//
// All of it rests on one operation, a look: compare the workspace with how it was last seen,
// copy what is new, and record the differences as changes of whichever step was running.
// [Vault.Keep] is a look before a step and [Vault.See] a look after it. So:
//
//   - What a step could change is durably kept before it is released, or the step says what
//     was not, and why. An older copy never stands in for it (TestAMissedStepIsNotPassedOff).
//   - Looking writes nothing in the workspace, follows no link, opens no special file and runs
//     nothing that a repository configures (TestKeepingChangesNothing).
//   - An undo touches only what the step changed, costs no newer work, and is itself a kept
//     step (TestUndoAgainstTheTruth).
//   - The vault stays within its size, and what a step destroyed goes last (TestQuota).
//
// docs/undo.md says what is covered. Paths are absolute, with forward slashes.
package vault

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/gitdir"
	"github.com/interlock/interlock/policy"
)

// What the vault records. Package catalog describes each.
type (
	// A Step is one released action, an undo, or the time between two steps.
	Step = catalog.Step
	// A Change is one difference that a step made, to a file or a ref.
	Change = catalog.Change
	// A Version is what was at a path at one moment.
	Version = catalog.Version
)

// The files and folders in the vault, and in each workspace's folder there.
const (
	workspacePrefix = "w-"
	markersFolder   = "steps"     // an empty file for each step whose outcome is awaited
	announcedFile   = "announced" // is there once the person knows of the vault
	prunedFile      = "pruned"    // its time is that of the last pruning

	rootFile    = "root" // holds the workspace's path
	catalogFile = "catalog.db"
	damagedFile = "damaged.db" // a catalog that was set aside
	objectsDir  = "git"
	heldFile    = "held" // holds the size of the object files that are not shared with a repository
	fullFile    = "full" // its time is when room was last sought in vain
	tempDir     = "tmp"
)

// A Vault is the folder of copies, under one policy. It holds no open file.
type Vault struct {
	dir      string
	env      assess.Env
	policy   *policy.Policy
	excluded *pathset.Set
	roomless bool // it may copy nothing
}

// New returns the vault in dir, without touching any file. Of env it uses the home,
// temporary and gate's folders.
func New(dir string, env assess.Env, p *policy.Policy) *Vault {
	return &Vault{dir: filepath.ToSlash(dir), env: env, policy: p, excluded: pathset.New(p.Undo.Exclude)}
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func (v *Vault) folderOf(root string) string { return v.dir + "/" + workspacePrefix + digest(root) }

// Has reports whether the vault has anything of the workspace at root.
func (v *Vault) Has(root string) bool { return exists(v.folderOf(root) + "/" + rootFile) }

// FirstToAsk reports true to the first caller for the vault in dir, and false ever after.
func FirstToAsk(dir string) bool {
	f, err := os.OpenFile(filepath.Join(dir, announcedFile), os.O_CREATE|os.O_EXCL, 0o600)
	return err == nil && f.Close() == nil
}

// Workspaces returns the roots of the workspaces that the vault has.
func (v *Vault) Workspaces() []string {
	var roots []string
	for _, dir := range v.folders() {
		if root, err := os.ReadFile(dir + "/" + rootFile); err == nil {
			roots = append(roots, string(root))
		}
	}
	slices.Sort(roots)
	return roots
}

func (v *Vault) folders() []string {
	entries, _ := os.ReadDir(v.dir)
	var dirs []string
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), workspacePrefix) {
			dirs = append(dirs, v.dir+"/"+e.Name())
		}
	}
	return dirs
}

// Root returns the workspace that a step in dir belongs to, where dir is a repository's root
// or a folder in no repository. An agent that goes into a nested clone, or into a subfolder
// of a project with no git, is still in the project. A linked worktree is a project of its own.
func (v *Vault) Root(dir string) string {
	root, inRepository := dir, exists(dir+"/.git")
	for above := path.Dir(dir); v.Scans(above) && above != path.Dir(above); above = path.Dir(above) {
		if !v.Has(above) || inRepository && !exists(above+"/.git") {
			continue
		}
		if r, ok := gitdir.At(root); ok && r.Linked() {
			break
		}
		root = above
	}
	return root
}

// Around returns the workspace that a person in dir means, and whether the vault has it.
// dir need not exist any more.
func (v *Vault) Around(dir string) (root string, found bool) {
	root = v.Root(dir)
	for above := root; ; above = path.Dir(above) {
		if v.Has(above) {
			return above, true
		}
		if above == path.Dir(above) || exists(above+"/.git") {
			return root, false
		}
	}
}

// Scans reports whether dir may be looked at as a whole. A home, root, system or temporary
// folder is not: there, only the paths that an action names are kept.
func (v *Vault) Scans(dir string) bool {
	isTop := path.Dir(dir) == dir || path.Dir(dir) == "." || within(dir, v.env.Home)
	return !isTop && !slices.Contains(v.env.Temp, dir) && !v.in(policy.SetSystem, dir, "")
}

// in reports whether one of the policy's sets has p. Its patterns start from base.
func (v *Vault) in(set, p, base string) bool {
	return v.policy.In(set, policy.Path{Path: p, Home: v.env.Home, Workspace: base})
}

// within reports whether p is dir or lies in it.
func within(dir, p string) bool {
	rest, ok := strings.CutPrefix(p, strings.TrimSuffix(dir, "/"))
	return ok && dir != "" && (rest == "" || rest[0] == '/')
}

func withinAny(dirs []string, p string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, p) })
}

// Relative returns p as it is named from root, or p itself if it lies elsewhere.
func Relative(root, p string) string {
	switch {
	case p == root:
		return "."
	case within(root, p):
		return p[len(strings.TrimSuffix(root, "/"))+1:]
	}
	return p
}

func child(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

func exists(p string) bool {
	_, err := os.Lstat(p)
	return err == nil
}
