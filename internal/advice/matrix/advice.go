package matrix

import (
	"fmt"
	"slices"
	"strings"
)

// advise puts an analysis that has a winner into words.
func (a *Analysis) advise() string {
	winner := *a.Winner
	sentences := []string{fmt.Sprintf("Choose %s (%s weighted) over %s (%s); margin %s.",
		winner, decimal(a.Ranking[0].Total), *a.RunnerUp, decimal(a.Ranking[1].Total), decimal(a.Margin))}
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }

	if p := a.Profiles[winner]; p.Uniform {
		say("It rates %s on every criterion.", Figure(*p.EffectiveScore))
	} else {
		say("It is strongest on %s and weakest on %s.", p.Best.Name, p.Worst.Name)
	}
	if a.Robustness == Robust {
		say("The result is robust: %s.", strings.Join(a.headroom(), "; "))
	} else {
		say("The result is FRAGILE: %s.", strings.Join(a.weakSpots(), "; "))
	}
	if cells := a.ScoreSensitivity.MostFragile; len(cells) > 0 {
		c := cells[0]
		because := ""
		if c.Rationale != "" {
			because = ` ("` + c.Rationale + `")`
		}
		say("The score to check first is %s, now %s%s: %s %s, %s wins.", c.CellRef, Figure(c.CurrentScore), because, c.Direction, Figure(c.FlipScore), c.NewWinner)
	}
	if mc := a.MonteCarlo; mc != nil {
		say("In %d simulations %s won %s and %s %s.", mc.Simulations,
			winner, Percent(mc.Options[winner].WinProbability), *a.RunnerUp, Percent(mc.Options[*a.RunnerUp].WinProbability))
	}
	return strings.Join(sentences, " ")
}

// headroom says how far the inputs of a robust result can move.
func (a *Analysis) headroom() []string {
	clauses := []string{"no single score can change the winner"}
	if cells := a.ScoreSensitivity.MostFragile; len(cells) > 0 {
		clauses[0] = fmt.Sprintf("a score must move by %s points to change the winner", Figure(cells[0].ChangeNeeded))
	}
	for _, s := range a.Sensitivity {
		if s.Flip != nil {
			clauses = append(clauses, s.clause())
		}
	}
	if len(clauses) == 1 {
		clauses = append(clauses, "no single weight can change it")
	}
	return clauses
}

// weakSpots says which checks a fragile result fails.
func (a *Analysis) weakSpots() []string {
	const shown = 3
	var clauses []string
	for _, s := range a.Sensitivity {
		if s.Flip != nil && s.Flip.WithinBand {
			clauses = append(clauses, s.clause())
		}
	}
	if cells := a.Checks.Scores.FailingCells; len(cells) > 0 {
		names := slices.Clone(cells[:min(len(cells), shown)])
		if len(cells) > shown {
			names = append(names, fmt.Sprintf("%d more", len(cells)-shown))
		}
		clauses = append(clauses, "a point or less on "+list(names, "or")+" changes the winner")
	}
	if a.Checks.simulationFailed() {
		clauses = append(clauses, fmt.Sprintf("%s wins only %s of the simulations", *a.Winner, Percent(*a.Checks.MonteCarlo.WinProbability)))
	}
	return clauses
}

func (s WeightSensitivity) clause() string {
	moves := "rises"
	if s.Flip.Direction == "decrease" {
		moves = "falls"
	}
	return fmt.Sprintf("%s takes over if the weight of %s %s from %s to %s",
		s.Flip.NewWinner, s.Criterion, moves, Figure(s.Weight), Figure(s.Flip.FlipWeight))
}

func (a *Analysis) adviseTie() string {
	opening := fmt.Sprintf("No single winner: %s tie at %s.", list(a.Tied, "and"), decimal(a.Ranking[0].Total))
	var clauses []string
	for _, s := range a.Sensitivity {
		if s.Decisive {
			clauses = append(clauses, fmt.Sprintf("more weight on %s favours %s", s.Criterion, list((*s.TieBreak).RaiseFavors, "and")))
		}
	}
	if len(clauses) == 0 {
		return opening + " They score alike on every criterion, so no weight can separate them; add a criterion on which they differ."
	}
	return opening + " Decide what matters most: " + strings.Join(clauses, "; ") + "."
}

// list joins names as a sentence does: "a, b and c".
func list(names []string, conjunction string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
}
