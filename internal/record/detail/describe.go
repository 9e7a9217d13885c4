package detail

import (
	"fmt"
	"slices"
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

// Folder says where an action runs, to follow "in".
func Folder(a assess.Action) string {
	if len(a.Folders) < 2 {
		return a.Cwd
	}
	folders := slices.Clone(a.Folders)
	if i := slices.Index(folders, assess.Anywhere); i >= 0 {
		folders[i] = "a folder that interlock cannot work out"
	}
	return strings.Join(folders, ", or in ")
}
