package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/policyfile"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/bounded"
	"github.com/interlock/interlock/internal/text/textfile"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
)

const cachedPolicies = 16

// Policy returns the policy in force for actions in the folder cwd: the built-in
// packs, then the user's file, then the workspace's. The files are read on every
// use, so an edit takes effect at once.
func (g *Gate) Policy(cwd string) (*policy.Policy, error) {
	env := g.environment(cwd, g.opts.Blind)
	p, err := g.loadPolicy(&env)
	if err != nil {
		return nil, err
	}
	return p.Policy, nil
}

// Trust records that a person trusts a repository's layer, from [policy.Policy.Layers],
// to loosen the policy. Trust covers that exact text in that file, in any of the repository's
// worktrees, on this machine.
func (g *Gate) Trust(ctx context.Context, layer policy.Layer) error {
	if !layer.Repository {
		return errors.New("only a repository's policy needs to be trusted")
	}
	e := ledger.Entry{Event: ledger.PolicyTrusted, Digest: ledger.Digest([]byte(layer.Text)), By: ByTerminal.Who(), How: string(ByTerminal)}
	note := detail.Note{User: account(), Path: layer.Name}.Encode()
	err := g.write(ctx, func(tx *store.Tx) error {
		_, err := tx.Append(e, note)
		return err
	})
	if err != nil {
		return err
	}
	return touch(g.trustMarker(inMainFolder(layer, facts.Environment(filepath.Dir(layer.Name)))))
}

// trustMarker is the file whose presence says that layer is trusted. It is not in
// the store, so that Check can see it without opening one.
func (g *Gate) trustMarker(layer policy.Layer) string {
	return filepath.Join(g.cfg.Dirs.Trusted(), ledger.Digest([]byte(layer.Name+"\x00"+layer.Text)))
}

// inMainFolder returns a linked worktree's layer as if it were in the repository's main folder.
func inMainFolder(layer policy.Layer, env assess.Env) policy.Layer {
	if env.MainFolder != "" {
		layer.Name = filepath.Join(env.MainFolder, filepath.Base(layer.Name))
	}
	return layer
}

func (g *Gate) trusts(layer policy.Layer, env assess.Env) bool {
	_, err := os.Stat(g.trustMarker(inMainFolder(layer, env)))
	if err != nil && env.MainFolder != "" { // format 1 kept a worktree's trust under its own name
		_, err = os.Stat(g.trustMarker(layer))
	}
	return err == nil
}

// loadPolicy also notes in env whether the workspace's file is trusted.
func (g *Gate) loadPolicy(env *assess.Env) (*loadedPolicy, error) {
	layers, err := appendLayer(nil, policy.Layer{Name: g.cfg.Dirs.Policy()})
	if err == nil {
		layers, err = appendProjects(layers, env)
	}
	others := len(layers)
	if err == nil && env.Workspace != "" && !env.Blind {
		layers, err = appendLayer(layers, policy.Layer{Name: home.ProjectPolicy(env.Workspace), Repository: true})
	}
	if err != nil {
		return nil, err
	}
	if last := len(layers) - 1; last >= others {
		env.TrustedPolicy = g.trusts(layers[last], *env)
		layers[last].Trusted = env.TrustedPolicy
	}
	return g.policies.load(layers)
}

// appendLayer reads the layer's file, if there is one.
func appendLayer(layers []policy.Layer, layer policy.Layer) ([]policy.Layer, error) {
	data, err := bounded.ReadFile(layer.Name, policyfile.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return layers, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	layer.Text = textfile.Decode(data)
	return append(layers, layer), nil
}

// A loadedPolicy is a policy with the form in which the store keeps it.
type loadedPolicy struct {
	*policy.Policy
	stored func() (digest string, body []byte)
}

// A policyCache saves a long-lived gate from parsing the same text again.
type policyCache struct {
	mu     sync.Mutex
	recent []*loadedPolicy
}

func (c *policyCache) load(layers []policy.Layer) (*loadedPolicy, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.recent {
		if slices.Equal(p.Layers(), layers) {
			return p, nil
		}
	}
	p, err := policy.Load(layers...)
	if err != nil {
		return nil, err
	}
	loaded := &loadedPolicy{p, sync.OnceValues(func() (string, []byte) {
		body := detail.EncodePolicy(p)
		return ledger.Digest(body), body
	})}
	c.recent = slices.Insert(c.recent[:min(len(c.recent), cachedPolicies-1)], 0, loaded)
	return loaded, nil
}
