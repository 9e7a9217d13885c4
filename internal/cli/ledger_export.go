package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
)

func checkpointCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "checkpoint",
		Short: "Print a signed summary of the ledger, to keep elsewhere",
		Example: `  interlock ledger checkpoint > kept.txt
  interlock ledger verify --since kept.txt`,
		Args: noArguments,
		RunE: a.printFromLedger(audit.Checkpoint, ""),
	}
}

func keyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "key",
		Short:   "Print the public key that checks this ledger's signatures",
		Example: `  interlock ledger key > ledger.pub`,
		Args:    noArguments,
		RunE:    a.printFromLedger(audit.Verifier, "\n"),
	}
}

func (a *app) printFromLedger(read func(context.Context, *store.Store) (string, error), end string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		return a.withLedger(cmd, func(s *store.Store) error {
			text, err := read(cmd.Context(), s)
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), text+end)
			}
			return err
		})
	}
}

func exportCommand(a *app) *cobra.Command {
	var out bundleOutput
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write the whole ledger as a bundle that anyone can verify",
		Example: `  interlock ledger export bundle.jsonl
  interlock ledger export --no-details | gzip > bundle.jsonl.gz
  interlock ledger verify --bundle bundle.jsonl`,
		Args: optionalArgument("the file to write"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && out.path != "" {
				return usagef("name the file once, with or without --output")
			} else if len(args) == 1 {
				out.path = args[0]
			}
			return out.write(a, cmd, func(s *store.Store, w io.Writer) error {
				return audit.Export(cmd.Context(), s, w, !out.noDetails)
			})
		},
	}
	out.addFlags(cmd)
	return cmd
}

func proveCommand(a *app) *cobra.Command {
	var out bundleOutput
	cmd := &cobra.Command{
		Use:   "prove ENTRY",
		Short: "Write a bundle that proves one entry and shows no other",
		Example: `  interlock ledger prove 42 -o proof.jsonl
  interlock ledger verify --bundle proof.jsonl`,
		Args: oneArgument("an entry's number, which 'interlock log' shows"),
		RunE: func(cmd *cobra.Command, args []string) error {
			seq, err := entryNumber(args[0])
			if err != nil {
				return err
			}
			err = out.write(a, cmd, func(s *store.Store, w io.Writer) error {
				return audit.Prove(cmd.Context(), s, w, seq, !out.noDetails)
			})
			if _, beyond := errors.AsType[*audit.NoEntryError](err); beyond {
				return usagef("%w", err)
			}
			return err
		},
	}
	out.addFlags(cmd)
	return cmd
}

type bundleOutput struct {
	path      string
	noDetails bool
}

func (o *bundleOutput) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&o.path, "output", "o", "", "write to this new `file` instead of stdout")
	cmd.Flags().BoolVar(&o.noDetails, "no-details", false, "leave out actions, facts and policies")
}

// write never replaces a file, which may be earlier evidence, and leaves none half written.
func (o *bundleOutput) write(a *app, cmd *cobra.Command, fill func(*store.Store, io.Writer) error) error {
	return a.withLedger(cmd, func(s *store.Store) error {
		buffered := func(w io.Writer) error {
			b := bufio.NewWriterSize(w, 1<<16)
			if err := fill(s, b); err != nil {
				return err
			}
			return b.Flush()
		}
		if o.path == "" || o.path == "-" {
			return buffered(cmd.OutOrStdout())
		}
		f, err := os.OpenFile(filepath.Clean(o.path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return usagef("cannot write the bundle to a new file: %w", err)
		}
		if err := errors.Join(buffered(f), f.Sync(), f.Close()); err != nil {
			_ = os.Remove(f.Name())
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "wrote %s\n", o.path)
		return nil
	})
}
