package route

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/interlock/interlock/internal/advice/engine"
)

//go:embed catalog.yaml
var builtinCatalog string

const maxCatalogBytes = 4 << 20

// connectedService is the capability behind every tool that the built-in catalog does not know.
const connectedService = "connected_service"

// Where an entry's description came from.
const (
	fromCatalog = "catalog"
	fromUser    = "user"
	fromServer  = "server" // only the server's name is known
	fromProxy   = "proxy"
)

// catalog is the content of catalog.yaml with the user's routing.yaml laid over it.
type catalog struct {
	DefaultThreshold float64          `yaml:"default_threshold"`
	RequiredAt       float64          `yaml:"required_at"`
	CapabilityGate   float64          `yaml:"capability_gate"`
	OptionalMargin   float64          `yaml:"optional_margin"`
	Categories       map[string]bands `yaml:"categories"`
	Capabilities     []capability     `yaml:"capabilities"`
	Tools            []Entry          `yaml:"tools"`
}

// bands overrides the global thresholds where it is set.
type bands struct {
	Threshold  *float64 `yaml:"threshold" json:"-"`
	RequiredAt *float64 `yaml:"required_at" json:"-"`
}

type capability struct {
	ID          string   `yaml:"id"`
	Description string   `yaml:"description"`
	Cues        []string `yaml:"cues"`
	Hints       []string `yaml:"hints"`
}

// An Entry is something that can be recommended: a tool, a whole server or a skill.
type Entry struct {
	ID           string   `yaml:"id" json:"tool_id"`
	Description  string   `yaml:"description" json:"description"`
	Category     string   `yaml:"category" json:"category,omitempty"`
	Capabilities []string `yaml:"capabilities" json:"capabilities,omitempty"`
	// Also lists capabilities for which the tool is a second choice.
	Also    []string `yaml:"also" json:"also,omitempty"`
	Builtin bool     `yaml:"builtin" json:"-"`
	// Servers are the names under which hosts may know the tool's server.
	Servers []string `yaml:"servers" json:"servers,omitempty"`
	// Aliases and Programs are the host tools and shell programs that count as using the tool.
	Aliases  []string `yaml:"aliases" json:"-"`
	Programs []string `yaml:"programs" json:"-"`
	bands    `yaml:",inline"`

	Source       string `yaml:"-" json:"source"`
	Availability string `yaml:"-" json:"availability"`
	Reason       string `yaml:"-" json:"reason"`
}

// loadCatalog reads the built-in catalog and the user's file at path, which need not exist.
func loadCatalog(path string) (*catalog, error) {
	c := &catalog{}
	if err := c.overlay(builtinCatalog, fromCatalog); err != nil {
		return nil, fmt.Errorf("built-in catalog: %w", err)
	}
	text, err := engine.ReadText(path, maxCatalogBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err != nil {
		return nil, err
	}
	if err := c.overlay(text, fromUser); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// overlay applies one file. An entry with a known id changes only the fields that it sets.
func (c *catalog) overlay(text, source string) error {
	layer := *c
	layer.Categories, layer.Capabilities, layer.Tools = nil, nil, nil
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&layer); err != nil && !errors.Is(err, io.EOF) {
		return plainly(err)
	}
	var next *yaml.Node
	err := decoder.Decode(&next)
	if restIsEmpty := errors.Is(err, io.EOF) || err == nil && next.Content[0].Tag == "!!null"; !restIsEmpty {
		return errors.New("it has a second document after ---; put everything in one")
	}
	capabilities, tools := layer.Capabilities, layer.Tools
	for name, old := range c.Categories {
		if layer.Categories == nil {
			layer.Categories = map[string]bands{}
		}
		layer.Categories[name] = layer.Categories[name].or(old)
	}
	layer.Capabilities, layer.Tools = c.Capabilities, c.Tools
	*c = layer
	for _, add := range capabilities {
		if i := c.capabilityIndex(add.ID); i >= 0 {
			old := c.Capabilities[i]
			c.Capabilities[i] = capability{add.ID, cmp.Or(add.Description, old.Description), append(old.Cues, add.Cues...), append(old.Hints, add.Hints...)}
		} else {
			c.Capabilities = append(c.Capabilities, add)
		}
	}
	for _, add := range tools {
		if i := slices.IndexFunc(c.Tools, func(e Entry) bool { return e.ID == add.ID }); i >= 0 {
			c.Tools[i].extend(add)
		} else {
			add.Source = source
			c.Tools = append(c.Tools, add)
		}
	}
	return c.check()
}

// plainly rewords the YAML decoder's complaints, which name Go's types.
func plainly(err error) error {
	mistakes, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return fmt.Errorf("not valid YAML (indent with spaces, and leave out any Markdown fence): %s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	var lines []string
	for _, mistake := range mistakes.Errors {
		line, what, _ := strings.Cut(mistake, ": ")
		if key, _, unknown := strings.Cut(strings.TrimPrefix(what, "field "), " not found in type "); unknown {
			what = fmt.Sprintf("there is no key %q here", key)
		} else if at := strings.LastIndex(what, " into "); at >= 0 {
			switch goType := what[at+len(" into "):]; {
			case strings.HasPrefix(goType, "[]"):
				what = "expected a list"
			case goType == "float64":
				what = "expected a number, without quotes"
			case goType == "bool":
				what = "expected true or false"
			case goType == "string":
				what = "expected text"
			default:
				what = "expected keys with values, as in key: value"
			}
		}
		lines = append(lines, line+": "+what)
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (e *Entry) extend(add Entry) {
	e.Description, e.Category = cmp.Or(add.Description, e.Description), cmp.Or(add.Category, e.Category)
	e.Builtin, e.bands = e.Builtin || add.Builtin, add.or(e.bands)
	e.Capabilities, e.Also = append(e.Capabilities, add.Capabilities...), append(e.Also, add.Also...)
	e.Servers, e.Aliases, e.Programs = append(e.Servers, add.Servers...), append(e.Aliases, add.Aliases...), append(e.Programs, add.Programs...)
}

func (b bands) or(other bands) bands {
	return bands{cmp.Or(b.Threshold, other.Threshold), cmp.Or(b.RequiredAt, other.RequiredAt)}
}

func (c *catalog) capabilityIndex(id string) int {
	return slices.IndexFunc(c.Capabilities, func(have capability) bool { return have.ID == id })
}

func (c *catalog) check() error {
	var errs []error
	fraction := func(name string, v *float64) {
		if v != nil && !isFraction(*v) {
			errs = append(errs, fmt.Errorf("%s must be from 0 to 1, not %v", name, *v))
		}
	}
	described := func(kind, id, description string) {
		if strings.TrimSpace(id) == "" || strings.TrimSpace(description) == "" {
			errs = append(errs, fmt.Errorf("%s %q needs an id and a description", kind, id))
		}
	}
	fraction("default_threshold", &c.DefaultThreshold)
	fraction("required_at", &c.RequiredAt)
	fraction("capability_gate", &c.CapabilityGate)
	fraction("optional_margin", &c.OptionalMargin)
	for _, name := range slices.Sorted(maps.Keys(c.Categories)) {
		fraction(name+": threshold", c.Categories[name].Threshold)
		fraction(name+": required_at", c.Categories[name].RequiredAt)
	}
	for _, have := range c.Capabilities {
		described("capability", have.ID, have.Description)
	}
	for _, e := range c.Tools {
		described("tool", e.ID, e.Description)
		fraction(e.ID+": threshold", e.Threshold)
		fraction(e.ID+": required_at", e.RequiredAt)
		for _, id := range slices.Concat(e.Capabilities, e.Also) {
			if c.capabilityIndex(id) < 0 {
				errs = append(errs, fmt.Errorf("tool %q names the capability %q, which is not defined under capabilities", e.ID, id))
			}
		}
	}
	return errors.Join(errs...)
}

func isFraction(v float64) bool { return v >= 0 && v <= 1 }

// settings is a catalog under the SYSTEMONE_* variables of one call.
type settings struct {
	catalog
	maxQuestions int
}

func (c *catalog) withVariables(get func(string) string) (settings, error) {
	s := settings{catalog: *c, maxQuestions: 64}
	for name, field := range map[string]*float64{"SYSTEMONE_DEFAULT_THRESHOLD": &s.DefaultThreshold, "SYSTEMONE_REQUIRED_AT": &s.RequiredAt} {
		if text := get(name); text != "" {
			v, err := strconv.ParseFloat(text, 64)
			if err != nil || !isFraction(v) {
				return s, fmt.Errorf("%s must be a number from 0 to 1, such as 0.8", name)
			}
			*field = v
		}
	}
	if text := get("SYSTEMONE_MAX_QUESTIONS"); text != "" {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > 1000 {
			return s, errors.New("SYSTEMONE_MAX_QUESTIONS must be a whole number from 1 to 1000")
		}
		s.maxQuestions = n
	}
	return s, nil
}
