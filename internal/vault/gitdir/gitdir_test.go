package gitdir

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/testkit"
)

// indexes returns index files of each version and id size, with what git lists for them.
func indexes(t testing.TB) map[string]string {
	found := map[string]string{}
	for _, format := range []string{"sha1", "sha256"} {
		p := testkit.NewProject(t)
		if err := os.RemoveAll(p.Dir + "/.git"); err != nil {
			t.Fatal(err)
		}
		p.Git("init", "-q", "--object-format="+format)
		p.Write("src/"+strings.Repeat("long", 50), "x")
		p.Commit("Start")
		p.Write("later", "x")
		for _, change := range [][]string{{"status"}, {"add", "-N", "later"}, {"update-index", "--index-version", "4"}} {
			p.Git(change...)
			data, err := os.ReadFile(p.Dir + "/.git/index")
			if err != nil {
				t.Fatal(err)
			}
			found[string(data)] = p.Git("ls-files", "-s")
		}
	}
	return found
}

func TestTheIndexIsReadAsGitReadsIt(t *testing.T) {
	for data, want := range indexes(t) {
		index, err := ParseIndex([]byte(data))
		var got []string
		for _, s := range index {
			got = append(got, fmt.Sprintf("%o %x %d\t%s", s.Mode, s.Object, s.Stage, s.Path))
		}
		if err != nil || strings.Join(got, "\n") != want || !index.Tracks("src") || index.Tracks("sr") {
			t.Errorf("read %q, %v; want %q", got, err, want)
		}
	}
}

func FuzzIndex(f *testing.F) {
	for data := range indexes(f) {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if index, err := ParseIndex(data); err == nil && len(index.Differences(index)) > 0 {
			t.Fatal("an index differs from itself")
		}
	})
}

func FuzzRefs(f *testing.F) {
	f.Add(Refs{Head: Symbolic + "refs/heads/main", Stash: "1 a\n2 b"}.Encode())
	f.Fuzz(func(t *testing.T, text string) {
		if refs := DecodeRefs(text); !maps.Equal(refs, DecodeRefs(refs.Encode())) {
			t.Fatalf("%q does not survive", refs)
		}
	})
}

// A pack's index never claims an id whose bytes it lacks.
func FuzzPackIndex(f *testing.F) {
	id := [20]byte{0, 1, 2, 3}
	f.Add(append([]byte(packHeader+strings.Repeat("\x00\x00\x00\x01", 256)), id[:]...))
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		if os.WriteFile(dir+"/p.idx", data, 0o600) != nil || os.WriteFile(dir+"/p.pack", []byte("x"), 0o600) != nil {
			t.Fatal("cannot write")
		}
		for _, p := range openPacks(dir) {
			if p.has(id) && !strings.Contains(string(data), string(id[:])) {
				t.Error("found what is not there")
			}
			_ = p.file.Close()
		}
	})
}
