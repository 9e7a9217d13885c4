package database

import (
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

// Writes reports whether SQL text has a line or a statement that begins as a change
// does. It goes by first words alone, since no verdict depends on it.
func Writes(text string) bool {
	for statement := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' }) {
		if first, _, more := strings.Cut(strings.TrimSpace(statement), " "); more && wordlist.WritingStatements.Has(strings.ToLower(first)) {
			return true
		}
	}
	return false
}

// ReportChange notes that a client changes a database on a server, which no copy of the workspace holds.
func ReportChange(s *command.Script, c command.Command, texts []shell.Word) {
	if wordlist.FileDatabases.Has(c.Name) && !c.Remote {
		return
	}
	for _, text := range texts {
		if Writes(text.Text) {
			s.Emit(command.Effect{Kind: policy.Operate, Target: command.Clip(shell.Show(strings.Join(c.Words, " ")))})
			return
		}
	}
}
