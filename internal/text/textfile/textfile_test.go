package textfile

import "testing"

func TestDecode(t *testing.T) {
	for _, data := range []string{
		"aé€\n", "\ufeffaé€\r\n", "aé€\r", "a\xe9\x80\r\n",
		"\xff\xfea\x00\xe9\x00\xac\x20\n\x00", "\xfe\xff\x00a\x00\xe9\x20\xac\x00\n",
	} {
		if got := Decode([]byte(data)); got != "aé€\n" {
			t.Errorf("%q: got %q", data, got)
		}
	}
}
