package assess

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// editInPlace judges an edit, which adds nothing from elsewhere.
func (s *script) editInPlace(c sourced, w shell.Word) {
	if !s.spend(8 * len(c.args)) {
		return
	}
	for _, arg := range c.args {
		if _, suffix, ok := strings.Cut(arg, "i."); ok && cmdline.IsFlag(arg) && w.Files == nil { // -i.bak
			backup := s.placeFrom(c.State.Dirs[0], shell.Join([]shell.Word{w, {Text: suffix}}, "."), c.Remote)
			s.overlay.write(backup.path, s.read(c.Call, w, false), false)
		}
	}
	if strings.HasSuffix(c.name, "sed") && sedEmpties(c.args) {
		s.overwrite(c.Call, w, shell.Word{})
	} else {
		s.write(c.Call, w, shell.Unknown(shell.Taint{}))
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
	return cmdline.Listed(`d 1,$d /./d /^/d /.*/d s/.*// s/.*//g s/^.*$//`, script) ||
		quiet && len(script) > 2 && script[0] == 's' && !strings.ContainsAny(script, ";\n") && strings.HasSuffix(strings.TrimRight(script, "gI"), script[1:2])
}
