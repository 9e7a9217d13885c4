package elicit

import "testing"

func TestOnlyAnExplicitYesCounts(t *testing.T) {
	for result, want := range map[string]Reply{
		`{"action":"accept","content":{"approve":true}}`:                 Yes,
		`{"action":"accept","content":{"approve":false}}`:                No,
		`{"action":"decline","content":{"approve":true}}`:                No,
		`{"action":"cancel","content":{"approve":true}}`:                 Dismissed,
		`{"action":"accept"}`:                                            Dismissed,
		`{"action":"accept","content":{"approve":"true"}}`:               Dismissed,
		`{"action":"accept","content":{"Approve":true}}`:                 Dismissed,
		`{"action":"accept","content":{"approve":true,"approve":false}}`: Dismissed,
		``: Dismissed,
	} {
		if got := Answer([]byte(result)); got != want {
			t.Errorf("Answer(%s) = %d, want %d", result, got, want)
		}
	}
}

func TestOffered(t *testing.T) {
	for capabilities, want := range map[string]bool{
		`{"elicitation":{}}`:                   true,
		`{"elicitation":{"form":{},"url":{}}}`: true,
		`{"elicitation":{"url":{}}}`:           false,
		`{"elicitation":null}`:                 false,
		`{"roots":{}}`:                         false,
	} {
		if got := Offered([]byte(capabilities)); got != want {
			t.Errorf("Offered(%s) = %v", capabilities, got)
		}
	}
}

func TestATokenWorksOnce(t *testing.T) {
	var states States
	oldest, token := states.Issue("a"), states.Issue("b")
	if subject, ok := states.Take(token); !ok || subject != "b" {
		t.Errorf("Take = %q, %v", subject, ok)
	}
	for range maxOpen {
		states.Issue("c")
	}
	for _, dead := range []string{"", token, oldest} {
		if subject, ok := states.Take(dead); ok {
			t.Errorf("token %q stood for %q", dead, subject)
		}
	}
}
