package policyfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/text/spell"
	"github.com/interlock/interlock/policy"
)

// maxWalk bounds the search for one pattern's files. Past it nothing is claimed.
const maxWalk = 100_000

// A Warning is something in or about a valid policy that does not do what it seems to.
type Warning struct {
	File, Text string
	// Harmless says that it may well be meant: a new file that sets nothing yet,
	// or a path in the user's file that only other projects have.
	Harmless bool
}

func (w Warning) String() string { return w.File + ": " + w.Text }

// Unread warns of files that are named like a policy, but are not the ones that are read.
func Unread(dirs home.Dirs, env assess.Env) (warnings []Warning) {
	look := func(dir, stem, read string) {
		named := regexp.MustCompile(`(?i)^\.?` + stem + `\.(ya?ml|json|toml)(\.txt)?$`)
		inForce, _ := os.Stat(read)
		entries, _ := os.ReadDir(dir) // a folder that is not there holds no such file
		for _, entry := range entries {
			if !named.MatchString(entry.Name()) {
				continue
			}
			file := filepath.Join(dir, entry.Name())
			if info, err := os.Stat(file); err == nil && !os.SameFile(info, inForce) {
				warnings = append(warnings, Warning{File: file, Text: "is not read; its settings belong in " + read})
			}
		}
	}
	look(dirs.Config, "polic(y|ies)", dirs.Policy())
	for _, dir := range slices.Compact([]string{env.Workspace, env.Cwd}) {
		look(dir, "interlock", home.ProjectPolicy(env.Workspace))
	}
	return warnings
}

// Review warns of what protects nothing in a layer, as seen from env.
func Review(layer policy.Layer, env assess.Env) (warnings []Warning) {
	f, err := policy.Parse(layer.Name, layer.Text)
	if err != nil {
		return nil
	}
	if reflect.DeepEqual(f, &policy.File{Version: f.Version}) {
		return []Warning{{layer.Name, "sets nothing", true}}
	}
	for _, written := range f.Protect.Paths {
		if strings.HasPrefix(written, "!") || matchesAFile(written, env) {
			continue
		}
		for _, pattern := range spell.Items(written) {
			if text := reviewPath(pattern, layer.Repository, env); text != "" {
				inAnyProject := !layer.Repository && !isFull(pattern)
				warnings = append(warnings, Warning{layer.Name, fmt.Sprintf("the protected path %q %s", pattern, text), inAnyProject})
			}
		}
	}
	for _, rule := range f.Rules {
		for _, command := range rule.Command {
			if text := reviewCommand(command); text != "" {
				warnings = append(warnings, Warning{File: layer.Name, Text: fmt.Sprintf("in rule %s, the command %q %s", rule.ID, command, text)})
			}
		}
	}
	return warnings
}

func reviewPath(pattern string, repository bool, env assess.Env) string {
	if matchesAFile(pattern, env) {
		return ""
	}
	fromProject := strings.HasPrefix(pattern, "/") && matchesAFile("."+pattern, env)
	switch {
	case fromProject && repository:
		return ""
	case fromProject:
		return fmt.Sprintf("matches nothing: in this file / is the root of the disk; for a project's folder write %q", "."+pattern)
	case strings.ContainsAny(strings.TrimSuffix(pattern, "$"), "$%"):
		return "matches nothing: variables are not expanded; the home folder is ~"
	case strings.Contains(pattern, " "):
		return "matches nothing; if it is several paths, put commas between them"
	case isFull(pattern):
		return "matches nothing"
	}
	return "matches nothing in " + env.Workspace
}

func reviewCommand(pattern string) string {
	words := strings.Fields(cmdline.Retype(pattern))
	joins := func(word string) bool {
		return slices.Contains([]string{"&&", "||", "|", ">", ">>"}, word) || strings.HasSuffix(word, ",") || strings.HasSuffix(word, ";")
	}
	assigns := len(words) > 0 && strings.Contains(words[0], "=")
	switch {
	case slices.ContainsFunc(words, joins):
		return "is not one command, so it is unlikely to match; list each on its own, and write alternatives as a|b"
	case assigns:
		return "starts with a variable, so it cannot match; start with the program"
	case quotedSpace.MatchString(spell.Plain(pattern)):
		return "has a space within quotes, so it is unlikely to match; write * for that space"
	}
	return ""
}

var quotedSpace = regexp.MustCompile(`[ =]("[^" ][^"]* [^"]*"|'[^' ][^']* [^']*')`)

func isFull(pattern string) bool { return pathset.IsAbs(pattern) || pathset.FromHome(pattern) }

// matchesAFile reports whether a path pattern matches anything that exists, or may do so.
func matchesAFile(pattern string, env assess.Env) bool {
	set, at := pathset.New([]string{pattern}), pathset.Place{Home: env.Home, Workspace: env.Workspace}
	start := env.Workspace
	if isFull(pattern) {
		full, _ := home.Expand(pattern)
		start, _ = doublestar.SplitPattern(filepath.ToSlash(full))
		for !exists(start) && start != filepath.Dir(start) { // it may be there in other letter case
			start = filepath.Dir(start)
		}
	}
	canPrune := isFull(pattern) && !strings.Contains(pattern, "**")
	found, seen := false, 0
	_ = fs.WalkDir(os.DirFS(start), ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be read is passed over
		target := pathset.Target{Path: filepath.ToSlash(filepath.Join(start, name))}
		if seen++; seen > maxWalk || err == nil && set.Holds(target, at) {
			found = true
			return fs.SkipAll
		}
		if target.Tree = true; canPrune && err == nil && entry.IsDir() && !set.Holds(target, at) {
			return fs.SkipDir
		}
		return nil
	})
	return found
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
