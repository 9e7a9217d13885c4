package cli

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/policy"
)

func printSummary(cmd *cobra.Command, s *store.Store, q audit.Query, asJSON bool) error {
	tallies, err := audit.Summarize(cmd.Context(), s, q)
	if err != nil {
		return err
	}
	w := cmd.OutOrStdout()
	if asJSON {
		for _, t := range tallies {
			line := struct {
				audit.Tally
				Allow string `json:"allow,omitempty"`
			}{t, quietingLines(t.Quiet)}
			if err := printJSONLine(w, line); err != nil {
				return err
			}
		}
		return nil
	}
	if len(tallies) == 0 {
		fmt.Fprintln(w, "no rule has interrupted anything")
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RULE\tSTOPS\tAPPROVED\tBY CALLER\tREFUSED\tUNANSWERED\tBLOCKED")
	var quiet strings.Builder
	for _, t := range tallies {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\n", display.Line(t.Rule), t.Stops, t.Approved, t.ByCaller, t.Refused, t.Unanswered, t.Blocked)
		quiet.WriteString(quietingLines(t.Quiet))
	}
	if err := table.Flush(); err != nil || quiet.Len() == 0 {
		return err
	}
	fmt.Fprintf(w, "\nYou approved these every time. To stop being asked, whatever is at stake, add to your policy file:\n\nallow:\n%s", &quiet)
	return nil
}

// quietingLines returns an item of a policy's allow list. Go's quoting of valid
// text is also YAML's, and leaves no control character for a terminal to act on.
func quietingLines(a *policy.Allow) string {
	if a == nil {
		return ""
	}
	lines := fmt.Sprintf("  - rules: [%s]\n", strconv.Quote(a.Rules[0]))
	for _, field := range [][2]string{{"exactly", a.Exactly}, {"path", a.Path}, {"server", a.Server}, {"tool", a.Tool}, {"project", a.Project}} {
		if field[1] != "" {
			lines += fmt.Sprintf("    %s: %s\n", field[0], strconv.Quote(field[1]))
		}
	}
	return lines
}
