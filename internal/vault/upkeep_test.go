//go:build unix

package vault_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
)

func (w *world) catalogFile() string {
	found, _ := filepath.Glob(w.vaultDir() + "/*/catalog.db")
	return found[0]
}

func TestQuota(t *testing.T) {
	const quota = 8 << 20
	w := newWorld(t)
	w.setPolicy("undo: {max_size: 8MiB}")
	w.sh("echo small > small.txt; seq 1000 > notes.txt; head -c 1500000 /dev/urandom > precious.bin")
	first := w.step("echo edit >> small.txt; rm notes.txt precious.bin").Step.Number
	var last vault.Ending
	for range 12 {
		if last = w.step("head -c 1500000 /dev/urandom > bulk.bin"); w.vault.Size() > quota {
			t.Fatalf("the vault holds %d bytes", w.vault.Size())
		}
	}
	w.undoWholly(last.Step.Number)
	w.undoWholly(first)
	w.want("small.txt", "small\n")
	if left := w.undo(first + 2); len(left) != 1 || !strings.Contains(left[0].Why, "not kept") {
		t.Errorf("old bulk: left %+v", left)
	}

	w.sh("head -c 9000000 /dev/urandom > huge.bin")
	if end := w.step("rm huge.bin"); !strings.Contains(end.Step.NotKept, "huge.bin (there was no room") || end.News[0].NotKept == "" {
		t.Errorf("what does not fit: %+v", end)
	}
	w.setPolicy("undo: {max_size: 1MiB}")
	if w.step("true"); w.vault.Size() > 1<<20 {
		t.Errorf("under a lower bound the vault holds %d bytes", w.vault.Size())
	}
}

func TestVersionsOfALargeFileShareTheirChunks(t *testing.T) {
	w := newWorld(t)
	w.step("head -c 3000000 /dev/urandom > large.bin")
	before := w.vault.Size()
	w.step("(echo shift; cat large.bin) > x; mv x large.bin")
	if grown := w.vault.Size() - before; grown > 200_000 {
		t.Errorf("six more bytes took %d", grown)
	}
}

func TestOldStepsAndIdleWorkspacesGo(t *testing.T) {
	w := newWorld(t)
	w.setPolicy("undo: {keep_for: 1s}")
	w.sh("echo old-content > notes.txt")
	w.step("rm notes.txt")
	time.Sleep(1100 * time.Millisecond)
	long := time.Now().Add(-48 * time.Hour)
	w.must(os.Chtimes(w.vaultDir()+"/pruned", long, long))
	w.step("true")
	ws := w.open()
	steps, _ := ws.Steps(catalog.StepFilter{Eventful: true})
	if gap := ws.Missing(vault.Version{Kind: catalog.File, ID: catalog.IDOf([]byte("old-content\n"))}); len(steps) > 0 || gap == catalog.NoGap {
		t.Errorf("still there: %+v", steps)
	}
	ws.Close()
	time.Sleep(1100 * time.Millisecond)
	if w.must(w.vault.Prune()); w.vault.Has(w.Dir) {
		t.Error("an idle workspace is still there")
	}
}

func TestForget(t *testing.T) {
	w := newWorld(t)
	w.sh("echo KEY=first-secret > .env; echo other > other")
	step := w.step("printf KEY=second-%s secret > .env; rm other").Step.Number
	ws := w.open()
	copies, _, err := ws.Forget(w.Dir + "/.env")
	if ws.Close(); err != nil || copies != 2 {
		t.Fatal(copies, err)
	}
	w.step("true")
	w.sh(`! grep -rqa -e -secret "$INTERLOCK_HOME"`)
	if left := w.undo(step); len(left) != 1 || !strings.Contains(left[0].Why, "forget") {
		t.Errorf("left %+v", left)
	}
	w.want("other", "other\n")
}

func TestADamagedCopyIsNeverWritten(t *testing.T) {
	w := newWorld(t)
	w.sh("echo deleted-content > gone; echo present-content > here")
	step := w.step("rm gone").Step.Number
	data, err := os.ReadFile(w.catalogFile())
	w.must(err)
	w.must(os.WriteFile(w.catalogFile(), bytes.ReplaceAll(data, []byte("-content"), []byte("-c0ntent")), 0o600))

	if left := w.undo(step); len(left) != 1 || !strings.Contains(left[0].Why, "damaged") {
		t.Errorf("left %+v", left)
	}
	w.sh("test ! -e gone")
	if _, damaged, err := w.vault.Verify(w.Dir, time.Minute, nil); err != nil || len(damaged) != 2 {
		t.Fatal(damaged, err)
	}
	w.undoWholly(w.step("rm here").Step.Number)
	w.want("here", "present-content\n")
}

// Whatever happens to the catalog's bytes, steps go on, and an undo writes the truth or nothing.
func TestADamagedCatalogJamsNothing(t *testing.T) {
	w := newWorld(t)
	w.sh("seq 30000 > notes.txt")
	notes := w.read("notes.txt")
	w.step("echo more >> README.md")
	sound, err := os.ReadFile(w.catalogFile())
	w.must(err)
	for seed := range 25 {
		random, data := rand.New(rand.NewPCG(uint64(seed), 1)), bytes.Clone(sound)
		for range 1 + random.IntN(200) {
			data[random.IntN(len(data))>>(seed%4)] ^= 1 << random.IntN(8)
		}
		if seed%5 == 0 {
			data = data[:random.IntN(len(data))]
		}
		w.must(os.WriteFile(w.catalogFile(), data, 0o600))
		w.last++
		_ = w.vault.Keep(t.Context(), w.Dir, vault.Step{Session: "a", Whole: true}).Begin(w.last)
		_, _ = w.vault.See(t.Context(), w.Dir, w.last)
		_, _, _ = w.vault.Verify(w.Dir, time.Minute, nil)

		end := w.step("rm notes.txt")
		if left := w.undo(end.Step.Number); w.read("notes.txt") != notes {
			t.Fatalf("seed %d: after a verify, notes.txt did not come back: %s %+v", seed, end.Step.NotKept, left)
		}
	}
}

func TestANewerVaultIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.step("true")
	db := w.database("../"+vault.Relative(w.Home, w.catalogFile()), "")
	_, err := db.Exec("PRAGMA user_version=99")
	w.must(err)
	before := fmt.Sprint(os.ReadFile(w.catalogFile()))
	k := w.vault.Keep(t.Context(), w.Dir, vault.Step{Whole: true})
	if k.Close(); !strings.Contains(k.NotKept, "newer interlock") || before != fmt.Sprint(os.ReadFile(w.catalogFile())) {
		t.Errorf("NotKept = %q", k.NotKept)
	}
}
