package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/interlock/interlock/internal/pattern/loopback"
)

const (
	// layaMaxOptions is far under the server's limit: options share a small
	// token budget, and the model's choices degrade past about this many.
	layaMaxOptions = 20
	// customModel is the name under which the server is given LayaSetup.Checkpoint.
	customModel = "custom"
)

// LayaSetup says which laya-serve to use. The zero value is a private one with the published checkpoints.
type LayaSetup struct {
	// URL is a server that somebody else runs.
	URL string `json:"url,omitempty"`
	// Checkpoint is a folder of weights for the private server.
	Checkpoint string `json:"checkpoint,omitempty"`
}

func (s *Set) layaPath(name string) string { return filepath.Join(s.Dir, Laya, name) }

func (s *Set) laya() (Engine, error) {
	setup := LayaSetup{URL: s.env("INTERLOCK_LAYA_URL")}
	if setup.URL == "" {
		data, err := os.ReadFile(s.layaPath("setup.json"))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w: run 'interlock engine setup laya', or set INTERLOCK_LAYA_URL to a running laya-serve", errNotSetUp)
		}
		if err = cmp.Or(err, json.Unmarshal(data, &setup)); err != nil {
			return nil, fmt.Errorf("%s is unreadable (%w); run 'interlock engine setup laya' again", s.layaPath("setup.json"), err)
		}
	}
	return s.layaFor(setup, startLimit)
}

func (s *Set) layaFor(setup LayaSetup, patience time.Duration) (Engine, error) {
	if setup.URL == "" {
		return &privateLaya{s, setup, patience}, nil
	}
	return s.layaClient(setup.URL, s.env("LAYA_API_KEY"), s.env("LAYA_MODEL"))
}

func (s *Set) layaClient(base, key, model string) (*client, error) {
	u, err := endpointAt("the laya-serve address", base)
	if err != nil {
		return nil, err
	}
	timeout, err := s.timeout(2 * time.Minute) // a CPU takes up to half a second a question
	if err != nil {
		return nil, err
	}
	traits := Traits{Name: Laya, MaxOptions: layaMaxOptions}
	if !loopback.Is(u.Hostname()) {
		traits.Remote = public(u)
	}
	return &client{traits, u, key, model, timeout, sleep}, nil
}

// privateLaya is the laya-serve that interlock installed, started on demand.
type privateLaya struct {
	set      *Set
	setup    LayaSetup
	patience time.Duration
}

func (p *privateLaya) Traits() Traits { return Traits{Name: Laya, MaxOptions: layaMaxOptions} }

func (p *privateLaya) Ask(ctx context.Context, r Request) (Response, error) {
	server, err := p.connect(ctx)
	if err != nil {
		return Response{}, cmp.Or[error](ctx.Err(), &Error{Laya, err.Error()})
	}
	model := p.set.env("LAYA_MODEL")
	if server.Checkpoint != "" {
		model = customModel
	}
	c, err := p.set.layaClient(server.url(), server.Key, model)
	if err != nil {
		return Response{}, &Error{Laya, err.Error()}
	}
	return c.Ask(ctx, r)
}
