package bert

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordRunes is WordPiece's bound: a longer word is one unknown token.
const maxWordRunes = 100

// tokenizer is BERT's uncased WordPiece tokenizer. Special tokens that are
// spelled out in a text, such as "[SEP]", stay ordinary text.
type tokenizer struct {
	ids                  map[string]int
	unknown, first, last int
}

func newTokenizer(vocabulary string, size int) (*tokenizer, error) {
	t := &tokenizer{ids: make(map[string]int, size)}
	n := 0
	for line := range strings.Lines(vocabulary) {
		t.ids[strings.TrimRight(line, "\r\n")] = n
		n++
	}
	if n > size {
		return nil, fmt.Errorf("the vocabulary has %d tokens but the model only %d", n, size)
	}
	for name, id := range map[string]*int{"[UNK]": &t.unknown, "[CLS]": &t.first, "[SEP]": &t.last} {
		var ok bool
		if *id, ok = t.ids[name]; !ok {
			return nil, fmt.Errorf("the vocabulary lacks %s", name)
		}
	}
	return t, nil
}

// encode returns the ids of text, without the tokens that open and close a sequence.
func (t *tokenizer) encode(text string) []int {
	var spaced strings.Builder
	for _, r := range norm.NFD.String(text) {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			spaced.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Mn):
		case standsAlone(r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	var ids []int
	for word := range strings.FieldsSeq(spaced.String()) {
		ids = append(ids, t.pieces(word)...)
	}
	return ids
}

func standsAlone(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return unicode.In(r, unicode.P, unicode.Unified_Ideograph)
}

// pieces splits a word greedily into the longest known pieces.
func (t *tokenizer) pieces(word string) []int {
	if utf8.RuneCountInString(word) > maxWordRunes {
		return []int{t.unknown}
	}
	var ids []int
	for prefix := ""; word != ""; prefix = "##" {
		end := len(word)
		for ; end > 0; end-- {
			if id, ok := t.ids[prefix+word[:end]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return []int{t.unknown}
		}
		word = word[end:]
	}
	return ids
}
