package install

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/host"
)

// A wrapped server's headers become variables with this prefix, so that no token shows in a
// process list.
const headerVariable = "INTERLOCK_HEADER_"

// Codex's keys for credentials that it takes from its own environment.
const (
	codexBearer  = "bearer_token_env_var"
	codexHeaders = "env_http_headers"
	codexPassOn  = "env_vars"
)

// A spelling is how a host writes a remote server and a local one.
type spelling struct{ headers, env, remoteType, localType string }

func spellingOf(h host.Host) spelling {
	switch h {
	case host.Codex:
		return spelling{headers: "http_headers", env: "env"}
	case host.OpenCode:
		return spelling{"headers", "environment", "remote", "local"}
	default:
		return spelling{"headers", "env", "http", "stdio"}
	}
}

// remoteObstacle says why the proxy cannot stand in for the host at a remote server.
func remoteObstacle(e *edit, s host.Server) error {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return e.Has(s.At.To(key)) })
	}
	words := spellingOf(s.File.Host)
	switch {
	case s.URL == "":
		return errors.New("it has neither a command nor a URL")
	case s.Type == "sse" || s.Type == "ws" || strings.HasSuffix(strings.TrimSuffix(s.URL, "/"), "/sse"),
		s.File.Host == host.Gemini && s.Type == "" && has("url"):
		return errors.New("it does not use Streamable HTTP")
	case has("oauth", "auth", "authProviderType", "headersHelper", words.env):
		return errors.New("the host itself signs in to it")
	case len(e.Keys(s.At.To(words.headers))) == 0 && !has(codexBearer, codexHeaders) && !isLoopback(s.URL):
		return errors.New("it has no credentials in the settings, so it may rely on the host's OAuth login")
	}
	return nil
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || ip.IsLoopback()
}

// wrapRemote turns a remote entry into a local one that runs the proxy. Keys are renamed where
// they stand, so that unwrapRemote restores their order.
func wrapRemote(e *edit, s host.Server, proxy []string) {
	words := spellingOf(s.File.Host)
	argv := slices.Concat(proxy, []string{"--url", s.URL})
	headers := s.At.To(words.headers)
	for i, name := range e.Keys(headers) {
		variable := headerVariable + strconv.Itoa(i+1)
		e.Rename(headers.To(name), variable)
		argv = append(argv, "--header-env", name+"="+variable)
	}
	if e.Has(headers) {
		e.Rename(headers, words.env)
	}

	var passOn []string
	var variable string
	if e.Get(s.At.To(codexBearer), &variable) {
		argv, passOn = append(argv, "--bearer-env", variable), append(passOn, variable)
	}
	for _, name := range e.Keys(s.At.To(codexHeaders)) {
		e.Get(s.At.To(codexHeaders, name), &variable)
		argv, passOn = append(argv, "--header-env", name+"="+variable), append(passOn, variable)
	}
	e.Delete(s.At.To(codexBearer))
	e.Delete(s.At.To(codexHeaders))
	if passOn != nil {
		e.Set(s.At.To(codexPassOn), passOn)
	}

	address := s.At.To("url")
	if !e.Has(address) {
		address = s.At.To("httpUrl")
	}
	e.Rename(address, "command")
	setCommand(e, s.File, s.At, argv)
	if s.Type != "" {
		e.Set(s.At.To("type"), words.localType)
	}
}

func unwrapRemote(e *edit, s host.Server) {
	words := spellingOf(s.File.Host)
	env := s.At.To(words.env)
	pairs, bearers := flagValues(s.Command, "--header-env"), flagValues(s.Command, "--bearer-env")
	inherited := slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool { return strings.Contains(pair, "="+headerVariable) })
	if len(e.Keys(env)) != len(pairs)-len(inherited) || (s.File.Host != host.Codex && len(inherited)+len(bearers) > 0) {
		e.notes = append(e.notes, strconv.Quote(s.Name)+" in "+s.File.Path+" was set up or changed by hand, and still runs the proxy.")
		return
	}

	address := "url"
	if s.File.Host == host.Gemini && s.Type == "" {
		address = "httpUrl"
	}
	e.Delete(s.At.To("args"))
	e.Delete(s.At.To(codexPassOn))
	e.Set(s.At.To("command"), flagValues(s.Command, "--url")[0])
	e.Rename(s.At.To("command"), address)
	if s.Type != "" {
		e.Set(s.At.To("type"), words.remoteType)
	}
	for _, variable := range bearers {
		e.Set(s.At.To(codexBearer), variable)
	}
	for _, pair := range pairs {
		if name, variable, _ := strings.Cut(pair, "="); slices.Contains(inherited, pair) {
			e.Set(s.At.To(codexHeaders, name), variable)
		} else {
			e.Rename(env.To(variable), name)
		}
	}
	if e.Has(env) {
		e.Rename(env, words.headers)
	}
}
