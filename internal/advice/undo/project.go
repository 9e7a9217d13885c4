// Package undo is what people and agents see of the vault: the commands changes, show, undo,
// restore and vault, and the MCP tools list_changes and undo_changes, are built from it.
//
//   - It starts no vault for a folder that has none.
//   - It leaves no workspace open when it returns, since every step there would wait.
//   - It works with a broken store or policy (TestUndoWorksWhenAllElseIsBroken).
//   - Only a person at a terminal gets a secret out of it (TestSecretsStayInTheVault).
package undo

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/policy"
)

// lockWait is how long to wait for a workspace that a step or another undo has open.
const lockWait = 30 * time.Second

// Options say who is asking, and from where.
type Options struct {
	Gate *gate.Gate
	// DataDir is --data-dir, if it was given.
	DataDir string
	// Cwd is the asker's folder, and Workspace the folder that they named, if any. Neither need exist.
	Cwd, Workspace string
	// Person says that a person at a terminal is asking, and Watched that the output goes
	// there too, so that it may hold secrets.
	Person, Watched bool
	// Agent says that the asker is known to be one.
	Agent bool
}

// A Project is one workspace, as seen by one asker.
type Project struct {
	vault.Place
	// PolicyFault is why a part of the policy is being done without.
	PolicyFault error

	opts   Options
	store  store.Config
	home   string
	policy *policy.Policy
	vault  *vault.Vault
}

// Find returns the workspace that the asker means. It writes nothing.
func Find(opts Options) (*Project, error) {
	cfg, err := store.Locate(opts.DataDir)
	if err != nil {
		return nil, err
	}
	if opts.DataDir != "" {
		opts.DataDir = cfg.Dirs.State
	}
	p := &Project{opts: opts, store: cfg}
	p.enter(opts.Cwd)
	p.Place = p.vault.Locate(opts.Cwd, opts.Workspace)
	p.enter(p.Root)
	return p, nil
}

// enter takes up the policy and the surroundings of a folder.
func (p *Project) enter(dir string) {
	if p.policy, p.PolicyFault = p.opts.Gate.Policy(dir); p.PolicyFault != nil {
		p.policy = p.whatIsLeftOfPolicy()
	}
	env := facts.Environment(dir, p.store.Dirs.State, p.store.Dirs.Config)
	p.home, p.vault = env.Home, vault.New(p.store.Dirs.Vault(), env, p.policy)
}

// whatIsLeftOfPolicy returns the person's own policy, or else the built-in one. That is told to
// drop nothing, since the person's may give the vault more room and time.
func (p *Project) whatIsLeftOfPolicy() *policy.Policy {
	if own, err := p.opts.Gate.Policy(p.store.Dirs.State); err == nil {
		return own
	}
	lenient, _ := policy.Load(policy.Layer{Text: "undo: {max_size: 1000TiB, keep_for: 5000w}"}) // which always loads
	return lenient
}

// in returns the same asker's view of another workspace.
func (p *Project) in(root string) *Project {
	other := *p
	other.Root, other.Base, other.Known, other.opts.Workspace = root, root, true, root
	other.enter(root)
	return &other
}

// others returns the vault's other workspaces.
func (p *Project) others() (projects []*Project) {
	for _, root := range p.vault.Workspaces() {
		if root != p.Root {
			projects = append(projects, p.in(root))
		}
	}
	return projects
}

// word spells a path as the asker would type it in a command.
func (p *Project) word(full string) string {
	name := vault.Relative(p.Base, full)
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "~") {
		name = "./" + name
	}
	return home.Quote(name)
}

// name spells a path for a list.
func (p *Project) name(full string) string { return vault.Relative(p.Root, full) }

// Command spells an interlock command that reaches this workspace from the asker's folder.
func (p *Project) Command(format string, args ...any) string {
	words := fmt.Sprintf(format, args...)
	if p.opts.Workspace != "" {
		words += " --workspace " + home.Quote(p.Root)
	}
	return home.Command(p.opts.DataDir, words)
}

func (p *Project) isSecret(file string) bool {
	return p.policy.In(policy.SetSecret, policy.Path{Path: file, Home: p.home, Workspace: p.Root})
}

func within(dir, p string) bool {
	_, ok := pathset.Under(dir, p)
	return ok
}

// open calls fn with the workspace open, as it was last seen.
func (p *Project) open(fn func(*vault.Workspace) error) error {
	if !p.Known {
		return p.noCopies()
	}
	w, err := p.vault.Open(p.Root, lockWait)
	if err == nil {
		defer w.Close()
		err = fn(w)
	}
	if errors.Is(err, catalog.ErrDamaged) {
		return fmt.Errorf("%w\nto see what is left of it, and have copies made again: %s", err, p.Command("vault verify"))
	}
	return err
}

// read is open, after a look that shows what a step which never reported has done. What is already
// recorded can be read even if the look fails, as on a full disk.
func (p *Project) read(ctx context.Context, fn func(*vault.Workspace) error) error {
	looked := false
	err := p.open(func(w *vault.Workspace) error {
		if looked = p.policy.Undo.On() && w.Look(ctx) == nil; !looked {
			return nil
		}
		return fn(w)
	})
	if err != nil || looked {
		return err
	}
	return p.open(fn)
}
