package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/text/display"
)

// Bounds on a diff, so that one large file hides no other and the terminal can scroll back to the start.
const (
	maxLinesOfItem = 200
	maxLinesOfDiff = 1000
	maxDiffWidth   = 400
)

// showLoss prints the work that a request would lose.
func (p *approver) showLoss(ctx context.Context, w gate.Waiting) {
	paint, items := display.PainterFor(p.screen), w.Decision.Losses()
	fmt.Fprint(p.screen, "\nThis work would be lost:\n")
	left := maxLinesOfDiff
	for i, item := range items {
		if left <= 0 {
			fmt.Fprintf(p.screen, "\nand %d more, not shown\n", len(items)-i)
			break
		}
		fmt.Fprintf(p.screen, "\n%s\n", paint.Paint(display.Bold, string(item.Kind)+" "+display.Line(stakeText(item, w.Workspace))))
		left -= 2
		diff, err := p.gate.Diff(ctx, w, item)
		if err != nil {
			fmt.Fprintf(p.screen, "  not shown: %s\n", display.Line(err.Error()))
			continue
		}
		lines := readableLines(diff)
		shown := lines[:min(len(lines), maxLinesOfItem)]
		for _, line := range shown {
			fmt.Fprintln(p.screen, paintDiffLine(paint, line))
		}
		if more := len(lines) - len(shown); more > 0 {
			fmt.Fprintf(p.screen, "  and %s\n", counted(more, "more line", "more lines"))
		}
		left -= len(shown)
	}
	fmt.Fprintf(p.screen, "\nRequest %s: %s\n", requestID(w), display.Clip(display.Line(actionText(w)), listWidth))
}

// readableLines leaves out the lines that only git needs.
func readableLines(diff string) (lines []string) {
	for line := range strings.Lines(diff) {
		if !strings.HasPrefix(line, "diff --git ") && !strings.HasPrefix(line, "index ") && !strings.HasPrefix(line, "new file mode ") {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}

func paintDiffLine(paint display.Painter, line string) string {
	text := display.Clip(display.Block(line, "  "), maxDiffWidth)
	switch {
	case strings.HasPrefix(line, "+"):
		return paint.Paint(display.Green, text)
	case strings.HasPrefix(line, "-"):
		return paint.Paint(display.Red, text)
	}
	return text
}
