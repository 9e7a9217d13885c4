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

// stranded lists the commits that no ref would reach if the named refs were
// deleted, or moved to the revision to.
func (r *repository) stranded(names []string, to string) ([]assess.Item, error) {
	refs, err := r.refs()
	if err != nil {
		return nil, err
	}
	var going, staying []string
	if slices.Contains(names, "HEAD") {
		branch, err := r.branch()
		if err != nil {
			return nil, err
		}
		if branch == "" {
			going = append(going, "HEAD")
		}
		names = append(slices.Clone(names), branch)
	}
	for _, f := range refs {
		if slices.ContainsFunc(names, f.named) {
			going = append(going, f.id)
		} else {
			staying = append(staying, f.id)
		}
	}
	if to != "" {
		id, err := r.revision(to)
		if err != nil {
			return nil, err
		}
		staying = append(staying, id)
	}
	return r.commits(going, staying)
}

// commits lists, newest first, the commits that going reaches and staying does not.
func (r *repository) commits(going, staying []string) ([]assess.Item, error) {
	going = slices.DeleteFunc(going, func(id string) bool { return slices.Contains(staying, id) })
	if len(going) == 0 {
		return nil, nil
	}
	out, err := r.run(call{
		args:  []string{"rev-list", "--pretty=oneline", "--encoding=UTF-8", "--max-count=" + strconv.Itoa(maxCommits+1), "--stdin"},
		stdin: strings.Join(append([]string{strings.Join(going, "\n")}, staying...), "\n^") + "\n",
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
