package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/catalog"
)

// An Inventory is the vault's size and limits, and what it has of the asker's workspace.
type Inventory struct {
	Folder  string `json:"folder"`
	Enabled bool   `json:"enabled"`
	// Sizes are in bytes, and KeepFor in seconds.
	Size    int64 `json:"size"`
	MaxSize int64 `json:"max_size"`
	MaxFile int64 `json:"max_file"`
	KeepFor int64 `json:"keep_for"`

	Workspace     string `json:"workspace"`
	WorkspaceSize int64  `json:"workspace_size"`
	// Files counts those with a copy, and Steps those that changed something, of which Oldest is the first.
	Files   int         `json:"files"`
	Steps   int         `json:"steps"`
	Oldest  time.Time   `json:"oldest,omitzero"`
	NotKept []Uncovered `json:"not_kept"`
	// Damaged is the file of earlier copies that had to be set aside.
	Damaged string `json:"damaged,omitempty"`
	// Missed tells of the latest step that went ahead with no copies at all.
	Missed string `json:"missed,omitempty"`

	Others []string `json:"other_workspaces"`

	known bool
}

// An Uncovered is a file or folder that has no copy.
type Uncovered struct {
	Path string `json:"path"`
	Why  string `json:"why"`
	// Meant says that it is left out on purpose, as build output and what the policy excludes are.
	Meant bool `json:"meant"`

	version vault.Version
}

// Inventory describes the vault. For a workspace that has had no step, it says what would not be covered.
func (p *Project) Inventory(ctx context.Context) (Inventory, error) {
	u := p.policy.Undo
	inv := Inventory{
		Folder: p.store.Dirs.Vault(), Enabled: u.On(), MaxSize: int64(u.MaxSize), MaxFile: int64(u.MaxFile), KeepFor: int64(u.KeepFor.Seconds()),
		Workspace: p.Root, NotKept: []Uncovered{}, Others: []string{}, known: p.Known,
	}
	var summary vault.Summary
	var err error
	if p.Known {
		err = p.read(ctx, func(w *vault.Workspace) (err error) {
			inv.Missed = lastMissed(w)
			summary, err = w.Summary()
			return err
		})
	} else if u.On() && p.vault.Scans(p.Root) && !isGone(p.Root) {
		summary.NotKept, err = p.vault.Survey(ctx, p.Root)
	}
	inv.Size, inv.WorkspaceSize, inv.Files, inv.Steps = p.vault.Size(), summary.Size, summary.Files, summary.Steps
	inv.Oldest, inv.Damaged = summary.Oldest.UTC().Truncate(time.Second), summary.Damaged
	for _, item := range summary.NotKept {
		meant := item.Gap == catalog.Rebuildable || item.Gap == catalog.Excluded || item.Gap == catalog.NotAFile || item.Gap == catalog.Forgotten
		inv.NotKept = append(inv.NotKept, Uncovered{p.name(item.Path), item.Gap.String(), meant, item.Version})
	}
	for _, root := range p.vault.Workspaces() {
		if root != p.Root {
			inv.Others = append(inv.Others, root)
		}
	}
	return inv, err
}

func lastMissed(w *vault.Workspace) string {
	steps, _ := w.Steps(catalog.StepFilter{Eventful: true})
	for _, s := range slices.Backward(steps) {
		if s.Missed {
			return fmt.Sprintf("step %d, %s, could not keep %s", s.Number, ago(s.Began), s.NotKept)
		}
	}
	return ""
}

// Scanned reports whether the workspace is kept as a whole, which a home or system folder is not.
func (p *Project) Scanned() bool { return p.vault.Scans(p.Root) }

// Holds says in a phrase what the vault has of the workspace.
func (inv Inventory) Holds() string {
	switch {
	case !inv.known:
		return "no copies yet; they are made from an agent's first step there"
	case inv.Steps == 0:
		return quantity.Count(inv.Files, "file") + " kept; no step has changed anything"
	}
	return fmt.Sprintf("%s kept, and what %s changed, the first of them %s",
		quantity.Count(inv.Files, "file"), quantity.Count(inv.Steps, "step"), ago(inv.Oldest))
}

// A Reason is why some paths have no copy.
type Reason struct {
	Why, Remedy string
	Meant       bool
	// Names holds the paths, folded, with the sizes of the large ones.
	Names []string
}

// Reasons groups what has no copy by why, with at most limit names each, or all if that is 0.
func (inv Inventory) Reasons(limit int) (reasons []Reason) {
	rows := map[string][]row{}
	for _, item := range inv.NotKept {
		if rows[item.Why] == nil {
			reasons = append(reasons, Reason{Why: item.Why, Remedy: remedy(item.version.Gap), Meant: item.Meant})
		}
		v := item.version
		rows[item.Why] = append(rows[item.Why], row{name: folderName(item.Path, v, v), note: describe(vault.Version{}, v)})
	}
	for i, reason := range reasons {
		for _, r := range fold(rows[reason.Why], limit) {
			if r.note != "" {
				r.name += " (" + r.note + ")"
			}
			reasons[i].Names = append(reasons[i].Names, r.name)
		}
	}
	return reasons
}

func remedy(gap catalog.Gap) string {
	switch gap {
	case catalog.TooLarge:
		return "Raise undo.max_file in your policy, or name it in undo.exclude"
	case catalog.NoRoom, catalog.Crowded:
		return "Raise undo.max_size, free some disk, or name what needs no copy in undo.exclude"
	case catalog.Unreadable:
		return "Make it readable, or name it in undo.exclude"
	}
	return "The next step tries again. If it stays so, name it in undo.exclude"
}

// Inventory writes what the vault holds.
func (g *Page) Inventory(inv Inventory) {
	g.linef(display.Bold, "The vault, in %s", inv.Folder)
	if !inv.Enabled {
		g.linef(display.Yellow, "  It makes no new copies: the policy has undo.enabled off")
	}
	g.linef("", "  %s of %s (undo.max_size)", quantity.Bytes(inv.Size), quantity.Bytes(inv.MaxSize))
	g.linef("", "  Steps are kept for %s (undo.keep_for), and files up to %s (undo.max_file)", span(inv.KeepFor), quantity.Bytes(inv.MaxFile))
	g.WriteString("\n")
	g.linef(display.Bold, "This workspace, %s", inv.Workspace)
	if holds := inv.Holds(); inv.known {
		g.linef("", "  %s: %s", quantity.Bytes(inv.WorkspaceSize), holds)
	} else {
		g.linef("", "  It has %s", holds)
	}
	if inv.Damaged != "" {
		g.linef(display.Yellow, "  Earlier copies were damaged, and are set aside in %s", inv.Damaged)
	}
	if inv.Missed != "" {
		g.linef(display.Yellow, "  Not kept: %s", inv.Missed)
	}
	for _, reason := range inv.Reasons(g.Rows) {
		color := display.Yellow
		if reason.Meant {
			color = ""
		}
		g.linef(color, "  Not covered, since %s:", reason.Why)
		for _, name := range reason.Names {
			g.linef("", "    %s", name)
		}
	}
	g.linef(display.Dim, "  Never covered: what a step does to a remote, a database server, a container or a cloud")
	if len(inv.Others) > 0 {
		g.WriteString("\n")
		g.linef(display.Bold, "Other workspaces")
	}
	for _, root := range inv.Others {
		if isGone(root) {
			root += " (removed)"
		}
		g.linef("", "  %s", root)
	}
}

func span(seconds int64) string {
	const day = 24 * 60 * 60
	if seconds%day == 0 {
		return quantity.Count(seconds/day, "day")
	}
	return (time.Duration(seconds) * time.Second).String()
}

// All returns every workspace that the vault has, or only the one that the asker named.
func (p *Project) All() ([]*Project, error) {
	switch {
	case p.opts.Workspace != "" && !p.Known:
		return nil, p.noCopies()
	case p.opts.Workspace != "":
		return []*Project{p}, nil
	case p.Known:
		return append([]*Project{p}, p.others()...), nil
	}
	return p.others(), nil
}

// Verify reads all of the workspace's copies, and writes what it finds. It reports whether they are sound.
func (g *Page) Verify(p *Project, progress func(done, all int)) (sound bool) {
	copies, damaged, err := p.vault.Verify(p.Root, lockWait, progress)
	switch {
	case err != nil:
		g.linef(display.Red, "%s: %v", p.Root, err)
	case len(damaged) > 0:
		g.linef(display.Red, "%s: damaged copies were found and dropped; the files are copied afresh before the next step", p.Root)
		var rows []row
		for _, file := range damaged {
			rows = append(rows, row{verb: "damaged", name: p.name(file)})
		}
		g.list(rows, nil)
	default:
		g.linef("", "%s: ok, %s read", p.Root, copiesText(copies))
	}
	return err == nil && len(damaged) == 0
}

func copiesText(n int) string {
	return quantity.Count(n, "kept version")
}

// Pruning says what [Project.Prune] would drop.
func (p *Project) Pruning() (string, error) {
	if p.PolicyFault != nil {
		return "", fmt.Errorf("nothing is dropped while the policy cannot be read: %w", p.PolicyFault)
	}
	u := p.policy.Undo
	return fmt.Sprintf("The vault holds %s. Pruning drops, in every workspace, the steps older than %s, and more if it is near %s.",
		quantity.Bytes(p.vault.Size()), span(int64(u.KeepFor.Seconds())), quantity.Bytes(int64(u.MaxSize))), nil
}

// Prune drops what the policy no longer keeps, and returns the vault's size afterwards.
func (p *Project) Prune() (size int64, err error) {
	if len(p.vault.Workspaces()) > 0 {
		err = p.vault.Prune()
	}
	return p.vault.Size(), err
}

// A Forgetting is the erasure of all copies of a path.
type Forgetting struct {
	Path string
	// holders are the workspaces that have any. One may lie inside another, or have named the path.
	holders []*Project
}

// Forgetting finds the copies of a file or folder.
func (p *Project) Forgetting(name string) (*Forgetting, error) {
	if name == "" {
		return nil, mistakef("the path is empty")
	}
	full := p.Path(name)
	f := &Forgetting{Path: full}
	for _, holder := range append(p.others(), p) {
		err := holder.open(func(w *vault.Workspace) error {
			if w.Knows(full) {
				f.holders = append(f.holders, holder)
			}
			return nil
		})
		if err != nil && !errors.Is(err, ErrNoCopies) {
			return nil, fmt.Errorf("%s: %w", holder.Root, err)
		}
	}
	if len(f.holders) == 0 {
		return nil, fmt.Errorf("the vault has no copy of %s%s", p.name(full), p.pathHint(full))
	}
	return f, nil
}

// Forget erases the copies, and writes what remains to be done.
func (g *Page) Forget(f *Forgetting) error {
	total, inGit, excluded := 0, false, true
	for _, holder := range f.holders {
		err := holder.open(func(w *vault.Workspace) error {
			copies, held, err := w.Forget(f.Path)
			total, inGit, excluded = total+copies, inGit || held, excluded && w.Excludes(f.Path)
			return err
		})
		if err != nil {
			return err
		}
	}
	g.linef("", "Erased %s of %s.", copiesText(total), f.Path)
	if inGit {
		g.linef(display.Yellow, "Git has some version of it too. The vault shares git's object files, and holds them until undo.keep_for after git drops them.")
	}
	if !excluded && !isGone(f.Path) {
		g.linef("", "It is copied again once it changes. To prevent that, add it to undo.exclude in %s.", f.holders[0].store.Dirs.Policy())
	}
	return nil
}
