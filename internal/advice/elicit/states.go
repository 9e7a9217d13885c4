package elicit

import (
	"crypto/rand"
	"slices"
	"sync"
)

// maxOpen bounds the questions that await an answer; the oldest gives way.
const maxOpen = 1024

// States makes the requestState tokens that travel with a question. MCP does
// not authenticate them, and a client can send an answer to a question never
// asked, so each token is random, names what was asked, and works once.
// The zero value is ready, and safe for concurrent use.
type States struct {
	mu   sync.Mutex
	open []question
}

type question struct{ token, subject string }

// Issue returns a token for a question about subject, such as a plan hash.
func (s *States) Issue(subject string) string {
	token := rand.Text()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.open) == maxOpen {
		s.open = slices.Delete(s.open, 0, 1)
	}
	s.open = append(s.open, question{token, subject})
	return token
}

// Take spends token and returns the subject that it was issued for.
func (s *States) Take(token string) (subject string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.open, func(q question) bool { return q.token == token })
	if i < 0 {
		return "", false
	}
	subject = s.open[i].subject
	s.open = slices.Delete(s.open, i, i+1)
	return subject, true
}
