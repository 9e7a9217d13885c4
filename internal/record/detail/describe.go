package detail

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/quantity"
)

// Describe says what a stored action does, unescaped. size is its decision's.
func Describe(a assess.Action, size *assess.Change) string {
	switch {
	case a.Kind == assess.KindShell:
		return a.Command
	case a.Op == assess.OpPatch:
		files := strings.NewReplacer("*** Begin Patch", "", "*** End Patch", "", "*** End of File", "", "*** ", "").Replace(a.Content)
		return "patch " + strings.Join(strings.Fields(files), " ")
	case a.Kind == assess.KindFile:
		return string(a.Op) + " " + strings.TrimPrefix(a.Path, a.Cwd+"/")
	case a.Kind == assess.KindTool:
		return strings.TrimSpace(strings.TrimPrefix(a.Server+"/"+a.Tool, "/") + " " + string(a.Arguments))
	case size != nil:
		return fmt.Sprintf("change of %s, %s", quantity.Count(size.Files, "file"), quantity.Count(size.Lines, "line"))
	}
	return "change " + a.From + string(a.Signals)
}

// IsCanary reports whether a decision was on one of doctor's test payloads, which no agent asked for.
func IsCanary(door, client string) bool { return door == "hook" && client == "doctor" }
