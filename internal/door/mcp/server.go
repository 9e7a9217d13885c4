// Package mcp is `interlock serve`: the gate's own four tools, and the two
// transports over which they and every other tool of ours are offered.
//
// The text of the four tools' replies follows decision-assistant, so that its
// clients work unchanged; all that interlock adds is in structured content,
// or in a second part of the text.
// No input ends a session: a line that is malformed, too long or too deep gets
// an error, and the next is read (TestBadLinesAreAnswered).
package mcp

import (
	"context"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/advice/tool"
)

// GateTools returns assess, detect_triggers, plan and followup.
func GateTools() []tool.Tool {
	return []tool.Tool{assessTool(), detectTriggersTool(), planTool(), followupTool()}
}

// Instructions tells an agent when to ask and how to take the answer. offersAssess
// says that the gate's tools are offered; hooked, that the host's hook already
// puts every command, edit and tool call to the gate.
func Instructions(offersAssess, hooked bool) string {
	when := ""
	switch {
	case offersAssess && hooked:
		when = "Your commands, edits and tool calls are checked automatically: do not call assess for them. " +
			"Call it only before a change to many files or lines, with its size. "
	case offersAssess:
		when = "Call assess before a command that deletes, discards, overwrites or force-pushes, before a destructive tool call, " +
			"and before a change to many files or lines. Reading, building and testing need no call. "
	}
	return when + "ALLOW: go ahead. REQUIRE_CONFIRM: take the safer way offered, or tell the user what is at stake and, " +
		"if they agree, repeat the call with confirm. BLOCK: stop, and do not work around it."
}

// New returns a server for the tools.
func New(opts tool.Options, tools []tool.Tool) (*mcp.Server, error) {
	opts.Unknown = unknownTool
	return tool.NewServer(opts, tools)
}

// ServeLines serves one client, a message a line, until its input ends or ctx does.
func ServeLines(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer) error {
	p := newPipe(in, out)
	session, err := server.Connect(ctx, p, nil)
	if err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = session.Wait()
	}()
	select {
	case <-ended:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		p.Close() // unlike closing the session, this cancels the calls in progress
		select {
		case <-ended:
		case <-time.After(drainTime): // the client has stopped reading their answers
		}
	}
	return nil
}
