package canon

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// decoders are reused, which makes checking a small text three times as fast (BenchmarkAction).
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// scan checks that data is one JSON value, and calls number with the place of each number in it.
func (l Limits) scan(data []byte, number func(start, end int)) error {
	maxBytes, maxDepth := cmp.Or(l.Bytes, MaxBytes), cmp.Or(l.Depth, MaxDepth)
	if len(data) > maxBytes {
		return SizeError(maxBytes)
	}
	d := decoders.Get().(*jsontext.Decoder)
	defer func() {
		d.Reset(new(bytes.Buffer)) // lets go of data
		decoders.Put(d)
	}()
	d.Reset(bytes.NewBuffer(data))
	for first := true; first || d.StackDepth() > 0; first = false {
		before := d.InputOffset()
		token, err := d.ReadToken()
		if err != nil {
			return explain(err, data)
		}
		if d.StackDepth() > maxDepth {
			return &Error{TooDeep, fmt.Sprintf("nested deeper than the depth limit of %d", maxDepth)}
		}
		if token.Kind() != '0' {
			continue
		}
		start, end := int(before)+bytes.IndexAny(data[before:], "-0123456789"), int(d.InputOffset())
		if _, exponent := cutExponent(data[start:end]); len(bytes.TrimLeft(exponent, "+-0")) > maxExponentDigits {
			return invalid(Syntax, fmt.Sprintf("an exponent has more than %d digits", maxExponentDigits), end)
		}
		number(start, end)
	}
	if rest := skipSpace(data[d.InputOffset():]); len(rest) > 0 {
		return invalid(Syntax, "more text follows the value", len(data)-len(rest))
	}
	return nil
}

// explain words the decoder's error for whoever wrote data.
func explain(err error, data []byte) error {
	e, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return invalid(Syntax, "the text ends before the value does", len(data))
	}
	at, key := int(e.ByteOffset), e.JSONPointer.LastToken()
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return &Error{DuplicateKey, fmt.Sprintf("duplicate key %+.64q", key)}
	}
	if json.Valid(data) { // encoding/json lets bad Unicode pass, and nothing else
		return invalid(BadUnicode, e.Err.Error(), at)
	}
	for _, word := range []string{"NaN", "Infinity"} { // Python writes these
		if !bytes.HasPrefix(bytes.TrimPrefix(data[at:], []byte("-")), []byte(word)) {
			continue
		}
		what := word + " is not a JSON number"
		if isIndex := strings.Trim(key, "0123456789") == ""; !isIndex {
			what += fmt.Sprintf(" (after the key %+.64q)", key)
		}
		return invalid(Syntax, what, at)
	}
	return invalid(Syntax, e.Err.Error(), at)
}

func invalid(f Fault, what string, at int) error {
	return &Error{f, fmt.Sprintf("not valid JSON: %s at byte %d", what, at)}
}
