package gate_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
	"github.com/interlock/interlock/receipt"
)

func (r *rig) from(session string, files int) gate.Request {
	req := r.change(gate.DoorHook, files)
	req.Conversation = session
	return req
}

func (r *rig) deny(id string) {
	r.t.Helper()
	_, err := r.Deny(r.t.Context(), r.review(id))
	noError(r.t, err)
}

func TestAnApprovalIsForTheSessionThatAsked(t *testing.T) {
	onBoth(t, func(_ *testing.T, r *rig) {
		r.released(r.from("beside", 1), "")
		asked := r.stopped(r.from("asker", 10), "").Receipt.ID
		r.released(r.from("meanwhile", 1), "")
		r.approve(asked)
		beside := r.stopped(r.from("beside", 10), "").Receipt.ID
		meanwhile := r.stopped(r.from("meanwhile", 10), "").Receipt.ID
		nameless := r.stopped(r.from("", 10), "").Receipt.ID
		r.wantPending(beside, meanwhile, nameless)
		r.released(r.from("asker", 10), gate.ByApprove)

		r.approve(beside)
		r.stopped(r.from("meanwhile", 10), "")
		r.released(r.from("beside", 10), gate.ByApprove)
	})
}

func TestARunStartedAgainCanUseTheApproval(t *testing.T) {
	onBoth(t, func(_ *testing.T, r *rig) {
		r.stopped(r.from("first", 10), "")
		r.stopped(r.from("second", 10), "")
		third := r.stopped(r.from("third", 10), "").Receipt.ID
		r.wantPending(third)
		r.approve(third)
		r.wantPending()
		r.released(r.from("fourth", 1), "")
		r.released(r.from("fourth", 10), gate.ByApprove)
		r.stopped(r.from("fifth", 10), "")
	})
}

func TestADenialBarsOtherSessionsToo(t *testing.T) {
	onBoth(t, func(_ *testing.T, r *rig) {
		r.deny(r.stopped(r.from("one", 10), "").Receipt.ID)
		r.stopped(r.from("two", 10), receipt.Denied)
	})
}

func TestAReusedCallIDRepeatsNoApproval(t *testing.T) {
	onBoth(t, func(_ *testing.T, r *rig) {
		req := r.hookCall("call_0", 10)
		for _, movesOn := range []func(){
			func() { r.advance(6 * time.Second) },
			func() { r.released(r.hookCall("call_0", 1), "") },
		} {
			r.approve(r.stopped(req, "").Receipt.ID)
			r.released(req, gate.ByApprove)
			r.advance(5 * time.Second)
			r.released(req, gate.ByApprove) // the same call, at a second registration
			movesOn()
			r.stopped(req, "")
		}
	})
}

func TestAllowLeavesOtherAnswersInForce(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		p := testkit.NewProject(t)
		p.Setenv()
		for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
			p.Write(name, "unsaved in "+name)
		}
		p.Write("clean.sh", "rm b\n")
		ask := func(command string) (gate.Request, string) {
			req := inProject(p, gate.DoorHook, command)
			req.Conversation = "one"
			return req, r.stopped(req, "").Receipt.ID
		}
		approved := map[string]gate.Request{}
		for _, command := range []string{"rm a", "sh clean.sh", "rm c", "rm d"} {
			req, id := ask(command)
			r.approve(id)
			approved[command] = req
		}
		denied, id := ask("rm e")
		r.deny(id)
		waiting, id := ask("TOKEN=ghp_" + strings.Repeat("aB3dE9", 6) + " rm f")
		p.Write("c", "work that the person never saw\n")

		r.advance(30 * time.Minute)
		noError(t, r.Allow(t.Context(), []policy.Allow{{Exactly: "rm other"}}))
		r.wantPending(id)
		r.released(approved["rm a"], gate.ByApprove)
		r.stopped(approved["rm a"], "")
		r.released(approved["sh clean.sh"], gate.ByApprove)
		r.stopped(approved["rm c"], "")
		r.stopped(denied, receipt.Denied)
		r.approve(id)
		r.released(waiting, gate.ByApprove)
		r.advance(30 * time.Minute)
		r.stopped(approved["rm d"], "")
	})
}

func TestABrokenRepositoryPolicyCanBeMended(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		p := testkit.NewProject(t)
		p.Setenv()
		p.Write(".interlock.yaml", "protcet: {paths: [src]}\n")
		file := func(action assess.Action) gate.Request {
			action.Kind, action.Cwd = assess.KindFile, p.Dir
			return gate.Request{Door: gate.DoorHook, Action: action}
		}
		r.released(file(assess.Action{Op: assess.OpRead, Path: ".interlock.yaml"}), "")
		r.released(inProject(p, gate.DoorHook, "git status && cat .interlock.yaml | head"), "")

		for _, req := range []gate.Request{
			file(assess.Action{Op: assess.OpWrite, Path: "src/new.js", Content: "x"}), inProject(p, gate.DoorHook, "make"),
		} {
			got, err := r.Submit(t.Context(), req)
			if got.Released || !errors.As(err, new(*policy.Error)) {
				t.Fatalf("got %+v, %v", got, err)
			}
			logged := r.stories(ledger.DecisionAssessed)
			if last := logged[len(logged)-1]; last.Verdict != "BLOCK" || last.Rules[0] != "policy.unreadable" {
				t.Errorf("logged as %s", last.Body)
			}
		}

		for _, req := range []gate.Request{
			file(assess.Action{Op: assess.OpEdit, Path: ".interlock.yaml", Edits: []assess.Edit{{Old: "protcet", New: "protect"}}}),
			file(assess.Action{Op: assess.OpWrite, Path: ".interlock.yaml", Content: "protect: {paths: [src]}\n"}),
			inProject(p, gate.DoorHook, "sed -i s/protcet/protect/ .interlock.yaml"),
		} {
			r.approve(r.stopped(req, "").Receipt.ID)
			r.released(req, gate.ByApprove)
		}

		// Only the person can mend their own file, so nothing goes on without it.
		r.setPolicy("rules: [")
		before := len(r.stories(ledger.DecisionAssessed))
		if _, err := r.Submit(t.Context(), file(assess.Action{Op: assess.OpRead, Path: "README.md"})); err == nil {
			t.Error("a read went ahead without the person's policy")
		}
		if len(r.stories(ledger.DecisionAssessed)) != before+1 {
			t.Error("the refusal was not recorded")
		}
	})
}

func TestTrustFollowsARepositoryIntoItsWorktrees(t *testing.T) {
	const loose = "change: {confirm_files: 15}\n"
	p := testkit.NewProject(t)
	p.Write(".interlock.yaml", loose)
	p.Commit("Add a policy")
	one, two, impostor := filepath.Join(p.Home, "one"), filepath.Join(p.Home, "two"), filepath.Join(p.Home, "impostor")
	p.Git("worktree", "add", "-q", one)
	p.Git("worktree", "add", "-q", two)
	link, err := os.ReadFile(filepath.Join(one, ".git"))
	noError(t, err)
	p.Write("../impostor/.git", string(link))
	p.Write("../impostor/.interlock.yaml", loose)

	for _, trustedIn := range []string{p.Dir, one} {
		r := newRig(t, storetest.SQLite(t))
		inForce, err := r.Policy(trustedIn)
		noError(t, err)
		noError(t, r.Trust(t.Context(), inForce.Layers()[0]))
		for dir, want := range map[string]assess.Verdict{p.Dir: assess.Allow, one: assess.Allow, two: assess.Allow, impostor: assess.RequireConfirm} {
			if d, err := r.Check(t.Context(), changeIn(dir, "", 10).Action); err != nil || d.Verdict != want {
				t.Errorf("trusted in %s, %s gives %s, %v", trustedIn, dir, d.Verdict, err)
			}
		}
	}
}

func TestDiffShowsEachKindOfWork(t *testing.T) {
	p := testkit.NewProject(t)
	p.Setenv()
	p.Git("checkout", "-qb", "spike")
	p.Write("spike.js", "in a commit\n")
	p.Commit("Try it")
	p.Git("checkout", "-q", "main")
	p.Write("README.md", "in a stash\n")
	p.Write("new.txt", "new in a stash\n")
	p.Git("stash", "-uq")
	p.Write("src/app.js", "only staged\n")
	p.Git("add", "src/app.js")
	p.Write("src/app.js", "in the file\n")
	p.Write("notes [1].txt", "untracked\nghp_"+strings.Repeat("aB3dE9", 6)+"\n")
	p.Write(".env", "PLAIN=unseen\n")

	r := newRig(t, storetest.SQLite(t))
	w := r.review(r.stopped(inProject(p, gate.DoorHook, "git reset --hard; git clean -fdx; git branch -D spike; git stash drop"), "").Receipt.ID)
	var all string
	for _, item := range w.Decision.AtStake {
		diff, err := r.Diff(t.Context(), w, item)
		if secret := strings.HasSuffix(item.Name, ".env"); secret != (err != nil) {
			t.Errorf("%s: %v", item.Name, err)
		}
		all += diff
	}
	for _, want := range []string{"+in a commit", "+in a stash", "+new in a stash", "+only staged", "+in the file", "+untracked"} {
		if !strings.Contains(all, want) {
			t.Errorf("no %q in:\n%s", want, all)
		}
	}
	if strings.Contains(all, "unseen") || strings.Contains(all, strings.Repeat("aB3dE9", 6)) {
		t.Errorf("a secret is shown:\n%s", all)
	}
}
