package facts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/home"
)

// A repository is found as git would find it, but without running git. Each of
// its functions runs git at most once in a look.
type repository struct {
	look *look
	// root is the work tree. A bare repository has none.
	root string
	// gitDir holds HEAD and the index, and store the objects and refs. They
	// differ in a linked worktree.
	gitDir, store string

	config  func() (config, error)
	refs    func() ([]ref, error)
	stashes func() ([]assess.Item, error)
	// history lists what would go with the store.
	history func() ([]assess.Item, error)

	// wanted holds the paths that needs have named, and shared the survey of them.
	wanted []string
	shared *survey
	// exact says that some need must tell untracked from ignored, even in build output.
	exact   bool
	surveys map[string]*survey // by folder and pathspecs
}

func (l *look) repositoryAround(dir string) *repository {
	r, known := l.around[dir]
	if !known {
		if r = l.repositoryAt(dir); r == nil && !isRoot(dir) {
			r = l.repositoryAround(parent(dir))
		}
		l.around[dir] = r
	}
	return r
}

// repositoryAt returns the repository whose work tree, or whose bare store, is dir.
func (l *look) repositoryAt(dir string) *repository {
	dotGit := child(dir, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		if filepath.Base(dir) != ".git" && isGitDir(dir) {
			return l.repository("", dir)
		}
		return nil
	}
	if !info.IsDir() {
		to, ok := strings.CutPrefix(readLine(dotGit), "gitdir: ")
		if !ok {
			return nil
		}
		dotGit = from(dir, to)
	}
	if dotGit, err = l.resolve(dotGit); err != nil || !isGitDir(dotGit) {
		return nil
	}
	return l.repository(dir, dotGit)
}

func isGitDir(dir string) bool {
	return exists(child(dir, "HEAD")) && (exists(child(dir, "objects")) && exists(child(dir, "refs")) || exists(child(dir, "commondir")))
}

func exists(p string) bool {
	_, err := os.Lstat(p)
	return err == nil
}

// from returns the path that name means in dir.
func from(dir, name string) string {
	if name = filepath.ToSlash(name); isAbs(name) {
		return name
	}
	return child(dir, name)
}

func (l *look) repository(root, gitDir string) *repository {
	id := root + "\x00" + gitDir
	if r := l.repositories[id]; r != nil {
		return r
	}
	r := &repository{look: l, root: root, gitDir: gitDir, store: gitDir, surveys: map[string]*survey{}}
	if common := readLine(child(gitDir, "commondir")); common != "" {
		r.store = l.absolute(from(gitDir, common))
	}
	r.config = sync.OnceValues(r.readConfig)
	r.refs = sync.OnceValues(r.readRefs)
	r.stashes = sync.OnceValues(r.readStashes)
	r.history = sync.OnceValues(r.readHistory)
	l.repositories[id] = r
	return r
}

// name is the Repository of r's items.
func (r *repository) name() string {
	if same(r.root, r.look.env.Workspace) {
		return ""
	}
	return cmp.Or(r.root, r.store)
}

// config is what matters to us in git's configuration.
type config struct {
	filters   []string // "filter.NAME"
	aliases   []string
	hasRemote bool
	recurses  bool
}

func (r *repository) readConfig() (config, error) {
	out, err := r.git("config", "-z", "--get-regexp", `^(filter|alias|remote)\.|^core\.worktree$|^submodule\.recurse$`)
	var c config
	aliases := map[string]string{}
	for _, record := range records(out, "\x00") {
		name, value, _ := strings.Cut(record, "\n")
		switch section, rest, _ := strings.Cut(name, "."); section {
		case "filter":
			if filter := name[:strings.LastIndexByte(name, '.')]; !slices.Contains(c.filters, filter) {
				c.filters = append(c.filters, filter)
			}
		case "alias":
			aliases[rest] = value // the last one counts
		case "remote":
			c.hasRemote = c.hasRemote || strings.HasSuffix(rest, ".url")
		case "submodule":
			c.recurses = !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value))
		case "core":
			if r.root != "" && r.gitDir == r.store && !home.SameFile(from(r.gitDir, value), r.root) {
				err = fmt.Errorf("core.worktree sends git from %s to %s", r.root, value)
			}
		}
	}
	for name, value := range aliases {
		c.aliases = append(c.aliases, name+"="+value)
	}
	slices.Sort(c.aliases)
	return c, err
}

// branch returns the full name of the current branch, or "" on a detached head.
func (r *repository) branch() (string, error) {
	head := readLine(child(r.gitDir, "HEAD"))
	name, symbolic := strings.CutPrefix(head, "ref: ")
	switch {
	case head == "" || name == "refs/heads/.invalid": // refs are not kept in files
		out, err := r.git("symbolic-ref", "-q", "HEAD")
		return strings.TrimSpace(out), err
	case symbolic:
		return name, nil
	}
	return "", nil
}

func (r *repository) describe(f *assess.Fact) error {
	branch, err := r.branch()
	if err != nil {
		return err
	}
	config, err := r.config()
	if err != nil {
		return err
	}
	about := &assess.Repository{Branch: strings.TrimPrefix(branch, "refs/heads/"), Aliases: config.aliases, Recurses: config.recurses}
	f.Repository = about
	linked, _ := readFolder(child(r.store, "worktrees"), maxEntries)
	for _, e := range linked {
		dir := child(r.store, "worktrees/"+e.Name())
		if dotGit := readLine(child(dir, "gitdir")); dotGit != "" {
			about.Worktrees = append(about.Worktrees, parent(r.look.absolute(from(dir, dotGit))))
		}
	}
	if r.root != "" && exists(child(r.root, ".gitmodules")) {
		s := &survey{repository: r}
		if err := s.readIndex(nil); err != nil {
			return err
		}
		about.Submodules = slices.DeleteFunc(s.submodules, func(dir string) bool { return r.look.repositoryAt(dir) == nil })
	}
	stashes, err := r.stashes()
	f.Items = slices.Clone(stashes)
	return err
}
