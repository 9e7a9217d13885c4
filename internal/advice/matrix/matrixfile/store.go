package matrixfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/textfile"
)

const newestStoreVersion = 2

// ReadStore parses the decisions.json of mcp-decision-lab, and returns its
// decisions in order of creation. One bad decision fails the whole file.
func ReadStore(data []byte) ([]*matrix.Decision, error) {
	data = []byte(textfile.Decode(data))
	if !json.Valid(data) {
		doc, err := parseLooseJSON(string(data))
		if err != nil {
			return nil, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
		}
		data = doc.Pack()
	}
	if err := (canon.Limits{Bytes: len(data), Depth: 32}).Check(data); err != nil {
		return nil, err
	}
	var file struct {
		Version   json.Number     `json:"version"`
		Decisions json.RawMessage `json:"decisions"`
	}
	if json.Unmarshal(data, &file) != nil || !strings.HasPrefix(string(file.Decisions), "{") {
		return nil, errors.New(`it is not a store of mcp-decision-lab, which is an object with a numeric "version" and an object of "decisions"`)
	}
	if version, _ := file.Version.Float64(); version > newestStoreVersion {
		return nil, fmt.Errorf("it has version %s, and only versions up to %d are known", file.Version, newestStoreVersion)
	}
	var decisions []*matrix.Decision
	validID := regexp.MustCompile(`^[A-Za-z][\w-]{0,63}$`)
	seen := map[string]bool{}
	for key, raw := range canon.Members(file.Decisions) {
		d, err := readStored(raw)
		switch {
		case err != nil:
			return nil, fmt.Errorf("decision '%.64s': %w", key, err)
		case !validID.MatchString(d.ID):
			return nil, fmt.Errorf("decision '%.64s': its id '%.64s' is not of the form dec-34b5", key, d.ID)
		case seen[d.ID]:
			return nil, fmt.Errorf("decision '%.64s': an earlier decision has its id, %s", key, d.ID)
		}
		decisions, seen[d.ID] = append(decisions, d), true
	}
	return decisions, nil
}

// stored is a decision as the file has it, with nil for what is absent.
type stored struct {
	matrix.Decision
	Criteria []struct {
		Name           string   `json:"name"`
		Weight         *float64 `json:"weight"`
		HigherIsBetter *bool    `json:"higher_is_better"`
	} `json:"criteria"`
	Scores map[string]map[string]struct {
		Score     *float64 `json:"score"`
		Rationale string   `json:"rationale"`
	} `json:"scores"`
}

func readStored(raw json.RawMessage) (*matrix.Decision, error) {
	var s stored
	if err := json.Unmarshal(raw, &s); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("%s cannot be this %.40s", cmp.Or(strings.TrimPrefix(wrong.Field, "Decision."), "it"), wrong.Value)
		}
		return nil, err
	}
	d := &s.Decision
	switch {
	case d.SchemaVersion > matrix.SchemaVersion:
		return nil, fmt.Errorf("it has schema_version %d, and only %d is known", d.SchemaVersion, matrix.SchemaVersion)
	case s.Scores == nil:
		return nil, errors.New(`it has no "scores"`)
	}
	d.SchemaVersion, d.Scores = matrix.SchemaVersion, map[string]map[string]matrix.Cell{}
	for _, c := range s.Criteria {
		if c.Weight == nil {
			return nil, fmt.Errorf("the criterion '%s' has no weight", c.Name)
		}
		d.Criteria = append(d.Criteria, matrix.Criterion{Name: c.Name, Weight: *c.Weight, HigherIsBetter: c.HigherIsBetter == nil || *c.HigherIsBetter})
	}
	for option, row := range s.Scores {
		d.Scores[option] = map[string]matrix.Cell{}
		for criterion, cell := range row {
			if cell.Score == nil {
				return nil, fmt.Errorf("the cell %s/%s has no score", option, criterion)
			}
			d.Scores[option][criterion] = matrix.Cell{Score: *cell.Score, Rationale: cell.Rationale}
		}
	}
	d.UpdatedAt = cmp.Or(d.UpdatedAt, d.CreatedAt)
	times := []*string{&d.CreatedAt, &d.UpdatedAt}
	if d.Summary != nil {
		times = append(times, &d.Summary.AnalyzedAt)
	}
	for _, text := range times {
		if err := normalizeTime(text); err != nil {
			return nil, err
		}
	}
	if d.Status() != matrix.Analyzed {
		d.Analyzed, d.Summary = false, nil
	}
	if d.Summary != nil && !namesOptions(d.Summary, d.Options) {
		d.Summary = nil // it is worked out again from the scores
	}
	return d, d.Check()
}

func namesOptions(s *matrix.Summary, options []string) bool {
	leaders := s.Tied
	if s.Winner != nil {
		leaders = []string{*s.Winner}
	}
	return len(leaders) > 0 && !slices.ContainsFunc(leaders, func(name string) bool { return !slices.Contains(options, name) })
}

// parseLooseJSON reads JSON with comments and trailing commas, and blanks them.
func parseLooseJSON(text string) (hujson.Value, error) {
	// The parser has no limit on depth, so what could overflow its stack is kept from it.
	if strings.Count(text, "[")+strings.Count(text, "{") > 100_000 {
		return hujson.Value{}, cmp.Or(json.Unmarshal([]byte(text), new(json.RawMessage)), errors.New("too many brackets"))
	}
	doc, err := hujson.Parse([]byte(text + "\n"))
	if err == nil {
		doc.Standardize()
	}
	return doc, err
}

// normalizeTime rewrites a time in UTC, so that times sort as text.
func normalizeTime(text *string) error {
	if *text == "" {
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(*text, " ", "T", 1)); err == nil {
			*text = matrix.Timestamp(t)
			return nil
		}
	}
	return fmt.Errorf("'%.40s' is not a time such as 2026-03-01T10:00:00+00:00", *text)
}
