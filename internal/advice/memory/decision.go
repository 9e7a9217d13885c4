// Package memory keeps decisions so that their reasons can be found later.
//
// A memory is a decision that an agent saved, or the last analysis of a matrix.
// Its id is the number of the ledger entry that holds its hash, appended in the
// transaction that saves it. Secrets are masked before anything is stored
// (TestSecretsAreMasked). Any text is a valid query (TestAnyTextIsAQuery), and a
// memory with more of its words ranks higher (TestMoreWordsRankHigher).
package memory

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	schema         = "decision/v1"
	defaultProject = "general"
	structuredTag  = "structured"
	maxRating      = 5
)

// An Option is one of the choices of a decision.
type Option struct {
	Name     string   `json:"name"`
	Pros     []string `json:"pros"`
	Cons     []string `json:"cons"`
	Unknowns []string `json:"unknowns"`
}

// A Decision is a choice among options and the reasons for it.
type Decision struct {
	Schema  string   `json:"schema"`
	Title   string   `json:"title"`
	Options []Option `json:"options"`
	// Ratings run from 0 to 5, by criterion and then option. Any may be missing.
	Ratings   map[string]map[string]float64 `json:"criteria_matrix"`
	Selected  string                        `json:"selected"`
	Rationale string                        `json:"rationale"`
	Discarded []string                      `json:"discarded"`
	// MatrixID names the matrix whose analysis this is, if it is one.
	MatrixID string `json:"decision_id,omitempty"`
}

// A Record is a decision as it is stored and hashed.
type Record struct {
	ID        int64    `json:"id"`
	Project   string   `json:"project"`
	Tags      []string `json:"tags"`
	CreatedAt string   `json:"created_at"`
	Decision
}

// Criteria lists the rated criteria in sorted order.
func (d *Decision) Criteria() []string { return slices.Sorted(maps.Keys(d.Ratings)) }

func (d *Decision) check() error {
	switch {
	case strings.TrimSpace(d.Title) == "":
		return errors.New("title must not be blank")
	case len(d.Options) == 0:
		return errors.New("options must list at least one option")
	case d.Selected == "":
		return errors.New("selected must name the chosen option")
	case strings.TrimSpace(d.Rationale) == "":
		return errors.New("rationale must not be blank")
	}
	var names []string
	listed := map[string]bool{}
	for i, o := range d.Options {
		if o.Name == "" {
			return fmt.Errorf("option %d has no name", i+1)
		}
		if listed[o.Name] {
			return fmt.Errorf("option names must be unique, and '%s' is a duplicate", o.Name)
		}
		names, listed[o.Name] = append(names, o.Name), true
	}
	unlisted := func(field, name string) error {
		return fmt.Errorf("%s names '%s', which is not one of the options (%s)", field, name, strings.Join(names, ", "))
	}
	if !listed[d.Selected] {
		return unlisted("selected", d.Selected)
	}
	for _, name := range d.Discarded {
		if !listed[name] {
			return unlisted("discarded", name)
		}
		if name == d.Selected {
			return fmt.Errorf("'%s' cannot be both selected and discarded", name)
		}
	}
	for _, criterion := range d.Criteria() {
		field := fmt.Sprintf("criteria_matrix['%s']", criterion)
		if d.Ratings[criterion] == nil {
			return fmt.Errorf("%s must be an object of ratings by option", field)
		}
		for _, name := range slices.Sorted(maps.Keys(d.Ratings[criterion])) {
			if !listed[name] {
				return unlisted(field, name)
			}
			if rating := d.Ratings[criterion][name]; !(rating >= 0 && rating <= maxRating) {
				return fmt.Errorf("the rating of '%s' in %s must be a number from 0 to %d", name, field, maxRating)
			}
		}
	}
	return nil
}

// mapText returns a copy with f applied to all free text, and no nil list.
func (r Record) mapText(f func(string) string) Record {
	each := func(in []string) []string {
		out := make([]string, len(in))
		for i, s := range in {
			out[i] = f(s)
		}
		return out
	}
	r.Project, r.Title, r.Selected, r.Rationale = f(r.Project), f(r.Title), f(r.Selected), f(r.Rationale)
	r.Tags, r.Discarded, r.Options = each(r.Tags), each(r.Discarded), slices.Clone(r.Options)
	for i, o := range r.Options {
		r.Options[i] = Option{f(o.Name), each(o.Pros), each(o.Cons), each(o.Unknowns)}
	}
	ratings := map[string]map[string]float64{}
	for criterion, row := range r.Ratings {
		masked := map[string]float64{}
		for name, rating := range row {
			masked[f(name)] = rating
		}
		ratings[f(criterion)] = masked
	}
	r.Ratings = ratings
	return r
}

// Content is the decision as plain text, in the layout that clients parse.
func (d *Decision) Content() string {
	join := func(items []string) string {
		if len(items) == 0 {
			return "-"
		}
		return strings.Join(items, ", ")
	}
	var b strings.Builder
	fmt.Fprintf(&b, "DECISION: %s\n\nSELECTED: %s\n\nOPTIONS CONSIDERED:\n", d.Title, d.Selected)
	for _, o := range d.Options {
		fmt.Fprintf(&b, "- %s: pros=%s; cons=%s\n", o.Name, join(o.Pros), join(o.Cons))
		if len(o.Unknowns) > 0 {
			fmt.Fprintf(&b, "  unknowns: %s\n", join(o.Unknowns))
		}
	}
	fmt.Fprintf(&b, "\nRATIONALE: %s", d.Rationale)
	if len(d.Discarded) > 0 {
		fmt.Fprintf(&b, "\n\nDISCARDED: %s", join(d.Discarded))
	}
	return b.String()
}
