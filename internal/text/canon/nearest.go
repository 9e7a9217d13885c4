package canon

import "github.com/interlock/interlock/internal/text/spell"

// Nearest returns the known name that key was most likely meant to be, or "".
// Letter case and separators are ignored, and so is about one slip of the
// keyboard in five letters, up to two.
func Nearest(key string, known []string) string {
	if best, edits := spell.Nearest(key, known); edits >= 0 && edits <= min((len(best)+1)/5, 2) {
		return best
	}
	return ""
}
