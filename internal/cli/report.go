package cli

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/session/away"
	"github.com/interlock/interlock/internal/session/report"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/policy"
)

// justBack is how long after a return a bare 'report' is still about the absence, unless a session has begun since.
const justBack = 24 * time.Hour

// A reportRequest is what the person asked for.
type reportRequest struct {
	session, workspace string
	since              moment
	all, asJSON        bool
}

func reportCommand(a *app) *cobra.Command {
	var req reportRequest
	cmd := &cobra.Command{
		Use:   "report [SESSION]",
		Short: "Show on one screen what the agents did, most important first",
		Long: `report tells what unsaved work was destroyed and how to undo that, what is waiting for you,
what was blocked, what cannot be undone, and then what changed. Alone, it covers this workspace
since 'interlock away' began, or else its last session. Any unique start or end of an id will do.`,
		Example: `  interlock report
  interlock report 2c3d4e5f --all              one session, with nothing left out
  interlock report --since 12h --workspace ~   every agent in all your projects`,
		Args: optionalArgument("a session's id, which 'interlock sessions' shows"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && args[0] == "" {
				return usagef("the session's id is empty")
			} else if len(args) == 1 {
				req.session = args[0]
			}
			return a.report(cmd, req)
		},
	}
	cmd.Flags().StringVar(&req.workspace, "workspace", "", "the workspaces at or under this `folder`, in place of the current one")
	cmd.Flags().Var(&req.since, "since", "from this date, or this long ago: yesterday, 90m, 7d")
	cmd.Flags().BoolVar(&req.all, "all", false, "leave nothing out, however long it gets")
	cmd.Flags().BoolVar(&req.asJSON, "json", false, "print the whole report as one JSON object")
	return cmd
}

func (a *app) report(cmd *cobra.Command, req reportRequest) error {
	dirs, err := home.Find(a.dataDir)
	if err != nil {
		return err
	}
	g, err := a.newGate()
	if err != nil {
		return err
	}
	defer g.Close()
	var scope report.Scope
	r := report.Empty()
	err = a.withLedger(cmd, func(s *store.Store) error {
		if scope, err = a.reportScope(cmd, s, req, away.Read(dirs)); err != nil {
			return err
		}
		pending, err := g.Pending(cmd.Context())
		if err == nil {
			r, err = report.Build(cmd.Context(), s, vaultsOf(g, dirs), scope, waitingEvents(pending))
		}
		return err
	})
	switch {
	case store.Is(err, store.Absent) && !req.asJSON:
		fmt.Fprintln(cmd.OutOrStdout(), "Nothing has been recorded yet.")
		return nil
	case err != nil && !store.Is(err, store.Absent):
		return err
	case req.asJSON:
		return printJSONLine(cmd.OutOrStdout(), r)
	}
	return a.printReport(cmd.OutOrStdout(), r, scope, req)
}

func (a *app) reportScope(cmd *cobra.Command, s *store.Store, req reportRequest, absence away.Period) (sc report.Scope, err error) {
	sc.Since = req.since.Time
	if req.session != "" {
		sc.Session, err = wholeSessionID(cmd, s, req.session)
		return sc, err
	}
	if sc.Folder, err = a.sessionFolder(req.workspace); err != nil || !sc.Since.IsZero() {
		return sc, err
	}
	latest, started, err := report.Latest(cmd.Context(), s, sc.Folder)
	if absence.Open() || time.Since(absence.Resumed) < justBack && started.Before(absence.Resumed) {
		sc.Since = absence.Since
	} else {
		sc.Session = latest
	}
	return sc, err
}

// vaultsOf falls back on the built-in policy, so that what happened can be read although a policy is broken.
func vaultsOf(g *gate.Gate, dirs home.Dirs) report.Vaults {
	return func(workspace string) (v *vault.Vault, off string) {
		p, err := g.Policy(workspace)
		if err != nil {
			p, _ = policy.Load() // the built-in packs always load
			off = "the policy is broken, so the latest changes may be missing: " + assess.Mask(err.Error())
		} else if !p.Undo.On() {
			off = "undo.enabled is off, so changes and losses are not seen"
		}
		return vault.New(dirs.Vault(), facts.Environment(workspace, dirs.State, dirs.Config), p), off
	}
}

// stepsOnPath resolves a path that need not exist any more, and finds the steps that changed it.
func (a *app) stepsOnPath(path string) (resolved string, steps map[int64]bool, err error) {
	if path, err = absolutePath(path); err != nil {
		return "", nil, err
	}
	folder := facts.Environment(filepath.ToSlash(filepath.Dir(path)))
	resolved = filepath.ToSlash(filepath.Join(folder.Cwd, filepath.Base(path)))
	v, err := a.recordedVault(folder)
	if err == nil {
		steps, err = report.StepsOn(v, resolved)
	}
	return resolved, steps, err
}

func waitingEvents(pending []gate.Waiting) []report.Event {
	events := make([]report.Event, len(pending))
	for i, w := range pending {
		events[i] = report.Event{
			Time: w.AskedAt, Session: w.Session, Workspace: w.Workspace, Times: 1, Request: w.ID,
			Action: detail.Describe(w.Action, w.Decision.Change),
		}
		if len(w.Decision.Reasons) > 0 {
			events[i].Why = w.Decision.Reasons[0].Message
		}
	}
	return events
}
