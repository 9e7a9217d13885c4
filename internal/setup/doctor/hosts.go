package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

// Hosts checks each of the given hosts that the user has. With required, a host without hooks
// fails, present or not; otherwise that takes all of them being without.
func (d *Doctor) Hosts(ctx context.Context, chosen []host.Host, required bool) []Check {
	var checks []Check
	guarded := false
	for _, h := range chosen {
		found := d.hooks(ctx, h, host.User)
		if places := d.Installer.Places; places.Project != places.Home {
			found = append(found, d.hooks(ctx, h, host.Project)...)
		}
		missing := Check{string(h), Warn, h.Title() + " has no interlock hook", "interlock install " + string(h)}
		switch {
		case len(found) > 0:
			guarded = true
			checks = slices.Concat(checks, found, []Check{d.activity(ctx, h)}, d.servers(h))
		case required:
			missing.Status = Fail
			checks = append(checks, missing)
		case d.Installer.Places.Present(h):
			checks = append(checks, missing)
		}
	}
	if !guarded && !required {
		checks = append(checks, Check{"hooks", Fail, "no agent has interlock's hooks, so nothing is enforced", "interlock install"})
	}
	return checks
}

// hooks checks a host's hooks in one scope. It returns nothing if there are none.
func (d *Doctor) hooks(ctx context.Context, h host.Host, scope host.Scope) []Check {
	places := d.Installer.Places
	name, file, reinstall := string(h)+" hook", places.HookFile(h, scope), "interlock install "+string(h)
	if scope == host.Project {
		reinstall += " --project"
	}
	installed, err := places.InstalledHooks(h, scope)
	if err != nil {
		return []Check{{name, Fail, err.Error(), "Mend the file, then run: " + reinstall}}
	}
	if len(installed) == 0 {
		return nil
	}
	check := Check{Name: name, Status: OK, Detail: "passes a harmless call and stops a forbidden one (" + file + ")"}
	if err := d.try(ctx, h, scope, installed); err != nil {
		check = Check{name, Fail, fmt.Sprintf("%s: %v", file, err), "Mend any failure above; otherwise run: " + reinstall}
	}
	checks := []Check{check}
	if dir := installed[0].DataDir(); dir != "" && dir != d.Store.Dirs.State {
		checks = append(checks, Check{
			string(h) + " data", Warn, "the hook keeps its policy and ledger in " + dir + ", which doctor, approve and pause do not use here",
			"Set INTERLOCK_HOME to that folder, or move the hook to this one: " + reinstall,
		})
	}
	if o := places.Inactive(h, scope); o != nil {
		status := Fail
		if o.HostAsks {
			status = Warn
		}
		checks = append(checks, Check{string(h) + " trust", status, o.Cause, o.Fix})
	}
	return checks
}

// try makes sure that every event has a hook, and sends canaries through those that guard.
func (d *Doctor) try(ctx context.Context, h host.Host, scope host.Scope, installed []host.Hook) error {
	in := d.Installer
	in.Scope = scope
	tried := map[string]bool{}
	for _, event := range h.Events() {
		i := slices.IndexFunc(installed, func(k host.Hook) bool { return k.Event == event.Name })
		if i < 0 {
			return fmt.Errorf("there is no hook for %s", event.Name)
		}
		hook := installed[i]
		if hook.Narrowed {
			return fmt.Errorf("a matcher keeps some tools from the hook for %s", event.Name)
		}
		if _, err := exec.LookPath(hook.Program()); err != nil {
			return fmt.Errorf("the hook's program, %s, is missing or cannot be run", hook.Program())
		}
		if !event.Before || tried[hook.Command] {
			continue
		}
		tried[hook.Command] = true
		ours := in.Writes(h, hook)
		in.CursorAllow = !in.CursorAllow
		if ours = ours || in.Writes(h, hook); scope == host.Project && !ours {
			return fmt.Errorf("the command for %s is not the one that this interlock writes, so it was not tried", event.Name)
		}
		if err := sendCanaries(ctx, h, hook, in.Places.Project); err != nil {
			return err
		}
	}
	return nil
}

// activity says when the host last called the hook, which alone shows that it is active.
func (d *Doctor) activity(ctx context.Context, h host.Host) Check {
	name := string(h) + " activity"
	fix := "Restart " + h.Title() + ", have it run a command, and check again"
	last, err := d.lastDecision(ctx, h)
	if err != nil {
		return Check{name, Warn, "unknown, because the store cannot be read", "Mend the store"}
	}
	if last.IsZero() {
		return Check{name, Warn, "the hook is installed but has never fired", fix}
	}
	detail := fmt.Sprintf("last fired %s (%v ago)", last.Local().Format(time.DateTime), time.Since(last).Round(time.Second))
	// Codex's trust lapses when a hook changes, and its settings do not show that.
	if info, err := os.Stat(d.Installer.Places.HookFile(h, host.User)); h == host.Codex && err == nil && info.ModTime().After(last) {
		return Check{name, Warn, detail + ", before hooks.json last changed", "Start `codex`, accept any hook that needs review, and have it run a command"}
	}
	return Check{Name: name, Status: OK, Detail: detail}
}

func (d *Doctor) lastDecision(ctx context.Context, h host.Host) (last time.Time, err error) {
	s, err := store.Of(ctx, d.Gate)
	if err != nil {
		return last, err
	}
	filter := store.Filter{Event: ledger.DecisionAssessed, Door: string(gate.DoorHook), Client: string(h), NewestFirst: true}
	err = s.Read(ctx, func(tx *store.Tx) error {
		return tx.Entries(filter, func(r store.Row) error {
			last = r.Time
			return store.ErrStop
		})
	})
	return last, err
}

// servers reports trouble with the MCP entries that run interlock.
func (d *Doctor) servers(h host.Host) []Check {
	name, reinstall := string(h)+" MCP", "interlock install "+string(h)
	servers, err := d.Installer.Places.Servers(h)
	if err != nil {
		return []Check{{name, Fail, err.Error(), "Mend the file, then run: " + reinstall}}
	}
	var checks []Check
	if !slices.ContainsFunc(servers, host.Server.Ours) {
		checks = append(checks, Check{name, Warn, "interlock's own tools are not offered", reinstall})
	}
	for _, s := range servers {
		if !s.Ours() && !s.Wrapped() {
			continue
		}
		if _, err := exec.LookPath(s.Command[0]); err != nil {
			fix := reinstall
			if s.File.Scope == host.Project {
				fix += " --project"
			}
			if s.Wrapped() {
				fix += " --wrap"
			}
			checks = append(checks, Check{name, Fail, fmt.Sprintf("%q in %s runs %s, which is missing", s.Name, s.File.Path, s.Command[0]), fix})
		}
	}
	return checks
}
