package route

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

// maxAudited bounds how many decisions after a task an audit reads.
const maxAudited = 20_000

// Seen returns the tools that the proxy has pinned. A changed definition that
// nobody has accepted is not used.
func Seen(ctx context.Context, s *store.Store) (seen []SeenTool, err error) {
	pins, err := s.AllPins(ctx)
	for _, p := range pins {
		seen = append(seen, SeenTool{p.Server, p.Name, p.Definition.Description()})
	}
	return seen, err
}

// Route is Decide with the proxy's tools, and keeps the advice for an audit.
// entry is the gate's decision on this call.
func (r *Router) Route(ctx context.Context, s *store.Store, entry int64, t Task) (Advice, error) {
	seen, err := Seen(ctx, s)
	if err != nil {
		return Advice{}, err
	}
	a, err := r.Decide(ctx, t, seen)
	if err != nil {
		return Advice{}, err
	}
	a.TaskID = uuid.NewString()
	task := store.Task{ID: a.TaskID, Entry: entry}
	if !r.Blind {
		task.Project = r.Places.Project
	}
	for _, rec := range a.Recommendations {
		task.Tools = append(task.Tools, store.TaskTool{ID: rec.ToolID, Priority: rec.Priority})
	}
	return a, s.Write(ctx, func(tx *store.Tx) error { return tx.SaveTask(task) })
}

// A use is one tool that ran. A shell command is the tool "shell" with the programs in it.
type use struct {
	name     string
	programs []string
}

// usesSince lists what the hook, the proxy and "run" released in the task's
// project after it was routed. gap says why the list may be short, if it may.
func usesSince(tx *store.Tx, task store.Task) (uses []use, gap string, err error) {
	read := 0
	err = tx.Entries(store.Filter{After: task.Entry, Event: ledger.DecisionAssessed}, func(row store.Row) error {
		if read++; read > maxAudited {
			gap = fmt.Sprintf("only the first %d decisions after the task were read", maxAudited)
			return store.ErrStop
		}
		if row.Door == string(gate.DoorMCP) {
			return nil // asking about an action is not running it
		}
		if row.DetailBody == nil {
			gap = "the details of some decisions have been pruned from the ledger"
			return nil
		}
		d, err := detail.Parse(row.DetailBody)
		if err != nil {
			return err
		}
		a := d.Action
		otherProject := a.Cwd != "" && task.Project != "" && !within(task.Project, a.Cwd)
		if a.Server == tool.ServerName || otherProject {
			return nil
		}
		ran, err := released(tx, row)
		if ran {
			uses = append(uses, useOf(a))
		}
		return err
	})
	return uses, gap, err
}

func released(tx *store.Tx, decision store.Row) (bool, error) {
	if decision.Verdict == string(assess.Allow) {
		return true, nil
	}
	sequel, err := tx.FollowUps(decision.Seq)
	return slices.ContainsFunc(sequel, func(r store.Row) bool {
		return r.Event == ledger.OutcomeRecorded || r.Event == ledger.ExecuteAccepted
	}), err
}

func useOf(a assess.Action) use {
	if a.Kind != assess.KindShell {
		return use{name: cmp.Or(strings.TrimPrefix(a.Server+"/"+a.Tool, "/"), string(a.Op), string(a.Kind))}
	}
	u := use{name: "shell"}
	// Short enough that no nesting can exhaust the parser's stack.
	file, err := syntax.NewParser().Parse(strings.NewReader(a.Command[:min(len(a.Command), 16<<10)]), "")
	if err != nil {
		return u
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			u.programs = append(u.programs, path.Base(call.Args[0].Lit()))
		}
		return true
	})
	return u
}
