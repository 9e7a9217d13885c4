package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"time"

	"golang.org/x/mod/semver"

	"github.com/interlock/interlock/internal/host"
)

// versionPatience is how long a host's program may take to say its version.
const versionPatience = 10 * time.Second

// version compares the host's program with the oldest that is known to be safe. It returns
// nothing for a host of which no unsafe version is known.
func version(ctx context.Context, h *host.Host) []Check {
	least := h.Least
	if least.Number == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, versionPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, h.Name, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // an editor's extension or an app puts no program on the PATH
	found := string(regexp.MustCompile(`\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?`).Find(out))

	name, flaw := h.Name+" version", fmt.Sprintf("before %s, %s %s", least.Number, h.Title, least.Flaw)
	switch {
	case found == "":
		return []Check{{name, Warn, fmt.Sprintf("`%s --version` gave none; %s", h.Name, flaw), "Make sure that you have " + least.Number + " or later"}}
	case semver.Compare("v"+found, "v"+least.Number) < 0:
		return []Check{{name, Warn, found + " is too old: " + flaw, "Update " + h.Title + " to " + least.Number + " or later"}}
	}
	return []Check{{Name: name, Status: OK, Detail: found}}
}
