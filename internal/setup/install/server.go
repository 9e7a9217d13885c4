package install

import (
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/confedit"
)

// addServer adds interlock's MCP server, or brings its command up to date. Flags and settings
// that the person added to the entry stay.
func (in *Installer) addServer(e *edit, f host.File) {
	at := f.Table(e.Doc).To(host.ServerName)
	what, extra := "add the MCP server", []string(nil)
	for _, s := range f.Servers(e.Doc, "") {
		switch {
		case s.Folder != "":
		case s.Ours():
			what, at, extra = "update the MCP server", s.At, personalFlags(s.Command[min(2, len(s.Command)):])
		case s.Name == host.ServerName:
			e.notes = append(e.notes, fmt.Sprintf("%s already has another MCP server named %q, which was left alone.", f.Path, s.Name))
			return
		}
	}
	e.step(what, func() {
		isNew, words := !e.Has(at), f.Spelling()
		if isNew && words.Typed {
			e.Set(at.To("type"), words.LocalType)
		}
		setCommand(e, f, at, slices.Concat([]string{in.Program, "serve", "--hooked"}, in.dataFlags(), extra))
		if isNew && f.Key == words.ListsTools {
			e.Set(at.To("tools"), []string{"*"})
		}
	})
}

// personalFlags returns serve's arguments without those that Install manages.
func personalFlags(args []string) []string {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--hooked" })
	if i := slices.Index(args, "--data-dir"); i >= 0 {
		args = slices.Delete(args, i, min(i+2, len(args)))
	}
	return args
}

func setCommand(e *edit, f host.File, at confedit.Path, argv []string) {
	if f.Spelling().OneList {
		e.Set(at.To("command"), argv)
		return
	}
	e.Set(at.To("command"), argv[0])
	e.Set(at.To("args"), argv[1:])
}

func removeServer(e *edit, f host.File) {
	e.step("remove the MCP server", func() {
		for _, s := range f.Servers(e.Doc, "") {
			if s.Ours() && s.Folder == "" {
				e.Delete(s.At)
				e.Prune(s.At[:len(s.At)-1])
			}
		}
	})
}
