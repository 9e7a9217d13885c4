package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/cli/person"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/policyfile"
	"github.com/interlock/interlock/internal/text/bounded"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/policy"
)

const projectPolicy = ".interlock.yaml"

// isProjectPolicy reports whether a file has the name of a repository's policy.
func isProjectPolicy(file string) bool {
	return filepath.Base(file) == projectPolicy || filepath.Base(file) == ".interlock.yml"
}

func policyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Write, check, test and trust policy files",
		Long: `The policy is the built-in rules, then your own file, then the repository's
.interlock.yaml. A repository's file can only make verdicts stricter until you trust it.`,
		Example: `  interlock policy init    start your own file
  interlock policy check   find mistakes, and see what is in force here
  interlock policy test    run your rules' examples`,
	}
	cmd.AddCommand(policyInitCommand(a), policyCheckCommand(a), policyTestCommand(a), policyTrustCommand(a), backtestCommand(a))
	return cmd
}

func policyInitCommand(a *app) *cobra.Command {
	var project bool
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Start a policy file, with examples to uncomment",
		Example: "  interlock policy init\n  interlock policy init --project",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dirs, err := home.Find(a.dataDir)
			if err != nil {
				return err
			}
			file, text, mode := dirs.Policy(), policyfile.UserTemplate, fs.FileMode(0o600)
			if project {
				file, text, mode = home.ProjectPolicy(facts.Environment(".").Workspace), policyfile.ProjectTemplate, 0o644
			}
			if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
				return err
			}
			f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s is there already, and was left as it is", file)
			} else if err != nil {
				return err
			}
			_, err = f.WriteString(text)
			if err = errors.Join(err, f.Close()); err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Uncomment what you need, then run 'interlock policy check'.\n", display.Line(file))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&project, "project", false, "write this repository's "+projectPolicy+" instead of your own file")
	return cmd
}

func policyCheckCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "check [FILE]",
		Short: "Find mistakes in the policy, and show what is in force",
		Long: `Reads your policy and this repository's, or FILE alone over the built-in rules.
A mistake is reported with its file and line, and exit status 2. What is valid but
protects nothing, such as a path that matches no file, gets a warning.`,
		Example: "  interlock policy check\n  interlock policy check draft.yaml",
		Args:    optionalArgument("a policy file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.chosenPolicy(cmd, args)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if len(p.Layers()) == 0 {
				fmt.Fprintln(out, "There is no policy file; 'interlock policy init' starts one.")
			}
			for _, layer := range p.Layers() {
				showLayer(out, layer)
			}
			if ignored := p.Ignored(); len(ignored) > 0 {
				fmt.Fprintf(out, "  ignored: %s\n", display.Line(strings.Join(ignored, ", ")))
				fmt.Fprintln(out, "  A repository loosens the policy only after 'interlock policy trust', and never sets confirm.notify or ledger.keep_details.")
			}
			warnOfIdleProjects(out, p.Allows())
			for _, warning := range a.policyWarnings(p, len(args) == 0) {
				fmt.Fprintf(out, "%s  %s\n", display.PainterFor(out).Paint(display.Yellow, "warning"), display.Line(warning.String()))
			}
			fmt.Fprintf(out, "%d rules are in force.\n", len(p.Rules()))
			return nil
		},
	}
}

// policyWarnings reviews p from the current folder. inForce says that it is not a draft.
func (a *app) policyWarnings(p *policy.Policy, inForce bool) (warnings []policyfile.Warning) {
	env := facts.Environment(".")
	if dirs, err := home.Find(a.dataDir); err == nil && inForce {
		warnings = policyfile.Unread(dirs, env)
	}
	for _, layer := range p.Layers() {
		layer.Repository = layer.Repository || isProjectPolicy(layer.Name)
		warnings = append(warnings, policyfile.Review(layer, env)...)
	}
	return warnings
}

// chosenPolicy returns the policy of the one file in args, or else the one in force here.
func (a *app) chosenPolicy(cmd *cobra.Command, args []string) (*policy.Policy, error) {
	if len(args) == 0 {
		g, err := a.newGate()
		if err != nil {
			return nil, err
		}
		defer g.Close()
		p, err := g.Policy(facts.Environment(".").Cwd)
		return p, gateError(err)
	}
	layer, err := readLayer(cmd, args[0])
	if err != nil {
		return nil, err
	}
	p, err := policy.Load(layer)
	return p, gateError(err)
}

// readLayer reads the policy file that an argument names.
func readLayer(cmd *cobra.Command, name string) (policy.Layer, error) {
	text, err := readInput(cmd, name, maxTextFile)
	if errors.As(err, new(*bounded.TooLargeError)) {
		return policy.Layer{}, usagef("%s is far over the limit of 1 MiB for a policy", inputName(name))
	} else if err != nil {
		return policy.Layer{}, usagef("cannot read the policy: %w", err)
	}
	return policy.Layer{Name: inputName(name), Text: string(text)}, nil
}

// showLayer says what a file was understood to hold, so that a slip in its layout shows.
func showLayer(out io.Writer, layer policy.Layer) {
	standing := ""
	if layer.Trusted {
		standing = " (trusted)"
	} else if layer.Repository {
		standing = " (not trusted: it can only make verdicts stricter)"
	}
	fmt.Fprintf(out, "ok  %s%s\n", display.Line(layer.Name), standing)
	f, err := policy.Parse(layer.Name, layer.Text)
	if err != nil {
		return
	}
	show := func(label string, values ...string) {
		if text := strings.Join(values, ", "); text != "" {
			fmt.Fprintf(out, "  %s: %s\n", label, display.Line(text))
		}
	}
	var off, rules []string
	for _, pack := range f.Packs {
		if !pack.On {
			off = append(off, pack.Name)
		}
	}
	for _, rule := range f.Rules {
		rules = append(rules, rule.ID)
	}
	show("profile", f.Profile)
	show("switched off", slices.Concat(off, f.Disable)...)
	show("protected paths", f.Protect.Paths...)
	show("protected branches", f.Protect.Branches...)
	show("rules", rules...)
	show("hidden tools", f.Hide...)
	for _, allow := range f.Allow {
		item := strings.TrimPrefix(policyfile.Format([]policy.Allow{allow}), "- ")
		show("allow", strings.Split(strings.ReplaceAll(strings.TrimSpace(item), "\n  ", "\n"), "\n")...)
	}
}

func policyTrustCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Let this repository's policy loosen yours",
		Long: `Shows this repository's .interlock.yaml and asks whether to trust it. Trust covers
that exact text in this repository and its worktrees, so any edit ends it.
Only a person at a terminal can give it.`,
		Args: noArguments,
		RunE: a.forPerson(func(cmd *cobra.Command, _ []string, g *gate.Gate, terminal *person.Terminal) error {
			env := facts.Environment(".")
			p, err := g.Policy(env.Cwd)
			if err != nil {
				return err
			}
			at := slices.IndexFunc(p.Layers(), func(l policy.Layer) bool { return l.Repository })
			if at < 0 {
				return usagef("there is no %s in %s; 'interlock policy init --project' starts one", projectPolicy, env.Workspace)
			}
			layer, screen, out := p.Layers()[at], cmd.ErrOrStderr(), cmd.OutOrStdout()
			name := display.Line(layer.Name)
			if layer.Trusted {
				fmt.Fprintf(out, "%s is trusted already.\n", name)
				return nil
			}
			fmt.Fprintf(screen, "%s\n\n%s\n\n", name, indented(layer.Text))
			if loosens := slices.DeleteFunc(slices.Clone(p.Ignored()), func(key string) bool { return key == "confirm.notify" }); len(loosens) > 0 {
				fmt.Fprintf(screen, "These would take effect and loosen your policy: %s\n", display.Line(strings.Join(loosens, ", ")))
			}
			switch yes, err := terminal.Confirm(cmd.Context(), "Trust it?"); {
			case err != nil:
				return err
			case !yes:
				fmt.Fprintln(out, "Not trusted.")
				return exitWith(exitFailure)
			}
			if err := g.Trust(cmd.Context(), layer); err != nil {
				return err
			}
			fmt.Fprintf(out, "Trusted %s, until it is edited.\n", name)
			return nil
		}),
	}
}
