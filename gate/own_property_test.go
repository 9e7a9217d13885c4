//go:build unix

package gate_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/policy"
)

var histories = flag.Int("histories", 3, "how many random histories TestWhatGoesUnaskedComesBack plays")

// In these commands F and G are files, B is a branch, and WORD is a word that names its author and is used once.
var (
	making = []string{
		"echo WORD >> F", "echo WORD >> F", "echo WORD >> F", "echo WORD >> F", "echo WORD >> F; git add F", "format F", "generate api 2; echo WORD >> api/1.txt",
		"mv -n F G", "mv -n F G && echo WORD >> G", "cp -n F G", "git add F", "git add -A; git commit -qm Work", "git commit -qam Work",
		"echo WORD >> F; git add F; git commit -qm Work", "git commit -q --amend -m Again", "git reset -q HEAD~", "git stash -q", "git stash -qu",
		"git stash pop -q", "git checkout -qb B", "git checkout -q B", "git checkout -q main", "git merge -q --no-edit B", "git cherry-pick B",
	}
	destroying = []string{
		"rm F", "rm F", "rm F", "rm -f *.txt", "rm -rf api", "rm -rf src", ": > F", "echo WORD > F", "git checkout -- F", "git checkout HEAD -- F", "git checkout .",
		"git reset -q --hard", "git reset -q --hard HEAD~", "git clean -qfd", "git stash drop -q", "git stash clear", "git branch -qD B",
	}
)

// A person and two agents do random things. Whenever a step goes ahead that would be stopped were
// nothing known of owners, no word of anybody else's may be lost, and undo must bring back all that was.
func TestWhatGoesUnaskedComesBack(t *testing.T) {
	spared, stopped := 0, 0
	for seed := range *histories {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c, random := newCompany(t, gate.Options{}), rand.New(rand.NewPCG(uint64(seed), 14))
			pick := func(list ...string) string { return list[random.IntN(len(list))] }
			file := func() string { return pick("a.txt", "b.txt", "c.txt", "README.md", "src/app.js", "src/new.js", ".env") }
			for n := range 60 {
				who, command := pick("agent", "agent", "agent", "agent", "agent", "other", "person"), pick(making...)
				if who != "person" && random.IntN(5) < 2 {
					command = pick(destroying...)
				}
				a := c.shell(strings.NewReplacer("WORD", fmt.Sprintf("%s_%d_", who, n), "F", file(), "G", file(), " B", " "+pick("one", "two")).Replace(command))
				t.Log(who, a.Command)
				if who == "person" {
					_ = c.run(a) // many a random command fails
					continue
				}
				unowned, err := c.gate.Check(t.Context(), a)
				c.must(err)
				req, r := c.submit(who, a)
				switch {
				case !r.Released:
					stopped++
				case unowned.Verdict == assess.Allow:
					c.finish(req, c.run(a) != nil)
				default:
					spared++
					c.checkSpared(req, r.Entry, random.IntN(2) == 0)
				}
			}
		})
	}
	if t.Logf("ownership let %d steps go, and stopped %d", spared, stopped); spared == 0 || stopped == 0 {
		t.Error("the histories try too little")
	}
}

var authoredWord = regexp.MustCompile(`(person|agent|other)_\d+_`)

// words returns the authored words that are in a file, the index, a branch or a stash.
func (c *company) words() []string {
	out, _ := c.Command("sh", "-c", `find . -name .git -prune -o -type f -exec cat {} +
		git rev-list --objects --no-object-names --all --indexed-objects $(git stash list --format=%H) | git cat-file --batch`).Output()
	return slices.Compact(slices.Sorted(slices.Values(authoredWord.FindAllString(string(out), -1))))
}

func (c *company) state() string {
	out, _ := c.Command("sh", "-c", `find . -name .git -prune -o -type f -exec cksum {} + | sort
		git for-each-ref; git stash list --format=%H; git ls-files --stage`).Output()
	return string(out)
}

// checkSpared runs a step that only ownership let go, and undoes it. With again, the step then runs once more.
func (c *company) checkSpared(req gate.Request, entry int64, again bool) {
	c.t.Helper()
	words, state := c.words(), c.state()
	c.finish(req, c.run(req.Action) != nil)
	left := c.words()
	for _, word := range words {
		if !slices.Contains(left, word) && !strings.HasPrefix(word, req.Conversation) {
			c.t.Fatalf("%s lost %s", req.Action.Command, word)
		}
	}

	w, err := vault.New(c.Data+"/vault", assess.Env{Home: c.Home, Gate: []string{c.Data}}, policy.Default()).Open(c.Dir, time.Minute)
	c.must(err)
	defer w.Close()
	steps, err := w.Steps(catalog.StepFilter{Number: entry})
	c.must(err)
	plan, err := w.PlanUndo(c.t.Context(), steps, false)
	c.must(err)
	_, err = w.Apply(c.t.Context(), plan, vault.Step{Action: "undo"}, nil)
	c.must(err)
	if restored := c.state(); restored != state {
		c.t.Fatalf("undoing %s left %+v, and gave\n%s\nin place of\n%s", req.Action.Command, plan.Left, restored, state)
	}
	if w.Close(); again {
		if req, r := c.submit(req.Conversation, req.Action); r.Released {
			c.checkSpared(req, r.Entry, false)
		}
	}
}
