package world

import (
	"path"
	"slices"

	"github.com/interlock/interlock/internal/pattern/pathset"
)

// A Container is one that the action starts. Only its mounts outlive it.
type Container struct {
	// Mounts leads from a folder inside to one on this machine, or to "" for a volume.
	Mounts []Link
}

// locate returns what a path in the container stands for, and whether that is out of sight.
func (k *Container) locate(inside string) (_ string, remote bool) {
	var nearest *Link
	for i := range k.Mounts {
		if m := &k.Mounts[i]; Within(m.Path, inside) && (nearest == nil || len(m.Path) > len(nearest.Path)) {
			nearest = m
		}
	}
	if nearest != nil && nearest.To != "" {
		rest, _ := pathset.Under(nearest.Path, inside)
		return path.Join(nearest.To, rest), false
	}
	if slices.ContainsFunc(k.Mounts, func(m Link) bool { return Target{Path: inside, Glob: true}.overlaps(m.Path) }) {
		return inside, true
	}
	return path.Join("/tmp/container", inside), true
}

// EnterContainer takes remote paths to be k's until the result is called. With nil
// they are some other machine's.
func (w *World) EnterContainer(k *Container) (leave func()) {
	outer := w.container
	w.container = k
	return func() { w.container = outer }
}
