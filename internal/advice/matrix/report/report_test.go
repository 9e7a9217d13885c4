package report

import (
	"bytes"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/advice/memory"
	"github.com/interlock/interlock/internal/text/display"
)

func record(t *testing.T, d *matrix.Decision) *Record {
	t.Helper()
	a, err := matrix.Analyze(t.Context(), d, matrix.DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	return &Record{Stamp{"interlock 1.2.3", &Citation{12, "abc"}}, d, a}
}

func tied() *matrix.Decision {
	d := matrix.Demo()
	d.Scores["Postgres"]["cost"] = matrix.Cell{Score: 5.6, Rationale: "dearer"}
	return d
}

func fragile() *matrix.Decision {
	d := matrix.Demo()
	d.Scores["Postgres"]["cost"] = matrix.Cell{Score: 5, Rationale: "dearer"}
	return d
}

// render returns a page as GitHub shows it: its elements, without links, and its text.
func render(t *testing.T, markdown string) (elements, text string) {
	t.Helper()
	var b bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Convert([]byte(markdown), &b); err != nil {
		t.Fatal(err)
	}
	page := regexp.MustCompile(`<a href="http[^"]*">|</a>`).ReplaceAllString(b.String(), "")
	tag := regexp.MustCompile(`<[^>]*>`)
	return strings.Join(tag.FindAllString(page, -1), ""), html.UnescapeString(tag.ReplaceAllString(page, ""))
}

func TestMarkdownKeepsTextLiteral(t *testing.T) {
	pages := func(f func(string) string) []string {
		incomplete := matrix.Demo()
		delete(incomplete.Scores["MongoDB"], "cost")
		saved := &Saved{Decision: &memory.Record{Project: f("p"), Decision: memory.Decision{
			Title: f("t"), Selected: f("a"), Rationale: f("r"), Ratings: map[string]map[string]float64{f("c"): {f("a"): 1}},
			Options: []memory.Option{{Name: f("a"), Pros: []string{f("x")}}, {Name: f("b")}},
		}}}
		return []string{
			record(t, fragile().MapText(f)).Markdown(), record(t, tied().MapText(f)).Markdown(),
			(&Record{Decision: incomplete.MapText(f)}).Markdown(), saved.Markdown(),
		}
	}
	const placeholder = "QQ"
	plain := pages(func(s string) string { return placeholder + " " + s + " " + placeholder })
	for _, text := range []string{
		"a|b", `a\|b`, `\`, "**", "*x*", "_x_", "`", "```", "~~x~~", "<script>x</script>", "<!--", "&amp;", "![x](y)", "[^1]", "[ ]",
		"#", "1.", "-", ">", "---", ":", "(x)", "a\n\n# b\r\n| c |", "%s%d", "$x$", "https://example.com/a_b?c=d&e", "(https://example.com/*a*|b).",
		"www.example.com/a_b", "ftp://example.com/a_b", "日本語", "می\u200cخواهم", "👩\u200d💻",
	} {
		for i, page := range pages(func(s string) string { return text + " " + s + " " + text }) {
			wantElements, wantText := render(t, plain[i])
			wantText = strings.ReplaceAll(wantText, placeholder, strings.Join(strings.Fields(text), " "))
			if elements, got := render(t, page); elements != wantElements || got != wantText {
				t.Fatalf("%q changes page %d:\n%s", text, i, got)
			}
		}
	}
}

func TestMarkdownSections(t *testing.T) {
	page := record(t, fragile()).Markdown()
	got := strings.Join(regexp.MustCompile(`(?m)^#+ \w+`).FindAllString(page, -1), ",")
	const want = "# Decision,## Criteria,## Scores,## Rationales,### Postgres,### MongoDB,### DynamoDB," +
		"## Ranking,## Recommendation,## Robustness,### Weight,### Score,### Monte"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for text, want := range map[string]string{
		page:                         "| **FAIL**: cost, scalability",
		record(t, tied()).Markdown(): "2. **DynamoDB**: 5.8 (tied for rank 1)",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

// Verifying an export writes it again, so a change to these bytes would make
// every record that users have already exported look altered.
func TestExportsKeepTheirBytes(t *testing.T) {
	r := record(t, fragile())
	data, err := r.JSON()
	if err != nil {
		t.Fatal(err)
	}
	for name, got := range map[string]string{"record.md": r.Markdown(), "record.json": data, "tie.md": record(t, tied()).Markdown()} {
		want, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil || got != strings.ReplaceAll(string(want), "\r\n", "\n") {
			t.Errorf("%s (%v) is now:\n%s", name, err, got)
		}
	}
}

func TestChartDrawsBothBounds(t *testing.T) {
	d, err := matrix.New("Which?", []string{"均衡", "fast", "cheap"}, []matrix.Criterion{{Name: "speed", Weight: 1, HigherIsBetter: true}, {Name: "cost", Weight: 1}})
	if err != nil {
		t.Fatal(err)
	}
	for option, scores := range map[string][2]float64{"均衡": {7, 3}, "fast": {10, 10}, "cheap": {0, 0}} {
		d.Scores[option] = map[string]matrix.Cell{"speed": {Score: scores[0]}, "cost": {Score: scores[1]}}
	}
	chart := Chart(record(t, d).Analysis, display.Painter{})
	for _, want := range []string{
		"\n  均衡   █████████████████████·········  7\n  fast   ███████████████···············  5\n",
		"\n  speed  ······━━━━●━━━━······  0.5    0.3 to 0.7 !  below: cheap, above: fast\n",
	} {
		if !strings.Contains(chart, want) {
			t.Errorf("no %q in\n%s", want, chart)
		}
	}
}

func TestChartEscapesText(t *testing.T) {
	for _, d := range []*matrix.Decision{fragile(), tied()} {
		d = d.MapText(func(s string) string { return s + "\x1b[2J\r\nforged\u202e" })
		if chart := Chart(record(t, d).Analysis, display.Painter{}); strings.ContainsAny(chart, "\x1b\r\u202e") {
			t.Errorf("a control character got through:\n%q", chart)
		}
	}
}
