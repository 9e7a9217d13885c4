package facts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

const (
	maxLinks = 40
	// foldsNames says that the usual file system takes several spellings for one name.
	foldsNames = runtime.GOOS == "darwin" || runtime.GOOS == "windows"
)

func isAbs(p string) bool { return filepath.IsAbs(p) }

// key is the same for all spellings of one clean path.
func key(p string) string {
	if foldsNames {
		return strings.ToLower(norm.NFC.String(p))
	}
	return p
}

func same(a, b string) bool { return key(a) == key(b) }

// within reports whether p is dir or lies under it.
func within(dir, p string) bool {
	rest, ok := strings.CutPrefix(key(p), strings.TrimSuffix(key(dir), "/"))
	return ok && dir != "" && (rest == "" || rest[0] == '/')
}

// parent returns the folder of p. That of a root is the root.
func parent(p string) string { return filepath.ToSlash(filepath.Dir(p)) }

func isRoot(p string) bool { return parent(p) == p }

func child(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// relative returns p, which is within dir, without dir.
func relative(dir, p string) string {
	depth := strings.Count(strings.TrimSuffix(dir, "/"), "/") + 1
	if parts := strings.SplitN(p, "/", depth+1); len(parts) > depth {
		return parts[depth]
	}
	return ""
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// perProcess reports whether p means something else to each process that opens it.
func perProcess(p string) bool {
	return within("/proc/self", p) || within("/proc/thread-self", p) || within("/dev/fd", p) || strings.HasPrefix(p, "/dev/std")
}

// Resolve returns the name under which an item would list the file that p
// leads to, or "" if there can be none.
func Resolve(p string) string {
	if !isAbs(p) {
		return ""
	}
	resolved, _ := newLook(context.Background(), assess.Env{}, nil).resolve(p)
	return resolved
}

// resolve follows the links and ".." in p as the operating system would. What
// does not exist is kept as it is written.
func (l *look) resolve(p string) (string, error) { return l.follow(p, 0) }

func (l *look) follow(p string, links int) (string, error) {
	if known, ok := l.resolved[p]; ok {
		return known, nil
	}
	resolved, _, err := l.locate(p, true, links)
	if err == nil {
		l.resolved[p] = resolved
	}
	return resolved, err
}

// locate resolves p, though a link at its end only if asked, and says what is
// there: nil if nothing is.
func (l *look) locate(p string, follow bool, links int) (string, fs.FileInfo, error) {
	if runtime.GOOS == "windows" { // where ".." is resolved first, and names have short forms
		p = filepath.ToSlash(filepath.Clean(p))
		if info, err := os.Lstat(p); err == nil && !isLink(info.Mode()) {
			if long, err := filepath.EvalSymlinks(p); err == nil {
				p = filepath.ToSlash(long)
			}
		}
	}
	volume := filepath.VolumeName(p)
	full := volume + "/"
	if rest := strings.TrimRight(p[len(volume):], "/"); rest != "" {
		follow = follow || strings.HasSuffix(p, "/")
		dir, name := path.Split(rest)
		dir, err := l.follow(volume+"/"+strings.Trim(dir, "/"), links)
		if err != nil {
			return "", nil, err
		}
		full = filepath.ToSlash(filepath.Join(dir, name))
	}
	info, err := os.Lstat(full)
	switch {
	case absent(err):
		return full, nil, nil
	case err != nil:
		return full, nil, err
	case !follow || !isLink(info.Mode()) || perProcess(full):
		return full, info, nil
	case links == maxLinks:
		return full, nil, fmt.Errorf("%s is a loop of links", full)
	}
	to, err := os.Readlink(full)
	if err != nil { // some other reparse point, on Windows
		return full, info, nil
	}
	if to = filepath.ToSlash(to); !isAbs(to) {
		to = child(parent(full), to)
	}
	return l.locate(to, true, links+1)
}

// isLink also holds for a junction on Windows.
func isLink(mode fs.FileMode) bool { return mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

// A target is an existing path, resolved.
type target struct {
	path string
	info fs.FileInfo
}

// expand returns what a shell pattern names, in order.
func (l *look) expand(pattern string, follow bool) ([]target, error) {
	volume := filepath.VolumeName(pattern)
	paths, read := []string{volume + "/"}, 0
	for part := range strings.FieldsFuncSeq(pattern[len(volume):], func(r rune) bool { return r == '/' }) {
		literal, wild := unescape(part)
		if strings.HasPrefix(part, `\.`) {
			part = part[1:]
		}
		var next []string
		for _, dir := range paths {
			if !wild {
				next = append(next, child(dir, literal))
				continue
			}
			// The shell passes over what it cannot read, too.
			entries, _ := readFolder(dir, maxEntries+1)
			if read += len(entries); read > maxEntries {
				return nil, errEntries
			}
			for _, e := range entries {
				if e.Name() == literal || pathset.ShellMatch(part, e.Name()) {
					next = append(next, child(dir, e.Name()))
				}
			}
			if err := l.expired(); err != nil {
				return nil, err
			}
		}
		paths = next
	}
	if len(paths) > maxItems {
		return nil, errItems
	}
	foldersOnly := strings.HasSuffix(pattern, "/")
	var found []target
	for _, p := range paths {
		resolved, info, err := l.locate(p, follow || foldersOnly, 0)
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return found, err
		}
		if info != nil && (info.IsDir() || !foldersOnly) {
			found = append(found, target{resolved, info})
		}
	}
	return found, nil
}

// unescape returns the text of one part of a pattern, and whether it has a wildcard.
func unescape(part string) (literal string, wild bool) {
	var b strings.Builder
	for i := 0; i < len(part); i++ {
		if part[i] == '\\' && i+1 < len(part) {
			i++
		} else if strings.IndexByte("*?[", part[i]) >= 0 {
			wild = true
		}
		b.WriteByte(part[i])
	}
	return b.String(), wild
}
