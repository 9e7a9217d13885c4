package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/cli/person"
	"github.com/interlock/interlock/internal/record/tooldef"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
)

// A pinLine is one line of 'pins --json'.
type pinLine struct {
	Server     string          `json:"server"`
	Name       string          `json:"name"`
	Definition json.RawMessage `json:"definition"`
	Changed    json.RawMessage `json:"changed,omitempty"`
}

func pinsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "pins [SERVER [TOOL...]]",
		Short: "List the tools that the proxy has pinned, and how any has changed",
		Example: `  interlock pins                 every server's tools
  interlock pins accept files    take the changes after upgrading the server "files"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			pins, err := a.pins(cmd, args)
			if err != nil {
				return err
			}
			if len(pins) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "No tool is pinned yet. 'interlock proxy' pins a server's tools when it first sees them.")
			}
			for _, p := range pins {
				line := pinLine{p.Server, p.Name, json.RawMessage(p.Definition), json.RawMessage(p.Changed)}
				if !asJSON {
					printPin(cmd.OutOrStdout(), p)
				} else if err := printJSONLine(cmd.OutOrStdout(), line); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each tool with its whole definition, one a line")
	cmd.AddCommand(&cobra.Command{
		Use:   "accept SERVER [TOOL...]",
		Short: "Accept a server's changed tool definitions (a person, at a terminal)",
		Args:  someArguments("the name of a server, which 'interlock pins' shows"),
		RunE:  a.forPerson(a.acceptPins),
	})
	return cmd
}

// pins returns the pins that args select: all, a server's, or some of a server's.
func (a *app) pins(cmd *cobra.Command, args []string) (pins []store.Pin, err error) {
	err = a.withLedger(cmd, func(s *store.Store) (err error) {
		pins, err = s.AllPins(cmd.Context())
		return err
	})
	if err != nil && !store.Is(err, store.Absent) {
		return nil, err
	}
	if len(args) == 0 {
		return pins, nil
	}
	server, tools := args[0], args[1:]
	if pins = slices.DeleteFunc(pins, func(p store.Pin) bool { return p.Server != server }); len(pins) == 0 {
		return nil, usagef("no server called %q has pinned tools; 'interlock pins' lists them all", server)
	}
	for _, tool := range tools {
		if !slices.ContainsFunc(pins, func(p store.Pin) bool { return p.Name == tool }) {
			return nil, usagef("%s has no pinned tool called %q", server, tool)
		}
	}
	return slices.DeleteFunc(pins, func(p store.Pin) bool { return len(tools) > 0 && !slices.Contains(tools, p.Name) }), nil
}

func printPin(w io.Writer, p store.Pin) {
	name := display.Line(p.Server + "/" + p.Name)
	if p.Changed == "" {
		fmt.Fprintf(w, "pinned   %s\n", name)
		return
	}
	fmt.Fprintf(w, "%s  %s\n", display.PainterFor(w).Paint(display.Yellow, "changed"), name)
	for _, line := range tooldef.Diff(p.Definition, p.Changed) {
		fmt.Fprintf(w, "  %s\n", display.Line(line))
	}
}

func (a *app) acceptPins(cmd *cobra.Command, args []string, g *gate.Gate, terminal *person.Terminal) error {
	pins, err := a.pins(cmd, args)
	if err != nil {
		return err
	}
	if pins = slices.DeleteFunc(pins, func(p store.Pin) bool { return p.Changed == "" }); len(pins) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "Nothing has changed.")
		return nil
	}
	for _, p := range pins {
		printPin(cmd.ErrOrStderr(), p)
	}
	what := counted(len(pins), "changed tool", "changed tools")
	if yes, err := terminal.Confirm(cmd.Context(), "Accept "+what+"?"); err != nil {
		return err
	} else if !yes {
		return exitWith(exitConfirm)
	}
	for _, p := range pins {
		if err := g.AcceptTool(cmd.Context(), p.Server, json.RawMessage(p.Changed), gate.ByTerminal); err != nil {
			return err
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Accepted %s.\n", what)
	return nil
}
