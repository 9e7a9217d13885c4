//go:build unix

package gate_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
)

// Each step of a story is a word that says what happens, and a command:
//
//	person   runs it
//	agent    is allowed to, and does; so is "other", another session, and "beside" the agent in ../tree
//	lost     the agent runs it, but its outcome never comes; "during" runs it while a step of the other does
//	failed   the agent is allowed to, and it fails
//	stopped  the agent is asked, with the message that follows " # "
//	told     as agent, and both are told what follows " # "
//	types    the agent writes a file of so many lines
//	policy, away
var ownershipStories = map[string][]string{
	"a new file":          {"agent echo 1 > repro.py", "agent echo 2 >> repro.py", "agent echo 3 > repro.py", "agent rm repro.py"},
	"a trial edit":        {"agent echo 1 >> src/app.js", "agent echo 2 >> src/app.js", "agent git checkout -- src/app.js"},
	"a staged trial edit": {"agent echo 1 >> src/app.js; git add src; echo 2 >> src/app.js", "agent git checkout HEAD -- src/app.js"},
	"through a link":      {"person ln -s src alias", "agent echo 1 > alias/try", "agent rm src/try"},
	"after a commit":      {"person echo mine >> src/app.js", "agent echo 1 >> src/app.js", "person git commit -qam Both", "agent echo 2 >> src/app.js", "agent git restore src/app.js"},
	"with CRLF":           {"person git config core.autocrlf true; rm README.md; git checkout README.md", "agent echo 1 >> README.md", "agent git restore README.md"},
	"with no git":         {"person rm -rf .git", "agent echo 1 > try", "agent rm try", "stopped rm README.md # the person's; kept"},
	"sweeps":              {"agent echo 1 > a.py; echo 2 > b.js; echo 1 >> README.md", "agent rm *.py", "agent git reset --hard", "agent git clean -f"},
	"a generator":         {"agent generate api 2500", "agent find api -name '1*' -delete", "agent rm api/2*", "agent rm -r api"},
	"a formatter":         {"agent format src/app.js src/util.js", "agent git checkout .", "person echo mine >> src/app.js", "agent format src/app.js src/util.js", "stopped git checkout . # src/app.js (the person's; kept)", "agent git checkout src/util.js"},
	"a large export":      {"agent seq 500000 > export.csv", "agent git clean -f"},
	"a database":          {"agent generate . 1; mv 1.txt try.db", `agent sqlite3 try.db 'DROP TABLE users'`, "agent rm try.db", "person echo rows > dev.db", `stopped sqlite3 dev.db 'DROP TABLE users'`},
	"a moved file":        {"agent echo 1 > a", "agent mv a b", "agent rm b", "agent mv src/app.js c; echo 1 >> c", "agent rm c"},
	"a copy":              {"person echo mine > notes.txt", "agent cp notes.txt copy", "agent rm copy"},

	"typed, by name":       {"types 1500 big.py", "stopped git clean -f # 1500 typed lines", "stopped rm *.py # this session's own; kept", "agent mv big.py moved.py", "stopped rm *.py", "agent rm moved.py"},
	"typed, in two sweeps": {"types 600 a.py", "types 600 a.py", "types 600 b.js", "stopped rm *.py; rm *.js # scratch.max_lines", "agent rm *.py"},
	"typed, while away":    {"types 1500 big.py", "away", "agent git clean -f"},
	"typed and committed":  {"types 1500 big.py", "agent git add . && git commit -qm Big", "stopped git reset --hard HEAD~ # 1500 typed lines", "agent git checkout -qb spike", "agent git branch -f main HEAD~", "agent git checkout -q main && git branch -D spike"},
	"a policy's bounds":    {"policy scratch: {max_files: 2, max_lines: 5}", "agent generate api 3", "stopped rm -r api # scratch.max_files", "agent rm api/1.txt", "agent rm -r api", "types 6 a.py", "stopped rm *.py"},
	"not kept":             {"policy undo: {max_file: 1KiB}", "agent seq 5000 > big", "stopped rm big # this session's own; not kept"},
	"with no vault":        {"policy undo: {enabled: false}", "agent echo 1 > try", "stopped rm try"},
	"kept losses allowed": {
		"policy {confirm: {kept: allow}, undo: {max_file: 1KiB}}", "person echo mine > notes.txt; echo mine >> README.md; seq 5000 > big",
		"told rm notes.txt # notes.txt", "told git checkout README.md # README.md", "stopped rm big # not kept", "stopped git push -f",
		"person git checkout -qb idea; git commit -q --allow-empty -m Idea; git checkout -q main", "told git branch -D idea # idea",
	},

	"the person's file":   {"person echo mine > notes.txt", "agent echo 1 >> notes.txt", "stopped rm notes.txt # the person's; kept"},
	"the person's staged": {"person echo mine >> README.md; git add README.md", "agent echo 1 >> README.md", "stopped git checkout HEAD -- README.md # the person's"},
	"only in the index":   {"agent true > .env", "person echo mine >> README.md; git add README.md; git show HEAD:README.md > README.md", "agent echo 1 >> README.md", "stopped git checkout HEAD -- README.md"},
	"changed in between":  {"agent echo 1 > try", "person echo mine >> try", "agent echo 2 >> try", "stopped rm try"},
	"put in its folder":   {"agent mkdir try && echo 1 > try/a", "person echo mine > try/b", "stopped rm -r try # try/b (the person's; kept); 1 untracked file: try/a (this session's own; kept)"},
	"another session's":   {"other echo 1 > try", "stopped rm try # another session's, hook other; kept"},
	"no outcome":          {"lost echo 1 > try", "agent echo 2 >> try", "stopped rm try # uncertain whose"},
	"overlapping steps":   {"during generate api 1", "stopped rm -r api # uncertain whose"},
	"moved":               {"person echo mine > notes.txt", "agent mv notes.txt try", "stopped rm try # the person's"},
	"moved and edited":    {"person echo mine > notes.txt", "agent mv notes.txt try && echo 1 >> try", "stopped rm try"},
	"moved over its own":  {"person echo mine > notes.txt", "agent echo 1 > try", "agent mv notes.txt try", "stopped rm try"},
	"moved in":            {"person echo mine > ../thesis.txt", "agent mv ../thesis.txt .", "stopped rm thesis.txt"},
	"moved out of sight":  {"policy undo: {exclude: [data]}", "person mkdir data; echo mine > data/a", "agent mv data/a b", "stopped rm b"},
	"compressed":          {"person echo mine > notes.txt", "agent gzip notes.txt", "stopped rm notes.txt.gz"},

	"a spike":             {"agent git checkout -qb spike; echo 1 >> README.md", "agent git commit -qam One", "agent generate api 2; git add api; git commit -qm Two; git commit -q --amend -m 2; git checkout -q main", "agent git branch -D spike"},
	"a rebased spike":     {"agent git checkout -qb spike; echo 1 >> README.md; git commit -qam One; git checkout -q main", "person echo mine >> src/app.js; git commit -qam Mine", "agent git rebase -q main spike; git checkout -q main", "agent git branch -D spike", "stopped git reset --hard HEAD~"},
	"the person's commit": {"agent git checkout -qb spike", "person echo mine >> README.md; git commit -qam Mine", "agent echo 1 >> README.md; git commit -qam One", "agent git reset --hard HEAD~", "stopped git reset --hard HEAD~ # Mine (the person's; kept)"},
	"committed for them":  {"person echo mine >> README.md", "agent git checkout -qb spike; echo 1 >> README.md; git commit -qam All; git checkout -q main", "stopped git branch -D spike # the person's"},
	"amended":             {"person echo mine >> README.md; git commit -qam Mine", "agent git commit -q --amend -m Better", "stopped git reset --hard HEAD~"},
	"squashed":            {"person echo mine >> README.md; git commit -qam Mine", "agent git reset -q --soft HEAD~ && git commit -qm Squashed", "stopped git reset --hard HEAD~"},
	"rebased":             {"person git checkout -qb idea; echo mine > idea; git add .; git commit -qm Mine; git checkout -q main; git commit -q --allow-empty -m On", "agent git rebase -q main idea; git checkout -q main", "stopped git branch -D idea"},
	"fetched":             {"person git clone -q . ../fork; cd ../fork; git commit -q --allow-empty -m Theirs", "agent git fetch -q ../fork main:review", "stopped git branch -D review"},
	"merged":              {"agent true > .env", "person git checkout -qb idea; git commit -q --allow-empty -m Mine; git checkout -q main", "agent git merge -q --no-ff -m Merge idea && git branch -d idea", "stopped git reset --hard HEAD~ # Mine (the person's"},
	"a repository":        {"agent git init -q try; cd try; echo 1 > a; git add a; git commit -qm One", "agent rm -rf try"},

	"its own stash":         {"agent echo 1 >> README.md; echo 2 > try", "agent git stash -qu", "agent git stash pop -q", "agent git stash -qu", "agent git stash drop"},
	"stashed for them":      {"person echo mine >> README.md", "agent git stash -q", "stopped git stash drop # the person's", "agent git stash pop -q && echo 1 >> README.md", "stopped git restore README.md"},
	"the person's stash":    {"person echo mine >> README.md; git stash -q", "stopped git stash clear", "agent git stash pop -q && echo 1 >> README.md", "stopped git restore README.md"},
	"another agent at work": {"other echo 1 >> README.md", "agent echo 1 >> src/app.js", "stopped git stash # README.md (another session's", "agent git stash push -q src", "agent git stash pop -q"},
	"another agent's stash": {"other echo 1 >> README.md; git stash -q", "stopped git stash pop # another session's", "stopped git stash; make; git stash pop", "stopped git stash drop", "other git stash pop -q"},

	"a worktree":           {"agent git worktree add -q -b spike ../tree", "agent cd ../tree && generate api 2 && git add . && git commit -qm One && format README.md", "agent git worktree remove --force ../tree", "agent git branch -D spike"},
	"a worktree, deleted":  {"agent git worktree add -q ../tree", "agent rm -rf ../tree", "person git worktree add -q ../theirs", "agent echo 1 > ../theirs/try", "stopped rm -rf ../theirs", "agent rm ../theirs/try"},
	"a worktree inside":    {"agent git worktree add -q .trees/a && generate .trees/a/api 2", "agent git worktree remove --force .trees/a"},
	"working in it":        {"agent git worktree add -q -b spike ../tree", "beside generate api 2", "beside git add . && git commit -qm One", "beside format README.md", "agent git worktree remove --force ../tree", "agent git branch -D spike"},
	"the person's, in it":  {"agent git worktree add -q ../tree", "person echo mine > ../tree/notes.txt", "stopped git worktree remove --force ../tree # the person's", "stopped rm -rf ../tree"},
	"in the same command":  {"agent docker volume create try && docker volume rm try", "agent createdb try && dropdb try", "stopped createdb shop; dropdb shop", "stopped createdb try && dropdb -h db try"},
	"a volume that may be": {"person echo 'volumes: {pgdata: }' > compose.yaml", "agent docker volume create pgdata; docker volume create project_db", "stopped docker volume rm pgdata", "stopped docker volume rm project_db"},
}

func TestOwnership(t *testing.T) {
	for name, steps := range ownershipStories {
		t.Run(name, func(t *testing.T) { newCompany(t, gate.Options{}).play(steps...) })
	}
}

func TestOwnVolumesAndDatabases(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		newCompany(t, gate.Options{DataDir: cfg.Dirs.State, Database: cfg.URL}).play(
			"agent docker volume create try", "other docker volume create theirs", "stopped docker volume rm try theirs", "stopped docker volume prune",
			"agent docker volume rm try", "stopped docker volume rm try",
			"failed createdb shop", "stopped dropdb shop", "agent createdb shop || true", "stopped dropdb shop", "agent createdb try", "agent dropdb try",
			"agent psql -c 'CREATE DATABASE try;'", "stopped psql -h db -c 'DROP DATABASE try'", "stopped psql -c 'DROP DATABASE try; DROP DATABASE shop'",
			"agent psql -c 'DROP DATABASE IF EXISTS try'",
		)
	})
}

func TestAnApprovalOutlivesAChangeOfOwner(t *testing.T) {
	c := newCompany(t, gate.Options{})
	c.play("person echo mine > notes.txt", "agent echo 1 > try")
	_, first := c.submit("agent", c.shell("rm try notes.txt"))
	_, second := c.submit("other", c.shell("rm try notes.txt"))
	if first.PlanHash == "" || first.PlanHash != second.PlanHash {
		t.Errorf("the plan is %q for the file's owner, and %q for another", first.PlanHash, second.PlanHash)
	}
	w, err := c.gate.Review(t.Context(), first.Receipt.ID)
	if err != nil || w.Changed || !strings.Contains(w.Decision.Reasons[0].Message, "notes.txt (the person's; kept)") {
		t.Errorf("the person is shown %+v, changed %t: %v", w.Decision.Reasons, w.Changed, err)
	}
}

func TestOwnershipReplays(t *testing.T) {
	c := newCompany(t, gate.Options{})
	c.play("agent generate api 3", "other echo 1 >> README.md", "stopped git stash", "stopped git reset --hard", "agent rm -r api", "agent createdb try", "agent dropdb try")
	s, err := store.Open(t.Context(), store.Config{Dirs: home.Dirs{State: c.Data, Config: c.Data}})
	c.must(err)
	defer s.Close()
	replayed := 0
	c.must(audit.Replay(t.Context(), s, audit.Query{}, func(story audit.Story, _ assess.Decision, likeness audit.Likeness) error {
		if replayed++; likeness != audit.Same {
			t.Errorf("%s replays differently (%d)", story.Decision.Action.Command, likeness)
		}
		return nil
	}))
	if replayed != 7 {
		t.Errorf("replayed %d decisions", replayed)
	}
}

// A company is a project in which a person and two agents work. Their commands really run there.
type company struct {
	*testkit.Project
	t     *testing.T
	gate  *gate.Gate
	calls int
}

func newCompany(t *testing.T, options gate.Options) *company {
	c := &company{Project: testkit.NewProject(t), t: t}
	c.AddTools()
	c.Setenv()
	var err error
	c.gate, err = gate.New(options)
	c.must(err)
	t.Cleanup(func() { c.gate.Close() })
	return c
}

func (c *company) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *company) shell(command string) assess.Action {
	return assess.Action{Kind: assess.KindShell, Command: command, Cwd: c.Dir}
}

func (c *company) submit(session string, a assess.Action) (gate.Request, gate.Result) {
	c.calls++
	req := gate.Request{Action: a, Door: gate.DoorHook, Conversation: session, CallID: fmt.Sprint(c.calls)}
	r, err := c.gate.Submit(c.t.Context(), req)
	c.must(err)
	return req, r
}

func (c *company) run(a assess.Action) error {
	if a.Kind == assess.KindFile {
		c.Write(a.Path, a.Content)
		return nil
	}
	cmd := c.Command("sh", "-ec", a.Command)
	cmd.Dir = a.Cwd
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", a.Command, err, out)
	}
	return nil
}

func (c *company) finish(req gate.Request, failed bool) gate.Notice {
	n, err := c.gate.CloseCall(c.t.Context(), req, gate.Outcome{Failed: failed})
	c.must(err)
	return n
}

func (c *company) play(steps ...string) {
	c.t.Helper()
	for _, step := range steps {
		who, rest, _ := strings.Cut(step, " ")
		command, expected, _ := strings.Cut(rest, " # ")
		session, a := "agent", c.shell(command)
		switch who {
		case "person":
			c.must(c.run(a))
			continue
		case "policy":
			c.must(os.MkdirAll(c.Data, 0o700))
			c.must(os.WriteFile(c.Data+"/policy.yaml", []byte(command), 0o600))
			continue
		case "away":
			_, err := c.gate.Away(c.t.Context(), time.Hour)
			c.must(err)
			continue
		case "types":
			var lines int
			a = assess.Action{Kind: assess.KindFile, Op: assess.OpWrite, Cwd: c.Dir}
			_, _ = fmt.Sscan(command, &lines, &a.Path)
			a.Content = strings.Repeat(fmt.Sprintf("draft%d\n", c.calls), lines)
		case "other":
			session = who
		case "beside":
			a.Cwd = c.Home + "/tree"
		}
		var overlapping gate.Request
		if who == "during" {
			overlapping, _ = c.submit("other", c.shell("make"))
		}
		req, r := c.submit(session, a)
		if said := fmt.Sprint(r.Decision.Reasons); r.Released == (who == "stopped") || !r.Released && !strings.Contains(said, expected) {
			c.t.Fatalf("%s: released %t: %s", step, r.Released, said)
		}
		if !r.Released {
			continue
		}
		if who != "failed" {
			c.must(c.run(a))
		}
		if who == "lost" {
			continue
		}
		n := c.finish(req, who == "failed")
		if told := n != (gate.Notice{}); told != (who == "told") || !strings.Contains(n.Agent, expected) || !strings.Contains(n.Person, expected) {
			c.t.Fatalf("%s: the notice is %+v", step, n)
		}
		if who == "during" {
			c.finish(overlapping, false)
		}
	}
}
