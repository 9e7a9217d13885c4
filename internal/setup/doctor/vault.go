package doctor

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/interlock/interlock/internal/advice/undo"
	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/internal/vault"
)

// namesShown bounds the paths that are named for each reason.
const namesShown = 5

// Vault checks that copies can be made, and names what in the project has none.
func (d *Doctor) Vault(ctx context.Context, dataDir string) []Check {
	const name = "undo"
	p, err := undo.Find(undo.Options{Gate: d.Gate, DataDir: dataDir, Cwd: d.Installer.Places.Project})
	if err != nil {
		return []Check{{name, Fail, err.Error(), "Set INTERLOCK_HOME"}}
	}
	inv, err := p.Inventory(ctx)
	switch {
	case !inv.Enabled:
		return []Check{{name, Warn, "no copies are made, so no step can be undone", "Take undo.enabled out of the policy"}}
	case err != nil:
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return []Check{{name, Fail, cause, p.Command("vault verify")}}
	}
	if err := vault.Writable(inv.Folder); err != nil {
		return []Check{{name, Fail, "no copies can be made: " + err.Error(), "Mend that, or keep interlock's files elsewhere with INTERLOCK_HOME"}}
	}
	if info, err := os.Stat(inv.Folder); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return []Check{{name, Fail, "other users can look into " + inv.Folder, fmt.Sprintf("chmod 700 %q", inv.Folder)}}
	}

	holds := "this project has " + inv.Holds()
	if !p.Scanned() {
		holds = "this folder is no project, so only the paths that an action names are kept here"
	}
	checks := []Check{{Name: name, Status: OK, Detail: fmt.Sprintf("the vault holds %s of %s; %s", quantity.Bytes(inv.Size), quantity.Bytes(inv.MaxSize), holds)}}
	if inv.Damaged != "" {
		checks = append(checks, Check{name, Warn, "earlier copies were damaged, so their steps cannot be undone", "Delete " + inv.Damaged})
	}
	if inv.Missed != "" {
		checks = append(checks, Check{name, Warn, inv.Missed, "See what it changed with: " + p.Command("changes")})
	}
	for _, reason := range inv.Reasons(namesShown) {
		check := Check{Name: name, Status: OK, Detail: fmt.Sprintf("not covered, since %s: %s", reason.Why, strings.Join(reason.Names, ", "))}
		if !reason.Meant {
			check.Status, check.Fix = Warn, reason.Remedy
		}
		checks = append(checks, check)
	}
	return checks
}
