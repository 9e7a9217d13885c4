package gate

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/store/signing"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/receipt"
)

// A fingerprint is the SHA-256 of an exact action. A secret in the action could
// be guessed from it, so it is stored only under the store's key.
type fingerprint [sha256.Size]byte

// laterFields are the lists that an action has gained since release 0.1.0. They enter a fingerprint
// last, and only if set, so that a request made before an upgrade can be approved after it.
var laterFields = []string{"Folders", "Roots"}

// fingerprintOf covers every field of the action, and every byte: unlike JSON, it
// tells apart strings that are not valid UTF-8.
func fingerprintOf(a assess.Action) (fingerprint, error) {
	for _, raw := range []*json.RawMessage{&a.Arguments, &a.Signals} {
		if len(*raw) == 0 {
			continue
		}
		canonical, err := canon.Canonical(*raw)
		if err != nil {
			return fingerprint{}, fmt.Errorf("%w: %w", ErrInvalidAction, err)
		}
		*raw = canonical
	}
	h := sha256.New()
	if len(a.Roots) == 1 && a.Cwd != "" && strings.HasPrefix(a.Cwd+"/", a.Roots[0]+"/") {
		a.Roots = nil // the agent is in its one project, as it is taken to be without them
	}
	value := reflect.ValueOf(a)
	var later []int
	for i := range value.NumField() {
		if !slices.Contains(laterFields, value.Type().Field(i).Name) {
			writeValue(h, value.Field(i))
		} else if value.Field(i).Len() > 0 {
			later = append(later, i)
		}
	}
	for _, i := range later {
		writeValue(h, reflect.ValueOf(value.Type().Field(i).Name))
		writeValue(h, value.Field(i))
	}
	return fingerprint(h.Sum(nil)), nil
}

func writeValue(w io.Writer, v reflect.Value) {
	length := func(n int) { _, _ = w.Write(binary.AppendUvarint(nil, uint64(n))) }
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			writeValue(w, v.Field(i))
		}
	case kind == reflect.String:
		length(v.Len())
		_, _ = io.WriteString(w, v.String())
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		length(v.Len())
		_, _ = w.Write(v.Bytes())
	case kind == reflect.Slice:
		length(v.Len())
		for i := range v.Len() {
			writeValue(w, v.Index(i))
		}
	case kind == reflect.Bool && v.Bool():
		length(1)
	case kind == reflect.Bool:
		length(0)
	default:
		panic("gate: no fingerprint for a field of type " + v.Type().String())
	}
}

func (f fingerprint) keyed(key *signing.Key) string {
	return hex.EncodeToString(key.MAC("action", f[:]))
}

// planHash names what a confirmation of j would cover. binding is the action's keyed fingerprint.
func (j *judgement) planHash(door Door, binding string) string {
	plan := receipt.Plan{Action: binding, Door: string(door), Workspace: j.facts.Env.Workspace, Policy: j.policy.Digest()}
	for _, item := range j.decision.AtStake {
		plan.Stakes = append(plan.Stakes, fmt.Sprintf("%s %q %s", item.Kind, item.Name, item.Digest))
	}
	return plan.Hash()
}
