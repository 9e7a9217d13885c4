package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/decide"
	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/text/bounded"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/textfile"
)

// subjectFlags are the flags that decide and judge share.
type subjectFlags struct {
	decide.Subject
	text, file string
	asJSON     bool
}

func (f *subjectFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.text, "state", "", "the facts, as text")
	cmd.Flags().StringVar(&f.file, "state-file", "", "read the facts from a `file`, parsed if it ends in .json; - is standard input")
	cmd.Flags().StringVar(&f.StateLabel, "state-label", "", "what the text is, such as \"ticket\"")
	cmd.Flags().StringVar(&f.Backend, "backend", "", "auto, laya, jev or embedded")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
}

func (f *subjectFlags) read(cmd *cobra.Command) (decide.Subject, error) {
	s, text := f.Subject, f.text
	if f.file != "" {
		// A terminal or a pipe may never end, and Ctrl-C only cancels the context.
		var data []byte
		done := make(chan error, 1)
		go func() {
			var err error
			data, err = readInput(cmd, f.file, maxTextFile)
			done <- err
		}()
		select {
		case <-cmd.Context().Done():
			return s, cmd.Context().Err()
		case err := <-done:
			if errors.As(err, new(*bounded.TooLargeError)) {
				return s, &decide.QuestionError{Reason: "the state file is far over the limit of 32000 characters"}
			} else if err != nil {
				return s, err
			}
		}
		text = textfile.Decode(data)
	}
	if strings.TrimSpace(text) == "" {
		return s, errors.New("there is no state: pass --state TEXT or --state-file FILE")
	}
	if s.State = []byte(text); !strings.EqualFold(filepath.Ext(f.file), ".json") || canon.Check(s.State) != nil {
		s.State, _ = json.Marshal(text) // a string always encodes
	}
	return s, nil
}

// ownCall puts the command line's use of one of our tools through the gate, as the server would.
func (a *app) ownCall(cmd *cobra.Command, name string, arguments any, sendsTo string, run func(g *gate.Gate, entry int64) error) (err error) {
	action := assess.Action{Kind: assess.KindTool, Server: tool.ServerName, Tool: name, SendsTo: sendsTo}
	if action.Arguments, err = json.Marshal(arguments); err != nil {
		return &decide.QuestionError{Reason: "a threshold must be a number from 0 to 1"}
	}
	if action.Cwd, err = os.Getwd(); err != nil {
		return err
	}
	g, err := a.newGate()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, g.Close()) }()
	return a.gated(cmd, g, action, func(entry int64) (gate.Outcome, error) { return gate.Outcome{}, run(g, entry) })
}

// decisionError reports an error in the form, and with the status, that scripts for layajev expect.
func decisionError(cmd *cobra.Command, err error) error {
	if errors.As(err, new(*exitError)) || cmd.Context().Err() != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "error:", display.Line(err.Error()))
	if decide.Kind(err) == "InternalError" {
		return exitWith(exitFailure)
	}
	return exitWith(exitUsage)
}

func decisionStatus(decision string) error {
	if decision == decide.Act {
		return nil
	}
	return exitWith(exitConfirm)
}

func decideCommand(a *app) *cobra.Command {
	var flags subjectFlags
	var options []string
	var in decide.Triage
	cmd := &cobra.Command{
		Use: "decide", Short: "Choose among options, or escalate if it is too close to call", Args: noArguments,
		Long: `Give each option a probability. The answer is ACT (exit 0) if the leader is likely enough and
far enough ahead, and otherwise ESCALATE (exit 3). Past 20 options, it shortlists first.`,
		Example: `  interlock decide --state 'I was charged twice for my order' --instruction 'Which team?' \
    --option 'billing::charges and refunds' --option 'support::login trouble'`,
		RunE: a.withEngines(func(cmd *cobra.Command, set *engine.Set, _ []string) (err error) {
			if in.Subject, err = flags.read(cmd); err != nil {
				return decisionError(cmd, err)
			}
			if len(options) < 2 {
				return decisionError(cmd, errors.New("pass at least 2 options, each with --option"))
			}
			in.Options = optionsJSON(options)
			name := "decide"
			if len(options) > decide.MaxOptions || in.Keep != 0 {
				name = "triage_options"
			}
			var d decide.Decision
			err = a.ownCall(cmd, name, in, in.SendsTo(set), func(*gate.Gate, int64) (err error) {
				if name == "decide" {
					d, err = decide.Decide(cmd.Context(), set, in.Choice)
				} else {
					d, err = decide.TriageOptions(cmd.Context(), set, in)
				}
				return err
			})
			if err != nil {
				return decisionError(cmd, err)
			}
			if flags.asJSON {
				err = printIndentedJSON(cmd.OutOrStdout(), d)
			} else {
				printChoice(cmd.OutOrStdout(), d)
			}
			return cmp.Or(err, decisionStatus(d.Decision))
		}),
	}
	flags.add(cmd)
	cmd.Flags().StringArrayVar(&options, "option", nil, "`label`, or label::description; repeat it")
	in.Instruction = cmd.Flags().String("instruction", "", "the question (required)")
	in.ActAt = cmd.Flags().Float64("act-at", decide.DefaultActAt, "the probability that the leader needs")
	in.Margin = cmd.Flags().Float64("margin", decide.DefaultMargin, "the lead that it needs over the runner-up")
	cmd.Flags().IntVar(&in.Keep, "keep", 0, "shortlist this many options first (5 if there are over 20)")
	cmd.Flags().Float64("threshold", 0, "")
	_ = cmd.Flags().MarkDeprecated("threshold", "it has no effect on decide: use --act-at")
	_ = cmd.MarkFlagRequired("instruction")
	return cmd
}

func optionsJSON(flags []string) json.RawMessage {
	var options []engine.Ordered[string]
	for _, flag := range flags {
		label, description, _ := strings.Cut(flag, "::")
		options = append(options, engine.Ordered[string]{{Key: "label", Value: strings.TrimSpace(label)}, {Key: "description", Value: strings.TrimSpace(description)}})
	}
	data, _ := json.Marshal(options) // strings always encode
	return data
}

func printChoice(w io.Writer, d decide.Decision) {
	const barWidth = 20
	paint, colour := display.PainterFor(w), display.Yellow
	if d.Decision == decide.Act {
		colour = display.Green
	}
	fmt.Fprintf(w, "%s  %s\n  %s\n", paint.Paint(colour, strings.ToUpper(d.Decision)), display.Line(d.Recommendation), display.Line(d.Reason))
	rows := slices.Clone(d.Probabilities)
	slices.SortStableFunc(rows, func(x, y engine.Pair[float64]) int { return cmp.Compare(y.Value, x.Value) })
	for _, row := range rows {
		fmt.Fprintf(w, "  %.3f  %-*s  %s\n", row.Value, barWidth, strings.Repeat("#", int(math.Round(row.Value*barWidth))), display.Line(row.Key))
	}
	if d.Shortlist != nil {
		fmt.Fprintf(w, "  discarded: %d (--json lists them)\n", len(d.Discarded))
	}
	fmt.Fprintln(w, "  backend:", sourceText(d.Source))
	if d.Note != "" {
		fmt.Fprintln(w, "  note:", d.Note)
	}
}

func sourceText(s decide.Source) string {
	if s.Model == nil {
		return s.Backend
	}
	return fmt.Sprintf("%s (%s)", s.Backend, display.Line(*s.Model))
}

func judgeCommand(a *app) *cobra.Command {
	var flags subjectFlags
	var in decide.Claim
	cmd := &cobra.Command{
		Use: "judge", Short: "Give the probability that the answer to a question is yes", Args: noArguments,
		Long:    "Exit 0 for yes and 3 for no. It needs the laya or jev engine.",
		Example: `  interlock judge --state-file ticket.json --question 'Is a refund owed?'`,
		RunE: a.withEngines(func(cmd *cobra.Command, set *engine.Set, _ []string) (err error) {
			var j decide.Judgement
			if in.Subject, err = flags.read(cmd); err == nil {
				err = a.ownCall(cmd, "judge", in, in.SendsTo(set), func(*gate.Gate, int64) (err error) {
					j, err = decide.Judge(cmd.Context(), set, in)
					return err
				})
			}
			if err != nil {
				return decisionError(cmd, err)
			}
			if flags.asJSON {
				return cmp.Or(printIndentedJSON(cmd.OutOrStdout(), j), decisionStatus(j.Decision))
			}
			answer := "NO"
			if j.Decision == decide.Act {
				answer = "YES"
			} else if j.Yes {
				answer = "ESCALATE: " + j.Reason
			}
			fmt.Fprintf(cmd.OutOrStdout(), "P(true) = %.4f   (threshold %v) -> %s\n  backend: %s\n", j.Probability, j.Threshold, answer, sourceText(j.Source))
			return decisionStatus(j.Decision)
		}),
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&in.Question, "question", "", "a question with a yes or no answer (required)")
	in.NoulActAt = cmd.Flags().Float64("threshold", decide.DefaultNoulActAt, "the probability that counts as yes")
	_ = cmd.MarkFlagRequired("question")
	return cmd
}
