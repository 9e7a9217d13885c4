package audit_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/merkle/testonly"

	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/ledger"
)

func (h *history) export(details bool) string {
	var b strings.Builder
	must(h.t, audit.Export(h.t.Context(), h.store, &b, details))
	return b.String()
}

func (h *history) prove(seq int64) string {
	var b strings.Builder
	must(h.t, audit.Prove(h.t.Context(), h.store, &b, seq, true))
	return b.String()
}

func verifyBundle(bundle string, opts ledger.BundleOptions) (ledger.Report, error) {
	return ledger.VerifyBundle(strings.NewReader(bundle), opts)
}

// readAsAStranger follows the manual, and uses none of this module's code.
func readAsAStranger(t *testing.T, bundle string) (size uint64, root []byte, path [][]byte, entries [][]byte) {
	for text := range strings.Lines(bundle) {
		var line struct {
			Checkpoint, Entry string
			Proof             [][]byte
		}
		must(t, json.Unmarshal([]byte(text), &line))
		if line.Checkpoint != "" {
			var origin, encoded string
			_, err := fmt.Sscan(line.Checkpoint, &origin, &size, &encoded)
			must(t, err)
			root, _ = base64.StdEncoding.DecodeString(encoded)
			path = line.Proof
		} else if line.Entry != "" {
			entries = append(entries, []byte(line.Entry))
		}
	}
	return size, root, path, entries
}

func TestAnotherImplementationVerifiesBundlesAndProofs(t *testing.T) {
	onBoth(t, func(t *testing.T, h *history) {
		size, root, _, entries := readAsAStranger(t, h.export(true))
		tree := testonly.New(rfc6962.DefaultHasher)
		if tree.AppendData(entries...); tree.Size() != size || !bytes.Equal(tree.Hash(), root) {
			t.Error("the bundle's entries do not hash to its checkpoint")
		}
		for seq := range int64(size) {
			bundle := h.prove(seq + 1)
			size, root, path, entries := readAsAStranger(t, bundle)
			if len(entries) != 1 {
				t.Fatalf("the proof shows %d entries", len(entries))
			}
			must(t, proof.VerifyInclusion(rfc6962.DefaultHasher, uint64(seq), size, rfc6962.DefaultHasher.HashLeaf(entries[0]), path, root))
			if r, err := verifyBundle(bundle, ledger.BundleOptions{}); err != nil || r.Proved.Seq != seq+1 {
				t.Errorf("got %+v, %v", r, err)
			}
		}
	})
}

func TestBundlesVerifyWithoutAStore(t *testing.T) {
	h := usual(t, storetest.SQLite(t))
	since := h.checkpoint()
	h.change(4)
	key, err := audit.Verifier(t.Context(), h.store)
	must(t, err)
	full, bare := h.export(true), h.export(false)
	for bundle, details := range map[string]int64{full: 8, bare: 0, "\ufeff" + strings.ReplaceAll(full, "\n", "\r\n\r\n"): 8} {
		if r, err := verifyBundle(bundle, ledger.BundleOptions{Since: since, Verifier: key}); err != nil || r.Size != 12 || r.Details != details {
			t.Errorf("got %+v, %v", r, err)
		}
	}
	if strings.Contains(bare, project) || !strings.Contains(full, project) {
		t.Error("only the full bundle should name the workspace")
	}

	forged := usual(t, storetest.SQLite(t)).export(true)
	_, err = verifyBundle(forged, ledger.BundleOptions{Verifier: key})
	wantFault(t, err, 0, "another key")
	_, err = verifyBundle(forged, ledger.BundleOptions{Since: since})
	wantFault(t, err, 0, "not signed by")
}

func TestTamperedBundlesAreCaught(t *testing.T) {
	h := usual(t, storetest.SQLite(t))
	full, one := h.export(true), h.prove(10)
	lines := slices.Collect(strings.Lines(full)) // the header, a policy, then entry 1
	without := func(i int) string { return strings.Join(slices.Delete(slices.Clone(lines), i, i+1), "") }
	for name, tc := range map[string]struct {
		bundle  string
		seq     int64
		problem string
	}{
		"entry changed":         {strings.Replace(full, "BLOCK", "ALLOW", 1), 10, "changed"},
		"detail changed":        {strings.Replace(full, `touched\":40`, `touched\":4`, 1), 10, "detail"},
		"entry dropped":         {without(6), 5, "missing"},
		"last entry dropped":    {without(12), 11, "truncated"},
		"policy dropped":        {without(1), 1, "policy"},
		"cut in a line":         {full[:len(full)-20], 0, "damaged"},
		"checkpoint changed":    {strings.Replace(full, `\n11\n`, `\n10\n`, 1), 0, "signed checkpoint"},
		"a second entry member": {strings.Replace(full, `{"entry":`, `{"entry":"other","Entry":`, 1), 0, "damaged"},
		"proof of another":      {strings.Replace(one, "BLOCK", "ALLOW", 1), 10, "does not lead"},
		"proof's detail":        {strings.Replace(one, `touched\":40`, `touched\":4`, 1), 10, "detail"},
		"a detail on its own":   {full + `{"detail":"unsigned"}`, 0, "damaged"},
		"a policy slipped in":   {full + `{"policy":"unsigned"}`, 0, "no entry cites"},
		"a policy on an entry":  {strings.Replace(full, `{"entry":`, `{"policy":"unsigned","entry":`, 1), 0, "damaged"},
		"a policy on a proof":   {strings.Replace(one, `{"entry":`, `{"policy":"unsigned","entry":`, 1), 0, "a policy"},
		"proof with a rider":    {one + lines[2], 0, "more lines"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := verifyBundle(tc.bundle, ledger.BundleOptions{})
			wantFault(t, err, tc.seq, tc.problem)
		})
	}
	for _, junk := range []string{"", "{}", "null", "not JSON", without(0)} {
		if _, err := verifyBundle(junk, ledger.BundleOptions{}); err == nil {
			t.Errorf("verified %.20q", junk)
		}
	}
}
