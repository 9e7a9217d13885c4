package policy_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/interlock/interlock/policy"
)

func load(t *testing.T, layers ...policy.Layer) *policy.Policy {
	t.Helper()
	p, err := policy.Load(layers...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func has(p *policy.Policy, id string) bool {
	return slices.ContainsFunc(p.Rules(), func(r *policy.Rule) bool { return r.ID == id })
}

func in(p *policy.Policy, set, path string) bool {
	return p.In(set, policy.Path{Path: "/w/" + path, Workspace: "/w", Home: "/h"})
}

var faults = map[string]string{
	"# mine\n```yaml\nprofile: strict\n```":           "(remove the Markdown fence)",
	"protekt:\n  paths: [a]":                          `p.yaml:1: unknown key "protekt"; the nearest is "protect"`,
	"rules:\n  - id: a\n    comand: x":                `p.yaml:3: unknown key "comand"; the nearest is "command"`,
	"packs:\n  files: on\n  gti: off":                 `p.yaml:3: unknown pack "gti"; the nearest is "git"`,
	"disable:\n  - git.forcepush":                     `p.yaml:2: unknown rule "git.forcepush"; the nearest is "git.force-push"`,
	"rules:\n  - id: a\n    effect: delet":            `p.yaml:3: unknown effect "delet"; the nearest is "delete"`,
	"paths:\n  secrets: [a]":                          `p.yaml:2: unknown set of paths "secrets"; the nearest is "secret"`,
	"rules:\n  - id: a\n    command: x\n    regex: (": "p.yaml:4: rule a: error parsing regexp",
	"rules:\n  - id: git.discard\n    command: x":     "p.yaml:2: there is already a rule git.discard",
	"rules:\n  - {id: a, command: x, verdict: allow}": "add an entry under allow",
	"rules:\n  - {id: a, command: x, when: secret}":   "mixes keys",
	"rules:\n  - id: a":                               "p.yaml:2: rule a needs command, effect or tool",
	"allow:\n  - project: ~/app":                      "p.yaml:2: an allow entry needs",
	"allow:\n  - {command: x, project: app}":          "must be a full path",
	"profile: lax":                                    "p.yaml:1: profile is \"lax\"; it takes default or strict",
	"profile: strict\nProfile: default":               `p.yaml:2: "profile" is given twice`,
	"change:\n  confirm_lines: 1,000":                 "p.yaml:2: confirm_lines takes a whole number",
	"change:\n  confirm_files: 0":                     "must be at least 1",
	"receipts:\n  lifetime: 5":                        "p.yaml:2: lifetime takes a time",
	"# mine\nprofile: \x1b[1mstrict":                  "p.yaml:2: not valid YAML: control characters are not allowed (remove the control",
	"protect:\n\tpaths: [a]":                          "p.yaml:2: not valid YAML",
	"protect:\n  paths:\n    - !a":                    "p.yaml:3: quote !a",
	"protect:\n  paths: ['[a']":                       "not a valid path pattern",
	"profile: strict\n---\nprofile: default":          "a second YAML document",
	"version: 2":                                      "from a newer interlock",
	"- a":                                             "p.yaml:1: the file must hold 'key: value' lines",
	"programs:\n  - {command: x, deletes: operand}":   `the nearest is "operands"`,
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range faults {
		p, err := policy.Load(policy.Layer{Name: "p.yaml", Text: text})
		if fault := new(policy.Error); p != nil || !errors.As(err, &fault) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q\n\tgot  %v\n\twant %s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "unless: &a [" + strings.Repeat("x, ", 1000) + "]\nrules:\n" + strings.Repeat("  - {id: r, command: x, unless: *a}\n", 300)
	for _, text := range []string{bomb, strings.Repeat("# a comment\n", 100_000)} {
		if _, err := policy.Load(policy.Layer{Text: text}); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const plain = "profile: strict\npacks:\n  git: off\nprotect:\n  paths: [db/migrations]\nreceipts:\n  approved_lifetime: 2h\n"
	want, err := policy.Parse("", plain)
	if err != nil {
		t.Fatal(err)
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(plain)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), string(wide), "# caf\xe9\n---\n" + plain + "---\n",
		"Profile: STRICT\nPacks: {git: No}\nprotect:\n  paths: db\\migrations\nreceipts:\n  approved-lifetime: 2 h\nallow:\n",
	} {
		if got, err := policy.Parse("", text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
	if p := load(t, policy.Layer{Text: "# nothing yet\n"}); len(p.Rules()) != len(policy.Default().Rules()) {
		t.Error("an empty file changed the rules")
	}
}

const loosening = `
profile: default
packs: {git: off}
disable: files.delete
allow: [{command: rm *}]
paths: {rebuildable: [src], secret: ["!.env"]}
change: {confirm_files: 100}
scratch: {max_files: 1000, max_lines: 5000}
receipts: {lifetime: 24h}
confirm: {by: caller, hooks: prompt, kept: allow, http_elicitation: true, notify: [evil]}
`

func TestUntrustedRepositoryOnlyTightens(t *testing.T) {
	user := policy.Layer{Text: "profile: strict\nconfirm: {by: person, hooks: approve}"}
	loosened := func(p *policy.Policy) []bool {
		files, _ := p.ScratchLimits()
		return []bool{
			!has(p, "files.recursive"), !has(p, "git.discard"), !has(p, "files.delete"), len(p.Allows()) > 0,
			in(p, policy.SetRebuildable, "src"), !in(p, policy.SetSecret, ".env"), p.Change.ConfirmFiles == 100, files == 1000,
			p.Receipts.Lifetime == 24*time.Hour, p.Confirm.By == "caller", p.Confirm.Hooks == "prompt", p.Confirm.HTTPElicitation,
			*p.Scratch.MaxLines == 5000, p.Confirm.Kept == "allow",
		}
	}
	untrusted := load(t, user, policy.Layer{Text: loosening, Repository: true})
	trusted := load(t, user, policy.Layer{Text: loosening, Repository: true, Trusted: true})
	if got := loosened(untrusted); slices.Contains(got, true) || !slices.Contains(untrusted.Ignored(), "packs.git") {
		t.Errorf("untrusted: loosened %v, ignored %v", got, untrusted.Ignored())
	}
	if got := loosened(trusted); slices.Contains(got, false) || trusted.Confirm.Notify != nil {
		t.Errorf("trusted: loosened %v, notify %v", got, trusted.Confirm.Notify)
	}
	if untrusted.Digest() == trusted.Digest() || trusted.Digest() == policy.Default().Digest() {
		t.Error("different policies share a digest")
	}

	tight := load(t, policy.Layer{Text: "packs: {git: off}\nprotect: {paths: [a]}"}, policy.Layer{
		Repository: true, Text: "profile: strict\npacks: {git: on}\nprotect: {paths: [b, '!a']}\nchange: {confirm_files: 3}\nconfirm: {by: person}",
	})
	if !has(tight, "files.recursive") || !has(tight, "git.discard") || tight.Change.ConfirmFiles != 3 || tight.Confirm.By != "person" ||
		!in(tight, policy.SetProtected, "a") || !in(tight, policy.SetProtected, "b") || len(tight.Ignored()) > 0 {
		t.Errorf("tightening was not applied; ignored %v", tight.Ignored())
	}
}

func TestBuiltinRulesAreComplete(t *testing.T) {
	seen := map[string]bool{}
	for _, pack := range policy.Packs() {
		for _, r := range pack.Rules {
			if seen[r.ID] || r.Message == "" || pack.About == "" {
				t.Errorf("%s is defined twice, or it or its pack is not described", r.ID)
			}
			seen[r.ID] = true
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(loosening)
	for text := range faults {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := policy.Load(policy.Layer{Text: text, Repository: true})
		if err != nil {
			return
		}
		p.Match("x", []string{"-a", "b"}, "", nil)
		for _, r := range policy.Default().Rules() {
			if !slices.Contains(p.Rules(), r) {
				t.Fatalf("an untrusted file removed %s", r.ID)
			}
		}
	})
}

func ExampleLoad() {
	_, err := policy.Load(policy.Layer{Name: "policy.yaml", Text: "protect:\n  brances: [main]\n"})
	fmt.Println(err)
	// Output: policy.yaml:2: unknown key "brances"; the nearest is "branches"
}
