package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/archive"
	"github.com/interlock/interlock/assess/internal/programs/database"
	"github.com/interlock/interlock/assess/internal/programs/files"
	"github.com/interlock/interlock/assess/internal/programs/runners"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// A described is a command that an entry under programs in a pack describes. The entry
// names sources, such as "-f" or "last": the places on the line where a file or code is.
type described struct {
	command.Command
	line cmdline.Line
}

// explainsOperands reports whether an entry says that a command's operands are
// files, code or another command, and so not subcommands.
func explainsOperands(p policy.Reading) bool {
	takesCode := len(p.Code) > 0 && (p.Language != "sql" || slices.Contains(p.Code, "operands"))
	return !p.Untrusted && (p.Runs != "" || takesCode || len(p.Reads)+len(p.Deletes)+len(p.Overwrites)+len(p.Writes) > 0)
}

// commandStart returns the operand at which a wrapper stops reading flags.
func commandStart(p *policy.Program) int {
	sources := p.Code
	if p.Runs != "" {
		sources = []string{p.Runs}
	} else if p.Language == "sql" {
		return 0
	}
	for _, source := range sources {
		if at := slices.Index([]string{"operands", "after-first", "after-second"}, source); at >= 0 {
			return at + 1
		}
	}
	return 0
}

// pick returns the words that one source names. It leaves "stdin" to the caller.
func (c described) pick(source string) []shell.Word {
	var words []shell.Word
	if cmdline.IsFlag(source) {
		for _, f := range c.line.Flags {
			if f.Name == source && f.Arg >= 0 {
				words = append(words, c.Value(f))
			}
		}
		return words
	}
	n := len(c.line.Operands)
	from, to := 0, n
	switch source {
	case "stdin":
		return nil
	case "first":
		to = 1
	case "second":
		from, to = 1, 2
	case "last":
		from = n - 1
	case "after-first":
		from = 1
	case "after-second":
		from = 2
	case "before-last":
		to = n - 1
	case "after-dashes":
		if from = c.line.Dashes; from < 0 {
			return nil
		}
	}
	keyed := strings.HasSuffix(source, "=")
	for _, f := range c.line.Flags {
		if keyed && strings.HasPrefix(f.Value, source) {
			words = append(words, c.Value(f).Slice(len(source)))
		}
	}
	for i := max(from, 0); i < min(to, n); i++ {
		if w := c.Word(c.line.Operands[i]); !keyed {
			words = append(words, w)
		} else if strings.HasPrefix(w.Text, source) {
			words = append(words, w.Slice(len(source)))
		}
	}
	return words
}

func (c described) pickAll(sources []string) []shell.Word {
	var words []shell.Word
	for _, source := range sources {
		words = append(words, c.pick(source)...)
	}
	return words
}

// apply turns a command into effects as an entry of the policy's programs says.
// It takes and returns what is known of the command's output.
func apply(s *command.Script, whole command.Command, p policy.Reading, out shell.Word) shell.Word {
	c := described{Command: whole}
	if p.From > 0 {
		c.Command = whole.Skip(p.From)
	}
	syntax := cmdline.Syntax{Values: p.Values, StopAt: commandStart(p.Program)}
	c.line = syntax.Parse(c.Params)
	if p.From > 0 && p.Values != "" { // flags before the subcommand count too
		for _, f := range (cmdline.Syntax{Values: p.Values}).Parse(whole.Params[:p.From]).Flags {
			if slices.Contains(p.Chdir, f.Name) {
				c.State.Chdir(whole.Value(f))
			}
		}
	}
	if len(p.Chdir) > 0 || p.Remote {
		call := *c.Call
		c.Call = &call
		if p.Remote || c.Name == "sudo" && !c.line.Has("-E", "--preserve-env") {
			c.State.ClearEnvironment()
		}
		if p.Remote && (p.Runs != "" || p.Language != "sql") {
			c.Remote, c.State.Dirs = true, []string{shell.Filled}
			defer s.World.EnterContainer(nil)()
		}
		for _, dir := range c.pickAll(p.Chdir) {
			c.State.Chdir(dir)
		}
	}

	recursive := c.line.Has("-r", "-R", "--recursive")
	for _, w := range c.pickAll(p.Reads) {
		out.Taint = out.With(s.Read(whole.Call, w, recursive || wordlist.FolderReaders.Has(c.Name)).Taint)
		out.Files = nil
	}
	if len(p.Sends) > 0 {
		applySends(s, c, whole.Call, p.Sends)
	}
	if p.Runs != "" {
		for i, line := range syntax.Readings(c.Params) {
			inner := *c.Call
			if inner.Args = (described{c.Command, line}).pick(p.Runs); len(inner.Args) == 0 {
				continue
			}
			database.PassVariables(s, c.Command, c.line, &inner)
			if printed := s.Wrapped(whole.Call, &inner); i == 0 {
				out = printed
			} else {
				out.Taint = out.With(printed.Taint)
			}
		}
	}
	if len(p.Code)+len(p.Scripts) > 0 {
		printed := applyCode(s, c, whole.Call, p.Program)
		out.Text, out.Taint = cmp.Or(printed.Text, out.Text), out.With(printed.Taint)
	}
	switch p.Output {
	case "fetched":
		out = shell.Unknown(shell.Taint{Fetched: true})
	case "secret":
		out = shell.Unknown(shell.Taint{Secret: "the output of " + shell.Show(strings.Join(whole.Words[:p.From+1], " "))})
	case "decoded":
		out.Decoded = true
	}

	for _, w := range c.pickAll(p.Deletes) {
		if w.Pattern == "" && strings.Contains(w.Text, "*") { // such programs expand patterns themselves
			w.Pattern = w.Text
		}
		s.Remove(c.Call, w, true)
	}
	out = applyWrites(s, c, whole.Call, p.Program, out)
	for _, w := range c.pickAll(p.Permissions) {
		if !isMode(c, w) {
			s.Permissions(c.Call, w, recursive)
		}
	}
	if p.Output == "none" {
		return shell.Unknown(shell.Taint{})
	}
	return out
}

// applyWrites judges the files that a program writes, and returns what it still prints.
func applyWrites(s *command.Script, c described, local *shell.Call, p *policy.Program, out shell.Word) shell.Word {
	stored, passesOn := out, c.Name == "tee"
	if passesOn || c.Name == "sponge" {
		stored = c.Input()
	} else if c.Name == "truncate" {
		stored = shell.Word{}
	}
	if !passesOn {
		stored.Taint = stored.Settled()
	}
	for _, w := range c.pickAll(p.Overwrites) {
		if w.Text == "-" {
			continue
		}
		s.Overwrite(c.Call, w, stored)
		if wordlist.FolderReaders.Has(c.Name) {
			archive.Packed(s, c.Command, c.line, local, c.pickAll(p.Reads), w)
		}
		if !passesOn {
			out = shell.Word{}
		}
	}
	for _, w := range c.pickAll(p.Writes) {
		if passesOn {
			s.Write(c.Call, w, stored)
		} else {
			files.EditInPlace(s, c.Command, w)
			out = shell.Word{}
		}
	}
	return out
}

// isMode picks out the mode or owner that comes before chmod's and chown's files.
func isMode(c described, w shell.Word) bool {
	return len(c.line.Operands) > 1 && w.Text == c.Params[c.line.Operands[0]] && !strings.Contains(w.Text, "/")
}

func applySends(s *command.Script, c described, local *shell.Call, sources []string) {
	sent := slices.Clone(c.Args[1:])
	for i := range sent {
		if sent[i].Variable { // logging in with a key from the environment is what it is for
			sent[i].Secret = ""
		}
		if at := strings.IndexByte(sent[i].Text, '@'); at >= 0 && !strings.Contains(sent[i].Text, " ") { // field@file
			sent[i].Taint = sent[i].With(s.Read(local, sent[i].Slice(at+1), false).Taint)
		}
	}
	for _, w := range c.pickAll(sources) {
		sent = append(sent, s.Read(local, w, true))
	}
	if slices.Contains(sources, "stdin") {
		sent = append(sent, c.Input())
	}
	s.Send(c.Name, sent...)
}

// applyCode reads the shell or SQL text that a program is given, and
// returns what is known of its output.
func applyCode(s *command.Script, c described, local *shell.Call, p *policy.Program) (out shell.Word) {
	var texts []shell.Word
	for _, source := range p.Code {
		switch words := c.pick(source); {
		case len(words) == 0:
		case cmdline.IsFlag(source) || p.Language == "sql":
			texts = append(texts, words...)
		default:
			texts = append(texts, shell.Join(words, " "))
			if runners.QuotesMatter(words) {
				s.Exec(c.Call, words)
			}
		}
	}
	load := s.World.Load
	if p.Language == "sql" {
		load = s.World.LoadSQL
	}
	for _, w := range c.pickAll(p.Scripts) {
		text, _ := load(local, w)
		texts = append(texts, text)
	}
	call := *c.Call
	if slices.Contains(p.Code, "stdin") && c.Stdin != nil && (len(texts) == 0 || p.Language == "sql") {
		texts, call.Stdin = append(texts, inputCode(s, local, p, texts)), nil
	}
	isTest := p.Language == "sql" && database.StaysInTest(c.Command)
	if p.Language == "sql" && !isTest {
		database.ReportChange(s, command.Command{Call: c.Call, Name: c.Name, Words: shell.Texts(local.Args)}, texts)
	}
	for _, text := range texts {
		if p.Language == "sql" {
			out.Text += database.Session(s, command.Command{Call: &call, Name: c.Name, Words: c.Words, Params: c.Params}, text.Text, isTest, 0)
		} else if s.Execute(text, c.Name) {
			out.Taint = out.With(s.Shell.Script(&call, text.Text, nil).Taint)
		}
	}
	return out
}

// inputCode returns the code that a program reads as input, after the texts in its arguments.
func inputCode(s *command.Script, c *shell.Call, p *policy.Program, texts []shell.Word) shell.Word {
	takesRows := func(text shell.Word) bool { return strings.Contains(strings.ToLower(text.Text), "stdin") }
	switch {
	case p.Language != "sql":
		return s.World.InputText(c)
	case slices.ContainsFunc(texts, takesRows): // COPY t FROM stdin
		return c.Input()
	}
	text, _ := s.World.LoadSQL(c, shell.Literal("-"))
	return text
}
