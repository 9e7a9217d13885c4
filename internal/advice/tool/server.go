package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/version"
)

// Options configure a server.
type Options struct {
	Gate *gate.Gate
	// Cwd is the folder that the server started in; "" if callers are on another machine.
	Cwd string
	// Folders lists, with commas between, the folders that the host says it has open.
	Folders      string
	OverHTTP     bool
	Instructions string
	// Unknown, if set, words the reply to a call of a tool that is not offered.
	Unknown func(name string) Reply
}

// NewServer returns an MCP server that offers the tools, each behind the gate.
func NewServer(opts Options, tools []Tool) (*mcp.Server, error) {
	work := &workspace{opts: opts}
	server := mcp.NewServer(&mcp.Implementation{Name: ServerName, Version: version.Number}, &mcp.ServerOptions{
		Instructions: opts.Instructions,
		//nolint:staticcheck // See roots.
		RootsListChangedHandler: func(context.Context, *mcp.RootsListChangedRequest) { work.forget() },
		Capabilities:            &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	offered := map[string]*mcp.Tool{}
	for _, t := range tools {
		def, input, err := t.definition()
		if err != nil {
			return nil, fmt.Errorf("tool %s: %w", t.spec.Name, err)
		}
		if offered[def.Name] != nil {
			return nil, fmt.Errorf("there are two tools named %s", def.Name)
		}
		offered[def.Name] = def
		// The SDK parses a tool's schema again for every call over HTTP, so it gets
		// a bare one, and the real definition is put into its list.
		server.AddTool(&mcp.Tool{Name: def.Name, InputSchema: json.RawMessage(`{"type":"object"}`)}, (&gated{t, opts, input, work}).handle)
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			call, isCall := req.(*mcp.CallToolRequest)
			notOffered := isCall && call.Params != nil && offered[call.Params.Name] == nil
			if notOffered && opts.Unknown != nil {
				return opts.Unknown(call.Params.Name).result(), nil
			}
			result, err := next(ctx, method, req)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				for i, bare := range list.Tools {
					list.Tools[i] = offered[bare.Name]
				}
			}
			return result, err
		}
	})
	return server, nil
}

// gated is a tool on a server.
type gated struct {
	Tool
	opts      Options
	input     inputRules
	workspace *workspace
}

func (g *gated) handle(ctx context.Context, req *mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
	defer func() {
		// One tool's bug must not take the gate away from a working agent.
		if bug := recover(); bug != nil {
			result = g.refusal(fmt.Errorf("internal error in %s: %v", g.spec.Name, bug))
		}
	}()
	result, err := g.serve(ctx, req)
	if err != nil {
		return g.refusal(err), nil
	}
	return result, nil
}

func (g *gated) serve(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call, err := g.read(req.Params.Arguments, g.input)
	if err != nil {
		return nil, err
	}
	at := g.workspace.find(ctx, req)
	request, note, err := g.request(call, at)
	if err != nil {
		return nil, err
	}
	// assess runs nothing, so the person is asked only when the agent tries to confirm.
	mayAsk := g.run != nil || call.confirm != nil && call.confirm.Mode == gate.ModeExecute
	result, question, err := submit(ctx, g.opts.Gate, req, request, mayAsk)
	if question != nil || err != nil {
		return question, err
	}

	var reply Reply
	switch ruling := (Ruling{result, call.confirm, strings.TrimSpace(note + "\n" + result.Notice.Agent)}); {
	case g.report != nil:
		reply, err = g.report(call.in, ruling)
	case result.Released:
		reply, err = g.execute(ctx, call, &Call{Gate: g.opts.Gate, Entry: result.Entry, Cwd: at.dir})
	default:
		reply, err = ruling.stop()
	}
	return reply.result(), err
}

// request returns what the gate is to rule on, and the [Ruling.Note].
func (g *gated) request(call invocation, at place) (_ gate.Request, note string, _ error) {
	own := assess.Action{
		Kind: assess.KindTool, Cwd: at.dir, Server: ServerName, Tool: g.spec.Name,
		Arguments: call.arguments, Destructive: g.spec.Destructive,
	}
	if g.sendsTo != nil {
		own.SendsTo = g.sendsTo(call.in)
	}
	request := gate.Request{Action: own, Door: gate.DoorMCP, OverHTTP: g.opts.OverHTTP, Confirm: call.confirm}
	if g.subject == nil {
		return request, "", nil
	}
	subject, err := g.subject(call.in)
	if at.dir != "" {
		if !at.known && dependsOnFolder(subject) {
			subject.Elsewhere, note = true, cannotSee
		}
		subject = facts.Place(subject, at.dir)
	}
	request.Action, request.Via = subject, &own
	return request, note, err
}

// dependsOnFolder reports whether an action would be judged by the files in a folder that it does not name.
func dependsOnFolder(a assess.Action) bool {
	named := filepath.IsAbs(a.Cwd) || pathset.FromHome(filepath.ToSlash(a.Cwd))
	onlySignals := a.Kind == assess.KindChange && a.From == "" && a.Diff == ""
	return !named && !onlySignals && !a.Elsewhere
}

// execute runs a released call and records how it ended.
func (g *gated) execute(ctx context.Context, call invocation, released *Call) (Reply, error) {
	outcome := gate.Outcome{Failed: true}
	defer func() { g.opts.Gate.Finish(released.Entry, outcome) }()

	out, err := g.run(ctx, released, call.in)
	if err != nil {
		outcome.Message = err.Error()
		return Reply{}, err
	}
	text, err := JSON(out)
	if err != nil {
		return Reply{}, err
	}
	outcome.Failed = false
	reply := Reply{Text: text, Structured: json.RawMessage(text)}
	if worded, ok := out.(interface{ Text() string }); ok {
		reply.Text = worded.Text()
	}
	return reply, nil
}

func (g *gated) refusal(err error) *mcp.CallToolResult {
	reply := Reply{Text: err.Error(), IsError: true}
	if g.spec.Refuse != nil {
		reply = g.spec.Refuse(err)
	}
	return reply.result()
}

func (r Reply) result() *mcp.CallToolResult {
	content := []mcp.Content{&mcp.TextContent{Text: r.Text}}
	if r.Note != "" {
		content = append(content, &mcp.TextContent{Text: r.Note})
	}
	return &mcp.CallToolResult{Content: content, StructuredContent: r.Structured, IsError: r.IsError}
}

// JSON returns v as tools print it: indented by two spaces, with <, > and & left alone.
func JSON(v any) (string, error) {
	text, err := canon.Indented(v)
	// A command that holds the words of payloadMarker would make clients cut the reply there.
	text = strings.ReplaceAll(text, payloadMarker, payloadMarker[:len(payloadMarker)-1]+`\u003a`)
	return strings.TrimSuffix(text, "\n"), err
}
