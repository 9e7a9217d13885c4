package gitdir

import (
	"context"
	"os"
	"path"
	"strconv"
	"strings"
	"time"
)

// Around returns the repository whose work tree holds dir, which need not exist.
func Around(dir string) (Repository, bool) {
	if r, ok := At(dir); ok || dir == path.Dir(dir) {
		return r, ok
	}
	return Around(path.Dir(dir))
}

// Worktrees returns the folders of the repository's linked work trees.
func (r Repository) Worktrees() (roots []string) {
	linked, _ := os.ReadDir(r.Common + "/worktrees")
	for _, e := range linked {
		dir := r.Common + "/worktrees/" + e.Name()
		if pointer := readLine(dir + "/gitdir"); pointer != "" {
			roots = append(roots, path.Dir(from(dir, pointer)))
		}
	}
	return roots
}

// A Commit is what tells where a commit came from.
type Commit struct {
	Parents []string
	// Identity is its author's time and its subject, which a rebase or a cherry-pick leaves alone.
	Identity  string
	Committed time.Time
}

// Graph returns, by id, at most limit of the newest commits that the tips lead to.
func (r Repository) Graph(ctx context.Context, tips []string, limit int) (map[string]Commit, error) {
	out, err := r.git(ctx, strings.Join(tips, "\n")+"\n",
		"rev-list", "--ignore-missing", "--format=%H%x00%P%x00%ct%x00%at %s", "--max-count="+strconv.Itoa(limit), "--stdin")
	graph := map[string]Commit{}
	for line := range strings.Lines(out) {
		if field := strings.SplitN(line, "\x00", 4); len(field) == 4 {
			seconds, _ := strconv.ParseInt(field[2], 10, 64)
			graph[field[0]] = Commit{Parents: strings.Fields(field[1]), Committed: time.Unix(seconds, 0), Identity: field[3]}
		}
	}
	return graph, err
}

// Written returns when an object was put into the repository, unless it has been packed since.
func (r Repository) Written(id string) (time.Time, bool) {
	info, err := os.Stat(r.Common + "/objects/" + id[:2] + "/" + id[2:])
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// A Logged is one entry of a reflog: a ref went From one commit To another, for a reason
// such as "commit (amend): Fix it".
type Logged struct{ From, To, Reason string }

// Reflog returns at most limit of the newest entries for a ref, or for all that an option such as --branches names.
func (r Repository) Reflog(ctx context.Context, refs string, limit int) []Logged {
	out, _ := r.git(ctx, "", "-c", "log.showSignature=false", "log", "--walk-reflogs", "--ignore-missing",
		"--format=%gD %H %gs", "--max-count="+strconv.Itoa(limit), refs, "--")
	var log []Logged
	newer := map[string]int{} // by ref, the place of the entry that came after
	for line := range strings.Lines(out) {
		if field := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(field) == 3 {
			ref, _, _ := strings.Cut(field[0], "@{")
			if i, ok := newer[ref]; ok {
				log[i].From = field[1]
			}
			newer[ref], log = len(log), append(log, Logged{To: field[1], Reason: field[2]})
		}
	}
	return log
}

// An Edit is what a commit did to one file. Old and New are blobs, all zeros where there is none.
type Edit struct {
	Path, Old, New string
	Added          int
}

// Edits returns, by commit, how each differs from the parent that follows it in its line of
// commits, or from its only one. With counts it also counts the lines added.
func (r Repository) Edits(ctx context.Context, commits []string, counts bool) (map[string][]Edit, error) {
	args := []string{"diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--no-renames", "--no-ext-diff", "--no-textconv"}
	if counts {
		args = append(args, "--numstat")
	}
	out, err := r.git(ctx, strings.Join(commits, "\n")+"\n", args...)
	edits, commit, counted := map[string][]Edit{}, "", 0
	for fields := strings.Split(out, "\x00"); len(fields) > 1; fields = fields[1:] {
		added, _, isCount := strings.Cut(fields[0], "\t")
		switch about := strings.Fields(fields[0]); {
		case isCount && counted < len(edits[commit]): // the counts follow the files, in the same order
			edits[commit][counted].Added, _ = strconv.Atoi(added)
			counted++
		case len(about) == 5: // ":MODE MODE OLD NEW STATUS", then the path
			fields = fields[1:]
			edits[commit] = append(edits[commit], Edit{Path: fields[0], Old: about[2], New: about[3]})
		default:
			commit, counted = fields[0], 0
		}
	}
	return edits, err
}

// CommittedBlobs returns the ids of the files in HEAD, and of those that the newest commits on any branch changed.
func (r Repository) CommittedBlobs(ctx context.Context, newest int) map[string]bool {
	blobs := map[string]bool{}
	tree, _ := r.git(ctx, "", "ls-tree", "-r", "-z", "--full-tree", Head)
	for record := range strings.SplitSeq(tree, "\x00") {
		about, _, _ := strings.Cut(record, "\t")
		blobs[about[strings.LastIndexByte(about, ' ')+1:]] = true
	}
	commits, _ := r.git(ctx, "", "rev-list", "--ignore-missing", "--max-count="+strconv.Itoa(newest), "--branches", "--remotes", Head, "--")
	edits, _ := r.Edits(ctx, strings.Fields(commits), false)
	for _, list := range edits {
		for _, e := range list {
			blobs[e.Old], blobs[e.New] = true, true
		}
	}
	return blobs
}
