// Package enginetest is a System One endpoint on loopback, for tests. The
// official SDK accepts its replies (TestDoubleSatisfiesTheOfficialClient, in
// integration/engines).
package enginetest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/interlock/interlock/internal/text/canon"
)

// Key is the only key that the server accepts, and Model the model it claims to be.
const (
	Key   = "double-key-4d1f/9c"
	Model = "jev-double"
)

// A Call is one request as it arrived.
type Call struct {
	Path   string
	Header http.Header
	Body   json.RawMessage
}

// An Outcome is one option or level of a question, or a noul's "true".
type Outcome struct {
	State, Question, Instructions, Label, Description string
}

// Server answers like Jev, within Jev's limits.
type Server struct {
	*httptest.Server
	// Weigh gives an outcome's probability. Choices and scores are scaled down if they add up to more than 1.
	Weigh func(Outcome) float64
	// Intercept, if it returns true, has answered call number n (from 0) itself.
	Intercept func(w http.ResponseWriter, n int) bool
	// Keyless accepts any caller, as laya-serve does by default.
	Keyless bool

	mu    sync.Mutex
	calls []Call
}

// New starts a server that stops when the test ends.
func New(t testing.TB, weigh func(Outcome) float64) *Server {
	s := &Server{Weigh: weigh}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

// ByLabel weighs outcomes from a table; those not in it get 0.
func ByLabel(weights map[string]float64) func(Outcome) float64 {
	return func(o Outcome) float64 { return weights[o.Label] }
}

// Reply makes a server that answers every call with the same status and body.
func Reply(t testing.TB, status int, body string) *Server {
	s := New(t, nil)
	s.Intercept = func(w http.ResponseWriter, _ int) bool {
		w.Header().Set("Retry-After-Ms", "0")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
	return s
}

// Env returns the variables that make this server the jev engine.
func (s *Server) Env() map[string]string {
	return map[string]string{"JEV_BASE_URL": s.URL, "TYPESAFE_API_KEY": Key}
}

// Getenv looks variables up in env alone.
func Getenv(env map[string]string) func(string) string {
	return func(name string) string { return env[name] }
}

// Calls returns the requests so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	n := len(s.calls)
	s.calls = append(s.calls, Call{r.URL.Path, r.Header, body})
	s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Typesafe-Request-Id", "req-"+strconv.Itoa(n))
	if s.Intercept != nil && s.Intercept(w, n) {
		return
	}
	status, reply := s.reply(r, body)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

func (s *Server) reply(r *http.Request, body []byte) (int, object) {
	switch sent := r.Header.Get("Authorization"); {
	case r.URL.Path == "/health":
		return http.StatusOK, object{"status": "ok"}
	case r.URL.Path != "/v1/systemone" || r.Method != http.MethodPost:
		return http.StatusNotFound, object{"detail": "no such route"}
	case !s.Keyless && sent != "Bearer "+Key:
		return http.StatusUnauthorized, object{"error": object{"message": "refused: " + sent}}
	}
	answers := object{}
	for name, question := range canon.Members(canon.Member(body, "questions")) {
		answer := s.answer(Outcome{State: string(canon.Member(body, "state")), Question: name}, question)
		if answer == nil {
			return http.StatusUnprocessableEntity, object{"detail": []object{{"loc": []string{"questions", name}, "msg": "needs 2 to 255 criteria"}}}
		}
		answers[name] = answer
	}
	return http.StatusOK, object{"model": Model, "answers": answers, "usage": object{"input_tokens": 10, "output_tokens": len(answers)}}
}

func (s *Server) answer(o Outcome, question json.RawMessage) object {
	kind, criteria := canon.Text(question, "type"), canon.Member(question, "criteria")
	o.Instructions = canon.Text(question, "instructions")
	if kind == "noul" {
		o.Label = "true"
		return object{"type": kind, "noul": s.Weigh(o)}
	}
	var labels []string
	var sum, expected float64
	p, legend := map[string]float64{}, map[string]string{}
	weigh := func(label string, description json.RawMessage) {
		o.Label, o.Description = label, canon.Text(description)
		labels, p[label], legend[label] = append(labels, label), s.Weigh(o), o.Description
		sum += p[label]
	}
	for label, description := range canon.Members(criteria) {
		weigh(label, description)
	}
	for level, description := range canon.Elements(criteria) {
		weigh(strconv.Itoa(level), description)
	}
	if len(labels) < 2 || len(labels) > 255 {
		return nil
	}
	best, even := labels[0], 1/float64(len(labels))
	for i, label := range labels {
		if sum > 1+1e-9 {
			p[label] /= sum
		}
		if expected += float64(i) * p[label]; p[label] > p[best] {
			best = label
		}
	}
	answer := object{"type": kind, "probabilities": p, "confidence": (p[best] - even) / (1 - even)}
	if kind == "score" {
		answer["score"], answer["legend"] = expected, legend
	} else {
		answer["choice"] = best
	}
	return answer
}
