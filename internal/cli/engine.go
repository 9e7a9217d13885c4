package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/advice/decide"
	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/text/display"
)

// exitInterrupted is what a shell reports for a program ended by Ctrl-C.
const exitInterrupted = 130

func engineCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "engine",
		Short: "Set up and check the engines behind decide, judge and route",
		Long: `Three engines give probabilities; "auto" takes the first that is set up.

  laya      a local decision model: interlock engine setup laya
  jev       TypeSafe, OpenRouter or any System One endpoint: set TYPESAFE_API_KEY
  embedded  text matching, which needs nothing; interlock engine setup embedded improves it`,
	}
	cmd.AddCommand(engineStatusCommand(a), engineSetupCommand(a), engineStopCommand(a), engineRemoveCommand(a), engineSuperviseCommand(a))
	return cmd
}

// engineSets holds one Set for each data folder, so that both groups of tools share a loaded model.
var engineSets sync.Map

func (a *app) engines() (*engine.Set, error) {
	dirs, err := home.Find(a.dataDir)
	if err != nil {
		return nil, err
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	userHome, _ := os.UserHomeDir() // without one there are no key files
	set, _ := engineSets.LoadOrStore(dirs.State, engine.NewSet(engine.Config{
		Dir: filepath.Join(dirs.State, "engines"), Home: userHome, Getenv: os.Getenv,
		Supervisor: []string{program, "engine", "supervise", "--data-dir", dirs.State},
	}))
	return set.(*engine.Set), nil
}

// withEngines adapts a command that uses the engines and can be interrupted.
func (a *app) withEngines(run func(*cobra.Command, *engine.Set, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		cmd.SetContext(ctx)
		set, err := a.engines()
		if err == nil {
			err = run(cmd, set, args)
		}
		if err != nil && ctx.Err() != nil {
			return exitWith(exitInterrupted)
		}
		return err
	}
}

func engineStatusCommand(a *app) *cobra.Command {
	var asJSON, check bool
	cmd := &cobra.Command{
		Use: "status", Short: "Show which engines are set up", Args: noArguments,
		RunE: a.withEngines(func(cmd *cobra.Command, set *engine.Set, _ []string) error {
			if check {
				checkEngines(cmd.Context(), set)
			}
			report := decide.Status(set)
			if asJSON {
				if err := printIndentedJSON(cmd.OutOrStdout(), report); err != nil {
					return err
				}
			} else {
				printEngines(cmd.OutOrStdout(), report)
			}
			if _, err := set.Select(""); err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "interlock: there is no default engine:", display.Line(err.Error()))
			}
			if check && (report.Default == nil || slices.ContainsFunc(report.Backends, func(s engine.Status) bool { return s.Broken })) {
				return exitWith(exitFailure)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&check, "check", false, "ask each engine that is set up one small question; exit 1 if any fails")
	return cmd
}

// checkEngines leaves its findings in the Set's statuses.
func checkEngines(ctx context.Context, set *engine.Set) {
	for _, name := range engine.Names() {
		_ = set.Check(ctx, name)
	}
}

func printEngines(w io.Writer, report decide.Report) {
	paint := display.PainterFor(w)
	for _, s := range report.Backends {
		mark, state := " ", paint.Paint(display.Dim, "not ready")
		if report.Default != nil && *report.Default == s.Name {
			mark = "*"
		}
		if s.Available {
			state = paint.Paint(display.Green, "ready    ")
		}
		fmt.Fprintf(w, "%s %-8s  %s  %s\n", mark, s.Name, state, display.Line(s.Note))
	}
}

func installableEngine(cmd *cobra.Command, args []string) error {
	if len(args) == 1 && args[0] == engine.Jev {
		return errors.New("jev needs only a key: set TYPESAFE_API_KEY or OPENROUTER_API_KEY, or save it in ~/.config/typesafe/key")
	}
	if len(args) != 1 || !slices.Contains(cmd.ValidArgs, args[0]) {
		return errors.New("name one engine: laya or embedded")
	}
	return nil
}

func engineSetupCommand(a *app) *cobra.Command {
	var from, url, python string
	cmd := &cobra.Command{
		Use: "setup laya|embedded", Short: "Install an engine's model",
		Long: `laya: install laya-serve into a private virtual environment and load its model. That takes
Python 3.10 or later and several gigabytes. interlock then starts it when it is needed.

embedded: download a 91 MB sentence model from Hugging Face, or from HF_ENDPOINT.`,
		Example: `  interlock engine setup embedded
  interlock engine setup laya
  interlock engine setup laya --url http://127.0.0.1:8000`,
		ValidArgs: []string{engine.Laya, engine.Embedded}, Args: installableEngine,
		RunE: a.withEngines(func(cmd *cobra.Command, set *engine.Set, args []string) (err error) {
			switch {
			case args[0] == engine.Laya:
				err = set.SetUpLaya(cmd.Context(), engine.LayaSetup{URL: url, Checkpoint: from}, python, cmd.ErrOrStderr())
			case url != "" || python != "":
				return usagef("--url and --python are for laya")
			default:
				err = set.SetUpEmbedded(cmd.Context(), from, cmd.ErrOrStderr())
			}
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), args[0], "is ready")
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "take the model from this `folder` instead of downloading it")
	cmd.Flags().StringVar(&url, "url", "", "use the laya-serve already running at this address, and install nothing")
	cmd.Flags().StringVar(&python, "python", "", "the Python to make laya's environment with")
	cmd.MarkFlagsMutuallyExclusive("url", "from")
	cmd.MarkFlagsMutuallyExclusive("url", "python")
	return cmd
}

func engineStopCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "stop [laya]", Short: "Stop the laya-serve that interlock started, to free its memory",
		ValidArgs: []string{engine.Laya}, Args: cobra.MatchAll(optionalArgument("laya"), cobra.OnlyValidArgs),
		RunE: a.withEngines(func(cmd *cobra.Command, set *engine.Set, _ []string) error {
			running, err := set.StopLaya(cmd.Context())
			if err == nil && running {
				fmt.Fprintln(cmd.OutOrStdout(), "laya is stopped; it starts again when needed")
			} else if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "laya was not running")
			}
			return err
		}),
	}
}

func engineRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "remove laya|embedded", Short: "Delete what setup installed",
		ValidArgs: []string{engine.Laya, engine.Embedded}, Args: installableEngine,
		RunE: a.withEngines(func(cmd *cobra.Command, set *engine.Set, args []string) error {
			err := set.Remove(cmd.Context(), args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "%s's files are removed\n", args[0])
			}
			return err
		}),
	}
}

func engineSuperviseCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "supervise", Hidden: true, Args: noArguments,
		RunE: a.withEngines(func(cmd *cobra.Command, set *engine.Set, _ []string) error { return set.SuperviseLaya(cmd.Context()) }),
	}
}
