package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/advice/route"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
)

func (a *app) routing() (c route.Config, err error) {
	dirs, err := home.Find(a.dataDir)
	if err != nil {
		return c, err
	}
	c.ConfigDir = dirs.Config
	if c.Engines, err = a.engines(); err != nil {
		return c, err
	}
	if c.Cwd, err = os.Getwd(); err != nil {
		return c, err
	}
	c.Places, err = host.Locate(c.Cwd)
	return c, err
}

// routed is the advice on tools with that on skills.
type routed struct {
	route.Advice
	Skills route.SkillAdvice `json:"skills"`
}

func routeCommand(a *app) *cobra.Command {
	var asJSON, list, snippet bool
	var task route.Task
	var servers []string
	cmd := &cobra.Command{
		Use: "route TASK", Short: "Say which tools and skills a task needs",
		Example: `  interlock route 'compare our auth code with the current Fastify docs'
  interlock route --list                  what routing knows, and why any of it is passed over
  interlock route --agents-md >> AGENTS.md`,
		RunE: a.withEngines(func(cmd *cobra.Command, _ *engine.Set, args []string) error {
			if task.Query = strings.Join(args, " "); (list || snippet) == (len(args) > 0) {
				return usagef("describe a task, or pass --list or --agents-md without one")
			}
			if snippet {
				_, err := io.WriteString(cmd.OutOrStdout(), route.AgentInstructions)
				return err
			}
			if cmd.Flags().Changed("servers") {
				task.Context = &route.TaskContext{Servers: append([]string{}, servers...)}
			}
			config, err := a.routing()
			if err != nil {
				return err
			}
			if list {
				err = a.listRoutes(cmd, route.New(config), asJSON)
			} else {
				err = a.routeTask(cmd, route.New(config), task, asJSON)
			}
			if route.IsBadInput(err) {
				return usagef("%w", err)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&task.Backend, "backend", "", "auto, laya, jev or embedded")
	cmd.Flags().StringSliceVar(&servers, "servers", nil, "the MCP servers at hand, in place of those in your agents' settings")
	cmd.Flags().BoolVar(&list, "list", false, "list the tools and skills that routing knows")
	cmd.Flags().BoolVar(&snippet, "agents-md", false, "print the lines that tell an agent to route")
	cmd.MarkFlagsMutuallyExclusive("list", "agents-md")
	return cmd
}

func (a *app) routeTask(cmd *cobra.Command, router *route.Router, task route.Task, asJSON bool) error {
	ctx := cmd.Context()
	return a.ownCall(cmd, route.DecideTool, task, router.SendsTo(task), func(g *gate.Gate, entry int64) error {
		s, err := store.Of(ctx, g)
		if err != nil {
			return err
		}
		var r routed
		if r.Advice, err = router.Route(ctx, s, entry, task); err != nil {
			return err
		}
		if r.Engine == engine.Embedded {
			task.Backend = r.Engine // a model that has just failed is not waited for twice
		}
		if r.Skills, err = router.RecommendSkills(ctx, route.SkillQuestion{Task: task}); err != nil {
			return err
		}
		if asJSON {
			return printIndentedJSON(cmd.OutOrStdout(), r)
		}
		printWarnings(cmd.ErrOrStderr(), slices.Concat(r.Warnings, r.Skills.Warnings))
		return printRoute(cmd.OutOrStdout(), r)
	})
}

// printWarnings prints each different warning once.
func printWarnings(w io.Writer, warnings []string) {
	for i, warning := range warnings {
		if !slices.Contains(warnings[:i], warning) {
			fmt.Fprintln(w, "note:", display.Line(warning))
		}
	}
}

func printRoute(w io.Writer, r routed) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if r.Status == route.NoToolsNeeded {
		fmt.Fprintln(table, "no tools needed")
	} else if len(r.Recommendations) == 0 {
		fmt.Fprintln(table, "no available tool stands out for:", display.Line(strings.Join(r.Capabilities.Needed, ", ")))
	}
	for _, rec := range r.Recommendations {
		fmt.Fprintf(table, "%s\t%.2f\t%s\t%s\n", rec.Priority, rec.Score, display.Line(rec.ToolID), rec.Availability)
	}
	for _, skill := range r.Skills.Recommendations {
		fmt.Fprintf(table, "%s\t%.2f\tskill %s\t%s\n", skill.Priority, skill.Score, display.Line(skill.Name), display.Line(skill.Path))
	}
	fmt.Fprintf(table, "engine: %s (%s)\n", r.Engine, display.Line(cmp.Or(r.ModelUsed, "no model named")))
	return table.Flush()
}

func (a *app) listRoutes(cmd *cobra.Command, router *route.Router, asJSON bool) error {
	query := route.ListQuery{Type: "all"}
	return a.ownCall(cmd, route.ListTool, query, "", func(g *gate.Gate, _ int64) error {
		s, err := store.Of(cmd.Context(), g)
		if err != nil {
			return err
		}
		seen, err := route.Seen(cmd.Context(), s)
		if err != nil {
			return err
		}
		l, err := router.List(query, seen)
		if err != nil {
			return err
		}
		if asJSON {
			return printIndentedJSON(cmd.OutOrStdout(), l)
		}
		printWarnings(cmd.ErrOrStderr(), l.Warnings)
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		for _, e := range l.Tools {
			fmt.Fprintf(table, "%s\t%s\t%s\n", display.Line(e.ID), e.Availability, e.Reason)
		}
		for _, skill := range l.Skills {
			fmt.Fprintf(table, "skill %s\t%s\t%s\n", display.Line(skill.Name), skill.Availability, display.Line(cmp.Or(skill.Reason, skill.Path)))
		}
		return table.Flush()
	})
}
