package policy

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/internal/text/spell"
)

// A pattern that matches nothing protects nothing, and nobody notices until it is too late.
// So beside what a person wrote, a policy takes what they can only have meant.

// addWhatWasMeant widens the patterns of a file that has just been parsed.
func (f *File) addWhatWasMeant(repository bool) {
	paths := func(written []string) []string { return meantPaths(written, repository) }
	f.Protect.Paths = paths(f.Protect.Paths)
	f.Protect.Branches, f.Hide = withItems(f.Protect.Branches), withItems(f.Hide)
	for i := range f.Paths {
		f.Paths[i].Patterns = paths(f.Paths[i].Patterns)
	}
	for i := range f.Programs {
		f.Programs[i].Command = meantCommands(f.Programs[i].Command)
	}
	for i := range f.Rules {
		r := &f.Rules[i]
		r.Command, r.Server, r.Tool = meantCommands(r.Command), withItems(r.Server), withItems(r.Tool)
		if slices.ContainsFunc(r.Effect, Effect.OnFile) {
			r.Target = paths(r.Target)
		}
	}
}

// withItems follows each value by the items that it holds as a typed list. The
// value itself stays, because a name may really hold a comma or a curly quote.
func withItems(written []string) (values []string) {
	for _, value := range written {
		values = append(append(values, value), spell.Items(value)...)
	}
	return slices.Compact(values)
}

// meantPaths also reads a repository's "/db" as .gitignore does: from the repository's root.
func meantPaths(written []string, repository bool) (patterns []string) {
	for _, pattern := range written {
		if strings.HasPrefix(pattern, "!") && len(spell.Items(pattern)) > 1 {
			patterns = append(patterns, pattern) // its later items may or may not be exceptions
			continue
		}
		for _, one := range withItems([]string{pattern}) {
			if !pathset.Valid(one) {
				continue
			}
			patterns = append(patterns, one)
			if repository && strings.HasPrefix(strings.TrimPrefix(one, "!"), "/") {
				patterns = append(patterns, strings.Replace(one, "/", "./", 1))
			}
		}
	}
	return patterns
}

// meantCommands follows each pattern by its [cmdline.Retype] form, if that differs.
func meantCommands(written []string) (patterns []string) {
	for _, pattern := range written {
		patterns = append(patterns, pattern)
		if typed := cmdline.Retype(pattern); typed != pattern && checkCommands([]string{typed}) == nil {
			patterns = append(patterns, typed)
		}
	}
	return patterns
}
