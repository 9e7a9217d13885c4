package engine

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	typeSafeURL     = "https://api.typesafe.ai/v1"
	openRouterURL   = "https://openrouter.ai/api/v1"
	typeSafeModel   = "jev-latest"
	maxKeyFile      = 64 << 10
	openRouterModel = "typesafe/jev-1.13"
)

// errNotSetUp marks an engine that "auto" passes over. Any other error means
// that the engine was set up wrongly, which must not go unnoticed.
var errNotSetUp = errors.New("not set up")

// jev has two families of settings, and each key stays with its own family's
// endpoint. Routing prefers SYSTEMONE_*; the decision tools prefer the other.
func (s *Set) jev() (*client, error) {
	first, second := s.typeSafe, s.systemOne
	if s.routing {
		first, second = second, first
	}
	c, err := first()
	if errors.Is(err, errNotSetUp) {
		c, err = second()
	}
	if errors.Is(err, errNotSetUp) {
		err = fmt.Errorf("%w: set TYPESAFE_API_KEY or OPENROUTER_API_KEY, or SYSTEMONE_ENDPOINT with SYSTEMONE_API_KEY", errNotSetUp)
	}
	return c, err
}

func (s *Set) typeSafe() (*client, error) {
	key := cmp.Or(s.env("TYPESAFE_API_KEY"), s.env("JEV_API_KEY"), s.keyFile("typesafe"), s.keyFile("jev"))
	base := cmp.Or(s.env("JEV_BASE_URL"), s.env("TYPESAFE_BASE_URL"))
	mayBeOpenRouter := base == "" || strings.Contains(base, "openrouter")
	if other := s.env("OPENROUTER_API_KEY"); key == "" && other != "" && mayBeOpenRouter {
		key, base = other, cmp.Or(base, openRouterURL)
	}
	if key == "" {
		return nil, errNotSetUp
	}
	u, err := endpointAt("JEV_BASE_URL or TYPESAFE_BASE_URL", cmp.Or(base, typeSafeURL))
	if err != nil {
		return nil, err
	}
	return s.newJev(u, key, cmp.Or(s.env("JEV_MODEL"), s.env("TYPESAFE_DEFAULT_MODEL")))
}

func (s *Set) systemOne() (*client, error) {
	endpoint, key := s.lookup("SYSTEMONE_ENDPOINT"), s.lookup("SYSTEMONE_API_KEY")
	if endpoint.fromProject && !key.fromProject && key.value != "" {
		return nil, errors.New("the project's .env names SYSTEMONE_ENDPOINT, and your own SYSTEMONE_API_KEY is not sent there; " +
			"if you trust that endpoint, set it where you set the key")
	}
	if endpoint.value == "" || key.value == "" {
		return nil, errNotSetUp
	}
	u, err := parseURL("SYSTEMONE_ENDPOINT", endpoint.value)
	if err != nil {
		return nil, err
	}
	return s.newJev(u, key.value, s.Setting("SYSTEMONE_MODEL"))
}

// newJev treats even a loopback endpoint as remote: it may be a tunnel or a relay.
func (s *Set) newJev(u *url.URL, key, model string) (*client, error) {
	if model == "" && u.Hostname() == "openrouter.ai" {
		model = openRouterModel
	}
	timeout, err := s.timeout(10 * time.Second)
	if err != nil {
		return nil, err
	}
	return &client{Traits{Jev, public(u), 255}, u, key, cmp.Or(model, typeSafeModel), timeout, sleep}, nil
}

func (s *Set) timeout(usual time.Duration) (time.Duration, error) {
	text := s.Setting("SYSTEMONE_TIMEOUT_MS")
	if text == "" {
		return usual, nil
	}
	ms, err := strconv.Atoi(text)
	if err != nil || ms < 1 || ms > 600_000 {
		return 0, errors.New("SYSTEMONE_TIMEOUT_MS must be a whole number from 1 to 600000")
	}
	return time.Duration(ms) * time.Millisecond, nil
}

func (s *Set) keyFile(vendor string) string {
	if s.Home == "" {
		return ""
	}
	key, _ := ReadText(filepath.Join(s.Home, ".config", vendor, "key"), maxKeyFile) // absent is usual
	return strings.TrimSpace(key)
}
