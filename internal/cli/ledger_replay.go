package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
)

func replayCommand(a *app) *cobra.Command {
	var filter logFilter
	var all bool
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Assess every recorded decision again, and report any difference",
		Long: `replay runs each recorded action, with its recorded facts and policy, through the assessment
again. It looks at no file and runs nothing. It fails only on a difference that neither another
engine version nor masked or erased detail explains.`,
		Example: `  interlock ledger replay
  interlock ledger replay --since 7d --all`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			q, err := filter.query()
			if err != nil {
				return err
			}
			w := cmd.OutOrStdout()
			names := [...]string{
				audit.Same: "the same", audit.Erased: "not replayed: detail erased", audit.Abridged: "not replayed: too many facts to store",
				audit.OtherEngine: "different: another engine version", audit.Masked: "different: masked detail", audit.Unexplained: "different: UNEXPLAINED",
			}
			var counts [len(names)]int
			total := 0
			err = a.withLedger(cmd, func(s *store.Store) error {
				return audit.Replay(cmd.Context(), s, q, func(story audit.Story, again assess.Decision, likeness audit.Likeness) error {
					counts[likeness]++
					total++
					if likeness == audit.Unexplained || all && likeness > audit.Abridged {
						fmt.Fprintf(w, "entry %d  %s\n  %s: was %s, now %s\n", story.Seq, display.Clip(describeStory(story), 100), names[likeness],
							verdictWithRules(story.Verdict, story.Rules), verdictWithRules(string(again.Verdict), detail.Rules(again)))
					}
					return nil
				})
			})
			if err != nil {
				return err
			}
			fmt.Fprintln(w, counted(total, "decision", "decisions"))
			for likeness, n := range counts {
				if n > 0 {
					fmt.Fprintf(w, "%7d  %s\n", n, names[likeness])
				}
			}
			if n := counts[audit.Unexplained]; n > 0 {
				return fmt.Errorf("replay FAILED: %s not what the recorded inputs give", counted(n, "decision is", "decisions are"))
			}
			return nil
		},
	}
	filter.addFlags(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "also list the differences that are explained")
	return cmd
}

func verdictWithRules(verdict string, rules []string) string {
	switch {
	case verdict == "":
		return "not assessable"
	case len(rules) > 0:
		verdict += " (" + strings.Join(rules, ", ") + ")"
	}
	return display.Line(verdict)
}
