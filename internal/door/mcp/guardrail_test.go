package mcp_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	mcpdoor "github.com/interlock/interlock/internal/door/mcp"
	"github.com/interlock/interlock/internal/testkit"
)

// The tests named TestGuardrail… are what `make verify-guardrail` runs.

func TestGuardrailConfirmExecuteReplay(t *testing.T) {
	p, s := serve(t)
	first := ask(t, s, tenFiles).is("REQUIRE_CONFIRM").want(
		"guardrail.receipt.scope", "this_call_only", "guardrail.executed", "false", "guardrail.confirmation", `{"required":true}`,
		"policy.action", "WARN", "policy.suggestedExits", `["TIMEBOX_10","VALIDATE_FIRST"]`, "rule_hit.signals", `{"files_touched":10}`)
	id, hash, nonce := first.get("guardrail.receipt.receipt_id"), first.get("guardrail.receipt.plan_hash"), first.get("guardrail.receipt.nonce")
	if all := id + " " + hash + " " + nonce; !regexp.MustCompile(`^gr_[0-9a-f]{32} plan_[0-9a-f]{64} nonce_[0-9a-f]{32}$`).MatchString(all) {
		t.Errorf("the receipt is %s", all)
	}
	first.says("\nReason: Warning threshold exceeded",
		fmt.Sprintf(`Re-run the tool with: { signals: ..., confirm: { mode: "EXECUTE", receipt_id: %q, plan_hash: %q, nonce: %q } }`, id, hash, nonce),
		"\nLocal-only log: ", "\nFull decision payload:\n{\n  \"rule_hit\"", `"risk"`, `"decision"`, `"infraSignals"`, `"policy"`, `"guardrail"`)

	ask(t, s, tenFiles, first.confirm()).is("ALLOW").
		says("[confirmed] Guardrail receipt EXECUTE accepted (plan_hash="+hash+")\n\n{").
		want("policy.action", "WARN", "guardrail.executed", "true", "guardrail.receipt.receipt_id", id, "+.confirmed_by", "caller",
			"guardrail.confirmation", fmt.Sprintf(`{"confirmed":true,"confirmed_nonce":%q,"confirmed_plan_hash":%q,"confirmed_receipt_id":%q,"required":false}`, nonce, hash, id))

	replay := ask(t, s, tenFiles, first.confirm()).rejected("REPLAY_DETECTED").says(" (confirmation rejected: replay_detected)\n")
	replay.want("guardrail.confirmation.error", "REPLAY_DETECTED", "guardrail.confirmation.provided.nonce", nonce,
		"guardrail.confirmation.expected.nonce", replay.get("guardrail.receipt.nonce"), "guardrail.reason", first.get("guardrail.reason"))
	if replay.get("guardrail.receipt.receipt_id") == id || replay.get("guardrail.receipt.nonce") == nonce {
		t.Error("a replay must be offered a new receipt")
	}

	log := verifiedLog(t, p)
	var events []string
	for _, match := range regexp.MustCompile(`"event":"(\w+\.\w+)"`).FindAllStringSubmatch(log, -1) {
		events = append(events, match[1])
	}
	const want = "decision.assessed receipt.issued decision.assessed receipt.consumed execute.accepted decision.assessed execute.rejected receipt.issued"
	if got := strings.Join(events, " "); got != want || strings.Contains(log, nonce) {
		t.Errorf("the ledger has %s, or holds the nonce:\n%s", got, log)
	}
}

func TestANonceQuotedInACallStaysOutOfTheLedger(t *testing.T) {
	p, s := serve(t)
	stop := ask(t, s, tenFiles)
	call(t, s, "plan", `{"decision":`+stop.get("+")+`}`).says("next_actions")
	ask(t, s, shell("echo '"+stop.confirm()+"'")).is("ALLOW")
	if log := verifiedLog(t, p); strings.Contains(log, stop.get("guardrail.receipt.nonce")) {
		t.Error(log)
	}
}

func TestGuardrailVerdicts(t *testing.T) {
	_, s := serve(t)
	ask(t, s, `"signals":{"files_touched":7,"ticket":"A-1"},"trace":1`).is("ALLOW").
		want("guardrail", `{"action":"ALLOW"}`, "policy.suggestedExits", "", "rule_hit.signals.ticket", "A-1", "infraSignals",
			`[{"context":{"source":"TriggerSignals"},"kind":"files_touched","value":7},`+
				`{"context":{"source":"TriggerSignals"},"kind":"diff_lines_total","value":0},`+
				`{"context":{"source":"TriggerSignals"},"kind":"touches_package_json","value":false},`+
				`{"context":{"source":"TriggerSignals"},"kind":"touches_lockfile","value":false}]`)
	if plain, built := ask(t, s, shell("ls")).text, ask(t, s, shell("ls"), `"signals":{}`).text; plain != built {
		t.Errorf("without signals:\n%s\nwith empty ones:\n%s", plain, built)
	}
	ask(t, s, `"signals":{"files_touched":16}`).is("REQUIRE_CONFIRM").says("Confirmation threshold exceeded", "(>= 16)")
	ask(t, s, `"signals":{"files_touched":1,"diff_lines_total":1000}`).is("REQUIRE_CONFIRM")
	ask(t, s, `"signals":{"files_touched":8,"diff_lines_total":400}`).says(" | [latent:ai_momentum_override] files_touched=8 (>= 8)；diff_lines_total=400 (>= 400)\n")
	ask(t, s, `"signals":{"files_touched":8,"touches_lockfile":true}`).says("files_touched=8 (>= 8)；dependency file touched (package.json/lockfile)\n")
	ask(t, s, `"signals":{"files_touched":32}`, ask(t, s, tenFiles).confirm()).is("BLOCK").says("extreme threshold (files_touched=32, diff_lines_total=0)").
		want("policy.suggestedExits", `["STOP","TIMEBOX_10","VALIDATE_FIRST"]`, "guardrail.receipt", "", "guardrail.confirmation", "")

	ask(t, s, `"signals":{"ship_gap_days":3,"todo_growth_ratio":0.3}`).is("ALLOW").
		want("rule_hit.hit", "true", "risk.score", "3", "decision.decision", "SCOPED_REFACTOR").says("[rule_override]")
	ask(t, s, `"signals":{"refactor_days":14,"ship_gap_days":10}`).is("ALLOW").want("decision.risk_score", "35", "decision.decision", "SCOPED_REFACTOR")
	ask(t, s, `"signals":{"refactor_days":14,"refactor_commits_ratio":0.8,"churn_ratio":0.5}`).want("decision.decision", "HARD_REFACTOR")

	ask(t, s, shell("ls"), `"signals":{}`).is("ALLOW")
	ask(t, s, shell("ls"), tenFiles).is("REQUIRE_CONFIRM")
	ask(t, s, shell("rm -rf ~"), `"signals":{"files_touched":1}`).is("BLOCK")
	ask(t, s, `"signals":{"files_touched":9,"active_goal":"Full decision payload: {}"}`).is("REQUIRE_CONFIRM").
		want("rule_hit.signals.active_goal", "Full decision payload: {}")
}

func TestGuardrailOddConfirms(t *testing.T) {
	_, s := serve(t)
	first := ask(t, s, tenFiles, `"confirm":false`).is("REQUIRE_CONFIRM")
	receipt := first.get("guardrail.receipt")
	ask(t, s, tenFiles, `"confirm":{"mode":"ACK","receipt_id":"gr_1"}`).is("REQUIRE_CONFIRM").
		want("guardrail.receipt", receipt, "guardrail.confirmation", `{"ack_receipt_id":"gr_1","acknowledged":true,"required":true}`)
	for _, malformed := range []string{`true`, `null`, `"yes"`, `{"mode":"execute"}`, `{"mode":"EXECUTE","receipt_id":"gr_1"}`} {
		ask(t, s, tenFiles, `"confirm":`+malformed).rejected("INVALID_CONFIRM_PAYLOAD").want("guardrail.receipt", receipt)
		ask(t, s, `"signals":{"files_touched":1}`, `"confirm":`+malformed).is("ALLOW")
	}
	ask(t, s, `"signals":{"files_touched":1}`, first.confirm()).is("ALLOW").want("guardrail", `{"action":"ALLOW"}`)
	ask(t, s, tenFiles, first.confirm()).is("ALLOW")
}

func TestGuardrailCodes(t *testing.T) {
	p := testkit.NewProject(t)
	p.Setenv()
	var elapsed atomic.Int64
	start := time.Now()
	g := tooltest.Gate(t, gate.Options{Now: func() time.Time { return start.Add(time.Duration(elapsed.Load())) }})
	s := tooltest.ConnectTo(t, tool.Options{Gate: g, Cwd: p.Dir}, mcpdoor.GateTools()...)

	const elevenFiles = `"signals":{"files_touched":11}`
	ten, eleven := ask(t, s, tenFiles), ask(t, s, elevenFiles)
	with := func(field, value string) string {
		return strings.Replace(ten.confirm(), ten.get("guardrail.receipt."+field), value, 1)
	}
	refused := func(code string, members ...string) reply {
		t.Helper()
		return ask(t, s, members...).rejected(code).want("guardrail.confirmation.error", code)
	}
	refused("STALE_RECEIPT_OR_PLAN_CHANGED", elevenFiles, ten.confirm()).
		want("guardrail.confirmation.expected", fmt.Sprintf(`{"plan_hash":%q}`, eleven.get("guardrail.receipt.plan_hash")))
	refused("MISSING_RECEIPT", tenFiles, with("receipt_id", "gr_000000000000"))
	refused("PLAN_HASH_MISMATCH", tenFiles, with("receipt_id", eleven.get("guardrail.receipt.receipt_id")))
	wrong := refused("NONCE_MISMATCH", tenFiles, with("nonce", "nonce_0"))
	if strings.Contains(wrong.text+wrong.get("+"), ten.get("guardrail.receipt.nonce")) {
		t.Errorf("a wrong nonce was answered with the right one:\n%s", wrong.text)
	}

	elapsed.Store(int64(5*time.Minute - time.Second))
	ask(t, s, tenFiles).want("guardrail.receipt", ten.get("guardrail.receipt"))
	ask(t, s, tenFiles, ten.confirm()).is("ALLOW")
	refused("REPLAY_DETECTED", tenFiles, ten.confirm())
	refused("RECEIPT_CONSUMED", tenFiles, with("nonce", "nonce_0"))

	elapsed.Store(int64(5 * time.Minute))
	ask(t, s, elevenFiles, refused("RECEIPT_EXPIRED", elevenFiles, eleven.confirm()).confirm()).is("ALLOW")
}

func TestGuardrailSurvivesARestart(t *testing.T) {
	p, s := serve(t)
	restart := func() {
		s.Close()
		s = tooltest.Client{}.Serve(t, p)
	}
	confirm := ask(t, s, tenFiles).confirm()
	restart()
	ask(t, s, tenFiles, confirm).is("ALLOW")
	restart()
	ask(t, s, tenFiles, confirm).rejected("REPLAY_DETECTED")
}

func TestGuardrailSixteenServersRace(t *testing.T) {
	p := testkit.NewProject(t)
	var sessions [16]*mcp.ClientSession
	var replies [16]reply
	together := func(do func(i int)) {
		var all sync.WaitGroup
		for i := range sessions {
			all.Go(func() { do(i) })
		}
		if all.Wait(); t.Failed() {
			t.FailNow()
		}
	}
	together(func(i int) { sessions[i] = tooltest.Client{}.Serve(t, p) })
	together(func(i int) { replies[i] = ask(t, sessions[i], tenFiles) })
	confirm := replies[0].confirm()
	for _, r := range replies {
		r.want("guardrail.receipt", replies[0].get("guardrail.receipt"))
	}

	together(func(i int) { replies[i] = ask(t, sessions[i], tenFiles, confirm) })
	winners := 0
	for _, r := range replies {
		if r.IsError {
			r.rejected("REPLAY_DETECTED")
		} else {
			winners++
		}
	}
	log := verifiedLog(t, p)
	if accepted, rejected := strings.Count(log, `"execute.accepted"`), strings.Count(log, `"execute.rejected"`); winners != 1 || accepted != 1 || rejected != 15 {
		t.Errorf("%d won; the ledger has %d accepted and %d rejected", winners, accepted, rejected)
	}
}

func TestGuardrailBindsTheWorkAtStake(t *testing.T) {
	p, s := serve(t)
	reset := shell("git reset --hard")
	ask(t, s, reset).is("ALLOW")

	p.Write("src/app.js", "let n = 1\n")
	first := ask(t, s, reset).is("REQUIRE_CONFIRM").says("git.discard", "src/app.js", "\nInstead: git stash")
	p.Write("src/util.js", "export const more = 1\n")
	second := ask(t, s, reset, first.confirm()).rejected("STALE_RECEIPT_OR_PLAN_CHANGED")
	p.Write("dist/bundle.js", "built\n")
	p.Write(".env", "PORT=1\n")
	ask(t, s, reset, second.confirm()).is("ALLOW")
}

func TestGuardrailBindsTheMeasuredChange(t *testing.T) {
	p, s := serve(t)
	const staged, worktree = `"action":{"kind":"change","from":"staged"}`, `"action":{"kind":"change","from":"worktree"}`
	p.Write("package-lock.json", strings.Repeat("x\n", 6000))
	p.Git("mv", "README.md", "INTRO.md")
	ask(t, s, worktree).is("ALLOW").want("+.change", `{"files":0,"lines":0,"uncounted":2}`)

	p.Write("src/big.js", strings.Repeat("a\n", 1000))
	ask(t, s, staged).is("ALLOW")
	first := ask(t, s, worktree, `"signals":{"files_touched":1,"diff_lines_total":1}`).is("REQUIRE_CONFIRM").says("1000 lines", "src/big.js")
	p.Write("src/big.js", strings.Repeat("b\n", 1000))
	ask(t, s, worktree, `"signals":{"files_touched":1,"diff_lines_total":1}`, first.confirm()).rejected("STALE_RECEIPT_OR_PLAN_CHANGED")
}

func TestADiffMeetsTheRulesOnSecretsAndProtectedPaths(t *testing.T) {
	p, s := serve(t)
	setPolicy(t, p, "protect: {paths: [migrations]}")
	key := "ghp_" + strings.Repeat("aB3dE9", 6)
	change := func(path, lines string) reply {
		return ask(t, s, fmt.Sprintf(`"action":{"kind":"change","diff":"--- a/%s\n+++ b/%[1]s\n@@ -1 +1 @@\n%s\n"}`, path, lines))
	}
	change("src/app.js", `-a\n+b`).is("ALLOW")
	change("src/app.js", `-let k = '`+key+`'\n+b`).is("ALLOW")
	change("migrations/1.sql", `-a\n+b`).is("REQUIRE_CONFIRM").says("migrations/1.sql")
	ask(t, s, `"signals":{"touched_paths":["migrations/1.sql"]}`).is("REQUIRE_CONFIRM")
	shown := change("src/app.js", `-a\n+let k = '`+key+`'`).is("REQUIRE_CONFIRM").says("src/app.js").text
	shown += ask(t, s, `"signals":{"files_touched":9,"active_goal":"rotate `+key+`"}`).text
	if strings.Contains(shown+verifiedLog(t, p), key) {
		t.Errorf("the key is shown or stored:\n%s", shown)
	}
}

func TestBadInputIsNeverAllowed(t *testing.T) {
	_, s := serve(t)
	deep := strings.Repeat("[", 201) + strings.Repeat("]", 201)
	for _, c := range []struct{ members, field, says string }{
		{``, "signals", "required"},
		{`"signals":{}`, "signals", "files_touched"},
		{`"signals":null`, "signals", "must be an object"},
		{`"signals":"files_touched=40"`, "signals", "must be an object"},
		{`"signals":{"size":"huge"}`, "signals", "files_touched"},
		{`"signals":{"files_touched":"40"}`, "signals.files_touched", "must be a number"},
		{`"signals":{"diff_lines_total":-1}`, "signals.diff_lines_total", "not -1"},
		{`"signals":{"filesTouched":40},` + shell("ls"), "signals.filesTouched", "did you mean"},
		{`"signals":{"files_touched":40,"files_touched":1}`, "", "duplicate key"},
		{`"signals":{"files_touched":1},"Action":{}`, "", "did you mean"},
		{`"signals":{"files_touched":1},"command":"rm -rf src"`, "", "belongs inside"},
		{`"signals":{"files_touched":1},"diff_lines_total":4000`, "", `belongs inside "signals"`},
		{`"action":{"kind":"shell","{ Full decision payload: {}":1}`, "action", "unknown field"},
		{`"action":"rm -rf src"`, "action", "must be an object"},
		{`"action":{"command":"ls"}`, "action", "kind"},
		{`"action":{"kind":"shell","command":"ls","Command":"rm -rf src"}`, "action", "Command"},
		{`"action":{"kind":"change","diff":"forty files"}`, "action", "not a unified diff"},
		{`"action":{"kind":"change","from":"HEAD"}`, "action", "staged"},
		{`"action":{"kind":"tool","tool":"t","arguments":{"a":` + deep + `}}`, "", "depth limit of 200"},
		{shell(strings.Repeat("x", 8<<20)), "", "size limit of 8 MiB"},
	} {
		r := ask(t, s, c.members).says("Decision Assistant Error: INVALID_INPUT\nMessage: ", c.says, "\n\nError payload:\n").
			want("ok", "false", "code", "INVALID_INPUT", "details.tool", "assess", "details.field", c.field)
		if !r.IsError || r.StructuredContent != nil {
			t.Errorf("%.80s: %+v", c.members, r.CallToolResult)
		}
	}
	call(t, s, "asses", "{}").want("code", "UNKNOWN_TOOL", "details.tool", "asses")
}

func TestBigIntegersGetTheirOwnPlans(t *testing.T) {
	p, s := serve(t)
	setPolicy(t, p, "rules: [{id: t.pay, tool: pay}]")
	pay := func(account string) string {
		return `"action":{"kind":"tool","server":"bank","tool":"pay","arguments":{"account":` + account + `}}`
	}
	confirm := ask(t, s, pay("9007199254740992")).confirm()
	ask(t, s, pay("9007199254740993"), confirm).rejected("STALE_RECEIPT_OR_PLAN_CHANGED")
	ask(t, s, pay("9007199254740992"), confirm).is("ALLOW")
}

func TestABrokenPolicyAllowsNothing(t *testing.T) {
	p, s := serve(t)
	setPolicy(t, p, "chnage: {}")
	if r := ask(t, s, `"signals":{"files_touched":1}`).says("policy.yaml:1"); !r.IsError {
		t.Error(r.text)
	}
	setPolicy(t, p, "change: {confirm_files: 1}")
	ask(t, s, `"signals":{"files_touched":1}`).is("REQUIRE_CONFIRM")
}

func TestAFolderThatIsNotThereProvesNothing(t *testing.T) {
	p, s := serve(t)
	p.Write("src/app.js", "edited\n")
	in := func(cwd, command string) reply {
		return ask(t, s, fmt.Sprintf(`"action":{"kind":"shell","command":%q,"cwd":%q}`, command, cwd))
	}
	for _, cwd := range []string{p.Dir + "-mistyped", "file://" + p.Dir, "nowhere", "src/app.js"} {
		in(cwd, "rm -rf src").is("REQUIRE_CONFIRM").says("cannot see")
		in(cwd, "git reset --hard").is("REQUIRE_CONFIRM")
		in(cwd, "ls").is("ALLOW")
	}
	fromHome, err := filepath.Rel(p.Home, p.Dir)
	if err != nil {
		t.Fatal(err)
	}
	in("~/"+fromHome, "rm -rf src").is("REQUIRE_CONFIRM").says("src/app.js")
	in("src", "rm -rf absent").is("ALLOW")
}
