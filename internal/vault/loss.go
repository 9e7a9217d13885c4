package vault

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/interlock/interlock/internal/text/quantity"
	"github.com/interlock/interlock/internal/vault/catalog"
	"github.com/interlock/interlock/internal/vault/database"
	"github.com/interlock/interlock/internal/vault/gitdir"
	"github.com/interlock/interlock/policy"
)

const (
	// A file is gutted when it loses four fifths of its lines. Fewer than fewLines count only if a
	// program, not an edit, left it at half its size. Of somebody else's unsaved lines, manyLines are a loss.
	fewLines  = 5
	manyLines = 20

	// One look reads at most this many versions, and bytes, to compare their lines. The rest go by their sizes.
	maxCompared      = 2000
	maxComparedBytes = 32 << 20
)

// A judge finds the changes that destroyed unsaved work. It goes by what a person would miss,
// so that an ordinary edit, build or formatter run has no losses.
type judge struct {
	*scan
	ctx context.Context
	// elsewhere holds the contents that the changes have put somewhere, which have only moved.
	elsewhere map[catalog.ID]bool
	// made holds the files that they have created, with something in them.
	made     map[string]bool
	anyFiles bool
	// indexes holds each work tree's index from before the changes.
	indexes map[string]gitdir.Index
	// sessions holds the session of each step that has been asked about.
	sessions map[int64]string
	ignored  func() map[string]bool

	compared      int
	comparedBytes int64
}

func (s *scan) newJudge(ctx context.Context, files []Change) *judge {
	j := &judge{scan: s, ctx: ctx, elsewhere: map[catalog.ID]bool{}, indexes: map[string]gitdir.Index{}, sessions: map[int64]string{}}
	j.made = map[string]bool{}
	for _, c := range files {
		if c.After.Kind.HasContent() && c.GitDir == "" {
			j.elsewhere[c.After.ID] = true
			j.made[c.Path] = !c.Before.Exists() && c.After.Size > 0
		}
		j.anyFiles = j.anyFiles || c.GitDir == ""
	}
	j.ignored = sync.OnceValue(func() map[string]bool {
		byRepository, ignored := map[*repository][]string{}, map[string]bool{}
		for _, c := range files {
			if r := s.repositoryAround(path.Dir(c.Path)); r != nil && c.Before.Exists() && s.vault.in(policy.SetOutput, c.Path, r.Root) {
				byRepository[r] = append(byRepository[r], c.Path)
			}
		}
		for r, paths := range byRepository {
			for _, p := range r.Ignored(ctx, paths) {
				ignored[p] = true
			}
		}
		return ignored
	})
	return j
}

// weigh sets the change's Loss, and whether the step's verdict foresaw it.
func (j *judge) weigh(step *Step, c *Change) {
	switch {
	case c.Ref != "":
		c.Loss, c.Foreseen = j.refLoss(c), step.DropsRefs || withinAny(step.Foreseen, c.GitDir)
	case c.GitDir == "":
		c.Loss, c.Foreseen = j.fileLoss(step, c), withinAny(step.Foreseen, c.Path)
		if _, conceded := slices.BinarySearch(step.Conceded, c.Path); conceded && c.Loss == "" && !c.Before.SameContent(c.After) {
			c.Loss = "unsaved work that was not this session's"
		}
		if c.Loss == "" && !c.Named && c.After.Kind != catalog.Folder && j.vault.in(policy.SetProtected, c.Path, j.Root) {
			c.Loss = "which the policy protects"
		}
	}
}

func (j *judge) refLoss(c *Change) string {
	if c.Ref == WholeRepository {
		if c.Now == "" && within(c.Root, c.GitDir) {
			return "the repository's history"
		}
		return ""
	}
	r, ok := gitdir.At(c.Root)
	was, now := gitdir.Commits(c.Was), gitdir.Commits(c.Now)
	switch {
	case !ok || len(was) == 0:
	case c.Ref == gitdir.Stash:
		if dropped := slices.DeleteFunc(was, func(id string) bool { return slices.Contains(now, id) }); len(dropped) > 0 && !j.anyFiles {
			return quantity.Count(len(dropped), "stashed change")
		}
	// A branch that has gone on to other commits was amended or rebased.
	case strings.HasPrefix(c.Ref, "refs/heads/") && (len(now) == 0 || j.anyFiles && r.Contains(j.ctx, was[0], now[0])):
		if commits := r.Stranded(j.ctx, was[0]); commits > 0 {
			return quantity.Count(commits, "commit") + " held nowhere else"
		}
	}
	return ""
}

func (j *judge) fileLoss(step *Step, c *Change) string {
	before, after := c.Before, c.After
	if lostUnseen(*c) && !j.isOutput(c.Path) {
		return "a folder that may have held unsaved work"
	}
	isWork := before.Kind == catalog.Database || before.Kind == catalog.File && before.Size > 0
	moved := before.ID != (catalog.ID{}) && j.elsewhere[before.ID] || !after.Exists() && j.repacked(c.Path)
	// Most changes would be no loss even if all in the file were unsaved, which is quick to tell.
	if !isWork || before.SameContent(after) || moved || j.InGit(before) || j.harm(c, nil, false) == "" {
		return ""
	}
	index, name := j.indexAround(c.Path)
	if index.Saw(name, before.Size, before.Modified) {
		return "" // it was clean, and differed from git's copy only by line ends or a filter
	}
	emptied := after.Kind == catalog.File && after.Size == 0
	if !before.Has(catalog.Precious) && !emptied && !index.Tracks(name) && j.isOutput(c.Path) {
		return ""
	}
	own, typed := j.authorship(step, c)
	if own && !typed {
		return ""
	}
	var saved []byte
	if staged := index.At(name); len(staged) == 1 && len(staged[0].Object) == len(catalog.ID{}) && j.mayCompare(before) {
		saved = j.blob(catalog.ID([]byte(staged[0].Object)))
	}
	return j.harm(c, saved, own)
}

// lostUnseen reports whether a change removed a folder that the vault had not been able to look into.
func lostUnseen(c Change) bool {
	return c.Before.Kind == catalog.Folder && c.Before.Gap != catalog.NoGap && !c.Before.Gap.LeftOut() && c.After.Kind != catalog.Folder
}

// repacked reports whether the changes have made a compressed or uncompressed file in p's place.
func (j *judge) repacked(p string) bool {
	return slices.ContainsFunc([]string{".gz", ".bz2", ".xz", ".zst", ".lz4", ".br"}, func(ending string) bool {
		plain, packed := strings.CutSuffix(p, ending)
		return j.made[p+ending] || packed && j.made[plain]
	})
}

// harm describes what a change took from a file, if that is much. saved is what git has of the
// file, and own says that the rest is the session's own writing, which it may edit as it likes.
func (j *judge) harm(c *Change, saved []byte, own bool) string {
	before, after := c.Before, c.After
	if before.Kind == catalog.Database && after.Kind == catalog.Database {
		was, _ := j.catalog.About(before.ID)
		now, _ := j.catalog.About(after.ID)
		if tables, rows := database.Shrinkage(was, now); rows > 0 && after.Gap == catalog.NoGap {
			return quantity.Count(rows, "row") + " of " + strings.Join(tables[:min(len(tables), 3)], ", ")
		}
		return ""
	}
	destroyed := after.Kind != catalog.File && after.Kind != catalog.Database || after.Size == 0
	old, isText := j.text(before)
	now, staysText := j.text(after)
	if !isText || !staysText && !destroyed {
		if destroyed || after.Size*5 <= before.Size || before.Kind == catalog.Database {
			return "unsaved, " + quantity.Bytes(before.Size)
		}
		return ""
	}
	lost, all := lostLines(old, saved, now)
	gutted := lost*5 >= all*4 && (lost >= fewLines || !c.Named && after.Size*2 <= before.Size)
	if lost > 0 && (destroyed || gutted && (!own || !c.Named) || lost >= manyLines && !own) {
		return quantity.Count(lost, "unsaved line")
	}
	return ""
}

func (j *judge) isOutput(p string) bool {
	return j.vault.in(policy.SetOutput, p, j.Root) && j.ignored()[p] || j.vault.in(policy.SetGenerated, p, j.Root)
}

// authorship reports whether all that was unsaved in a file came from the step's own session,
// and whether the agent wrote some of it itself, as opposed to running a program that did.
func (j *judge) authorship(step *Step, c *Change) (own, typed bool) {
	changes, whole, err := j.Unsaved(c.Path, c.Before)
	if err != nil || !whole {
		return false, false
	}
	for _, earlier := range changes {
		by, known := j.sessions[earlier.Step]
		if !known {
			if steps, _ := j.catalog.Steps(catalog.StepFilter{ID: earlier.Step}); len(steps) == 1 && steps[0].Kind == catalog.ByAgent {
				by = steps[0].Session
			}
			j.sessions[earlier.Step] = by
		}
		if by != step.Session || earlier.Shared {
			return false, false
		}
		typed = typed || earlier.Named
	}
	return true, typed
}

// indexAround returns the index that the repository around p had before the changes, and p's name in it.
func (j *judge) indexAround(p string) (gitdir.Index, string) {
	var root, dir string
	for _, r := range j.before {
		if within(r.Root, p) && len(r.Root) > len(root) {
			root, dir = r.Root, r.GitDir
		}
	}
	if r := j.repositoryAround(path.Dir(p)); r != nil && len(r.Root) > len(root) {
		root, dir = r.Root, r.Dir
	}
	index, known := j.indexes[root]
	if !known && root != "" {
		old, _, _ := j.Current(dir + "/index") // the listings have not been saved yet
		if index, _ = j.index(old); index == nil && j.repositories[root] != nil {
			index, _ = j.repositories[root].index()
		}
		j.indexes[root] = index
	}
	return index, Relative(root, p)
}

func (j *judge) mayCompare(v Version) bool {
	return v.Kind == catalog.File && j.compared < maxCompared && j.comparedBytes+v.Size <= maxComparedBytes
}

func (j *judge) text(v Version) ([]byte, bool) {
	if !j.mayCompare(v) {
		return nil, false
	}
	j.compared, j.comparedBytes = j.compared+1, j.comparedBytes+min(v.Size, maxText)
	return j.Text(v)
}

// blob returns what git has staged for a file, or nil.
func (j *judge) blob(id catalog.ID) []byte {
	var b limitedBuffer
	if j.objects.Copy(&b, id) != nil {
		return nil
	}
	return b.data
}

type limitedBuffer struct{ data []byte }

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxText {
		return 0, fmt.Errorf("more than %s", quantity.Bytes(maxText))
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// lostLines counts the lines of old that are not in saved, and whose words are mostly gone from
// now. Going by words, a line that was only laid out anew is not lost. all counts the lines of old
// that say anything.
func lostLines(old, saved, now []byte) (lost, all int) {
	notWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	savedLines, words := map[string]int{}, map[string]int{}
	for line := range bytes.Lines(saved) {
		savedLines[string(bytes.TrimSpace(line))]++
	}
	for word := range bytes.FieldsFuncSeq(now, notWord) {
		words[string(word)]++
	}
	for line := range bytes.Lines(old) {
		found, gone := 0, 0
		for word := range bytes.FieldsFuncSeq(line, notWord) {
			if words[string(word)] > 0 {
				words[string(word)]--
				found++
			} else {
				gone++
			}
		}
		if line = bytes.TrimSpace(line); len(line) == 0 || found+gone == 0 && len(now) > 0 {
			continue
		}
		if all++; savedLines[string(line)] > 0 {
			savedLines[string(line)]--
		} else if gone > found || found == 0 {
			lost++
		}
	}
	return lost, all
}
