package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// Config says where engines keep their files and find their settings.
type Config struct {
	// Dir holds whatever "engine setup" installs.
	Dir string
	// Home is the user's home folder, where key files are looked for.
	Home   string
	Getenv func(string) string
	// Supervisor is a command line that calls SuperviseLaya on the same Dir.
	Supervisor []string
}

// A Set finds the engines. It reads settings on each use, so a running server
// sees an engine as soon as it is set up. It is safe for concurrent use.
type Set struct {
	Config
	*shared
	routing bool
	dotenv  map[string]setting
}

// shared is what outlives one use of a Set.
type shared struct {
	matcher, lexical Matcher
	lastErrors       sync.Map // engine name to the text of its last call's error, "" if it answered
}

// NewSet does no I/O.
func NewSet(c Config) *Set {
	s := &Set{Config: c, shared: &shared{}}
	s.matcher.modelDir = s.ModelDir()
	return s
}

// Names lists the engines in the order that "auto" tries them.
func Names() []string { return []string{Laya, Jev, Embedded} }

// ParseName checks an engine's name as a caller wrote it. It gives "" for "auto".
func ParseName(name string) (string, error) {
	switch lower := strings.ToLower(strings.TrimSpace(name)); lower {
	case "", "auto":
		return "", nil
	case "typesafe":
		return Jev, nil
	case Laya, Jev, Embedded:
		return lower, nil
	}
	return "", fmt.Errorf("unknown backend %q: choose auto, laya, jev or embedded", name)
}

// Select returns the named engine. With "" or "auto" it returns the one in
// INTERLOCK_ENGINE, or else the first that is set up. It contacts nothing.
func (s *Set) Select(name string) (Engine, error) {
	name, err := ParseName(name)
	if err != nil {
		return nil, &Error{"engine", err.Error()}
	}
	if name == "" {
		if name, err = ParseName(s.env("INTERLOCK_ENGINE")); err != nil {
			return nil, &Error{"INTERLOCK_ENGINE", err.Error()}
		}
	}
	var e Engine
	for _, candidate := range Names() {
		if name != "" && candidate != name {
			continue
		}
		if e, err = s.open(candidate); err == nil {
			break
		}
		if name != "" || !errors.Is(err, errNotSetUp) {
			return nil, &Error{candidate, err.Error()}
		}
	}
	return observed{e, s.shared}, nil
}

func (s *Set) open(name string) (Engine, error) {
	switch name {
	case Laya:
		return s.laya()
	case Jev:
		return s.jev()
	}
	return &s.matcher, nil
}

// Matcher returns the embedded engine.
func (s *Set) Matcher() *Matcher { return &s.matcher }

// Lexical returns the embedded engine as it is without its model.
func (s *Set) Lexical() *Matcher { return &s.lexical }

// observed remembers how an engine's last call went.
type observed struct {
	Engine
	*shared
}

func (o observed) Ask(ctx context.Context, r Request) (Response, error) {
	res, err := o.Engine.Ask(ctx, r)
	if failure, ok := errors.AsType[*Error](err); ok && o.Traits().Name != Embedded {
		o.lastErrors.Store(o.Traits().Name, failure.Reason)
	} else if err == nil {
		o.lastErrors.Store(o.Traits().Name, "")
	}
	return res, err
}

// Status describes one engine.
type Status struct {
	Name string `json:"name"`
	// Available says that the engine is set up and that its last call, if any, did not fail.
	Available bool `json:"available"`
	// Verified says that its last call in this process was answered.
	Verified bool   `json:"verified"`
	Kind     string `json:"kind"`
	Cost     string `json:"cost"`
	BaseURL  string `json:"baseUrl,omitempty"`
	Model    string `json:"model,omitempty"`
	Note     string `json:"note"`
	// Broken says that the engine is set up, but wrongly or without answering.
	Broken bool `json:"-"`
}

// Statuses describes every engine, contacting none.
func (s *Set) Statuses() []Status {
	var all []Status
	for _, name := range Names() {
		st := Status{Name: name, Kind: "local", Cost: "free", Note: "set up, not yet contacted; test it with: interlock engine status --check"}
		if name == Jev {
			st.Kind, st.Cost, st.BaseURL, st.Model = "remote", "billed per call", typeSafeURL, typeSafeModel
		}
		e, err := s.open(name)
		last, called := s.lastErrors.Load(name)
		switch {
		case err != nil:
			st.Note, st.Broken = err.Error(), !errors.Is(err, errNotSetUp)
		case called && last != "":
			st.Note, st.Broken = fmt.Sprint("its last call failed: ", last), true
		case called:
			st.Available, st.Verified, st.Note = true, true, "answered its last call"
		default:
			st.Available = true
		}
		if c, ok := e.(*client); ok && c != nil {
			st.BaseURL, st.Model = strings.TrimSuffix(public(c.url), "/systemone"), c.model
			if c.traits.Remote != "" {
				st.Kind = "remote"
			}
		}
		if name == Embedded && !st.Broken {
			st.Model, st.Note = s.matcher.describe()
		}
		all = append(all, st)
	}
	return all
}

// Check asks the named engine a small fixed question. Statuses then reflects the outcome.
func (s *Set) Check(ctx context.Context, name string) error {
	e, err := s.Select(name)
	if err != nil {
		return err
	}
	if err = probe(ctx, e); err != nil {
		failure, _ := errors.AsType[*Error](err)
		s.lastErrors.Store(e.Traits().Name, cmp.Or(failure, &Error{Reason: err.Error()}).Reason)
	}
	return err
}

func probe(ctx context.Context, e Engine) error {
	_, err := e.Ask(ctx, Request{State: Labelled("state", "The kettle is boiling."), Questions: []Question{{
		Name: "check", Kind: Choice, Instructions: "How is the water?", Options: []Option{{"hot", "hot"}, {"cold", "cold"}},
	}}})
	return err
}
