package files

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/linetext"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// EditInPlace judges an edit, which adds nothing from elsewhere.
func EditInPlace(s *command.Script, c command.Command, w shell.Word) {
	if !s.World.Spend(8 * len(c.Params)) {
		return
	}
	for _, arg := range c.Params {
		if _, suffix, ok := strings.Cut(arg, "i."); ok && cmdline.IsFlag(arg) && w.Files == nil { // -i.bak
			backup := s.World.Place(c.Call, shell.Join([]shell.Word{w, {Text: suffix}}, "."))
			s.World.Overlay.Write(backup.Path, s.Read(c.Call, w, false), false)
		}
	}
	if strings.HasSuffix(c.Name, "sed") && sedEmpties(c.Params) {
		s.Overwrite(c.Call, w, shell.Word{})
	} else {
		s.Write(c.Call, w, shell.Unknown(shell.Taint{}))
	}
}

// sedEmpties recognises the two ways in which sed -i leaves nothing: deleting or
// blanking every line, and -n with a substitution that does not print.
func sedEmpties(args []string) bool {
	line := cmdline.Syntax{Values: "-e -f --expression --file"}.Parse(args)
	var scripts []string
	for _, f := range line.Flags {
		if f.Arg >= 0 {
			scripts = append(scripts, f.Value)
		}
	}
	for _, at := range line.Operands {
		if len(scripts) == 0 && args[at] != "" { // BSD sed takes '' for the suffix
			scripts = append(scripts, args[at])
		}
	}
	if len(scripts) != 1 {
		return false
	}
	script := scripts[0]
	quiet := slices.ContainsFunc(args, func(arg string) bool { return cmdline.Listed("-n -ni -nEi -Eni -nri --quiet --silent", arg) })
	oneSubstitution := len(script) > 2 && script[0] == 's' && !strings.ContainsAny(script, ";\n")
	neverPrints := oneSubstitution && strings.HasSuffix(strings.TrimRight(script, "gI"), script[1:2]) // s/a/b/g, not s/a/b/p
	return cmdline.Listed(`d 1,$d /./d /^/d /.*/d s/.*// s/.*//g s/^.*$//`, script) || quiet && neverPrints
}

// Generated returns what sed, awk or jq prints if its program wraps each line of
// input in text of its own, as when it writes commands for a shell. Else it returns out.
func Generated(s *command.Script, c command.Command, out shell.Word) shell.Word {
	if c.Terminal || out.Fetched || out.Decoded || out.Text != shell.Hole {
		return out
	}
	line := cmdline.Syntax{Values: "-e -F -v --expression"}.Parse(c.Params)
	programs := shell.Texts(c.Values(line, "-e", "--expression"))
	if len(programs) == 0 && len(line.Operands) > 0 {
		programs = c.Params[line.Operands[0]:][:1]
	}
	var template string
	switch program := strings.Join(programs, ";"); {
	case len(program) > linetext.MaxLength:
		out.PastLimit = true
	case strings.HasSuffix(c.Name, "sed"):
		template = linetext.Sed(program)
	case strings.HasSuffix(c.Name, "awk"):
		template = linetext.Awk(program, line.Has("-F"))
	default:
		template = linetext.Jq(program)
	}
	startsWithInput := strings.HasPrefix(template, linetext.Line) || strings.HasPrefix(template, linetext.Part)
	if strings.Contains(strings.TrimSpace(template), " ") && !startsWithInput {
		out.Text, out.Files = s.Fill(template, c.Input().Files), nil
	}
	return out
}
