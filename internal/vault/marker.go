package vault

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A marker is a file that stands for a step whose outcome is awaited. It leads from the step's
// number to its workspace, and lets the many steps that have no business with the vault find
// that out without opening a catalog. All of it is in the file's name, for which even a full
// disk has room.
type marker struct {
	number             int64
	workspace, session string // digests; no session means that any next step closes it
	state              string
}

// The states of a marker.
const (
	running = "running"
	late    = "late"   // closed by a later step, though its outcome may still come
	missed  = "missed" // not in the catalog, which could not be written; the file describes the step if it can
)

const anySession = "any"

func markerOf(root string, s *Step, state string) marker {
	m := marker{s.Number, digest(root), digest(s.Session), state}
	if s.Silent {
		m.session = anySession
	}
	return m
}

func (m marker) file(dir string) string {
	return filepath.Join(dir, markersFolder, fmt.Sprintf("%d %s %s %s", m.number, m.workspace, m.session, m.state))
}

func markers(dir string) []marker {
	entries, _ := os.ReadDir(filepath.Join(dir, markersFolder))
	var all []marker
	for _, e := range entries {
		var m marker
		if _, err := fmt.Sscanf(e.Name(), "%d %s %s %s", &m.number, &m.workspace, &m.session, &m.state); err == nil {
			all = append(all, m)
		}
	}
	slices.SortFunc(all, func(a, b marker) int { return int(a.number - b.number) })
	return all
}

func (m marker) write(dir string, content []byte) error {
	if err := os.MkdirAll(filepath.Join(dir, markersFolder), 0o700); err != nil {
		return err
	}
	return os.WriteFile(m.file(dir), content, 0o600)
}

func (m marker) root(dir string) (string, bool) {
	root, err := os.ReadFile(filepath.Join(dir, workspacePrefix+m.workspace, rootFile))
	return string(root), err == nil
}

// Awaits returns the workspace of the step with this number, if the vault in dir awaits its outcome.
func Awaits(dir string, number int64) (root string, ok bool) {
	for _, m := range markers(dir) {
		if m.number == number {
			return m.root(dir)
		}
	}
	return "", false
}

// Unfinished returns the workspaces where the session's next step would close an earlier one.
func Unfinished(dir, session string) []string {
	var roots []string
	for _, m := range markers(dir) {
		if m.state != running || m.session != digest(session) {
			continue
		}
		if root, ok := m.root(dir); ok && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// adoptMissed puts into the catalog the steps that went ahead while it could not be written,
// so that what they changed is not taken for the person's doing, nor said to be kept.
func (w *Workspace) adoptMissed() error {
	dir := w.vault.dir
	for _, m := range markers(dir) {
		if m.state != missed || m.workspace != digest(w.Root) {
			continue
		}
		step := Step{Whole: true, NotKept: "anything (the vault could not be written)"}
		if data, err := os.ReadFile(m.file(dir)); err == nil {
			_ = json.Unmarshal(data, &step) // on a full disk it is empty
		}
		if info, err := os.Stat(m.file(dir)); err == nil {
			step.Began = info.ModTime()
		}
		step.ID, step.Number, step.Missed, step.Ended = 0, m.number, true, step.Began
		step.Named = slices.DeleteFunc(step.Named, func(p string) bool { return !filepath.IsAbs(p) || strings.Contains(p, "/../") })
		if err := w.catalog.SaveStep(&step); err != nil {
			return err
		}
		w.afterCommit = append(w.afterCommit, func() { _ = os.Rename(m.file(dir), markerOf(w.Root, &step, running).file(dir)) })
	}
	return nil
}
