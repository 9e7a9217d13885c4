package gitdir

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Names and marks in [Refs].
const (
	Head     = "HEAD"
	Stash    = "refs/stash"
	Symbolic = "ref: "
)

const reflogMessage = "interlock undo"

// Refs maps each ref to an object id, or to Symbolic and another ref. The value of Stash
// is the whole list, oldest first, with a line for each: its id and its message.
type Refs map[string]string

// Encode returns the refs as text.
func (refs Refs) Encode() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		b.WriteString(name + " " + refs[name] + "\x00")
	}
	return b.String()
}

// DecodeRefs reverses [Refs.Encode].
func DecodeRefs(text string) Refs {
	refs := Refs{}
	for record := range strings.SplitSeq(text, "\x00") {
		if name, value, ok := strings.Cut(record, " "); ok {
			refs[name] = value
		}
	}
	return refs
}

// Refs reads the repository's refs. It fails if git cannot.
func (r Repository) Refs(ctx context.Context) (Refs, error) {
	out, err := r.git(ctx, "", "for-each-ref", "--format=%(refname) %(objectname) %(symref) %(HEAD)")
	if err != nil {
		return nil, err
	}
	refs := Refs{}
	for line := range strings.Lines(out) {
		field := strings.SplitN(line, " ", 4)
		if len(field) < 4 {
			return nil, fmt.Errorf("git listed a ref as %q", line)
		}
		if refs[field[0]] = field[1]; field[2] != "" {
			refs[field[0]] = Symbolic + field[2]
		}
		if field[3][0] == '*' {
			refs[Head] = Symbolic + field[0]
		}
	}
	if refs[Head] == "" { // on a branch with no commit yet, or on none
		if branch, err := r.git(ctx, "", "symbolic-ref", "-q", Head); err == nil {
			refs[Head] = Symbolic + strings.TrimSpace(branch)
		} else if id, err := r.git(ctx, "", "rev-parse", "--verify", Head); err == nil {
			refs[Head] = strings.TrimSpace(id)
		} else {
			return nil, err
		}
	}
	if refs[Stash] != "" {
		list, err := r.stashes(ctx)
		if err != nil {
			return nil, err
		}
		refs[Stash] = cmp.Or(strings.Join(list, "\n"), refs[Stash])
	}
	return refs, nil
}

func (r Repository) stashes(ctx context.Context) ([]string, error) {
	out, err := r.git(ctx, "", "-c", "log.showSignature=false", "log", "--walk-reflogs", "--ignore-missing", "--format=%H %gs", Stash, "--")
	list := Stashes(out)
	slices.Reverse(list)
	return list, err
}

// Stashes splits the value of [Stash] into its lines.
func Stashes(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == '\n' })
}

// Commits returns the object ids in the value of a ref.
func Commits(value string) []string {
	if strings.HasPrefix(value, Symbolic) {
		return nil
	}
	ids := Stashes(value)
	for i := range ids {
		ids[i], _, _ = strings.Cut(ids[i], " ")
	}
	return ids
}

// Whole reports whether the repository has the objects, and all that they lead to.
func (r Repository) Whole(ctx context.Context, ids []string) bool {
	input, walk := strings.Join(ids, "\n")+"\n", []string{"rev-list", "--objects", "--quiet", "--stdin"}
	// Stopping at what the refs reach is much quicker, but fails if one of them is broken.
	if _, err := r.git(ctx, input, append(walk, "--not", "--all")...); err == nil {
		return true
	}
	_, err := r.git(ctx, input, walk...)
	return err == nil
}

// Stranded counts the commits that id leads to and no ref does.
func (r Repository) Stranded(ctx context.Context, id string) (commits int) {
	out, _ := r.git(ctx, id+"\n", "rev-list", "--count", "--stdin", "--not", "--all")
	_, _ = fmt.Sscan(out, &commits)
	return commits
}

// Contains reports whether the commit ancestor is in the history of id.
func (r Repository) Contains(ctx context.Context, id, ancestor string) bool {
	_, err := r.git(ctx, "", "merge-base", "--is-ancestor", "--", ancestor, id)
	return err == nil
}

// Move changes a ref from one value to another, where "" is absent.
func (r Repository) Move(ctx context.Context, name, from, to string) (err error) {
	if name == Stash {
		return r.setStashes(ctx, Stashes(to))
	}
	var expected []string // git can check the old value under its lock, unless that is symbolic
	if !strings.HasPrefix(from, Symbolic) {
		expected = []string{from}
	}
	switch target, symbolic := strings.CutPrefix(to, Symbolic); {
	case symbolic:
		_, err = r.git(ctx, "", "symbolic-ref", "-m", reflogMessage, "--", name, target)
	case to == "":
		_, err = r.git(ctx, "", append([]string{"update-ref", "--no-deref", "-d", "--", name}, expected...)...)
	default:
		_, err = r.git(ctx, "", append([]string{"update-ref", "--no-deref", "-m", reflogMessage, "--", name, to}, expected...)...)
	}
	return err
}

// setStashes makes the list of stashes the wanted one. Git can add only at the top, so the
// stashes above a new one are added again before their old places are dropped. At no moment
// is a wanted stash missing that was there before.
func (r Repository) setStashes(ctx context.Context, wanted []string) error {
	if len(wanted) == 0 {
		_, err := r.git(ctx, "", "update-ref", "-d", Stash)
		return err
	}
	list, err := r.stashes(ctx)
	if err != nil {
		return err
	}
	placed := 0
	var surplus []int
	for i, stash := range list {
		if placed < len(wanted) && stash == wanted[placed] {
			placed++
		} else {
			surplus = append(surplus, i)
		}
	}
	for _, stash := range wanted[placed:] {
		id, message, _ := strings.Cut(stash, " ")
		if _, err := r.git(ctx, "", "update-ref", "--create-reflog", "-m", cmp.Or(message, reflogMessage), "--", Stash, id); err != nil {
			return err
		}
	}
	height := len(list) + len(wanted) - placed
	for _, i := range surplus { // from the bottom, so that the places above stay as they are
		if _, err := r.git(ctx, "", "reflog", "delete", "--updateref", "--rewrite", fmt.Sprintf("%s@{%d}", Stash, height-1-i)); err != nil {
			return err
		}
	}
	return nil
}
