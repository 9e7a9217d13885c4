package policyfile

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/policyfile/policytest"
	"github.com/interlock/interlock/policy"
)

var added = []policy.Allow{{Exactly: "rm -rf data # \"x\"\n\t- command: '*'\x1b", Project: "/my: project", Rules: []string{"files.delete"}}}

func TestAddAllowKeepsTheFile(t *testing.T) {
	for name, c := range map[string]struct {
		text      string
		reformats bool
	}{
		"empty":        {text: ""},
		"comments":     {text: "# mine"},
		"no list":      {text: "# mine\nprofile:   strict\n\n\n# end\n"},
		"empty list":   {text: "Allow: # mine\nprofile: strict\n"},
		"list":         {text: "allow:\n    # mine\n    - command: make\nprofile: strict\n"},
		"flush list":   {text: "---\nallow:\n- command: make # mine\n"},
		"indented":     {text: "  profile: strict # mine\n"},
		"windows":      {text: "\ufeff# mine\r\nallow:\r\n  - command: make\r\n"},
		"flow list":    {text: "allow: [{command: make}] # mine\n", reformats: true},
		"empty flow":   {text: "allow: [] # mine\n", reformats: true},
		"single entry": {text: "# mine\nallow:\n  command: make\n", reformats: true},
		"json":         {text: "# mine\n{\"profile\": \"strict\"}", reformats: true},
		"end marker":   {text: "# mine\nprofile: strict\n...\n", reformats: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			file, link := filepath.Join(dir, "dotfiles.yaml"), filepath.Join(dir, "policy.yaml")
			if err := os.WriteFile(file, []byte(c.text), 0o640); err != nil {
				t.Fatal(err)
			}
			if err := os.Symlink(file, link); err != nil {
				t.Fatal(err)
			}
			before, _ := os.Stat(file)
			for range 2 {
				if err := AddAllow(link, added); err != nil {
					t.Fatal(err)
				}
			}
			data, _ := os.ReadFile(file)
			f, err := policy.Parse(file, string(data))
			if err != nil || len(f.Allow) != 1+strings.Count(c.text, "make") || !reflect.DeepEqual(f.Allow[0], added[0]) {
				t.Fatalf("%v in:\n%s", err, data)
			}
			kept := strings.SplitAfter(c.text, "\n")
			if c.reformats {
				kept = []string{"# mine"}
			}
			for _, line := range kept {
				if !strings.Contains(string(data), line) {
					t.Errorf("%q is gone from:\n%s", line, data)
				}
			}
			if after, _ := os.Stat(file); after.Mode() != before.Mode() {
				t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
			}
		})
	}
}

func TestAddAllowLeavesABrokenFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(file, []byte("alow: []\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := AddAllow(file, added)
	if data, _ := os.ReadFile(file); err == nil || string(data) != "alow: []\n" {
		t.Errorf("error %v, and the file holds %q", err, data)
	}
}

func TestTemplatesWorkUncommented(t *testing.T) {
	for _, template := range []string{UserTemplate, ProjectTemplate} {
		head, body, _ := strings.Cut(template, "version: 1\n")
		text := head + regexp.MustCompile(`(?m)^# `).ReplaceAllString(body, "")
		p, err := policy.Load(policy.Layer{Text: text})
		if err != nil || !p.ProtectsBranch("release/1") {
			t.Errorf("%v in:\n%s", err, text)
		}
	}
}

func TestNarrowCoversOnlyTheAction(t *testing.T) {
	sample, err := policytest.NewSample(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const rules = "protect: {paths: [db]}\nrules: [{id: team.tool, tool: 'ship*'}]\n"
	for example, other := range map[string]string{
		"rm notes.txt": "rm notes.txt .env",
		`{"kind": "file", "op": "write", "path": "db/[id]*.sql", "content": "x"}`: `{"kind": "file", "op": "write", "path": "db/i.sql", "content": "x"}`,
		`{"kind": "tool", "server": "ci", "tool": "ship"}`:                        `{"kind": "tool", "server": "ci", "tool": "ship_all"}`,
	} {
		judge := func(example, text string) (assess.Action, assess.Decision) {
			action, err := policytest.Action(example)
			if err != nil {
				t.Fatal(err)
			}
			p, err := policy.Load(policy.Layer{Text: text})
			if err != nil {
				t.Fatal(err)
			}
			return action, sample.Assess(t.Context(), action, p)
		}
		action, d := judge(example, rules)
		for workspace, want := range map[string]assess.Verdict{policytest.Project: assess.Allow, "/elsewhere": assess.RequireConfirm} {
			allows, err := Narrow(action, d, assess.Env{Workspace: workspace}, false)
			if err != nil || d.Verdict != assess.RequireConfirm {
				t.Fatalf("%s is %s: %v", example, d.Verdict, err)
			}
			text := rules + "allow:\n" + Format(allows)
			if _, d := judge(example, text); d.Verdict != want {
				t.Errorf("%s is %s under:\n%s", example, d.Verdict, text)
			}
			if _, d := judge(other, text); d.Verdict == assess.Allow {
				t.Errorf("%s is allowed too under:\n%s", other, text)
			}
		}
	}
}
