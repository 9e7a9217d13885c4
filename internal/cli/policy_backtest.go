package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/policy"
)

func backtestCommand(a *app) *cobra.Command {
	var filter logFilter
	cmd := &cobra.Command{
		Use:   "backtest FILE",
		Short: "Show what a proposed policy would have changed in your history",
		Long: `backtest assesses your recorded decisions with FILE in place of your own policy file. A file
named .interlock.yaml stands in for its folder's instead, as if trusted. Nothing is changed or recorded.`,
		Example: `  interlock policy backtest stricter.yaml
  interlock policy backtest --since 30d .interlock.yaml`,
		Args: oneArgument("the policy file to try"),
		RunE: func(cmd *cobra.Command, args []string) error {
			proposal, err := readLayer(cmd, args[0])
			if err != nil {
				return err
			}
			if isProjectPolicy(args[0]) {
				proposal.Repository, proposal.Trusted = true, true
				if filter.workspace == "" {
					filter.workspace = filepath.Dir(args[0])
				}
			}
			if _, err := policy.Load(proposal); err != nil {
				return usagef("%w", err)
			}
			q, err := filter.query()
			if err != nil {
				return err
			}
			return backtest(a, cmd, q, proposal)
		},
	}
	filter.addFlags(cmd)
	return cmd
}

func backtest(a *app, cmd *cobra.Command, q audit.Query, proposal policy.Layer) error {
	w := cmd.OutOrStdout()
	var tried, stricter, milder int
	gaps := gapList{actions: map[string]int{}}
	err := a.withLedger(cmd, func(s *store.Store) error {
		return audit.Backtest(cmd.Context(), s, q, proposal, unchangedText(cmd.Context()), func(t audit.Trial) error {
			if t.Gap != audit.NoGap && t.Before.Verdict == t.After.Verdict {
				gaps.add(t)
				return nil
			}
			switch tried++; {
			case t.Before.Verdict == t.After.Verdict:
				return nil
			case t.After.Verdict == assess.Allow || t.Before.Verdict == assess.Block:
				milder++
			default:
				stricter++
			}
			caveat := ""
			if t.Unsure {
				caveat = ", at worst: it needs facts that were not recorded"
			}
			fmt.Fprintf(w, "entry %d  %s\n  %s -> %s%s\n", t.Seq, display.Clip(describeStory(t.Story), 100),
				verdictWithRules(string(t.Before.Verdict), detail.Rules(t.Before)), verdictWithRules(string(t.After.Verdict), detail.Rules(t.After)), caveat)
			return nil
		})
	})
	if err != nil && !store.Is(err, store.Absent) {
		return err
	}
	fmt.Fprintf(w, "%s: %d stricter, %d milder, %d unchanged\n", counted(tried, "decision", "decisions"), stricter, milder, tried-stricter-milder)
	gaps.print(w)
	return nil
}

// unchangedText reads a script from where it was, if it still has the recorded digest.
func unchangedText(ctx context.Context) audit.TextSource {
	read := map[string]assess.Fact{}
	return func(env assess.Env, p *policy.Policy, was assess.Fact) (string, bool) {
		is, found := read[was.Need.Path]
		if !found {
			is = facts.Look(ctx, env, p, []assess.Need{was.Need})[0]
			read[was.Need.Path] = is
		}
		if is.Failed != "" || is.Digest != was.Digest {
			return "", false
		}
		return is.Text, true
	}
}

// A gapList holds the decisions of which a backtest cannot say that they are unchanged.
type gapList struct {
	counts  [audit.Clash + 1]int
	actions map[string]int // those whose text is gone, and how often each came
}

func (g *gapList) add(t audit.Trial) {
	if g.counts[t.Gap]++; t.Gap == audit.TextGone {
		g.actions[display.Clip(describeStory(t.Story), 100)]++
	}
}

func (g *gapList) print(w io.Writer) {
	if n := g.counts[audit.TextGone]; n > 0 {
		fmt.Fprintf(w, "%d more could be tried only in part: a script has changed since, or content was not stored\n", n)
	}
	for _, action := range slices.Sorted(maps.Keys(g.actions)) {
		fmt.Fprintf(w, "%7d  %s\n", g.actions[action], action)
	}
	if n := g.counts[audit.DetailGone]; n > 0 {
		fmt.Fprintf(w, "%d more could not be tried: their detail is erased or incomplete\n", n)
	}
	if n := g.counts[audit.Clash]; n > 0 {
		fmt.Fprintf(w, "%d more could not be tried: this file clashes with the other policy file of their day\n", n)
	}
}
