package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/text/jsonl"
)

// idleSession is how long an HTTP session is kept without a request.
const idleSession = time.Hour

// Handler serves Streamable HTTP. It keeps no state, so that any replica can
// answer any request, unless sessions is set: a client of an older protocol
// version needs one to be asked a question.
func Handler(server *mcp.Server, sessions bool) http.Handler {
	handler := func(stateless bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
			Stateless: stateless, JSONResponse: stateless, SessionTimeout: idleSession, PropagateRequestCancellation: true,
			// The HTTP front has checked the Host and bounded the body.
			DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
		})
	}
	stateless := handler(true)
	if !sessions {
		return screened(stateless)
	}
	stateful := handler(false)
	return screened(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") >= tool.FirstStateless {
			stateless.ServeHTTP(w, r)
		} else {
			stateful.ServeHTTP(w, r)
		}
	}))
}

// screened has large bodies take turns, and names the fault in one that is not JSON, as for a line on stdio.
func screened(next http.Handler) http.Handler {
	large := make(turns, 1)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			next.ServeHTTP(w, r)
			return
		}
		body, err := io.ReadAll(io.LimitReader(r.Body, largeRequest))
		if len(body) == largeRequest {
			defer large.take(r.Context())()
			body, err = io.ReadAll(io.MultiReader(bytes.NewReader(body), r.Body))
		}
		line := jsonl.Line{Text: bytes.TrimSpace(body)}
		if err != nil || len(line.Text) == 0 || json.Valid(line.Text) {
			// The SDK meets a failure to read again, and has its own statuses for it.
			r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
			next.ServeHTTP(w, r)
			return
		}
		_, refusal := screen(line)
		answer, _ := errorLine(line, refusal) // its id has been checked
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write(answer)
	})
}
