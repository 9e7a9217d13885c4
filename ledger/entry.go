// Package ledger defines interlock's record of what it decided: an RFC 6962
// Merkle log whose checkpoints are C2SP signed notes. It does no I/O of its own.
//
// An entry is stored as the bytes that were hashed, and never changes. What may
// be sensitive sits in the entry's detail, which the entry binds by a salted
// hash, so a detail can be erased without breaking a proof. TestTreeAgrees and
// TestProofsAgree check roots and proofs against a second implementation.
// docs/ledger.md specifies the formats.
package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Version is the format of the entries that this package writes.
const Version = 1

// timeLayout is how an entry writes a time, always in UTC.
const timeLayout = "2006-01-02T15:04:05.000Z"

// An Event says what an entry records.
type Event string

// The events. Those about a receipt, an execution or an outcome follow up a decision.
const (
	DecisionAssessed Event = "decision.assessed"
	ReceiptIssued    Event = "receipt.issued"
	ReceiptReused    Event = "receipt.reused"
	ReceiptApproved  Event = "receipt.approved"
	ReceiptDenied    Event = "receipt.denied" // a denial also consumes the receipt
	ReceiptConsumed  Event = "receipt.consumed"
	ExecuteHanded    Event = "execute.handed" // left to the host's own prompt
	ExecuteAccepted  Event = "execute.accepted"
	ExecuteRejected  Event = "execute.rejected"
	OutcomeRecorded  Event = "outcome.recorded"
	GatePaused       Event = "gate.paused"
	GateAway         Event = "gate.away"
	GateResumed      Event = "gate.resumed" // ends a pause and an absence alike
	PolicyTrusted    Event = "policy.trusted"
	ToolAccepted     Event = "tool.accepted" // a changed definition of a proxied tool
	RecordSaved      Event = "record.saved"
	UndoBegun        Event = "undo.begun" // an undo or a restore, which is a step with an outcome
	LedgerPruned     Event = "ledger.pruned"
)

// An Entry is one leaf of the log. Fields that do not apply to its event are zero.
type Entry struct {
	Version int       `json:"v"`
	Seq     int64     `json:"seq"` // counts from 1; the leaf's index is Seq-1
	Time    time.Time `json:"time"`
	Event   Event     `json:"event"`
	Follows int64     `json:"follows,omitempty"` // the entry that this one follows up

	Door    string   `json:"door,omitempty"`
	Client  string   `json:"client,omitempty"` // the host or program behind the door
	Verdict string   `json:"verdict,omitempty"`
	Rules   []string `json:"rules,omitempty"`
	Policy  string   `json:"policy,omitempty"` // digest of the policy in force
	Engine  string   `json:"engine,omitempty"` // version of the assessment engine

	PlanHash  string    `json:"plan_hash,omitempty"`
	ReceiptID string    `json:"receipt_id,omitempty"`
	Expires   time.Time `json:"expires,omitzero"` // end of a receipt, a denial or a pause
	By        string    `json:"by,omitempty"`     // who confirmed: "person" or "caller"
	How       string    `json:"how,omitempty"`    // and by what means
	Code      string    `json:"code,omitempty"`   // qualifies the event: an error code, an outcome

	Subject string `json:"subject,omitempty"` // the id of a saved record
	Digest  string `json:"digest,omitempty"`  // of a saved record, a trusted policy file, or a step's changes
	Through int64  `json:"through,omitempty"` // details up to this entry were erased
	Detail  string `json:"detail,omitempty"`  // Digest of the salted detail
}

// Bytes returns the entry as RFC 8785 canonical JSON: the bytes that are hashed.
func (e Entry) Bytes() []byte {
	o := object(make([]byte, 0, 512))
	o.text("by", e.By)
	o.text("client", e.Client)
	o.text("code", e.Code)
	o.text("detail", e.Detail)
	o.text("digest", e.Digest)
	o.text("door", e.Door)
	o.text("engine", e.Engine)
	o.text("event", string(e.Event))
	o.time("expires", e.Expires)
	o.number("follows", e.Follows)
	o.text("how", e.How)
	o.text("plan_hash", e.PlanHash)
	o.text("policy", e.Policy)
	o.text("receipt_id", e.ReceiptID)
	o.texts("rules", e.Rules)
	o.number("seq", e.Seq)
	o.text("subject", e.Subject)
	o.number("through", e.Through)
	o.time("time", e.Time)
	o.number("v", int64(e.Version))
	o.text("verdict", e.Verdict)
	if len(o) == 0 {
		return []byte("{}")
	}
	o[0] = '{'
	return append(o, '}')
}

// Parse reads the bytes of an entry.
func Parse(data []byte) (Entry, error) {
	var e Entry
	if err := json.Unmarshal(data, &e); err != nil {
		return Entry{}, fmt.Errorf("not a ledger entry: %w", err)
	}
	if e.Version != Version {
		return Entry{}, fmt.Errorf("the entry has format %d, and this program reads format %d", e.Version, Version)
	}
	return e, nil
}

// Digest returns the SHA-256 of data in lowercase hex, as entries cite it.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// object collects JSON members, each after a comma, and leaves out zero values.
type object []byte

func (o *object) key(name string) {
	*o = append(append(append(*o, ',', '"'), name...), '"', ':')
}

func (o *object) number(name string, n int64) {
	if n != 0 {
		o.key(name)
		*o = strconv.AppendInt(*o, n, 10)
	}
}

func (o *object) time(name string, t time.Time) {
	if !t.IsZero() {
		o.text(name, t.UTC().Format(timeLayout))
	}
}

func (o *object) text(name, s string) {
	if s != "" {
		o.key(name)
		o.quote(s)
	}
}

func (o *object) texts(name string, list []string) {
	if len(list) == 0 {
		return
	}
	o.key(name)
	separator := byte('[')
	for _, s := range list {
		*o = append(*o, separator)
		o.quote(s)
		separator = ','
	}
	*o = append(*o, ']')
}

// quote writes a string as RFC 8785 does. Invalid UTF-8 becomes U+FFFD.
func (o *object) quote(s string) { *o, _ = jsontext.AppendQuote(*o, s) }
