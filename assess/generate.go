package assess

import (
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/linetext"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// generated returns what sed, awk or jq prints if its program wraps each line of
// input in text of its own, as when it writes commands for a shell. Else it returns out.
func (s *script) generated(c command, out shell.Word) shell.Word {
	if c.Terminal || out.Fetched || out.Decoded || out.Text != shell.Hole {
		return out
	}
	line := cmdline.Syntax{Values: "-e -F -v --expression"}.Parse(c.args)
	var programs []string
	for _, f := range line.Flags {
		if f.Name == "-e" || f.Name == "--expression" {
			programs = append(programs, f.Value)
		}
	}
	if programs == nil && len(line.Operands) > 0 {
		programs = c.args[line.Operands[0]:][:1]
	}
	var template string
	switch program := strings.Join(programs, ";"); {
	case strings.HasSuffix(c.name, "sed"):
		template = linetext.Sed(program)
	case strings.HasSuffix(c.name, "awk"):
		template = linetext.Awk(program, line.Has("-F"))
	default:
		template = linetext.Jq(program)
	}
	if strings.Contains(strings.TrimSpace(template), " ") && !strings.HasPrefix(template, linetext.Line) && !strings.HasPrefix(template, linetext.Part) {
		out.Text, out.Files = s.fill(template, c.Input().Files), nil
	}
	return out
}

// fill makes a line of text from a template for each of files, which may not be known.
func (s *script) fill(template string, files *shell.Selection) string {
	each := shell.Filled
	if files != nil && s.each == nil && s.listed == nil {
		each, s.listed = shell.Each, files
	}
	return strings.NewReplacer(linetext.Line, each, linetext.Part, shell.Filled).Replace(template) + "\n"
}

// reading makes shell.Each stand for the files that generated text names, until the result is called.
func (s *script) reading(text shell.Word) (done func()) {
	outer := s.each
	if outer == nil && s.listed != nil && strings.Contains(text.Text, shell.Each) {
		s.each = s.listed
	}
	return func() { s.each = outer }
}
