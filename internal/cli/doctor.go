package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/setup/doctor"
	"github.com/interlock/interlock/internal/setup/install"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
)

func doctorCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [HOST...]",
		Short: "Check that the gate is really in force, and say how to mend it",
		Long: `Check the policy, the store, the key and the vault. Then, for each agent, send a harmless and a forbidden
call through its hook command, check that the agent trusts the hook, and say when it last fired.
Neither call is ever run. Run this in a project: trust goes by folder.`,
		ValidArgs: host.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, chosen, err := new(installOptions).prepare(a, args)
			if err != nil {
				return err
			}
			// Without a lasting path no project hook counts as ours, which is the safe side.
			in.Program, in.HookProgram, _ = install.Programs()
			d := &doctor.Doctor{Installer: *in}
			if d.Store, err = store.Locate(a.dataDir); err != nil {
				return err
			}
			if d.Gate, err = a.newGate(); err != nil {
				return err
			}
			defer d.Gate.Close()

			ctx := cmd.Context()
			checks := slices.Concat(d.Core(ctx), d.Vault(ctx, a.dataDir), d.Hosts(ctx, chosen, len(args) > 0), a.engineChecks(ctx))
			if asJSON {
				err = printJSONLine(cmd.OutOrStdout(), checks)
			} else {
				printChecks(cmd.OutOrStdout(), checks, in.Places.Home)
			}
			if err == nil && slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Status == doctor.Fail }) {
				return exitWith(exitFailure)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the checks as JSON")
	return cmd
}

func printChecks(w io.Writer, checks []doctor.Check, home string) {
	paint := display.PainterFor(w)
	colours := map[doctor.Status]display.Color{doctor.OK: display.Green, doctor.Warn: display.Yellow, doctor.Fail: display.Red}
	width := 0
	for _, c := range checks {
		width = max(width, len(c.Name))
	}
	indent := fmt.Sprintf("%*s", width+8, "")
	for _, c := range checks {
		status := paint.Paint(colours[c.Status], fmt.Sprintf("%-4s", c.Status))
		fmt.Fprintf(w, "%s  %-*s  %s\n", status, width, c.Name, display.Hanging(abbreviateHome(c.Detail, home), indent))
		if c.Fix != "" {
			fmt.Fprintf(w, "%sfix: %s\n", indent, display.Line(c.Fix))
		}
	}
}
