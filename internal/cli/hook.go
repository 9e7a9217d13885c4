package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/door/hook"
	"github.com/interlock/interlock/internal/host"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook HOST",
		Short: "Judge one tool call for an agent (install sets this up)",
		Long: `Read one hook payload on standard input, judge the call, and reply as the host requires.
HOST is one of ` + strings.Join(host.Names(), ", ") + `.

The exit status is 0 with a reply, or 2 with a reason on standard error, which stops the call.`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
				return cmd.Help()
			}
			return exitWith(hook.Main(args, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()))
		},
	}
	cmd.SetUsageTemplate("Usage:\n  interlock hook HOST [flags]\n\nFlags:\n" + hook.Usage + "\n")
	return cmd
}
