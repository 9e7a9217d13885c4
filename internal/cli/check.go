package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/bounded"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/textfile"
)

// A checker is the check command with its flags.
type checker struct {
	json, explain, batch, staged, worktree bool
	cwd, shell, diff                       string

	gate *gate.Gate
}

// A checked is one line of check's JSON output.
type checked struct {
	ID json.RawMessage `json:"id,omitempty"`
	*assess.Decision
	Facts *assess.Facts `json:"facts,omitempty"`
	Error string        `json:"error,omitempty"`
}

func checkCommand(a *app) *cobra.Command {
	var c checker
	cmd := &cobra.Command{
		Use:   "check 'COMMAND'",
		Short: "Say what a command or a change would lose, without running it",
		Long: `Judge a command, or a change, against the files and git state as they are now.
Nothing is run and nothing is recorded.

Exit status: 0 ALLOW, 3 REQUIRE_CONFIRM, 4 BLOCK, 2 bad input.
With --batch: 0 whatever the verdicts, or 2 if a line was bad.`,
		Example: `  interlock check 'git reset --hard'             would anything be lost?
  interlock check --explain 'rm -rf build'       show the effects, facts and rules
  interlock check --json --cwd ../api 'git clean -fdx'
  interlock check --shell powershell 'Remove-Item -Recurse src'
  interlock check - < deploy.sh                  judge a script

  interlock check --staged                       in a pre-commit hook
  git diff origin/main... >change.diff && interlock check --diff change.diff

  echo '{"id": 1, "kind": "shell", "command": "git push -f"}' | interlock check --batch`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := c.settle(args); err != nil {
				return err
			}
			if c.gate, err = a.newGate(); err != nil {
				return err
			}
			defer c.gate.Close()
			if c.batch {
				return c.checkBatch(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
			}
			return c.checkOne(cmd, args)
		},
	}
	f := cmd.Flags()
	f.BoolVar(&c.json, "json", false, "print the decision as JSON")
	f.BoolVar(&c.explain, "explain", false, "also show the effects, the facts looked up and every rule that matched")
	f.StringVar(&c.cwd, "cwd", "", "judge as if in the folder `DIR`")
	f.StringVar(&c.shell, "shell", "", "the command's `LANGUAGE`: bash (the default), zsh, powershell or cmd")
	f.BoolVar(&c.staged, "staged", false, "judge the staged change")
	f.BoolVar(&c.worktree, "worktree", false, "judge all uncommitted changes, untracked files included")
	f.StringVar(&c.diff, "diff", "", "judge the unified diff in `FILE` (- for standard input)")
	f.BoolVar(&c.batch, "batch", false, "read one JSON action a line, and print one decision a line")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w\nif that flag belongs to the command, quote it: interlock check 'rm -rf dist'", err)
	})
	return cmd
}

// settle checks that the flags name one thing to judge, in a folder that exists.
func (c *checker) settle(args []string) (err error) {
	subjects := 0
	for _, given := range []bool{len(args) > 0, c.staged, c.worktree, c.diff != "", c.batch} {
		if given {
			subjects++
		}
	}
	if subjects != 1 {
		return usagef("give one of: a quoted command, --staged, --worktree, --diff FILE, --batch\nfor example: interlock check 'git reset --hard'")
	}
	if c.shell = strings.ToLower(c.shell); c.shell != "" && len(args) == 0 && !c.batch {
		return usagef("--shell goes with a command, not with a change")
	}
	if c.cwd, err = filepath.Abs(host.LocalPath(c.cwd)); err != nil {
		return err
	}
	if info, err := os.Stat(c.cwd); err != nil || !info.IsDir() {
		return usagef("--cwd: %s is not a folder", c.cwd)
	}
	return nil
}

func (c *checker) checkOne(cmd *cobra.Command, args []string) error {
	action, err := c.action(cmd, args)
	if err != nil {
		return err
	}
	result, err := c.judge(cmd.Context(), action, c.explain || action.From != "")
	if err != nil {
		return gateError(err)
	}
	if action.From != "" && slices.ContainsFunc(result.Facts.Found, func(f assess.Fact) bool { return f.Need.Kind == assess.NeedChange && f.Missing }) {
		return usagef("--%s: %s is not in a git repository", action.From, c.cwd)
	}
	if !c.explain {
		result.Facts = nil
	}
	if p, err := c.gate.Policy(c.cwd); err == nil {
		for _, setting := range p.Ignored() {
			fmt.Fprintf(cmd.ErrOrStderr(), "interlock: ignored until you run `interlock policy trust`: %s\n", display.Line(setting))
		}
	}
	out := cmd.OutOrStdout()
	if c.json {
		err = printJSONLine(out, result)
	} else if printDecision(out, *result.Decision); c.explain {
		printExplanation(out, *result.Decision, *result.Facts)
	}
	return cmp.Or(err, exitWith(verdictStatus(result.Verdict)))
}

func (c *checker) action(cmd *cobra.Command, args []string) (a assess.Action, err error) {
	a.Kind = assess.KindChange
	switch {
	case c.staged:
		a.From = "staged"
	case c.worktree:
		a.From = "worktree"
	case c.diff != "":
		a.Diff, err = readActionText(cmd, c.diff)
		a.Diff = cmp.Or(a.Diff, "\n") // an empty diff is a change of nothing
	case len(args) > 1:
		a.Kind = assess.KindShell
		a.Command, err = shellText(args)
	case args[0] == "-":
		a.Kind = assess.KindShell
		a.Command, err = readActionText(cmd, "-")
	default:
		a.Kind, a.Command = assess.KindShell, args[0]
	}
	return a, err
}

// readActionText reads a file, or standard input for "-", up to the size of an action.
func readActionText(cmd *cobra.Command, name string) (string, error) {
	data, err := readInput(cmd, name, 2*canon.MaxBytes) // UTF-16 shrinks; the gate applies the exact limit
	if errors.As(err, new(*bounded.TooLargeError)) {
		err = fmt.Errorf("%s is %w", inputName(name), canon.SizeError(canon.MaxBytes))
	}
	if err != nil {
		return "", usagef("%w", err)
	}
	return textfile.Decode(data), nil
}

// judge fills in what the flags say of an action, and assesses it.
func (c *checker) judge(ctx context.Context, a assess.Action, withFacts bool) (result checked, err error) {
	a = facts.Place(a, c.cwd)
	if a.Kind == assess.KindShell {
		a.Shell = cmp.Or(a.Shell, c.shell)
	}
	result.Decision = new(assess.Decision)
	if withFacts {
		result.Facts = new(assess.Facts)
		*result.Decision, *result.Facts, err = c.gate.Explain(ctx, a)
	} else {
		*result.Decision, err = c.gate.Check(ctx, a)
	}
	return result, err
}
