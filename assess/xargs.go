package assess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/linetext"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// xargs also reads GNU parallel, which hands its command to a shell.
func (s *script) xargs(c command) shell.Word {
	values := "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"
	if c.name == "parallel" {
		values += " -j -N -S --jobs --sshlogin --colsep --timeout --joblog"
	}
	var out shell.Word
	for _, line := range slices.Backward(cmdline.Syntax{Values: values, StopAt: 1}.Readings(c.args)) {
		taint := out.Taint
		out = s.xargsLine(c, line)
		out.Taint = out.With(taint)
	}
	return out
}

func (s *script) xargsLine(c command, line cmdline.Line) shell.Word {
	words, input := c.operands(line), c.Input()
	if c.Stdin == nil || line.Has("-a", "--arg-file") {
		input = shell.Unknown(shell.Taint{})
	}
	placeholder := ""
	if f, ok := line.Last("-I", "-J", "-i", "--replace"); ok {
		placeholder = cmp.Or(f.Value, "{}")
	}
	separators := "\x00\n"
	takesText := len(words) > 1 && strings.HasSuffix(words[0].Text, "sh") && strings.HasSuffix(words[1].Text, "c")
	if placeholder == "" && !line.Has("-0", "-d", "--null", "--delimiter") && c.name == "xargs" {
		if takesText && strings.Contains(input.Text, " ") { // probably meant as one word
			whole := input
			whole.Text = strings.TrimSpace(whole.Text)
			s.runEach(c.Call, append(slices.Clip(words), whole), "", []shell.Word{{}})
		}
		separators += " \t"
	}
	inputs := []shell.Word{input}
	if input.Files == nil {
		inputs = nil
		for text := range strings.FieldsFuncSeq(input.Text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if inputs = append(inputs, shell.Word{Text: strings.Trim(text, `"'`), Taint: input.Taint}); input.Pattern != "" {
				inputs[len(inputs)-1].Pattern = text
			}
		}
	}
	switch {
	case c.name == "parallel":
		return s.parallel(c, words, inputs)
	case len(words) == 0:
		return input
	case placeholder == "" && input.Files != nil && cmdline.Listed("echo printf", words[0].Text):
		return s.runEach(c.Call, append(words, shell.Literal("{}")), "{}", inputs)
	case placeholder != "":
		return s.runEach(c.Call, words, placeholder, inputs)
	}
	return s.runEach(c.Call, append(words, inputs...), "", []shell.Word{{}})
}

func (s *script) parallel(c command, words, inputs []shell.Word) shell.Word {
	isSeparator := func(w shell.Word) bool { return strings.HasPrefix(w.Text, ":::") }
	if at := slices.IndexFunc(words, isSeparator); at >= 0 {
		if inputs = slices.DeleteFunc(slices.Clone(words[at:]), isSeparator); words[at].Text == "::::" {
			inputs = []shell.Word{{Text: shell.Hole}}
		}
		words = words[:at]
	} else if len(words) == 0 {
		inputs = []shell.Word{c.Input()}
	}
	if quotesMatter(words) {
		s.runEach(c.Call, words, "{}", inputs)
	}
	text := shell.Join(words, " ")
	placed := strings.NewReplacer("{}", `"$1"`, "{1}", `"$1"`, "{2}", `"$1"`, "{.}", shell.Filled, "{/}", shell.Filled).Replace(text.Text)
	if placed == text.Text {
		placed += ` "$1"`
	}
	var taint shell.Taint
	for _, input := range inputs {
		if text.Text = placed; len(words) == 0 { // each input is a command
			text = input
		}
		taint = taint.With(s.runText(c.Call, text, "", []shell.Word{c.Args[0], input}).Taint)
	}
	return shell.Unknown(taint)
}

// runEach runs words with each input in place of the placeholder.
func (s *script) runEach(c *shell.Call, words []shell.Word, placeholder string, inputs []shell.Word) shell.Word {
	var taint shell.Taint
	var printed strings.Builder
	outer := s.each
	defer func() { s.each = outer }()
	for _, input := range inputs {
		if input.Files != nil && outer == nil { // so that it is known again inside sh -c '... {} ...'
			input.Text, s.each = shell.Each, input.Files
		}
		inner := *c
		inner.Args, inner.Stdin = make([]shell.Word, len(words)), nil
		for i, w := range words {
			if inner.Args[i] = w; strings.Contains(w.Text, placeholder) && placeholder != "" {
				var pieces []shell.Word
				for text := range strings.SplitSeq(w.Text, placeholder) {
					pieces = append(pieces, input, shell.Word{Text: text, Taint: w.Taint})
				}
				inner.Args[i] = shell.Join(pieces[1:], "")
			}
		}
		out := s.sh.Exec(&inner)
		if taint = taint.With(out.Taint); len(words) > 1 && cmdline.Listed("echo printf", words[0].Text) && s.spend(len(out.Text)) {
			printed.WriteString(out.Text)
		}
	}
	if text := printed.String(); strings.Contains(text, " ") {
		files := s.each
		s.each = outer
		return shell.Word{Text: s.fill(strings.ReplaceAll(text, shell.Each, linetext.Line), files), Taint: taint}
	}
	return shell.Unknown(taint)
}
