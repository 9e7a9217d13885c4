package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBraceWords = 1024
	// maxSequence is the longest {1..n} that is spelled out; a longer one is any number.
	maxSequence = 16
)

// braces returns the parts of each word that brace expansion makes of word.
func (in *Interp) braces(word *syntax.Word) [][]syntax.WordPart {
	opens := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			for i := range len(lit.Value) {
				if lit.Value[i] == '{' {
					opens++
				}
			}
		}
	}
	if opens > maxDepth {
		in.stop("braces nested deeper than the limit of 200")
		return nil
	}
	if opens > 0 {
		if split := (syntax.Word{Parts: word.Parts}); syntax.SplitBraces(&split) {
			return in.alternatives(split.Parts)
		}
	}
	return [][]syntax.WordPart{word.Parts}
}

func (in *Interp) alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok && brace.Sequence {
			choices = sequence(brace)
		} else if ok {
			choices = nil
			for _, element := range brace.Elems {
				choices = append(choices, in.alternatives(element.Parts)...)
			}
		}
		if len(words)*len(choices) > maxBraceWords {
			in.stop("braces that make more than the limit of 1,024 words")
		}
		if !in.spend(len(words) * len(choices) * len(parts)) {
			return nil
		}
		var longer [][]syntax.WordPart
		for _, word := range words {
			for _, choice := range choices {
				longer = append(longer, concatParts(word, choice))
			}
		}
		words = longer
	}
	return words
}

// concatParts joins literals that meet, so that a tilde or a glob is seen whole.
func concatParts(a, b []syntax.WordPart) []syntax.WordPart {
	if len(a) > 0 && len(b) > 0 {
		x, okX := a[len(a)-1].(*syntax.Lit)
		y, okY := b[0].(*syntax.Lit)
		if okX && okY {
			return slices.Concat(a[:len(a)-1], []syntax.WordPart{&syntax.Lit{Value: x.Value + y.Value}}, b[1:])
		}
	}
	return slices.Concat(a, b)
}

func sequence(brace *syntax.BraceExp) [][]syntax.WordPart {
	first, last := brace.Elems[0].Lit(), brace.Elems[1].Lit()
	from, errFrom := strconv.Atoi(first)
	to, errTo := strconv.Atoi(last)
	format := strconv.Itoa
	padded := len(first) > 1 && first[0] == '0' || len(last) > 1 && last[0] == '0'
	if errFrom != nil && errTo != nil && len(first) == 1 && len(last) == 1 {
		from, to, format = int(first[0]), int(last[0]), func(c int) string { return string(rune(c)) }
	} else if errFrom != nil || errTo != nil || min(from, to) < 0 || max(from, to)-min(from, to) >= maxSequence || padded || len(brace.Elems) > 2 {
		return [][]syntax.WordPart{{&syntax.ArithmExp{X: &syntax.Word{}}}}
	}
	var words [][]syntax.WordPart
	for n := min(from, to); n <= max(from, to); n++ {
		words = append(words, []syntax.WordPart{&syntax.Lit{Value: format(n)}})
	}
	if from > to {
		slices.Reverse(words)
	}
	return words
}
