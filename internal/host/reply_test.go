package host

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestNoticesTravelInEachHostsOwnFields(t *testing.T) {
	const (
		nested = `{"hookSpecificOutput":{"hookEventName":"%s","additionalContext":"A"},"systemMessage":"P"}`
		person = `{"systemMessage":"P"}`
		shown  = `{"type":"progress","message":"P"}` + "\n"
		tool   = `,"tool_name":"x"`
	)
	named := func(event string) string { return `"hook_event_name":"` + event + `"` }
	for _, c := range []struct{ host, members, want string }{
		{"claude", named("PreToolUse") + tool, fmt.Sprintf(nested, "PreToolUse")},
		{"claude", named("PostToolUse") + tool, fmt.Sprintf(nested, "PostToolUse")},
		{"claude", named("PostToolUseFailure") + tool, fmt.Sprintf(nested, "PostToolUseFailure")},
		{"claude", named("Stop"), person},
		{"claude", named("Stop") + `,"cursor_version":"3"`, `{}`},
		{"codex", named("PreToolUse") + tool, person},
		{"codex", named("PostToolUse") + tool, fmt.Sprintf(nested, "PostToolUse")},
		{"codex", named("Stop"), person},
		{"gemini", named("AfterTool") + tool, fmt.Sprintf(nested, "AfterTool")},
		{"gemini", named("AfterAgent") + `,"timestamp":"now"`, person},
		{"copilot", `"toolName":"x"`, shown + `{}`},
		{"copilot", `"toolName":"x","toolResult":{}`, shown + `{"additionalContext":"A"}`},
		{"copilot", `"toolName":"x","error":"no"`, `A, status 2`},
		{"copilot", `"stopReason":"end_turn"`, shown + `{}`},
		{"copilot", named("PostToolUse") + tool + `,"tool_use_id":"1"`, fmt.Sprintf(nested, "PostToolUse")},
		{"copilot", named("Stop"), person},
		{"cursor", named("preToolUse") + tool, `{}`},
		{"cursor", named("postToolUse") + tool, `{"additional_context":"A"}`},
		{"cursor", named("postToolUseFailure") + tool, `{"additional_context":"A"}`},
		{"opencode", `"event":"after","tool":"x"`, `{"agent":"A","person":"P"}`},
		{"opencode", `"event":"end"`, `{"person":"P"}`},
	} {
		h, _ := Parse(c.host)
		payload, _ := ParseObject([]byte("{" + c.members + "}"))
		call, err := h.Decode(payload)
		r := call.Reply(Answer{Agent: "A", Person: "P"})
		if got := strings.TrimSuffix(fmt.Sprintf("%s, status %d", r.Stdout, r.Status), ", status 0"); err != nil || got != c.want {
			t.Errorf("%s, %s:\n got %s (%v)\nwant %s", c.host, c.members, got, err, c.want)
		}
	}
}

// Whatever tells the agent something at the end of a turn starts another.
func TestTheEndOfATurnTellsOnlyThePerson(t *testing.T) {
	for _, h := range All() {
		for _, e := range h.Hooks.Events {
			if agent, person := e.agent != "", e.person != ""; e.Phase == TurnEnd && (agent || !person) {
				t.Errorf("%s at %s tells the agent: %t, the person: %t", h, e.Name, agent, person)
			}
		}
	}
}

func TestTheManualSaysWhomANoticeReaches(t *testing.T) {
	manual, err := os.ReadFile("../../docs/hosts.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range All() {
		whom := func(phase Phase) string {
			var agent, person bool
			for _, e := range h.Hooks.Events {
				agent, person = agent || e.Phase == phase && e.agent != "", person || e.Phase == phase && e.person != ""
			}
			return map[[2]bool]string{{}: "nobody", {true, false}: "agent", {false, true}: "person", {true, true}: "agent, person"}[[2]bool{agent, person}]
		}
		row := fmt.Sprintf(`\| .%s. \| %s \| %s \| [^|]+ \| %s \|`, h, whom(Before), whom(After), whom(TurnEnd))
		if !regexp.MustCompile(row).Match(manual) {
			t.Errorf("docs/hosts.md has no row like %s", row)
		}
	}
}
