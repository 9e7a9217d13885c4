package host

import (
	"flag"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Comments may name a host as an example. Code and messages may not.
func TestOnlyItsOwnFileNamesAHost(t *testing.T) {
	name := regexp.MustCompile(`(?i:\b(` + strings.Join(Names(), "|") + `|vs ?code))(\b|[A-Z_])`)
	for _, pattern := range []string{
		"../door/hook/*.go", "../setup/*/*.go", "../advice/route/*.go", "../../cmd/interlock-hook/*.go",
		"../cli/install.go", "../cli/doctor.go", "../cli/hook.go", "../cli/person/*.go",
	} {
		files, _ := filepath.Glob(pattern)
		if len(files) == 0 {
			t.Errorf("no file matches %s", pattern)
		}
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var s scanner.Scanner
			s.Init(token.NewFileSet().AddFile(file, -1, len(source)), source, nil, 0)
			for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
				if name.MatchString(text) && !strings.HasSuffix(file, "_test.go") {
					t.Errorf("%s names a host: %s", file, text)
				}
			}
		}
	}
}

var update = flag.Bool("update", false, "rewrite the gate pack's list of the hosts' files")

func TestTheGatePackListsEveryHostsFiles(t *testing.T) {
	const file, start = "../../policy/packs/gate.yaml", "  host-settings:"
	pack, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(string(pack), start)
	want := before + start + "\n    - '" + strings.Join(GuardedPatterns(), "'\n    - '") + "'\n"
	switch {
	case *update:
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	case strings.ReplaceAll(string(pack), "\r", "") != strings.ReplaceAll(want, "\r", ""):
		t.Error("the list is out of date; run: go test ./internal/host -update && go generate ./policy")
	}
}
