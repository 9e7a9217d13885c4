package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/advice/matrix/report"
	"github.com/interlock/interlock/internal/advice/memory"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/version"
	"github.com/interlock/interlock/ledger"
)

// A Document is a record that can be written out.
type Document interface {
	Markdown() string
	JSON() (string, error)
}

// Stamp marks a document as written by this program.
func Stamp(citation *report.Citation) report.Stamp {
	return report.Stamp{Generator: "interlock " + version.Number, Ledger: citation}
}

// A snapshot is a record's bytes, and the ledger entry that should hold their
// digest, or 0.
type snapshot struct {
	subject string
	body    []byte
	entry   int64
}

// Export returns the record of a matrix, or of the memory with that number.
func (l Lab) Export(ctx context.Context, id string) (Document, error) {
	var s snapshot
	var citation *report.Citation
	err := l.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if s, err = current(tx, id); err != nil || s.entry == 0 {
			return err
		}
		// The hash is the ledger's own, so a record altered in the store fails verification.
		row, _, err := tx.Entry(s.entry)
		citation = &report.Citation{Entry: s.entry, Hash: row.Digest}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.document(ctx, Stamp(citation))
}

func current(tx *store.Tx, id string) (snapshot, error) {
	id = strings.TrimSpace(id)
	if entry, err := strconv.ParseInt(id, 10, 64); err == nil {
		body, err := tx.Record(entry)
		if err != nil {
			return snapshot{}, err
		}
		if body != nil {
			row, _, err := tx.Entry(entry)
			return snapshot{row.Subject, body, entry}, err
		}
	}
	k, err := load(tx, id)
	if err != nil {
		return snapshot{}, err
	}
	return snapshot{k.ID, k.row.Body, k.row.Entry}, nil
}

func (s snapshot) intact(e ledger.Entry) bool { return ledger.Digest(s.body) == e.Digest }

func (s snapshot) document(ctx context.Context, stamp report.Stamp) (Document, error) {
	if memory.IsSaved(s.subject) {
		saved := &report.Saved{Stamp: stamp}
		if err := json.Unmarshal(s.body, &saved.Decision); err != nil {
			return nil, fmt.Errorf("the stored record %s is damaged: %w", s.subject, err)
		}
		return saved, nil
	}
	d, err := decode(s.body)
	if err != nil {
		return nil, err
	}
	r := &report.Record{Stamp: stamp, Decision: d}
	if d.Status() != matrix.Pending {
		r.Analysis, err = analyze(ctx, d, matrix.DefaultSettings())
	}
	return r, err
}
