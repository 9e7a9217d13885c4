// Package receipt binds a confirmation to one plan and lets it be used once.
//
// A receipt is missing, active or consumed, and nothing else; approval and expiry
// are attributes. Of the receipts that one session has for a plan, only the newest can be live. A receipt
// leaves the active state by one conditional update, so it is consumed at most
// once however many processes race for it (TestProcessesRace in package gate).
//
// The functions that take a [Table] must run inside one serialized transaction.
package receipt

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"time"

	"github.com/oklog/ulid/v2"
)

// A State is where a receipt is in its life.
type State string

// The states.
const (
	Missing  State = "missing"
	Active   State = "active"
	Consumed State = "consumed"
)

// A Receipt stands for one request to confirm one plan.
type Receipt struct {
	ID       string
	PlanHash string
	Nonce    string
	State    State
	Entry    int64 // the ledger's decision for which it was issued

	IssuedAt    time.Time
	ExpiresAt   time.Time
	Approved    bool      // by a person
	DeniedUntil time.Time // set if a person's denial consumed it

	// Challenge is the single-use state of a question put to a person, if one is open.
	Challenge string
}

// Live reports whether the receipt can be consumed at now.
func (r Receipt) Live(now time.Time) bool { return r.State == Active && now.Before(r.ExpiresAt) }

// A Table stores receipts. Its look-ups answer with the state Missing where there is none.
type Table interface {
	Receipt(id string) (Receipt, error)
	NewestReceipt(planHash string) (Receipt, error)
	InsertReceipt(Receipt) error
	// UpdateReceipt saves r only if the stored receipt is active, and reports whether it was.
	UpdateReceipt(r Receipt) (bool, error)
}

// ErrNotActive is returned for a change to a receipt that is missing or consumed.
var ErrNotActive = errors.New("the receipt is no longer active")

// Issue stores a new receipt for the plan that the ledger's decision entry describes.
func Issue(t Table, planHash string, entry int64, now time.Time, life time.Duration) (Receipt, error) {
	id, err := ulid.New(ulid.Timestamp(now), rand.Reader)
	if err != nil {
		return Receipt{}, err
	}
	r := Receipt{
		ID:        "gr_" + hex.EncodeToString(id[:]),
		PlanHash:  planHash,
		Nonce:     token("nonce_"),
		State:     Active,
		Entry:     entry,
		IssuedAt:  now,
		ExpiresAt: now.Add(life),
	}
	return r, t.InsertReceipt(r)
}

// Approve notes a person's approval, which holds until the given time.
func (r *Receipt) Approve(t Table, until time.Time) error {
	r.Approved, r.ExpiresAt = true, until
	return r.save(t)
}

// Consume uses the receipt up.
func (r *Receipt) Consume(t Table) error {
	r.State, r.Challenge = Consumed, ""
	return r.save(t)
}

// Deny consumes the receipt and bars its plan until the given time.
func (r *Receipt) Deny(t Table, until time.Time) error {
	r.DeniedUntil = until
	return r.Consume(t)
}

// Ask opens a question to a person, unless one is open, and returns its state.
func (r *Receipt) Ask(t Table) (string, error) {
	if r.Challenge != "" {
		return r.Challenge, nil
	}
	r.Challenge = token("ask_")
	return r.Challenge, r.save(t)
}

// Answer closes the open question, and reports false if state is not that question's.
func (r *Receipt) Answer(t Table, state string) (bool, error) {
	if r.State != Active || r.Challenge == "" || !sameSecret(r.Challenge, state) {
		return false, nil
	}
	r.Challenge = ""
	return true, r.save(t)
}

func (r *Receipt) save(t Table) error {
	saved, err := t.UpdateReceipt(*r)
	if err == nil && !saved {
		return ErrNotActive
	}
	return err
}

func token(prefix string) string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // never fails
	return prefix + hex.EncodeToString(b[:])
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
