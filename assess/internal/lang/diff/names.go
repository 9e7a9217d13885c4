package diff

import (
	"strconv"
	"strings"
)

// gitHeader reads the path from a "diff --git" or "diff --cc" line. The line is
// ambiguous when names hold spaces, so the lines after it have the last word.
func gitHeader(line string) (path string, ok bool) {
	for _, combined := range [...]string{"diff --cc ", "diff --combined "} {
		if rest, ok := strings.CutPrefix(line, combined); ok {
			return unquote(rest), true
		}
	}
	rest, ok := strings.CutPrefix(line, "diff --git ")
	if !ok {
		return "", false
	}
	middle := len(rest) / 2
	if middle == len(rest) || rest[middle] != ' ' {
		middle = strings.LastIndexByte(rest, ' ')
	}
	return withoutPrefix(unquote(rest[:max(middle, 0)]), unquote(rest[middle+1:])), true
}

// name applies the "---" and "+++" lines.
func (f *File) name(before, after string) {
	before, wasAbsent := sideName(before)
	after, isAbsent := sideName(after)
	f.Created, f.Deleted = f.Created || wasAbsent, f.Deleted || isAbsent
	if isAbsent {
		before, after = after, before
	}
	// git's header has already named the file, whatever prefixes are in use.
	if f.Path == "" || after != f.Path && !strings.HasSuffix(after, "/"+f.Path) {
		f.Path = withoutPrefix(before, after)
	}
}

// sideName drops the time that diff -u puts after a name, and reports whether
// the file is absent on that side.
func sideName(text string) (name string, absent bool) {
	name, stamp, _ := strings.Cut(strings.TrimRight(text, " "), "\t")
	name = unquote(name)
	return name, name == "/dev/null" || strings.HasPrefix(stamp, "1970-01-01 00:00:00")
}

// withoutPrefix returns path less a leading folder that only tells the two
// sides apart: git's a/ and b/, or the two trees of diff -r.
func withoutPrefix(other, path string) string {
	prefix, rest, found := strings.Cut(path, "/")
	_, otherRest, _ := strings.Cut(other, "/")
	if found && prefix != "" && path != other && (rest == otherRest || prefix == "a" || prefix == "b") {
		return rest
	}
	return path
}

// binaryName reads the path from "Binary files A and B differ".
func binaryName(line string) string {
	before, after, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(line, "Binary files "), " differ"), " and ")
	var f File
	f.name(before, after)
	return f.Path
}

// unquote undoes git's C-style quoting.
func unquote(name string) string {
	if strings.HasPrefix(name, `"`) {
		if plain, err := strconv.Unquote(name); err == nil {
			return plain
		}
	}
	return name
}
