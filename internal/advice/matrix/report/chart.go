package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/text/display"
)

// The chart's layout, in terminal columns.
const (
	pageWidth  = 80
	barWidth   = 30
	rangeWidth = 21
	labelLimit = 24
	cellLimit  = 36
)

type chart struct {
	strings.Builder
	*matrix.Analysis
	paint display.Painter
	label int // width of the column of names
}

// Chart draws an analysis for a terminal: totals and win shares as bars, and
// for each criterion the range of weights in which the winner holds.
func Chart(a *matrix.Analysis, paint display.Painter) string {
	c := &chart{Analysis: a, paint: paint}
	for _, r := range a.Ranking {
		c.fit(r.Option, labelLimit)
	}
	for _, s := range a.Sensitivity {
		c.fit(s.Criterion, labelLimit)
	}
	c.WriteString(paint.Paint(display.Bold, wrap(a.Question, "")) + "\n")
	c.verdict()
	c.totals()
	c.winShares()
	if a.Winner == nil {
		c.tieBreaks()
	} else {
		c.weightRanges()
		c.fragileCells()
	}
	c.heading("Recommendation")
	c.WriteString(wrap(a.Recommendation, "  ") + "\n")
	return c.String()
}

// fit widens the column of names for name, unless that is longer than limit.
func (c *chart) fit(name string, limit int) {
	if w := columns(display.Line(name)); w <= limit {
		c.label = max(c.label, w)
	}
}

func (c *chart) heading(text string) {
	c.WriteString("\n" + c.paint.Paint(display.Bold, text) + "\n")
}

// row writes a name and what follows it. A long name gets a line of its own,
// since clipping could make two names look alike.
func (c *chart) row(name, rest string) {
	name = display.Line(name)
	if columns(name) > c.label {
		c.WriteString("  " + name + "\n")
		name = ""
	}
	c.WriteString(strings.TrimRight("  "+pad(name, c.label)+"  "+rest, " ") + "\n")
}

func (c *chart) verdict() {
	if c.Winner == nil {
		c.WriteString(c.paint.Paint(display.Yellow, wrap("Tie: "+strings.Join(c.Tied, ", "), "")) + "\n")
		return
	}
	verdict := c.paint.Paint(display.Green, "robust")
	if c.Robustness != matrix.Robust {
		verdict = c.paint.Paint(display.Yellow, "FRAGILE")
	}
	fmt.Fprintf(c, "%s wins by %s: %s\n", display.Line(*c.Winner), matrix.Figure(c.Margin), verdict)
}

func (c *chart) bar(share float64, r matrix.Ranked) string {
	eighths := int(math.Round(min(share, 1) * barWidth * 8))
	if share > 0 {
		eighths = max(eighths, 1)
	}
	bar := strings.Repeat("█", eighths/8)
	if eighths%8 > 0 {
		bar += string([]rune("▏▎▍▌▋▊▉")[eighths%8-1])
	}
	color := display.Cyan
	if r.Rank == 1 {
		color = display.Green
	}
	return c.paint.Paint(color, bar) + c.paint.Paint(display.Dim, strings.Repeat("·", barWidth-(eighths+7)/8))
}

func (c *chart) totals() {
	c.heading("Weighted total, out of 10")
	for _, r := range c.Ranking {
		c.row(r.Option, c.bar(r.Total/matrix.MaxScore, r)+"  "+matrix.Figure(r.Total))
	}
}

func (c *chart) winShares() {
	if c.MonteCarlo == nil {
		return
	}
	c.heading(fmt.Sprintf("Wins in %d simulations with weights and scores shaken", c.MonteCarlo.Simulations))
	for _, r := range c.Ranking {
		share := c.MonteCarlo.Options[r.Option].WinProbability
		c.row(r.Option, fmt.Sprintf("%s %6s", c.bar(share, r), matrix.Percent(share)))
	}
}

func (c *chart) weightRanges() {
	c.heading("Weights at which " + display.Line(*c.Winner) + " stays first (● is the weight now)")
	c.row("", c.paint.Paint(display.Dim, "0"+strings.Repeat(" ", rangeWidth-2)+"1  now    holds"))
	for _, s := range c.Sensitivity {
		low, high := 0.0, 1.0
		var successors []string
		if s.Below != nil {
			low, successors = s.Below.FlipWeight, append(successors, "below: "+display.Line(s.Below.NewWinner))
		}
		if s.Above != nil {
			high, successors = s.Above.FlipWeight, append(successors, "above: "+display.Line(s.Above.NewWinner))
		}
		holds, color := "always", display.Green
		if s.Flip != nil {
			holds = matrix.Figure(low) + " to " + matrix.Figure(high)
			if s.Flip.WithinBand {
				holds, color = holds+" !", display.Yellow
			}
		}
		text := fmt.Sprintf("%-6s %s", matrix.Figure(s.Weight), holds)
		line, others := c.span(low, s.Weight, high, color)+"  "+text, strings.Join(successors, ", ")
		if 2+c.label+2+rangeWidth+2+len(text)+2+columns(others) <= pageWidth {
			c.row(s.Criterion, line+"  "+c.paint.Paint(display.Dim, others))
			continue
		}
		c.row(s.Criterion, line)
		for _, successor := range successors {
			c.row("", c.paint.Paint(display.Dim, successor))
		}
	}
	if !c.Checks.Weights.Passed {
		c.WriteString("  ! a change of half the weight, or less, changes the winner\n")
	}
}

// span draws the part from low to high of a scale from 0 to 1, with a dot at now.
func (c *chart) span(low, now, high float64, color display.Color) string {
	cell := func(x float64) int { return int(math.Round(x * (rangeWidth - 1))) }
	dot := cell(now)
	from, to := min(cell(low), dot), max(cell(high), dot)
	return c.paint.Paint(display.Dim, strings.Repeat("·", from)) +
		c.paint.Paint(color, strings.Repeat("━", dot-from)+"●"+strings.Repeat("━", to-dot)) +
		c.paint.Paint(display.Dim, strings.Repeat("·", rangeWidth-1-to))
}

func (c *chart) tieBreaks() {
	c.heading("What would break the tie")
	for _, s := range c.Sensitivity {
		text := "the leaders score alike"
		if s.Decisive {
			t := *s.TieBreak
			text = "more weight: " + strings.Join(t.RaiseFavors, ", ") + "; less: " + strings.Join(t.LowerFavors, ", ")
		}
		c.row(s.Criterion, display.Line(text))
	}
}

func (c *chart) fragileCells() {
	s := c.Brief().ScoreSensitivity
	c.heading(fmt.Sprintf("Scores that could change the winner alone: %d of %d", *s.FlippableCells, s.CellsTotal))
	c.label = 0
	for _, f := range s.MostFragile {
		c.fit(f.String(), cellLimit)
	}
	for _, f := range s.MostFragile {
		text := fmt.Sprintf("is %s; %s %s, %s wins", matrix.Figure(f.CurrentScore), f.Direction, matrix.Figure(f.FlipScore), display.Line(f.NewWinner))
		if f.Within1pt {
			text = c.paint.Paint(display.Yellow, text+" !")
		}
		c.row(f.String(), text)
	}
	if more := *s.FlippableCells - len(s.MostFragile); more > 0 {
		fmt.Fprintf(c, "  and %d more, which --format markdown lists\n", more)
	}
	if !c.Checks.Scores.Passed {
		c.WriteString("  ! a change of one point, or less, changes the winner\n")
	}
}
