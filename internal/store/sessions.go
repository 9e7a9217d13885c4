package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/interlock/interlock/ledger"
)

// maxConversation keeps an id within what PostgreSQL can index. Hosts' ids are under 100 bytes.
const maxConversation = 1024

// A Seat is where a decision was asked for: by which conversation of which host, in
// which workspace. Conversation is masked, and is empty at a door that has none.
type Seat struct {
	Conversation, Host, Workspace string
}

// A Session is what one seat has done. An agent that moves between workspaces has several.
type Session struct {
	Seat
	First, Last    int64 // the entries of its first and last decision
	Started, Ended time.Time
	// Told is the last entry of which the person has been told.
	Told int64

	id int64
}

// A SessionEntry is a decision in the index of sessions.
type SessionEntry struct {
	Entry    int64
	Released bool // the action went ahead, so it is a step
	Notable  bool // a report must read its detail
}

func conversationKey(id string) []byte {
	return append([]byte{}, id[:min(len(id), maxConversation)]...)
}

// IndexDecision adds a decision of this write to its seat's session.
func (tx *Tx) IndexDecision(seat Seat, e SessionEntry) error {
	sum := tx.Key().MAC("session", fmt.Appendf(nil, "%q %q %q", seat.Conversation, seat.Host, seat.Workspace))
	id := int64(binary.BigEndian.Uint64(sum) >> 1)
	err := tx.command(`INSERT INTO sessions (id, conversation, host, workspace, first_entry, last_entry, started, ended, told)
		VALUES ($1, $2, $3, $4, $5, $5, $6, $6, 0)
		ON CONFLICT (id) DO UPDATE SET last_entry = excluded.last_entry, ended = excluded.ended`,
		id, conversationKey(seat.Conversation), []byte(seat.Host), []byte(seat.Workspace), e.Entry, millis(tx.now))
	if err != nil {
		return err
	}
	return tx.command("INSERT INTO session_entries (session, entry, time, released, notable) VALUES ($1, $2, $3, $4, $5)",
		id, e.Entry, millis(tx.now), bit(e.Released), bit(e.Notable))
}

// Session returns a conversation's first and last decision, in whatever workspace, and
// the seat of the first. It reports whether there is any.
func (tx *Tx) Session(conversation string) (Session, bool, error) {
	seats, err := tx.Seats(conversation)
	if err != nil || len(seats) == 0 {
		return Session{}, false, err
	}
	whole := seats[0]
	for _, s := range seats[1:] {
		if s.Last > whole.Last {
			whole.Last, whole.Ended = s.Last, s.Ended
		}
	}
	return whole, true, nil
}

// Seats returns what a conversation has done in each workspace, in the order that it came to them.
func (tx *Tx) Seats(conversation string) (seats []Session, err error) {
	err = tx.sessions("WHERE conversation = $1 ORDER BY first_entry", args{conversationKey(conversation)}, func(s Session) error {
		seats = append(seats, s)
		return nil
	})
	return seats, err
}

// Sessions visits every seat, the most recently active first. visit must not use tx, and may return [ErrStop].
func (tx *Tx) Sessions(visit func(Session) error) error {
	if err := tx.sessions("ORDER BY last_entry DESC", nil, visit); !errors.Is(err, ErrStop) {
		return err
	}
	return nil
}

// ConversationsWith returns the ids that contain the given text.
func (tx *Tx) ConversationsWith(part string) (ids []string, err error) {
	query := "SELECT DISTINCT conversation FROM sessions WHERE " + fmt.Sprintf(tx.contains("conversation"), "$1")
	return column[string](tx, query, []byte(part))
}

func (tx *Tx) sessions(clauses string, values args, visit func(Session) error) error {
	const columns = "SELECT id, conversation, host, workspace, first_entry, last_entry, started, ended, told FROM sessions "
	return tx.each(columns+clauses, values, func(scan scanner) error {
		var s Session
		var started, ended int64
		if err := scan(&s.id, &s.Conversation, &s.Host, &s.Workspace, &s.First, &s.Last, &started, &ended, &s.Told); err != nil {
			return err
		}
		s.Started, s.Ended = fromMillis(started), fromMillis(ended)
		return visit(s)
	})
}

// released is true of a row s of session_entries whose action went ahead: at once,
// or after a yes at the host's own prompt, which is learnt only with the outcome.
const released = "(s.released = 1 OR EXISTS (SELECT 1 FROM entries e WHERE e.follows = s.entry AND e.event = '" +
	string(ledger.ExecuteAccepted) + "'))"

// A Span is the part of a session from a time on.
type Span struct {
	First          int64 // its first decision, or 0 if it has none
	Started, Ended time.Time
	Steps          int
}

// Span measures the session from the given time on.
func (tx *Tx) Span(s Session, since time.Time) (span Span, err error) {
	var started, ended int64
	_, err = tx.one(`SELECT coalesce(min(entry), 0), coalesce(min(time), 0), coalesce(max(time), 0), count(*) FILTER (WHERE `+released+`)
		FROM session_entries s WHERE session = $1 AND time >= $2`, args{s.id, millis(since)}, &span.First, &started, &ended, &span.Steps)
	span.Started, span.Ended = fromMillis(started), fromMillis(ended)
	return span, err
}

// SessionEntries returns the session's decisions from an entry on, oldest first: all, or only the notable ones.
func (tx *Tx) SessionEntries(s Session, from int64, onlyNotable bool) (list []SessionEntry, err error) {
	return collect(tx, "SELECT entry, "+released+", notable FROM session_entries s WHERE session = $1 AND entry >= $2 AND notable >= $3 ORDER BY entry",
		args{s.id, from, bit(onlyNotable)}, func(scan scanner, e *SessionEntry) error { return scan(&e.Entry, &e.Released, &e.Notable) })
}

// EntriesOf returns the numbers of a conversation's decisions and of their follow-ups, in order.
func (tx *Tx) EntriesOf(conversation string) (numbers []int64, err error) {
	return column[int64](tx, `WITH decisions AS (SELECT entry FROM sessions JOIN session_entries ON session = id WHERE conversation = $1)
		SELECT entry FROM decisions UNION SELECT seq FROM decisions CROSS JOIN entries WHERE follows = entry ORDER BY 1`,
		conversationKey(conversation))
}

// MarkNotRun notes that the action which a recent decision released did not go ahead.
func (tx *Tx) MarkNotRun(entry int64) error {
	return tx.command(`UPDATE session_entries SET released = 0, notable = 1
		WHERE entry = $1 AND session IN (SELECT id FROM sessions WHERE last_entry >= $1)`, entry)
}

// MarkTold notes that the person has been told of the session's decisions so far.
func (tx *Tx) MarkTold(s Session) error {
	return tx.command("UPDATE sessions SET told = $2 WHERE id = $1", s.id, s.Last)
}

// forgetSessions removes the sessions that ended by the given entry, for they name workspaces.
func (tx *Tx) forgetSessions(through int64) error {
	err := tx.command("DELETE FROM session_entries WHERE session IN (SELECT id FROM sessions WHERE last_entry <= $1)", through)
	if err != nil {
		return err
	}
	return tx.command("DELETE FROM sessions WHERE last_entry <= $1", through)
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
