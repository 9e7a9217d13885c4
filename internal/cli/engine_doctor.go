package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/advice/route"
	"github.com/interlock/interlock/internal/setup/doctor"
)

// engineChecks asks each engine that is set up one fixed question, and reads what routing would read.
func (a *app) engineChecks(ctx context.Context) []doctor.Check {
	config, err := a.routing()
	if err != nil {
		return []doctor.Check{{Name: "engines", Status: doctor.Fail, Detail: err.Error(), Fix: "set HOME or INTERLOCK_HOME"}}
	}
	router := route.New(config)
	set := router.EngineSet()
	checkEngines(ctx, set)

	var checks []doctor.Check
	for _, s := range set.Statuses() {
		if s.Broken {
			checks = append(checks, doctor.Check{
				Name: "engine " + s.Name, Status: doctor.Fail, Detail: s.Note,
				Fix: "correct its settings (docs/engines.md), then run: interlock engine status --check",
			})
		} else if s.Available {
			checks = append(checks, doctor.Check{Name: "engine " + s.Name, Status: doctor.OK, Detail: s.Note})
		}
	}

	if _, err := set.Select(""); err != nil && !slices.ContainsFunc(set.Statuses(), func(s engine.Status) bool { return s.Broken }) {
		checks = append(checks, doctor.Check{Name: "engines", Status: doctor.Fail, Detail: err.Error(), Fix: "correct or unset INTERLOCK_ENGINE"})
	}

	found, err := router.Refresh(nil)
	if err != nil {
		return append(checks, doctor.Check{Name: "routing", Status: doctor.Fail, Detail: err.Error(), Fix: "correct it; docs/routing.md has the format"})
	}
	check := doctor.Check{Name: "routing", Status: doctor.OK, Detail: fmt.Sprintf("built-in tools: %d; tools from your MCP servers: %d; skills: %d",
		found.BuiltinTools, found.ServedTools, found.Skills)}
	problems := found.Warnings
	if found.SkippedSkills > 0 {
		problems = append(problems, fmt.Sprintf("skills passed over: %d", found.SkippedSkills))
	}
	if len(problems) > 0 {
		check.Status, check.Fix = doctor.Warn, "see why with: interlock route --list"
		check.Detail += "\n" + strings.Join(problems, "\n")
	}
	return append(checks, check)
}
