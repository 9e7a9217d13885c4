package display

import (
	"bytes"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("a\x1b[2Kb\r\n\u202e\xff é"), `a\x1b[2Kb\r\n\u202e\xff é`},
		{Block("a\nALLOW\x07\n", "> "), "> a\n> ALLOW\\x07"},
		{Markdown("a | <b>\n*c* [d](e)"), `a \| \<b\> \*c\* \[d\](e)`},
		{Clip("ééééé", 3), "éé…"},
		{PainterFor(new(bytes.Buffer)).Verdict("BLOCK"), "BLOCK"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
