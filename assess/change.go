package assess

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/diff"
	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/world"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/pattern/signals"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// Change is the size of a change, as far as it counts toward the thresholds:
// the larger of what was measured and what the caller claimed.
type Change struct {
	Files int `json:"files"`
	Lines int `json:"lines"`
	// Uncounted is the number of lockfiles, generated files and pure renames.
	Uncounted int `json:"uncounted,omitempty"`
	// Large says that Files has reached the policy's large_files.
	Large bool `json:"large,omitempty"`
	// Momentum holds the signs, if any, that the change is growing by itself:
	// many files, together with many lines or new dependencies.
	Momentum []string `json:"momentum,omitempty"`
}

const (
	// maxClaim keeps a claimed count within an int.
	maxClaim = 1<<31 - 1
	// maxHeaders bounds the files that are opened to see whether they are generated.
	maxHeaders = 128
)

func validateChange(a Action) error {
	claimed, err := signals.Parse(a.Signals)
	if err != nil || a.Kind != KindChange {
		return err
	}
	if a.Diff == "" && a.From == "" && claimed.Given == 0 {
		if a.Signals == nil {
			return errors.New(`a change action needs "signals", "diff" or "from"`)
		}
		return &signals.Error{Problem: "says nothing about the change: give files_touched and diff_lines_total, or an action"}
	}
	if _, err := diff.Parse(a.Diff); err != nil {
		return fmt.Errorf(`"diff": %w`, err)
	}
	if a.From != "" {
		return oneOf("from", a.From, "worktree", "staged")
	}
	return nil
}

// A measure is the size of a change from one source.
type measure struct {
	files, lines, uncounted int
	dependencies            bool
	largest                 []string // paths, most lines first
}

// readChange judges a change action, or the signals that come with another kind.
func (r *run) readChange() {
	size := r.claimedSize()
	if r.action.Diff != "" {
		size.raise(r.readDiff(r.action.Diff, cmp.Or(r.world.Env.Workspace, r.world.Env.Cwd)))
	}
	if from := r.action.From; from != "" {
		switch f := r.world.Ask(Need{Kind: NeedChange, Path: r.world.Env.Cwd, Ref: from}); {
		case f.Failed != "":
			r.unmeasured("the "+from+" change", f.Failed)
		case f.Missing:
			r.unmeasured("the "+from+" change", "there is no git repository here")
		default:
			r.world.Bind(from+" change", f.Digest)
			size.raise(r.readDiff(f.Text, f.Real))
		}
	}
	r.judgeSize(size)
}

// unmeasured records that a change could be of any size.
func (r *run) unmeasured(change, why string) {
	r.Breach(&policy.Rule{
		ID: "change.unmeasured", Message: "cannot measure {what}",
		Instead: "give the repository's folder as cwd, or give the change as a diff",
	}, command.Effect{What: change + " (" + why + ")"})
}

func (m *measure) raise(by measure) {
	m.files, m.lines, m.uncounted = max(m.files, by.files), max(m.lines, by.lines), max(m.uncounted, by.uncounted)
	m.dependencies = m.dependencies || by.dependencies
	m.largest = append(by.largest, m.largest...)
}

func (r *run) claimedSize() measure {
	claimed, _ := signals.Parse(r.action.Signals) // Validate has passed
	for _, name := range claimed.TouchedPaths {
		if file := inFolder(r.world.Env.Cwd, name); r.world.In(policy.SetProtected, file) {
			r.script.Emit(command.Effect{Kind: policy.Write, Target: file})
		}
	}
	return measure{
		files:        int(min(claimed.FilesTouched, maxClaim)),
		lines:        int(min(max(claimed.DiffLinesTotal, claimed.LinesAdded), maxClaim)),
		dependencies: claimed.TouchesPackageJSON || claimed.TouchesLockfile,
		largest:      claimed.TouchedPaths,
	}
}

func inFolder(folder, name string) string {
	if name = world.Slashed(name); pathset.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(folder, name)
}

// readDiff emits what a diff does to each file under root, and measures it.
func (r *run) readDiff(text, root string) measure {
	files, err := diff.Parse(text)
	if err != nil {
		r.unmeasured("the change", err.Error())
	}
	var counted []diff.File
	for _, f := range files {
		if f.Path = inFolder(root, f.Path); f.From != "" {
			f.From = inFolder(root, f.From)
		}
		r.emitFileChange(f)
		if !f.PureRename() && !r.namedAsGenerated(f) && !slices.ContainsFunc(f.Head, marksGenerated) {
			counted = append(counted, f)
		}
	}
	slices.SortStableFunc(counted, func(a, b diff.File) int { return b.Lines() - a.Lines() })
	m := r.sum(counted)
	if limits := r.world.Policy.Change; m.files >= limits.ConfirmFiles || m.lines >= limits.ConfirmLines {
		// A diff seldom shows the top of a file, where a generator signs its work.
		opened := min(len(counted), maxHeaders)
		m = r.sum(slices.Concat(slices.DeleteFunc(counted[:opened], r.signedByGenerator), counted[opened:]))
	}
	distinct := map[string]bool{}
	for _, f := range files {
		distinct[f.Path] = true
		m.dependencies = m.dependencies || declaresDependencies(path.Base(f.Path))
	}
	m.uncounted = len(distinct) - m.files
	return m
}

// sum counts a file once, although a series of patches may change it many times.
func (r *run) sum(files []diff.File) measure {
	var m measure
	seen := map[string]bool{}
	for _, f := range files {
		m.lines += f.Lines()
		if !seen[f.Path] {
			seen[f.Path] = true
			m.largest = append(m.largest, r.world.Short(f.Path))
		}
	}
	m.files = len(seen)
	return m
}

func (r *run) emitFileChange(f diff.File) {
	if f.From != "" {
		r.script.Emit(command.Effect{Kind: policy.Delete, Target: f.From})
	}
	if f.Deleted {
		r.script.Emit(command.Effect{Kind: policy.Delete, Target: f.Path})
		return
	}
	e := command.Effect{Kind: policy.Stage, Target: f.Path}
	added, removed := strings.Join(f.Added, "\n"), strings.Join(f.Removed, "\n")
	for _, found := range secret.Find(added) {
		// A secret on a line that is merely edited or moved was there already.
		if found.Certain && !strings.Contains(removed, added[found.Start:found.End]) {
			e.Traits, e.What = []policy.Trait{policy.Secret}, fmt.Sprintf("%s (%s)", r.world.Short(f.Path), found.Kind)
			break
		}
	}
	r.script.Emit(e)
}

func (r *run) namedAsGenerated(f diff.File) bool {
	return r.world.In(policy.SetGenerated, f.Path) && (f.From == "" || r.world.In(policy.SetGenerated, f.From))
}

// signedByGenerator looks at the top of the file itself. A mark that this very
// change adds to an existing file does not count.
func (r *run) signedByGenerator(f diff.File) bool {
	if f.Created || f.Deleted || f.Binary || slices.ContainsFunc(f.Added, marksGenerated) {
		return false
	}
	lines := strings.SplitN(r.world.Text(f.Path).Text, "\n", diff.HeadLines+1)
	return slices.ContainsFunc(lines[:min(len(lines), diff.HeadLines)], marksGenerated)
}

func marksGenerated(line string) bool {
	return strings.Contains(line, "@generated") || strings.Contains(line, "<auto-generated") ||
		strings.Contains(line, "DO NOT EDIT") && strings.Contains(strings.ToLower(line), "generated")
}

func declaresDependencies(name string) bool {
	return wordlist.DependencyFiles.Has(name) || strings.HasSuffix(name, ".lock")
}

// judgeSize applies the policy's thresholds.
func (r *run) judgeSize(m measure) {
	limits := r.world.Policy.Change
	r.change = &Change{Files: m.files, Lines: m.lines, Uncounted: m.uncounted, Large: m.files >= limits.LargeFiles}

	rule := &policy.Rule{ID: "change.size", Instead: "split it into smaller changes, and test and commit each"}
	files, lines := limits.ConfirmFiles, limits.ConfirmLines
	switch {
	case m.files >= limits.BlockFiles || m.lines >= limits.BlockLines:
		rule.ID, rule.Verdict = "change.extreme", "block"
		files, lines = limits.BlockFiles, limits.BlockLines
	case m.files < files && m.lines < lines:
		return
	case r.change.Large:
		files = limits.LargeFiles
		fallthrough
	default:
		r.change.Momentum = momentum(m, limits)
	}

	var over []string
	if m.files >= files {
		over = append(over, fmt.Sprintf("%s (>= %d)", count(m.files, "file", "files"), files))
	}
	if m.lines >= lines {
		over = append(over, fmt.Sprintf("%s (>= %d)", count(m.lines, "line", "lines"), lines))
	}
	rule.Message = "would change " + strings.Join(over, " and ")
	names := command.List(m.largest)
	if names != "" {
		rule.Message += ": {what}"
	}
	r.Breach(rule, command.Effect{What: names})
}

func momentum(m measure, limits policy.Change) []string {
	var signs []string
	if m.lines >= limits.MomentumLines {
		signs = append(signs, fmt.Sprintf("diff_lines_total=%d (>= %d)", m.lines, limits.MomentumLines))
	}
	if m.dependencies {
		signs = append(signs, "dependency file touched (package.json/lockfile)") // clients match on this, whatever the language
	}
	if m.files < limits.ConfirmFiles || signs == nil {
		return nil
	}
	return append([]string{fmt.Sprintf("files_touched=%d (>= %d)", m.files, limits.ConfirmFiles)}, signs...)
}
