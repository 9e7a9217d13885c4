package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/text/display"
)

// explainedLines bounds each list of an explanation; --json has them whole.
const explainedLines = 40

// printExplanation shows the way from an action to its verdict: what it would
// do, what the gate saw, and the rules that matched.
func printExplanation(w io.Writer, d assess.Decision, facts assess.Facts) {
	short := func(path string) string {
		if rest, ok := pathset.Under(facts.Env.Workspace, path); ok {
			return cmp.Or(rest, ".")
		}
		return path
	}
	var effects, seen, rules []string
	for _, e := range d.Effects {
		line := fmt.Sprintf("%-11s %s", e.Kind, short(e.Target))
		if len(e.Traits) > 0 {
			line += fmt.Sprintf("  %v", e.Traits)
		}
		effects = append(effects, line)
	}
	for _, f := range facts.Found {
		question := strings.Join(append([]string{short(f.Need.Path), f.Need.Ref}, f.Need.Args...), " ")
		seen = append(seen, fmt.Sprintf("%-11s %s: %s", f.Need.Kind, strings.Join(strings.Fields(question), " "), factAnswer(f)))
		for _, item := range f.Items {
			line := fmt.Sprintf("  %-11s %s", item.Kind, short(item.Name))
			if item.Added+item.Removed > 0 {
				line += fmt.Sprintf(" (+%d -%d)", item.Added, item.Removed)
			}
			seen = append(seen, line)
		}
	}
	for _, r := range d.Reasons {
		rules = append(rules, fmt.Sprintf("%s: %s", r.Rule, r.Verdict))
	}
	for _, r := range d.Waived {
		rules = append(rules, fmt.Sprintf("%s: set aside by an allow entry (%s)", r.Rule, r.Message))
	}

	paint := display.PainterFor(w)
	section := func(title string, lines []string, ifEmpty string) {
		fmt.Fprintln(w, paint.Paint(display.Bold, title))
		if len(lines) == 0 {
			lines = []string{ifEmpty}
		} else if more := len(lines) - explainedLines; more > 1 {
			lines = append(lines[:explainedLines], fmt.Sprintf("and %d more (see --json)", more))
		}
		for _, line := range lines {
			fmt.Fprintln(w, "  "+display.Line(strings.TrimRight(line, " ")))
		}
	}
	fmt.Fprintln(w)
	section("workspace", []string{facts.Env.Workspace}, "")
	section("effects", effects, "none that the gate knows of")
	section("facts", seen, "none were needed")
	section("rules", rules, "none matched")
}

func factAnswer(f assess.Fact) string {
	switch {
	case f.Failed != "":
		return "not known (" + f.Failed + ")"
	case f.Missing:
		return "not there"
	case f.Repository != nil:
		return "on " + cmp.Or(f.Repository.Branch, "a detached head")
	case f.Need.Kind == assess.NeedUndo:
		return "would touch " + counted(len(f.Matches)+len(f.Items), "file or ref", "files and refs")
	case len(f.Items) > 0:
		return fmt.Sprintf("%d kept nowhere else", len(f.Items))
	case f.Need.Kind == assess.NeedArchive:
		return "would replace " + counted(len(f.Matches), "file", "files")
	case f.Need.Kind == assess.NeedStat && f.Dir:
		return "a folder"
	case f.Need.Kind == assess.NeedStat, f.Need.Kind == assess.NeedText, f.Need.Kind == assess.NeedChange:
		return fmt.Sprintf("%d bytes", f.Size)
	}
	return "nothing to lose"
}
