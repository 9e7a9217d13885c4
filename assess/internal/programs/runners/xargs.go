package runners

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/linetext"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// Xargs also reads GNU parallel, which hands its command to a shell.
func Xargs(s *command.Script, c command.Command) shell.Word {
	values := "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"
	if c.Name == "parallel" {
		values += " -j -N -S --jobs --sshlogin --colsep --timeout --joblog"
	}
	var out shell.Word
	for _, line := range slices.Backward(cmdline.Syntax{Values: values, StopAt: 1}.Readings(c.Params)) {
		taint := out.Taint
		out = xargsLine(s, c, line)
		out.Taint = out.With(taint)
	}
	return out
}

func xargsLine(s *command.Script, c command.Command, line cmdline.Line) shell.Word {
	words, input := c.Operands(line), c.Input()
	if c.Stdin == nil || line.Has("-a", "--arg-file") {
		input = shell.Unknown(shell.Taint{})
	}
	placeholder := ""
	if f, ok := line.Last("-I", "-J", "-i", "--replace"); ok {
		placeholder = cmp.Or(f.Value, "{}")
	}
	separators := "\x00\n"
	takesText := len(words) > 1 && strings.HasSuffix(words[0].Text, "sh") && strings.HasSuffix(words[1].Text, "c")
	if placeholder == "" && !line.Has("-0", "-d", "--null", "--delimiter") && c.Name == "xargs" {
		if takesText && strings.Contains(input.Text, " ") { // probably meant as one word
			whole := input
			whole.Text = strings.TrimSpace(whole.Text)
			RunEach(s, c.Call, append(slices.Clip(words), whole), "", []shell.Word{{}})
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
	case c.Name == "parallel":
		return parallel(s, c, words, inputs)
	case len(words) == 0:
		return input
	case placeholder == "" && input.Files != nil && cmdline.Listed("echo printf", words[0].Text):
		return RunEach(s, c.Call, append(words, shell.Literal("{}")), "{}", inputs)
	case placeholder != "":
		return RunEach(s, c.Call, words, placeholder, inputs)
	}
	return RunEach(s, c.Call, append(words, inputs...), "", []shell.Word{{}})
}

func parallel(s *command.Script, c command.Command, words, inputs []shell.Word) shell.Word {
	isSeparator := func(w shell.Word) bool { return strings.HasPrefix(w.Text, ":::") }
	if at := slices.IndexFunc(words, isSeparator); at >= 0 {
		if inputs = slices.DeleteFunc(slices.Clone(words[at:]), isSeparator); words[at].Text == "::::" {
			inputs = []shell.Word{{Text: shell.Hole}}
		}
		words = words[:at]
	} else if len(words) == 0 {
		inputs = []shell.Word{c.Input()}
	}
	if QuotesMatter(words) {
		RunEach(s, c.Call, words, "{}", inputs)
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
		taint = taint.With(s.RunText(c.Call, text, "", []shell.Word{c.Args[0], input}).Taint)
	}
	return shell.Unknown(taint)
}

// RunEach runs words with each input in place of the placeholder.
func RunEach(s *command.Script, c *shell.Call, words []shell.Word, placeholder string, inputs []shell.Word) shell.Word {
	var taint shell.Taint
	var printed strings.Builder
	outer := s.Each
	defer func() { s.Each = outer }()
	for _, input := range inputs {
		if input.Files != nil && outer == nil { // so that it is known again inside sh -c '... {} ...'
			input.Text, s.Each = shell.Each, input.Files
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
		out := s.Shell.Exec(&inner)
		if taint = taint.With(out.Taint); len(words) > 1 && cmdline.Listed("echo printf", words[0].Text) && s.World.Spend(len(out.Text)) {
			printed.WriteString(out.Text)
		}
	}
	if text := printed.String(); strings.Contains(text, " ") {
		files := s.Each
		s.Each = outer
		return shell.Word{Text: s.Fill(strings.ReplaceAll(text, shell.Each, linetext.Line), files), Taint: taint}
	}
	return shell.Unknown(taint)
}

// QuotesMatter reports whether joining words for a shell, as ssh and watch do,
// loses quotes that were probably meant to hold. Both readings are then judged.
func QuotesMatter(words []shell.Word) bool {
	spaced := func(w shell.Word) bool { return strings.Contains(w.Text, " ") }
	return len(words) > 1 && !spaced(words[0]) && slices.ContainsFunc(words[1:], spaced)
}
