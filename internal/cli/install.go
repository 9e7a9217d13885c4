package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/cli/person"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/setup/install"
	"github.com/interlock/interlock/internal/text/display"
)

func installCommand(a *app) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "install [HOST...]",
		Short: "Add the hooks and the MCP server to your agents",
		Long: `Add interlock's hooks and MCP server to the agents found on this machine, or to those named:
` + strings.Join(host.Names(), ", ") + `.

Everything else in their settings stays as it is, and each file is backed up first.`,
		Example:   "  interlock install\n  interlock install --dry-run\n  interlock install --wrap",
		ValidArgs: host.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, chosen, err := o.prepare(a, args)
			if err != nil {
				return err
			}
			if in.Program, in.HookProgram, err = install.Programs(); err != nil {
				return err
			}
			if len(args) == 0 {
				chosen = slices.DeleteFunc(chosen, func(h *host.Host) bool { return !in.Places.Present(h) })
			}
			if len(chosen) == 0 {
				return fmt.Errorf("found no coding agent here; name one to install for it anyway: %s", strings.Join(host.Names(), ", "))
			}
			next := "Restart the agents that are running, then check them with: interlock doctor"
			if os.Getenv("INTERLOCK_DB") != "" {
				next += "\nINTERLOCK_DB is not copied into their settings: start them with it set."
			}
			return o.apply(cmd.OutOrStdout(), in, chosen, in.Install, "already installed", next)
		},
	}
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.wrap, "wrap", false, "also put the proxy in front of the other MCP servers")
	for _, h := range host.All() {
		if h.Replies.Allow != "" {
			cmd.Flags().BoolVar(&o.sayAllow, h.Name+"-allow", false, `answer "allow" to `+h.Title+", for a version that refuses an empty answer")
		}
	}
	return cmd
}

func uninstallCommand(a *app) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "uninstall [HOST...]",
		Short: "Remove what install added",
		Long: `Remove interlock's hooks and MCP server from every agent, or from those named, and take the
proxy away from wrapped servers. The ledger, your policy and the vault's copies of your files stay.`,
		ValidArgs: host.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, chosen, err := o.prepare(a, args)
			if err != nil {
				return err
			}
			if found := slices.DeleteFunc(slices.Clone(chosen), in.Absent); len(args) == 0 && len(found) > 0 {
				chosen = found
			}
			return o.apply(cmd.OutOrStdout(), in, chosen, in.Uninstall, "nothing to remove", "Restart the agents that are running.")
		},
	}
	o.addFlags(cmd)
	return cmd
}

type installOptions struct{ project, dryRun, wrap, sayAllow bool }

func (o *installOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.project, "project", false, "change this project's settings, not the user's")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "say what would change, and write nothing")
}

// prepare returns an installer and the hosts named, or all of them.
func (o *installOptions) prepare(a *app, names []string) (*install.Installer, []*host.Host, error) {
	var chosen []*host.Host
	for _, name := range names {
		h, err := host.Parse(name)
		if err != nil {
			return nil, nil, usagef("%w", err)
		}
		if !slices.Contains(chosen, h) {
			chosen = append(chosen, h)
		}
	}
	if chosen == nil {
		chosen = host.All()
	}
	places, err := host.Locate(".")
	if err != nil {
		return nil, nil, err
	}
	dirs, err := home.Find(a.dataDir)
	if err != nil {
		return nil, nil, err
	}
	in := &install.Installer{
		Places: places, BackupDir: filepath.Join(dirs.State, "backups"),
		Wrap: o.wrap, SayAllow: o.sayAllow, DryRun: o.dryRun, ByAgent: person.Marker() != "",
	}
	if a.dataDir != "" || os.Getenv("INTERLOCK_HOME") != "" {
		in.DataDir = dirs.State
	}
	if o.project {
		if places.Project == places.Home {
			return nil, nil, usagef("this is your home folder, not a project: leave out --project")
		}
		in.Scope = host.Project
	}
	return in, chosen, nil
}

// apply changes each host's settings and prints what happened.
func (o *installOptions) apply(w io.Writer, in *install.Installer, chosen []*host.Host, change func(*host.Host) install.Report, unchanged, next string) error {
	paint := display.PainterFor(w)
	short := func(text string) string { return display.Line(abbreviateHome(text, in.Places.Home)) }
	changed, failed := false, false
	for _, h := range chosen {
		r := change(h)
		changed = changed || r.Changed()
		if title := paint.Paint(display.Bold, h.Title); len(r.Files) == 0 {
			fmt.Fprintf(w, "%s: %s\n", title, cmp.Or(r.Skipped, unchanged))
		} else {
			fmt.Fprintln(w, title)
		}
		for _, f := range r.Files {
			what := display.Line(strings.Join(f.Changes, ", "))
			if f.Err != nil {
				what, failed = paint.Paint(display.Red, "left alone: ")+short(f.Err.Error()), true
			}
			if f.Backup != "" {
				what += paint.Paint(display.Dim, " (backup: "+short(f.Backup)+")")
			}
			fmt.Fprintf(w, "  %s: %s\n", short(f.Path), what)
		}
		for _, note := range r.Notes {
			fmt.Fprintf(w, "  %s %s\n", paint.Paint(display.Yellow, "note:"), short(note))
		}
	}
	switch {
	case o.dryRun:
		fmt.Fprintln(w, "\nThis was a dry run: nothing was written.")
	case changed:
		fmt.Fprintln(w, "\n"+next)
	}
	if failed {
		return errors.New("some files could not be changed")
	}
	return nil
}

// abbreviateHome writes ~ for the home folder where a path in text starts with it.
func abbreviateHome(text, home string) string {
	sep := string(filepath.Separator)
	return strings.NewReplacer(" "+home+sep, " ~"+sep, "("+home+sep, "(~"+sep).Replace(" " + text)[1:]
}
