package command

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/interlock/interlock/assess/internal/lang/secret"
)

const (
	shownNames = 3
	shownBytes = 160 // of one name or command
)

// List joins the first few different names.
func List(names []string) string {
	var shown []string
	for _, name := range names {
		if name = Clip(name); name == "" || slices.Contains(shown, name) {
			continue
		}
		if len(shown) == shownNames {
			return strings.Join(shown, ", ") + ", ..."
		}
		shown = append(shown, name)
	}
	return strings.Join(shown, ", ")
}

// Clip masks before it cuts: half a key is no longer recognised as one.
func Clip(s string) string {
	if len(s) <= shownBytes {
		return s
	}
	if s = secret.Mask(s); len(s) <= shownBytes {
		return s
	}
	end := shownBytes
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "..."
}
