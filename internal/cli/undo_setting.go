package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/interlock/interlock/internal/advice/undo"
	"github.com/interlock/interlock/internal/cli/person"
	"github.com/interlock/interlock/internal/text/display"
)

// foldedRows is the length at which a list of files is folded by folder.
const foldedRows = 20

// A setting holds the flags that the vault's commands share.
type setting struct {
	*app
	workspace string
	all       bool
	// cwd is the folder that the command was typed in.
	cwd string
}

func (s *setting) addFlags(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&s.workspace, "workspace", "", "the workspace's `folder`, which need not exist any more (default: around the current one)")
	cmd.Flags().BoolVar(&s.all, "all", false, "list every file, not folded by folder")
}

// inProject calls fn with the workspace that the command means.
func (s *setting) inProject(cmd *cobra.Command, fn func(*undo.Project) error) (err error) {
	if s.workspace == "" && cmd.Flags().Changed("workspace") {
		return usagef("--workspace is empty")
	}
	if s.cwd, err = os.Getwd(); err != nil {
		// The step may have removed this very folder. The shell still knows its name.
		if s.cwd = os.Getenv("PWD"); !filepath.IsAbs(s.cwd) {
			s.cwd = s.workspace
		}
		if !filepath.IsAbs(s.cwd) {
			return usagef("the current folder is gone; give --workspace with the project's full path")
		}
	}
	g, err := s.newGate()
	if err != nil {
		return err
	}
	defer g.Close() // all that it has written is durable
	_, nobody := person.Find()
	watched := nobody == nil && term.IsTerminal(int(os.Stdout.Fd()))
	p, err := undo.Find(undo.Options{
		Gate: g, DataDir: s.dataDir, Cwd: s.cwd, Workspace: s.workspace,
		Person: nobody == nil, Watched: watched, Agent: person.Marker() != "",
	})
	if err != nil {
		return err
	}
	// Git cannot start in a folder that is gone, and an undo may remove this one.
	if err := os.Chdir(filepath.VolumeName(s.cwd) + "/"); err != nil {
		return err
	}
	if p.PolicyFault != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "interlock: going on without a part of the policy, which cannot be read:", display.Line(p.PolicyFault.Error()))
	}
	err = fn(p)
	if _, ok := errors.AsType[*undo.MistakeError](err); ok {
		return usagef("%w", err)
	}
	return err
}

// page returns an empty page for standard output.
func (s *setting) page(cmd *cobra.Command) *undo.Page {
	page := &undo.Page{Paint: display.PainterFor(cmd.OutOrStdout()), Rows: foldedRows}
	if s.all {
		page.Rows = 0
	}
	return page
}

// pageText returns a page's text, and says how to see what was folded.
func pageText(page *undo.Page) string {
	if page.Folded {
		return page.String() + page.Paint.Paint(display.Dim, "Long lists are folded; --all shows every file.") + "\n"
	}
	return page.String()
}

// stepNumber reads a step's number, also as "#412".
func stepNumber(text string) (int64, error) {
	number, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(text), "#"), 10, 64)
	if err != nil || number < 1 {
		return 0, usagef("%q is not a step's number; `interlock changes` shows them", text)
	}
	return number, nil
}
