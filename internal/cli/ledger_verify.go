package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/interlock/interlock/internal/record/audit"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/textfile"
	"github.com/interlock/interlock/ledger"
)

func verifyCommand(a *app) *cobra.Command {
	var since, bundle, key string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Rehash the ledger, and name the first entry that is wrong",
		Long: `verify rehashes every entry, detail and policy, and checks each receipt against them.
Only --since can catch a ledger that was rolled back, or rewritten by someone with the key.`,
		Example: `  interlock ledger verify
  interlock ledger verify --since kept.txt
  interlock ledger verify --bundle bundle.jsonl --key "$(cat ledger.pub)"`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			// An unset shell variable must not turn a check off.
			for _, name := range []string{"since", "bundle", "key"} {
				if flag := cmd.Flags().Lookup(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
					return usagef("--%s is empty", name)
				}
			}
			meter := progressMeter{w: cmd.ErrOrStderr(), last: time.Now()}
			opts := ledger.BundleOptions{Verifier: strings.TrimSpace(key), Progress: meter.show}
			// A file's name in --key must not read as a forged ledger. Every key has a plus sign.
			if key != "" && !strings.Contains(key, "+") {
				return usagef("--key takes the text that 'interlock ledger key' prints; for a file, use --key \"$(cat FILE)\"")
			}
			if since != "" {
				text, err := readInput(cmd, since, maxTextFile)
				if err != nil {
					return usagef("cannot read the checkpoint: %w", err)
				}
				// A checkpoint is often kept in a mail or a note, which may indent or pad it.
				for line := range strings.Lines(strings.TrimSpace(textfile.Decode(text))) {
					opts.Since = append(opts.Since, strings.TrimSpace(line)+"\n"...)
				}
				if len(opts.Since) == 0 {
					return usagef("the checkpoint %s is empty", since)
				}
			}
			var report audit.Report
			if bundle != "" {
				report.Report, err = verifyBundle(cmd, bundle, opts)
			} else {
				err = a.withLedger(cmd, func(s *store.Store) (err error) {
					report, err = audit.Verify(cmd.Context(), s, opts)
					return err
				})
			}
			meter.clear()
			if _, found := errors.AsType[*ledger.Fault](err); found {
				return fmt.Errorf("verification FAILED: %w", err)
			} else if err != nil {
				return err
			}
			printAudit(cmd.OutOrStdout(), report, bundle != "", key != "")
			return nil
		},
	}
	cmd.Flags().StringVar(&since, "since", "", "`file` with an earlier checkpoint, which the ledger must extend")
	cmd.Flags().StringVar(&bundle, "bundle", "", "check this `file` from export or prove (- for stdin), and use no store")
	cmd.Flags().StringVar(&key, "key", "", "the public `key` that the ledger must have, as 'ledger key' prints it")
	return cmd
}

func verifyBundle(cmd *cobra.Command, path string, opts ledger.BundleOptions) (ledger.Report, error) {
	in, err := openInput(cmd, path)
	if err != nil {
		return ledger.Report{}, usagef("cannot read the bundle: %w", err)
	}
	defer in.Close()
	return ledger.VerifyBundle(asUTF8(in), opts)
}

func printAudit(w io.Writer, r audit.Report, bundle, keyGiven bool) {
	ok := display.PainterFor(w).Paint(display.Green, "OK")
	if r.Proved != nil {
		fmt.Fprintf(w, "%s  entry %d is one of the %s of %s\n", ok, r.Proved.Seq, counted(r.Size, "entry", "entries"), display.Line(r.Origin))
		fmt.Fprintf(w, "  %s\n", display.Line(string(r.Proved.Bytes())))
	} else {
		checked := []string{counted(r.Size, "entry", "entries"), counted(r.Details, "detail", "details")}
		if !bundle {
			checked = append(checked, counted(r.Receipts, "receipt", "receipts"))
		}
		fmt.Fprintf(w, "%s  %s verified in %s\n", ok, strings.Join(checked, ", "), display.Line(r.Origin))
	}
	fmt.Fprintf(w, "  root %s\n", r.Root)
	if r.Erased > 0 {
		fmt.Fprintf(w, "  %s erased by a recorded prune\n", counted(r.Erased, "detail", "details"))
	}
	switch {
	case r.Since != nil:
		fmt.Fprintf(w, "  extends the checkpoint of %s\n", counted(r.Since.Size, "entry", "entries"))
	case bundle && !keyGiven:
		fmt.Fprintf(w, "  signed by the key that it carries; pass --key to check whose that is:\n  %s\n", display.Line(r.Verifier))
	}
	if r.Unsealed != nil {
		fmt.Fprintf(w, "  the seal on the ledger's end was not checked, because the signing key could not be read\n")
	}
}

// A progressMeter says how far a long job is: in place on a terminal, else now and then.
type progressMeter struct {
	w     io.Writer
	last  time.Time
	dirty bool
}

func (m *progressMeter) show(done, total int64) {
	if done%4096 != 0 {
		return
	}
	format, every := "verified %d of %d entries\n", 5*time.Second
	f, ok := m.w.(*os.File)
	inPlace := ok && term.IsTerminal(int(f.Fd()))
	if inPlace {
		format, every = "\rverified %d of %d entries", 200*time.Millisecond
	}
	if time.Since(m.last) >= every {
		fmt.Fprintf(m.w, format, done, total)
		m.last, m.dirty = time.Now(), inPlace
	}
}

func (m *progressMeter) clear() {
	if m.dirty {
		fmt.Fprintf(m.w, "\r%60s\r", "")
	}
}
