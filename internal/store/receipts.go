package store

import (
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/receipt"
)

const receiptColumns = "id, plan_hash, nonce, state, entry, issued_at, expires_at, approved, denied_until, challenge"

// Receipt implements [receipt.Table].
func (tx *Tx) Receipt(id string) (receipt.Receipt, error) {
	if strings.Trim(id, "gr_0123456789abcdef") != "" { // PostgreSQL would refuse a NUL
		return receipt.Receipt{State: receipt.Missing}, nil
	}
	return tx.oneReceipt("id = $1", id)
}

// NewestReceipt implements [receipt.Table].
func (tx *Tx) NewestReceipt(planHash string) (receipt.Receipt, error) {
	return tx.oneReceipt("plan_hash = $1 ORDER BY place DESC LIMIT 1", planHash)
}

// NewestReceiptFor is NewestReceipt among those issued to the conversation. If it has
// none, it is among those issued to no conversation, as all were in format 1.
func (tx *Tx) NewestReceiptFor(planHash, conversation string) (receipt.Receipt, error) {
	r, err := tx.oneReceipt("plan_hash = $1 AND conversation = $2 ORDER BY place DESC LIMIT 1", planHash, conversationKey(conversation))
	if err == nil && r.State == receipt.Missing && conversation != "" {
		return tx.NewestReceiptFor(planHash, "")
	}
	return r, err
}

// AssignReceipt notes the conversation that a receipt is issued to.
func (tx *Tx) AssignReceipt(id, conversation string) error {
	return tx.command("UPDATE receipts SET conversation = $2 WHERE id = $1", id, conversationKey(conversation))
}

// ApprovedReceipts returns, in a write, the plan's receipts that are approved and live, oldest first.
func (tx *Tx) ApprovedReceipts(planHash string) ([]receipt.Receipt, error) {
	return tx.receipts("plan_hash = $1 AND state = 'active' AND approved = 1 AND expires_at > $2 ORDER BY place", planHash, millis(tx.now))
}

// ReceiptsSince returns the receipts issued from the given time on, newest first.
func (tx *Tx) ReceiptsSince(t time.Time) ([]receipt.Receipt, error) {
	// An id starts with its time of issue, so the primary key finds them.
	return tx.receipts("id >= $1 ORDER BY place DESC", fmt.Sprintf("gr_%012x", max(t.UnixMilli(), 0)))
}

// InsertReceipt implements [receipt.Table]. The next entry must record the issue.
func (tx *Tx) InsertReceipt(r receipt.Receipt) error {
	return tx.command("INSERT INTO receipts ("+receiptColumns+", place) VALUES ($1, $2, $3, $4, $5, $6, $7, 0, 0, '', $8)",
		r.ID, r.PlanHash, r.Nonce, string(r.State), r.Entry, millis(r.IssuedAt), millis(r.ExpiresAt), tx.head.Tree.Size()+1)
}

// UpdateReceipt implements [receipt.Table].
func (tx *Tx) UpdateReceipt(r receipt.Receipt) (bool, error) {
	n, err := tx.exec(`UPDATE receipts SET state = $2, expires_at = $3, approved = $4, denied_until = $5, challenge = $6
		WHERE id = $1 AND state = 'active'`,
		r.ID, string(r.State), millis(r.ExpiresAt), bit(r.Approved), millis(r.DeniedUntil), r.Challenge)
	return n == 1, err
}

// shortenReceipts moves expiries back with a clock that was set back, so that no
// receipt gains time and none that had expired revives.
func (tx *Tx) shortenReceipts(by time.Duration) error {
	return tx.command("UPDATE receipts SET expires_at = expires_at - $1 WHERE state = 'active' AND expires_at > $2",
		by.Milliseconds(), millis(tx.now))
}

func (tx *Tx) oneReceipt(where string, values ...any) (receipt.Receipt, error) {
	found, err := tx.receipts(where, values...)
	if err != nil || len(found) == 0 {
		return receipt.Receipt{State: receipt.Missing}, err
	}
	return found[0], nil
}

func (tx *Tx) receipts(where string, values ...any) ([]receipt.Receipt, error) {
	return collect(tx, "SELECT "+receiptColumns+" FROM receipts WHERE "+where, values, func(scan scanner, r *receipt.Receipt) error {
		var issued, expires, approved, denied int64
		err := scan(&r.ID, &r.PlanHash, &r.Nonce, &r.State, &r.Entry, &issued, &expires, &approved, &denied, &r.Challenge)
		r.IssuedAt, r.ExpiresAt, r.DeniedUntil, r.Approved = fromMillis(issued), fromMillis(expires), fromMillis(denied), approved != 0
		return err
	})
}
