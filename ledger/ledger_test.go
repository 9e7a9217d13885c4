package ledger_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/merkle/testonly"
	"golang.org/x/mod/sumdb/tlog"
	"pgregory.net/rapid"

	"github.com/interlock/interlock/internal/store/signing"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

func TestTreeAgrees(t *testing.T) {
	var ours ledger.Tree
	theirs := testonly.New(rfc6962.DefaultHasher)
	for i := range 300 {
		if root := ours.Root(); !bytes.Equal(root[:], theirs.Hash()) {
			t.Fatalf("roots differ at size %d", i)
		}
		var err error
		if ours, err = ledger.LoadTree(ours.Size(), ours.Edge()); err != nil {
			t.Fatal(err)
		}
		ours.Append(fmt.Append(nil, i))
		theirs.AppendData(fmt.Append(nil, i))
	}
	if _, err := ledger.LoadTree(ours.Size()+1, ours.Edge()); err == nil {
		t.Error("loaded an edge of the wrong size")
	}
}

func TestProofsAgree(t *testing.T) {
	var tree ledger.Tree
	stored, roots := [][]byte{nil}, [][]byte{nil}
	hashes := ledger.Hashes(func(seq int64) ([]byte, error) { return stored[seq], nil })
	plain := func(hashes []tlog.Hash, err error) (list [][]byte) {
		if err != nil {
			t.Fatal(err)
		}
		for _, h := range hashes {
			list = append(list, h[:])
		}
		return list
	}
	for size := int64(1); size <= 40; size++ {
		stored = append(stored, tree.Append(fmt.Append(nil, size)))
		root := tree.Root()
		roots = append(roots, root[:])
		for seq := int64(1); seq <= size; seq++ {
			leaf := rfc6962.DefaultHasher.HashLeaf(fmt.Append(nil, seq))
			if err := proof.VerifyInclusion(rfc6962.DefaultHasher, uint64(seq-1), uint64(size), leaf, plain(tlog.ProveRecord(size, seq-1, hashes)), root[:]); err != nil {
				t.Fatalf("entry %d of %d: %v", seq, size, err)
			}
			if err := proof.VerifyConsistency(rfc6962.DefaultHasher, uint64(seq), uint64(size), plain(tlog.ProveTree(size, seq, hashes)), roots[seq], root[:]); err != nil {
				t.Fatalf("from %d to %d: %v", seq, size, err)
			}
		}
	}
}

// Every field is drawn by reflection, so one that Bytes forgets fails the test.
func TestEntryBytesAreCanonicalAndComplete(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var e ledger.Entry
		for field, v := range reflect.ValueOf(&e).Elem().Fields() {
			switch v.Kind() {
			case reflect.String:
				v.SetString(rapid.String().Draw(t, field.Name))
			case reflect.Slice:
				v.Set(reflect.ValueOf(rapid.SliceOfN(rapid.String(), 1, 3).Draw(t, field.Name)))
			case reflect.Struct:
				v.Set(reflect.ValueOf(time.UnixMilli(rapid.Int64Range(0, 1<<42).Draw(t, field.Name)).UTC()))
			default:
				v.SetInt(rapid.Int64Range(0, 1<<53-1).Draw(t, field.Name))
			}
		}
		e.Version = ledger.Version
		data := e.Bytes()
		if canonical, err := canon.Canonical(data); err != nil || !bytes.Equal(canonical, data) {
			t.Fatalf("%s is not canonical: %s, %v", data, canonical, err)
		}
		if back, err := ledger.Parse(data); err != nil || !reflect.DeepEqual(back, e) {
			t.Fatalf("%s reads back as %+v, %v", data, back, err)
		}
	})
}

func TestCheckpointIsASignedNote(t *testing.T) {
	key, err := signing.ParseKey(signing.NewKey().Encode())
	if err != nil {
		t.Fatal(err)
	}
	c := ledger.Checkpoint{Origin: "interlock/test", Size: 7, Root: sha256.Sum256([]byte("root"))}
	sign := func(k *signing.Key) []byte {
		signer, _ := k.Signer(c.Origin)
		signed, _ := c.Sign(signer)
		return signed
	}
	signed := sign(key)
	verifier, _ := key.Verifier(c.Origin)
	if got, err := ledger.OpenCheckpoint(signed, verifier); err != nil || got != c {
		t.Fatalf("opened as %+v, %v", got, err)
	}

	// The same check from the specification, with nothing but Ed25519.
	text, line, _ := strings.Cut(string(signed), "\n\n— interlock/test ")
	signature, _ := base64.StdEncoding.DecodeString(line)
	public, _ := base64.StdEncoding.DecodeString(strings.SplitN(verifier, "+", 3)[2])
	id := sha256.Sum256(append([]byte("interlock/test\n"), public...))
	if text != "interlock/test\n7\n"+base64.StdEncoding.EncodeToString(c.Root[:]) ||
		!bytes.Equal(signature[:4], id[:4]) || !ed25519.Verify(public[1:], []byte(text+"\n"), signature[4:]) {
		t.Errorf("not a signed note:\n%s", signed)
	}

	byAnother := sign(signing.NewKey())
	c.Origin = "interlock/other"
	ofAnother := sign(key)
	for _, bad := range [][]byte{nil, []byte(text + "\n"), byAnother, ofAnother, bytes.Replace(signed, []byte("\n7\n"), []byte("\n6\n"), 1)} {
		if _, err := ledger.OpenCheckpoint(bad, verifier); err == nil {
			t.Errorf("accepted:\n%s", bad)
		}
	}
}

func ExampleTree() {
	var tree ledger.Tree
	e := ledger.Entry{Version: ledger.Version, Seq: 1, Time: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), Event: ledger.GateResumed}
	tree.Append(e.Bytes())
	fmt.Printf("%s\n%s\n", e.Bytes(), tree.Root())
	// Output:
	// {"event":"gate.resumed","seq":1,"time":"2026-03-01T12:00:00.000Z","v":1}
	// TCi9MPJ23fLECKjNbNuy2lQzf+9V5QLuwaTTUYVvbD4=
}
