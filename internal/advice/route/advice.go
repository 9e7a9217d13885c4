package route

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/text/spell"
)

// The values of decision_status.
const (
	Success       = "success"
	NoToolsNeeded = "no_tools_needed"
)

const (
	explanationSource = "policy_template"
	// A reply goes into an agent's context, so its lists are bounded.
	maxListed     = 20
	defaultSkills = 10
	maxSkills     = 100
)

// Capabilities is the first stage: what kinds of help a task needs.
type Capabilities struct {
	Scores map[string]float64 `json:"scores"`
	// Needed lists those that pass the gate, highest first.
	Needed []string `json:"needed"`
	Gate   float64  `json:"gate"`
}

// Analysis is the result of Analyze.
type Analysis struct {
	Status string `json:"decision_status"`
	Origin
	Capabilities Capabilities `json:"capabilities"`
}

func (c *call) analyze(ctx context.Context, s scorer) (Analysis, error) {
	scores, err := s.capabilities(ctx)
	a := Analysis{Status: NoToolsNeeded, Capabilities: Capabilities{scores, []string{}, c.CapabilityGate}}
	for _, have := range c.Capabilities {
		if scores[have.ID] >= c.CapabilityGate {
			a.Status, a.Capabilities.Needed = Success, append(a.Capabilities.Needed, have.ID)
		}
	}
	slices.SortStableFunc(a.Capabilities.Needed, func(x, y string) int { return cmp.Compare(scores[y], scores[x]) })
	return a, err
}

// Analyze finds the capabilities that a task needs, and scores no tool.
func (r *Router) Analyze(ctx context.Context, t Task, seen []SeenTool) (a Analysis, err error) {
	c, err := r.begin(t, seen)
	if err != nil {
		return a, err
	}
	origin, err := c.score(func(s scorer) (err error) {
		a, err = c.analyze(ctx, s)
		return err
	})
	a.Origin = origin
	return a, err
}

// A Recommendation is a tool and how much the task needs it.
type Recommendation struct {
	ToolID string `json:"tool_id"`
	Grade
	Availability      string `json:"availability"`
	ExplanationSource string `json:"explanation_source"`
}

// Advice is the result of Decide.
type Advice struct {
	TaskID string `json:"task_id"`
	Analysis
	Recommendations   []Recommendation `json:"recommendations"`
	NotRecommended    []Recommendation `json:"not_recommended"`
	Guidance          []string         `json:"execution_guidance"`
	ExplanationSource string           `json:"explanation_source"`
}

// Decide recommends tools for a task. The advice has no TaskID until it is remembered.
func (r *Router) Decide(ctx context.Context, t Task, seen []SeenTool) (Advice, error) {
	c, err := r.begin(t, seen)
	if err != nil {
		return Advice{}, err
	}
	a := Advice{Recommendations: []Recommendation{}, NotRecommended: []Recommendation{}, Guidance: []string{}, ExplanationSource: explanationSource}
	var candidates []Entry
	var scores []float64
	origin, err := c.score(func(s scorer) (err error) {
		if a.Analysis, err = c.analyze(ctx, s); err != nil || a.Status == NoToolsNeeded {
			scores = nil
			return err
		}
		candidates = slices.DeleteFunc(c.usable(), func(e Entry) bool { return e.Source == fromCatalog && a.served(e) == nil })
		scores, err = s.tools(ctx, candidates)
		return err
	})
	if err != nil {
		return Advice{}, err
	}
	a.Origin = origin
	for _, i := range engine.Ranked(scores) {
		e := candidates[i]
		rec := Recommendation{e.ID, c.grade(e, scores[i]), e.Availability, explanationSource}
		switch {
		case scores[i] == notScored:
		case rec.Priority != NotRecommended && len(a.Recommendations) < maxListed:
			a.Recommendations = append(a.Recommendations, rec)
			a.Guidance = append(a.Guidance, fmt.Sprintf("%s (%s): %s", e.ID, rec.Priority, cmp.Or(strings.Join(a.served(e), ", "), connectedService)))
		case rec.Priority == NotRecommended && len(a.NotRecommended) < maxListed:
			a.NotRecommended = append(a.NotRecommended, rec)
		case rec.Priority != NotRecommended:
			a.Warnings = addNew(a.Warnings, fmt.Sprintf("only the %d best recommendations are listed", maxListed))
		}
	}
	for _, e := range c.all {
		if e.Availability == Disabled && a.served(e) != nil {
			a.Warnings = append(a.Warnings, e.ID+" suits this task, but "+e.Reason)
		}
	}
	return a, nil
}

// served lists the needed capabilities that an entry has.
func (a Analysis) served(e Entry) (ids []string) {
	for _, id := range a.Capabilities.Needed {
		if slices.Contains(e.Capabilities, id) || slices.Contains(e.Also, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// ToolQuestion asks whether a task needs one tool.
type ToolQuestion struct {
	Task
	ToolID string `json:"tool_id"`
}

// ToolNeed is the result of CheckTool.
type ToolNeed struct {
	Recommendation
	Needed bool `json:"needed"`
	Origin
}

// CheckTool scores one tool, which costs a model one question, or none if the tool cannot be used.
func (r *Router) CheckTool(ctx context.Context, q ToolQuestion, seen []SeenTool) (ToolNeed, error) {
	c, err := r.begin(q.Task, seen)
	if err = cmp.Or(err, checkNames("tool_id", []string{q.ToolID})); err != nil {
		return ToolNeed{}, err
	}
	e, ok := findEntry(c.all, q.ToolID)
	if !ok {
		var ids []string
		for _, e := range c.all {
			ids = append(ids, e.ID)
		}
		nearest, _ := spell.Nearest(q.ToolID, ids)
		return ToolNeed{}, badf("unknown tool_id %q; the nearest is %q, and systemone_get_catalog lists them all", q.ToolID, nearest)
	}
	scores := []float64{0}
	origin, err := c.score(func(s scorer) (err error) {
		if e.usable() {
			scores, err = s.tools(ctx, []Entry{e})
		}
		return err
	})
	if err != nil {
		return ToolNeed{}, err
	}
	grade := c.grade(e, scores[0])
	if !e.usable() {
		grade.Priority, grade.Reason = NotRecommended, e.Reason
	}
	return ToolNeed{Recommendation{e.ID, grade, e.Availability, explanationSource}, grade.Needed(), origin}, nil
}

// findEntry prefers an exact id, then a respelled one, then the name of a catalog tool's server.
func findEntry(entries []Entry, id string) (Entry, bool) {
	for _, is := range []func(Entry) bool{
		func(e Entry) bool { return e.ID == id },
		func(e Entry) bool { return sameName(e.ID, id) },
		func(e Entry) bool { return e.Source != fromProxy && slices.Contains(e.Servers, id) },
	} {
		if i := slices.IndexFunc(entries, is); i >= 0 {
			return entries[i], true
		}
	}
	return Entry{}, false
}

// SkillQuestion asks which skills suit a task.
type SkillQuestion struct {
	Task
	Limit int `json:"limit,omitempty"`
}

// SkillAdvice is the result of RecommendSkills.
type SkillAdvice struct {
	Origin
	Considered      int           `json:"considered_count"`
	Recommendations []GradedSkill `json:"recommendations"`
}

// A GradedSkill is a skill and how well it suits the task.
type GradedSkill struct {
	Name string `json:"skill_name"`
	Grade
	Path string `json:"path"`
}

// RecommendSkills ranks the installed skills for a task.
func (r *Router) RecommendSkills(ctx context.Context, q SkillQuestion) (SkillAdvice, error) {
	if q.Limit < 0 || q.Limit > maxSkills {
		return SkillAdvice{}, badf("limit must be from 1 to %d", maxSkills)
	}
	c, err := r.begin(q.Task, nil)
	if err != nil {
		return SkillAdvice{}, err
	}
	skills := slices.DeleteFunc(slices.Clone(r.loadSkills()), func(s Skill) bool { return s.Availability != Available })
	entries := make([]Entry, len(skills))
	for i, s := range skills {
		entries[i] = Entry{ID: s.Name, Description: s.Description, Category: "skills"}
	}
	var scores []float64
	a := SkillAdvice{Considered: len(skills), Recommendations: []GradedSkill{}}
	a.Origin, err = c.score(func(s scorer) (err error) {
		if len(entries) > 0 {
			scores, err = s.skills(ctx, entries)
		}
		return err
	})
	for _, i := range engine.Ranked(scores) {
		if grade := c.grade(entries[i], scores[i]); grade.Priority != NotRecommended && len(a.Recommendations) < cmp.Or(q.Limit, defaultSkills) {
			a.Recommendations = append(a.Recommendations, GradedSkill{skills[i].Name, grade, skills[i].Path})
		}
	}
	return a, err
}
