package verbs

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// maxDepth is how many operands may be subcommands: az storage blob lease break has four.
const maxDepth = 6

// A line is the arguments of a program whose syntax is not known.
type line struct {
	// operands are the words that are neither flags nor likely to be their values.
	operands []string
	flags    []flag
}

// A flag has its name without dashes, and the word that may be its value.
type flag struct{ name, value string }

func parse(args []string) line {
	var l line
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if !cmdline.IsFlag(arg) {
			l.operands = append(l.operands, arg)
			continue
		}
		name, value, attached := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if name == "" {
			continue
		}
		if !attached && i+1 < len(args) && !cmdline.IsFlag(args[i+1]) && l.takesValue(arg, args[i+1]) {
			i++
			value = args[i]
		}
		if value != "" && wordlist.ActionKeys.Has(name) {
			l.operands = append(l.operands, value)
		}
		l.flags = append(l.flags, flag{name, value})
	}
	return l
}

// takesValue guesses whether the word after a flag belongs to it. It does not
// in "acme --fast purge", where nothing else could be the subcommand.
func (l line) takesValue(flag, next string) bool {
	name := strings.TrimLeft(flag, "-")
	if wordlist.Switches.Has(flag) && isWord(next) || wordlist.LiveWords.Has(name) {
		return false
	}
	return len(l.operands) > 0 || wordlist.TextFlags.Has(name) || kindOf(next) < deploying
}

// isWord reports whether an operand could be a subcommand: not a path, an id, a sentence or a setting.
func isWord(operand string) bool {
	const maxLength = 80
	isOther := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_:.", r)
	}
	if operand == "" || len(operand) > maxLength || strings.ContainsFunc(operand, isOther) {
		return false
	}
	// A dot joins vm.destroy, and ends delete.py.
	ext := path.Ext(operand)
	return ext == "" || slices.ContainsFunc(Split(ext), func(word string) bool { return kindOf(word) >= deploying })
}

// subcommands returns the words of each of the first operands, and nil for one that is no word.
func (l line) subcommands() []Words {
	names := make([]Words, min(len(l.operands), maxDepth))
	for i := range names {
		operand, _, _ := strings.Cut(l.operands[i], "[")                                                 // rake users:purge[7]
		if group, verb, ok := strings.Cut(operand, "/"); ok && (isValued(group) || group == "migrate") { // yii db/drop
			operand = group + ":" + verb
		}
		if isWord(operand) {
			names[i] = Split(operand)
		}
	}
	return names
}

func (f flag) isOn() bool {
	return !cmdline.Listed("false no none 0", strings.ToLower(f.value))
}

// has reports whether a flag on a list is given and switched on.
func (l line) has(list wordlist.List) bool {
	return slices.ContainsFunc(l.flags, func(f flag) bool {
		name, _, _ := strings.Cut(strings.ToLower(f.name), ":") // -Confirm:$false
		isFile := name == "f" && path.Ext(f.value) != ""
		return list.Has(name) && f.isOn() && !isFile
	})
}

// rehearses reports whether the command only says what it would do. settings
// are its variables, as NAME=value.
func (l line) rehearses(settings []string) bool {
	asksForHelp := slices.Contains(l.flags, flag{name: "h"}) || len(l.operands) > 0 && l.operands[len(l.operands)-1] == "help"
	return asksForHelp || l.has(wordlist.RehearsingFlags) ||
		slices.ContainsFunc(settings, func(s string) bool { return cmdline.AnyOf("DRY_RUN=1|DRY_RUN=true|DRY_RUN=yes", s) })
}

// environments returns the values of --env, APP_ENV and the like. NODE_ENV
// is left out: it says how to build, not where to act.
func (l line) environments(settings []string) (names []string) {
	for _, f := range l.flags {
		if wordlist.EnvironmentKeys.Has(f.name) {
			names = append(names, f.value)
		}
	}
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		if ok && name != "NODE_ENV" && wordlist.EnvironmentKeys.Has(strings.ToLower(name[strings.LastIndexByte(name, '_')+1:])) {
			names = append(names, value)
		}
	}
	return names
}

// mentions reports whether test holds for an operand or a flag's value, other than a sentence.
func (l line) mentions(test func(string) bool) bool {
	holds := func(text string) bool { return !strings.Contains(text, " ") && test(text) }
	return slices.ContainsFunc(l.operands, holds) || slices.ContainsFunc(l.flags, func(f flag) bool { return holds(f.value) })
}

// harmOfFlags weighs verbs that are given as flags: --delete, --drop-tables.
// A bare one acts on what the program's name and its subcommands say.
func (l line) harmOfFlags(name Words, subcommands []Words) harm {
	worst := harmless
	for _, f := range l.flags {
		words := Split(f.name)
		p := phraseIn([]Words{words})
		// In --cap-drop and --no-delete the verb is not the point.
		if p.kind < emptying || !f.isOn() || head(p.before) != "" && !isValued(head(p.before)) {
			continue
		}
		around := slices.Concat(name, slices.Concat(subcommands...))
		if p.kind < destroying && around.Has(wordlist.List{"edit", "update", "modify"}) { // pr edit --remove-project
			continue
		}
		loads := around.Has(wordlist.LoadingVerbs)
		// Elsewhere, --truncate, --drop-last and --delete-empty-rows shape a program's output.
		if !loads && l.mentions(func(text string) bool { return wordlist.DocumentExtensions.Has(path.Ext(text)) }) {
			continue
		}
		isAll := len(words) == 2 && slices.Contains(words, "all")
		isWhole := isAll || len(words) == 1 && (loads || p.verb != "drop" && p.verb != "truncate")
		if len(words) == 1 {
			p.before = around
		}
		if h := p.harm(isAll); h == plain || isWhole {
			worst = max(worst, h)
		}
	}
	return worst
}
