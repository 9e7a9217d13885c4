package assess_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/interlock/interlock/"

// pureImports lists what the pure packages may import. Of a package that can
// also reach the world, only the names listed may be used.
var pureImports = map[string][]string{
	"bytes": nil, "cmp": nil, "crypto/sha256": nil, "encoding/base64": nil, "encoding/binary": nil, "encoding/hex": nil,
	"encoding/json": nil, "errors": nil, "iter": nil, "maps": nil, "math": nil, "math/big": nil, "math/bits": nil, "path": nil, "reflect": nil, "regexp": nil,
	"slices": nil, "sort": nil, "strconv": nil, "strings": nil, "sync": nil, "unicode": nil, "unicode/utf16": nil, "unicode/utf8": nil,
	"mvdan.cc/sh/v3/syntax": nil, "go.yaml.in/yaml/v3": nil, "github.com/tailscale/hujson": nil,
	"github.com/go-json-experiment/json/jsontext": nil, "golang.org/x/text/transform": nil, "golang.org/x/text/unicode/norm": nil,
	"golang.org/x/text/encoding/charmap": nil, "golang.org/x/text/encoding/unicode": nil,

	"fmt":                              {"Appendf", "Errorf", "Fprintf", "Fprintln", "Sprint", "Sprintf"},
	"net/netip":                        {"ParseAddr"},
	"io":                               {"EOF", "ErrUnexpectedEOF"},
	"time":                             {"Duration", "ParseDuration", "Second", "Minute", "Hour"},
	"github.com/bmatcuk/doublestar/v4": {"MatchUnvalidated", "ValidatePattern"},
}

// impurities returns the ways in which a file can reach the world, and the
// module's own packages that it imports.
func impurities(file *ast.File) (found, own []string) {
	limited := map[string][]string{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		names, pure := pureImports[imported]
		switch dir, isOwn := strings.CutPrefix(imported, module); {
		case isOwn:
			own = append(own, dir)
		case !pure || spec.Name != nil && names != nil:
			found = append(found, "imports "+imported)
		case names != nil:
			limited[path.Base(strings.TrimSuffix(imported, "/v4"))] = names
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GoStmt, *ast.SelectStmt:
			found = append(found, "depends on scheduling")
		case *ast.SelectorExpr:
			if pkg, ok := n.X.(*ast.Ident); ok && limited[pkg.Name] != nil && !slices.Contains(limited[pkg.Name], n.Sel.Name) {
				found = append(found, "uses "+pkg.Name+"."+n.Sel.Name)
			}
		}
		return true
	})
	return found, own
}

func TestPurity(t *testing.T) {
	packages := []string{"assess", "policy"}
	for i := 0; i < len(packages); i++ {
		dir := filepath.Join("..", packages[i])
		entries, err := os.ReadDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			if name := entry.Name(); !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, entry.Name()), nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			found, own := impurities(file)
			for _, impurity := range found {
				t.Errorf("%s/%s %s", packages[i], entry.Name(), impurity)
			}
			for _, p := range own {
				if !slices.Contains(packages, p) {
					packages = append(packages, p)
				}
			}
		}
	}
	if !slices.Contains(packages, "assess/internal/lang/shell") {
		t.Errorf("imports were not followed: %v", packages)
	}
}

func TestPurityCheckCanFail(t *testing.T) {
	for _, source := range []string{
		`import "os"`, `import "os/exec"`, `import "net"`, `import "math/rand/v2"`, `import "crypto/rand"`,
		`import "time"; var _ = time.Now()`, `import clock "time"; var _ = clock.Now()`,
		`import "fmt"; func f() { fmt.Println() }`, `import "github.com/bmatcuk/doublestar/v4"; var _ = doublestar.FilepathGlob`,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; "+source, 0)
		if err != nil {
			t.Fatal(err)
		}
		if found, _ := impurities(file); len(found) == 0 {
			t.Errorf("not noticed: %s", source)
		}
	}
}
