package gate

import (
	"encoding/json"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/receipt"
)

// A Door is a way into the gate. A receipt from one door never opens another.
type Door string

// The doors. Only at DoorMCP can a caller confirm its own action.
const (
	DoorMCP   Door = "mcp"
	DoorHook  Door = "hook"
	DoorProxy Door = "proxy"
	DoorRun   Door = "run"
)

// A Means is how a confirmation is given.
type Means string

// The means. The first three are values for [Request.Prompt].
const (
	ByElicitation Means = "elicitation" // a form in the MCP client
	ByTerminal    Means = "terminal"    // a question at the door's own terminal
	ByHostPrompt  Means = "host_prompt" // the host's permission prompt
	ByApprove     Means = "approve"     // [Gate.Approve]
	ByExecute     Means = "execute"     // the caller redeemed the receipt; no person took part
)

// Who returns "caller" or "person", or "" for no means.
func (m Means) Who() string {
	switch m {
	case "":
		return ""
	case ByExecute:
		return "caller"
	}
	return "person"
}

// A Request asks the gate to release an action.
type Request struct {
	Action assess.Action
	// Via is the tool call by which Action is asked about, if there is one. Where
	// the policy is stricter about that call, it is decided in Action's place.
	Via *assess.Action
	// Definition is that of the tool which Action calls, from [ToolList.Find]. If it has
	// changed, a person who confirms the call also makes it the tool's new pin.
	Definition json.RawMessage

	Door Door
	// Client names the host or program behind the door, for the log.
	Client string
	// Conversation and CallID identify the call, if the door can. Once a call is
	// released, a second delivery of it gets the same answer, until its outcome is
	// recorded. At DoorHook, where a host may use an id again, that holds for 10 seconds;
	// elsewhere they must not be values that a new call could repeat.
	// [Gate.FinishCall] needs a Conversation, and an approval is bound to it.
	Conversation string
	CallID       string
	// OverHTTP says that the caller came over the network, where an answer to
	// elicitation counts only if the policy says so.
	OverHTTP bool

	// Prompt is how the door can ask a person right now, if it can. With it, the
	// caller's own Confirm is not enough.
	Prompt Means
	// Answer is the person's reply to an earlier [Result.Ask].
	Answer *Answer
	// Confirm is the caller's confirm argument.
	Confirm *Confirm
}

func (r *Request) declined() bool { return r.Answer != nil && !r.Answer.Yes }

// An Answer is what a person said when asked. A no releases nothing, even if the
// action has meanwhile become harmless or been approved, or the gate was paused.
type Answer struct {
	State string // the [Result.Ask] that the question was put for
	Yes   bool
}

// The modes of a [Confirm].
const (
	ModeAck     = "ACK"     // the caller has seen the verdict; releases nothing
	ModeExecute = "EXECUTE" // the caller redeems a receipt
)

// A Confirm is a caller's response to a receipt. Any other mode, or EXECUTE with
// an empty field, is rejected with [receipt.InvalidConfirm].
type Confirm struct {
	Mode string
	receipt.Claim
}

// A Result is the gate's answer.
type Result struct {
	// Decision is the assessment, with secrets masked. Its verdict stays
	// REQUIRE_CONFIRM when a confirmation or a pause releases the action.
	Decision assess.Decision
	// Released says that the action may go ahead now.
	Released bool
	// Handed says that the door must have the host's own prompt decide.
	Handed bool
	// Ask, if set, says that the door should put the decision to the person, and
	// submit the same request again with an [Answer] that has this state. The state
	// works once, and only while the plan is unchanged.
	Ask string

	// Paused says that the action was released only because the gate is paused.
	Paused bool
	// Away says that the person is away, so the caller should go on with other
	// work and not wait for an answer. It is never set for ALLOW.
	Away bool
	// Repeated says that this is the answer already given to this very call.
	Repeated bool
	// Confirmed is the means by which the action was confirmed, if it was.
	Confirmed Means
	// Code says why a confirmation was rejected, or cannot be sought.
	Code receipt.Code

	// PlanHash is set for every REQUIRE_CONFIRM.
	PlanHash string
	// Receipt is the one that was consumed, or else the one that is waiting.
	// There is none with the codes NonceMismatch and Denied.
	Receipt *Receipt
	// Entry is the decision's place in the ledger. It is 0 only if the gate is
	// paused and its store is broken.
	Entry int64
	// Undo says, in a sentence, whether what a REQUIRE_CONFIRM would lose could be brought back.
	Undo string
	// Notice is what the door should pass on besides the answer.
	Notice Notice
}

// A Receipt is what a caller is told of a receipt.
type Receipt struct {
	ID        string
	PlanHash  string
	Nonce     string // given only at DoorMCP
	ExpiresAt time.Time
}
