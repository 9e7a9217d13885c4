package cli_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/testkit"
)

// expect runs the binary, and checks its exit status and that it printed want.
func expect(t *testing.T, p *testkit.Project, stdin string, status int, want string, args ...string) string {
	t.Helper()
	cmd := p.Command(testkit.Binary(t), args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status || !strings.Contains(string(out), want) {
		t.Errorf("interlock %q exited %d, want %d and %q:\n%s", args, got, status, want, out)
	}
	return string(out)
}

const matrixCSV = "criterion,weight,A,B\nspeed,1,2,3\nsize,1,4,6\n"

func TestASlipIsNamedAndChangesNothing(t *testing.T) {
	p := testkit.NewProject(t)
	p.Write("m.csv", matrixCSV)
	p.Write("huge", strings.Repeat("#", 4<<20+1))
	for line, want := range map[string]string{
		"ledger prove":                       "prove takes one argument: an entry's number",
		"ledger verify bundle.jsonl":         `verify takes only flags, not "bundle.jsonl"`,
		"ledger verify --key ledger.pub":     `--key "$(cat FILE)"`,
		"ledger verify --since huge":         "huge is larger than the limit",
		"policy backtest huge":               "limit of 1 MiB",
		"policy check a b":                   "at most one argument: a policy file",
		"recall":                             "recall needs some words",
		"help nosuch":                        `unknown command "nosuch"`,
		"completion tcsh":                    `unknown command "tcsh"`,
		"check --staged --shell cmd":         "--shell goes with a command",
		"matrix analyze m.csv -o ./m.csv":    "would write over the matrix",
		"serve --token-file tokens":          "--token-file goes with --http",
		"serve --http=":                      "--http is empty",
		"serve --http 0 --token-file=":       "--token-file is empty",
		"proxy --max-sessions 2 -- git help": "--max-sessions goes with --http",
	} {
		expect(t, p, "", 2, want, strings.Fields(line)...)
	}
	if got, err := os.ReadFile(filepath.Join(p.Dir, "m.csv")); string(got) != matrixCSV {
		t.Errorf("m.csv holds %q (%v)", got, err)
	}
}

func TestFlagsAsPeopleTypeThem(t *testing.T) {
	p := testkit.NewProject(t)
	expect(t, p, "", 0, "ALLOW", "check", "--shell", "PowerShell", "Get-Date")
	expect(t, p, "", 0, "nothing has been recorded", "log", "--verdict", "confirm, block")
	expect(t, p, matrixCSV, 0, `"winner": "B"`, "matrix", "analyze", "-", "--format", "JSON", "-o", "-")
	expect(t, p, "profile: strict\n", 0, "ok  standard input", "policy", "check", "-")
}

func TestRemoteHoldsOnStdio(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"assess","arguments":{"action":{"kind":"shell","command":"git reset --hard"}}}}` + "\n"
	p := testkit.NewProject(t)
	expect(t, p, call, 0, `"verdict":"ALLOW"`, "serve")
	expect(t, p, call, 0, `"verdict":"REQUIRE_CONFIRM"`, "serve", "--remote")
}

func TestAStopNamesTheDataFolderToApproveIn(t *testing.T) {
	p := testkit.NewProject(t)
	p.Write("notes.txt", "unsaved\n")
	dir := filepath.Join(p.Home, "other data")
	expect(t, p, "", 3, " --data-dir '"+dir+"'`", "run", "--data-dir", "~/other data", "--", "git", "clean", "-f")
}

func TestDoctorsCanariesAreNoInterruptions(t *testing.T) {
	p := testkit.NewProject(t)
	expect(t, p, "", 0, "add hooks", "install", "claude")
	expect(t, p, "", 0, "stops a forbidden one", "doctor", "claude")
	expect(t, p, "", 0, "BLOCK", "log")
	expect(t, p, "", 0, "no rule has interrupted anything", "log", "--summary")
}

func TestDoctorNamesAMissingGitAndAMisspelledEngine(t *testing.T) {
	p := testkit.NewProject(t)
	p.Env = append(p.Env, "PATH="+t.TempDir(), "INTERLOCK_ENGINE=embed")
	if out := expect(t, p, "", 1, "git is not on the PATH", "doctor"); !strings.Contains(out, `unknown backend "embed"`) {
		t.Errorf("doctor does not name the engine:\n%s", out)
	}
	expect(t, p, "", 1, `unknown backend "embed"`, "engine", "status", "--check")
}

func TestExplainSaysWhatAnArchiveReplaces(t *testing.T) {
	p := testkit.NewProject(t)
	p.Git("archive", "-o", "../old.tar", "HEAD")
	p.Write("src/app.js", "an hour of work\n")
	expect(t, p, "", 3, "would replace 1 file", "check", "--explain", "tar xf ../old.tar")
}

func TestAStoppedDeleteNamesTheDecision(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"delete_decision","arguments":{"decision_id":"dec-34b5"}}}` + "\n"
	expect(t, testkit.NewProject(t), call, 0, "interlock/delete_decision (decision_id=dec-34b5) is a destructive tool", "serve")
}

func TestEndlessInputIsRefused(t *testing.T) {
	p := testkit.NewProject(t)
	for _, line := range []string{
		"matrix analyze -", "matrix import -", "policy check -", "check --diff -",
		"ledger verify --since -", "judge --question q --state-file -",
	} {
		cmd := p.Command(testkit.Binary(t), strings.Fields(line)...)
		cmd.Stdin = rand.NewChaCha8([32]byte{})
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "limit of") {
			t.Errorf("interlock %s: %v\n%.300s", line, err, out)
		}
	}
}
