package assess_test

import (
	"slices"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

func TestEverySpellingOfAWindowsFolderIsThatFolder(t *testing.T) {
	const project = "C:/Users/dev/project"
	facts := assess.Facts{Env: assess.Env{Home: "C:/Users/dev", Workspace: project, Cwd: project}}
	judge := func(shell, command string) assess.Decision {
		d, _ := assess.Assess(assess.Action{Kind: assess.KindShell, Shell: shell, Cwd: `C:\Users\dev\project`, Command: command}, facts, policy.Default())
		return d
	}
	for _, drive := range []string{"C:", "/c", "/C", "/cygdrive/c"} {
		home := drive + "/Users/dev"
		for _, command := range []string{"rm -rf " + home + "/project/src", "cd " + home + "/project && rm -rf src"} {
			if e := judge("", command).Effects[0]; e.Target != project+"/src" || slices.Contains(e.Traits, policy.Outside) {
				t.Errorf("%s: %+v", command, e)
			}
		}
		if d := judge("", "rm -rf "+home); d.Verdict != assess.Block {
			t.Errorf("removing %s is %s", home, d.Verdict)
		}
		if ends := judge("", "cd "+home).Ends; !slices.Equal(ends.Succeeded, []string{"C:/Users/dev"}) || ends.Failed != nil {
			t.Errorf("cd %s ends in %+v", home, ends)
		}
	}
	for _, command := range []string{`cd ~`, `Set-Location C:\Users\dev`, `cd ..`, `Push-Location $env:USERPROFILE`} {
		if ends := judge("powershell", command).Ends; !slices.Equal(ends.Succeeded, []string{"C:/Users/dev"}) {
			t.Errorf("%s ends in %+v", command, ends)
		}
	}
	if e := judge("", "rm -rf /code/x").Effects[0]; e.Target != "/code/x" {
		t.Errorf("/code was taken for a drive: %+v", e)
	}
}
