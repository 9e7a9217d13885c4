package assess_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// A type that gathers every method lets each part of the code reach every other.
func TestNoTypeHasTooManyMethods(t *testing.T) {
	const limit = 60 // aim for 50
	methods := map[string]int{}
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil {
				methods[file.Name.Name+"."+strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*")]++
			}
		}
		return nil
	})
	if err != nil || methods["command.Script"] == 0 {
		t.Fatalf("methods were not counted: %v", err)
	}
	for name, n := range methods {
		if n > limit {
			t.Errorf("%s has %d methods; give some a type of their own, or make them functions", name, n)
		}
	}
}
