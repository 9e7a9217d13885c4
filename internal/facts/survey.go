package facts

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/policy"
)

const (
	// maxPathspecBytes keeps a command line within what Windows allows.
	maxPathspecBytes = 16 << 10
	modeSubmodule    = "160000"
)

// A survey is what git says about part of a work tree. Its paths are absolute.
type survey struct {
	*repository
	dir       string   // where the pathspecs start
	pathspecs []string // none means everything
	err       error

	changes    []change
	others     []other
	submodules []string
	// tracked holds the keys of the folders with tracked files in them, and of
	// the wanted files that are tracked.
	tracked map[string]bool
	folders []string
	// hidden holds the files that git has been told not to look at.
	hidden []change
	lines  func() map[string][2]int
}

// A change is a tracked file that may differ from HEAD.
type change struct {
	path        string
	head, index string // object ids; all zeros where there is none
	// unstaged says that the file may differ from the index.
	unstaged bool
	// hidden and skipped are as in an assess.Item.
	hidden, skipped bool
	// theirs is the id of the other side, in a conflict.
	theirs string
}

// An other is an untracked or ignored file or folder.
type other struct {
	path   string
	kind   assess.ItemKind
	folder bool
}

func noObject(id string) bool { return strings.Trim(id, "0") == "" }

// want makes the shared survey cover p.
func (r *repository) want(p string) { r.wanted = append(r.wanted, p) }

// surveyOf returns a survey that covers the wanted path p, or the whole work tree.
func (r *repository) surveyOf(p string) *survey {
	if same(p, r.root) && !slices.Contains(r.wanted, r.root) {
		return r.surveyMatching(r.root, nil)
	}
	if r.shared != nil {
		return r.shared
	}
	s := &survey{repository: r, dir: r.root, pathspecs: r.literals(r.wanted)}
	r.shared = s

	// Whether build output is really that depends on what is tracked beside it.
	wider, allOutput := make([]string, len(r.wanted)), !r.exact
	for i, p := range r.wanted {
		allOutput = allOutput && r.look.in(policy.SetRebuildable, p, r.root) && !r.look.precious(p, r.root)
		for p != r.root && parent(p) != r.root && r.look.in(policy.SetRebuildable, parent(p), r.root) {
			p = parent(p)
		}
		wider[i] = p
	}
	if !allOutput {
		s.read(r.literals(wider))
	} else if s.err = s.readIndex(r.literals(wider)); s.err == nil && len(s.tracked) > 0 {
		s.err = s.readStatus()
	}
	return s
}

func (r *repository) surveyMatching(dir string, pathspecs []string) *survey {
	id := dir + "\x00" + strings.Join(pathspecs, "\x00")
	if r.surveys[id] == nil {
		r.surveys[id] = &survey{repository: r, dir: dir, pathspecs: pathspecs}
		r.surveys[id].read(pathspecs)
	}
	return r.surveys[id]
}

// literals returns pathspecs that cover paths.
func (r *repository) literals(paths []string) []string {
	magic := ":(top,literal)"
	if foldsNames {
		magic = ":(top,literal,icase)"
	}
	var specs []string
	size := 0
	for _, p := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		name := relative(r.root, p)
		if size += len(magic) + len(name); name == "" || size > maxPathspecBytes {
			return nil
		}
		specs = append(specs, magic+name)
	}
	return specs
}

func (s *survey) read(indexPathspecs []string) {
	var (
		index    sync.WaitGroup
		indexErr error
	)
	index.Go(func() { indexErr = s.readIndex(indexPathspecs) })
	statusErr := s.readStatus()
	index.Wait()
	s.err = cmp.Or(statusErr, indexErr)
}

// readIndex finds what git status passes over: submodules, and files marked
// assume-unchanged or skip-worktree.
func (s *survey) readIndex(pathspecs []string) error {
	out, err := s.run(call{dir: s.dir, args: append([]string{"ls-files", "-z", "-v", "--stage", "--full-name", "--"}, pathspecs...)})
	s.tracked = map[string]bool{}
	wanted := map[string]bool{}
	for _, p := range s.wanted {
		wanted[key(relative(s.root, p))] = true
	}
	last, lastExists := "/", true
	for record := range strings.SplitSeq(out, "\x00") {
		about, name, ok := strings.Cut(record, "\t") // "H 100644 ID 0"
		if !ok || len(about) < 12 {
			continue
		}
		if dir := name[:strings.LastIndexByte(name, '/')+1]; dir != last {
			last, lastExists = dir, true
			for p := strings.TrimSuffix(child(s.root, dir), "/"); len(p) >= len(s.root) && !s.tracked[key(p)]; p = parent(p) {
				s.tracked[key(p)] = true
				s.folders = append(s.folders, p)
			}
		}
		if wanted[key(name)] {
			s.tracked[key(child(s.root, name))] = true
		}
		switch tag, id := about[0], about[9:len(about)-2]; {
		case about[2:8] == modeSubmodule:
			s.submodules = append(s.submodules, child(s.root, name))
		case (tag == 'S' || tag >= 'a') && lastExists:
			// A sparse checkout leaves whole folders out.
			if lastExists = exists(child(s.root, last)); lastExists {
				s.hidden = append(s.hidden, change{
					path: child(s.root, name), head: id, index: id, unstaged: true, hidden: true, skipped: tag == 'S' || tag == 's',
				})
			}
		}
	}
	s.submodules = slices.Compact(s.submodules)
	return err
}

func (s *survey) readStatus() error {
	out, err := s.inspect(call{dir: s.dir, args: append([]string{
		"status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching", "--ignore-submodules=all", "--",
	}, s.pathspecs...)})
	s.lines = sync.OnceValue(s.countLines)
	for _, record := range records(out, "\x00") {
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "?":
			s.others = append(s.others, other{child(s.root, strings.TrimSuffix(rest, "/")), assess.ItemUntracked, strings.HasSuffix(rest, "/")})
		case "!":
			s.others = append(s.others, other{child(s.root, strings.TrimSuffix(rest, "/")), assess.ItemIgnored, strings.HasSuffix(rest, "/")})
		case "1": // XY SUB MODE MODE MODE HEAD INDEX PATH
			if f := strings.SplitN(rest, " ", 8); len(f) == 8 {
				s.changes = append(s.changes, change{path: child(s.root, f[7]), head: f[5], index: f[6], unstaged: !strings.HasSuffix(f[0], ".")})
			}
		case "u": // XY SUB MODE MODE MODE MODE BASE OURS THEIRS PATH
			if f := strings.SplitN(rest, " ", 10); len(f) == 10 {
				s.changes = append(s.changes, change{path: child(s.root, f[9]), head: f[7], index: f[7], unstaged: true, theirs: f[8]})
			}
		case "#":
		default:
			return errors.New("git status gave a line of an unknown form")
		}
	}
	return err
}

// countLines returns the lines added to and removed from each changed file.
// They only word a message, so a failure gives none.
func (s *survey) countLines() map[string][2]int {
	counts, _ := s.linesSince("HEAD")
	return counts
}

// linesSince counts the lines added and removed in the changed files that differ from a revision.
func (s *survey) linesSince(revision string) (map[string][2]int, error) {
	var paths []string
	for _, c := range s.changes {
		paths = append(paths, c.path)
	}
	out, err := s.inspect(call{args: append([]string{
		"diff-index", "--numstat", "-z", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all", revision, "--",
	}, s.literals(paths)...)})
	counts := map[string][2]int{}
	for _, record := range records(out, "\x00") {
		if f := strings.SplitN(record, "\t", 3); len(f) == 3 {
			added, _ := strconv.Atoi(f[0]) // "-" for a binary file
			removed, _ := strconv.Atoi(f[1])
			counts[child(s.root, f[2])] = [2]int{added, removed}
		}
	}
	return counts, err
}
