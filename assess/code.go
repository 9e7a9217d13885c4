package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// load returns the text of a file that is about to run, and its path if the
// text is on disk already. A file that cannot be read is an unknown program.
func (r *run) load(c *shell.Call, w shell.Word) (text shell.Word, onDisk string) {
	if inner, ok := strings.CutPrefix(w.Text, shell.ProcessFile); ok {
		return shell.Word{Text: inner, Taint: w.Taint}, ""
	}
	if w.Text == "-" || w.Text == "/dev/stdin" {
		return c.Input(), ""
	}
	t := r.placeFrom(c.State.Dirs[0], w, c.Remote)
	own := r.overlay.file(t.path)
	switch {
	case own != nil && !own.appended && (own.content.Text != shell.Hole || own.content.Fetched || own.content.From == ""):
		return own.content, ""
	case own != nil && !own.appended: // a copy
		t.path, t.look = own.content.From, own.content.From
	case t.unknown || t.glob || t.remote:
		return shell.Word{}, ""
	}
	if f := r.ask(Need{Kind: NeedText, Path: t.look}); !r.awaits(f) && f.Text != "" && !strings.Contains(f.Text, "\x00") {
		r.bind(t.path, f.Digest)
		text, onDisk = shell.Literal(strings.ReplaceAll(f.Text, "\r\n", "\n")), t.path
	}
	if own != nil && own.appended {
		return shell.Join([]shell.Word{text, own.content}, ""), ""
	}
	return text, onDisk
}

// inputText returns standard input as program text, from disk if it is a file.
func (s *script) inputText(c *shell.Call) shell.Word {
	input := c.Input()
	if input.Text == shell.Hole && input.From != "" && !input.Fetched && !input.Decoded {
		here := *c // whoever reads it, the file was opened on this machine
		here.Remote = false
		if text, _ := s.load(&here, shell.Literal(input.From)); text.Text != "" {
			return text
		}
	}
	return input
}

// inFile reads a script from disk with read, unless that script is already being read.
func (s *script) inFile(c *shell.Call, file string, read func(*shell.Call) shell.Word) shell.Word {
	if file == "" {
		return read(c)
	}
	const maxRepeats = 3 // a makefile or package.json calls itself for other targets
	if repeats := len(s.files) - len(slices.DeleteFunc(slices.Clone(s.files), func(f string) bool { return f == file })); repeats > maxRepeats {
		return shell.Word{}
	}
	outer := c.File
	c.File, s.files = file, append(s.files, file)
	out := read(c)
	c.File, s.files = outer, s.files[:len(s.files)-1]
	return out
}

// established reports whether the script being read is committed and unchanged,
// generated, or installed outside the project: not something just written.
func (r *run) established() bool {
	if len(r.files) == 0 {
		return false
	}
	file := r.files[len(r.files)-1]
	if r.zoneOf(file) == inTemp {
		return false
	}
	f := r.ask(Need{Kind: NeedHoldings, Path: file, Follow: true})
	return f.Failed == "" && !slices.ContainsFunc(f.Items, func(item Item) bool {
		return item.Own || item.Kind == ItemEdit || item.Kind == ItemUntracked || item.Kind == ItemUnversioned && r.inWorkspace(file)
	})
}

// handOver marks the unknown arguments that the action itself gives to a script.
func (r *run) handOver(file string, args []shell.Word) []shell.Word {
	if file == "" || len(r.files) > 0 {
		return args
	}
	args = slices.Clone(args)
	for i := range args {
		if !shell.Known(args[i].Text) {
			args[i].Taint = args[i].Reading(scriptArgument).Settled()
		}
	}
	return args
}

// runText reads shell text, or a script's, with args as $0 and on.
func (s *script) runText(c *shell.Call, text shell.Word, file string, args []shell.Word) shell.Word {
	if !s.execute(text, "a shell") {
		return shell.Unknown(shell.Taint{})
	}
	defer s.reading(text)()
	args = s.handOver(file, args)
	out := s.inFile(c, file, func(c *shell.Call) shell.Word { return s.sh.Script(c, text.Text, args) })
	out.Files = nil
	return out
}

func (s *script) runShell(c command) shell.Word {
	args := slices.DeleteFunc(slices.Clone(c.Args), func(w shell.Word) bool { return w.Text == "+e" || w.Text == "+x" })
	c = command{c.Call, c.name, shell.Texts(args), shell.Texts(args[1:])}
	line := cmdline.Syntax{Values: "-o -O --rcfile --init-file", StopAt: 1}.Parse(c.args)
	var operands []shell.Word
	for _, at := range line.Operands {
		operands = append(operands, args[at+1])
	}
	switch {
	case line.Has("-n", "--version", "--help"):
		return shell.Word{}
	case line.Has("-c", "--command") && len(operands) > 0:
		if len(operands) == 1 {
			operands = append(operands, args[0])
		}
		return s.runText(c.Call, operands[0], "", operands[1:])
	case len(operands) > 0 && !line.Has("-s"):
		text, file := s.load(c.Call, operands[0])
		return s.runText(c.Call, text, file, operands)
	case line.Has("-i") && !c.Terminal: // a prompt for whoever is at the other end
		s.execute(shell.Unknown(shell.Taint{Fetched: true}), c.name)
		return shell.Word{}
	case c.Stdin == nil:
		s.interactive(c)
		return shell.Word{}
	}
	text, inner := s.inputText(c.Call), *c.Call
	inner.Stdin = nil
	return s.runText(&inner, text, "", append(args[:1:1], operands...))
}

// interactive judges an interpreter that is left waiting for typed input.
func (s *script) interactive(c command) {
	if s.action.OpenStdin {
		s.emit(Effect{Kind: policy.Execute, Target: c.name, Traits: []policy.Trait{policy.Interactive}})
	}
}

func (s *script) eval(c command) shell.Word {
	if text := shell.Join(c.Args[1:], " "); s.execute(text, "eval") {
		defer s.reading(text)()
		return s.sh.Source(c.Call, text.Text)
	}
	return shell.Unknown(shell.Taint{})
}

// source looks inside the project's own files. It passes over installed ones,
// such as a virtual environment's activate, and files of secrets.
func (s *script) source(c command) shell.Word {
	if len(c.args) == 0 {
		return shell.Word{}
	}
	t := s.placeFrom(c.State.Dirs[0], c.word(0), c.Remote)
	secrets := s.policy.In(policy.SetSecret, s.path(t.path))
	if s.overlay.file(t.path) == nil && (secrets || s.isInstalled(t.path)) {
		if secrets {
			s.sourced = t.path
		}
		return shell.Word{}
	}
	text, file := s.load(c.Call, c.word(0))
	if !s.execute(text, "source") {
		return shell.Word{}
	}
	return s.inFile(c.Call, file, func(call *shell.Call) shell.Word { return s.sh.Include(call, file, text.Text) })
}

func (r *run) isInstalled(path string) bool {
	return r.zoneOf(path) == outside && !strings.HasPrefix(path, "/dev/") && (!within(r.env.Home, path) || strings.Contains(path, "/.")) ||
		r.policy.In(policy.SetRebuildable, r.path(path))
}

// executeFile looks inside a program that is named by its path.
func (s *script) executeFile(c command) shell.Word {
	t := s.placeFrom(c.State.Dirs[0], c.Args[0], c.Remote)
	if s.overlay.file(t.path) == nil && s.isInstalled(t.path) {
		return shell.Word{}
	}
	text, file := s.load(c.Call, c.Args[0])
	if first, _, _ := strings.Cut(text.Text, "\n"); strings.HasPrefix(first, "#!") {
		for word := range strings.FieldsSeq(first) {
			if lang, ok := languageOf(path.Base(word)); ok {
				return s.runCode(c.Call, lang, text, file, c.Args)
			}
		}
		if !strings.Contains(first, "sh") {
			return shell.Word{}
		}
	} else if ext := path.Ext(t.path); ext == ".ps1" || ext == ".bat" || ext == ".cmd" {
		return s.runWindowsFile(c.Call, c.Args[0])
	}
	return s.runText(c.Call, text, file, c.Args)
}
