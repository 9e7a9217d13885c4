package cli

import (
	"strconv"

	_ "github.com/jackc/pgx/v5/stdlib" // the store's PostgreSQL driver
	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/store"
)

func ledgerCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ledger",
		Short: "Verify, export and look after the ledger",
		Example: `  interlock ledger checkpoint > kept.txt     keep this somewhere else
  interlock ledger verify --since kept.txt   nothing was changed or dropped since
  interlock ledger export -o bundle.jsonl    evidence that anyone can check`,
	}
	cmd.AddCommand(verifyCommand(a), checkpointCommand(a), keyCommand(a), exportCommand(a), proveCommand(a),
		replayCommand(a), pruneCommand(a), upgradeCommand(a), moveCommand(a))
	return cmd
}

// withLedger runs fn on the store, which it never creates.
func (a *app) withLedger(cmd *cobra.Command, fn func(*store.Store) error) error {
	cfg, err := store.Locate(a.dataDir)
	if err != nil {
		return err
	}
	return withExisting(cmd, cfg, fn)
}

func withExisting(cmd *cobra.Command, cfg store.Config, fn func(*store.Store) error) error {
	cfg.Existing = true
	s, err := store.Open(cmd.Context(), cfg)
	if err != nil {
		return err
	}
	defer s.Close()
	return fn(s)
}

func entryNumber(text string) (int64, error) {
	seq, err := strconv.ParseInt(text, 10, 64)
	if err != nil || seq < 1 {
		return 0, usagef("%q is not an entry's number; `interlock log` shows them", text)
	}
	return seq, nil
}
