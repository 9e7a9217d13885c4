package http

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/interlock/interlock/internal/text/bounded"
	"github.com/interlock/interlock/internal/text/textfile"
)

// TokenVariable names the environment variable that holds the bearer token
// when no token file is given.
const TokenVariable = "INTERLOCK_HTTP_TOKEN"

const (
	defaultMaxBody  = 16 << 20
	defaultMaxConns = 1024
	defaultGrace    = 20 * time.Second
	maxTokenFile    = 1 << 20
	minTokenLength  = 16
)

// Options configure a Server. A zero limit takes its default.
type Options struct {
	Addr         string // PORT, :PORT (both on loopback) or HOST:PORT
	TokenFile    string
	TLSCert      string
	TLSKey       string
	AllowHosts   []string
	AllowOrigins []string
	MaxBody      int64
	MaxConns     int
	Grace        time.Duration // how long shutdown waits for running calls
	Remote       bool          // the files that actions name are not on this machine
}

// AddFlags binds the options to the flags that every HTTP command shares.
func (o *Options) AddFlags(f *pflag.FlagSet) {
	f.StringVar(&o.Addr, "http", "", "serve Streamable HTTP on `ADDR` (PORT alone means loopback) instead of stdio")
	f.StringVar(&o.TokenFile, "token-file", "", "`FILE` of bearer tokens, one a line (default $"+TokenVariable+"); required beyond loopback")
	f.StringVar(&o.TLSCert, "tls-cert", "", "PEM certificate chain `FILE`, to serve HTTPS")
	f.StringVar(&o.TLSKey, "tls-key", "", "PEM private key `FILE` for --tls-cert")
	f.StringSliceVar(&o.AllowHosts, "allow-host", nil, "another `NAME` by which clients reach this server")
	f.StringSliceVar(&o.AllowOrigins, "allow-origin", nil, "a web `ORIGIN` whose pages may call this server")
	f.Int64Var(&o.MaxBody, "max-body", defaultMaxBody, "largest request body, in `BYTES`")
	f.IntVar(&o.MaxConns, "max-conns", defaultMaxConns, "most connections open at once")
	f.DurationVar(&o.Grace, "grace", defaultGrace, "how long shutdown waits for running calls")
	f.BoolVar(&o.Remote, "remote", false, "the files that actions name are on another machine: never judge by this one's")
}

// CheckFlags refuses flags that would do nothing, so that a server is never taken to
// listen, or to want a token, when it does not.
func (o *Options) CheckFlags(f *pflag.FlagSet) error {
	for _, name := range []string{"http", "token-file", "tls-cert", "tls-key"} {
		if f.Changed(name) && f.Lookup(name).Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	for _, name := range []string{"token-file", "tls-cert", "tls-key", "allow-host", "allow-origin", "max-body", "max-conns", "max-sessions", "grace"} {
		if f.Changed(name) && o.Addr == "" {
			return fmt.Errorf("--%s goes with --http", name)
		}
	}
	return nil
}

// An OptionError reports options that the user must correct, as opposed to a
// failure to listen.
type OptionError struct{ Err error }

func (e *OptionError) Error() string { return e.Err.Error() }
func (e *OptionError) Unwrap() error { return e.Err }

// listenAddr completes o.Addr. A missing host means loopback, so that opening
// the server to the network always takes an explicit address.
func (o *Options) listenAddr() (*net.TCPAddr, error) {
	host, port, err := net.SplitHostPort(o.Addr)
	if err != nil {
		host, port = "", o.Addr
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, fmt.Errorf("--http %q is not an address: give PORT or HOST:PORT, such as 8750 or 0.0.0.0:8750", o.Addr)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("--http: %w", err)
	}
	return addr, nil
}

func (o *Options) validate() error {
	if o.MaxBody < 0 || o.MaxConns < 0 || o.Grace < 0 {
		return errors.New("--max-body, --max-conns and --grace cannot be negative")
	}
	if (o.TLSCert == "") != (o.TLSKey == "") {
		return errors.New("--tls-cert and --tls-key go together")
	}
	for _, origin := range o.AllowOrigins {
		u, err := url.Parse(origin)
		if err != nil || u.Scheme == "" || u.Host == "" || strings.Trim(u.Path, "/") != "" {
			return fmt.Errorf("--allow-origin %q is not an origin such as https://app.example.com", origin)
		}
	}
	for _, host := range o.AllowHosts {
		if host == "" || strings.ContainsAny(host, "/* ") {
			return fmt.Errorf("--allow-host %q is not a host name such as gate.example.com", host)
		}
	}
	return nil
}

// tokens returns the accepted bearer tokens. Several may be listed so that one
// can be rotated without an outage.
func (o *Options) tokens() ([]string, error) {
	source, text := "$"+TokenVariable, os.Getenv(TokenVariable)
	if o.TokenFile != "" {
		data, err := readTokenFile(o.TokenFile)
		if err != nil {
			return nil, fmt.Errorf("--token-file: %w", err)
		}
		source, text = o.TokenFile, textfile.Decode(data)
	}
	var tokens []string
	for i, line := range strings.Split(text, "\n") {
		token := strings.TrimSpace(line)
		if token == "" || token[0] == '#' {
			continue
		}
		if len(token) < minTokenLength || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return nil, fmt.Errorf("%s, line %d: a token is at least %d visible ASCII characters with no spaces; make one with `openssl rand -hex 32`", source, i+1, minTokenLength)
		}
		tokens = append(tokens, token)
	}
	if len(tokens) == 0 && (o.TokenFile != "" || text != "") {
		return nil, fmt.Errorf("%s holds no token", source)
	}
	return tokens, nil
}

// readTokenFile also takes a pipe, as from --token-file <(pass show gate).
func readTokenFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return bounded.Read(path, f, maxTokenFile)
}

// hostName reduces a Host header or flag value to its lower-case name.
func hostName(hostport string) string {
	if host, _, err := net.SplitHostPort(hostport); err == nil {
		hostport = host
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(hostport, "[]"), "."))
}
