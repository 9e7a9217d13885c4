package assess

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/text/canon"
)

// maxActionBytes bounds the text of one action.
const maxActionBytes = 8 << 20

// maxFolders bounds an action's Folders, and its Roots.
const maxFolders = 1000

// ParseAction reads and validates an action. It refuses JSON that two parsers
// could read differently, unknown fields, and input over 8 MiB or nested deeper
// than 200.
func ParseAction(data []byte) (Action, error) {
	var a Action
	if err := canon.Decode(data, &a); err != nil {
		return Action{}, err
	}
	return a, a.Validate()
}

// Validate reports what is missing from a, malformed in it, or beyond a limit.
func (a Action) Validate() error {
	size := len(a.Command) + len(a.Path) + len(a.Content) + len(a.Arguments) + len(a.Signals) + len(a.Diff)
	for _, e := range a.Edits {
		size += len(e.Old) + len(e.New)
	}
	if size > maxActionBytes {
		return canon.SizeError(maxActionBytes)
	}
	if a.Cwd != "" && !pathset.IsAbs(world.Slashed(a.Cwd)) {
		return fmt.Errorf(`"cwd" must be an absolute path, not %q`, a.Cwd)
	}
	if len(a.Folders) > maxFolders || len(a.Roots) > maxFolders {
		return fmt.Errorf(`"folders" and "roots" may each list at most %d`, maxFolders)
	}
	for _, folder := range slices.Concat(a.Folders, a.Roots) {
		if folder != Anywhere && !pathset.IsAbs(world.Slashed(folder)) {
			return fmt.Errorf(`"folders" and "roots" must list absolute paths, not %q`, folder)
		}
	}
	if err := oneOf("kind", a.Kind, KindShell, KindFile, KindTool, KindChange); err != nil {
		return err
	}
	// A field of another kind would go unjudged.
	for _, f := range [...]struct {
		name  string
		given bool
		kind  Kind
	}{
		{"command", a.Command != "", KindShell}, {"path", a.Path != "", KindFile}, {"content", a.Content != "", KindFile},
		{"tool", a.Tool != "", KindTool}, {"arguments", a.Arguments != nil, KindTool},
		{"diff", a.Diff != "", KindChange}, {"from", a.From != "", KindChange},
	} {
		if f.given && a.Kind != f.kind {
			return fmt.Errorf("%q belongs to a %s action, not to a %s action", f.name, f.kind, a.Kind)
		}
	}
	if a.Kind == KindChange || a.Signals != nil {
		if err := validateChange(a); err != nil {
			return err
		}
	}
	switch a.Kind {
	case KindShell:
		if strings.TrimSpace(a.Command) == "" {
			return errors.New(`a shell action needs a "command"`)
		}
		if a.Shell != "" {
			return oneOf("shell", a.Shell, "bash", "zsh", "powershell", "cmd")
		}
	case KindFile:
		if a.Path == "" && a.Op != OpPatch {
			return errors.New(`a file action needs a "path"`)
		}
		return oneOf("op", a.Op, OpRead, OpWrite, OpEdit, OpDelete, OpPatch)
	case KindTool:
		return a.validateTool()
	}
	return nil
}

func (a Action) validateTool() error {
	if a.Tool == "" {
		return errors.New(`a tool action needs a "tool"`)
	}
	if len(bytes.TrimSpace(a.Arguments)) == 0 {
		return nil
	}
	if err := canon.Check(a.Arguments); err != nil {
		return fmt.Errorf(`"arguments": %w`, err)
	}
	return nil
}

func oneOf[S ~string](field string, value S, valid ...S) error {
	if slices.Contains(valid, value) {
		return nil
	}
	return fmt.Errorf("%q must be one of %q, not %q", field, slices.Clone(valid), value)
}
