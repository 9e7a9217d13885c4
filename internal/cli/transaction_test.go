package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Store.Read and Store.Write take a function of a *store.Tx, so neither can be used without naming that type.
func TestCommandsHoldNoTransaction(t *testing.T) {
	files, err := filepath.Glob("*.go")
	if err != nil || len(files) == 0 {
		t.Fatalf("no source: %v", err)
	}
	transaction := regexp.MustCompile(`\bstore\.Tx\b|"database/sql"`)
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if found := transaction.Find(source); found != nil && !strings.HasSuffix(file, "_test.go") {
			t.Errorf("%s uses %s; move that into the package that owns the data", file, found)
		}
	}
}
