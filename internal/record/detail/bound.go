package detail

import (
	"fmt"
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

// The room, in bytes of JSON, for each list in a detail. Together they keep what is stored
// for a decision, besides its own action, under 64 KiB however many files are at stake.
// A plan hash is made from the whole lists, so an approval is bound to all of them.
const (
	factsRoom   = 32 << 10
	stakesRoom  = 10 << 10
	effectsRoom = 5 << 10
	reasonsRoom = 3 << 10
	outwardRoom = 1 << 10

	noteRoom = 256 // for the element that stands for those left out
)

// Unlisted is the kind of the item that heads a list of stakes which was too long to store.
const Unlisted assess.ItemKind = "unlisted"

// fitting returns the start of list that fits in room.
func fitting[T any](list []T, room int) []T {
	for i := range list {
		if room -= sizeOf(list[i]); room < 0 {
			return list[:i:i]
		}
	}
	return list
}

func sizeOf[T any](v T) int {
	data, _ := canon.Plain(v) // facts and decisions always encode
	return len(data) + len(",")
}

func digestOf[T any](v T) string {
	data, _ := canon.Plain(v)
	return ledger.Digest(data)
}

// Bounded returns as much of a masked decision as is stored. It leaves a bounded one as it is.
func Bounded(d assess.Decision) assess.Decision {
	d.Effects = fitting(d.Effects, effectsRoom)
	d.Reasons, d.Waived = boundedReasons(d.Reasons), boundedReasons(d.Waived)
	if all := d.AtStake; len(fitting(all, stakesRoom)) < len(all) {
		listed := fitting(all, stakesRoom-noteRoom)
		note := fmt.Sprintf("%d are at stake, of which the record lists %d", len(all), len(listed))
		d.AtStake = slices.Insert(listed, 0, assess.Item{Kind: Unlisted, Name: note, Digest: digestOf(all)})
	}
	return d
}

// boundedReasons keeps, past its room, only the first reason of each rule.
func boundedReasons(all []assess.Reason) []assess.Reason {
	kept := fitting(all, reasonsRoom)
	for _, r := range all[len(kept):] {
		if !slices.ContainsFunc(kept, func(k assess.Reason) bool { return k.Rule == r.Rule }) {
			kept = append(kept, r)
		}
	}
	return kept
}

// boundedFacts keeps the facts that fit. The others are left out whole, so they prove nothing
// when the action is assessed again, and a failed fact with their digest stands for them.
func boundedFacts(all []assess.Fact) (kept []assess.Fact, cut bool) {
	var left []assess.Fact
	room := factsRoom
	for _, fact := range all {
		if size := sizeOf(fact); size <= room {
			kept, room = append(kept, fact), room-size
		} else {
			left = append(left, fact)
		}
	}
	if left == nil {
		return all, false
	}
	note := fmt.Sprintf("%d of %d look-ups found too much to store", len(left), len(all))
	return append(kept, assess.Fact{Failed: note, Digest: digestOf(left)}), true
}
