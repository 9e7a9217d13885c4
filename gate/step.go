package gate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/record/detail"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/vault"
	"github.com/interlock/interlock/internal/vault/gitdir"
	"github.com/interlock/interlock/policy"
)

const (
	// maxActionText bounds the line that stands for an action in the vault.
	maxActionText = 200
	// maxNamed bounds the paths inside the workspace that a step is said to name. All are kept anyway.
	maxNamed = 500
)

// mayWrite reports whether the action, once released, could change this machine's files.
// A call through the proxy and our own tools are not steps in a workspace.
func (j *judgement) mayWrite(req Request) bool {
	ownTool := j.action.Kind == assess.KindTool && req.Via == nil && (req.Door == DoorMCP || req.Door == DoorRun)
	unseen := j.facts.Env.Blind || req.Door == DoorProxy || ownTool || detail.IsCanary(string(req.Door), req.Client)
	return !unseen && !j.decision.ReadOnly && j.action.Kind != assess.KindChange
}

// step describes the action to the vault. stored is what the ledger keeps of it, masked.
func (j *judgement) step(req Request, session string, stored detail.Decision) vault.Step {
	step := vault.Step{
		Session: session, Host: cmp.Or(clientName(req.Client), string(req.Door)), Action: actionLine(stored.Action, j.facts.Env.Workspace),
		Silent: req.Door == DoorMCP,
		// A file tool changes only its own paths.
		Whole: j.action.Kind != assess.KindFile,
	}
	moves := slices.DeleteFunc(slices.Clone(j.decision.Effects), func(e assess.Effect) bool { return !slices.Contains(e.Traits, policy.Moved) })
	for _, e := range slices.Concat(j.decision.Effects, j.localDatabases()) {
		step.DropsRefs = step.DropsRefs || e.Kind == policy.Drop || e.Kind == policy.Discard
		if !changesLocalFile(e) {
			continue
		}
		_, inside := pathset.Under(j.facts.Env.Workspace, e.Target)
		keptAnyway := inside && len(step.Named) > maxNamed
		receivesMove := len(moves) > 0 && e.Kind == policy.Write // which shows that what moved is not lost
		if step.Whole && (keptAnyway || !inside && !receivesMove && j.isDisposable(e)) {
			continue
		}
		paths := realPaths(e, !inside)
		// Several files that are moved may all land on one name.
		mayCollide := slices.Contains(e.Traits, policy.Moved) && len(moves)*len(paths) > 1
		if step.Named = append(step.Named, paths...); foreseesLoss(e) && !mayCollide {
			step.Foreseen = append(step.Foreseen, paths...)
		}
	}
	for _, item := range j.decision.Losses() {
		if pathset.IsAbs(item.Name) && len(step.Foreseen) < maxNamed {
			step.Foreseen = append(step.Foreseen, item.Name)
		}
	}
	step.Named, step.Typed = append(step.Named, j.worktreesMentioned()...), typedLines(j.action)
	step.Named, step.Foreseen = sortedSet(step.Named), sortedSet(step.Foreseen)
	step.Beyond = j.beyondUndo(stored)
	return step
}

// isDisposable reports whether an effect beyond the workspace is on a cache or a temporary file, which
// need not be kept. What mv takes from elsewhere is not, nor is a new work tree.
func (j *judgement) isDisposable(e assess.Effect) bool {
	env := j.facts.Env
	inTemp := slices.ContainsFunc(env.Temp, func(dir string) bool { _, inside := pathset.Under(dir, e.Target); return inside })
	_, inHome := pathset.Under(env.Home, e.Target)
	inCache := j.policy.In(policy.SetDisposable, policy.Path{Path: e.Target, Home: env.Home, Workspace: env.Workspace})
	movedAway := e.Kind == policy.Delete && (inHome || !inTemp) && !inCache
	newWorktree := e.Kind == policy.Write && strings.Contains(j.action.Command, "worktree add")
	return !slices.Contains(e.Traits, policy.Outside) && !slices.Contains(e.Traits, policy.Unsaved) && !movedAway && !newWorktree
}

// worktreesMentioned returns the repository's work trees beyond the workspace whose names the
// command holds, since it may go there and run anything.
func (j *judgement) worktreesMentioned() []string {
	r, ok := gitdir.At(j.facts.Env.Workspace)
	if !ok || j.action.Command == "" {
		return nil
	}
	return slices.DeleteFunc(r.Worktrees(), func(root string) bool {
		_, inside := pathset.Under(r.Root, root)
		return inside || !strings.Contains(j.action.Command, "/"+filepath.Base(root))
	})
}

// typedLines counts the lines that an action could write without a program's help.
func typedLines(a assess.Action) int {
	lines := 1 + strings.Count(a.Command, "\n") + strings.Count(a.Command, `\n`) + strings.Count(a.Content, "\n")
	for _, edit := range a.Edits {
		lines += 1 + strings.Count(edit.New, "\n")
	}
	return lines
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func changesLocalFile(e assess.Effect) bool {
	changes := e.Kind.OnFile() && e.Kind != policy.Read && e.Kind != policy.Stage
	return changes && pathset.IsAbs(e.Target) && !slices.Contains(e.Traits, policy.Remote) && !slices.Contains(e.Traits, policy.Unknown)
}

// foreseesLoss reports whether the verdict on an effect took the loss of its target into account.
// A write may be an edit of any size, and a git command that was found to lose nothing says nothing
// about what else its line may do in the repository.
func foreseesLoss(e assess.Effect) bool {
	return e.Kind == policy.Delete || e.Kind == policy.Overwrite || e.Kind == policy.Discard && slices.Contains(e.Traits, policy.Unsaved)
}

// realPaths returns what an effect reaches: its target by its real folder, and, unless it
// is deleted, whatever a link there leads to. A pattern is expanded only if asked.
func realPaths(e assess.Effect, expand bool) []string {
	targets := []string{e.Target}
	if _, err := os.Lstat(e.Target); err != nil && strings.ContainsAny(e.Target, "*?[") {
		matches, _ := filepath.Glob(e.Target)
		if len(matches) > 0 && (expand || len(matches) <= maxNamed) {
			targets = matches
		} else if len(matches) > 0 {
			return nil
		}
	}
	var paths []string
	for _, target := range targets {
		target = filepath.ToSlash(target)
		if dir := facts.Resolve(filepath.ToSlash(filepath.Dir(target))); dir != "" {
			paths = append(paths, filepath.ToSlash(filepath.Join(dir, filepath.Base(target))))
		}
		if linked := facts.Resolve(target); linked != "" && e.Kind != policy.Delete {
			paths = append(paths, linked)
		}
	}
	// Devices and the system's own tables are not files to keep.
	return slices.DeleteFunc(paths, func(p string) bool {
		return strings.HasPrefix(p, "/dev/") && !strings.HasPrefix(p, "/dev/shm/") || strings.HasPrefix(p, "/proc/") || strings.HasPrefix(p, "/sys/")
	})
}

// actionLine says in one line what an action is.
func actionLine(a assess.Action, workspace string) string {
	text := a.Command
	switch {
	case a.Op == assess.OpPatch:
		var files []string
		for line := range strings.Lines(a.Content) {
			if _, name, ok := strings.Cut(line, " File: "); ok {
				files = append(files, vault.Relative(workspace, strings.TrimSpace(name)))
			}
		}
		text = "patch " + strings.Join(files, ", ")
	case a.Kind == assess.KindFile:
		text = string(a.Op) + " " + vault.Relative(workspace, a.Path)
	case a.Kind == assess.KindTool:
		text = "call " + strings.TrimPrefix(a.Server+"/"+a.Tool, "/")
	}
	return display.Clip(strings.ToValidUTF8(strings.Join(strings.Fields(text), " "), "?"), maxActionText)
}
