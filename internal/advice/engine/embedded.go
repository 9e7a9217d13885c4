package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/advice/engine/bert"
	"github.com/interlock/interlock/internal/advice/engine/match"
	"github.com/interlock/interlock/internal/text/canon"
)

// LexicalModel is the model that the embedded engine reports while it matches words alone.
const LexicalModel = "lexical"

const (
	matchNote = "embedded ranks options by how well they match the text; it cannot reason, and does not read the instruction"

	// Caches are emptied when they reach these sizes.
	maxCachedVectors = 20_000
	maxCachedIndexes = 8
)

// A Matcher is the embedded engine. It uses the sentence model once that is
// installed, and word matching alone until then.
type Matcher struct {
	modelDir string

	mu      sync.Mutex
	model   *bert.Model
	vectors map[[sha256.Size]byte][]float32
	indexes map[[sha256.Size]byte]*match.Index
}

// Traits implements Engine.
func (m *Matcher) Traits() Traits { return Traits{Name: Embedded} }

func (m *Matcher) installed() bool {
	_, err := os.Stat(m.modelDir)
	return err == nil
}

func (m *Matcher) describe() (model, note string) {
	if m.installed() {
		return modelName, "matches words and meaning; it cannot reason"
	}
	return LexicalModel, "matches words; it cannot reason. To match meaning too: interlock engine setup embedded"
}

// Ask answers choices, and refuses the kinds of question that need judgement.
func (m *Matcher) Ask(ctx context.Context, r Request) (Response, error) {
	for _, q := range r.Questions {
		if q.Kind != Choice {
			return Response{}, &Error{Embedded, "it only matches text and cannot answer yes or no, or give a score, which takes judgement; " +
				"run 'interlock engine setup laya' or set TYPESAFE_API_KEY"}
		}
	}
	res, text := Response{Note: matchNote}, stateText(r.State)
	for _, q := range r.Questions {
		rankings, model, err := m.Rank(ctx, []string{text}, q.Options)
		if err != nil {
			return Response{}, err
		}
		a := Answer{Probabilities: rankings[0].Options}
		if leader := Ranked(a.Probabilities)[0]; rankings[0].None > a.Probabilities[leader] {
			a.Doubt = "there is no evidence: no option matches the state well enough"
		} else if match.Forbids(text, q.Options[leader].Label) {
			a.Doubt = "the state may mention the leading option to rule it out, which matching cannot tell"
		}
		// The chance that nothing fits favours no option, so all share it.
		for i := range a.Probabilities {
			a.Probabilities[i] += rankings[0].None / float64(len(q.Options))
		}
		res.Answers, res.Model = append(res.Answers, a), model
	}
	return res, nil
}

// stateText is the values in a state, in order. A key counts only when it names a flag that is set.
func stateText(state json.RawMessage) string {
	var parts []string
	for key, value := range canon.Members(state) {
		if string(value) == "true" {
			parts = append(parts, match.Spaced(key))
		} else {
			parts = append(parts, stateText(value))
		}
	}
	for _, value := range canon.Elements(state) {
		parts = append(parts, stateText(value))
	}
	state = bytes.TrimSpace(state)
	if readsAsText := len(state) > 0 && !bytes.ContainsAny(state[:1], "{[nf"); readsAsText { // not an object, a list, null or false
		text := string(state)
		_ = json.Unmarshal(state, &text) // a number stays as it was written
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n")
}

// Rank ranks at least one option for each text, and names the model that did it.
func (m *Matcher) Rank(ctx context.Context, texts []string, options []Option) ([]match.Ranking, string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.model == nil && m.installed() {
		model, err := bert.Load(m.modelDir)
		if err != nil {
			return nil, "", &Error{Embedded, fmt.Sprintf("the model is damaged (%v); run 'interlock engine setup embedded' again", err)}
		}
		m.model, m.indexes = model, nil
	}
	index, err := m.index(ctx, options)
	if err != nil {
		return nil, "", err
	}
	documents, err := m.documents(ctx, texts)
	if err != nil {
		return nil, "", err
	}
	rankings := make([]match.Ranking, len(texts))
	for i, d := range documents {
		rankings[i] = index.Rank(d)
	}
	if m.model == nil {
		return rankings, LexicalModel, nil
	}
	return rankings, modelName, nil
}

func (m *Matcher) index(ctx context.Context, options []Option) (*match.Index, error) {
	texts, digest := make([]string, len(options)), sha256.New()
	for i, o := range options {
		texts[i] = match.Describe(o.Label, o.Description)
		fmt.Fprintf(digest, "%d:%s", len(texts[i]), texts[i])
	}
	key := [sha256.Size]byte(digest.Sum(nil))
	if m.indexes[key] == nil {
		documents, err := m.documents(ctx, texts)
		if err != nil {
			return nil, err
		}
		if m.indexes == nil || len(m.indexes) >= maxCachedIndexes {
			m.indexes = map[[sha256.Size]byte]*match.Index{}
		}
		m.indexes[key] = match.NewIndex(documents)
	}
	return m.indexes[key], nil
}

// documents pairs texts with their vectors, computing only those not seen before.
func (m *Matcher) documents(ctx context.Context, texts []string) ([]match.Document, error) {
	if m.model != nil {
		if m.vectors == nil || len(m.vectors) >= maxCachedVectors {
			m.vectors = map[[sha256.Size]byte][]float32{}
		}
		unseen := slices.DeleteFunc(slices.Clone(texts), func(t string) bool { return m.vectors[sha256.Sum256([]byte(t))] != nil })
		vectors, err := m.model.Embed(ctx, unseen)
		if err != nil {
			return nil, err
		}
		for i, text := range unseen {
			m.vectors[sha256.Sum256([]byte(text))] = vectors[i]
		}
	}
	documents := make([]match.Document, len(texts))
	for i, text := range texts {
		documents[i] = match.Document{Text: text, Vector: m.vectors[sha256.Sum256([]byte(text))]}
	}
	return documents, nil
}
