//go:build integration

package release

import (
	"cmp"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/testkit"
)

const module = "github.com/interlock/interlock/"

// goAPI lists what other modules can use, from the compiler's export data.
func goAPI(t *testing.T) []string {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-export", "-f", "{{if .Export}}{{.ImportPath}} {{.Name}} {{.Export}}{{end}}", "./...")
	list.Dir = testkit.Root()
	exports := map[string]string{}
	var public []string
	for line := range strings.Lines(string(must(list.Output()))) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		path := fields[0]
		exports[path] = fields[2]
		if strings.HasPrefix(path, module) && fields[1] != "main" && !strings.Contains(path+"/", "/internal/") {
			public = append(public, path)
		}
	}
	load := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var lines []string
	// An alias of an internal type is that type's public name: fact.Need is assess.Need.
	publicName := map[string]string{}
	for _, path := range public {
		scope := must(load.Import(path)).Scope()
		for _, name := range scope.Names() {
			if !token.IsExported(name) {
				continue
			}
			object := scope.Lookup(name)
			lines = append(lines, describe("go "+strings.TrimPrefix(path, module)+"."+name, object)...)
			if alias, ok := object.(*types.TypeName); ok && alias.IsAlias() {
				if named, ok := types.Unalias(alias.Type()).(*types.Named); ok && isInternal(named.Obj().Pkg()) {
					publicName[typeText(named)] = object.Pkg().Name() + "." + name
				}
			}
		}
	}
	qualified := regexp.MustCompile(`\w+\.\w+`)
	for i, line := range lines {
		lines[i] = qualified.ReplaceAllStringFunc(line, func(name string) string { return cmp.Or(publicName[name], name) })
	}
	return lines
}

func isInternal(p *types.Package) bool {
	return p != nil && strings.Contains(p.Path()+"/", "/internal/")
}

func describe(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, typeText(object.Type()), object.Val().ExactString())}
	case *types.TypeName:
	default:
		return []string{name + " " + typeText(object.Type())}
	}
	t := object.Type()
	var lines []string
	switch under := t.Underlying().(type) {
	case *types.Struct:
		lines = append(lines, name+" type struct")
		for i := range under.NumFields() {
			if f := under.Field(i); f.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, f.Name(), typeText(f.Type()), under.Tag(i))))
			}
		}
	case *types.Interface:
		lines = append(lines, name+" type interface")
	default:
		lines = append(lines, name+" type "+typeText(under))
	}
	ofValue := types.NewMethodSet(t)
	for m := range ofValue.Methods() {
		if m.Obj().Exported() {
			lines = append(lines, name+"."+m.Obj().Name()+" "+typeText(m.Type()))
		}
	}
	for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m.Obj().Exported() && ofValue.Lookup(nil, m.Obj().Name()) == nil {
			lines = append(lines, name+"."+m.Obj().Name()+" "+typeText(m.Type())+" on pointer")
		}
	}
	return lines
}

// typeText writes a type without the names of its parameters, which callers do not see.
func typeText(t types.Type) string {
	if s, ok := t.(*types.Signature); ok && s.TypeParams() == nil {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range tuple.Variables() {
				vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}
