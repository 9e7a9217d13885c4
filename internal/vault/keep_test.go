//go:build unix

package vault_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/testkit"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/policy"
)

func contextWithin(t *testing.T, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(t.Context(), d)
}

func sameWords(got []string, want string) bool {
	return slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(strings.FieldsSeq(want)))
}

func (w *world) summary() vault.Summary {
	ws := w.open()
	defer ws.Close()
	s, err := ws.Summary()
	w.must(err)
	return s
}

func (w *world) notKept() (names []string) {
	for _, u := range w.summary().NotKept {
		names = append(names, vault.Relative(w.Dir, u.Path))
	}
	return names
}

func TestKeepingChangesNothing(t *testing.T) {
	w := newWorld(t)
	db := w.database("closed.db", "_pragma=journal_mode(WAL)")
	_, err := db.Exec("CREATE TABLE t (v)")
	w.must(err)
	w.must(db.Close())
	w.sh(`printf '#!/bin/sh\ntouch "$HOME/ran"; cat\n' > ../trap; chmod +x ../trap; echo secret-outside > ../outside; ln -s ../outside link; mkfifo pipe
		echo edit >> README.md; git stash -q; echo edit >> src/app.js; echo '* filter=x diff=x' > .gitattributes; touch .git/index.lock
		for hook in reference-transaction post-index-change; do cp ../trap .git/hooks/$hook; done
		for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv core.pager gpg.program; do git config $key "$HOME/trap"; done
		git config log.showSignature true`)
	times := func() (all []string) {
		w.must(filepath.WalkDir(w.Dir, func(p string, e fs.DirEntry, _ error) error {
			info, err := e.Info()
			all = append(all, fmt.Sprint(p, info.Mode(), info.Size(), info.ModTime()))
			return err
		}))
		return all
	}
	before := times()
	w.step("true")
	if after := times(); !slices.Equal(before, after) {
		t.Errorf("the workspace has changed: %q", slices.DeleteFunc(after, func(s string) bool { return slices.Contains(before, s) }))
	}
	w.step("mkdir out; echo x > out/x; echo out >> .gitignore")
	w.step("rm -r out src")
	w.sh(`test ! -e ../ran; ! grep -rq secret-outside "$INTERLOCK_HOME"; test -z "$(find "$INTERLOCK_HOME/vault" -maxdepth 2 -perm -004)"`)
}

func TestWhatIsCovered(t *testing.T) {
	w := newWorld(t)
	w.setPolicy("undo: {max_file: 10kB, exclude: [private/, '*.iso']}")
	w.sh(`mkdir -p node_modules/x dist build/sub out private env app/target; git init -q .cache
		touch node_modules/x/i.js dist/a.js out/results.csv private/p a.iso debug.log package-lock.json .env env/pyvenv.cfg app/target/CACHEDIR.TAG build/t build/sub/u
		git add build/t; head -c 10001 /dev/zero > big; mkfifo pipe`)
	w.step("true")
	const want = "node_modules dist private a.iso debug.log env app/target big pipe"
	if got := w.notKept(); !sameWords(got, want) {
		t.Errorf("not kept: %q", got)
	}
	w.step("git add -f dist")
	w.setPolicy("")
	if end := w.step("true"); end.Step.Changes != 0 || !sameWords(w.notKept(), "node_modules debug.log env app/target pipe") {
		t.Errorf("%d changes; not kept: %q", end.Step.Changes, w.notKept())
	}
	ws := w.open()
	defer ws.Close()
	if made, _ := ws.Changes(catalog.ChangeFilter{Under: w.Dir + "/dist"}); len(made) > 0 {
		t.Errorf("what merely came to be covered is taken for new: %+v", made)
	}
}

func TestAHomeFolderIsNeverScanned(t *testing.T) {
	w := newWorld(t)
	w.Dir = w.Home
	if end := w.step("rm project/README.md"); end.Step.Changes != 0 || w.summary().Files != 0 {
		t.Errorf("%+v", end)
	}
}

func TestEditsThatHideFromStat(t *testing.T) {
	w := newWorld(t)
	w.sh("echo aaaa > mapped; echo aaaa > timed")
	f, err := os.OpenFile(w.Dir+"/mapped", os.O_RDWR, 0)
	w.must(err)
	defer f.Close()
	mapped, err := syscall.Mmap(int(f.Fd()), 0, 5, syscall.PROT_WRITE|syscall.PROT_READ, syscall.MAP_SHARED)
	w.must(err)
	defer syscall.Munmap(mapped) //nolint:errcheck // the test is over
	mapped[0] = 'b'              // only the first write to a page is stamped
	time.Sleep(50 * time.Millisecond)

	step := w.begin(vault.Step{Session: "a", Whole: true})
	mapped[1] = 'c'
	w.sh("cp -p timed ../t; echo bbbb > timed; touch -r ../t timed")
	w.see(step)
	w.undoWholly(step)
	w.want("mapped", "baaa\n")
	w.want("timed", "aaaa\n")
}

func TestABusyDatabaseIsCopiedWhole(t *testing.T) {
	for _, mode := range []string{"WAL", "DELETE"} {
		w := newWorld(t)
		writer := w.Command(os.Args[0])
		writer.Env = append(writer.Env, childTask+"=write "+mode)
		w.must(writer.Start())
		t.Cleanup(func() { _, _ = writer.Process.Kill(), writer.Wait() })
		w.sh("until [ -e ../writing ]; do sleep 0.02; done")
		good := 0
		for range 8 {
			w.step("true")
			ws := w.open()
			v, _, _ := ws.Current(w.Dir + "/dev.db")
			data, err := ws.Read(v)
			ws.Close()
			if v.Gap != catalog.NoGap {
				continue // said to be not kept
			}
			w.must(err)
			copied := filepath.Join(t.TempDir(), "copy.db")
			w.must(os.WriteFile(copied, data, 0o600))
			if good++; !strings.HasPrefix(w.rows(copied), "ok") {
				t.Errorf("%s: the copy is corrupt: %.80s", mode, w.rows(copied))
			}
		}
		if good == 0 {
			t.Errorf("%s: never kept", mode)
		}
	}
}

func TestAVaultOnAnotherFileSystem(t *testing.T) {
	other, err := os.MkdirTemp("/dev/shm", "interlock-test")
	testkit.Require(t, err == nil, "/dev/shm")
	defer os.RemoveAll(other)
	w := newWorld(t)
	w.shIn(other, `cp -R "$HOME/project" .`)
	w.Dir = other + "/project"
	w.vault = vault.New(w.vaultDir(), assess.Env{Home: w.Home}, policy.Default())
	w.sh("git gc -q; git commit -q --allow-empty -m loose")
	start := w.truth()
	w.undoWholly(w.step("cd ..; rm -rf project").Step.Number)
	w.wantTruth(start)
}

func TestWhatIsWorthANotice(t *testing.T) {
	const prepare = `seq -f 'note number %g' 31 > notes.txt; seq -f 'const unsaved%g = true' 40 >> src/app.js; printf 'a\0b' > drawing.bin
		printf 'out/\npkg/dist/\n' >> .gitignore; git commit -qm ignore .gitignore; mkdir -p out pkg/dist; seq 500 > out/results.csv; echo a > pkg/dist/a1.js
		echo '*.crlf text eol=crlf' > .gitattributes; printf 'a\r\n' > x.crlf; git add x.crlf; git commit -qm crlf; git branch spike $(git commit-tree -m s 'HEAD^{tree}')`
	for script, want := range map[string]string{
		"rm notes.txt":   "notes.txt: 31 unsaved lines",
		": > notes.txt":  "notes.txt: 31 unsaved lines",
		"rm drawing.bin": "drawing.bin: unsaved, 3 bytes",
		"head -n1 src/app.js > x; mv x src/app.js": "src/app.js: 40 unsaved lines",
		": > out/results.csv":                      "out/results.csv: 500 unsaved lines",
		"echo x >> src/util.js":                    "src/util.js: which the policy protects",
		"git branch -qD spike":                     "refs/heads/spike: 1 commit held nowhere else",
		"rm -rf .git":                              "repository: the repository's history",

		"echo more >> notes.txt":                           "",
		"grep -v 'number 7' notes.txt > x; mv x notes.txt": "",
		`tr '\n' ';' < src/app.js > x; mv x src/app.js`:    "",
		"gzip notes.txt":                                   "",
		"mv notes.txt src/":                                "",
		"rm README.md x.crlf":                              "",
		"rm pkg/dist/a1.js; echo b > pkg/dist/b2.js":       "",
		"git stash -uq":                                    "",
		"git commit -q --amend -m other":                   "",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.setPolicy("protect: {paths: [src/util.js]}")
			w.sh(prepare)
			var got []string
			for _, loss := range w.step(script).News {
				got = append(got, vault.Relative(w.Dir, loss.Path)+loss.Ref+": "+loss.Loss)
			}
			if strings.Join(got, "; ") != want {
				t.Errorf("news: %q, want %q", got, want)
			}
		})
	}
}

func TestASessionsOwnOutputIsNoLoss(t *testing.T) {
	w := newWorld(t)
	w.step("seq 100 > report.txt")
	typed := w.begin(vault.Step{Session: "a", Named: []string{w.Dir + "/plan.md"}})
	w.sh("seq 50 > plan.md")
	w.see(typed)
	if news := w.step("rm report.txt plan.md").News; len(news) != 1 || news[0].Path != w.Dir+"/plan.md" {
		t.Errorf("news: %+v", news)
	}
}

func TestAnEmptiedTableIsALoss(t *testing.T) {
	w := newWorld(t)
	db := w.database("dev.db", "")
	for query, want := range []struct{ query, loss string }{
		{"CREATE TABLE users (v); CREATE TABLE t (v); INSERT INTO users VALUES (1), (2), (3); INSERT INTO t VALUES (1), (2)", ""},
		{"DELETE FROM t WHERE v = 1; ALTER TABLE users RENAME TO people", ""},
		{"DELETE FROM people; INSERT INTO t VALUES (1), (2), (3), (4)", "3 rows of people"},
	} {
		step := w.begin(vault.Step{Session: fmt.Sprint(query), Whole: true})
		_, err := db.Exec(want.query)
		w.must(err)
		got := ""
		for _, loss := range w.see(step).News {
			got += loss.Loss
		}
		if got != want.loss {
			t.Errorf("%s: %q", want.query, got)
		}
	}
}
