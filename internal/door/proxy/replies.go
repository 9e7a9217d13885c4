package proxy

import (
	"fmt"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/stop"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/receipt"
)

// toolError returns the response to a call that did not run. It is a result and
// not a protocol error, so that the model reads it.
func toolError(r *request, reason string) []byte {
	if !canon.Absent(r.param("task")) {
		// This client expects a task, and would reject a result unread.
		return errorResponse(r.id, codeInternal, reason)
	}
	result := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":true}`, quote("interlock: "+reason))
	if r.stateless() {
		result = canon.With(result, "resultType", quote("complete"))
	}
	return resultResponse(r.id, result)
}

func (p *Proxy) failed(err error) string {
	p.logf("refused a call: %v", err)
	return "this call did not run: " + err.Error()
}

// stopped tells the agent why its call did not run, and what to do next.
func (p *Proxy) stopped(req gate.Request, result gate.Result) string {
	next := stop.Wording{DataDir: p.DataDir, OverHTTP: req.OverHTTP}.Next(result)
	if result.Code == receipt.Denied {
		next = "A person denied this call. " + next
	}
	return fmt.Sprintf("%s. This call did not run.\n%s\n%s", result.Decision.Verdict, stop.Reasons(result), next)
}
