package facts

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/interlock/interlock/assess"
)

var errDiff = fmt.Errorf("the change is larger than %d MiB", maxDiff>>20)

// change answers with the staged change, or that of the whole work tree.
func (r *repository) change(f *assess.Fact) error {
	if r.root == "" {
		return fmt.Errorf("%s has no work tree", r.gitDir)
	}
	base, err := r.lookUp("HEAD")
	if base == "" && err == nil {
		base, err = r.git("hash-object", "-t", "tree", "--stdin") // the empty tree
	}
	if err != nil {
		return err
	}
	c := call{args: []string{
		"diff-index", "--patch", "--find-renames", "--full-index", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty",
	}}
	staged := f.Need.Ref == "staged"
	if staged {
		c.args = append(c.args, "--cached", "--ita-invisible-in-index")
		// For "git commit -a", git gives the pre-commit hook another index.
		if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
			if index = r.look.absolute(from(r.root, index)); same(parent(index), r.gitDir) {
				c.env = []string{"GIT_INDEX_FILE=" + index}
			}
		}
	}
	base = strings.TrimSpace(base)
	c.args = append(c.args, base, "--")
	diff, err := r.inspect(c)
	if err == nil && !staged {
		diff, err = r.withUntracked(diff, base)
	}
	if err != nil {
		return err
	}
	if len(diff) > maxDiff {
		return errDiff
	}
	setText(f, []byte(diff))
	return nil
}

// withUntracked adds the untracked files to a diff. Git can do that only by
// writing to an index. One with the content of a deleted file is its new name.
func (r *repository) withUntracked(diff, like string) (string, error) {
	out, err := r.git("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	const header = "\ndiff --git "
	sections := strings.Split("\n"+strings.TrimSuffix(diff, "\n"), header)[1:]
	deleted := map[string][]int{} // object id -> sections
	for i, section := range sections {
		if lines := strings.SplitN(section, "\n", 4); len(lines) > 2 && strings.HasPrefix(lines[1], "deleted file mode ") {
			id, _, _ := strings.Cut(strings.TrimPrefix(lines[2], "index "), "..")
			deleted[id] = append(deleted[id], i)
		}
	}
	v, size := r.look.newInventory(false), len(diff)
	for _, name := range records(out, "\x00") {
		p := child(r.root, name)
		info, err := os.Lstat(p)
		if err != nil || info.IsDir() { // gone, or another repository
			continue
		}
		c := v.read(p, info, like)
		if v.err != nil {
			return "", v.err
		} else if c.blob == "" { // too much to read
			return "", errDiff
		}
		if old := deleted[c.blob]; len(old) > 0 {
			names, _, _ := strings.Cut(sections[old[0]], "\n")
			was := names[:len(names)/2]
			sections[old[0]] = fmt.Sprintf("%s %s\nsimilarity index 100%%\nrename from %s\nrename to %s",
				was, quote("b/"+name), strings.Replace(was, "a/", "", 1), quote(name))
			deleted[c.blob] = old[1:]
			continue
		}
		section, err := newFile(p, name, info, c)
		if size += len(section); err == nil && size > maxDiff {
			err = errDiff
		}
		if err != nil {
			return "", err
		}
		sections = append(sections, section)
	}
	if len(sections) == 0 {
		return "", nil
	}
	return header[1:] + strings.Join(sections, header) + "\n", nil
}

// newFile returns the part of a diff, after "diff --git ", that creates a file.
func newFile(p, name string, info fs.FileInfo, c content) (string, error) {
	mode, to := "100644", quote("b/"+name)
	var data []byte
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		link, _ := os.Readlink(p)
		mode, data = "120000", []byte(link)
	case c.size > maxDiff:
		data = []byte{0}
	default:
		var err error
		if data, err = ReadFile(p, maxDiff); err != nil {
			return "", err
		}
		if info.Mode()&0o100 != 0 {
			mode = "100755"
		}
	}
	head := fmt.Sprintf("%s %s\nnew file mode %s\nindex %s..%s", quote("a/"+name), to, mode, strings.Repeat("0", len(c.blob)), c.blob)
	if len(data) == 0 {
		return head, nil
	}
	if bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 { // git's own test
		return head + "\nBinary files /dev/null and " + to + " differ", nil
	}
	text, ended := strings.CutSuffix(string(data), "\n")
	body := "+" + strings.ReplaceAll(text, "\n", "\n+")
	if !ended {
		body += "\n\\ No newline at end of file"
	}
	return fmt.Sprintf("%s\n--- /dev/null\n+++ %s\n@@ -0,0 +1,%d @@\n%s", head, to, strings.Count(text, "\n")+1, body), nil
}

// quote writes a name so that a reader of diffs takes it whole.
func quote(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c == '"' || c == '\\' || c > '~' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	if b.Len() == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + b.String() + `"`
}
