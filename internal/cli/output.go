package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/interlock/interlock/internal/text/canon"
)

func printJSONLine(w io.Writer, v any) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	return e.Encode(v)
}

func printIndentedJSON(w io.Writer, v any) error {
	text, err := canon.Indented(v)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

// counted returns "1 entry" or "2 entries".
func counted[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
