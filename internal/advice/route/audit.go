package route

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/store"
)

const maxAnswer = 1_000_000

// Execution is what a caller says about a task that it has done.
type Execution struct {
	TaskID string `json:"task_id,omitempty"`
	// Executed, if empty, is taken from the ledger.
	Executed []string `json:"executed_tools,omitempty"`
	// Recommended, if given, replaces the task's own list.
	Recommended []string `json:"recommended_tools,omitempty"`
}

// An Audit compares what was recommended with what ran. Optional tools count neither way.
type Audit struct {
	TaskID         string   `json:"task_id"`
	Utilization    float64  `json:"recommendation_utilization"`
	Missed         []string `json:"missed_recommendations"`
	MissedRequired []string `json:"missed_required"`
	Unrecommended  []string `json:"unrecommended_tools"`
	Executed       []string `json:"executed_tools"`
	// ExecutedSource is "caller" or "ledger".
	ExecutedSource string   `json:"executed_source"`
	Warnings       []string `json:"warnings"`
}

// Audit reports which recommendations were followed.
func (r *Router) Audit(ctx context.Context, s *store.Store, x Execution) (Audit, error) {
	if err := cmp.Or(checkNames("task_id", []string{x.TaskID}), checkNames("executed_tools", x.Executed), checkNames("recommended_tools", x.Recommended)); err != nil {
		return Audit{}, err
	}
	a := Audit{x.TaskID, 1, []string{}, []string{}, []string{}, []string{}, "caller", []string{}}
	var task store.Task
	var uses []use
	for _, name := range x.Executed {
		uses = append(uses, use{name: name})
	}
	// An id that was copied by hand may have gained spaces or capitals.
	pieces := strings.FieldsFunc(strings.ToLower(x.TaskID), func(r rune) bool { return r <= ' ' })
	err := s.Read(ctx, func(tx *store.Tx) (err error) {
		var known bool
		task, known, err = tx.Task(strings.Join(pieces, ""))
		switch {
		case err != nil:
		case !known && x.Recommended == nil:
			err = badf("unknown task_id %q: pass the one from systemone_decide_tools, or list recommended_tools", x.TaskID)
		case !known:
			a.Warnings = append(a.Warnings, "the task is not known, so its priorities are not, and the ledger was not read")
		case uses == nil:
			var gap string
			a.ExecutedSource = "ledger"
			if uses, gap, err = usesSince(tx, task); gap != "" {
				a.Warnings = append(a.Warnings, gap)
			}
		}
		return err
	})
	if err != nil {
		return Audit{}, err
	}
	catalog, servers, err := r.load()
	if err != nil {
		return Audit{}, err
	}
	a.compare(advised(task, x.Recommended), uses, func(id string, u use) bool { return catalog.counts(servers, id, u) })
	if uses == nil && a.ExecutedSource == "ledger" {
		a.Warnings = append(a.Warnings, "the ledger shows nothing since this task; it sees only what passes the hook, the proxy or 'interlock run'")
	}
	return a, nil
}

func advised(task store.Task, listed []string) []store.TaskTool {
	if listed == nil {
		return task.Tools
	}
	var tools []store.TaskTool
	for _, id := range listed {
		t := store.TaskTool{ID: id, Priority: Recommended}
		if slices.Contains(task.Tools, store.TaskTool{ID: id, Priority: Required}) {
			t.Priority = Required
		}
		tools = addNew(tools, t)
	}
	return tools
}

func (a *Audit) compare(tools []store.TaskTool, uses []use, counts func(id string, u use) bool) {
	wanted, ran, advisedUse := 0, map[string]bool{}, map[string]bool{}
	for _, u := range uses {
		a.Executed = addNew(a.Executed, u.name)
		for _, t := range tools {
			if counts(t.ID, u) {
				ran[t.ID], advisedUse[u.name] = true, true
			}
		}
	}
	for _, name := range a.Executed {
		if !advisedUse[name] {
			a.Unrecommended = append(a.Unrecommended, name)
		}
	}
	for _, t := range tools {
		if t.Priority == Optional {
			continue
		}
		if wanted++; ran[t.ID] {
			continue
		}
		if a.Missed = append(a.Missed, t.ID); t.Priority == Required {
			a.MissedRequired, a.Warnings = append(a.MissedRequired, t.ID), append(a.Warnings, t.ID+" was required but did not run")
		}
	}
	if wanted > 0 {
		a.Utilization = float64(wanted-len(a.Missed)) / float64(wanted)
	}
}

// counts reports whether u is a use of the tool id, however a host spells its
// name: "context7", "mcp__context7__get_docs" and "context7/get_docs" all use context7.
func (c *catalog) counts(config *configured, id string, u use) bool {
	name := u.name
	if server, rest, ok := strings.Cut(name, "/"); ok && config.proxied[server] != "" {
		name = config.proxied[server] + "/" + rest
	}
	if sameName(id, name) {
		return true
	}
	servers := []string{id}
	if i := slices.IndexFunc(c.Tools, func(e Entry) bool { return e.ID == id }); i >= 0 {
		e := c.Tools[i]
		byAlias := slices.ContainsFunc(e.Aliases, func(alias string) bool { return sameName(alias, name) })
		byProgram := slices.ContainsFunc(u.programs, func(p string) bool { return slices.Contains(e.Programs, p) })
		if byAlias || byProgram {
			return true
		}
		if server, _, ok := strings.Cut(name, "/"); ok {
			return slices.Contains(c.servedBy(server), i)
		}
		servers = append(servers, e.Servers...)
	} else if strings.Contains(id, "/") {
		return false // one tool of a server, not all of them
	}
	return slices.ContainsFunc(servers, func(server string) bool { return strings.HasPrefix(nameKey(name)+" ", nameKey(server)+" ") })
}

// Result is a finished task's answer, and what its user made of it.
type Result struct {
	Execution
	Answer  string `json:"final_answer,omitempty"`
	Outcome string `json:"user_reported_outcome,omitempty"`
}

// An Evaluation says what can be measured about a result, and what cannot.
type Evaluation struct {
	TaskSuccess      string   `json:"task_success"`
	AnswerCharacters int      `json:"answer_characters"`
	Audit            *Audit   `json:"audit,omitempty"`
	Limitations      []string `json:"limitations"`
}

// Evaluate never infers success: only a person's report sets it.
func (r *Router) Evaluate(ctx context.Context, s *store.Store, res Result) (Evaluation, error) {
	e := Evaluation{TaskSuccess: cmp.Or(res.Outcome, "unknown"), AnswerCharacters: utf8.RuneCountInString(res.Answer), Limitations: []string{
		"The answer was not checked for correctness.",
		"Which tools ran, and how many, is no evidence that the task succeeded.",
		"task_success is only what the caller says that the user reported.",
	}}
	if !slices.Contains([]string{"success", "partial", "failure", "unknown"}, e.TaskSuccess) {
		return Evaluation{}, badf("user_reported_outcome must be success, partial, failure or unknown")
	}
	if e.AnswerCharacters > maxAnswer {
		return Evaluation{}, badf("final_answer is over the limit of %d characters", maxAnswer)
	}
	if res.TaskID == "" && res.Recommended == nil {
		return e, nil
	}
	res.TaskID = cmp.Or(res.TaskID, "none")
	audit, err := r.Audit(ctx, s, res.Execution)
	e.Audit = &audit
	return e, err
}
