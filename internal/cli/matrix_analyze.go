package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/advice/matrix/lab"
	"github.com/interlock/interlock/internal/advice/matrix/matrixfile"
	"github.com/interlock/interlock/internal/advice/matrix/report"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/display"
)

// analysisFlags are the flags of the commands that analyze a matrix.
type analysisFlags struct {
	recordOutput
	settings matrix.Settings
}

func (f *analysisFlags) addFlags(cmd *cobra.Command) {
	f.recordOutput.addFlags(cmd, "text")
	s := &f.settings
	*s = matrix.DefaultSettings()
	cmd.Flags().IntVar(&s.Simulations, "simulations", s.Simulations, "Monte Carlo runs; 0 skips them")
	cmd.Flags().StringVar((*string)(&s.Seed), "seed", string(s.Seed), "`integer` that seeds the runs")
	cmd.Flags().Float64Var(&s.ScoreNoise, "score-noise", s.ScoreNoise, "most that a run moves each score")
	cmd.Flags().Float64Var(&s.WeightConcentration, "weight-concentration", s.WeightConcentration, "higher varies the weights less")
}

func (f *analysisFlags) analyze(cmd *cobra.Command, d *matrix.Decision) (*report.Record, error) {
	analysis, err := matrix.Analyze(cmd.Context(), d, f.settings)
	if err != nil {
		return nil, usagef("%w", err)
	}
	return &report.Record{Stamp: lab.Stamp(nil), Decision: d, Analysis: analysis}, nil
}

// show writes an analysis. As JSON it is the result of the analyze tool.
func (f *analysisFlags) show(cmd *cobra.Command, a *matrix.Analysis, doc lab.Document) error {
	switch f.format {
	case "json":
		text, err := canon.Indented(a.Brief())
		if err != nil {
			return err
		}
		return f.emit(cmd, text)
	case "text":
		doc = &report.Record{Analysis: a}
	}
	return f.write(cmd, doc)
}

func matrixDemo() *cobra.Command {
	var flags analysisFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Analyze a worked example; nothing is stored",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := matrix.Demo()
			d.ID = "dec-0000"
			r, err := flags.analyze(cmd, d)
			if err != nil {
				return err
			}
			d.Analyzed = true
			return flags.show(cmd, r.Analysis, r)
		},
	}
	flags.addFlags(cmd)
	return cmd
}

func matrixAnalyze(a *app) *cobra.Command {
	var flags analysisFlags
	var save bool
	cmd := &cobra.Command{
		Use:   "analyze FILE",
		Short: "Analyze a matrix typed as YAML or saved from a spreadsheet as CSV",
		Long: `Analyze a matrix typed as YAML or saved from a spreadsheet as CSV. FILE may be "-".
Weights are relative, and scores run from 0 to 10. Nothing is stored without --save.

  question: Which queue?                        Which queue?
  criteria:                                     criterion,weight,better,Redis,SQS
    durability: 3                               durability,3,higher,4,9
    cost: {weight: 2, better: lower}            cost,2,lower,2,5
  options:
    Redis: {durability: 4, cost: 2}
    SQS:
      durability: {score: 9, why: Replicated}
      cost: 5`,
		Args: oneArgument("a YAML or CSV file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.replaces(args[0]) {
				return usagef("--output would write over the matrix in %s: name another file", args[0])
			}
			d, err := readMatrix(cmd, args[0])
			if err != nil {
				return err
			}
			r, err := flags.analyze(cmd, d)
			if err != nil {
				return err
			}
			if !save {
				return flags.show(cmd, r.Analysis, r)
			}
			return a.withLab(cmd, nil, func(ctx context.Context, l lab.Lab) error {
				citation, err := l.Keep(ctx, d, r.Analysis)
				if err != nil {
					return err
				}
				fmt.Fprintf(cmd.ErrOrStderr(), "Saved as %s, ledger entry %d.\n", d.ID, citation.Entry)
				doc, err := l.Export(ctx, d.ID)
				if err != nil {
					return err
				}
				return flags.show(cmd, r.Analysis, doc)
			})
		},
	}
	flags.addFlags(cmd)
	cmd.Flags().BoolVar(&save, "save", false, "store the matrix, put its hash in the ledger and let recall find it")
	return cmd
}

func readMatrix(cmd *cobra.Command, name string) (*matrix.Decision, error) {
	data, err := readMatrixFile(cmd, name)
	if err != nil {
		return nil, err
	}
	name = inputName(name)
	d, notes, err := matrixfile.Read(name, data)
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), display.Line(name+": "+note))
	}
	if err == nil {
		d, err = lab.Masked(d)
	}
	if err != nil {
		return nil, usagef("%s: %w", name, err)
	}
	return d, nil
}
