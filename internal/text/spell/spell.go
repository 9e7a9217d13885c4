// Package spell finds what a person probably meant by what they typed.
package spell

import "strings"

// Nearest returns the candidate closest to word, and how many single-letter
// edits away it is. Case, "-" and "_" are ignored, so a distance of 0 can still
// be a different spelling.
func Nearest[S ~string](word string, candidates []S) (best S, edits int) {
	word, edits = fold(word), -1
	for _, c := range candidates {
		if d := distance(word, fold(string(c))); edits < 0 || d < edits {
			best, edits = c, d
		}
	}
	return best, edits
}

func fold(s string) string {
	const longest = 64 // beyond any name; keeps distance cheap on junk
	s = s[:min(len(s), longest)]
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(s), "-", ""), "_", "")
}

// distance counts letters added, dropped, changed or swapped with the next.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				d[i][j] = d[i-1][j-1]
			} else if swapped := i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]; swapped {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
