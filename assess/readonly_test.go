package assess_test

import (
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

func TestOnlyAProofMakesAnActionReadOnly(t *testing.T) {
	facts := assess.Facts{Env: assess.Env{Home: "/home/dev", Workspace: "/home/dev/p", Cwd: "/home/dev/p"}}
	check := func(a assess.Action, want bool) {
		t.Helper()
		a.Cwd = facts.Env.Cwd
		if d, _ := assess.Assess(a, facts, policy.Default()); d.ReadOnly != want {
			t.Errorf("%s%s: read-only is %t (%+v)", a.Command, a.Op, d.ReadOnly, d.Effects)
		}
	}
	for _, command := range []string{
		"cat .interlock.yaml", "ls -la src | head -5", "cd src && grep -rn TODO . 2>/dev/null", "git status --short; git -C src --no-pager diff",
		"sed -n '1,80p' README.md", `bash -lc "rg -n x | sort -u"`, "find . -name '*.go' -exec wc -l {} +", "interlock policy check", "ls 2>&1",
	} {
		check(assess.Action{Kind: assess.KindShell, Command: command}, true)
	}
	for _, command := range []string{
		"make", "./ls", "ls; npm test", "cat a > b", "cat a >> b", "ls > /tmp/x", `ls > "$OUT"`, "echo $(generate)", "$TOOL", `bash -c "$X"`, "bash run.sh",
		"sort -uo a a", "sort $FLAGS a", "git diff --output=x", "git -p commit status", "git -c core.pager=x log", "git stash", "git logs",
		"sed -i 1p a", "sed -n 'w out' a", "sed -n 1p -i a", "find . -delete", "find . -exec fix {} +", "ls | xargs fix", "rg --pre x y",
		"PATH=. ls", "PATH=.; ls", "ls (", "python3 -c 'print(1)'", "cat <(generate)", "trap fix EXIT", "exec 3<> a", "cat a | tee b",
	} {
		check(assess.Action{Kind: assess.KindShell, Command: command}, false)
	}
	check(assess.Action{Kind: assess.KindFile, Op: assess.OpRead, Path: "a"}, true)
	check(assess.Action{Kind: assess.KindFile, Op: assess.OpWrite, Path: "a"}, false)
	check(assess.Action{Kind: assess.KindTool, Server: "db", Tool: "list"}, false)
}
