package report

import (
	"strconv"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/advice/memory"
	"github.com/interlock/interlock/internal/text/canon"
)

// A Saved is a decision from save_decision, ready for export.
type Saved struct {
	Stamp
	Decision *memory.Record
}

// JSON writes the record with everything needed to verify it against a ledger.
func (s *Saved) JSON() (string, error) {
	return canon.Indented(struct {
		envelope
		Decision *memory.Record `json:"decision"`
	}{s.envelope(), s.Decision})
}

// Markdown writes the record as a page for a folder of decision records.
func (s *Saved) Markdown() string {
	d := s.Decision
	p := new(page)
	p.header(d.Title, strconv.FormatInt(d.ID, 10), s.Stamp, [2]string{"Outcome", bold(d.Selected)},
		[2]string{"Discarded", literals(d.Discarded)}, [2]string{"Project", literal(d.Project)},
		[2]string{"Tags", literals(d.Tags)}, [2]string{"Created", literal(d.CreatedAt)})
	p.block("## Rationale")
	p.block("%s was chosen: %s", bold(d.Selected), literal(d.Rationale))
	p.block("## Options")
	headings := []string{"Criterion"}
	for _, o := range d.Options {
		headings = append(headings, literal(o.Name)+":")
		p.block("### %s", literal(o.Name))
		var items []string
		for i, texts := range [][]string{o.Pros, o.Cons, o.Unknowns} {
			for _, text := range texts {
				items = append(items, []string{"Pro: ", "Con: ", "Unknown: "}[i]+literal(text))
			}
		}
		if items != nil {
			p.list(items)
		}
	}
	if len(d.Ratings) == 0 {
		return p.String()
	}
	p.block("## Ratings, from 0 to 5")
	p.table(headings...)
	for _, criterion := range d.Criteria() {
		cells := []string{literal(criterion)}
		for _, o := range d.Options {
			text := "—"
			if rating, ok := d.Ratings[criterion][o.Name]; ok {
				text = matrix.Figure(rating)
			}
			cells = append(cells, text)
		}
		p.row(cells...)
	}
	return p.String()
}
