package http

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/pattern/loopback"
)

// access decides who may talk to the server.
type access struct {
	tokens     [][sha256.Size]byte // digests, so that comparing takes equal time at any length
	hosts      []string
	origins    []string
	anyAddress bool // the listener is beyond loopback
	cert       *x509.Certificate
}

func newAccess(o Options, tokens []string, anyAddress bool, config *tls.Config) access {
	a := access{anyAddress: anyAddress, hosts: []string{hostName(o.Addr)}}
	for _, token := range tokens {
		a.tokens = append(a.tokens, sha256.Sum256([]byte(token)))
	}
	for _, host := range o.AllowHosts {
		a.hosts = append(a.hosts, hostName(host))
	}
	for _, origin := range o.AllowOrigins {
		a.origins = append(a.origins, strings.ToLower(strings.TrimRight(origin, "/")))
	}
	if anyAddress {
		if name, err := os.Hostname(); err == nil {
			a.hosts = append(a.hosts, hostName(name))
		}
		if config != nil {
			a.cert = config.Certificates[0].Leaf
		}
	}
	return a
}

// knownHost reports whether the client meant this server. A page that rebinds
// its own domain to our address still sends that domain as Host.
func (a *access) knownHost(host string) bool {
	name := hostName(host)
	if loopback.Is(name) || name != "" && slices.Contains(a.hosts, name) {
		return true
	}
	if _, err := netip.ParseAddr(name); err == nil {
		return a.anyAddress
	}
	return a.cert != nil && a.cert.VerifyHostname(name) == nil
}

// check refuses requests that a web page made without the operator's consent.
func (a *access) check(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !a.knownHost(r.Host) {
			http.Error(w, fmt.Sprintf("this server does not answer to the host name %q (--allow-host)", r.Host), http.StatusForbidden)
			return
		}
		switch origin := r.Header.Get("Origin"); {
		case origin == "":
		case slices.Contains(a.origins, strings.ToLower(origin)):
			h := w.Header()
			h.Set("Access-Control-Allow-Origin", origin)
			h.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate")
			h.Set("Vary", "Origin")
			if r.Method == http.MethodOptions {
				h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
				h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
				w.WriteHeader(http.StatusNoContent)
				return
			}
		case !sameOrigin(origin, r.Host):
			http.Error(w, fmt.Sprintf("pages from %q may not call this server (--allow-origin)", origin), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func sameOrigin(origin, host string) bool {
	u, err := url.Parse(origin)
	return err == nil && strings.EqualFold(u.Host, host)
}

// authorize requires a bearer token, if any is configured, and keeps it from
// the handler so that it cannot be passed on.
func (a *access) authorize(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(a.tokens) > 0 && !a.validToken(r.Header.Get("Authorization")) {
			w.Header().Set("Connection", "close") // so the answer does not wait for the body
			w.Header().Set("WWW-Authenticate", `Bearer realm="interlock"`)
			http.Error(w, "send a valid token as `Authorization: Bearer TOKEN`", http.StatusUnauthorized)
			return
		}
		r.Header.Del("Authorization")
		next.ServeHTTP(w, r)
	})
}

func (a *access) validToken(header string) bool {
	scheme, token, _ := strings.Cut(header, " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	match := 0
	for _, want := range a.tokens {
		match |= subtle.ConstantTimeCompare(given[:], want[:])
	}
	return match == 1 && strings.EqualFold(scheme, "Bearer")
}
