package inline

import (
	"slices"
	"strings"
)

// A block is a line that opens one, and the lines that are indented under it.
type block struct {
	indent int
	// outer is the index of the block around it. Block 0 is the whole program.
	outer int
	// function is set for a named function, which runs if it is called.
	function string
	// waits says that the block is a function, or a branch that picks a subcommand,
	// and that nothing has yet been seen to run it.
	waits bool
}

// markWaiting marks the tokens that a test, a server or a program with subcommands does
// not reach merely by being run with args. It goes by indentation, in every language.
func markWaiting(tokens []token, args []string) {
	blocks, inBlock := []block{{indent: -1}}, make([]int, len(tokens))
	var commands []int // functions with a decorator such as @app.command
	current, indent, decorated, asked := 0, 0, false, false
	for start := 0; start < len(tokens); {
		line := tokens[start:]
		if n := slices.IndexFunc(line, func(t token) bool { return t.kind == newline }); n >= 0 {
			line = line[:n]
		}
		if len(line) > 0 {
			// A closing bracket goes on with a signature that takes several lines.
			goesOn := line[0].is(")") && line[len(line)-1].is(":")
			for !goesOn && blocks[current].indent >= indent {
				current = blocks[current].outer
			}
			b, from := opened(line)
			asked = asked || slices.ContainsFunc(line, func(t token) bool { return t.kind == str && slices.Contains(args, t.text) })
			fillRange(inBlock[start:start+from], current)
			if b.waits {
				b.indent, b.outer = indent, current
				b.waits = !asked && (b.function == "" || !slices.Contains(args, dashed(b.function)) && !slices.Contains(args, b.function))
				if blocks, current = append(blocks, b), len(blocks); decorated {
					commands = append(commands, current)
				}
			}
			fillRange(inBlock[start+from:start+len(line)], current)
			// What a decorator or a chain of calls says holds for the function after it.
			leads := line[0].is("@") || line[0].is(".") && !b.waits && from == len(line)
			decorated = line[0].is("@") && (decorated || slices.ContainsFunc(line, func(t token) bool { return t.is("command") }))
			asked = asked && leads
		}
		if start += len(line) + 1; start <= len(tokens) {
			indent = tokens[start-1].indent
		}
	}
	if len(commands) == 1 && !slices.Contains(args, "--help") && !slices.ContainsFunc(tokens, func(t token) bool { return t.is("group") || t.is("callback") }) {
		blocks[commands[0]].waits = false // a lone command needs no name
	}
	waiting := followCalls(tokens, blocks, inBlock)
	for i := range tokens {
		tokens[i].waits = waiting[inBlock[i]]
	}
}

func fillRange(indexes []int, value int) {
	for i := range indexes {
		indexes[i] = value
	}
}

// opened returns the block that a line opens, if it opens one that waits, and where in the line that starts.
func opened(line []token) (b block, from int) {
	first := line[0]
	if first.kind == name && among(first.text, "if elif elsif case when") || len(line) > 2 && line[1].is("else") && line[2].is("if") {
		picks := slices.ContainsFunc(line, func(t token) bool { return t.kind == str && t.text != "__main__" })
		return block{waits: picks && (first.is("case") || first.is("when") || slices.ContainsFunc(line, func(t token) bool { return t.is("==") }))}, 0
	}
	for i, t := range line {
		switch {
		case !t.is("def") && !t.is("function") && !t.is("=>") && !t.is("lambda"):
		case first.is("(") || first.is(";") || slices.ContainsFunc(line[:i], func(t token) bool { return t.kind == name && among(t.text, "then forEach map") }):
			return block{}, len(line) // it runs at once
		case !t.is("=>") && !t.is("lambda") && i+1 < len(line) && line[i+1].kind == name:
			return block{function: line[i+1].text, waits: true}, i
		case first.kind == name && among(first.text, "const let var") && len(line) > 3 && line[2].is("=") && (line[3].is("(") || line[3].is("async")):
			return block{function: line[1].text, waits: true}, 0
		default:
			return block{waits: true}, i
		}
	}
	return block{}, len(line)
}

// followCalls opens each function that running code calls, and returns which blocks still wait.
func followCalls(tokens []token, blocks []block, inBlock []int) (waiting []bool) {
	named, inner, calls := map[string][]int{}, make([][]int, len(blocks)), make([][]string, len(blocks))
	for i, b := range blocks[1:] {
		named[b.function], inner[b.outer] = append(named[b.function], i+1), append(inner[b.outer], i+1)
	}
	for i, t := range tokens {
		isCalled := i+1 < len(tokens) && tokens[i+1].is("(") || i > 1 && tokens[i-2].is("run") // typer.run(main)
		if t.kind == name && isCalled && !strings.HasPrefix(t.text, "test") {
			calls[inBlock[i]] = append(calls[inBlock[i]], t.text)
		}
	}
	waiting = slices.Repeat([]bool{true}, len(blocks))
	for next := []int{0}; len(next) > 0; {
		at := next[0]
		if next = next[1:]; !waiting[at] {
			continue
		}
		waiting[at] = false
		for _, function := range calls[at] {
			next = append(next, named[function]...)
			delete(named, function)
		}
		next = append(next, slices.DeleteFunc(inner[at], func(i int) bool { return blocks[i].waits })...)
	}
	return waiting
}
