package vault

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/disk"
)

// Survey returns what would not be covered in a workspace of which the vault has nothing. It
// looks with a temporary vault that has no room, so that nothing is copied.
func (v *Vault) Survey(ctx context.Context, root string) ([]Uncovered, error) {
	dir, err := os.MkdirTemp("", "interlock-survey-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	trial := New(dir, v.env, v.policy)
	trial.roomless = true
	w, err := trial.Open(root, 0)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	look := stepView(ctx)
	look.whole = true
	if _, err := w.lookOnce(ctx, look); err != nil {
		return nil, err
	}
	summary, err := w.Summary()
	return slices.DeleteFunc(summary.NotKept, func(u Uncovered) bool { return u.Gap == catalog.NoRoom || u.Gap == catalog.NoTime }), err
}

// Writable says why no copy could be made in the vault at dir now, if none could.
func Writable(dir string) error {
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := os.MkdirTemp(dir, "probe-")
	if err != nil {
		return err
	}
	if free, err := disk.Free(dir); err == nil && free < diskReserve {
		_ = os.Remove(probe)
		return errors.New("the disk has less than 1 GiB free")
	}
	return os.Remove(probe)
}
