package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

func pruneCommand(a *app) *cobra.Command {
	var before moment
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune --before DATE",
		Short: "Erase old actions and facts for good; proofs still hold",
		Long: `prune erases the details (actions, paths and facts) of old entries, rewrites the database's
files without them, and records that it did. The entries stay. Decisions wait during the rewrite.`,
		Example: `  interlock ledger prune --before 90d --dry-run
  interlock ledger prune --before 2026-01-01`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if before.IsZero() {
				return usagef("prune needs --before, as in --before 90d")
			}
			ctx, w := cmd.Context(), cmd.OutOrStdout()
			return a.withLedger(cmd, func(s *store.Store) error {
				through, details, err := s.Prunable(ctx, before.Time)
				if err != nil {
					return err
				}
				what := fmt.Sprintf("%s recorded before %s", counted(details, "detail", "details"), before.Format(time.DateTime))
				if dryRun {
					fmt.Fprintln(w, "would erase", what)
					return nil
				}
				if details > 0 {
					if err := s.Prune(ctx, through); err != nil {
						return err
					}
				}
				if err := s.Scrub(ctx); err != nil {
					return fmt.Errorf("the details are deleted, but their bytes may remain until prune runs to its end: %w", err)
				}
				fmt.Fprintln(w, "erased", what)
				return nil
			})
		},
	}
	cmd.Flags().Var(&before, "before", "erase what was recorded before this date, or this long ago")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say how much would be erased")
	return cmd
}

func upgradeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "upgrade",
		Short: "Bring an earlier release's store to this one's format",
		Long: `The first decision upgrades the store by itself. This command is for PostgreSQL, where the
gateways' role may not create tables: run it once with the owner's URL in INTERLOCK_DB.`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withLedger(cmd, func(s *store.Store) error {
				if err := s.Upgrade(cmd.Context()); err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%s has format %d\n", s.Name(), store.Format)
				return nil
			})
		},
	}
}

func moveCommand(a *app) *cobra.Command {
	var to string
	cmd := &cobra.Command{
		Use:   "move",
		Short: "Move the SQLite store into an empty PostgreSQL database",
		Long: `move verifies the SQLite store, copies all of it to the database named by INTERLOCK_DB or --to,
and verifies the copy. Earlier checkpoints stay valid. The file is kept, but takes no more entries.`,
		Example: `  export INTERLOCK_DB=postgres://interlock@db.example.com/interlock
  interlock ledger move`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := store.Locate(a.dataDir)
			if err != nil {
				return err
			}
			target := source
			if source.URL, target.URL = "", cmp.Or(to, source.URL); target.URL == "" {
				return usagef("move needs INTERLOCK_DB or --to, as in postgres://user@host/database")
			}
			ctx := cmd.Context()
			var before string
			err = withExisting(cmd, source, func(s *store.Store) (err error) {
				if _, err = audit.Verify(ctx, s, ledger.BundleOptions{}); err == nil {
					before, err = audit.Checkpoint(ctx, s)
				}
				if err == nil {
					err = s.MoveTo(ctx, target.URL)
				}
				return err
			})
			if errors.Is(err, store.ErrMoveCutShort) {
				return err
			} else if err != nil {
				return fmt.Errorf("nothing was moved: %w", err)
			}
			return withExisting(cmd, target, func(s *store.Store) error {
				report, err := audit.Verify(ctx, s, ledger.BundleOptions{Since: []byte(before)})
				if err != nil {
					return fmt.Errorf("the copy does not verify: %w", err)
				}
				fmt.Fprintf(cmd.OutOrStdout(), "moved %s to %s, and verified them there\nevery gateway now needs INTERLOCK_DB and a copy of %s\n",
					counted(report.Size, "entry", "entries"), s.Name(), source.Dirs.Key())
				return nil
			})
		},
	}
	cmd.Flags().StringVar(&to, "to", "", "the PostgreSQL `URL` (default $INTERLOCK_DB)")
	return cmd
}
