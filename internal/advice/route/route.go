// Package route tells an agent which tools and skills a task needs.
//
//   - It only advises: it calls no server, runs nothing that it finds, keeps no
//     skill's body and writes no host's settings.
//   - A tool that is switched off or absent is never recommended (TestAvailability).
//   - When a model cannot answer, rules do, and the reply says so and why (TestFallbackIsAnnounced).
//   - No setting or skill is read before a call needs it (TestSkillsAreReadOnlyWhenAskedFor).
package route

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/host"
)

// The values of decision_source.
const (
	fromModel = "model"
	fromRules = "rule_based_fallback"
)

// Limits on a caller's input.
const (
	maxQuery = 32_000
	maxNames = 1_000
	maxName  = 300
)

type inputError struct{ error }

// IsBadInput reports whether err is a fault in the caller's arguments or the user's settings.
func IsBadInput(err error) bool { return errors.As(err, new(inputError)) }

func badf(format string, args ...any) error { return inputError{fmt.Errorf(format, args...)} }

// Config says what a Router routes for.
type Config struct {
	Engines *engine.Set
	Places  host.Places
	// Cwd is the working folder, in Places.Project.
	Cwd string
	// ConfigDir holds the user's routing.yaml and .env.
	ConfigDir string
	// Blind says that the caller is on another machine, so the servers and skills here are not its own.
	Blind bool
}

// A Router keeps what it has read until Refresh. It is safe for concurrent use.
type Router struct {
	Config

	mu      sync.Mutex
	catalog *catalog
	servers *configured
	skills  []Skill
}

// New does no I/O.
func New(c Config) *Router { return &Router{Config: c} }

// EngineSet returns the engines as routing sees them, .env files included.
func (r *Router) EngineSet() *engine.Set { return r.Engines.ForRouting(r.Cwd, r.ConfigDir) }

func (r *Router) load() (*catalog, *configured, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.catalog == nil {
		c, err := loadCatalog(filepath.Join(r.ConfigDir, "routing.yaml"))
		if err != nil {
			return nil, nil, inputError{err}
		}
		if r.catalog, r.servers = c, (&configured{}); !r.Blind {
			r.servers = readServers(r.Places, r.Cwd)
		}
	}
	return r.catalog, r.servers, nil
}

func (r *Router) loadSkills() []Skill {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.skills == nil && !r.Blind {
		r.skills = readSkills(skillRoots(r.Places, r.Cwd))
	}
	return r.skills
}

// Task is what every scoring call takes.
type Task struct {
	Query   string       `json:"user_query"`
	Context *TaskContext `json:"context,omitempty"`
	Backend string       `json:"backend,omitempty"`
}

// TaskContext is what the caller knows about its own set-up.
type TaskContext struct {
	// Servers, unless nil, overrides the hosts' settings.
	Servers []string `json:"available_mcp_servers,omitempty"`
}

func (t Task) task() Task { return t }

// SendsTo returns where the task would be sent, or "" if it stays on this machine.
func (r *Router) SendsTo(t Task) string {
	e, err := r.EngineSet().Select(t.Backend)
	if err != nil {
		return ""
	}
	return e.Traits().Remote
}

// Origin says how a reply's scores came about.
type Origin struct {
	DecisionSource string        `json:"decision_source"`
	Engine         string        `json:"engine"`
	ModelUsed      string        `json:"model_used,omitempty"`
	Usage          *engine.Usage `json:"usage,omitempty"`
	Warnings       []string      `json:"warnings"`
}

// A scorer gives scores from 0 to 1 for one task.
type scorer interface {
	capabilities(context.Context) (map[string]float64, error)
	tools(context.Context, []Entry) ([]float64, error)
	skills(context.Context, []Entry) ([]float64, error)
	report(*Origin)
}

// call is one checked task with everything that applies to it.
type call struct {
	settings
	set            *engine.Set
	query, backend string
	all            []Entry
	warnings       []string
}

func (r *Router) begin(t Task, seen []SeenTool) (*call, error) {
	if strings.TrimSpace(t.Query) == "" {
		return nil, badf("user_query is blank: describe the task")
	}
	if n := utf8.RuneCountInString(t.Query); n > maxQuery {
		return nil, badf("user_query has %d characters, over the limit of %d", n, maxQuery)
	}
	backend, err := engine.ParseName(t.Backend)
	if err != nil {
		return nil, inputError{err}
	}
	var offered []string
	if t.Context != nil {
		offered = t.Context.Servers
	}
	if err := checkNames("available_mcp_servers", offered); err != nil {
		return nil, err
	}
	catalog, servers, err := r.load()
	if err != nil {
		return nil, err
	}
	c := &call{set: r.EngineSet(), query: t.Query, backend: backend, all: catalog.entries(servers, seen, offered)}
	if c.settings, err = catalog.withVariables(c.set.Setting); err != nil {
		return nil, inputError{err}
	}
	c.warnings = warningsAbout(c.all, servers)
	return c, nil
}

func checkNames(what string, names []string) error {
	invalid := func(name string) bool { return strings.TrimSpace(name) == "" || len(name) > maxName }
	if len(names) > maxNames || slices.ContainsFunc(names, invalid) {
		return badf("%s takes at most %d names, none blank or over the limit of %d bytes", what, maxNames, maxName)
	}
	return nil
}

func warningsAbout(entries []Entry, servers *configured) []string {
	warnings, off := append([]string{}, servers.problems...), 0
	for _, e := range entries {
		if e.Availability == Disabled {
			off++
		}
	}
	if off*100 > len(entries)*70 {
		warnings = append(warnings, fmt.Sprintf("%d of the catalog's %d tools are disabled, over 70%%, so there is little to recommend", off, len(entries)))
	}
	return warnings
}

func (c *call) usable() []Entry {
	return slices.DeleteFunc(slices.Clone(c.all), func(e Entry) bool { return !e.usable() })
}

// score runs work with the chosen engine. If that engine fails, it starts again
// with the embedded one, and then with word matching alone.
func (c *call) score(work func(scorer) error) (Origin, error) {
	o := Origin{Warnings: c.warnings}
	rules := newRuleScorer(c, c.set.Matcher())
	scorers := []scorer{rules, newRuleScorer(c, c.set.Lexical())}
	switch e, err := c.set.Select(c.backend); {
	case err != nil:
		o.Warnings = append(o.Warnings, "fell back to text matching: "+err.Error())
	case e.Traits().Name != engine.Embedded:
		scorers = slices.Insert(scorers, 0, scorer(&modelScorer{call: c, engine: e, rules: rules}))
	case c.backend == "" && c.set.Setting("INTERLOCK_ENGINE") == "":
		o.Warnings = append(o.Warnings, "fell back to text matching: no decision model is set up; "+
			"run 'interlock engine setup laya', or set SYSTEMONE_ENDPOINT and SYSTEMONE_API_KEY")
	}
	var err error
	for _, s := range scorers {
		if err = work(s); !errors.As(err, new(*engine.Error)) {
			s.report(&o)
			break
		}
		o.Warnings = addNew(o.Warnings, "fell back to text matching: "+err.Error())
	}
	return o, err
}
