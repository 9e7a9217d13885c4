package detail

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/interlock/interlock/policy"
)

// maskedMark ends a stored policy in which a secret was masked.
const maskedMark = "masked\n"

// A Policy is what the store keeps of a policy.
type Policy struct {
	Builtin string // the digest of the built-in packs
	Layers  []policy.Layer
	Masked  bool
}

// EncodePolicy returns the bytes to store for p. Unless a secret had to be masked,
// their SHA-256 is p's own digest.
func EncodePolicy(p *policy.Policy) []byte {
	var m masker
	data := []byte(policy.BuiltinDigest() + "\n")
	for _, layer := range p.Layers() {
		m.text(&layer.Text)
		data = fmt.Appendf(data, "%t %t %d\n%s", layer.Repository, layer.Trusted, len(layer.Text), layer.Text)
	}
	if m.changed {
		data = append(data, maskedMark...)
	}
	return data
}

// ParsePolicy reads what EncodePolicy wrote.
func ParsePolicy(data []byte) (Policy, error) {
	var p Policy
	r := bufio.NewReader(bytes.NewReader(data))
	_, err := fmt.Fscanln(r, &p.Builtin)
	for err == nil {
		header, _ := r.ReadString('\n')
		if p.Masked = header == maskedMark; header == "" || p.Masked {
			return p, nil
		}
		layer, size := policy.Layer{Name: "the recorded policy"}, 0
		if _, err = fmt.Sscanln(header, &layer.Repository, &layer.Trusted, &size); err != nil || size < 0 || size > len(data) {
			break
		}
		text := make([]byte, size)
		_, err = io.ReadFull(r, text)
		layer.Text = string(text)
		p.Layers = append(p.Layers, layer)
	}
	return Policy{}, errors.New("unreadable stored policy")
}
