package install

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/pattern/loopback"
)

// A wrapped server's headers become variables with this prefix, so that no token shows in a
// process list.
const headerVariable = "INTERLOCK_HEADER_"

// remoteObstacle says why the proxy cannot stand in for the host at a remote server.
func remoteObstacle(e *edit, s host.Server) error {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return e.Has(s.At.To(key)) })
	}
	words := s.File.Spelling()
	address, _ := url.Parse(s.URL)
	local := address != nil && loopback.Is(address.Hostname())
	switch {
	case s.URL == "":
		return errors.New("it has neither a command nor a URL")
	case s.Type == "sse" || s.Type == "ws" || strings.HasSuffix(strings.TrimSuffix(s.URL, "/"), "/sse"),
		words.StreamURL != "" && s.Type == "" && has("url"):
		return errors.New("it does not use Streamable HTTP")
	case has("oauth", "auth", "authProviderType", "headersHelper", words.Env):
		return errors.New("the host itself signs in to it")
	case len(e.Keys(s.At.To(words.Headers))) == 0 && !has(words.Bearer, words.EnvHeaders) && !local:
		return errors.New("it has no credentials in the settings, so it may rely on the host's OAuth login")
	}
	return nil
}

// wrapRemote turns a remote entry into a local one that runs the proxy. Keys are renamed where
// they stand, so that unwrapRemote restores their order.
func wrapRemote(e *edit, s host.Server, proxy []string) {
	words := s.File.Spelling()
	argv := slices.Concat(proxy, []string{"--url", s.URL})
	headers := s.At.To(words.Headers)
	for i, name := range e.Keys(headers) {
		variable := headerVariable + strconv.Itoa(i+1)
		e.Rename(headers.To(name), variable)
		argv = append(argv, "--header-env", name+"="+variable)
	}
	if e.Has(headers) {
		e.Rename(headers, words.Env)
	}

	var passOn []string
	var variable string
	if e.Get(s.At.To(words.Bearer), &variable) {
		argv, passOn = append(argv, "--bearer-env", variable), append(passOn, variable)
	}
	for _, name := range e.Keys(s.At.To(words.EnvHeaders)) {
		e.Get(s.At.To(words.EnvHeaders, name), &variable)
		argv, passOn = append(argv, "--header-env", name+"="+variable), append(passOn, variable)
	}
	e.Delete(s.At.To(words.Bearer))
	e.Delete(s.At.To(words.EnvHeaders))
	if passOn != nil {
		e.Set(s.At.To(words.PassOn), passOn)
	}

	address := s.At.To("url")
	if !e.Has(address) {
		address = s.At.To(words.StreamURL)
	}
	e.Rename(address, "command")
	setCommand(e, s.File, s.At, argv)
	if s.Type != "" {
		e.Set(s.At.To("type"), words.LocalType)
	}
}

func unwrapRemote(e *edit, s host.Server) {
	words := s.File.Spelling()
	env := s.At.To(words.Env)
	pairs, bearers := flagValues(s.Command, "--header-env"), flagValues(s.Command, "--bearer-env")
	inherited := slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool { return strings.Contains(pair, "="+headerVariable) })
	if len(e.Keys(env)) != len(pairs)-len(inherited) || (words.PassOn == "" && len(inherited)+len(bearers) > 0) {
		e.notes = append(e.notes, strconv.Quote(s.Name)+" in "+s.File.Path+" was set up or changed by hand, and still runs the proxy.")
		return
	}

	address := "url"
	if words.StreamURL != "" && s.Type == "" {
		address = words.StreamURL
	}
	e.Delete(s.At.To("args"))
	e.Delete(s.At.To(words.PassOn))
	e.Set(s.At.To("command"), flagValues(s.Command, "--url")[0])
	e.Rename(s.At.To("command"), address)
	if s.Type != "" {
		e.Set(s.At.To("type"), words.RemoteType)
	}
	for _, variable := range bearers {
		e.Set(s.At.To(words.Bearer), variable)
	}
	for _, pair := range pairs {
		if name, variable, _ := strings.Cut(pair, "="); slices.Contains(inherited, pair) {
			e.Set(s.At.To(words.EnvHeaders, name), variable)
		} else {
			e.Rename(env.To(variable), name)
		}
	}
	if e.Has(env) {
		e.Rename(env, words.Headers)
	}
}
