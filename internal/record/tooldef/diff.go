package tooldef

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/canon"
)

const (
	context      = 40   // characters kept on either side of a change in a long value
	summaryLimit = 1500 // characters
	maxDiffDepth = 20
)

// Diff lists what differs between two definitions, one place to a line.
func Diff(was, now Definition) []string {
	lines := diff(nil, []byte(was), []byte(now))
	if len(lines) == 0 && was != now {
		lines = []string{change("the definition", []byte(was), []byte(now))}
	}
	return lines
}

// Summary is Diff as one text of bounded length. It ends with the new
// definition's digest, so that an approval bound to it covers no other change,
// even one that was cut from view.
func Summary(was, now Definition) string {
	text := []rune(strings.Join(Diff(was, now), "; "))
	if len(text) > summaryLimit {
		text = append(text[:summaryLimit], []rune("... (`interlock pins` shows the rest)")...)
	}
	return fmt.Sprintf("%s [definition %.32s]", string(text), now.Digest())
}

func diff(path []string, was, now json.RawMessage) (lines []string) {
	place := strings.Join(path, ".")
	switch {
	case bytes.Equal(was, now):
		return nil
	case was == nil:
		return []string{fmt.Sprintf("%s was added: %s", place, now)}
	case now == nil:
		return []string{fmt.Sprintf("%s was removed: %s", place, was)}
	case was[0] != '{' || now[0] != '{' || len(path) == maxDiffDepth:
		return []string{change(place, was, now)}
	}
	before, after := maps.Collect(canon.Members(was)), maps.Collect(canon.Members(now))
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		lines = append(lines, diff(append(path, key), before[key], after[key])...)
	}
	return lines
}

// change shows two values without the long stretches that they share.
func change(place string, was, now []byte) string {
	a, b := bytes.Runes(was), bytes.Runes(now)
	head, tail, shorter := 0, 0, min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	show := func(value []rune) string {
		before, after := "", ""
		if tail > context {
			value, after = value[:len(value)-tail+context], "..."
		}
		if head > context {
			value, before = value[head-context:], "..."
		}
		return before + string(value) + after
	}
	return fmt.Sprintf("%s was %s, is now %s", place, show(a), show(b))
}
