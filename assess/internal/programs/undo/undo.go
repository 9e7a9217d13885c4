// Package undo reads interlock's own undo and restore, as commands and as an MCP tool. A session may
// take back its own doing. Whatever else would be replaced or removed is judged like any write.
package undo

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/fact"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/pathset"
	"github.com/interlock/interlock/policy"
)

var syntax = cmdline.Syntax{Values: "--data-dir --workspace --session --before --at --to"}

// Command reads a use of the interlock program.
func Command(s *command.Script, c command.Command) {
	line := syntax.Parse(c.Params)
	if len(line.Operands) == 0 || !cmdline.Listed("undo restore", c.Params[line.Operands[0]]) || onlyShows(c.Params, line) {
		return
	}
	words := slices.Clone(c.Params)
	if dir, set := s.Shell.Lookup(c.Call, "INTERLOCK_HOME"); set {
		words = append([]string{"--data-dir", dir.Text}, words...)
	}
	isPattern := func(w shell.Word) bool { return w.Pattern != "" || w.Files != nil }
	if slices.ContainsFunc(c.Args[1:], isPattern) || !shell.Known(strings.Join(words, " ")) {
		s.CannotRead("what interlock would put back, since its words are not all spelled out")
		return
	}
	Read(s, c.Call, words)
}

// onlyShows reports whether the command surely writes nothing. A flag with a value may be switched off again.
func onlyShows(args []string, line cmdline.Line) bool {
	isOff := func(arg string) bool {
		name, _, hasValue := strings.Cut(arg, "=")
		return hasValue && (cmdline.Listed("--dry-run --help", name) || !strings.HasPrefix(name, "--"))
	}
	return line.Has("--dry-run", "-n", "--help", "-h") && !slices.ContainsFunc(args, isOff)
}

// Read judges the undo or restore that these arguments of the interlock program ask for.
func Read(s *command.Script, c *shell.Call, words []string) {
	var found, unknownFolder bool
	for _, dir := range s.World.Places(c, shell.Literal(".")) {
		if !dir.Exact() {
			unknownFolder = true
			continue
		}
		f := s.World.Ask(fact.Need{Kind: fact.NeedUndo, Path: dir.Path, Args: words})
		if !s.World.Awaits(f) && f.Failed != "" {
			s.CannotRead("what interlock would put back (" + f.Failed + ")")
		}
		judge(s, c, f)
		found = found || !f.Missing
	}
	if unknownFolder && (!found || !sameAnywhere(words)) {
		s.CannotRead("what interlock would put back in a folder that the gate cannot look at")
	}
}

// sameAnywhere reports whether the words ask for an undo that can mean only one workspace, wherever
// it is typed: they give that workspace in full, or a step's number, which no other workspace has.
func sameAnywhere(words []string) bool {
	line := syntax.Parse(words)
	workspace, _ := line.Last("--workspace")
	data, hasData := line.Last("--data-dir")
	if len(line.Operands) == 0 || words[line.Operands[0]] != "undo" || hasData && !pathset.IsAbs(data.Value) {
		return false
	}
	numbered := len(line.Operands) > 1 && strings.ContainsAny(words[line.Operands[1]], "123456789")
	return numbered || pathset.IsAbs(workspace.Value)
}

func judge(s *command.Script, c *shell.Call, f *fact.Fact) {
	for _, file := range f.Matches {
		s.Overwrite(c, shell.Literal(file), shell.Unknown(shell.Taint{}))
		if s.World.Stat(file).Dir {
			s.ReplaceWithin(c, s.World.Place(c, shell.Literal(file)), "", func(fact.Item) bool { return true })
		}
	}
	for _, item := range f.Items {
		switch item.Kind {
		case fact.ItemContent:
			if source := s.Read(c, shell.Literal(item.Name), true).Secret; source != "" {
				s.Reveal(source)
			}
		case fact.ItemCommit:
			branch := strings.TrimPrefix(item.Name, "refs/heads/")
			e := command.Effect{Kind: policy.Drop, Target: branch, What: "what somebody else did to " + branch}
			e.Mark(policy.Unsaved, true)
			e.Mark(policy.Protected, s.World.Policy.ProtectsBranch(branch))
			s.Emit(e)
		default:
			s.Remove(c, shell.Literal(item.Name), false)
		}
	}
}
