//go:build integration && unix

package upgrade

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestReleasedHookLinesGetUndoAndSaySoOnce(t *testing.T) {
	onBoth(t, func(u *user) {
		u.passes("git status")
		u.upgrade()
		said := ""
		for step := range 2 {
			for _, event := range []string{"PreToolUse", "PostToolUse"} {
				hook := u.Command("sh", "-c", "exec "+u.hookLine)
				hook.Stdin = strings.NewReader(fmt.Sprintf(
					`{"hook_event_name":%q,"session_id":"s","tool_use_id":"%d","cwd":%q,"tool_name":"Bash","tool_input":{"command":"npm test"}}`, event, step, u.Dir))
				out, err := hook.Output()
				must(u.t, err)
				said += string(out)
				_ = os.Remove(u.Dir + "/notes.txt") // what the test script does
			}
		}
		if strings.Count(said, `"systemMessage"`) != 1 || !strings.Contains(said, "now keeps copies") || !strings.Contains(said, "deleted notes.txt") {
			u.t.Errorf("the hooks said %s", said)
		}
		u.expect(0, "is back", "undo", "--yes")
		if notes, _ := os.ReadFile(u.Dir + "/notes.txt"); string(notes) != "mine\n" {
			u.t.Errorf("notes.txt holds %q", notes)
		}
	})
}
