// Package textfile reads text as editors and spreadsheets really save it.
package textfile

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with LF line ends and no byte order mark. Text with no
// mark is UTF-8 or else Windows-1252, in which Excel saves a plain CSV file.
func Decode(data []byte) string {
	unmarked := unicode.UTF8
	if !utf8.Valid(data) {
		unmarked = charmap.Windows1252
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data) // these decoders never fail
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
}
