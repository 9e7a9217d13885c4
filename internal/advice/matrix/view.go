package matrix

import "slices"

// A View is a decision laid out as a table, complete or not.
type View struct {
	DecisionID   string                          `json:"decision_id"`
	Question     string                          `json:"question"`
	Status       string                          `json:"status"`
	Criteria     []Criterion                     `json:"criteria"`
	Matrix       map[string]map[string]*CellView `json:"matrix"` // by option, then criterion; nil if empty
	Totals       map[string]float64              `json:"totals"`
	TotalsNote   string                          `json:"totals_note"`
	MissingCells []CellRef                       `json:"missing_cells"`
}

// A CellView is a cell and what it adds to its option's total.
type CellView struct {
	Score          float64 `json:"score"`
	EffectiveScore float64 `json:"effective_score"`
	WeightedScore  float64 `json:"weighted_score"`
	Rationale      string  `json:"rationale"`
}

// CriteriaView returns the criteria with their weights rounded for display.
func (d *Decision) CriteriaView() []Criterion {
	view := slices.Clone(d.Criteria)
	for j := range view {
		view[j].Weight = round4(view[j].Weight)
	}
	return view
}

// View lays the decision out.
func (d *Decision) View() *View {
	v := &View{
		DecisionID: d.ID, Question: d.Question, Status: d.Status(), Criteria: d.CriteriaView(),
		Matrix: map[string]map[string]*CellView{}, Totals: map[string]float64{}, MissingCells: d.Missing(),
		TotalsNote: "Every cell is scored, so these are the full weighted totals.",
	}
	if len(v.MissingCells) > 0 {
		v.TotalsNote = "These totals are partial: they leave out the empty cells, so do not compare them yet."
	}
	for _, option := range d.Options {
		row := map[string]*CellView{}
		for _, c := range d.Criteria {
			row[c.Name] = nil
			if cell, ok := d.Scores[option][c.Name]; ok {
				e := c.effective(cell.Score)
				row[c.Name] = &CellView{cell.Score, round4(e), round4(c.Weight * e), cell.Rationale}
			}
		}
		v.Matrix[option], v.Totals[option] = row, round4(d.total(option))
	}
	return v
}
