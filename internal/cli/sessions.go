package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/session/report"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/policy"
)

func sessionsCommand(a *app) *cobra.Command {
	var workspace string
	var since moment
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List the agents' sessions in this workspace",
		Example: `  interlock sessions
  interlock sessions --workspace ~ --since 7d    in all your projects
  interlock report 2c3d4e5f                      what one of them did`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := a.sessionFolder(workspace)
			if err != nil {
				return err
			}
			var sessions []report.Session
			err = a.withLedger(cmd, func(s *store.Store) (err error) {
				sessions, err = report.Sessions(cmd.Context(), s, report.Scope{Folder: folder, Since: since.Time})
				return err
			})
			switch {
			case err != nil && !store.Is(err, store.Absent):
				return err
			case len(sessions) == 0:
				fmt.Fprintf(cmd.ErrOrStderr(), "No session has worked in %s. With --workspace / it looks everywhere.\n", shortFolder(folder))
				return nil
			case !asJSON:
				return printSessions(cmd.OutOrStdout(), sessions)
			}
			for _, s := range sessions {
				if err := printJSONLine(cmd.OutOrStdout(), s); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&workspace, "workspace", "", "the workspaces at or under this `folder`, in place of the current one")
	cmd.Flags().Var(&since, "since", "only those active from this date, or this long ago: yesterday, 90m, 7d")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, one object a line")
	return cmd
}

func printSessions(w io.Writer, sessions []report.Session) error {
	const layout = "Mon 2 Jan 15:04"
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SESSION\tHOST\tSTARTED\tENDED\tSTEPS\tWORKSPACE")
	for _, s := range sessions {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%s\n", display.ShortID(s.ID), display.Line(s.Host),
			s.Started.Local().Format(layout), s.Ended.Local().Format(layout), s.Steps, shortFolder(s.Workspace))
	}
	return table.Flush()
}

// sessionFolder returns the workspace around a folder, or around the current one if that is
// empty. The folder need not exist any more. The result is empty for the root, which holds all.
func (a *app) sessionFolder(folder string) (string, error) {
	folder, err := absolutePath(folder)
	if err != nil || filepath.Dir(folder) == folder {
		return "", err
	}
	env := facts.Environment(filepath.ToSlash(folder))
	v, err := a.recordedVault(env)
	if err != nil {
		return "", err
	}
	// Only the vault knows where a project without git begins, or one whose .git is gone.
	if root, found := v.Around(env.Workspace); found && v.Scans(root) {
		return root, nil
	}
	return env.Workspace, nil
}

// absolutePath also works in a folder that a step has removed, since the shell still knows its name.
func absolutePath(path string) (string, error) {
	path, err := home.Expand(path)
	if err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(path)
	if shells := os.Getenv("PWD"); err != nil && filepath.IsAbs(shells) {
		return filepath.Join(shells, path), nil
	}
	return absolute, err
}

// recordedVault returns the vault for reading what it has recorded, which depends on no setting.
func (a *app) recordedVault(env assess.Env) (*vault.Vault, error) {
	dirs, err := home.Find(a.dataDir)
	builtIn, _ := policy.Load() // the built-in packs always load
	return vault.New(dirs.Vault(), env, builtIn), err
}

// wholeSessionID completes the start or end of a session's id.
func wholeSessionID(cmd *cobra.Command, s *store.Store, text string) (string, error) {
	id, err := report.Resolve(cmd.Context(), s, text)
	if errors.Is(err, report.ErrNoSession) {
		return "", usagef("%w", err)
	}
	return id, err
}

// shortFolder writes the home folder as ~, and escapes the rest.
func shortFolder(folder string) string {
	if user, err := os.UserHomeDir(); err == nil {
		if rest, ok := strings.CutPrefix(folder+"/", filepath.ToSlash(user)+"/"); ok {
			folder = strings.TrimSuffix("~/"+rest, "/")
		}
	}
	if folder == "" {
		return "any folder"
	}
	return display.Line(folder)
}
