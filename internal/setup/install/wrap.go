package install

import (
	"errors"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/host"
)

// wrapServers puts the proxy in front of every server in a file that can have it.
func (in *Installer) wrapServers(e *edit, f host.File) {
	for _, s := range f.Servers(e.Doc, "") {
		var err error
		proxy := append([]string{in.Program, "proxy", "--name", s.Name}, in.dataFlags()...)
		e.step(fmt.Sprintf("wrap %q", s.Name), func() {
			switch {
			case s.Ours():
			case s.Wrapped(): // interlock may have moved
				err = e.Try(func() { replaceWords(e, s, 1, proxy[:1]) })
			case len(s.Command) > 0 && !f.Spelling().OneList && len(s.Command)-1 != len(e.Keys(s.At.To("args"))):
				err = errors.New("its args are not a list of strings")
			case len(s.Command) > 0:
				err = e.Try(func() { replaceWords(e, s, 1, append(proxy, "--", s.Command[0])) })
			default:
				if err = remoteObstacle(e, s); err == nil {
					err = e.Try(func() { wrapRemote(e, s, proxy) })
				}
			}
		})
		if err != nil {
			e.notes = append(e.notes, fmt.Sprintf("%q is not wrapped: %v. The hook still checks its calls.", s.Name, err))
		}
	}
}

func unwrapServers(e *edit, f host.File) {
	for _, s := range f.Servers(e.Doc, "") {
		if !s.Wrapped() {
			continue
		}
		e.step(fmt.Sprintf("unwrap %q", s.Name), func() {
			switch dashes := slices.Index(s.Command, "--"); {
			case dashes >= 0 && dashes+1 < len(s.Command):
				replaceWords(e, s, dashes+2, s.Command[dashes+1:dashes+2])
			case len(flagValues(s.Command, "--url")) == 1:
				unwrapRemote(e, s)
			default:
				e.notes = append(e.notes, fmt.Sprintf("%q in %s runs the proxy in a form that install did not write, and was left alone.", s.Name, f.Path))
			}
		})
	}
}

// replaceWords replaces the first n words of a server's command, leaving the rest as written.
func replaceWords(e *edit, s host.Server, n int, words []string) {
	program, args, first := s.At.To("command"), s.At.To("args"), 0
	if s.File.Spelling().OneList {
		program, args, first = program.At(0), program, 1
	}
	e.Set(program, words[0])
	for range n - 1 {
		e.Delete(args.At(first))
	}
	for i, word := range words[1:] {
		e.Insert(args, first+i, word)
	}
	if n > 1 {
		e.Prune(args)
	}
}

func flagValues(argv []string, flag string) []string {
	var values []string
	for i := 1; i < len(argv); i++ {
		if argv[i-1] == flag {
			values = append(values, argv[i])
		}
	}
	return values
}
