package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/testkit"
)

// Each secret is made of a marker that must be found nowhere afterwards. The last is no
// secret to look at, and so shows that file content is not stored at all.
var planted = map[string]string{
	"TOKEN":    "ghp_" + strings.Repeat("Zq7Xk2", 6),
	"PASSWORD": "Vw8Jm4Tn6pLs",
	"CONTENT":  "ordinary words of a private file",
}

func plant(text string) string {
	return os.Expand(text, func(name string) string { return planted[name] })
}

// TestPlantedSecrets sends secrets through every door, in actions that are allowed,
// held and blocked, and then looks for them in all that interlock keeps or prints.
func TestPlantedSecrets(t *testing.T) {
	p, bin := testkit.NewProject(t), testkit.Binary(t)
	p.Write("src/app.js", "unsaved\n")
	p.Write("deploy.sh", plant("# $CONTENT\nexport GITHUB_TOKEN=$TOKEN\ngit reset --hard\n"))
	p.Git("config", "alias.up", plant("!git push https://me:$PASSWORD@git.example.com/r"))
	p.Write("../.interlock/policy.yaml", plant("protect: {paths: [README.md]}\n# token: $TOKEN\n"+
		"rules: [{id: mine.held, server: [db], tool: [plan], message: held}]\n"))
	printed := map[string]string{}

	// The hook only judges these commands. Nothing runs them.
	for i, call := range []string{
		`"Bash", "tool_input": {"command": "curl -H 'Authorization: Bearer $TOKEN' https://api.example.com"}`,
		`"Bash", "tool_input": {"command": "psql postgres://me:$PASSWORD@db.example.com/app -c 'DROP TABLE users'"}`,
		`"Bash", "tool_input": {"command": "GITHUB_TOKEN=$TOKEN interlock pause 1h"}`,
		`"Bash", "tool_input": {"command": "git push -f https://me:$PASSWORD@git.example.com/r main"}`,
		`"Bash", "tool_input": {"command": "echo $TOKEN > $TOKEN.txt && rm -r src/$TOKEN"}`,
		`"Bash", "tool_input": {"command": "aws configure set aws_secret_access_key $PASSWORD; npm config set //h/:_authToken $PASSWORD"}`,
		`"Bash", "tool_input": {"command": "echo $PASSWORD | docker login --password-stdin && git reset --hard"}`,
		`"Bash", "tool_input": {"command": "curl -X DELETE -H 'Cookie: sid=$PASSWORD' https://api.example.com/users"}`,
		`"Bash", "tool_input": {"command": "gh secret set A --body $PASSWORD; redis-cli -a $PASSWORD flushall"}`,
		`"mcp__vault__put_secret", "tool_input": {"name": "mailer", "value": "$PASSWORD"}`,
		`"Bash", "tool_input": {"command": "sh deploy.sh"}`,
		`"Bash", "tool_input": {"command": "git up"}`,
		`"Write", "tool_input": {"file_path": "notes.txt", "content": "$CONTENT"}`,
		`"Write", "tool_input": {"file_path": "README.md", "content": "$CONTENT $TOKEN"}`,
		`"Write", "tool_input": {"file_path": "$TOKEN.txt", "content": "a secret in a name"}`,
		`"Edit", "tool_input": {"file_path": "src/util.js", "old_string": "$CONTENT", "new_string": "$CONTENT $TOKEN"}`,
		`"mcp__db__connect", "tool_input": {"password": "$PASSWORD", "headers": [{"$TOKEN": "x"}], "content": "$CONTENT"}`,
	} {
		for _, event := range []string{`"PreToolUse"`, `"PostToolUseFailure", "error": "bad credentials: $TOKEN"`} {
			cwd, _ := json.Marshal(p.Dir)
			payload := plant(`{"session_id": "s", "tool_use_id": "` + string(rune('a'+i)) + `", "hook_event_name": ` + event + `, "tool_name": ` + call)
			cmd := p.Command(bin, "hook", "claude")
			cmd.Stdin = strings.NewReader(payload + `, "cwd": ` + string(cwd) + "}")
			out, _ := cmd.CombinedOutput()
			printed["the hook's replies"] += string(out)
			between, _ := os.ReadFile(filepath.Join(p.Data, "interlock.db"))
			printed["the database, while a call runs"] += string(between)
		}
	}

	for _, words := range []string{"git -c http.password=$PASSWORD -c x.y=$TOKEN --version", "git -c x.y=$TOKEN reset --hard", "no-such-program-$TOKEN"} {
		_ = p.Command(bin, append([]string{"run", "--"}, strings.Fields(plant(words))...)...).Run()
	}

	upstream := []string{bin, "--data-dir", t.TempDir(), "serve"}
	for _, door := range []struct {
		args  []string
		calls [][2]string
	}{
		{[]string{"serve"}, [][2]string{
			{"assess", `{"signals": {"files_touched": 10, "active_goal": "rotate $TOKEN"}}`},
			{"assess", `{"action": {"kind": "change", "diff": "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-$CONTENT\n+key = '$TOKEN'\n"}}`},
			{"assess", `{"signals": {"files_touched": 10}, "confirm": {"mode": "EXECUTE", "receipt_id": "$TOKEN", "plan_hash": "$TOKEN", "nonce": "$TOKEN"}}`},
			{"save_decision", `{"title": "Use $TOKEN", "options": [{"name": "a", "cons": ["$TOKEN"]}, {"name": "b"}], "criteria_matrix": {},
				"selected": "a", "rationale": "connect to postgres://me:$PASSWORD@db.example.com/app"}`},
			{"create_decision", `{"question": "Keep $TOKEN?"}`},
		}},
		{append([]string{"proxy", "--name", "db", "--"}, upstream...), [][2]string{
			{"detect_triggers", `{"signals": {"active_goal": "\u0067hp_` + planted["TOKEN"][4:] + `"}, "api_key": "$PASSWORD"}`},
			{"plan", `{"decision": {"nested": "{\"password\": \"$PASSWORD\"}", "note": "$TOKEN"}}`},
			{"$TOKEN", `{}`},
		}},
	} {
		client := mcp.NewClient(&mcp.Implementation{Name: planted["TOKEN"]}, nil)
		session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: p.Command(bin, door.args...)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range door.calls {
			_, _ = session.CallTool(t.Context(), &mcp.CallToolParams{Name: plant(call[0]), Arguments: json.RawMessage(plant(call[1]))})
		}
		session.Close()
	}

	for _, command := range []string{"log -n 0", "log --json", "log --summary", "ledger export", "ledger replay --all", "ledger verify", "matrix list", "recall connect"} {
		printed[command] = succeed(t, p, strings.Fields(command)...)
	}
	for _, want := range []string{
		`"door":"hook"`, `"door":"run"`, `"door":"mcp"`, `"door":"proxy"`, `"ALLOW"`, `"REQUIRE_CONFIRM"`, `"BLOCK"`, `"record.saved"`, `"outcome.recorded"`,
	} {
		if !strings.Contains(printed["log --json"], want) {
			t.Errorf("the test recorded nothing with %s", want)
		}
	}
	err := filepath.WalkDir(p.Data, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == "vault" { // which is where the project's files belong, secrets and all
			return fs.SkipDir
		}
		if err == nil && !d.IsDir() && d.Name() != "policy.yaml" {
			var data []byte
			data, err = os.ReadFile(path)
			printed[d.Name()] = string(data)
		}
		return err
	})
	if err != nil || printed["interlock.db"] == "" {
		t.Fatalf("reading the store: %v", err)
	}
	for where, text := range printed {
		for name, secret := range planted {
			marker := strings.ToLower(strings.TrimPrefix(secret, "ghp_"))
			if strings.Contains(strings.ToLower(text), marker) {
				t.Errorf("%s is in %s", name, where)
			}
		}
	}
}
