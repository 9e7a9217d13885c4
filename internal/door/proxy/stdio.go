package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/jsonl"
)

const (
	// drainWait is how long answers are awaited after the client's input ends.
	drainWait = 5 * time.Second
	// lingerWait is how long a proxy whose server has gone stays to say so.
	lingerWait = time.Second
	// closeWait is how long the last answers may wait for a client that has stopped reading.
	closeWait = 5 * time.Second
)

// stdout is the outlet of a client on stdio.
type stdout struct{ *lineWriter }

func (o stdout) deliver(data []byte, _ int) bool { return data == nil || o.write(data) == nil }

// ServeStdio serves one client until its input ends, the server goes or ctx is
// done. It returns an error if the server went first, and not by exiting cleanly.
func (p *Proxy) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	client := stdout{newLineWriter(out)}
	s := p.newSession(client, p.newCatalog(), false)
	if err := s.connect(); err != nil {
		return err
	}
	defer s.closeWithin(closeWait)

	finished := make(chan struct{})
	go func() {
		defer close(finished)
		last := s.read(in, client)
		within(drainWait, s.drain())
		within(lingerWait, last)
	}()
	select {
	case <-ctx.Done():
		return nil
	case <-finished:
	case <-s.ended:
		within(lingerWait, finished)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if exit, ok := errors.AsType[*exitError](s.cause); ok && exit.state.Success() {
		return nil
	}
	return s.cause
}

// read takes the client's lines until they end, and returns a channel that is
// closed when the last has had its turn.
func (s *session) read(in io.Reader, client outlet) <-chan struct{} {
	last := make(chan struct{})
	close(last)
	lines := jsonl.NewReader(in)
	lines.Max = maxClientMessage
	for {
		line, err := lines.Next()
		if err != nil {
			return last
		}
		if line.TooLong() {
			client.deliver(errorResponse(line.ID(), codeInvalidRequest, canon.SizeError(maxClientMessage).Error()), 0)
			continue
		}
		f, refusal := screen(line.Text)
		if refusal != nil {
			client.deliver(s.refused(line.Text, refusal), 0)
			continue
		}
		carry, t := s.accept(f, client, nil), &turn{previous: last, mine: make(chan struct{})}
		last = t.mine
		go func() {
			defer t.pass()
			carry(t)
		}()
		// Start the call on this thread before it blocks in the next read. Waking another
		// makes a call about 5% slower.
		runtime.Gosched()
	}
}

// refused logs a refusal and returns the response for the client, if one is
// owed. A server that was waiting for the refused message is told too.
func (s *session) refused(data []byte, r *refusal) []byte {
	s.proxy.logf("refused a message from the client: %v", r)
	if id := canon.Member(data, "id"); isResponse(data) {
		if f, again := screen(errorResponse(id, r.code, fmt.Sprintf("the client's answer was refused: %v", r))); again == nil {
			go s.accept(f, nil, nil)(&turn{})
		}
	}
	return r.response(data)
}
