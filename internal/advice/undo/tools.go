package undo

import (
	"context"
	"errors"
	"strings"

	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/text/display"
)

// Bounds on a tool's answer, which takes up an agent's context.
const (
	toolSteps    = 10
	toolRows     = 12
	toolDiffSize = 12 << 10
)

// Tools returns list_changes and undo_changes. dataDir is the server's --data-dir, if it has one.
func Tools(dataDir string) []tool.Tool {
	s := server{dataDir}
	return []tool.Tool{
		tool.New(tool.Spec{
			Name:        "list_changes",
			Title:       "List what steps changed",
			Description: "List the files and git refs that the latest steps changed. With step, give its diff.",
			Input: `{"type":"object","properties":{"step":{"type":"integer"},"path":{"type":"string"},"session":{"type":"string"},
				"workspace":{"type":"string"}}}`,
			Output:   `{"type":"object","required":["steps"],"properties":{"steps":{"type":"array","items":{"type":"object"}}}}`,
			ReadOnly: true, Idempotent: true,
		}, s.list),
		tool.New(tool.Spec{
			Name:        "undo_changes",
			Title:       "Undo a step",
			Description: "Put back the files and git refs that a step changed or deleted; by default the newest step's. Later edits are kept.",
			Input: `{"type":"object","properties":{"step":{"type":"integer"},"session":{"type":"string"},"dry_run":{"type":"boolean"},
				"workspace":{"type":"string"}}}`,
			Output: `{"type":"object","required":["changed","left"],"properties":{"step":{"type":"integer"},"changed":{"type":"integer"},
				"left":{"type":"integer"}}}`,
		}, s.undo),
	}
}

type server struct{ dataDir string }

func (s server) project(call *tool.Call, workspace string) (*Project, error) {
	if call.Cwd == "" {
		return nil, errors.New("this server is on another machine, so it has no copies of your files")
	}
	return Find(Options{Gate: call.Gate, DataDir: s.dataDir, Cwd: call.Cwd, Workspace: workspace, Agent: true})
}

type listArguments struct {
	Step      int64  `json:"step"`
	Path      string `json:"path"`
	Session   string `json:"session"`
	Workspace string `json:"workspace"`
}

type listResult struct {
	Steps []briefRecord `json:"steps"`
	// Detail is the text for one step, or for none. Some clients show their model only the structured content.
	Detail string `json:"detail,omitempty"`
	text   string
}

// A briefRecord is a record with its lists cut short.
type briefRecord struct {
	Record
	More int `json:"more,omitempty"`
}

func (r listResult) Text() string { return r.text }

func (s server) list(ctx context.Context, call *tool.Call, in listArguments) (listResult, error) {
	result := listResult{Steps: []briefRecord{}}
	p, err := s.project(call, in.Workspace)
	if err != nil {
		return result, err
	}
	page := &Page{Rows: toolRows}
	records, err := p.tell(ctx, page, in)
	if errors.Is(err, ErrNoCopies) || errors.Is(err, ErrUnseen) {
		page.WriteString(err.Error())
	} else if err != nil {
		return result, err
	}
	for _, r := range records {
		brief := briefRecord{Record: r}
		brief.Files, brief.Refs = r.Files[:min(len(r.Files), toolRows)], r.Refs[:min(len(r.Refs), toolRows)]
		brief.More = len(r.Files) + len(r.Refs) - len(brief.Files) - len(brief.Refs)
		result.Steps = append(result.Steps, brief)
	}
	if result.text = strings.TrimSpace(page.String()); len(result.text) > 2*toolDiffSize {
		result.text = display.Clip(result.text, 2*toolDiffSize) + "\nThe rest is left out."
	}
	if in.Step != 0 || len(records) == 0 {
		result.Detail = result.text
	}
	return result, nil
}

// tell writes the latest steps, or one step with its diff.
func (p *Project) tell(ctx context.Context, page *Page, in listArguments) ([]Record, error) {
	if in.Step == 0 {
		records, err := p.History(ctx, Filter{Path: in.Path, Session: in.Session, Last: toolSteps})
		if page.History(records); err == nil && len(records) == 0 {
			page.linef("", "No change matches in %s.", p.Root)
		}
		return records, err
	}
	shown, err := p.Show(ctx, in.Step, in.Path, page.Paint, toolDiffSize)
	if err != nil {
		return nil, err
	}
	if shown.Record == nil {
		page.Changes(shown)
		return nil, nil
	}
	page.Heading(shown)
	page.Changes(shown)
	return []Record{*shown.Record}, nil
}

type undoArguments struct {
	Step      *int64 `json:"step"`
	Session   string `json:"session"`
	DryRun    bool   `json:"dry_run"`
	Workspace string `json:"workspace"`
}

type undoResult struct {
	// Step is the undo's own number. Changed and Left count files and refs.
	Step    int64 `json:"step,omitempty"`
	Changed int   `json:"changed"`
	Left    int   `json:"left"`
	// Report is for the clients that show their model only the structured content.
	Report string `json:"report"`
}

func (r undoResult) Text() string { return r.Report }

func (s server) undo(ctx context.Context, call *tool.Call, in undoArguments) (result undoResult, err error) {
	request := Request{Session: in.Session, Host: "mcp", Asker: "mcp"}
	if in.Step != nil {
		if request.Step = *in.Step; request.Step < 1 || in.Session != "" {
			return result, errors.New("give a step's number from list_changes, or a session, or neither")
		}
	}
	p, err := s.project(call, in.Workspace)
	if err != nil {
		return result, err
	}
	var plan *Plan
	if in.DryRun {
		plan, err = p.Plan(ctx, request)
	} else {
		plan, err = p.Do(ctx, request, nil, nil)
	}
	if err != nil {
		return result, err
	}
	page := &Page{Rows: toolRows}
	page.Plan(plan)
	if page.Left(plan, nil); in.DryRun {
		page.linef("", "This was a dry run: nothing was changed.")
	} else {
		page.Done(plan)
	}
	return undoResult{plan.Number, len(plan.shown()) + len(plan.Refs), len(plan.Left), strings.TrimSpace(page.String())}, nil
}
