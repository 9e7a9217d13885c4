package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/cli/person"
)

func denyCommand(a *app) *cobra.Command {
	var session string
	cmd := &cobra.Command{
		Use:   "deny ID",
		Short: "Refuse a waiting request, or take back an approval",
		Long: `Voids the request's receipt. For an hour the same action on the same state is
refused without asking you again. 'interlock approve ID' takes a denial back.`,
		Example: "  interlock deny 3f9a1c2e\n  interlock deny --session 8d41",
		Args: func(cmd *cobra.Command, args []string) error {
			if session == "" {
				return oneArgument("the id of a request, which 'interlock approve --list' shows")(cmd, args)
			} else if len(args) > 0 {
				return errors.New("give the id of a request or --session, not both")
			}
			return nil
		},
		RunE: a.forPerson(func(cmd *cobra.Command, args []string, g *gate.Gate, _ *person.Terminal) error {
			ctx, out := cmd.Context(), cmd.OutOrStdout()
			if session != "" {
				requests, err := waitingIn(ctx, g, session)
				if err != nil {
					return err
				}
				return denyAll(ctx, g, requests, out)
			}
			w, err := g.Review(ctx, args[0])
			if err != nil {
				return err
			}
			return denyRequest(ctx, g, w, out)
		}),
	}
	cmd.Flags().StringVar(&session, "session", "", "refuse all that this session has waiting; a unique start or end of its `id` will do")
	return cmd
}

// waitingIn returns the requests of the one session that id names.
func waitingIn(ctx context.Context, g *gate.Gate, id string) ([]gate.Waiting, error) {
	pending, err := g.Pending(ctx)
	if err != nil {
		return nil, err
	}
	if exact := ofSession(pending, id); len(exact) > 0 {
		return exact, nil
	}
	pending = slices.DeleteFunc(pending, func(w gate.Waiting) bool {
		return !strings.HasPrefix(w.Session, id) && !strings.HasSuffix(w.Session, id)
	})
	switch {
	case len(pending) == 0:
		return nil, usagef("no session %q has a request waiting; 'interlock approve --list' shows those that do", id)
	case len(ofSession(pending, pending[0].Session)) < len(pending):
		return nil, usagef("%q matches more than one session; give more of the id", id)
	}
	return pending, nil
}

func ofSession(pending []gate.Waiting, session string) []gate.Waiting {
	return slices.DeleteFunc(slices.Clone(pending), func(w gate.Waiting) bool { return session == "" || w.Session != session })
}

func denyAll(ctx context.Context, g *gate.Gate, requests []gate.Waiting, out io.Writer) error {
	for _, w := range requests {
		// The denial should bar the plan as it is now, but stands without that.
		if fresh, err := g.Review(ctx, w.ID); err == nil {
			w = fresh
		}
		if err := denyRequest(ctx, g, w, out); err != nil && !errors.Is(err, gate.ErrNotWaiting) {
			return err
		}
	}
	return nil
}

func denyRequest(ctx context.Context, g *gate.Gate, w gate.Waiting, out io.Writer) error {
	until, err := g.Deny(ctx, w)
	if err == nil {
		fmt.Fprintf(out, "Denied %s. You will not be asked about it again before %s.\n", requestID(w), clockTime(until))
	}
	return err
}
