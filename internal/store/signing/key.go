// Package signing holds a store's one secret, which never enters the database.
package signing

import (
	"bytes"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"

	"golang.org/x/mod/sumdb/note"
)

const keyPrefix = "interlock-signing-key-v1:"

// A Key is a ledger's secret. It signs checkpoints and keys the store's HMACs.
type Key struct{ seed [ed25519.SeedSize]byte }

// NewKey returns a random key.
func NewKey() *Key {
	var k Key
	_, _ = rand.Read(k.seed[:]) // never fails
	return &k
}

// ParseKey reads what [Key.Encode] wrote.
func ParseKey(text []byte) (*Key, error) {
	encoded, ok := bytes.CutPrefix(bytes.TrimSpace(text), []byte(keyPrefix))
	seed, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if !ok || err != nil || len(seed) != ed25519.SeedSize {
		return nil, errors.New("not an interlock signing key")
	}
	return &Key{seed: [ed25519.SeedSize]byte(seed)}, nil
}

// Encode returns the secret as a line of text.
func (k *Key) Encode() []byte {
	return append(base64.StdEncoding.AppendEncode([]byte(keyPrefix), k.seed[:]), '\n')
}

// MAC returns an HMAC-SHA-256 of data. MACs for different purposes are unrelated.
func (k *Key) MAC(purpose string, data []byte) []byte {
	mac := hmac.New(sha256.New, k.seed[:])
	mac.Write(append([]byte(purpose), 0))
	mac.Write(data)
	return mac.Sum(nil)
}

// Verifier returns the public key that checks the checkpoints of origin,
// in the signed-note form name+id+key.
func (k *Key) Verifier(origin string) (string, error) {
	_, verifier, err := k.noteKeys(origin)
	return verifier, err
}

// Signer returns the signer of the checkpoints of origin.
func (k *Key) Signer(origin string) (note.Signer, error) {
	secret, _, err := k.noteKeys(origin)
	if err != nil {
		return nil, err
	}
	return note.NewSigner(secret)
}

func (k *Key) noteKeys(origin string) (signer, verifier string, err error) {
	return note.GenerateKey(bytes.NewReader(k.seed[:]), origin)
}
