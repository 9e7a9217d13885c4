package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

// Hosts checks each of the given hosts that the user has. With required, a host without hooks
// fails, present or not; otherwise that takes all of them being without.
func (d *Doctor) Hosts(ctx context.Context, chosen []*host.Host, required bool) []Check {
	var checks []Check
	guarded := false
	for _, h := range chosen {
		found := d.hooks(ctx, h, host.User)
		if places := d.Installer.Places; places.Project != places.Home {
			found = append(found, d.hooks(ctx, h, host.Project)...)
		}
		missing := Check{h.Name, Warn, h.Title + " has no interlock hook", "interlock install " + h.Name}
		switch {
		case len(found) > 0:
			guarded = true
			checks = slices.Concat(checks, found, []Check{d.activity(ctx, h)}, d.servers(h), version(ctx, h))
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
func (d *Doctor) hooks(ctx context.Context, h *host.Host, scope host.Scope) []Check {
	places := d.Installer.Places
	name, file, reinstall := h.Name+" hook", places.HookFile(h, scope).Path, "interlock install "+h.Name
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
	lacks := func(e host.Event) bool {
		return !slices.ContainsFunc(installed, func(k host.Hook) bool { return k.Event == e.Name })
	}
	if check.Status == OK && slices.ContainsFunc(h.Hooks.Events, lacks) {
		checks = append(checks, Check{h.Name + " events", Warn, "the hooks guard every call, but lack newer events, such as the one that sums up a turn", reinstall})
	}
	if dir := installed[0].DataDir(); dir != "" && dir != d.Store.Dirs.State {
		checks = append(checks, Check{
			h.Name + " data", Warn, "the hook keeps its policy and ledger in " + dir + ", which doctor, approve and pause do not use here",
			"Set INTERLOCK_HOME to that folder, or move the hook to this one: " + reinstall,
		})
	}
	if o := places.Inactive(h, scope); o != nil {
		status := Fail
		if o.HostAsks {
			status = Warn
		}
		checks = append(checks, Check{h.Name + " trust", status, o.Cause, o.Fix})
	}
	return checks
}

// try makes sure that every event has a hook, and sends canaries through those that guard.
func (d *Doctor) try(ctx context.Context, h *host.Host, scope host.Scope, installed []host.Hook) error {
	in := d.Installer
	in.Scope = scope
	tried := map[string]bool{}
	for _, event := range h.Hooks.Events {
		i := slices.IndexFunc(installed, func(k host.Hook) bool { return k.Event == event.Name })
		if i < 0 && (event.Phase == host.TurnEnd || event.Phase == host.Prompting) { // it guards nothing, and the first release had none
			continue
		}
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
		if event.Phase != host.Before || tried[hook.Command] {
			continue
		}
		tried[hook.Command] = true
		ours := in.Writes(h, hook, event)
		in.SayAllow = !in.SayAllow
		if ours = ours || in.Writes(h, hook, event); scope == host.Project && !ours {
			return fmt.Errorf("the command for %s is not the one that this interlock writes, so it was not tried", event.Name)
		}
		if err := sendCanaries(ctx, h, hook, in.Places.Project); err != nil {
			return err
		}
	}
	return nil
}

// activity says when the host last called the hook, which alone shows that it is active.
func (d *Doctor) activity(ctx context.Context, h *host.Host) Check {
	name := h.Name + " activity"
	fix := "Restart " + h.Title + ", have it run a command, and check again"
	last, err := d.lastDecision(ctx, h)
	if err != nil {
		return Check{name, Warn, "unknown, because the store cannot be read", "Mend the store"}
	}
	if last.IsZero() {
		return Check{name, Warn, "the hook is installed but has never fired", fix}
	}
	detail := fmt.Sprintf("last fired %s (%v ago)", last.Local().Format(time.DateTime), time.Since(last).Round(time.Second))
	// The host's settings do not show that its trust in a changed hook has lapsed.
	file := d.Installer.Places.HookFile(h, host.User).Path
	if info, err := os.Stat(file); h.Hooks.Reviewed && err == nil && info.ModTime().After(last) {
		fix = "Start `" + h.Name + "`, accept any hook that needs review, and have it run a command"
		return Check{name, Warn, detail + ", before " + filepath.Base(file) + " last changed", fix}
	}
	return Check{Name: name, Status: OK, Detail: detail}
}

func (d *Doctor) lastDecision(ctx context.Context, h *host.Host) (last time.Time, err error) {
	s, err := store.Of(ctx, d.Gate)
	if err != nil {
		return last, err
	}
	filter := store.Filter{Event: ledger.DecisionAssessed, Door: string(gate.DoorHook), Client: h.Name, NewestFirst: true}
	err = s.Read(ctx, func(tx *store.Tx) error {
		return tx.Entries(filter, func(r store.Row) error {
			last = r.Time
			return store.ErrStop
		})
	})
	return last, err
}

// servers reports trouble with the MCP entries that run interlock.
func (d *Doctor) servers(h *host.Host) []Check {
	name, reinstall := h.Name+" MCP", "interlock install "+h.Name
	servers, err := d.Installer.Places.Servers(h)
	if err != nil {
		return []Check{{name, Fail, err.Error(), "Mend the file, then run: " + reinstall}}
	}
	var checks []Check
	if len(d.Installer.Places.ServerFiles(h, host.User)) > 0 && !slices.ContainsFunc(servers, host.Server.Ours) {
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
