package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	httpdoor "github.com/interlock/interlock/internal/door/http"
	"github.com/interlock/interlock/internal/door/proxy"
	"github.com/interlock/interlock/internal/text/display"
)

type proxyFlags struct {
	name, url, bearerEnv, cwd string
	headerEnv                 []string
	timeout                   time.Duration
	maxSessions               int
	http                      httpdoor.Options
}

func proxyCommand(a *app) *cobra.Command {
	var f proxyFlags
	cmd := &cobra.Command{
		Use:   "proxy [--name NAME] (-- SERVER... | --url URL)",
		Short: "Put the gate in front of another MCP server",
		Long: `Stands between an MCP client and a server. Each tool call is judged and recorded before
the server sees it, and a risky one waits for a person. Everything else passes as it came.`,
		Example: `  interlock proxy --name files -- npx -y @modelcontextprotocol/server-filesystem ~/project
  interlock proxy --name github --url https://api.githubcopilot.com/mcp/ --bearer-env GITHUB_TOKEN
  interlock proxy --name db --http 8750 --token-file tokens -- ./db-server`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.http.CheckFlags(cmd.Flags()); err != nil {
				return usagef("%w", err)
			}
			config, err := f.config(args)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("remote") {
				config.Elsewhere = f.http.Remote
			}
			return f.run(cmd.Context(), a, config)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&f.name, "name", "", "the server's `NAME` in policy, pins and the log (default: from its command or host)")
	flags.StringVar(&f.url, "url", "", "`URL` of a Streamable HTTP server, instead of a command")
	flags.StringArrayVar(&f.headerEnv, "header-env", nil, "send --url a header whose value is in the environment, as `HEADER=VARIABLE`")
	flags.StringVar(&f.bearerEnv, "bearer-env", "", "send --url the bearer token in this environment `VARIABLE`")
	flags.StringVar(&f.cwd, "cwd", ".", "the `DIR` that calls are judged in: the workspace, and where relative paths start")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "how long the server may stay silent about a request; 0 for ever")
	flags.IntVar(&f.maxSessions, "max-sessions", 128, "most HTTP sessions at once; each has its own server process")
	f.http.AddFlags(flags)
	return cmd
}

// config checks the flags that say which server to stand in front of.
func (f *proxyFlags) config(command []string) (c proxy.Config, err error) {
	c = proxy.Config{Timeout: f.timeout, Log: os.Stderr}
	switch {
	case (f.url == "") == (len(command) == 0):
		return c, usagef("give the server either as a command after --, or as --url\nsee 'interlock proxy --help'")
	case f.timeout < 0 || f.maxSessions < 1:
		return c, usagef("--timeout cannot be negative, and --max-sessions is at least 1")
	case f.url != "":
		c.URL, err = url.Parse(f.url)
		if err != nil || c.URL.Host == "" || !slices.Contains([]string{"http", "https"}, c.URL.Scheme) {
			return c, usagef("--url must be an http:// or https:// address")
		}
		c.Name, c.SendsTo = cmp.Or(f.name, c.URL.Host), proxy.Destination(c.URL)
		if c.Header, err = f.headers(); err != nil {
			return c, err
		}
	case f.bearerEnv != "" || f.headerEnv != nil:
		return c, usagef("--bearer-env and --header-env go with --url; a command inherits the environment")
	default:
		if _, err := exec.LookPath(command[0]); err != nil {
			return c, usagef("cannot start the server: %w", err)
		}
		c.Name, c.Command = cmp.Or(f.name, proxy.DefaultName(command)), command
		// Some servers have a tool that prints their environment.
		c.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
			return strings.HasPrefix(v, httpdoor.TokenVariable+"=") || strings.HasPrefix(v, "INTERLOCK_DB=")
		})
	}
	switch {
	case !proxy.ValidName(c.Name):
		return c, usagef("--name is at most 128 bytes, with no control characters")
	case strings.EqualFold(c.Name, "interlock"):
		return c, usagef("the name %q is kept for interlock's own tools; give another with --name", c.Name)
	}
	// Paths in a call are the server's, wherever its client is.
	c.Elsewhere = c.URL != nil || proxy.RunsElsewhere(command)
	cwd, err := filepath.Abs(f.cwd)
	if err != nil || !isFolder(cwd) {
		return c, usagef("--cwd: %s is not a folder", cmp.Or(cwd, f.cwd))
	}
	c.Cwd = filepath.ToSlash(cwd)
	return c, nil
}

// headers reads the upstream's headers from the environment. No error shows a
// value, nor a name that may be a value given by mistake.
func (f *proxyFlags) headers() (http.Header, error) {
	h := http.Header{}
	add := func(header, prefix, variable string) error {
		value := strings.TrimSpace(os.Getenv(variable))
		switch {
		case value == "" && variable == strings.ToUpper(variable) && !strings.Contains(variable, " "):
			return usagef("the %s header comes from $%s, which is not set", header, assess.Mask(variable))
		case value == "":
			return usagef("the variable for the %s header is not set; give the name of an environment variable, not its value", header)
		case strings.ContainsFunc(value, unicode.IsControl):
			return usagef("$%s holds a control character, which a header cannot", variable)
		}
		h.Add(header, prefix+value)
		return nil
	}
	for _, pair := range f.headerEnv {
		header, variable, _ := strings.Cut(pair, "=")
		badName := header == "" || strings.ContainsFunc(header, func(r rune) bool { return r <= ' ' || r == ':' || r > '~' })
		if badName || variable == "" {
			return nil, usagef("--header-env takes HEADER=VARIABLE, such as X-Api-Key=MY_API_KEY")
		}
		if err := add(header, "", variable); err != nil {
			return nil, err
		}
	}
	if f.bearerEnv != "" {
		return h, add("Authorization", "Bearer ", f.bearerEnv)
	}
	return h, nil
}

func (f *proxyFlags) run(ctx context.Context, a *app, c proxy.Config) (err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A client that stops reading must not kill the proxy before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	opts := gate.Options{DataDir: a.dataDir}
	var server *httpdoor.Server
	if f.http.Addr != "" {
		if server, err = listenHTTP(f.http, &opts); err != nil {
			return err
		}
		defer server.Close()
	}
	if c.Gate, err = gate.New(opts); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Gate.Close()) }()
	c.DataDir = a.dataDir
	// The proxy starts all the same: the fault can be mended, or the gate paused, while it runs.
	_, policyErr := c.Gate.Policy(c.Cwd)
	if err := cmp.Or(policyErr, c.Gate.Ready(ctx)); err != nil {
		fmt.Fprintf(c.Log, "interlock: every call will be refused until this is mended:\n%s\n", display.Block(assess.Mask(err.Error()), "  "))
	}

	if server == nil {
		return proxy.New(c).ServeStdio(ctx, os.Stdin, os.Stdout)
	}
	handler := proxy.New(c).Handler(f.maxSessions)
	defer handler.Close()
	return server.Serve(ctx, httpdoor.Service{MCP: handler, Health: c.Gate.Ready, Log: os.Stderr})
}
