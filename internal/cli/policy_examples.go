package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/policyfile/policytest"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/policy"
)

func policyTestCommand(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "test [FILE]",
		Short: "Run the examples of your rules",
		Long: `Judges each rule's examples; none is ever executed. A stop example must meet its own
rule, and an allow example must be ALLOW.

They are judged in a throwaway project at /home/dev/project, on branch main, with an
edit in src/app.js, an untracked notes.txt, an ignored .env, a stash and an unmerged
branch called feature.`,
		Example: "  interlock policy test\n  interlock policy test --all draft.yaml",
		Args:    optionalArgument("a policy file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.chosenPolicy(cmd, args)
			if err != nil {
				return err
			}
			suite, err := policytest.NewSuite(p)
			if err != nil {
				return err
			}
			rules := slices.DeleteFunc(slices.Clone(suite.Rules()), func(r *policy.Rule) bool { return !all && builtIn(r) })
			if len(rules) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "The policy adds no rules. --all runs the examples of the built-in ones.")
				return nil
			}
			return runExamples(cmd, suite, rules)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "also run the built-in rules' examples, to see what your policy changes")
	return cmd
}

func builtIn(rule *policy.Rule) bool {
	return slices.ContainsFunc(policy.Packs(), func(pack policy.File) bool {
		return slices.ContainsFunc(pack.Rules, func(r policy.Rule) bool { return r.ID == rule.ID })
	})
}

func runExamples(cmd *cobra.Command, suite *policytest.Suite, rules []*policy.Rule) error {
	dir, err := os.MkdirTemp("", "interlock-sample-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	sample, err := policytest.NewSample(cmd.Context(), dir)
	if err != nil {
		return err
	}
	out, passed, failed := cmd.OutOrStdout(), 0, 0
	for _, rule := range rules {
		if len(rule.Examples.Stop) == 0 {
			fmt.Fprintf(out, "untested  %s has no stop example\n", display.Line(rule.ID))
		}
		for _, r := range suite.Run(cmd.Context(), sample, rule) {
			if r.Failure == "" {
				passed++
				continue
			}
			failed++
			fmt.Fprintf(out, "%s  %s: %s\n  %s\n", display.PainterFor(out).Paint(display.Red, "FAIL"),
				display.Line(r.Rule), display.Line(r.Example), display.Line(r.Failure))
		}
	}
	fmt.Fprintf(out, "%d passed, %d failed\n", passed, failed)
	if failed > 0 {
		return exitWith(exitFailure)
	}
	return nil
}
