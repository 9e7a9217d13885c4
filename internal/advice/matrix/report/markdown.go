package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/text/display"
)

// A page is a Markdown document under construction. Its methods take Markdown:
// whatever a user wrote goes through literal first.
type page struct{ strings.Builder }

// block starts a new paragraph, heading or list.
func (p *page) block(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	p.line(format, args...)
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// table starts a table. A heading that ends in ":" aligns its column right.
func (p *page) table(headings ...string) {
	titles, rules := slices.Clone(headings), make([]string, len(headings))
	for i, heading := range headings {
		rules[i] = "---"
		if title, right := strings.CutSuffix(heading, ":"); right {
			titles[i], rules[i] = title, "---:"
		}
	}
	p.WriteByte('\n')
	p.row(titles...)
	p.row(rules...)
}

func (p *page) row(cells ...string) { p.line("| %s |", strings.Join(cells, " | ")) }

func (p *page) list(items []string) {
	p.block("- %s", strings.Join(items, "\n- "))
}

// special matches what display.Markdown alone would spoil: a web address, which
// GitHub links with any escapes left in, and the joiners of emoji and Persian.
var special = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`https?://[\w.~:/?#@!$&+=%-]*[\w/]|://|(?i:www\.)|[\x{200c}\x{200d}]`)
})

// literal returns Markdown that shows s as written, on one line.
func literal(s string) string {
	words := strings.Fields(s)
	for i, word := range words {
		var b strings.Builder
		done := 0
		for _, at := range special().FindAllStringIndex(word, -1) {
			b.WriteString(display.Markdown(word[done:at[0]]))
			if found := word[at[0]:at[1]]; strings.HasPrefix(found, "http") {
				b.WriteString("<" + found + ">")
			} else {
				b.WriteString(strings.ReplaceAll(strings.ReplaceAll(found, ":", `\:`), ".", `\.`))
			}
			done = at[1]
		}
		words[i] = b.String() + display.Markdown(word[done:])
	}
	return strings.Join(words, " ")
}

func literals(names []string) string { return literal(strings.Join(names, ", ")) }

func bold(s string) string { return "**" + literal(s) + "**" }

// Markdown writes the record as a page for a folder of decision records.
func (r *Record) Markdown() string {
	d, a := r.Decision, r.Analysis
	p := new(page)
	outcome := fmt.Sprintf("Undecided: %d of %d cells scored", d.CellsScored(), d.CellsTotal())
	if a != nil {
		outcome = "Tie: " + literals(a.Tied)
		if a.Winner != nil {
			outcome = fmt.Sprintf("%s, by a margin of %s (%s)", bold(*a.Winner), matrix.Figure(a.Margin), a.Robustness)
		}
	}
	p.header(d.Question, d.ID, r.Stamp, [2]string{"Outcome", outcome},
		[2]string{"Created", literal(d.CreatedAt)}, [2]string{"Last updated", literal(d.UpdatedAt)})
	p.criteria(d)
	p.scores(d)
	p.rationales(d)
	if a == nil {
		p.block("## Analysis")
		p.block("There is none yet, because the matrix is incomplete. Score the empty cells, then analyze it.")
		return p.String()
	}
	p.ranking(a)
	p.block("## Recommendation")
	p.block("> %s", literal(a.Recommendation))
	p.robustness(a)
	p.weightSensitivity(a)
	p.scoreSensitivity(a)
	p.monteCarlo(a)
	return p.String()
}

func (p *page) criteria(d *matrix.Decision) {
	p.block("## Criteria")
	p.table("Criterion", "Weight:", "Direction")
	for _, c := range d.Criteria {
		direction := "higher is better"
		if !c.HigherIsBetter {
			direction = "lower is better"
		}
		p.row(literal(c.Name), fmt.Sprintf("%s (%s)", matrix.Figure(c.Weight), matrix.Percent(c.Weight)), direction)
	}
}

func (p *page) scores(d *matrix.Decision) {
	view := d.View()
	p.block("## Scores")
	p.block("Scores run from 0 to 10. Where lower is better, the total counts 10 minus the score.")
	headings := []string{"Option"}
	for _, c := range d.Criteria {
		headings = append(headings, literal(c.Name)+":")
	}
	p.table(append(headings, "Total:")...)
	for _, option := range d.Options {
		cells := []string{literal(option)}
		for _, c := range d.Criteria {
			text := "—"
			if cell, ok := d.Scores[option][c.Name]; ok {
				text = matrix.Figure(cell.Score)
			}
			cells = append(cells, text)
		}
		p.row(append(cells, bold(matrix.Figure(view.Totals[option])))...)
	}
	if len(view.MissingCells) > 0 {
		var names []string
		for _, at := range view.MissingCells {
			names = append(names, at.String())
		}
		p.block("The totals are partial. Still to score: %s.", literals(names))
	}
}

func (p *page) rationales(d *matrix.Decision) {
	p.block("## Rationales")
	for _, option := range d.Options {
		var items []string
		for _, c := range d.Criteria {
			text := "not scored"
			if cell, ok := d.Scores[option][c.Name]; ok {
				text = matrix.Figure(cell.Score) + "/10"
				if cell.Rationale != "" {
					text += ". " + literal(cell.Rationale)
				}
			}
			items = append(items, bold(c.Name)+": "+text)
		}
		p.block("### %s", literal(option))
		p.list(items)
	}
}

func (p *page) ranking(a *matrix.Analysis) {
	p.block("## Ranking\n")
	for i, r := range a.Ranking {
		// Markdown renumbers a list, so a shared rank is spelled out.
		shared := ""
		if r.Rank != i+1 || i+1 < len(a.Ranking) && a.Ranking[i+1].Rank == r.Rank {
			shared = fmt.Sprintf(" (tied for rank %d)", r.Rank)
		}
		p.line("%d. %s: %s%s", i+1, bold(r.Option), matrix.Figure(r.Total), shared)
	}
	p.block("Margin: %s", matrix.Figure(a.Margin))
}

func (p *page) robustness(a *matrix.Analysis) {
	p.block("## Robustness")
	p.block("Verdict: %s", bold(a.Robustness))
	c := a.Checks
	if c == nil {
		p.block("The checks need a single winner, so all are skipped.")
		return
	}
	result := func(passed bool, what string) string {
		if passed {
			return "pass"
		}
		return "**FAIL**: " + what
	}
	simulation := "skipped"
	if c.MonteCarlo.Passed != nil {
		simulation = result(*c.MonteCarlo.Passed, "only "+matrix.Percent(*c.MonteCarlo.WinProbability))
	}
	p.table("Check", "Rule", "Result")
	p.row("Weights", c.Weights.Rule, result(c.Weights.Passed, literals(c.Weights.FailingCriteria)))
	p.row("Scores", c.Scores.Rule, result(c.Scores.Passed, literals(c.Scores.FailingCells)))
	p.row("Monte Carlo", c.MonteCarlo.Rule, simulation)
}

func (p *page) weightSensitivity(a *matrix.Analysis) {
	p.block("### Weight sensitivity")
	if a.Winner == nil {
		p.table("Criterion", "Weight:", "Raising it favours", "Lowering it favours")
		for _, s := range a.Sensitivity {
			raise, lower := "nobody", "nobody"
			if s.Decisive {
				raise, lower = literals((*s.TieBreak).RaiseFavors), literals((*s.TieBreak).LowerFavors)
			}
			p.row(literal(s.Criterion), matrix.Figure(s.Weight), raise, lower)
		}
		return
	}
	p.table("Criterion", "Weight:", "Flips at:", "Direction", "New winner", "Within ±50%")
	for _, s := range a.Sensitivity {
		flip := []string{"never", "—", "—", "no"}
		if f := s.Flip; f != nil {
			flip = []string{matrix.Figure(f.FlipWeight), f.Direction, literal(f.NewWinner), "no"}
			if f.WithinBand {
				flip[3] = "**yes**"
			}
		}
		p.row(append([]string{literal(s.Criterion), matrix.Figure(s.Weight)}, flip...)...)
	}
}

func (p *page) scoreSensitivity(a *matrix.Analysis) {
	s := a.ScoreSensitivity
	p.block("### Score sensitivity")
	switch {
	case s.Note != "":
		p.block("%s", s.Note)
	case len(s.MostFragile) == 0:
		p.block("No single score can change the winner.")
	default:
		p.block("%d of the %d scores could change the winner alone.", len(s.MostFragile), s.CellsTotal)
		p.table("Cell", "Score:", "Flips", "Change:", "New winner", "Rationale")
		for _, f := range s.MostFragile {
			p.row(literal(f.String()), matrix.Figure(f.CurrentScore), f.Direction+" "+matrix.Figure(f.FlipScore),
				matrix.Figure(f.ChangeNeeded), literal(f.NewWinner), literal(f.Rationale))
		}
	}
}

func (p *page) monteCarlo(a *matrix.Analysis) {
	p.block("### Monte Carlo")
	mc := a.MonteCarlo
	if mc == nil {
		p.block("The simulation was skipped.")
		return
	}
	p.block("%d simulations with seed %s, score noise ±%s and weight concentration %s.",
		mc.Simulations, mc.Seed, matrix.Figure(mc.ScoreNoise), matrix.Figure(mc.WeightConcentration))
	p.table("Option", "Wins:", "Expected rank:", "Total, 5th to 95th percentile:")
	for _, r := range a.Ranking {
		o := mc.Options[r.Option]
		p.row(literal(r.Option), matrix.Percent(o.WinProbability), matrix.Figure(o.ExpectedRank),
			fmt.Sprintf("%.2f to %.2f", o.TotalP05, o.TotalP95))
	}
}
