package cli_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/testkit"
)

func withMigrations(t *testing.T) *testkit.Project {
	p := testkit.NewProject(t)
	p.Write("db/migrations/1.sql", "select 1\n")
	p.Write("Smith, J/notes", "n\n")
	p.Commit("Add files")
	return p
}

func TestAPolicyAsPeopleWriteItProtects(t *testing.T) {
	p := withMigrations(t)
	const edit = "echo x >> db/migrations/1.sql"
	rule := func(command string) string { return "rules:\n- id: t.rule\n  command: " + command }
	for text, command := range map[string]string{
		"protect: {paths: [/db/migrations]}":                edit,
		"protect: {paths: [/db/migrations/]}":               edit,
		"protect:\n  paths: src, db/migrations":             edit,
		"protect:\n  paths: [src;db/migrations]":            edit,
		"protect:\n  paths: [“db/migrations”, ‘src’]":       edit,
		"protect:\n  paths: “src”, “/db/migrations”":        edit,
		"protect:\n  paths: “src, db/migrations”":           edit,
		"protect:\n  paths: |\n    src\n    db/migrations":  edit,
		"protect:\n  paths: db/migrations\u00a0\u200b":      edit,
		"protect:\n  paths: '{src,db}/migrations'":          edit,
		"protect:\n  paths: Smith, J":                       "echo x >> 'Smith, J/notes'",
		"protect:\n  branches: release, “main”":             "git push origin main",
		"rules: [{id: t.rule, effect: write, target: /db}]": edit,
		rule("acme\u00a0deploy\u00a0–force"):                "acme deploy --force",
		rule("acme deploy –force"):                          "acme deploy --force",
		rule("acme deploy —env=prod"):                       "acme deploy --env prod",
		rule("acme deploy –f"):                              "acme deploy -f",
		rule("acme reset\u2011db"):                          "acme reset-db",
		rule("“acme deploy”"):                               "acme deploy",
		rule(`$ acme deploy --env="prod"`):                  "acme deploy --env=prod",
	} {
		p.Write(".interlock.yaml", text)
		t.Log(text)
		expect(t, p, "", 3, "REQUIRE_CONFIRM", "check", command)
		expect(t, p, "", 0, "ALLOW", "check", "acme status; echo x >> README.md")
		if out := expect(t, p, "", 0, "ok", "policy", "check"); strings.Contains(out, "warning") {
			t.Errorf("a needless warning:\n%s", out)
		}
	}
}

func TestAPolicyThatProtectsNothingSaysSo(t *testing.T) {
	p := withMigrations(t)
	for text, want := range map[string]string{
		"# protect: {paths: [src]}":                       "sets nothing",
		"protect: {paths: [db/migration]}":                `"db/migration" matches nothing in `,
		"protect:\n  paths: src, srcs":                    `"srcs" matches nothing`,
		"protect:\n  paths: db/migrations src":            "put commas between them",
		"protect: {paths: [$HOME/project]}":               "variables are not expanded",
		"protect: {paths: [~/nowhere/*.md]}":              "matches nothing",
		"protect: {paths: [/db/migrations]}":              `write "./db/migrations"`, // in the user's own file
		"rules: [{id: t, command: make && make deploy}]":  "not one command",
		"rules:\n- id: t\n  command: make a, make b":      "not one command",
		"rules: [{id: t, command: ENV=prod make}]":        "starts with a variable",
		"rules:\n- id: t\n  command: acme run “drop all”": "space within quotes",
	} {
		expect(t, p, text, 0, want, "policy", "check", "-")
	}
	if out := expect(t, p, "protect: {paths: [~/PROJECT/src, '**/*.sql', ~/project/**/1.sql, '!gone']}", 0, "ok", "policy", "check", "-"); strings.Contains(out, "warning") {
		t.Errorf("a needless warning:\n%s", out)
	}
}

func TestEitherExtensionIsReadAndOtherFilesAreNamed(t *testing.T) {
	p := withMigrations(t)
	p.Write(".interlock.yml", "protect: {paths: [db]}")
	p.Write("../.interlock/policy.yml", "protect: {paths: [src]}")
	expect(t, p, "", 3, "protect.path", "check", "touch db/x")
	expect(t, p, "", 3, "protect.path", "check", "touch src/x")
	expect(t, p, "", 3, "gate.repository-policy", "check", "echo >> .interlock.yml")
	expect(t, p, "", 1, ".interlock.yml is there already", "policy", "init", "--project")

	p.Write(".interlock.yaml", "protect: {paths: [README.md]}")
	p.Write("interlock.yaml", "profile: strict")
	p.Write("../.interlock/policy.yaml.txt", "profile: strict")
	for _, args := range [][]string{{"policy", "check"}, {"doctor"}} {
		out, _ := p.Command(testkit.Binary(t), args...).CombinedOutput()
		for _, name := range []string{".interlock.yml", "interlock.yaml", "policy.yaml.txt"} {
			if !strings.Contains(string(out), name+": is not read") {
				t.Errorf("%s does not name %s:\n%s", args, name, out)
			}
		}
	}
}
