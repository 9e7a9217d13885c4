package hook

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/interlock/interlock/internal/host"
)

// ExitBlock is the one status that stops a call on every host. Most take 1 as leave to go on.
const ExitBlock = 2

// A stance is what the hook tells the host to do with a call.
type stance string

const (
	pass stance = "" // no opinion: the host's own permissions apply
	ask  stance = "ask"
	deny stance = "deny"
	// cursorAllow stands in for pass, on request, where Cursor insists on an answer.
	cursorAllow stance = "allow"
)

// An answer is a stance with its reason.
type answer struct {
	stance stance
	reason string
	// broken means that the call is denied because it could not be judged.
	broken bool
}

type permission struct {
	HookEventName string `json:"hookEventName,omitempty"`
	Decision      stance `json:"permissionDecision"`
	Reason        string `json:"permissionDecisionReason"`
}

type claudeReply struct {
	Output permission `json:"hookSpecificOutput"`
}

// copilotReply serves the CLI, which reads the flat form, and VS Code, which reads the nested one.
type copilotReply struct {
	permission
	claudeReply
}

type geminiReply struct {
	Decision stance `json:"decision"`
	Reason   string `json:"reason"`
}

type cursorReply struct {
	Permission   stance `json:"permission"`
	UserMessage  string `json:"user_message,omitempty"`
	AgentMessage string `json:"agent_message,omitempty"`
}

// write gives the answer in a host's own form, and no more: Codex lets a call run if the
// refusal has one key that it does not know. It returns the exit status.
func (a answer) write(h host.Host, stdout, stderr io.Writer) int {
	if a.stance == pass {
		if a.reason != "" {
			fmt.Fprintln(stderr, a.reason)
		}
		fmt.Fprintln(stdout, "{}")
		return 0
	}
	if a.broken || h == host.OpenCode {
		fmt.Fprintln(stderr, a.reason)
		if h != host.Copilot { // which blocks on the status too, but drops the reason
			return ExitBlock
		}
	}
	out := json.NewEncoder(stdout)
	out.SetEscapeHTML(false)
	nested := claudeReply{permission{"PreToolUse", a.stance, a.reason}}
	var err error
	switch h {
	case host.Copilot:
		err = out.Encode(copilotReply{permission{"", a.stance, a.reason}, nested})
	case host.Gemini:
		err = out.Encode(geminiReply{a.stance, a.reason})
	case host.Cursor:
		err = out.Encode(cursorReply{a.stance, a.reason, a.reason})
	default:
		err = out.Encode(nested)
	}
	if err != nil {
		fmt.Fprintln(stderr, a.reason)
		return ExitBlock
	}
	return 0
}
