package confedit

import (
	"strings"
	"testing"
)

func parse(t *testing.T, name, text string) *Doc {
	t.Helper()
	d, err := Parse(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func text(t *testing.T, d *Doc) string {
	t.Helper()
	b, err := d.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func bareBreaks(s string) int { return strings.Count(s, "\n") - strings.Count(s, "\r\n") }

var layouts = []struct{ name, text string }{
	{"a.json", "{}"},
	{"a.json", `{"x":1}`},
	{"a.json", "{\n\t\"x\": 1\n}\n"},
	{"a.json", "\ufeff{\r\n    \"x\": 1, // why\r\n    \"s\": {\"other\": {}},\r\n}\r\n"},
	{"a.json", "// top\n{\n  \"s\": {\n    \"other\": 1 // last\n  } /* , */\n}\n// end"},
	{"a.json", "{ \"x\": 1 // beside\n}"},
	{"a.json", "{\n  // only a comment\n}\n"},
	{"a.json", "{\n  \"s\": 1,\n  \"s\": {\"other\": 12345678901234567890}\n}"},
	{"a.json", "{\r\n  \"x\": 1,\n  \"s\": {\n    \"other\": 1 // last\n  }\r\n}\n"},
	{"a.json", "{\n  \"x\": 1\n}\r\n"},
	{"a.json", "{\r\n  // only a comment\n}\n"},
	{"a.toml", "a = 1\r\nb = 2\n"},
	{"a.toml", "a = 1\nb = 2\r\n\n"},
	{"a.toml", "a = 1\r\n[s]\nother.command = 'x'\n"},
	{"a.toml", ""},
	{"a.toml", "model = 'x'"},
	{"a.toml", "\ufeff# mine\r\n[s.other] # theirs\r\ncommand = \"\"\"\r\n[s.new]\r\n\"\"\"\r\n"},
	{"a.toml", "s = { other = { command = 'x' } }\n"},
	{"a.toml", "[s]\nother.command = 'x'\n\n[[t]]\nu = 1\n"},
}

func TestAddingThenDeletingRestoresTheBytes(t *testing.T) {
	for _, l := range layouts {
		d := parse(t, l.name, l.text)
		at := Path{"s", "new"}
		d.Set(at.To("command"), `C:\a "b" <&>`)
		d.Insert(at.To("args"), 0, "b")
		d.Insert(at.To("args"), 0, "a")
		d.Insert(at.To("args"), 2, "c")
		added := text(t, d)

		var got struct {
			Command string
			Args    []string
		}
		if !parse(t, l.name, added).Get(at, &got) || got.Command != `C:\a "b" <&>` || strings.Join(got.Args, "") != "abc" {
			t.Errorf("%q became %q, which reads as %+v", l.text, added, got)
		}
		if strings.Contains(l.text, "\r\n") && bareBreaks(added) != bareBreaks(l.text) {
			t.Errorf("mixed line ends in %q", added)
		}
		d.Delete(at)
		d.Prune(Path{"s"})
		if after := text(t, d); after != l.text {
			t.Errorf("%q became %q, and then %q", l.text, added, after)
		}
	}
}

func TestNewValuesFollowTheFilesIndentation(t *testing.T) {
	d := parse(t, "a.json", "{\n\t\"x\": 1 // why\n}\n")
	d.Insert(Path{"list"}, 0, map[string]int{"y": 2})
	if got, want := text(t, d), "{\n\t\"x\": 1, // why\n\t\"list\": [\n\t\t{\n\t\t\t\"y\": 2\n\t\t}\n\t]\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeletingKeepsCommentsBeside(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.json", "{\"a\": 1, // one\n \"b\": 2}", "{\"a\": 1 // one\n }"},
		{"a.json", "{\n  \"b\": 2, // two\n  \"c\": 3\n}", "{\n  // two\n  \"c\": 3\n}"},
		{"a.toml", "a = 1\nb = 2 # two\n# three\nc = 3\n", "a = 1\n# two\n# three\nc = 3\n"},
		{"a.toml", "[b]\nx = 1\n[c]\n[b.d]\ny = 2\n", "[c]\n"},
	} {
		d := parse(t, c.name, c.text)
		d.Delete(Path{"b"})
		if got := text(t, d); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}

func TestFilesWithoutSettingsAreEmpty(t *testing.T) {
	for _, content := range []string{"", " \r\n", "\ufeff", "// nothing yet", "\xff\xfe{\x00}\x00"} {
		d := parse(t, "a.json", content)
		d.Set(Path{"x"}, 1)
		if got := text(t, d); !strings.Contains(got, `"x": 1`) {
			t.Errorf("%q became %q", content, got)
		}
	}
}

func TestBrokenFilesAreRefused(t *testing.T) {
	for _, content := range []string{"{", `{"a":`, "[]", "null", "{} {}", "/* open", strings.Repeat("[", 1<<20)} {
		if _, err := Parse("a.json", []byte(content)); err == nil {
			t.Errorf("%.20q was accepted", content)
		}
	}
	if _, err := Parse("a.toml", []byte("a = 1\n[b\n")); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v, want the line", err)
	}
}

func TestAFailedGroupOfEditsChangesNothing(t *testing.T) {
	const content = `{"list": "no"}`
	d := parse(t, "a.json", content)
	err := d.Try(func() {
		d.Set(Path{"x"}, 1)
		d.Insert(Path{"list"}, 0, 1)
	})
	if err == nil || text(t, d) != content {
		t.Errorf("got %v and %q", err, text(t, d))
	}
}

func FuzzEdits(f *testing.F) {
	for _, l := range layouts {
		f.Add(l.text, l.name == "a.toml")
	}
	f.Fuzz(func(t *testing.T, content string, toml bool) {
		d, err := Parse(map[bool]string{true: "a.toml"}[toml], []byte(content))
		if err != nil {
			return
		}
		for _, key := range d.Keys(nil) {
			_ = d.Try(func() { d.Delete(Path{key}.To(d.Keys(Path{key})...)) })
		}
		at, got := Path{"s", "new", "command"}, ""
		if d.Try(func() { d.Set(at, "x") }) == nil && (!d.Get(at, &got) || got != "x") {
			t.Errorf("the value is missing from %q", text(t, d))
		}
	})
}

func TestListsOfTOMLTables(t *testing.T) {
	type hook struct {
		Event   string `json:"event"`
		Timeout int    `json:"timeout"`
	}
	list := Path{"hooks"}
	for _, before := range []string{"", "a = 1\n", "[t]\r\na = 1", "[[hooks]] # mine\nevent = 'x'\n[hooks.more]\nb = 2\n\n[t]\na = 1\n"} {
		d, err := Parse("config.toml", []byte(before))
		if err != nil {
			t.Fatal(err)
		}
		n := len(d.Keys(list))
		d.Insert(list, n, hook{"first", 1})
		d.Insert(list, n+1, hook{"second", 2})
		d.Set(list.At(n), hook{"changed", 3})
		var got []hook
		if d.Get(list, &got); len(got) != n+2 || got[n] != (hook{"changed", 3}) || got[n+1] != (hook{"second", 2}) {
			t.Errorf("%q: the list is %v", before, got)
		}
		d.Delete(list.At(n))
		if !d.Has(list.At(n)) {
			t.Errorf("%q: one delete took two tables", before)
		}
		d.Delete(list.At(n))
		if after, err := d.Bytes(); err != nil || string(after) != before {
			t.Errorf("%q became %q (%v)", before, after, err)
		}
	}

	for text, ok := range map[string]bool{"hooks = []\n[t]\n": true, "hooks = [{event = 'x'}]\n": false} {
		d, _ := Parse("config.toml", []byte(text))
		d.Insert(list, 0, hook{})
		if _, err := d.Bytes(); (err == nil) != ok {
			t.Errorf("%q: %v", text, err)
		}
	}
}
