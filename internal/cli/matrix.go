package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/advice/matrix/lab"
	"github.com/interlock/interlock/internal/advice/matrix/report"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
)

func matrixCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "matrix",
		Short: "Weigh options in a decision matrix, and keep the record",
		Example: `  interlock matrix demo                     see what an analysis shows
  interlock matrix analyze options.csv      analyze a spreadsheet or a YAML file
  interlock matrix report dec-34b5 -o 0007-database.md
  interlock matrix verify 0007-database.md  is it unchanged since its ledger entry?`,
	}
	cmd.AddCommand(matrixDemo(), matrixAnalyze(a), matrixList(a), matrixReport(a), matrixVerify(a), matrixImport(a))
	return cmd
}

// withLab runs fn on the store. If absent is not nil, a missing store is not
// created, and absent runs instead. A refusal exits as bad input does.
func (a *app) withLab(cmd *cobra.Command, absent func() error, fn func(context.Context, lab.Lab) error) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	cfg, err := store.Locate(a.dataDir)
	if err != nil {
		return err
	}
	cfg.Existing = absent != nil
	s, err := store.Open(ctx, cfg)
	switch {
	case store.Is(err, store.Absent) && absent != nil:
		err = absent()
	case err == nil:
		defer s.Close()
		err = fn(ctx, lab.Lab{Store: s})
	}
	if _, decided := errors.AsType[*exitError](err); !decided && lab.IsRefusal(err) {
		return usagef("%w", err)
	}
	return err
}

// maxMatrixFile bounds a file that the matrix commands read. It leaves 1,600 bytes for each cell of the largest matrix.
const maxMatrixFile = 32 << 20

// readMatrixFile reads a file, or standard input for "-".
func readMatrixFile(cmd *cobra.Command, name string) ([]byte, error) {
	data, err := readInput(cmd, name, maxMatrixFile)
	if err != nil {
		return nil, usagef("%w", err)
	}
	return data, nil
}

// recordOutput is the flags that say how and where to write a record.
type recordOutput struct{ format, file string }

func (o *recordOutput) addFlags(cmd *cobra.Command, format string) {
	cmd.Flags().StringVar(&o.format, "format", format, "text, markdown (md) or json")
	cmd.Flags().StringVarP(&o.file, "output", "o", "", "write to this `FILE` instead of standard output")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if o.format = strings.ToLower(o.format); o.file == "-" {
			o.file = ""
		}
		if !cmd.Flags().Changed("format") {
			byExtension := map[string]string{".json": "json", ".md": "markdown"}
			o.format = cmp.Or(byExtension[strings.ToLower(filepath.Ext(o.file))], o.format)
		}
		if !slices.Contains([]string{"text", "markdown", "md", "json"}, o.format) {
			return usagef("--format must be text, markdown, md or json, not %q", o.format)
		}
		return nil
	}
}

// replaces reports whether the output would be written over the named file.
func (o *recordOutput) replaces(name string) bool {
	input, err := os.Stat(name)
	return err == nil && input.Mode().IsRegular() && home.SameFile(name, o.file)
}

func (o *recordOutput) write(cmd *cobra.Command, doc lab.Document) (err error) {
	var text string
	r, _ := doc.(*report.Record)
	switch {
	case o.format == "json":
		if text, err = doc.JSON(); err != nil {
			return err
		}
	case o.format != "text" || r == nil || r.Analysis == nil: // only an analysis has a chart
		text = doc.Markdown()
	case o.file == "":
		text = report.Chart(r.Analysis, display.PainterFor(cmd.OutOrStdout()))
	default:
		text = report.Chart(r.Analysis, display.Painter{})
	}
	return o.emit(cmd, text)
}

func (o *recordOutput) emit(cmd *cobra.Command, text string) error {
	if o.file != "" {
		err := os.MkdirAll(filepath.Dir(o.file), 0o777)
		if err == nil {
			err = os.WriteFile(o.file, []byte(text), 0o666)
		}
		if err != nil {
			return &exitError{status: exitFailure, err: err}
		}
		text = fmt.Sprintf("Wrote %s\n", display.Line(o.file))
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}
