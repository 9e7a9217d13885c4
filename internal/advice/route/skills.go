package route

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/host"
)

const (
	skillFile     = "SKILL.md"
	maxSkillBytes = 256 << 10
	maxSkillDepth = 4
	maxSkillDirs  = 10_000
)

// A Skill is a SKILL.md's frontmatter. Its body is never kept.
type Skill struct {
	Name        string `json:"skill_name"`
	Description string `json:"description,omitempty"`
	Path        string `json:"path"`
	// Availability is "available", or "unavailable" for a file that was passed over.
	Availability string `json:"availability"`
	Reason       string `json:"reason,omitempty"`
}

// skillRoots lists where any host looks for skills, nearest first.
func skillRoots(p host.Places, cwd string) []string {
	var roots []string
	add := func(p host.Places, scope host.Scope, base string) {
		dirs := []string{filepath.Join(base, ".agents")}
		for _, h := range host.All() {
			dirs = append(dirs, p.Dir(h, scope))
		}
		for _, dir := range dirs {
			root, err := filepath.EvalSymlinks(filepath.Join(dir, "skills"))
			if err == nil {
				roots = addNew(roots, root)
			}
		}
	}
	project, _ := filepath.EvalSymlinks(p.Project)
	for _, level := range p.Levels(cwd) {
		add(host.Places{Project: level}, host.Project, level)
	}
	// A user may link a root anywhere, but a cloned project may not point outside itself.
	roots = slices.DeleteFunc(roots, func(root string) bool { return !within(project, root) })
	add(p, host.User, p.Home)
	return roots
}

type skillWalk struct {
	roots   []string
	visited map[string]bool
	first   map[string]string // a skill's name to the path that holds it
	skills  []Skill
}

// readSkills indexes every root. Of two skills with one name, the nearer wins.
func readSkills(roots []string) []Skill {
	w := &skillWalk{roots: roots, visited: map[string]bool{}, first: map[string]string{}, skills: []Skill{}}
	for _, root := range roots {
		w.walk(root, 0)
	}
	return w.skills
}

// resolve follows links, which may lead only into a root.
func (w *skillWalk) resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err == nil && !slices.ContainsFunc(w.roots, func(root string) bool { return within(root, target) }) {
		err = errors.New("it is a link that leads outside the skill folders")
	}
	return target, err
}

func (w *skillWalk) walk(dir string, depth int) {
	target, err := w.resolve(dir)
	if err != nil {
		w.skip(dir, dir, err)
		return
	}
	if w.visited[target] || depth > maxSkillDepth {
		return
	}
	if w.visited[target] = true; len(w.visited) > maxSkillDirs {
		if len(w.visited) == maxSkillDirs+1 {
			w.skip(dir, dir, fmt.Errorf("the search stopped at its limit of %d folders", maxSkillDirs))
		}
		return
	}
	children, err := os.ReadDir(dir)
	if err != nil {
		w.skip(dir, dir, err)
		return
	}
	if depth > 0 && slices.ContainsFunc(children, func(c os.DirEntry) bool { return c.Name() == skillFile }) {
		w.read(dir)
		return
	}
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		holdsNoSkills := child.Name() == ".git" || child.Name() == "node_modules"
		if info, err := os.Stat(path); err == nil && info.IsDir() && !holdsNoSkills {
			w.walk(path, depth+1)
		} else if depth > 0 && strings.EqualFold(child.Name(), skillFile) {
			w.skip(dir, path, errors.New("the file must be named "+skillFile+", in capitals"))
		}
	}
}

func (w *skillWalk) skip(dir, path string, why error) {
	w.skills = append(w.skills, Skill{Name: filepath.Base(dir), Path: path, Availability: Unavailable, Reason: shown(why.Error(), 300)})
}

func (w *skillWalk) read(dir string) {
	path, folder := filepath.Join(dir, skillFile), filepath.Base(dir)
	var text, name, description string
	target, err := w.resolve(path)
	if err == nil {
		text, err = engine.ReadText(target, maxSkillBytes)
	}
	if err == nil {
		name, description, err = frontmatter(text)
	}
	optional := func(h *host.Host) bool {
		return h.SkillNameOptional && filepath.Base(h.Dirs[host.Project]) == filepath.Base(filepath.Dir(filepath.Dir(dir)))
	}
	if name == "" && slices.ContainsFunc(host.All(), optional) {
		name = folder
	}
	switch {
	case err != nil:
		w.skip(dir, path, err)
	case name != folder:
		w.skip(dir, path, fmt.Errorf("its name %q is not its folder's", name))
	case strings.TrimSpace(description) == "":
		w.skip(dir, path, errors.New("it has no description"))
	case w.first[name] != "":
		w.skip(dir, path, errors.New("the skill of that name at "+w.first[name]+" comes first"))
	default:
		w.first[name] = path
		w.skills = append(w.skills, Skill{Name: name, Description: shown(description, maxDescription), Path: path, Availability: Available})
	}
}

func frontmatter(text string) (name, description string, err error) {
	lines := strings.Split(strings.TrimLeft(text, " \t\n"), "\n")
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	end := slices.IndexFunc(lines[1:], isFence)
	if !isFence(lines[0]) || end < 0 {
		return "", "", errors.New("it does not start with frontmatter between two --- lines")
	}
	lines = lines[1 : 1+end]
	var head struct{ Name, Description string }
	if yaml.Unmarshal([]byte(strings.Join(lines, "\n")), &head) == nil {
		return head.Name, head.Description, nil
	}
	// Hosts accept "description: Use when: ...", which YAML does not.
	for _, line := range lines {
		key, value, _ := strings.Cut(line, ":")
		switch value = strings.Trim(strings.TrimSpace(value), `"'`); key {
		case "name":
			name = value
		case "description":
			description = strings.TrimLeft(value, "|>-")
		}
	}
	return name, description, nil
}
