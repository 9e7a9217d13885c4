package memory

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/canon"
)

const memoryType = "decision"

// A Layout says how to present hits. Its zero value is a full search result.
type Layout struct {
	Mode          string // "index", "timeline", or anything else for a search
	Detail        string // "compact", "summary", "auto", or anything else for full
	DecisionsOnly bool
	Fusion        string
}

// A Result is the answer of memory_recall.
type Result struct {
	Query         string   `json:"query"`
	Mode          string   `json:"mode,omitempty"`
	Total         int      `json:"total"`
	Detail        string   `json:"detail,omitempty"`
	AutoDetail    string   `json:"auto_detail,omitempty"`
	Fusion        string   `json:"fusion,omitempty"`
	TotalTokens   *int     `json:"total_tokens,omitempty"`
	TiersUsed     []string `json:"tiers_used,omitempty"`
	DecisionsOnly bool     `json:"decisions_only,omitempty"`
	Results       Listing  `json:"results"`
}

// A Listing is the hits of a result: grouped by type for a search, and flat in
// the other modes.
type Listing struct {
	grouped bool
	items   []item
}

// MarshalJSON writes an object of groups, or a list.
func (l Listing) MarshalJSON() ([]byte, error) {
	if !l.grouped {
		return plainJSON(l.items), nil
	}
	groups := map[string][]item{}
	if len(l.items) > 0 {
		groups[memoryType] = l.items
	}
	return plainJSON(groups), nil
}

// An item is a hit on the wire. Each layout sets only its own fields.
type item struct {
	ID      int64  `json:"id"`
	Type    string `json:"type,omitempty"`
	Title   string `json:"title,omitempty"`
	Role    string `json:"role,omitempty"`
	Project string `json:"project"`
	*body
	Score      float64   `json:"score"`
	Importance string    `json:"importance,omitempty"`
	CreatedAt  string    `json:"created_at"`
	MatrixID   string    `json:"decision_id,omitempty"`
	Decision   *Decision `json:"decision,omitempty"`
	Tokens     int       `json:"_tokens,omitempty"`
}

// body is what the full and summary layouts add. This memory has no sessions,
// branches, decay or embeddings, so those fields hold their neutral values.
type body struct {
	Content        string   `json:"content"`
	Context        string   `json:"context"`
	Tags           []string `json:"tags"`
	Confidence     float64  `json:"confidence"`
	SessionID      string   `json:"session_id"`
	Via            []string `json:"via"`
	RecallCount    int64    `json:"recall_count"`
	Decay          float64  `json:"decay"`
	Branch         *string  `json:"branch,omitempty"`
	EmbeddingSpace string   `json:"embedding_space,omitempty"`
}

// Present lays out the hits of a query.
func (l Layout) Present(query string, hits []Hit) *Result {
	r := &Result{Query: query, Total: len(hits), DecisionsOnly: l.DecisionsOnly, Results: Listing{items: []item{}}}
	if l.Mode == "index" || l.Mode == "timeline" {
		r.Mode = l.Mode
	} else {
		r.Results.grouped, r.Fusion, r.TiersUsed, r.TotalTokens = true, "rrf", []string{"fts"}, new(0)
		if l.Fusion == "legacy" {
			r.Fusion = l.Fusion
		}
	}
	if l.Mode == "timeline" {
		hits = slices.SortedFunc(slices.Values(hits), byTime)
	}
	if l.Mode != "index" {
		r.Detail = detailFor(l.Detail, len(hits))
		if l.Detail == "auto" {
			r.AutoDetail = r.Detail
		}
	}
	for _, hit := range hits {
		it := l.item(hit, r.Detail)
		if r.TotalTokens != nil {
			*r.TotalTokens += it.Tokens
		}
		r.Results.items = append(r.Results.items, it)
	}
	return r
}

// detailFor resolves "auto": the more hits there are, the less each one says.
func detailFor(asked string, hits int) string {
	switch {
	case asked == "compact", asked == "auto" && hits > DefaultLimit:
		return "compact"
	case asked == "summary", asked == "auto" && hits > 3:
		return "summary"
	}
	return "full"
}

func (l Layout) item(hit Hit, detail string) item {
	it := item{ID: hit.ID, Project: hit.Project, Score: hit.Score, CreatedAt: hit.CreatedAt, MatrixID: hit.MatrixID}
	if l.DecisionsOnly {
		it.Decision = &hit.Decision
	}
	content := hit.Content()
	full := &body{Content: cut(content, 150), Tags: hit.Tags, Confidence: 1, Via: []string{"fts"}, RecallCount: hit.Recalls, Decay: 1}
	switch detail {
	case "":
		it.Type = memoryType
		it.Title, _, _ = strings.Cut(content, "\n")
		return it
	case "compact":
		it.Type, it.Title = memoryType, cut(content, 80)
	case "summary":
		it.body = full
	default:
		full.Content, full.Context, full.Branch, full.EmbeddingSpace = content, string(plainJSON(hit.Decision)), new(""), "text"
		it.body = full
	}
	if l.Mode == "timeline" {
		it.Type, it.Role = memoryType, "hit"
		if hit.Score == 0 {
			it.Role = "neighbor"
		}
	}
	it.Importance = "medium"
	it.Tokens = len(plainJSON(it)) / 4
	return it
}

func cut(s string, characters int) string {
	if runes := []rune(s); len(runes) > characters {
		return string(runes[:characters]) + "..."
	}
	return s
}

// plainJSON encodes one of this package's own values, which cannot fail.
func plainJSON(v any) []byte {
	data, _ := canon.Plain(v)
	return data
}
