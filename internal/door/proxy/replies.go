package proxy

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/receipt"
)

// toolError returns the response to a call that did not run. It is a result and
// not a protocol error, so that the model reads it.
func toolError(r *request, reason string) []byte {
	if !isNull(r.param("task")) {
		// This client expects a task, and would reject a result unread.
		return errorResponse(r.id, codeInternal, reason)
	}
	result := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":true}`, quote("interlock: "+reason))
	if r.stateless() {
		result = with(result, "resultType", quote("complete"))
	}
	return resultResponse(r.id, result)
}

func (p *Proxy) failed(err error) string {
	p.logf("refused a call: %v", err)
	return "this call did not run: " + err.Error()
}

// stopped tells the agent why its call did not run, and what to do next.
func (p *Proxy) stopped(req gate.Request, result gate.Result) string {
	said := fmt.Sprintf("%s. This call did not run.\n%s", result.Decision.Verdict, grounds(result.Decision))
	switch {
	case result.Decision.Verdict == assess.Block:
		return said + "No approval can release it. Do not try to reach the same end another way."
	case result.Receipt == nil:
		return said + "A person denied this call. Do not repeat it or work around it."
	case result.Code == receipt.Declined:
		said += "The confirmation was not given; if the person refused, leave it at that. "
	case result.Code != "":
		said += "The confirmation no longer applies (" + string(result.Code) + "). "
	}
	where := "in their own terminal"
	if req.OverHTTP {
		where = "on the gate's machine, as the gate's user"
	}
	return said + fmt.Sprintf("To go ahead, ask the person to run `%s %s` %s; you cannot run it for them. "+
		"Then repeat this call with the same arguments, and it will go through once.", p.Approve, result.Receipt.ID, where)
}

func grounds(d assess.Decision) string {
	var b strings.Builder
	for _, reason := range d.Reasons {
		fmt.Fprintf(&b, "%s: %s\n", reason.Rule, display.Line(reason.Message))
		if reason.Instead != "" {
			fmt.Fprintf(&b, "  instead: %s\n", display.Line(reason.Instead))
		}
	}
	return b.String()
}
