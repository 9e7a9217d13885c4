// Package detail defines what the ledger keeps beside a decision's entry.
//
// Nothing reaches a detail unmasked, and the content of a file, patch or diff
// reaches it only as a digest and a size (TestPlantedSecrets in cmd/interlock).
package detail

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

// A Decision is the detail of a decision: its inputs and its grounds.
type Decision struct {
	Action assess.Action `json:"action"`
	// Content stands for the action's content, edits and diff.
	Content *Content     `json:"content,omitempty"`
	Facts   assess.Facts `json:"facts"`
	// Decision leaves out the effects of an action that was allowed.
	Decision assess.Decision `json:"decision"`
	// Outward holds the effects that reach beyond this machine's files, whatever the verdict.
	Outward []assess.Effect `json:"outward,omitempty"`
	// Lasting says that the action surely does something that no copy can take back.
	Lasting bool `json:"lasting,omitempty"`

	// NotKept says what the vault could not copy first, and Undo what a stop said about undoing.
	NotKept string `json:"not_kept,omitempty"`
	Undo    string `json:"undo,omitempty"`

	// Creates and Destroys are those of the decision: the session's record of the volumes and databases that it made.
	Creates  []string `json:"creates,omitempty"`
	Destroys []string `json:"destroys,omitempty"`

	Conversation string `json:"conversation,omitempty"`
	// Binding is the keyed digest of the exact action, for a plan that needs confirmation.
	Binding string `json:"binding,omitempty"`
	// Masked says that Action or Facts differ from what was assessed.
	Masked bool `json:"masked,omitempty"`
	// ExactAction says that, although Masked is set, Action is what was assessed.
	ExactAction bool `json:"exact_action,omitempty"`
	// Abridged says that some facts were too large to store.
	Abridged bool `json:"abridged,omitempty"`
}

// ActionMasked reports whether Action may differ from what was assessed.
func (d Decision) ActionMasked() bool { return d.Masked && !d.ExactAction }

// Content describes text that is not stored.
type Content struct {
	Digest string `json:"sha256"`
	Size   int    `json:"size"`
}

// A Note is the detail of an entry other than a decision.
type Note struct {
	User    string `json:"user,omitempty"` // the account of the person who acted
	Path    string `json:"path,omitempty"` // the policy file that was trusted
	At      string `json:"at,omitempty"`   // when it happened, which may be before it could be recorded
	Exit    *int   `json:"exit,omitempty"`
	Message string `json:"message,omitempty"`
	// Changes counts what a step changed, and Unseen says why that could not be looked at.
	Changes int    `json:"changes,omitempty"`
	Unseen  string `json:"unseen,omitempty"`
}

// New returns what may be stored of an assessment.
func New(a assess.Action, f assess.Facts, d assess.Decision, conversation string) Decision {
	m := masker{variables: variables(a.Command)}
	stored := Decision{Decision: m.decision(d, a.Command), Conversation: assess.Mask(conversation)}
	stored.Lasting = lasting(d)
	stored.Outward = fitting(outward(stored.Decision.Effects), outwardRoom)
	if d.Verdict == assess.Allow {
		stored.Decision.Effects, stored.Decision.AtStake = nil, nil
	}
	stored.Decision = Bounded(stored.Decision)
	stored.Creates, stored.Destroys = fitting(m.texts(d.Creates), outwardRoom), fitting(m.texts(d.Destroys), outwardRoom)
	a, stored.Content = withoutContent(a)
	// A person may have to approve the other calls, and must see all of them.
	m.dropContent = d.Verdict == assess.Allow
	stored.Action = m.action(a)
	actionMasked := m.changed || stored.Content != nil
	stored.Facts = m.facts(f)
	stored.Facts.Found, stored.Abridged = boundedFacts(stored.Facts.Found)
	stored.Masked = m.changed || actionMasked
	stored.ExactAction = stored.Masked && !actionMasked
	return stored
}

// withoutContent keeps of a patch only the lines that name its files.
func withoutContent(a assess.Action) (assess.Action, *Content) {
	text := []byte(a.Content + a.Diff)
	for _, edit := range a.Edits {
		text = append(text, edit.New...)
	}
	if len(text) == 0 && len(a.Edits) == 0 {
		return a, nil
	}
	var outline strings.Builder
	if a.Op == assess.OpPatch {
		for line := range strings.Lines(a.Content) {
			if strings.HasPrefix(line, "*** ") {
				outline.WriteString(line)
			}
		}
	}
	a.Content, a.Diff, a.Edits = outline.String(), "", nil
	return a, &Content{Digest: ledger.Digest(text), Size: len(text)}
}

// Mask returns d, the decision on a, with the secrets in its text masked.
func Mask(a assess.Action, d assess.Decision) assess.Decision {
	return (&masker{variables: variables(a.Command)}).decision(d, a.Command)
}

// decision does not count as a change: a decision is no input to an assessment.
func (m *masker) decision(d assess.Decision, command string) assess.Decision {
	defer func(changed bool) { m.changed = changed }(m.changed)
	if len(d.Reasons)+len(d.Waived) > 0 {
		m.quoted = quotedSecrets(command)
		defer func() { m.quoted = nil }()
	}
	d.Reasons, d.Waived, d.AtStake = m.reasons(d.Reasons), m.reasons(d.Waived), m.items(d.AtStake)
	d.Conceded, d.Creates, d.Destroys = m.items(d.Conceded), m.texts(d.Creates), m.texts(d.Destroys)
	d.Effects = slices.Clone(d.Effects)
	for i := range d.Effects {
		m.text(&d.Effects[i].Target)
	}
	return d
}

// Rules returns the ids of the rules behind a decision, strictest first, each once.
func Rules(d assess.Decision) []string {
	var ids []string
	for _, reason := range d.Reasons {
		if !slices.Contains(ids, reason.Rule) {
			ids = append(ids, reason.Rule)
		}
	}
	return ids
}

// Encode returns the detail as a JSON object.
func (d Decision) Encode() ([]byte, error) { return canon.Plain(d) }

// Encode returns the note as a JSON object, with its secrets masked, or nil for an empty note.
func (n Note) Encode() []byte {
	if n == (Note{}) {
		return nil
	}
	n.Path, n.Message = assess.Mask(n.Path), assess.Mask(n.Message)
	data, _ := canon.Plain(n) // strings and a number always encode
	return data
}

// Parse reads the detail of a decision.
func Parse(data []byte) (Decision, error) {
	var d Decision
	if err := json.Unmarshal(data, &d); err != nil {
		return d, fmt.Errorf("unreadable detail: %w", err)
	}
	return d, nil
}
