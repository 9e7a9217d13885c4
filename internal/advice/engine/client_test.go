package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/advice/engine/enginetest"
)

func testSet(t *testing.T, env map[string]string) *Set {
	return NewSet(Config{Dir: t.TempDir(), Home: t.TempDir(), Getenv: enginetest.Getenv(env)})
}

// testClient records its waits instead of waiting.
func testClient(t *testing.T, server *enginetest.Server) (*client, *[]time.Duration) {
	c, err := testSet(t, server.Env()).jev()
	if err != nil {
		t.Fatal(err)
	}
	waits := new([]time.Duration)
	c.sleep = func(_ context.Context, d time.Duration) error {
		*waits = append(*waits, d)
		return nil
	}
	return c, waits
}

func asking(kind Kind) Request {
	q := Question{Name: "q", Kind: kind, Instructions: "Which?", Options: []Option{{"z", "last"}, {"a", "first"}}}
	switch kind {
	case Score:
		q.Options = []Option{{"0", "low"}, {"1", "high"}}
	case Noul:
		q.Options = nil
	}
	return Request{State: Labelled("ticket", "hello"), Questions: []Question{q}}
}

func TestRequestKeepsOrder(t *testing.T) {
	server := enginetest.New(t, enginetest.ByLabel(map[string]float64{"z": 0.25, "a": 0.75}))
	c, _ := testClient(t, server)
	res, err := c.Ask(t.Context(), asking(Choice))
	if err != nil || !slices.Equal(res.Answers[0].Probabilities, []float64{0.25, 0.75}) || res.Model != enginetest.Model {
		t.Fatalf("%+v, %v", res, err)
	}
	want := `{"model":"jev-latest","state":{"ticket":"hello"},"questions":{"q":{"type":"choice","instructions":"Which?","criteria":{"z":"last","a":"first"}}}}`
	if got := string(server.Calls()[0].Body); got != want {
		t.Errorf("sent %s", got)
	}
}

func TestBadAnswersAreErrors(t *testing.T) {
	for _, c := range []struct {
		kind   Kind
		answer string
	}{
		{Choice, `null`}, {Choice, `{}`}, {Choice, `{"choice":"a"}`}, {Choice, `{"probabilities":{"a":0.9`},
		{Choice, `{"probabilities":{"a":NaN}}`}, {Choice, `{"probabilities":{"a":1e999}}`}, {Choice, `{"probabilities":{"a":"0.9"}}`},
		{Choice, `{"probabilities":{"a":0.9,"z":null}}`}, {Choice, `{"probabilities":{"a":1.5}}`}, {Choice, `{"probabilities":{"a":0.9,"z":-1}}`},
		{Choice, `{"probabilities":{"a":0.1,"a":0.9}}`}, {Choice, `{"probabilities":{"unoffered":0.9}}`}, {Choice, `{"choice":"a","confidence":7}`},
		{Choice, `{"type":"noul","noul":0.9}`}, {Noul, `{}`}, {Noul, `{"noul":null}`}, {Noul, `{"noul":1.2}`}, {Score, `{}`}, {Score, `{"score":4}`},
	} {
		client, _ := testClient(t, enginetest.Reply(t, 200, `{"answers":{"q":`+c.answer+`}}`))
		if res, err := client.Ask(t.Context(), asking(c.kind)); !errors.As(err, new(*Error)) {
			t.Errorf("%s %s: got %+v, %v", c.kind, c.answer, res, err)
		}
	}
}

func TestAnswerForms(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{`{"answers":{"q":{"probabilities":{},"probs":{"a":0.5},"distribution":{"z":1}}}}`, "[0 0.5] "},
		{`{"answers":{"q":{"distribution":{"z":1}}},"usage":{"input_tokens":null,"truncated":false}}`, "[1 0] "},
		{`{"answers":{"q":{"choice":"a","confidence":0.1,"answer_confidence":0.75}}}`, "[0 0.75] "},
		{`{"answers":{"q":{"probs":{"a":1}}},"usage":{"truncated":true}}`, "[0 1] the state was truncated"},
		{`{"answers":{"q":{"probs":{"a":1}}},"usage":{"truncated":2}}`, "[0 1] the state was truncated"},
		{`{"answers":{"q":{"probs":{"a":1}}},"usage":{"options":{"q":{"distinct":1}}}}`, "[0 1] the options were truncated"},
		{`{"answers":{"q":{"probs":{"a":1,"z":0.5}}}}`, "[0.5 1] the probabilities add up to 1.50"},
	} {
		client, _ := testClient(t, enginetest.Reply(t, 200, c.body))
		res, err := client.Ask(t.Context(), asking(Choice))
		if err != nil {
			t.Fatalf("%s: %v", c.body, err)
		}
		a := res.Answers[0]
		if got := fmt.Sprint(a.Probabilities) + " " + a.Doubt; !strings.HasPrefix(got, c.want) || (a.Doubt == "") != strings.HasSuffix(c.want, " ") {
			t.Errorf("%s: got %s", c.body, got)
		}
	}
}

func TestRetries(t *testing.T) {
	for status, want := range map[int]int{408: 3, 429: 3, 500: 3, 529: 3, 307: 1, 400: 1, 401: 1, 404: 1, 422: 1} {
		server := enginetest.Reply(t, status, "no")
		c, _ := testClient(t, server)
		_, err := c.Ask(t.Context(), asking(Noul))
		if len(server.Calls()) != want || err == nil || !strings.Contains(err.Error(), fmt.Sprintf("HTTP %d: no (request req-%d)", status, want-1)) {
			t.Errorf("%d: %d calls, %v", status, len(server.Calls()), err)
		}
	}

	server := enginetest.New(t, enginetest.ByLabel(map[string]float64{"true": 0.5}))
	server.Intercept = func(w http.ResponseWriter, n int) bool {
		switch n {
		case 0:
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusTooManyRequests)
		case 1:
			w.Header().Set("Content-Length", "100") // and the body never comes
		}
		return n < 2
	}
	c, waits := testClient(t, server)
	if _, err := c.Ask(t.Context(), asking(Noul)); err != nil || (*waits)[0] != 7*time.Second {
		t.Fatalf("waits %v, %v", *waits, err)
	}
	for i, want := range []string{"", "1", "2"} {
		if got := server.Calls()[i].Header.Get("X-TypeSafe-Retry-Count"); got != want {
			t.Errorf("call %d has retry count %q", i, got)
		}
	}
}

func TestRetriesStayWithinTheBudget(t *testing.T) {
	for after, want := range map[string]int{"5": 3, "16": 2, "45": 1} {
		server := enginetest.New(t, nil)
		server.Intercept = func(w http.ResponseWriter, _ int) bool {
			w.Header().Set("Retry-After", after)
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		c, _ := testClient(t, server)
		if _, err := c.Ask(t.Context(), asking(Noul)); len(server.Calls()) != want || !strings.Contains(fmt.Sprint(err), "HTTP 429") {
			t.Errorf("after %s s: %d calls, want %d; %v", after, len(server.Calls()), want, err)
		}
	}
}

func TestTimeoutCoversTheBody(t *testing.T) {
	server := enginetest.New(t, nil)
	server.Intercept = func(w http.ResponseWriter, _ int) bool {
		w.(http.Flusher).Flush()
		<-t.Context().Done()
		return true
	}
	c, waits := testClient(t, server)
	c.timeout = 20 * time.Millisecond
	if _, err := c.Ask(t.Context(), asking(Noul)); err == nil || len(*waits) != retries {
		t.Errorf("waits %v, %v", *waits, err)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere, server := enginetest.New(t, enginetest.ByLabel(nil)), enginetest.New(t, nil)
	server.Intercept = func(w http.ResponseWriter, _ int) bool {
		w.Header().Set("Location", elsewhere.URL+"/v1/systemone")
		w.WriteHeader(http.StatusTemporaryRedirect)
		return true
	}
	c, _ := testClient(t, server)
	if _, err := c.Ask(t.Context(), asking(Noul)); err == nil || len(elsewhere.Calls()) > 0 {
		t.Errorf("%d calls went elsewhere, %v", len(elsewhere.Calls()), err)
	}
}

func TestRetryDelay(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		header   http.Header
		attempt  int
		min, max time.Duration
	}{
		{http.Header{"Retry-After-Ms": {"250"}, "Retry-After": {"9"}}, 0, 250, 250},
		{http.Header{"Retry-After": {now.Add(3 * time.Second).Format(http.TimeFormat)}}, 0, 3000, 3000},
		{http.Header{"Retry-After": {"61"}}, 0, 375, 500},
		{http.Header{"Retry-After": {"NaN"}}, 1, 750, 1000},
		{nil, 6, 3750, 5000},
	} {
		if got := retryDelay(c.header, c.attempt, now); got < c.min*time.Millisecond || got > c.max*time.Millisecond {
			t.Errorf("%v: %v", c.header, got)
		}
	}
}

func TestErrorText(t *testing.T) {
	for _, body := range []string{
		"a.0: bad\n", `{"error":"a.0: bad","message":"x"}`, `{"error":{"message":"a.0: bad"}}`, `{"message":"a.0: bad","detail":"x"}`,
		`{"detail":"a.0: bad"}`, `{"detail":{"message":"a.0: bad"}}`, `{"detail":[{"loc":["a",0],"msg":"bad"}]}`,
	} {
		if got := errorText([]byte(body)); got != "a.0: bad" {
			t.Errorf("%s gives %q", body, got)
		}
	}
}

func TestKeyStaysOutOfErrors(t *testing.T) {
	const key = "wrong-key-0042"
	echo := enginetest.New(t, nil)
	gone := enginetest.New(t, nil)
	gone.Close()
	for _, base := range []string{
		echo.URL,
		enginetest.Reply(t, 403, strings.Repeat("x", 390)+key).URL,
		enginetest.Reply(t, 200, `{"answers":{"q":{"probs":{"`+key+`":1}}}}`).URL,
		strings.Replace(gone.URL, "//", "//user:wrong-key-pass@", 1) + "?token=wrong-key-query",
	} {
		set := testSet(t, map[string]string{"JEV_BASE_URL": base, "JEV_API_KEY": key})
		c, _ := set.jev()
		c.sleep = func(context.Context, time.Duration) error { return nil }
		_, err := observed{c, set.shared}.Ask(t.Context(), asking(Choice))
		if said := fmt.Sprint(err, set.Statuses(), c.Traits()); err == nil || strings.Contains(said, "wrong-key") {
			t.Errorf("said: %s", said)
		}
	}
}

func TestManyQuestionsAreSplit(t *testing.T) {
	server := enginetest.New(t, func(o enginetest.Outcome) float64 { return float64(len(o.Question)) / 1000 })
	c, _ := testClient(t, server)
	r := Request{State: Labelled("s", "x")}
	for i := range 150 {
		r.Questions = append(r.Questions, Question{Name: strings.Repeat("q", i+1), Kind: Noul, Instructions: "?"})
	}
	res, err := c.Ask(t.Context(), r)
	if err != nil || len(server.Calls()) != 3 || res.Answers[149].Value != 0.15 || *res.Usage != (Usage{30, 150, nil}) {
		t.Errorf("%d calls, %+v, %v", len(server.Calls()), res.Usage, err)
	}
}

func TestScrub(t *testing.T) {
	for _, c := range []struct{ key, url, text, want string }{
		{"test", "http://h", "jev-latest refused test.", "jev-latest refused [key]."},
		{"k=", "http://h", "Bearer k= is not ok=", "Bearer [key] is not ok="},
		{"long/enough", "http://h", `xlong/enoughx long\/enough long%2Fenough`, "x[key]x [key] [key]"},
		{"", "http://h?v=1&token=in%2Fthe-query", "HTTP 1: no route /?v=1&token=in%2Fthe-query", "HTTP 1: no route /?v=1&token=[key]"},
		{"", "http://me:password@h", "me: password, Basic bWU6cGFzc3dvcmQ=", "me: [key], Basic [key]"},
		{"\xffnot UTF-8", "http://h", "got \xffnot UTF-8", "got [key]"},
		{"", "http://h", "as it was", "as it was"},
	} {
		u, err := parseURL("url", c.url)
		if err != nil {
			t.Fatal(err)
		}
		if got := (&client{url: u, key: c.key}).scrub(c.text); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestKeyWithALineBreakIsNamedAsTheFault(t *testing.T) {
	c, waits := testClient(t, enginetest.New(t, nil))
	c.key += "\n# my key"
	if _, err := c.Ask(t.Context(), asking(Noul)); err == nil || !strings.Contains(err.Error(), "line break") || len(*waits) > 0 {
		t.Errorf("got %v after %d retries", err, len(*waits))
	}
}

func TestOddUsageKeepsTheAnswer(t *testing.T) {
	for usage, want := range map[string]string{
		`{"input_tokens":3.0,"output_tokens":null,"cost":"0.5"}`:    `{"input_tokens":3,"output_tokens":0,"cost":0.5}`,
		`{"input_tokens":"NaN","cost":{"total":1},"options":12}`:    `{"input_tokens":0,"output_tokens":0}`,
		`{"input_tokens":83,"output_tokens":8,"cost":0.0000032760}`: `{"input_tokens":83,"output_tokens":8,"cost":0.000003276}`,
	} {
		res, err := decodeResponse([]byte(`{"answers":{"q":{"noul":0.5}},"usage":`+usage+`}`), asking(Noul))
		if got, _ := json.Marshal(res.Usage); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", usage, got, err)
		}
	}
}
