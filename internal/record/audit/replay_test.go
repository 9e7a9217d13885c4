package audit_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/ledger"
	"github.com/interlock/interlock/policy"
)

const threeLines = "--- a/x\n+++ b/x\n@@ -1 +1,2 @@\n-a\n+b\n+c\n"

func TestReplayTellsDifferencesApart(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		h := newHistory(t, cfg)
		h.change(1)
		h.setPolicy("change: {block_files: 20}\n")
		block := h.row(h.change(25).Entry)
		h.setPolicy("")
		h.submit(gate.Request{Door: gate.DoorMCP, Action: assess.Action{Kind: assess.KindChange, Cwd: project, Diff: threeLines}})

		// An engine, of this version or another, that let through what this one blocks.
		for _, engine := range []string{"0.0.1", block.Engine} {
			must(t, h.store.Write(t.Context(), func(tx *store.Tx) error {
				e := block.Entry
				e.Verdict, e.Rules, e.Engine = "ALLOW", nil, engine
				_, rest, _ := bytes.Cut(block.DetailBody, []byte(","))
				_, err := tx.Append(e, append([]byte("{"), rest...))
				return err
			}))
		}
		must(t, h.store.Prune(t.Context(), 1))

		var got []audit.Likeness
		must(t, audit.Replay(t.Context(), h.store, audit.Query{}, func(_ audit.Story, _ assess.Decision, l audit.Likeness) error {
			got = append(got, l)
			return nil
		}))
		if want := []audit.Likeness{audit.Erased, audit.Same, audit.Masked, audit.OtherEngine, audit.Unexplained}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestBacktestShowsOnlyWhatThePolicyChanges(t *testing.T) {
	onBoth(t, func(t *testing.T, h *history) {
		h.submit(gate.Request{Door: gate.DoorMCP, Action: assess.Action{Kind: assess.KindChange, Cwd: project, Diff: threeLines}})
		for text, want := range map[string]string{
			"":                            "",
			"change: {confirm_files: 3}":  "11:REQUIRE_CONFIRM",
			"change: {confirm_files: 11}": "3:ALLOW 5:ALLOW",
			"change: {confirm_lines: 3}":  "12:REQUIRE_CONFIRM",
		} {
			var got []string
			must(t, audit.Backtest(t.Context(), h.store, audit.Query{}, policy.Layer{Text: text}, nil, func(trial audit.Trial) error {
				if trial.Gap > audit.TextGone || trial.Before.Verdict != trial.After.Verdict {
					got = append(got, fmt.Sprint(trial.Seq, ":", trial.After.Verdict))
				}
				return nil
			}))
			if strings.Join(got, " ") != want {
				t.Errorf("%q changes %v, want %s", text, got, want)
			}
		}
	})
}

func TestSummaryCountsEachRequestOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, h *history) {
		h.change(11) // a retry of the one that is waiting
		for files, answer := range map[int]ledger.Event{12: ledger.ReceiptApproved, 13: ledger.ReceiptDenied} {
			w, err := h.gate.Review(t.Context(), h.change(files).Receipt.ID)
			must(t, err)
			if answer == ledger.ReceiptApproved {
				_, err = h.gate.Approve(t.Context(), w)
			} else {
				_, err = h.gate.Deny(t.Context(), w)
			}
			must(t, err)
			h.change(files)
		}
		got, err := audit.Summarize(t.Context(), h.store, audit.Query{})
		want := []audit.Tally{
			{Rule: "change.size", Stops: 4, Approved: 1, ByCaller: 1, Refused: 1, Unanswered: 1},
			{Rule: "change.extreme", Stops: 1, Blocked: 1},
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestTheSummaryQuietsOnlyTheFileThatWasApproved(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		h := newHistory(t, cfg)
		request := gate.Request{Door: gate.DoorHook, Action: assess.Action{Kind: assess.KindFile, Op: assess.OpRead, Path: ".env", Cwd: project}}
		for range 3 {
			w, err := h.gate.Review(t.Context(), h.submit(request).Receipt.ID)
			must(t, err)
			_, err = h.gate.Approve(t.Context(), w)
			must(t, err)
			h.submit(request)
		}
		got, err := audit.Summarize(t.Context(), h.store, audit.Query{})
		if err != nil || len(got) != 1 || got[0].Quiet == nil || got[0].Quiet.Path != project+"/.env$" {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}
