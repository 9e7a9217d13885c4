package assess_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/policyfile/policytest"
	"github.com/interlock/interlock/policy"
)

func seeded(t *testing.T, checks int) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": fmt.Sprint(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
}

func commands(t testing.TB, keep func(assess.Verdict) bool) (texts []string) {
	for _, e := range slices.Concat(examples(t, "shell.txt"), examples(t, "flows.txt"), examples(t, "habits.txt")) {
		if keep(e.want) && !strings.HasPrefix(e.text, `{"`) {
			texts = append(texts, e.text)
		}
	}
	return texts
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func TestWrappingNeverAllows(t *testing.T) {
	seeded(t, 1000)
	sample := newSample(t)
	// Windows commands are recognised only as the host's own text, and a secret
	// that is captured is not shown.
	stopped := slices.DeleteFunc(commands(t, func(v assess.Verdict) bool { return v != assess.Allow }),
		func(text string) bool { return strings.HasPrefix(text, "Remove-Item") })
	around := []string{
		"( %s\n)", "{ %s\n}", "true && { %s\n}", "false || { %s\n}", "ls\n%s", "%s\nls", "%s\ntrue | cat", "{ %s\n} &", "{ %s\n} 2>/dev/null",
		"if test -d x; then %s\nfi", "if true; then :; else %s\nfi", "for i in 1 2; do %s\ndone", "while test -d x; do %s\ndone",
		"case $x in a) %s\n;; esac", "run() { %s\n}; run", "time { %s\n}", "! { %s\n}", "exit\n%s",
	}
	handing := []string{
		"sh -c %s", "bash -euc %s", "sudo -E bash -c %s", "env A=b zsh -c %s", "timeout 9 sh -c %s", "nohup sh -c %s", "eval %s",
		"echo %s | bash", "sh <<< %s", "echo x | xargs sh -c %s", "npx -c %s", "uv run sh -c %s", "find . -maxdepth 0 -exec sh -c %s ';'",
	}
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.SampledFrom(stopped).Draw(r, "command")
		for _, form := range rapid.SliceOfN(rapid.SampledFrom(slices.Concat(around, handing)), 1, 3).Draw(r, "wrappers") {
			if strings.HasPrefix(form, "find") && strings.Contains(text, "{}") {
				continue // find would replace it, and make another command
			}
			if slices.Contains(handing, form) {
				text = quoted(text)
			}
			text = fmt.Sprintf(form, text)
		}
		if d := sample.Assess(t.Context(), shell(text), policy.Default()); d.Verdict == assess.Allow {
			r.Fatalf("ALLOW: %s", text)
		}
	})
}

// anyFacts answers needs at random, as a world that is not consistent might.
func anyFacts(r *rapid.T, action assess.Action) assess.Facts {
	facts := assess.Facts{Env: assess.Env{Home: policytest.Home, Workspace: policytest.Project, Temp: []string{"/tmp"}}}
	item := rapid.Custom(func(r *rapid.T) assess.Item {
		return assess.Item{
			Kind:     rapid.SampledFrom([]assess.ItemKind{assess.ItemEdit, assess.ItemUntracked, assess.ItemIgnored, assess.ItemCommit}).Draw(r, "kind"),
			Name:     policytest.Project + rapid.SampledFrom([]string{"/a", "/notes.txt", "/src/app.js"}).Draw(r, "name"),
			Digest:   rapid.StringMatching("[0-9a-f]{8}").Draw(r, "digest"),
			Unstaged: rapid.Bool().Draw(r, "unstaged"), Own: rapid.Bool().Draw(r, "own"),
		}
	})
	for range 4 {
		_, needs := assess.Assess(action, facts, policy.Default())
		for _, need := range needs {
			facts.Found = append(facts.Found, assess.Fact{
				Need: need, Real: need.Path, Size: 1, Dir: rapid.Bool().Draw(r, "dir"), Items: rapid.SliceOfN(item, 0, 4).Draw(r, "items"),
			})
		}
	}
	return facts
}

func TestDeterministic(t *testing.T) {
	seeded(t, 500)
	all := commands(t, func(assess.Verdict) bool { return true })
	rapid.Check(t, func(r *rapid.T) {
		action := shell(strings.Join(rapid.SliceOfN(rapid.SampledFrom(all), 1, 3).Draw(r, "commands"), "\n"))
		facts := anyFacts(r, action)
		before, _ := json.Marshal(facts)
		var first []byte
		for range 3 {
			d, _ := assess.Assess(action, facts, policy.Default())
			got, err := json.Marshal(d)
			if err != nil {
				r.Fatal(err)
			}
			if first == nil {
				first = got
			} else if !bytes.Equal(first, got) {
				r.Fatalf("decisions differ:\n%s\n%s", first, got)
			}
		}
		if after, _ := json.Marshal(facts); !bytes.Equal(before, after) {
			r.Fatal("Assess changed the facts")
		}
	})
}

// What is stopped with the facts in hand is stopped without them.
func TestOnlyFactsLowerAVerdict(t *testing.T) {
	env := assess.Env{Home: policytest.Home, Workspace: policytest.Project, Temp: []string{"/tmp"}, Gate: []string{policytest.Home + "/.interlock", policytest.Home + "/.local/state/interlock", "/usr/local/bin/interlock"}}
	for _, text := range commands(t, func(v assess.Verdict) bool { return v != assess.Allow }) {
		for _, env.Blind = range []bool{false, true} {
			if d, _ := assess.Assess(shell(text), assess.Facts{Env: env}, policy.Default()); d.Verdict == assess.Allow {
				t.Errorf("ALLOW with no facts (blind: %t): %s", env.Blind, text)
			}
		}
	}
}

// counted repeats text n times, with a count in place of "#".
func counted(text string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return b.String()
}

// blowUps are small texts that mean very much, and large ones that nest very deep.
func blowUps() []string {
	doubling := "a=xxxxxxxx\n" + strings.Repeat("a=$a$a\n", 60)
	var calls strings.Builder
	for i := range 40 {
		fmt.Fprintf(&calls, "f%d() { f%d; f%d; }\n", i, i+1, i+1)
	}
	return []string{
		strings.Repeat("(", 300_000), strings.Repeat("a|", 200_000) + "a", strings.Repeat("a&&", 200_000) + "a",
		strings.Repeat("$(", 300) + "a" + strings.Repeat(")", 300), "echo " + strings.Repeat("{a,b}", 60),
		"echo " + strings.Repeat("{a,", 5000) + strings.Repeat("}", 5000), "echo $((" + strings.Repeat("1+", 100_000) + "1))",
		"tar xf a.tgz" + strings.Repeat(" -C a", 30_000),
		doubling, calls.String() + "f0", strings.Repeat("eval ", 1000) + "a", strings.Repeat("sudo ", 1000) + "a",
		strings.Repeat("for i in {1..9}; do ", 12) + "a" + strings.Repeat("; done", 12),
		strings.Repeat("if a; then :; el", 3000) + "se :; fi", "find . " + strings.Repeat("! ", 10_000) + "-delete",
		"rm " + counted("a# ", 100_000), "curl " + counted("-d a# ", 10_000) + counted("u# ", 10_000),
		counted("git add a#;", 20_000) + "git reset --hard",
		"a=(x x)\n" + strings.Repeat(`a=("${a[@]}" "${a[@]}")`+"\n", 60),
	}
}

func TestBlowUpsAreRefused(t *testing.T) {
	for _, text := range blowUps() {
		d, _ := assess.Assess(shell(text), assess.Facts{}, policy.Default())
		if !slices.ContainsFunc(d.Reasons, func(r assess.Reason) bool { return r.Rule == "shell.unreadable" }) {
			t.Errorf("%.60s: %s %.200v", text, d.Verdict, d.Reasons)
		}
	}
}

func FuzzShell(f *testing.F) {
	for _, text := range commands(f, func(assess.Verdict) bool { return true }) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		facts := assess.Facts{Env: assess.Env{Home: policytest.Home, Workspace: policytest.Project, Temp: []string{"/tmp"}}}
		for range 3 {
			d, needs := assess.Assess(shell(text), facts, policy.Default())
			if (d.Verdict == assess.Allow) != (len(d.Reasons) == 0) {
				t.Fatalf("%s with reasons %v", d.Verdict, d.Reasons)
			}
			for _, need := range needs { // every script is the text itself
				facts.Found = append(facts.Found, assess.Fact{Need: need, Real: need.Path, Size: 1, Text: text})
			}
		}
	})
}

func FuzzAction(f *testing.F) {
	for _, e := range examples(f, "tools.txt") {
		f.Add([]byte(e.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		action, err := assess.ParseAction(data)
		d, _ := assess.Assess(action, assess.Facts{}, policy.Default())
		if err != nil && d.Verdict == assess.Allow {
			t.Fatalf("ALLOW for a malformed action: %v", err)
		}
	})
}
