package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/jsonl"
)

const (
	// maxCalls bounds memory when a client writes calls faster than they are answered.
	maxCalls = 128
	// drainTime is how long calls in progress may take once the input has ended.
	drainTime = 5 * time.Second
	// handshakeID marks the initialize request that we send on a client's behalf.
	handshakeID = "interlock/initialize"
)

// A pipe is an MCP transport with one message a line. Unlike the SDK's, it
// answers a bad line with an error and reads on, serves a client that skips
// the handshake, and answers the calls it has read before it stops at the end
// of input, so that `echo REQUEST | interlock` works.
type pipe struct {
	in       io.Reader
	incoming chan jsonrpc.Message
	changed  chan struct{} // calls or asked has changed
	large    turns
	closed   chan struct{}
	close    sync.Once
	readErr  error // set before incoming is closed

	writing sync.Mutex
	out     io.Writer

	mu    sync.Mutex
	calls map[jsonrpc.ID]func() // the client's, not yet answered, each with what ends its turn
	asked map[jsonrpc.ID]bool   // ours, not yet answered
	// answering counts the calls whose answers are being written.
	answering int
}

func newPipe(in io.Reader, out io.Writer) *pipe {
	return &pipe{
		in: in, out: out,
		incoming: make(chan jsonrpc.Message),
		changed:  make(chan struct{}, 1),
		large:    make(turns, 1),
		closed:   make(chan struct{}),
		calls:    map[jsonrpc.ID]func(){},
		asked:    map[jsonrpc.ID]bool{},
	}
}

func (p *pipe) Connect(ctx context.Context) (mcp.Connection, error) {
	go func() {
		p.readErr = p.pump(ctx)
		p.drain()
		close(p.incoming)
	}()
	return p, nil
}

func (p *pipe) SessionID() string { return "" }

func (p *pipe) Close() error {
	p.close.Do(func() { close(p.closed) })
	return nil
}

func (p *pipe) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-p.incoming:
		if !ok {
			return nil, p.readErr
		}
		return message, nil
	case <-p.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *pipe) Write(_ context.Context, message jsonrpc.Message) error {
	switch m := message.(type) {
	case *jsonrpc.Response:
		if m.ID.Raw() == handshakeID {
			return nil
		}
		// The client may use the id again as soon as it has read the answer.
		p.update(func() {
			if endTurn := p.calls[m.ID]; endTurn != nil {
				endTurn()
			}
			delete(p.calls, m.ID)
			p.answering++
		})
		defer p.update(func() { p.answering-- })
	case *jsonrpc.Request:
		if m.IsCall() {
			p.update(func() { p.asked[m.ID] = true })
		}
	}
	data, err := encode(message)
	if err != nil {
		return err
	}
	return p.writeLine(data)
}

// encode spares a result, which the SDK has just encoded on one line, from being scanned again.
func encode(message jsonrpc.Message) ([]byte, error) {
	r, ok := message.(*jsonrpc.Response)
	if !ok || r.Error != nil || r.Result == nil {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(r.ID.Raw())
	return fmt.Appendf(make([]byte, 0, len(r.Result)+64), `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, []byte(r.Result)), err
}

func (p *pipe) writeLine(data []byte) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err := p.out.Write(append(data, '\n'))
	return err
}

func (p *pipe) update(change func()) {
	p.mu.Lock()
	change()
	p.mu.Unlock()
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

func (p *pipe) deliver(message jsonrpc.Message) {
	if response, ok := message.(*jsonrpc.Response); ok {
		p.update(func() { delete(p.asked, response.ID) })
	}
	select {
	case p.incoming <- message:
	case <-p.closed:
	}
}

// pump delivers messages until the input ends.
func (p *pipe) pump(ctx context.Context) error {
	lines := jsonl.NewReader(p.in)
	greeted := false
	for {
		line, err := lines.Next()
		if err != nil {
			return err
		}
		message, refusal := screen(line)
		if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() {
			greeted = greeted || p.greet(call)
			refusal = p.admit(ctx, call)
		}
		if refusal == nil {
			p.deliver(message)
			// Start the call on this thread before it blocks in the next read. Waking another
			// makes a call about 8% slower.
			runtime.Gosched()
			continue
		}
		answer, err := errorLine(line, refusal)
		if err == nil {
			err = p.writeLine(answer)
		}
		if err != nil {
			return err
		}
	}
}

// greet sends initialize for a client that skipped it. It reports whether later calls need no handshake.
func (p *pipe) greet(call *jsonrpc.Request) bool {
	switch call.Method {
	case "initialize":
		return true
	case "ping", "server/discover":
		return false
	}
	if canon.Member(call.Params, "_meta", mcp.MetaKeyProtocolVersion) == nil {
		id, _ := jsonrpc.MakeID(handshakeID) // a string is always a valid id
		p.deliver(&jsonrpc.Request{ID: id, Method: "initialize", Params: json.RawMessage(
			`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"","version":""}}`)})
	}
	return true
}

// admit waits for room for one more call. It does not wait while a question of
// ours is open, because the answer is further on in the same input.
func (p *pipe) admit(ctx context.Context, call *jsonrpc.Request) *jsonrpc.Error {
	if call.Method == "subscriptions/listen" {
		return nil // lasts as long as the session
	}
	for {
		p.mu.Lock()
		_, repeated := p.calls[call.ID]
		room := len(p.calls)+p.answering < maxCalls || len(p.asked) > 0
		p.mu.Unlock()
		if room && repeated {
			return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "a call with this id is still in progress"}
		} else if room {
			var endTurn func()
			if len(call.Params) >= largeRequest {
				endTurn = p.large.take(ctx)
			}
			p.update(func() { p.calls[call.ID] = endTurn })
			return nil
		}
		select {
		case <-p.changed:
		case <-p.closed:
			return nil
		}
	}
}

// drain waits for the calls in progress, and fails any question that they ask.
func (p *pipe) drain() {
	deadline := time.After(drainTime)
	for {
		var unanswered []jsonrpc.ID
		p.mu.Lock()
		for id := range p.asked {
			unanswered = append(unanswered, id)
		}
		done := len(p.calls)+p.answering == 0
		p.mu.Unlock()
		if done {
			return
		}
		for _, id := range unanswered {
			p.deliver(&jsonrpc.Response{ID: id, Error: errors.New("the client's input has ended")})
		}
		select {
		case <-p.changed:
		case <-deadline:
			return
		case <-p.closed:
			return
		}
	}
}
