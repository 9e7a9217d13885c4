package assess

import (
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/policy"
)

// readFile judges a file action.
func (r *run) readFile() {
	s, c := r.newScript()
	a := r.action
	if a.Op == OpPatch {
		s.patch(c, a.Content)
		return
	}
	s.fileOp(c, a.Op, a.Path, a.Content, a.Edits)
}

// fileWord turns the path given to a tool into a word. Tools expand "~" and nothing else.
func (r *run) fileWord(path string) shell.Word {
	path = strings.TrimPrefix(path, "file://")
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = r.env.Home + path[1:]
	}
	if len(r.env.Cwd) > 1 && r.env.Cwd[1] == ':' {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	return shell.Literal(path)
}

// fileOp judges what a file tool does, through the same effects as the shell's.
func (s *script) fileOp(c *shell.Call, op Op, path, content string, edits []Edit) {
	w := s.fileWord(path)
	switch op {
	case OpRead:
		source := s.read(c, w, false).Secret
		if t := s.place(c, w)[0]; source == "" && !t.unknown {
			if resolved := s.ask(Need{Kind: NeedStat, Path: t.look}).Real; resolved != "" && resolved != t.path {
				source = s.read(c, shell.Literal(resolved), false).Secret
			}
		}
		if source != "" {
			s.reveal(source)
		}
	case OpWrite:
		s.overwrite(c, w, shell.Literal(content))
	case OpDelete:
		s.remove(c, w, true)
	case OpEdit, OpPatch:
		s.edit(c, w, edits)
	}
}

// edit judges changing part of a file. That is ordinary work, unless the edits
// take out the gate's hooks or empty a file.
func (s *script) edit(c *shell.Call, w shell.Word, edits []Edit) {
	t := s.place(c, w)[0]
	e := s.fileEffect(policy.Write, t, false)
	s.resolve(&e, t)
	empties := len(edits) > 0
	for _, edit := range edits {
		empties = empties && strings.TrimSpace(edit.New) == ""
	}
	var after *shell.Word
	if len(edits) > 0 && !t.unknown && (empties || s.holdsHooks(e.Target)) {
		if f := s.ask(Need{Kind: NeedText, Path: t.look}); f.Failed == "" && f.Text != "" {
			if text, ok := applyEdits(f.Text, edits); ok {
				after = &shell.Word{Text: text}
			}
		}
	}
	if after != nil && strings.TrimSpace(after.Text) == "" {
		s.overwrite(c, w, *after)
		return
	}
	s.guardHooks(&e, after)
	s.emit(e)
}

// applyEdits reports false if an edit does not fit: a host may match more loosely.
func applyEdits(text string, edits []Edit) (string, bool) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for _, e := range edits {
		old, n := strings.ReplaceAll(e.Old, "\r\n", "\n"), 1
		if e.All {
			n = strings.Count(text, old)
		}
		if old == "" || !strings.Contains(text, old) || len(text)+n*len(e.New) > 2*maxActionBytes {
			return "", false
		}
		text = strings.Replace(text, old, e.New, n)
	}
	return text, true
}

// A patchedFile is one file's part of a patch.
type patchedFile struct {
	op           Op
	path, moveTo string
	// hunks holds the lines of each hunk, each with its " ", "-" or "+".
	hunks [][]string
}

// patch judges a patch in the format of the apply_patch tool.
func (s *script) patch(c *shell.Call, text string) {
	files := parsePatch(text)
	if len(files) == 0 {
		s.unreadable("a patch that names no file")
	}
	for _, f := range files {
		var edits []Edit
		for _, hunk := range f.hunks {
			if len(hunk) > 0 {
				edits = append(edits, Edit{Old: side(hunk, '+'), New: side(hunk, '-')})
			}
		}
		content := ""
		if len(edits) > 0 {
			content = edits[0].New + "\n"
		}
		s.fileOp(c, f.op, f.path, content, edits)
		if f.moveTo != "" {
			s.move(c, f.path, f.moveTo)
		}
	}
}

// move judges a tool's renaming of a file.
func (s *script) move(c *shell.Call, from, to string) {
	inner := *c
	inner.Args = []shell.Word{{Text: "mv"}, {Text: "--"}, s.fileWord(from), s.fileWord(to)}
	s.Run(&inner)
}

// side returns a hunk's text without the lines marked skip.
func side(hunk []string, skip byte) string {
	var lines []string
	for _, line := range hunk {
		if line == "" {
			lines = append(lines, "")
		} else if line[0] != skip {
			lines = append(lines, line[1:])
		}
	}
	return strings.Join(lines, "\n")
}

func parsePatch(text string) []patchedFile {
	var files []patchedFile
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		header, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		path = strings.TrimSpace(path)
		switch header {
		case "*** Add File":
			files = append(files, patchedFile{op: OpWrite, path: path, hunks: [][]string{nil}})
		case "*** Update File":
			files = append(files, patchedFile{op: OpEdit, path: path, hunks: [][]string{nil}})
		case "*** Delete File":
			files = append(files, patchedFile{op: OpDelete, path: path, hunks: [][]string{nil}})
		default:
			if len(files) == 0 {
				continue
			}
			switch f := &files[len(files)-1]; {
			case header == "*** Move to":
				f.moveTo = path
			case strings.HasPrefix(line, "@@"):
				f.hunks = append(f.hunks, nil)
			case !strings.HasPrefix(line, "***"):
				f.hunks[len(f.hunks)-1] = append(f.hunks[len(f.hunks)-1], line)
			}
		}
	}
	return files
}
