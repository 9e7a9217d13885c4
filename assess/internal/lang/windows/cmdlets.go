package windows

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
)

// The parameters of the cmdlets below. An abbreviation means the first that fits.
const (
	switches = "recurse force whatif confirm verbose append file directory hidden raw passthru nonewline noclobber wait usebasicparsing readonly"
	valued   = "path literalpath lp filepath destination destinationpath filter include exclude value erroraction ea errorvariable warningaction encoding " +
		"itemtype type name newname childpath command uri method outfile infile body headers contenttype depth totalcount tail head argumentlist pattern"
)

// parameters holds a cmdlet's arguments.
type parameters struct {
	named      map[string]value
	positional []value
}

func bind(words []value) parameters {
	a := parameters{named: map[string]value{}}
	for i := 0; i < len(words); i++ {
		spelled, isParameter := strings.CutPrefix(words[i].first(), "-")
		if !isParameter || !words[i].bare || spelled == "" {
			a.positional = append(a.positional, words[i])
			continue
		}
		spelled, attached, hasValue := strings.Cut(spelled, ":")
		name := expandParameter(strings.ToLower(spelled))
		switch {
		case hasValue && attached == "false":
		case hasValue && attached != "":
			a.named[name] = text(attached)
		case among(name, valued) && i+1 < len(words):
			i++
			a.named[name] = words[i]
		default:
			a.named[name] = value{}
		}
	}
	return a
}

func expandParameter(spelled string) string {
	switch {
	case among(spelled, "rf fr -recursive"): // where rm is the real one
		return "recurse"
	case among(spelled, valued):
		return spelled
	}
	for _, list := range []string{"path destination", switches, valued} {
		for name := range strings.SplitSeq(list, " ") {
			if strings.HasPrefix(name, spelled) {
				return name
			}
		}
	}
	return spelled
}

func (a *parameters) has(name string) bool {
	_, ok := a.named[name]
	return ok
}

// take returns the parameter with one of names, or else the next positional one.
func (a *parameters) take(names string) (value, bool) {
	for name := range strings.SplitSeq(names, " ") {
		if v, ok := a.named[name]; ok {
			return v, true
		}
	}
	if len(a.positional) == 0 {
		return value{}, false
	}
	v := a.positional[0]
	a.positional = a.positional[1:]
	return v, true
}

// paths returns the files that a cmdlet is given, by name or through the pipe.
func (a *parameters) paths(input value) []string {
	v, ok := a.take("path literalpath lp filepath")
	if !ok {
		v = input
	}
	paths := slices.Clone(v.all())
	for i, p := range paths {
		if paths[i] = toPath(p); !a.has("literalpath") && !a.has("lp") {
			paths[i] = toPattern(p)
		}
	}
	return paths
}

// matching returns what -Filter or -Include picks in each of dirs.
func (a *parameters) matching(dirs []string, patterns value) []string {
	var found []string
	for _, dir := range dirs {
		dir = strings.TrimSuffix(strings.TrimSuffix(dir, bashtext.Star), "/")
		for _, pattern := range patterns.all() {
			if dir == "" && dirs[0] == bashtext.Star {
				dir = "."
			}
			if a.has("recurse") && pattern != "*" {
				found = append(found, dir+bashtext.Below+toPattern(pattern))
			} else {
				found = append(found, dir+"/"+toPattern(pattern))
			}
		}
	}
	return found
}

// invoke returns the output of a command.
func (p *powerShell) invoke(words []value, input value, piped bool) value {
	name := strings.ToLower(words[0].first())
	a := bind(words[1:])
	if a.has("whatif") && slices.ContainsFunc(words, func(w value) bool { return strings.HasPrefix(strings.ToLower(w.first()), "-wh") }) {
		return p.capture(input)
	}
	if v, ok := p.changeFiles(name, &a, input, piped); ok {
		return v
	}
	switch name {
	case "get-childitem", "gci", "ls", "dir":
		return listing(&a)
	case "get-item", "gi", "resolve-path", "convert-path":
		return text(a.paths(input)...)
	case "get-location", "pwd":
		return text(bashtext.Here)
	case "new-temporaryfile":
		return text(bashtext.Temp)
	case "join-path":
		dir, _ := a.take("path")
		child, _ := a.take("childpath")
		return dir.then(text("/")).then(child)
	case "get-content", "gc", "cat", "type":
		files := a.paths(input)
		p.variables["<"+strings.ToLower(files[0])] = value{}
		return value{bash: "cat -- " + bashtext.Words(files...)}
	case "set-location", "cd", "sl", "chdir", "push-location", "pushd":
		return value{bash: "pushd -- " + bashtext.Word(a.paths(text(bashtext.Home))[0])}
	case "pop-location", "popd":
		return value{bash: "popd"}
	case "where-object", "where", "?":
		return p.where(input)
	case "foreach-object", "foreach", "%":
		return value{bash: input.bash, origin: input.origin}
	case "select-object", "select", "sort-object", "sort", "out-string":
		return input
	case "out-null", "measure-object", "measure", "test-path":
		p.capture(input)
		return value{}
	case "write-output", "write-host", "write", "echo":
		if v, ok := a.take("inputobject"); ok {
			return value{texts: v.texts, origin: v.origin}
		}
		return input
	case "invoke-webrequest", "iwr", "invoke-restmethod", "irm":
		return request(&a)
	case "invoke-expression", "iex":
		if code, ok := a.take("command"); ok {
			input = code
		}
		return p.evaluate(input)
	case "start-process", "start", "saps":
		file, _ := a.take("filepath")
		args, _ := a.take("argumentlist")
		return value{bash: program(append([]string{file.first()}, strings.Fields(strings.Join(args.texts, " "))...))}
	}
	return p.native(words, input, piped)
}

func (p *powerShell) native(words []value, input value, piped bool) value {
	var args []string
	for _, w := range words {
		if w.first() != "--%" {
			args = append(args, w.all()...)
		}
	}
	switch {
	case words[0].origin != "":
		return p.evaluate(words[0])
	case len(args) == 0 || args[0] == unknown || len(args) > 1 && args[1] == "=": // an entry of a hash table
		return p.capture(input)
	case strings.TrimSuffix(strings.ToLower(args[0]), ".exe") == "robocopy":
		return value{bash: robocopy(args[1:])}
	case piped:
		p.spend(len(input.bash) / copiesPerByte)
		return value{bash: printer(input) + " | " + program(args)}
	}
	return value{bash: program(args)}
}

// changeFiles reads the cmdlets that delete, move or write files.
func (p *powerShell) changeFiles(name string, a *parameters, input value, piped bool) (value, bool) {
	switch name {
	case "remove-item", "ri", "rm", "del", "erase", "rd", "rmdir":
		p.remove(a, p.capture(input))
	case "move-item", "mi", "mv", "move", "copy-item", "cpi", "cp", "copy":
		from := input.all()
		if !piped {
			from = a.paths(input)
		}
		to, ok := a.take("destination")
		if !ok {
			to = text(".")
		}
		verb := "cp -r"
		if name[0] == 'm' {
			if verb = "mv"; !a.has("force") {
				verb += " -n"
			}
		}
		p.capture(input)
		p.emit(verb + " -- " + bashtext.Words(from...) + " " + bashtext.Word(toPath(to.first())))
	case "expand-archive":
		archive, _ := a.take("path literalpath")
		if into, ok := a.take("destinationpath destination"); ok && a.has("force") {
			p.emit("unzip -o " + bashtext.Word(toPath(archive.first())) + " -d " + bashtext.Word(toPath(into.first())))
		}
	case "clear-content", "clc":
		for _, file := range a.paths(p.capture(input)) {
			p.emit(bashtext.Overwrite(file, ""))
		}
	case "set-content", "out-file", "add-content", "ac", "tee-object", "tee":
		files := a.paths(value{})
		if content, ok := a.take("value"); ok {
			p.capture(input)
			input = content
		}
		for _, file := range files {
			p.store(file, printer(input), name[0] == 'a' || a.has("append") || a.has("noclobber"))
		}
	case "new-item", "ni":
		kind := strings.ToLower(a.named["itemtype"].first() + a.named["type"].first())
		if file := a.paths(value{})[0]; !strings.Contains(kind, "d") && !a.has("name") {
			p.store(file, printer(text(strings.Join(a.named["value"].texts, "\n"))), !a.has("force"))
		}
	default:
		return value{}, false
	}
	return value{}, true
}

// store writes what a pipeline prints to a file. Writing back a file that was read is an edit.
func (p *powerShell) store(file, pipeline string, keeps bool) {
	_, wasRead := p.variables["<"+strings.ToLower(file)]
	if keeps || wasRead {
		p.emit(pipeline + redirect(">>", file))
	} else {
		p.emit(pipeline + redirect(">", file))
	}
}

func (p *powerShell) remove(a *parameters, input value) {
	files := a.paths(input)
	for len(a.positional) > 0 {
		more, _ := a.take("")
		files = append(files, toPattern(more.first()))
	}
	for _, narrower := range []string{"filter", "include"} {
		if patterns, ok := a.named[narrower]; ok && len(files) <= maxTexts {
			files = a.matching(files, patterns)
		}
	}
	for _, file := range files {
		switch drive, _, _ := strings.Cut(strings.ToLower(file), ":"); {
		case among(drive, "hklm hkcu registry"):
			p.emit("reg delete " + bashtext.Word(file))
		case file != "" && !among(drive, "env variable alias function"):
			// What a listing sends down the pipe may be the whole of a tree.
			p.emit(bashtext.Remove(file, a.has("recurse") || len(input.texts) > 0))
		}
	}
}

// listing returns the files that Get-ChildItem finds.
func listing(a *parameters) value {
	dirs := a.paths(text("."))
	patterns, narrowed := a.take("filter include")
	if dir, name := path.Split(dirs[0]); !narrowed && len(dirs) == 1 && bashtext.Unglob(name) != name {
		dirs, patterns = []string{path.Clean(dir)}, text(bashtext.Unglob(name))
	} else if !narrowed {
		patterns = text("*")
	}
	if a.has("recurse") && !narrowed && patterns.first() == "*" {
		patterns = text(bashtext.Star) // at any depth, for a later test of the name
	}
	return text(a.matching(dirs, patterns)...)
}

// where narrows a listing by a test of the name, if there was a simple one.
func (p *powerShell) where(input value) value {
	if p.filter == "" || input.bash != "" {
		return input
	}
	texts := slices.Clone(input.texts)
	for i, t := range texts {
		if dir, ok := strings.CutSuffix(t, "/"+bashtext.Star); ok {
			texts[i] = dir + "/" + toPattern(p.filter)
		}
	}
	return text(texts...)
}

// request spells Invoke-WebRequest as curl.
func request(a *parameters) value {
	uri, _ := a.take("uri")
	words := []string{"curl", uri.first()}
	for _, flag := range [][2]string{{"method", "-X"}, {"body", "--data-raw"}, {"infile", "-T"}, {"outfile", "-o"}} {
		if v, ok := a.named[flag[0]]; ok && strings.HasSuffix(flag[0], "file") {
			words = append(words, flag[1], toPath(v.first()))
		} else if ok {
			words = append(words, flag[1], v.first())
		}
	}
	return value{bash: bashtext.Words(words...)}
}

// evaluate reads the code that Invoke-Expression is given.
func (p *powerShell) evaluate(code value) value {
	if code.bash != "" || code.first() == unknown {
		return value{bash: printer(code) + " | sh"}
	}
	p.spend(len(code.first()))
	inner := powerShell{output: p.output, text: code.first(), variables: p.variables}
	return inner.statements(0)
}
