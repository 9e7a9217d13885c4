package assess_test

import (
	"os"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/policyfile/policytest"
	"github.com/interlock/interlock/internal/text/textfile"
	"github.com/interlock/interlock/policy"
)

type example struct {
	text string
	want assess.Verdict
}

// examples reads one of the tables in testdata. A line that starts with "## " is a heading.
func examples(t testing.TB, name string) []example {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var all []example
	var want assess.Verdict
	for line := range strings.SplitSeq(textfile.Decode(data), "\n") {
		switch {
		case strings.HasPrefix(line, "== "):
			want = assess.Verdict(line[3:])
		case strings.HasPrefix(line, "\t"):
			all[len(all)-1].text += "\n" + line[1:]
		case line != "" && want != "" && !strings.HasPrefix(line, "## "):
			all = append(all, example{line, want})
		}
	}
	return all
}

func newSample(t testing.TB) *policytest.Sample {
	t.Helper()
	sample, err := policytest.NewSample(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return sample
}

func shell(command string) assess.Action {
	return assess.Action{Kind: assess.KindShell, Command: command, Cwd: policytest.Project}
}

func TestMessagesSayWhatIsAtStake(t *testing.T) {
	sample := newSample(t)
	for command, want := range map[string]string{
		"git reset --hard":          "would discard uncommitted edits in 1 file (+1 -0): src/app.js",
		"rm -rf src notes.txt":      "would delete uncommitted edits in 1 file (+1 -0): src/app.js; 1 untracked file: notes.txt",
		"git clean -fX":             "would discard 1 ignored file that cannot be rebuilt: .env",
		`rm -rf "$TARGET"`:          "would delete $TARGET, and what that is cannot be worked out",
		"git stash; git checkout .": "would discard uncommitted edits in 1 file (+1 -0): src/app.js; the step that saves this may fail, so join the steps with &&",
		"git stash clear":           "would drop 1 stash: stash@{0}",
		`rm -rf "$DIR/"*`:           "would wipe /* if a variable in the path is empty",
		"git push -f":               "would overwrite main on origin, with whatever others have pushed there",
		"rm -rf ~/Documents":        "would delete 1 file in no repository: ~/Documents/report.txt",
		`cd "$X" && git clean -f`:   "would discard whatever is unsaved in <unknown> (which repository cannot be worked out)",
	} {
		d := sample.Assess(t.Context(), shell(command), policy.Default())
		if len(d.Reasons) == 0 || d.Reasons[0].Message != want || d.Reasons[0].Instead == "" {
			t.Errorf("%s\n\tgot  %+v\n\twant %s", command, d.Reasons, want)
		}
	}
}

// Only the look-ups of holdings, status, commits and the repository start git or walk a folder.
func TestHarmlessCommandsNeedNoGit(t *testing.T) {
	env := assess.Env{Home: policytest.Home, Workspace: policytest.Project, Temp: []string{"/tmp"}}
	for _, command := range []string{
		"ls -R && cat *.md | grep x", "cd src && go test ./... > out.txt", "git status; git diff; git checkout -b x; git checkout main",
		"git add . && git commit -m x && git push", "npm test", "make", "python3 run.py", "cp a b; mv b c", "sed -i s/a/b/ x",
	} {
		facts := assess.Facts{Env: env}
		for {
			d, needs := assess.Assess(shell(command), facts, policy.Default())
			if len(needs) == 0 {
				if d.Verdict != assess.Allow {
					t.Errorf("%s: %v", command, d.Reasons)
				}
				break
			}
			for _, n := range needs {
				if n.Kind != assess.NeedStat && n.Kind != assess.NeedText {
					t.Errorf("%s needs %+v", command, n)
				}
				facts.Found = append(facts.Found, assess.Fact{Need: n, Missing: true})
			}
		}
	}
}
