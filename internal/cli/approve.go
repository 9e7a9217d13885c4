package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/cli/person"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/policyfile"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/policy"
)

const watchEvery = 400 * time.Millisecond

// needPerson refuses a command that is not being run by a person at a terminal.
func needPerson(cmd *cobra.Command) (*person.Terminal, error) {
	terminal, err := person.Find()
	if err != nil {
		return nil, fmt.Errorf("only a person may run '%s', and %w\nrun it yourself, in a terminal of your own", cmd.CommandPath(), err)
	}
	return terminal, nil
}

// forPerson makes the body of a command that only a person may run.
func (a *app) forPerson(run func(*cobra.Command, []string, *gate.Gate, *person.Terminal) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		terminal, err := needPerson(cmd)
		if err != nil {
			return err
		}
		g, err := a.newGate()
		if err != nil {
			return err
		}
		defer g.Close()
		switch err = run(cmd, args, g, terminal); {
		case errors.Is(err, person.ErrInterrupted):
			return exitWith(exitFailure)
		case errors.Is(err, gate.ErrNotWaiting):
			return usagef("%w", err)
		}
		return gateError(err)
	}
}

// An approver puts requests to a person.
type approver struct {
	gate     *gate.Gate
	terminal *person.Terminal
	// screen is the terminal, and out takes the results.
	screen, out io.Writer
	// policyFile is where a yes is also written as an allow entry, if it is.
	policyFile string
}

func approveCommand(a *app) *cobra.Command {
	var always, watch, asJSON bool
	answer := a.forPerson(func(cmd *cobra.Command, args []string, g *gate.Gate, terminal *person.Terminal) error {
		p := &approver{gate: g, terminal: terminal, screen: cmd.ErrOrStderr(), out: cmd.OutOrStdout()}
		if always {
			dirs, err := home.Find(a.dataDir)
			if err != nil {
				return err
			}
			p.policyFile = dirs.Policy()
		}
		switch {
		case len(args) == 0:
			return p.askAll(cmd.Context(), watch)
		case watch:
			return usagef("--watch takes no id")
		}
		return p.ask(cmd.Context(), args[0], "")
	})
	cmd := &cobra.Command{
		Use:   "approve [ID]",
		Short: "See what is waiting for you, and answer with one key",
		Long: `Shows each request that has no answer, newest first, with what it would lose now.
y approves it, n denies it, s skips it, d shows the diff of what would be lost, and
r refuses all that its session has waiting.

An approval lets that action through once, when that agent tries it again, and
lapses if the work at stake changes. Only a person at a terminal can give one.`,
		Example: `  interlock approve            go through what is waiting
  interlock approve 3f9a1c2e   one request, by its id or the end of it
  interlock approve --list     only list what is waiting; needs no terminal
  interlock approve --always   and do not ask about it again in that project
  interlock approve --watch    stay, and ring when a request comes`,
		Args: optionalArgument("the id of a request"),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The hook lets an agent use this flag, so no value of it may lead to a question.
			switch list := cmd.Flags().Changed("list"); {
			case list && (always || watch || len(args) > 0):
				return usagef("--list only lists: it takes no id, --always or --watch")
			case list:
				return a.listWaiting(cmd, asJSON)
			case asJSON:
				return usagef("--json goes with --list")
			}
			return answer(cmd, args)
		},
	}
	cmd.Flags().Bool("list", false, "list what is waiting, and answer nothing")
	cmd.Flags().BoolVar(&asJSON, "json", false, "with --list, print one JSON object a line")
	cmd.Flags().BoolVar(&always, "always", false, "on yes, also add a narrow allow entry for that project to your policy")
	cmd.Flags().BoolVar(&watch, "watch", false, "keep waiting for requests, and ring the terminal's bell for each")
	return cmd
}

// askAll asks once about each waiting request.
func (p *approver) askAll(ctx context.Context, watch bool) error {
	shown := map[string]bool{}
	for idle := false; ; {
		pending, err := p.gate.Pending(ctx)
		if err != nil {
			return err
		}
		pending = slices.DeleteFunc(pending, func(w gate.Waiting) bool { return shown[w.ID] })
		switch {
		case len(pending) > 0:
		case watch:
			if !idle {
				fmt.Fprintln(p.screen, "Waiting for requests. Ctrl-C stops.")
			}
			idle = true
			time.Sleep(watchEvery)
			continue
		case len(shown) == 0:
			fmt.Fprintln(p.out, "Nothing is waiting.")
			return nil
		default:
			return nil
		}

		if idle = false; watch {
			p.terminal.Ring()
		}
		id, place := pending[len(pending)-1].ID, ""
		if len(pending) > 1 {
			place = fmt.Sprintf("%d more waiting", len(pending)-1)
		}
		shown[id] = true
		switch err := p.ask(ctx, id, place); {
		case errors.Is(err, gate.ErrNotWaiting), errors.As(err, new(*policy.Error)): // another request may be the one that mends it
			fmt.Fprintln(p.screen, display.Line(err.Error()))
		case err != nil:
			return err
		}
	}
}

func (p *approver) ask(ctx context.Context, id, place string) error {
	w, err := p.gate.Review(ctx, id)
	if err != nil {
		return err
	}
	if w.Decision.Verdict != assess.RequireConfirm {
		fmt.Fprintf(p.out, "%s needs no answer: %s is now %s.\n", requestID(w), display.Clip(display.Line(actionText(w)), 60), w.Decision.Verdict)
		return p.gate.Withdraw(ctx, w.ID)
	}
	showRequest(p.screen, w, place)
	question, allows := "Approve?", []policy.Allow(nil)
	if p.policyFile != "" {
		where := assess.Env{Workspace: w.Workspace, MainFolder: w.MainFolder}
		if allows, err = policyfile.Narrow(w.Action, w.Decision, where, w.Masked); err != nil {
			fmt.Fprintf(p.screen, "This can be approved only once: %v.\n", err)
		} else {
			question = "Approve, now and always?"
			fmt.Fprintf(p.screen, "Yes also adds this to %s, whatever is at stake next time:\n%s\n",
				display.Line(p.policyFile), indented(policyfile.Format(allows)))
			if len(w.Decision.AtStake) > len(w.Decision.Losses()) {
				fmt.Fprintln(p.screen, "It still holds if a script that the command runs is changed.")
			}
		}
	}

	pending, err := p.gate.Pending(ctx)
	if err != nil {
		return err
	}
	fromSession := ofSession(pending, w.Session)
	switch answer, err := p.choose(ctx, w, question, len(fromSession)); answer {
	case "yes":
		return p.approve(ctx, w, allows)
	case "no":
		return denyRequest(ctx, p.gate, w, p.out)
	case "refuse all":
		return denyAll(ctx, p.gate, fromSession, p.out)
	default:
		return err
	}
}

// choose waits for an answer to w, one of so many that its session has waiting. It shows the diff on request.
func (p *approver) choose(ctx context.Context, w gate.Waiting, question string, inSession int) (string, error) {
	answers, keys := []string{"yes", "no", "skip"}, []string{"s skips"}
	if len(w.Decision.Losses()) > 0 {
		answers, keys = append(answers, "diff"), append(keys, "d shows the diff")
	}
	if inSession > 1 {
		answers, keys = append(answers, "refuse all"), append(keys, fmt.Sprintf("r refuses all %d of this session's", inSession))
	}
	for {
		answer, err := p.terminal.Choose(ctx, question+" ("+strings.Join(keys, ", ")+") [y/n] ", answers...)
		if answer != "diff" {
			return answer, err
		}
		p.showLoss(ctx, w)
	}
}

func (p *approver) approve(ctx context.Context, w gate.Waiting, allows []policy.Allow) error {
	until, err := p.gate.Approve(ctx, w)
	if err != nil {
		return err
	}
	if allows == nil {
		fmt.Fprintf(p.out, "Approved %s. It can run once, until %s: have the agent try it again.\n", requestID(w), clockTime(until))
		return nil
	}
	if err := p.gate.Allow(ctx, allows); err != nil {
		return fmt.Errorf("approved once, but adding to %s failed: %w", p.policyFile, err)
	}
	fmt.Fprintf(p.out, "Approved %s, and added the entry to %s: have the agent try it again.\n", requestID(w), display.Line(p.policyFile))
	return nil
}
