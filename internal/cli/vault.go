package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/advice/undo"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/quantity"
)

func vaultCommand(a *app) *cobra.Command {
	s := &setting{app: a}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "vault",
		Short: "Show the size and age of the copies, and what is not covered",
		Example: `  interlock vault
  interlock vault verify               read every copy
  interlock vault forget .env          erase every copy of a file`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return s.inProject(cmd, func(p *undo.Project) error {
				inventory, err := looking(func() (undo.Inventory, error) { return p.Inventory(cmd.Context()) })
				if err != nil {
					return err
				} else if asJSON {
					return printJSONLine(cmd.OutOrStdout(), inventory)
				}
				page := s.page(cmd)
				page.Inventory(inventory)
				return printPaged(cmd.OutOrStdout(), pageText(page))
			})
		},
	}
	s.addFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(vaultVerifyCommand(s), vaultPruneCommand(s), vaultForgetCommand(s))
	return cmd
}

func vaultVerifyCommand(s *setting) *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Read every copy, and drop the damaged ones so that they are made again",
		Long:  "Read every copy in the vault, or with --workspace those of one workspace.\n\nExit status: 1 if any was damaged.",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return s.inProject(cmd, func(here *undo.Project) error {
				projects, err := here.All()
				if err == nil && len(projects) == 0 {
					fmt.Fprintln(cmd.OutOrStdout(), "the vault is empty")
				}
				for _, p := range projects {
					page := s.page(cmd)
					withProgress("Reading the copies", func(count func(done, all int)) {
						if !page.Verify(p, count) {
							err = exitWith(exitFailure)
						}
					})
					fmt.Fprint(cmd.OutOrStdout(), page.String())
				}
				return err
			})
		},
	}
}

// erasing is the consent of a command that drops copies, which is for a person alone.
type erasing struct{ consent }

// propose shows what will go, and reports whether to go ahead.
func (e *erasing) propose(cmd *cobra.Command, what, question string) (goAhead bool, err error) {
	if !e.dryRun {
		if _, err := needPerson(cmd); err != nil {
			return false, err
		}
	}
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), display.Line(what)); err != nil || e.dryRun {
		return false, err
	}
	err = e.ask(cmd, question)
	return err == nil, err
}

func vaultPruneCommand(s *setting) *cobra.Command {
	var e erasing
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Drop now what the policy no longer keeps (for a person)",
		Long: `Drop the steps that are older than undo.keep_for, and more if the vault is near undo.max_size.
The vault does this by itself once a day, so it is needed only to have a lower limit hold at once.`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return s.inProject(cmd, func(p *undo.Project) error {
				what, err := p.Pruning()
				if err != nil {
					return err
				}
				if goAhead, err := e.propose(cmd, what, "Prune it?"); !goAhead {
					return err
				}
				var size int64
				if withProgress("Pruning", func(func(int, int)) { size, err = p.Prune() }); err == nil {
					_, err = fmt.Fprintf(cmd.OutOrStdout(), "It now holds %s.\n", quantity.Bytes(size))
				}
				return err
			})
		},
	}
	e.addFlags(cmd)
	return cmd
}

func vaultForgetCommand(s *setting) *cobra.Command {
	var e erasing
	cmd := &cobra.Command{
		Use:   "forget PATH",
		Short: "Erase every copy of a file or folder, for good (for a person)",
		Long: `Erase every copy of a file, or of all that is in a folder. The file itself is not touched.
It is copied again once it changes, unless undo.exclude in your policy names it.`,
		Args: oneArgument("a file or folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.inProject(cmd, func(p *undo.Project) error {
				forgetting, err := p.Forgetting(args[0])
				if err != nil {
					return err
				}
				what := "This erases every copy of " + forgetting.Path + ". What steps did to it can then not be undone."
				if goAhead, err := e.propose(cmd, what, "Erase them?"); !goAhead {
					return err
				}
				page := s.page(cmd)
				if withProgress("Erasing", func(func(int, int)) { err = page.Forget(forgetting) }); err == nil {
					_, err = io.WriteString(cmd.OutOrStdout(), page.String())
				}
				return err
			})
		},
	}
	e.addFlags(cmd)
	return cmd
}
