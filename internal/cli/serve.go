package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/decide"
	"github.com/interlock/interlock/internal/advice/matrix/lab"
	"github.com/interlock/interlock/internal/advice/memory"
	"github.com/interlock/interlock/internal/advice/route"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/advice/undo"
	httpdoor "github.com/interlock/interlock/internal/door/http"
	mcpdoor "github.com/interlock/interlock/internal/door/mcp"
)

// toolSets are the values of --tools.
const toolSets = "gate,undo,matrix,memory,decide,route"

// A service is the serve command with its flags.
type service struct {
	*app
	sets   []string
	hooked bool
	http   httpdoor.Options
}

func serveCommand(a *app) *cobra.Command {
	s := service{app: a}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Offer the gate and the other tools to an MCP client",
		Long: `Speak MCP on standard input and output, or over HTTP. This is also what interlock
does when it has no arguments and its input is not a terminal.

These tools are advisory: the agent chooses to ask. To have every step checked,
run 'interlock install'.`,
		Example: `  In a client's mcp.json:
    {"mcpServers": {"interlock": {"command": "interlock", "args": ["serve"]}}}

  interlock serve --tools gate          only assess, detect_triggers, plan and followup
  interlock serve --http 8700           on http://127.0.0.1:8700/mcp`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.serve(cmd) },
	}
	cmd.Flags().StringSliceVar(&s.sets, "tools", strings.Split(toolSets, ","), "the `SETS` of tools to offer")
	cmd.Flags().BoolVar(&s.hooked, "hooked", false, "the host's hook already checks each step: do not ask the agent to assess them")
	s.http.AddFlags(cmd.Flags())
	return cmd
}

func (s *service) tools() (tools []tool.Tool, err error) {
	if len(s.sets) == 0 {
		return nil, usagef("--tools needs one or more of %s", toolSets)
	}
	for i, set := range s.sets {
		s.sets[i] = strings.ToLower(strings.TrimSpace(set))
	}
	for _, set := range slices.Compact(slices.Sorted(slices.Values(s.sets))) {
		switch set {
		case "gate":
			tools = append(tools, mcpdoor.GateTools()...)
		case "undo":
			tools = append(tools, undo.Tools(s.dataDir)...)
		case "matrix":
			tools = append(tools, lab.Tools()...)
		case "memory":
			tools = append(tools, memory.Tools()...)
		case "decide":
			tools = append(tools, decide.Tools(s.engines)...)
		case "route":
			tools = append(tools, route.Tools(s.routing)...)
		default:
			return nil, usagef("--tools: there is no set %q; the sets are %s", set, toolSets)
		}
	}
	return tools, nil
}

func (s *service) serve(cmd *cobra.Command) (err error) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A client that goes away must not kill us before the store is closed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	if err := s.http.CheckFlags(cmd.Flags()); err != nil {
		return usagef("%w", err)
	}
	tools, err := s.tools()
	if err != nil {
		return err
	}

	gateOpts := gate.Options{DataDir: s.dataDir, Blind: s.http.Remote}
	var listener *httpdoor.Server
	if s.http.Addr != "" {
		if listener, err = listenHTTP(s.http, &gateOpts); err != nil {
			return err
		}
		defer listener.Close()
		gateOpts.Blind = listener.Remote()
	}
	tuneCollector(listener != nil)
	g, err := gate.New(gateOpts)
	if err == nil {
		defer func() { err = cmp.Or(err, g.Close()) }()
		err = g.Ready(ctx)
	}
	if err != nil {
		return giveUp(cmd, exitUsage, err, mcpdoor.StoreFailure(err))
	}

	opts := tool.Options{Gate: g, OverHTTP: listener != nil, Instructions: mcpdoor.Instructions(slices.Contains(s.sets, "gate"), s.hooked)}
	if !gateOpts.Blind {
		opts.Folders = os.Getenv("WORKSPACE_FOLDER_PATHS") // Cursor sets it
		if opts.Cwd, err = os.Getwd(); err != nil {
			return err
		}
	}
	return s.listen(ctx, cmd, listener, opts, tools)
}

// giveUp says why the server ends: clients read the last line, and people the first.
func giveUp(cmd *cobra.Command, status int, cause error, payload string) error {
	fmt.Fprintf(cmd.ErrOrStderr(), "interlock: %v\n%s\n", cause, payload)
	return exitWith(status)
}

// tuneCollector trades memory against time. The heap is so small that, by default,
// collecting it takes a fifth of a busy HTTP server's time. A server on stdio is
// mostly idle, and there is one for each open editor, so there memory comes first.
func tuneCollector(overHTTP bool) {
	switch {
	case os.Getenv("GOGC") != "":
	case overHTTP:
		debug.SetGCPercent(400)
	default:
		debug.SetGCPercent(90)
	}
}

func (s *service) listen(ctx context.Context, cmd *cobra.Command, listener *httpdoor.Server, opts tool.Options, tools []tool.Tool) error {
	server, err := mcpdoor.New(opts, tools)
	if err != nil {
		return err
	}
	if listener == nil {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			fmt.Fprintln(cmd.ErrOrStderr(), "interlock: waiting for an MCP client on standard input; press Ctrl-C to stop")
		}
		if err := mcpdoor.ServeLines(ctx, server, cmd.InOrStdin(), cmd.OutOrStdout()); err != nil {
			return giveUp(cmd, exitFailure, err, mcpdoor.InternalFailure(err))
		}
		return nil
	}
	p, err := opts.Gate.Policy(opts.Cwd)
	if err != nil {
		return gateError(err)
	}
	return listener.Serve(ctx, httpdoor.Service{
		MCP: mcpdoor.Handler(server, p.Confirm.HTTPElicitation), Health: opts.Gate.Ready, Log: cmd.ErrOrStderr(),
	})
}
