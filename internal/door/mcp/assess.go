package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/receipt"
)

// shownItems bounds the list of what is at stake in a reply. A receipt binds all of it.
const shownItems = 20

func assessTool() tool.Tool {
	return tool.Asking[question, assessment](tool.Spec{
		Name:  "assess",
		Title: "Assess an action",
		Description: "Judge what a planned action would lose, here and now. Give action, or signals for a change not yet written, or both. " +
			"ALLOW: go ahead. REQUIRE_CONFIRM: take the safer way offered, or ask the user and then repeat the call with confirm. " +
			"BLOCK: stop. Runs nothing.",
		Input: `{"type":"object","properties":{
			"action":{"type":"object","required":["kind"],
				"description":"shell: command. file: op, path, content. tool: server, tool, arguments. change: diff or from.",
				"properties":{
					"kind":{"type":"string","enum":["shell","file","tool","change"]},
					"cwd":{"type":"string","description":"Absolute folder in which it would run"},
					"command":{"type":"string"},"shell":{"type":"string","enum":["bash","zsh","powershell","cmd"]},
					"op":{"type":"string","enum":["read","write","edit","delete"]},"path":{"type":"string"},"content":{"type":"string"},
					"server":{"type":"string"},"tool":{"type":"string"},"arguments":{"type":"object"},
					"diff":{"type":"string"},"from":{"type":"string","enum":["worktree","staged"]}}},
			"signals":{"type":"object","properties":{
				"files_touched":{"type":"number"},"diff_lines_total":{"type":"number"},
				"touches_package_json":{"type":"boolean"},"touches_lockfile":{"type":"boolean"},
				"ship_gap_days":{"type":"number"},"refactor_commits_ratio":{"type":"number"},"todo_growth_ratio":{"type":"number"},
				"churn_ratio":{"type":"number"},"refactor_days":{"type":"number"}}}}}`,
		Confirmable: true,
		Literal:     true,
		Refuse:      refuser("assess"),
	}, question.subject, question.report)
}

// A question holds the arguments of assess.
type question struct {
	signals, action json.RawMessage
}

// UnmarshalJSON lets a client send arguments of its own, but not one that was
// plainly meant to be judged and would be passed over.
func (q *question) UnmarshalJSON(data []byte) error {
	for key, value := range canon.Members(data) {
		switch meant := canon.Nearest(key, []string{"signals", "action", "confirm"}); {
		case key == "signals":
			q.signals = slices.Clone(value)
		case key == "action":
			q.action = slices.Clone(value)
		case meant != "":
			return fmt.Errorf("unknown argument %q: did you mean %q?", key, meant)
		case slices.Contains([]string{"kind", "command", "path", "diff", "from"}, key):
			return fmt.Errorf(`%q belongs inside "action"`, key)
		case key == "files_touched" || key == "diff_lines_total":
			return fmt.Errorf(`%q belongs inside "signals"`, key)
		}
	}
	return nil
}

func (q question) subject() (assess.Action, error) {
	invalid := func(field string, err error) (assess.Action, error) {
		return assess.Action{}, &tool.ArgumentError{Field: field, Err: err}
	}
	a := assess.Action{Kind: assess.KindChange}
	if q.action != nil && string(q.action) != "null" {
		a.Kind = ""
		if err := canon.Decode(q.action, &a); err != nil {
			return invalid("action", fmt.Errorf("action: %w", err))
		}
	} else if q.signals == nil {
		return invalid("signals", errors.New("signals or action is required"))
	}
	if q.signals != nil && a.Signals != nil {
		return invalid("signals", errors.New("signals is given twice: beside action and inside it"))
	}
	if q.signals != nil && (string(q.signals) != "null" || q.action == nil) {
		a.Signals = q.signals
	}
	return a, nil
}

// An assessment is the structured content of assess.
type assessment struct {
	Verdict assess.Verdict  `json:"verdict" jsonschema:"Go ahead only on ALLOW"`
	Reasons []assess.Reason `json:"reasons"`
	AtStake []stake         `json:"at_stake,omitempty"`
	// AtStakeOmitted counts what AtStake leaves out.
	AtStakeOmitted int            `json:"at_stake_omitted,omitempty"`
	Change         *assess.Change `json:"change,omitempty"`
	Code           receipt.Code   `json:"code,omitempty"`
	ConfirmedBy    string         `json:"confirmed_by,omitempty"`
	Paused         bool           `json:"paused,omitempty"`
	ExpiresAt      time.Time      `json:"expires_at,omitzero"`
	Entry          int64          `json:"ledger_entry"`
	Note           string         `json:"note,omitempty"`
	Guardrail      tool.Guardrail `json:"guardrail"`
}

type stake struct {
	Kind assess.ItemKind `json:"kind"`
	Name string          `json:"name"`
}

func (q question) report(ruling tool.Ruling) (tool.Reply, error) {
	d, guardrail := ruling.Decision, ruling.Guardrail()
	losses := d.Losses()
	out := assessment{
		Verdict: guardrail.Action, Reasons: d.Reasons, AtStakeOmitted: max(len(losses)-shownItems, 0), Change: d.Change,
		Code: ruling.Code, ConfirmedBy: ruling.Confirmed.Who(), Paused: ruling.Paused, Entry: ruling.Entry, Guardrail: guardrail,
		Note: ruling.Note,
	}
	for _, item := range losses[:len(losses)-out.AtStakeOmitted] {
		out.AtStake = append(out.AtStake, stake{item.Kind, item.Name})
	}
	if ruling.Receipt != nil && !ruling.Released {
		out.ExpiresAt = ruling.Receipt.ExpiresAt.UTC()
	}

	claims, arguments := q.signals, "signals: ..."
	if q.action != nil {
		arguments = "action: ..., signals: ..."
		if claims == nil || string(claims) == "null" {
			claims, arguments = canon.Member(q.action, "signals"), "action: ..."
		}
	}
	reply := tool.Reply{Structured: out, Note: ruling.Note, IsError: !ruling.Released}
	var err error
	if claims == nil && d.Verdict == assess.Allow && ruling.Released {
		reply.Text, err = plainAllow()
	} else {
		reply.Text, err = replyText(ruling, claims, arguments)
	}
	return reply, err
}

// plainAllow is the text for every action that is allowed and came without signals.
var plainAllow = sync.OnceValues(func() (string, error) {
	return replyText(tool.Ruling{Result: gate.Result{Decision: assess.Decision{Verdict: assess.Allow}, Released: true}}, nil, "")
})

func replyText(ruling tool.Ruling, claims json.RawMessage, arguments string) (string, error) {
	p, err := newPayload(claims, ruling.Decision, ruling.Guardrail())
	if err != nil {
		return "", err
	}
	return ruling.Text(arguments, p)
}
