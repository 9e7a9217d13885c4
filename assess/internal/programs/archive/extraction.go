package archive

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/git"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// An extraction is an archive being unpacked over whatever is in its way.
type extraction struct {
	// archive is "-" for standard input.
	archive shell.Word
	// into holds the folders to enter, in turn.
	into []shell.Word
	// strip is as the Ref of NeedArchive; renames says that names change in some other way.
	strip   string
	renames bool
	// only and except are patterns for the members.
	only, except []string
}

// extractionOf reports false for a command that unpacks nothing, or replaces no file.
func extractionOf(c command.Command) (x extraction, replaces bool) {
	switch c.Name {
	case "unzip":
		return unzipExtraction(c)
	case "7z", "7za", "7zz", "unrar":
		return sevenZipExtraction(c)
	}
	return tarExtraction(c)
}

func tarExtraction(c command.Command) (x extraction, replaces bool) {
	if len(c.Params) > 0 && c.Params[0] != "" && !cmdline.IsFlag(c.Params[0]) {
		c = withDashes(c)
	}
	line := cmdline.Syntax{Values: "-f -C -T -X -I -b --file --directory --exclude --strip-components --strip --transform --xform --files-from"}.Parse(c.Params)
	x = extraction{archive: shell.Literal("-"), only: shell.Texts(c.Operands(line))}
	for _, f := range line.Flags {
		switch f.Name {
		case "-f", "--file":
			x.archive = c.Value(f)
		case "-C", "--directory":
			x.into = append(x.into, c.Value(f))
		case "--exclude":
			x.except = append(x.except, f.Value)
		case "--strip-components", "--strip":
			x.strip = strings.TrimLeft(f.Value, "0")
		case "--transform", "--xform":
			x.renames = true
		}
	}
	return x, line.Has("-x", "--extract", "--get") &&
		!line.Has("-k", "-O", "--keep-old-files", "--skip-old-files", "--to-stdout", "--to-command", "--one-top-level", "--backup")
}

// withDashes spells out tar's old style, in which values follow the whole cluster: tar xfC a.tar dir.
func withDashes(c command.Command) command.Command {
	call, rest := *c.Call, c.Args[2:]
	call.Args = c.Args[:1:1]
	for _, letter := range c.Params[0][:min(len(c.Params[0]), 16)] {
		call.Args = append(call.Args, shell.Literal("-"+string(letter)))
		if strings.ContainsRune("fCTXIb", letter) && len(rest) > 0 {
			call.Args, rest = append(call.Args, rest[0]), rest[1:]
		}
	}
	call.Args = append(call.Args, rest...)
	words := shell.Texts(call.Args)
	return command.Command{Call: &call, Name: c.Name, Words: words, Params: words[1:]}
}

func unzipExtraction(c command.Command) (x extraction, replaces bool) {
	line := cmdline.Syntax{Values: "-d -P"}.Parse(c.Params)
	if len(line.Operands) == 0 {
		return x, false
	}
	x.archive = c.Word(line.Operands[0])
	excluding := slices.Index(c.Params, "-x")
	for _, at := range line.Operands[1:] {
		if excluding >= 0 && at > excluding {
			x.except = append(x.except, c.Params[at])
		} else {
			x.only = append(x.only, c.Params[at])
		}
	}
	if f, ok := line.Last("-d"); ok {
		x.into = []shell.Word{c.Value(f)}
	}
	if line.Has("-j") {
		x.strip = "all"
	}
	// Without -o it asks, and only its input can answer.
	return x, (line.Has("-o") || c.Stdin != nil) && !line.Has("-n", "-l", "-t", "-p", "-c", "-v", "-z", "-Z", "-B")
}

func sevenZipExtraction(c command.Command) (x extraction, replaces bool) {
	var operands []shell.Word
	for i, arg := range c.Params {
		switch {
		case cmdline.Listed("-y -aoa -o+", arg):
			replaces = true
		case cmdline.Listed("-aos -aou -aot -so -o-", arg):
			return x, false
		case strings.HasPrefix(arg, "-o"):
			x.into = []shell.Word{c.Word(i).Slice(len("-o"))}
		case !cmdline.IsFlag(arg):
			operands = append(operands, c.Word(i))
		}
	}
	if len(operands) < 2 || !cmdline.Listed("x e", operands[0].Text) {
		return x, false
	}
	if last := len(operands) - 1; c.Name == "unrar" && last > 1 && strings.HasSuffix(operands[last].Text, "/") {
		x.into, operands = operands[last:], operands[:last]
	}
	if x.archive, x.only = operands[1], shell.Texts(operands[2:]); operands[0].Text == "e" {
		x.strip = "all"
	}
	return x, replaces
}

// takes reports whether the file at rel, below the destination, may be among those unpacked.
func (x extraction) takes(rel string) bool {
	if x.strip != "" || x.renames {
		return len(x.only) == 0 || x.renames || slices.ContainsFunc(x.only, func(name string) bool {
			n, _ := strconv.Atoi(x.strip)
			parts := strings.Split(name, "/")
			return git.SpecCovers(strings.Join(parts[min(max(n, 0), len(parts)):], "/"), rel) || git.SpecCovers(path.Base(name), path.Base(rel))
		})
	}
	excluded := func(name string) bool { return shell.Known(name) && git.SpecCovers(name, rel) }
	return !slices.ContainsFunc(x.except, excluded) &&
		(len(x.only) == 0 || slices.ContainsFunc(x.only, func(name string) bool { return git.SpecCovers(name, rel) }))
}
