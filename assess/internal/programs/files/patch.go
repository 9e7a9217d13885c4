package files

import (
	"cmp"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
)

// A patchedFile is one file's part of a patch.
type patchedFile struct {
	header, path, moveTo string
	// hunks holds the lines of each hunk, each with its " ", "-" or "+".
	hunks [][]string
}

// ApplyPatch reads the apply_patch program, which takes a patch as an argument or as input.
func ApplyPatch(s *command.Script, c command.Command) {
	Patch(s, c.Call, cmp.Or(strings.Join(c.Params, "\n"), c.Input().Text))
}

// Patch judges a patch in the format of the apply_patch tool.
func Patch(s *command.Script, c *shell.Call, text string) {
	files := parsePatch(text)
	if len(files) == 0 {
		s.CannotRead("a patch that names no file")
	}
	for _, f := range files {
		var edits []Replacement
		for _, hunk := range f.hunks {
			if len(hunk) > 0 {
				edits = append(edits, Replacement{Old: side(hunk, '+'), New: side(hunk, '-')})
			}
		}
		switch file := s.World.FileWord(f.path); {
		case f.header == "*** Delete File":
			s.Remove(c, file, true)
		case f.header == "*** Update File":
			Edit(s, c, file, edits)
		case len(edits) > 0:
			s.Overwrite(c, file, shell.Literal(edits[0].New+"\n"))
		default:
			s.Overwrite(c, file, shell.Literal(""))
		}
		if f.moveTo != "" {
			s.Move(c, f.path, f.moveTo)
		}
	}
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
		case "*** Add File", "*** Update File", "*** Delete File":
			files = append(files, patchedFile{header: header, path: path, hunks: [][]string{nil}})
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
