package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/advice/undo"
	"github.com/interlock/interlock/internal/cli/person"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/text/display"
)

// A consent holds the flags of a command that shows what it will do, and asks.
type consent struct{ yes, dryRun bool }

func (c *consent) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVarP(&c.dryRun, "dry-run", "n", false, "only show what would be done")
}

// ask returns nil if the answer is yes.
func (c *consent) ask(cmd *cobra.Command, question string) error {
	if c.yes {
		return nil
	}
	terminal, err := person.Find()
	if err != nil {
		return usagef("nothing was changed: %w, so add --yes to go ahead", err)
	}
	yes, err := terminal.Confirm(cmd.Context(), question)
	if !yes && (err == nil || errors.Is(err, person.ErrInterrupted)) {
		return errors.New("nothing was changed")
	}
	return err
}

// A puttingBack is the undo or the restore command with its flags.
type puttingBack struct {
	setting
	consent
	request undo.Request
}

func undoCommand(a *app) *cobra.Command {
	b := puttingBack{setting: setting{app: a}}
	cmd := &cobra.Command{
		Use:   "undo [STEP]",
		Short: "Take back what a step did to your files and refs",
		Long: `Take back a step: by default, the newest that an agent took which changed something and is not
yet undone. It shows what it will do, and asks; without a terminal it needs --yes.

Newer work is never lost. Later edits to a text file are merged; where they clash, the file is
left and named. An undo is itself a step, and can be undone.

Exit status: 1 if something was not put back.`,
		Example: `  interlock undo
  interlock undo 412 --dry-run
  interlock undo --session 3f2a               all that one session did
  interlock undo --workspace ~/src/shop       even if the whole folder is gone`,
		Args: optionalArgument("a step's number"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			switch session := cmd.Flags().Changed("session"); {
			case session && len(args) == 1:
				return usagef("give a step or --session, not both")
			case session && b.request.Session == "":
				return usagef("--session is empty")
			case len(args) == 1:
				if b.request.Step, err = stepNumber(args[0]); err != nil {
					return usagef("%w\nto put back a file: interlock restore %s", err, home.Quote(args[0]))
				}
			}
			return b.run(cmd, "Put these back?")
		},
	}
	b.setting.addFlags(cmd)
	b.consent.addFlags(cmd)
	cmd.Flags().StringVar(&b.request.Session, "session", "", "take back every step of the session with this `ID`, or a unique start or end of it")
	cmd.Flags().BoolVar(&b.request.Uncertain, "uncertain", false, "also take back the changes that may be somebody else's")
	return cmd
}

// run shows the plan, asks, and carries it out. The workspace is not held while the person thinks,
// so they are asked again if the plan has changed by then.
func (b *puttingBack) run(cmd *cobra.Command, question string) error {
	return b.inProject(cmd, func(p *undo.Project) error {
		if b.yes && !b.dryRun {
			plan, err := b.carryOut(cmd, p, nil)
			if err != nil {
				return err
			}
			return b.report(cmd, plan, nil)
		}
		plan, err := looking(func() (*undo.Plan, error) { return p.Plan(cmd.Context(), b.request) })
		for err == nil {
			if err := b.propose(cmd, plan, question); err != nil || b.dryRun {
				return err
			}
			agreed := plan
			if plan, err = b.carryOut(cmd, p, agreed); err == nil {
				return b.report(cmd, plan, agreed)
			} else if errors.Is(err, undo.ErrChanged) {
				_, err = fmt.Fprintln(cmd.ErrOrStderr(), "The workspace changed meanwhile, so here it is again.")
			}
		}
		return err
	})
}

// propose shows a plan, and returns nil if it may go ahead or was only to be shown.
func (b *puttingBack) propose(cmd *cobra.Command, plan *undo.Plan, question string) error {
	page := b.page(cmd)
	page.Plan(plan)
	if page.Left(plan, nil); plan.Empty() && b.dryRun {
		page.Idle(plan)
	} else if b.dryRun {
		page.WriteString("This is a dry run: nothing was changed.\n")
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), pageText(page)); err != nil || b.dryRun || plan.Empty() {
		return err
	}
	if len(plan.Left) > 0 {
		question = "Go ahead with the rest?"
	}
	return b.ask(cmd, question)
}

// carryOut lets Ctrl-C stop the work between two files, so that what was done is recorded.
func (b *puttingBack) carryOut(cmd *cobra.Command, p *undo.Project, agreed *undo.Plan) (plan *undo.Plan, err error) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	withProgress("Putting back", func(count func(done, all int)) { plan, err = p.Do(ctx, b.request, agreed, count) })
	return plan, err
}

// report says what came of a plan, leaving out what was shown for the person to agree to.
func (b *puttingBack) report(cmd *cobra.Command, plan, agreed *undo.Plan) error {
	page := b.page(cmd)
	if agreed == nil {
		page.Plan(plan)
	}
	page.Left(plan, agreed)
	page.Done(plan)
	if _, err := io.WriteString(cmd.OutOrStdout(), pageText(page)); err != nil {
		return err
	}
	if plan.Unrecorded != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "interlock: the ledger could not record this:", display.Line(plan.Unrecorded.Error()))
	}
	if plan.RemakesCwd() {
		fmt.Fprintln(cmd.ErrOrStderr(), "Your shell is still in the folder that was removed. To enter the new one: cd", display.Line(home.Quote(b.cwd)))
	}
	if len(plan.Left) > 0 {
		return exitWith(exitFailure)
	}
	return nil
}
