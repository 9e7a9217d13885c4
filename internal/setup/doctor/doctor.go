// Package doctor finds out whether the gate is really in force, and says how to mend what is not.
//
// It changes no setting. Its canaries are payloads for the hook to judge: the commands in them
// are never run. Nor does it run a hook command from a project's settings, which anyone may have
// written, unless that is exactly what install would write.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/policyfile"
	"github.com/interlock/interlock/internal/setup/install"
	"github.com/interlock/interlock/internal/store"
)

// A Status is how a check came out.
type Status string

// The statuses. Only Fail makes doctor fail.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// A Check is one finding. Unless it is OK, it has a Fix.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// A Doctor examines one user's set-up, as seen from one project.
type Doctor struct {
	Gate  *gate.Gate
	Store store.Config
	// Installer is set up as install would be. It is used for comparison only.
	Installer install.Installer
}

// Core checks the policy, the store and the key, that there is git, and that the gate is not paused.
func (d *Doctor) Core(ctx context.Context) []Check {
	checks := append([]Check{d.policy(ctx)}, d.storeAndKey(ctx)...)
	if _, err := exec.LookPath("git"); err != nil {
		checks = append(checks, Check{"git", Warn, "git is not on the PATH, so nothing can be shown to be saved, and every delete asks", "Install git"})
	}
	if until := d.Gate.PausedUntil(); !until.IsZero() {
		checks = append(checks, Check{"gate", Warn, "paused until " + until.Format(time.DateTime) + ", so it stops nothing", "interlock resume"})
	}
	return checks
}

func (d *Doctor) policy(ctx context.Context) Check {
	_, err := d.Gate.Check(ctx, assess.Action{Kind: assess.KindShell, Command: harmless, Cwd: d.Installer.Places.Project})
	if err != nil {
		return Check{"policy", Fail, err.Error(), "Mend the file, and confirm with: interlock policy check"}
	}
	if idle := d.idlePolicy(); idle != nil {
		return Check{"policy", Warn, strings.Join(idle, "; "), "Mend that, and confirm with: interlock policy check"}
	}
	return Check{Name: "policy", Status: OK, Detail: "loads without errors"}
}

// idlePolicy lists what a person wrote as policy that protects nothing.
func (d *Doctor) idlePolicy() (idle []string) {
	env := facts.Environment(d.Installer.Places.Project)
	warnings := policyfile.Unread(d.Store.Dirs, env)
	if p, err := d.Gate.Policy(env.Cwd); err == nil {
		for _, layer := range p.Layers() {
			warnings = append(warnings, policyfile.Review(layer, env)...)
		}
	}
	for _, w := range warnings {
		if !w.Harmless {
			idle = append(idle, w.String())
		}
	}
	return idle
}

func (d *Doctor) storeAndKey(ctx context.Context) []Check {
	const keyFix = "Restore the key from a backup, or move the data folder aside to start a new ledger"
	key := d.Store.Dirs.Key()
	switch err := d.Gate.Ready(ctx); {
	case store.Is(err, store.BadKey):
		return []Check{{"key", Fail, err.Error(), keyFix}}
	case err != nil:
		return []Check{{"store", Fail, err.Error(), "Every hooked call is refused until this is mended. To work meanwhile: interlock pause 15m"}}
	}
	checks := []Check{{Name: "store", Status: OK}, {Name: "key", Status: OK, Detail: key + " is this ledger's"}}
	if s, err := store.Of(ctx, d.Gate); err == nil {
		checks[0].Detail = s.Name() + " can be written"
		checks = append(checks, d.storeUpkeep(ctx, s)...)
	}
	if info, err := os.Stat(key); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		checks[1] = Check{"key", Fail, "other users can read " + key, fmt.Sprintf("chmod 600 %q", key)}
	}
	return checks
}
