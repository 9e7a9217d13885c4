package canon_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock/interlock/internal/text/canon"
)

var vectors = []struct{ in, want string }{
	{` { "b" : [ 1 , { "z":null, "a":true } ] , "a" : false } `, `{"a":false,"b":[1,{"a":true,"z":null}]}`},
	{`[{},[],""," a "]`, `[{},[],""," a "]`},
	{`"\u003c\u2028\/\u00e9\ud83d\ude00\ufffd"`, "\"<\u2028/é😀\ufffd\""},
	{`"\u0000\u001F\b\u000a\"\\\u007f"`, `"\u0000\u001f\b\n\"\\` + "\x7f\""},
	{`{"\ufb33":1,"😀":2,"é":3,"1":4,"\r":5}`, "{\"\\r\":5,\"1\":4,\"é\":3,\"😀\":2,\"\ufb33\":1}"},
	{`[0,-0,0.0e9,1.0,4.50,2e-3,1E30,100e-2,-12.5e1]`, `[0,0,0,1,4.5,0.002,1e+30,1,-125]`},
	{`[1e20,1e21,0.000001,0.0000001,1.5e-7]`, `[100000000000000000000,1e+21,0.000001,1e-7,1.5e-7]`},
	{`[9007199254740992,9007199254740993,1e400]`, `[9007199254740992,9007199254740993,1e+400]`},
	{`123456789012345678901234567890`, `1.2345678901234567890123456789e+29`},
}

func TestCanonical(t *testing.T) {
	for _, v := range vectors {
		got, err := canon.Canonical([]byte(v.in))
		if err != nil || string(got) != v.want {
			t.Errorf("Canonical(%s) = %s, %v; want %s", v.in, got, err, v.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	nest := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	if err := canon.Check([]byte(nest(canon.MaxDepth))); err != nil {
		t.Errorf("at the depth limit: %v", err)
	}
	for _, c := range []struct {
		in    string
		fault canon.Fault
		says  string
	}{
		{`{"a":1,"b":2,"a":1}`, canon.DuplicateKey, `"a"`},
		{`[{"k":{"\u0061":1,"a":2}}]`, canon.DuplicateKey, `"a"`},
		{`"\ud800"`, canon.BadUnicode, "surrogate"},
		{`"\udc00\ud800"`, canon.BadUnicode, "surrogate"},
		{"\"\xff\"", canon.BadUnicode, "UTF-8"},
		{nest(canon.MaxDepth + 1), canon.TooDeep, "depth limit of 200"},
		{`"` + strings.Repeat("x", canon.MaxBytes) + `"`, canon.TooLarge, "size limit of 8 MiB"},
		{``, canon.Syntax, "ends"},
		{`{} {}`, canon.Syntax, "follows"},
		{`{"a":1,}`, canon.Syntax, "at byte 6"},
		{"\"a\nb\"", canon.Syntax, "in string"},
		{`"\x"`, canon.Syntax, "escape"},
		{`01`, canon.Syntax, "at byte 1"},
		{`1e1234567890`, canon.Syntax, "exponent"},
		{`{"a":{"weight":-Infinity}}`, canon.Syntax, `Infinity is not a JSON number (after the key "weight")`},
		{`NaN`, canon.Syntax, "NaN is not a JSON number"},
		{`[-Infinity]`, canon.Syntax, "Infinity is not a JSON number"},
	} {
		err := canon.Check([]byte(c.in))
		if e, ok := errors.AsType[*canon.Error](err); !ok || e.Fault != c.fault || !strings.Contains(e.Message, c.says) {
			t.Errorf("Check(%.40q) = %v; want fault %d saying %q", c.in, err, c.fault, c.says)
		}
	}
}

func TestDistinctValuesNeverCollide(t *testing.T) {
	number := rapid.StringMatching(`-?(0|[19]|9007199254740993|9007199254740992|10{20,22})(\.[01]{1,3})?(e-?[0-9])?`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := number.Draw(t, "a"), number.Draw(t, "b")
		exact := func(s string) *big.Rat { r, _ := new(big.Rat).SetString(s); return r }
		ca, cb := mustCanonical(t, a), mustCanonical(t, b)
		if exact(ca).Cmp(exact(a)) != 0 {
			t.Fatalf("%s became %s", a, ca)
		}
		if same := exact(a).Cmp(exact(b)) == 0; same != (ca == cb) {
			t.Fatalf("%s and %s became %s and %s", a, b, ca, cb)
		}
	})
}

func TestSpellingDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object := rapid.MapOf(rapid.String(), rapid.Float64()).Draw(t, "object")
		var members []string
		for key, value := range object {
			quoted, _ := json.Marshal(key)
			members = append(members, fmt.Sprintf("%s :\t%G", quoted, value))
		}
		want, err := canon.Marshal(object)
		if got := mustCanonical(t, "{ "+strings.Join(members, " ,\n")+"}"); err != nil || got != string(want) {
			t.Fatalf("got %s, want %s (%v)", got, want, err)
		}
	})
}

func mustCanonical(t *rapid.T, in string) string {
	out, err := canon.Canonical([]byte(in))
	if err != nil {
		t.Fatalf("Canonical(%s): %v", in, err)
	}
	return string(out)
}

// encoding/json is the independent judge of what is JSON and what it means.
func FuzzCanonical(f *testing.F) {
	for _, v := range vectors {
		f.Add([]byte(v.in))
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		for range canon.Members(in) {
			continue // only has to end without a panic
		}
		out, err := canon.Canonical(in)
		if e, ok := errors.AsType[*canon.Error](err); ok {
			if e.Fault == canon.Syntax && json.Valid(in) && !strings.Contains(e.Message, "exponent") {
				t.Fatalf("refused valid JSON: %v", err)
			}
			return
		}
		var before, after any
		if !json.Valid(in) || json.Unmarshal(in, &before) == nil && (json.Unmarshal(out, &after) != nil || !reflect.DeepEqual(before, after)) {
			t.Fatalf("%s became %s", in, out)
		}
		if again, err := canon.Canonical(out); err == nil && !bytes.Equal(again, out) {
			t.Fatalf("%s became %s", out, again)
		}
	})
}

func TestMembers(t *testing.T) {
	var got []string
	for key, value := range canon.Members([]byte(`{"\u0069d": 7 ,"Id":"a\"}, ","p":{"x":[1, {}]},"cut":[1,`)) {
		got = append(got, key+"="+string(value))
	}
	if want := []string{`id=7`, `Id="a\"}, "`, `p={"x":[1, {}]}`}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDecode(t *testing.T) {
	type step struct {
		Count int `json:"count"`
	}
	type request struct {
		Command   string          `json:"command"`
		Steps     []step          `json:"steps"`
		Arguments json.RawMessage `json:"arguments"`
	}
	for in, want := range map[string]string{
		`{"command":"ls","steps":[{"count":1}],"arguments":{"Any":1}}`: "<nil>",

		`{"command":"ls","Command":"rm"}`: `unknown field "Command": did you mean "command"?`,
		`{"steps":[{"coun":1}]}`:          `unknown field "steps.coun": did you mean "count"?`,
		`{"colour":1}`:                    `unknown field "colour": the fields are command, steps, arguments`,
		`{"command":7}`:                   `command must be a string, not a number`,
		`{"steps":[{"count":1.5}]}`:       `steps.count must be a whole number in range, not 1.5`,
		`[]`:                              `the value must be an object, not an array`,
	} {
		if got := fmt.Sprint(canon.Decode([]byte(in), new(request))); got != want {
			t.Errorf("Decode(%s) = %s; want %s", in, got, want)
		}
	}
}

func BenchmarkAction(b *testing.B) {
	action := []byte(`{"kind":"shell","command":"git commit -m \"one\" && go test ./...","cwd":"/home/dev/project","signals":{"files_touched":9}}`)
	b.Run("Check", func(b *testing.B) {
		for b.Loop() {
			_ = canon.Check(action)
		}
	})
	b.Run("Canonical", func(b *testing.B) {
		for b.Loop() {
			_, _ = canon.Canonical(action)
		}
	})
	b.Run("Member", func(b *testing.B) {
		for b.Loop() {
			canon.Member(action, "signals")
		}
	})
}

func TestText(t *testing.T) {
	for raw, want := range map[string]string{`"a\u00e9\n"`: "aé\n", `"a\ud800b"`: "a\ufffdb", "\"a\xffb\"": "a\ufffdb", `7`: "", `null`: "", ``: ""} {
		if got := canon.Text([]byte(raw)); got != want {
			t.Errorf("Text(%s) = %q, want %q", raw, got, want)
		}
	}
}
