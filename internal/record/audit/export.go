package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/ledger"
)

// Checkpoint returns the signed checkpoint of all that is committed.
func Checkpoint(ctx context.Context, s *store.Store) (signed string, err error) {
	err = s.Read(ctx, func(tx *store.Tx) error {
		header, _, err := sign(s, tx)
		signed = header.Checkpoint
		return err
	})
	return signed, err
}

// Verifier returns the ledger's public key.
func Verifier(ctx context.Context, s *store.Store) (verifier string, err error) {
	err = s.Read(ctx, func(tx *store.Tx) error {
		head, err := tx.Head()
		verifier = head.Verifier
		return err
	})
	return verifier, err
}

// Export writes a bundle of the whole ledger.
func Export(ctx context.Context, s *store.Store, w io.Writer, details bool) error {
	out := json.NewEncoder(w)
	return s.Read(ctx, func(tx *store.Tx) error {
		header, _, err := sign(s, tx)
		if err != nil {
			return err
		}
		header.Format, header.Details = ledger.WholeLedger, details
		if err = out.Encode(header); err == nil && details {
			err = tx.Policies(func(_ string, body []byte) error { return out.Encode(ledger.BundleLine{Policy: string(body)}) })
		}
		if err != nil {
			return err
		}
		return tx.Leaves(func(l *store.Leaf) error {
			line := ledger.BundleLine{Entry: string(l.Body), Leaf: l.Hashes[:min(len(l.Hashes), tlog.HashSize)]}
			if details {
				line.Detail = string(l.Detail)
			}
			return out.Encode(line)
		})
	})
}

// A NoEntryError is returned for a sequence number beyond the ledger.
type NoEntryError struct{ Seq, Size int64 }

func (e *NoEntryError) Error() string {
	return fmt.Sprintf("there is no entry %d: the ledger has %d", e.Seq, e.Size)
}

// Prove writes a bundle that holds entry seq and no other.
func Prove(ctx context.Context, s *store.Store, w io.Writer, seq int64, details bool) error {
	return s.Read(ctx, func(tx *store.Tx) error {
		header, size, err := sign(s, tx)
		if err != nil {
			return err
		}
		row, found, err := tx.Entry(seq)
		if err != nil {
			return err
		} else if !found {
			return &NoEntryError{Seq: seq, Size: size}
		}
		header.Format, header.Details = ledger.OneEntry, details
		if header.Proof, err = tlog.ProveRecord(size, seq-1, ledger.Hashes(tx.Hashes)); err != nil {
			return err
		}
		line := ledger.BundleLine{Entry: string(row.Body)}
		if details {
			line.Detail = string(row.DetailBody)
		}
		out := json.NewEncoder(w)
		if err := out.Encode(header); err != nil {
			return err
		}
		return out.Encode(line)
	})
}

// sign vouches only for a head that bears the key's own seal.
func sign(s *store.Store, tx *store.Tx) (header ledger.BundleHeader, size int64, err error) {
	head, err := tx.Head()
	if err != nil {
		return header, 0, err
	}
	key, err := s.CheckSeal(&head)
	if err != nil {
		return header, 0, err
	}
	signer, err := key.Signer(head.Origin)
	if err != nil {
		return header, 0, err
	}
	signed, err := checkpointOf(&head).Sign(signer)
	return ledger.BundleHeader{Verifier: head.Verifier, Checkpoint: string(signed)}, head.Tree.Size(), err
}

func checkpointOf(head *store.Head) ledger.Checkpoint {
	return ledger.Checkpoint{Origin: head.Origin, Size: head.Tree.Size(), Root: head.Tree.Root()}
}
