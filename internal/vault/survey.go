package vault

import (
	"context"
	"os"
	"slices"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/policy"
)

// Survey returns what would not be covered in a workspace of which the vault has nothing. It
// looks with a temporary vault that has no room, so that nothing is copied.
func (v *Vault) Survey(ctx context.Context, root string) ([]Uncovered, error) {
	dir, err := os.MkdirTemp("", "interlock-survey-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	roomless, err := policy.Load(append(slices.Clone(v.policy.Layers()), policy.Layer{})...)
	if err != nil {
		return nil, err
	}
	roomless.Undo.MaxSize = 0
	w, err := New(dir, v.env, roomless).Open(root, 0)
	defer w.Close()
	if err != nil {
		return nil, err
	}
	look := stepView(ctx)
	look.whole = true
	if _, err := w.lookOnce(ctx, look); err != nil {
		return nil, err
	}
	summary, err := w.Summary()
	return slices.DeleteFunc(summary.NotKept, func(u Uncovered) bool { return u.Gap == catalog.NoRoom || u.Gap == catalog.NoTime }), err
}
