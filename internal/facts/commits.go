package facts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

type ref struct{ name, id string }

// readRefs lists the branches, tags and remote-tracking refs, less the symbolic
// ones, which go with what they point to.
func (r *repository) readRefs() ([]ref, error) {
	out, err := r.git("for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/tags", "refs/remotes")
	var refs []ref
	for _, line := range records(out, "\n") {
		if fields := strings.Split(line, " "); len(fields) == 3 && fields[2] == "" {
			refs = append(refs, ref{name: fields[1], id: fields[0]})
		}
	}
	return refs, err
}

// named reports whether name, which may be short or hold "*", can mean the ref.
func (f ref) named(name string) bool {
	return slices.ContainsFunc([]string{"", "refs/", "refs/heads/", "refs/tags/", "refs/remotes/"}, func(prefix string) bool {
		return same(f.name, prefix+name) || strings.Contains(name, "*") && cmdline.AnyWildcard([]string{prefix + name}, f.name)
	})
}

// lookUp returns the id of what a revision names, or "" if it names nothing.
func (r *repository) lookUp(revision string) (string, error) {
	if strings.HasPrefix(revision, "-") {
		return "", nil
	}
	out, err := r.git("rev-parse", "-q", "--verify", revision)
	return strings.TrimSpace(out), err
}

// revision is lookUp for what a command names, with the short cuts of git checkout.
func (r *repository) revision(name string) (string, error) {
	if name == "-" {
		name = "@{-1}"
	}
	if id, err := r.lookUp(name); id != "" || err != nil {
		return id, err
	}
	refs, err := r.refs()
	if err != nil {
		return "", err
	}
	var ids []string
	for _, f := range refs {
		if parts := strings.SplitN(f.name, "/", 4); len(parts) == 4 && parts[1] == "remotes" && parts[3] == name {
			ids = append(ids, f.id)
		}
	}
	if len(ids) != 1 {
		return "", fmt.Errorf("%s names no commit here", name)
	}
	return ids[0], nil
}

// stranded answers a NeedCommits.
func (r *repository) stranded(f *assess.Fact) error {
	refs, err := r.refs()
	if err != nil {
		return err
	}
	branch, err := r.branch()
	if err != nil {
		return err
	}
	// mains are where finished work is looked for.
	var going, staying, mains []string
	names, onlyBranches := f.Need.Args, true
	if slices.Contains(names, "HEAD") {
		if branch == "" {
			going = append(going, "HEAD")
		}
		names = append(slices.Clone(names), branch)
	}
	for _, ref := range refs {
		if slices.ContainsFunc(names, ref.named) {
			going = append(going, ref.id)
			onlyBranches = onlyBranches && strings.HasPrefix(ref.name, "refs/heads/")
			continue
		}
		if staying = append(staying, ref.id); ref.name == branch || ref.isMain() {
			mains = append(mains, ref.id)
		}
	}
	if f.Need.Ref != "" {
		id, err := r.revision(f.Need.Ref)
		if err != nil {
			return err
		}
		staying, mains = append(staying, id), append(mains, id)
	}
	if f.Items, err = r.commits(slices.Clone(going), staying); err != nil || !onlyBranches {
		return err
	}
	for _, tip := range going {
		isStranded := tip == "HEAD" || slices.ContainsFunc(f.Items, func(commit assess.Item) bool { return commit.Digest == tip })
		if len(f.Items) == 0 || isStranded && !r.landed(tip, mains) {
			return nil
		}
	}
	f.Items = nil
	return nil
}

// commits lists, newest first, the commits that going reaches and staying does not.
func (r *repository) commits(going, staying []string) ([]assess.Item, error) {
	going = slices.DeleteFunc(going, func(id string) bool { return slices.Contains(staying, id) })
	if len(going) == 0 {
		return nil, nil
	}
	out, err := r.run(call{
		args:  []string{"rev-list", "--pretty=oneline", "--encoding=UTF-8", "--max-count=" + strconv.Itoa(maxCommits+1), "--stdin"},
		stdin: revisions(going, staying),
	})
	var items []assess.Item
	for _, line := range records(out, "\n") {
		if len(items) == maxCommits {
			return items, fmt.Errorf("there are more than %d commits to list", maxCommits)
		}
		id, subject, _ := strings.Cut(line, " ")
		items = append(items, assess.Item{Kind: assess.ItemCommit, Name: subject, Digest: id})
	}
	return items, err
}

// revisions is the input that has rev-list --stdin list what from reaches and not does not.
func revisions(from, not []string) string {
	return strings.Join(append([]string{strings.Join(from, "\n")}, not...), "\n^") + "\n"
}

func (r *repository) readStashes() ([]assess.Item, error) {
	if !exists(child(r.store, "logs/refs/stash")) && !exists(child(r.store, "reftable")) {
		return nil, nil
	}
	out, err := r.git("rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--")
	var items []assess.Item
	for i, id := range records(out, "\n") {
		items = append(items, assess.Item{Kind: assess.ItemStash, Name: fmt.Sprintf("stash@{%d}", i), Digest: id})
	}
	return items, err
}

// readHistory lists the stashes, and the commits that no remote has.
func (r *repository) readHistory() ([]assess.Item, error) {
	config, err := r.config()
	if err != nil {
		return nil, err
	}
	refs, err := r.refs()
	if err != nil {
		return nil, err
	}
	var local, remote []string
	head, branch := "", ""
	if branch, err = r.branch(); err == nil && branch == "" {
		head, err = r.lookUp("HEAD")
	}
	if err != nil {
		return nil, err
	}
	for _, f := range refs {
		// Git does not record where a tag came from. In a clone, most came with it.
		switch fetched := config.hasRemote && strings.HasPrefix(f.name, "refs/tags/"); {
		case strings.HasPrefix(f.name, "refs/remotes/"):
			remote = append(remote, f.id)
		case !fetched:
			local = append(local, f.id)
		}
	}
	// A shallow clone of a tag, or of one commit, has no remote-tracking ref.
	if head != "" && !strings.Contains(readLine(child(r.store, "shallow")), head) {
		local = append(local, head)
	}
	commits, err := r.commits(local, remote)
	if err != nil {
		return commits, err
	}
	stashes, err := r.stashes()
	return slices.Concat(commits, stashes), err
}
