package database

import (
	"slices"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/lang/sql"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// UnknownClient reads the SQL that a program with no entry in the packs is plainly told
// to run: acme sql "DROP TABLE users".
func UnknownClient(s *command.Script, c command.Command) {
	at := slices.IndexFunc(c.Params, wordlist.QueryWords.Has)
	if at < 0 || wordlist.PlainPrograms.Has(c.Name) || wordlist.FileDatabases.Has(c.Name) {
		return
	}
	for _, text := range append(slices.Clone(c.Args[at+2:]), c.Input()) {
		if known := shell.FillHoles(text.Text, "\x00", "\x00", "\x00"); s.World.Spend(len(known)) && sql.Looks(known) {
			Statements(s, known)
			ReportChange(s, c, []shell.Word{text})
		}
	}
}
