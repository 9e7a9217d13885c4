package facts

import (
	"errors"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
)

// A remoteBranch is a branch on a remote, as last fetched.
type remoteBranch struct {
	ref
	// short is its name there.
	short string
	// others holds the ids of that remote's other branches, and mains those of its main ones.
	others, mains []string
}

// remoteBranch finds the branch that a need names, or marks f as Missing.
func (r *repository) remoteBranch(f *assess.Fact) (b remoteBranch, err error) {
	if len(f.Need.Args) != 2 {
		return b, errors.New("a remote and a branch must be named")
	}
	prefix := "refs/remotes/" + f.Need.Args[0] + "/"
	refs, err := r.refs()
	for _, ref := range refs {
		switch name, there := strings.CutPrefix(ref.name, prefix); {
		case !there:
		case name == f.Need.Args[1]:
			b.ref, b.short = ref, name
		default:
			if b.others = append(b.others, ref.id); ref.isMain() {
				b.mains = append(b.mains, ref.id)
			}
		}
	}
	f.Missing = b.id == "" && err == nil
	return b, err
}

// unmerged answers a NeedUnmerged.
func (r *repository) unmerged(f *assess.Fact) error {
	b, err := r.remoteBranch(f)
	if b.id == "" {
		return err
	}
	// The remote's default branch may have any name.
	if head, _ := r.lookUp("refs/remotes/" + f.Need.Args[0] + "/HEAD"); slices.Contains(b.others, head) {
		b.mains = append(b.mains, head)
	}
	if f.Items, err = r.commits([]string{b.id}, b.mains); f.Items != nil && r.landed(b.id, b.mains) {
		f.Items = nil
	}
	return err
}

// unseen answers a NeedUnseen. Like git push --force-if-includes, it goes by the reflogs.
func (r *repository) unseen(f *assess.Fact) error {
	b, err := r.remoteBranch(f)
	if b.id == "" {
		return err
	}
	// Each of these fails if there is no such reflog, and then nothing was seen there.
	if how, _ := r.git("rev-list", "--walk-reflogs", "--max-count=1", "--format=%gs", b.name, "--"); strings.HasSuffix(how, "\nupdate by push\n") {
		return nil
	}
	branches := []string{"refs/heads/" + b.short}
	pushed, _ := r.git("rev-parse", "-q", "--verify", "--symbolic-full-name", "--end-of-options", f.Need.Ref)
	if strings.HasPrefix(pushed, "refs/heads/") {
		branches = append(branches, strings.TrimSpace(pushed))
	}
	var seen, tips []string
	for _, branch := range slices.Compact(branches) {
		out, _ := r.git("rev-list", "--walk-reflogs", "--max-count=1000", branch, "--")
		seen = append(seen, records(out, "\n")...)
	}
	if id, _ := r.lookUp(f.Need.Ref); id != "" {
		tips = []string{id}
	}
	if f.Items, err = r.commits([]string{b.id}, slices.Concat(b.others, seen, tips)); f.Items != nil && r.landed(b.id, tips) {
		f.Items = nil
	}
	return err
}
