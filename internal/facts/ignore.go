package facts

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
)

// unignored answers a NeedUnignored.
func (r *repository) unignored(f *assess.Fact) error {
	if r.root == "" {
		return nil
	}
	s := r.surveyOf(r.root)
	var names strings.Builder
	ignored := scope{}
	for _, o := range s.others {
		if o.kind == assess.ItemIgnored {
			ignored[key(o.path)] = true
			names.WriteString("./" + relative(r.root, o.path) + "\x00")
		}
	}
	if s.err != nil || len(ignored) == 0 {
		return s.err
	}
	commit, err := r.revision(f.Need.Ref)
	if err != nil {
		return err
	}
	out, err := r.run(call{args: []string{"check-ignore", "--verbose", "-z", "--stdin"}, stdin: names.String()})
	rulesThere := map[string][]string{}
	for record := range slices.Chunk(records(out, "\x00"), 4) { // SOURCE LINE RULE PATH
		source := record[0]
		// Git replaces neither its own lists, nor one that a tool keeps in its cache.
		if len(record) < 4 || isAbs(source) || path.Base(source) != ".gitignore" || ignored.holds(child(r.root, source)) {
			continue
		}
		if _, known := rulesThere[source]; !known {
			text, _ := r.git("cat-file", "blob", commit+":"+source) // it fails if there is none
			rulesThere[source] = strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n")
		}
		if !slices.ContainsFunc(rulesThere[source], func(rule string) bool { return strings.TrimSpace(rule) == strings.TrimSpace(record[2]) }) {
			f.Matches = append(f.Matches, path.Join(r.root, record[3]))
		}
	}
	return err
}

// trackedFolders answers a NeedTracked.
func (r *repository) trackedFolders(f *assess.Fact) error {
	s := &survey{repository: r}
	err := s.readIndex(r.literals(f.Need.Args))
	f.Matches = slices.DeleteFunc(slices.Clone(f.Need.Args), func(dir string) bool { return !s.tracked[key(dir)] })
	return err
}
