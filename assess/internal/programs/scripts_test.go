//go:build integration

package programs_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A grammar makes scripts. In its forms, a capital in «» stands for a choice from
// another list: Statement, List, Condition, Word, Text, Variable, Folder or Run.
// Scripts run only builtins, shells and the stubs ok and no, and write no file.
type grammar map[string][]string

var bothShells = grammar{
	"T": {"a", "b", "c", "d", "7", "a/b.txt", "'a b'", `"c d"`, "a,b"},
	"V": {"x", "y", "z"},
	"F": {`"$ROOT"/a`, `"$ROOT"/b`, `"$ROOT"`, "a", "b", "missing"},
	"W": {
		"«T»", "$«V»", `"$«V»"`, `"$«V»"`, "${«V»}s", `"${«V»:-e}"`, `"${«V»%/*}"`, `"${«V»##*/}"`, `"${«V»/a/q}"`, `"${«V»:+f}"`,
		`"$1"`, `"$2"`, `"$@"`, `"$*"`, "$*", `"${list[@]}"`, `"${list[*]}"`, `"${list[1]}"`, `"${list[2]}"`, "$list", `"$list"`,
		"{a,b}c", "f{1..3}", "f{3..1}", "f{01..03}", "f{1..20}", "{a..c}", "$n", "f$((n + 1))", `a\ b`, `$'a\tb'`, "~/a", `"$ROOT"/*.txt`, `"$PWD"`,
		"$(echo «T»)", `"$(echo «W»)"`, "`echo «T»`", `"$(«R»)"`, `"$(«C» && echo a || echo b)"`, `"$(if «C»; then echo a; else echo b; fi)"`,
		`"$(printf %s-%s «T» «T»)"`, `"$(printf %02d 3)"`, `"${#«V»}"`, `"${«V»:1}"`,
	},
	"R": {"ok «#» «W»", "ok «#» «W» «W»", "no «#» «W»", `ok «#» "$x" "$y" "$z"`},
	"C": {"«R»", "«R»", "! «R»", "true", "false", `[ "$«V»" = «T» ]`, `[ -n "$«V»" ]`, `[[ $«V» == a* ]]`, "{ «L»; }", "cd «F»", "(( n > 1 ))"},
	"L": {"«S»", "«S»; «S»", "«S»; «R»"},
	"S": {
		"«R»", "«R»", "«R»", "«V»=«T»", "«V»=«T»", `«V»="$«V»"`, "«V»+=«T»", "export «V»=«T»", "export «V»", "«V»=$(echo «T»)", "unset «V»",
		"list=(«T» «T» «T»)", "list+=(«T»)", "list[1]=«T»", "list=«T»", "((n++))", "n=$((n + 2))", "let n=n+1", `: $((n += 1))`, `: "${«V»:=g}"`,
		"set -- «T» «T»", "[ $# = 0 ] || shift", "cd «F»", "pushd «F» >/dev/null", "popd >/dev/null", "set -e", "set -a", "IFS=,",
		"«C» && «S»", "«C» || «S»", "«C» && «S» || «S»", "if «C»; then «L»; fi", "if «C»; then «L»; elif «C»; then «L»; else «L»; fi",
		"case $«V» in a) «L»;; b|c) «L»;; *) «L»;; esac", "case «T» in a) «L»;& b) «L»;; esac",
		"for «V» in «W» «T»; do «L»; done", "for «V» in a b; do «L»; «C» && break; «L»; done", "for «V» in a b; do «L»; «C» && continue; «L»; done",
		`for «V» in "$ROOT"/*.txt; do «R»; «L»; done`, "for ((i«D» = 0; i«D» < 3; i«D»++)); do «R»; «L»; done",
		`k«D»=0; while ((k«D»++ < 3)); do «R»; x="$y"; y="$z"; «L»; done`, "until «L»; true; do «R»; done",
		"( «L» )", "{ «L»; }", "{ «L»; } 2>/dev/null", "«R» | { «L»; }", "{ «L»; } | «R»", "{ «L»; } & wait", "time «R»",
		"echo «T» | read «V»", "read «V» <<< «T»", `printf '%s\n' a b | while read «V»; do «L»; done`, "«R» < <(«L»)", "«R» <<END\n$(«R»)\nEND\n:",
		"f«D»() { «L»; }; f«D» «W»", "f«D»() { local «V»=«T»; «L»; }; f«D»", "f«D»() { «L»; «C» && return; «L»; }; f«D» «T» «T»", "f«D»() { «L»; }; «V»=«T» f«D»",
		"f«D»() { «L»; }; f«D» || «R»", `w() { "$@"; }; w w w w «R»`, "«V»=«T» «R»", "command «R»", `p=ok; $p «#» «W»`,
		"( ok() { :; } )", "«C» && ok() { :; }", "no() { :; }; unset -f no", "alias ok=:",
		"eval '«V»=b'", `eval 'ok «#» "$«V»"'`, `"$SELF" -c 'ok «#» "$«V»" "$1"' sh «W»`, `echo 'ok «#» "$«V»"' | "$SELF"`, `. "$ROOT"/lib.sh «#» «T»`,
		`trap 'ok «#» "$«V»"' EXIT`, "«C» && exit",
	},
}

var onlyIn = map[string]grammar{
	"bash": {"S": {"declare «V»=«T»", "«R» |& «R»", `p='ok «#» a'; $p`}, "W": {`"${«V»^^}"`, `"${list[0]}"`}},
	"zsh": {
		"W": {
			"$list[1]", "$list[-1]", "${list[2,3]}", "${=«V»}", "$=«V»", "${«V»:h}", "$«V»:t", `"$«V»:r"`, "${«V»:t:r}", "${(s:,:)«V»}", `${(f)"$(echo a; echo b)"}`,
			"${(U)«V»}", "${^list}s", "$#list", "${${«V»%/*}:t}", "*.txt(N)", `"$ROOT"/*(.)`, `"$ROOT"/(one|two).txt`, `"$ROOT"/*.txt(:t)`, "$(print -l a b)",
		},
		"S": {
			"repeat 2 «R»", "repeat 2 { «R»; «L» }", "for «V» (a b) «R»", "for x y in a b c d; do «L»; done", "foreach «V» (a b)\n«L»\nend",
			"() { «L» } «T»", "{ «L» } always { «L» }", "noglob ok «#» «T»", "=«R»", "«R» >! /dev/null",
			"set -A list «T» «T»", "setopt shwordsplit", "print 'ok «#» a' | \"$SELF\"",
		},
	},
}

type generator struct {
	*rand.Rand
	shell string
	// tags counts the calls so far. Each has its number as its first argument.
	tags int
}

func (g *generator) script() string {
	lines := []string{"x=a y=b z=c n=1 list=(p q r)"}
	for range 2 + g.IntN(5) {
		lines = append(lines, g.expand("«S»", 0))
	}
	return strings.Join(append(lines, g.expand(`ok «#» "$x" "$y" "$z" "$n" "${list[@]}" "$@"`, 0)), "\n")
}

func (g *generator) expand(form string, depth int) string {
	const maxDepth = 4
	before, rest, found := strings.Cut(form, "«")
	if !found {
		return form
	}
	name, after, _ := strings.Cut(rest, "»")
	var text string
	switch shared, own := bothShells[name], onlyIn[g.shell][name]; {
	case name == "#":
		g.tags++
		text = fmt.Sprint("t", g.tags)
	case name == "D": // so that no loop or function disturbs one around it
		text = fmt.Sprint(depth)
	case depth >= maxDepth && strings.ContainsAny(name, "SCW"): // the first few forms are the simplest
		text = g.expand(shared[g.IntN(5)], depth+1)
	default:
		all := slices.Concat(shared, own)
		text = g.expand(all[g.IntN(len(all))], depth+1)
	}
	return before + text + g.expand(after, depth)
}
