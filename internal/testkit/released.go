package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// releasedCommit is release 0.1.0.
const releasedCommit = "b927760c52c1ddcc2d1d93f1bac390eca92bf9b3"

// Released returns the folder of the released programs. They are built in a fixed
// place and with no flags, so the build cache serves their dependencies and a later run.
func Released(t testing.TB) string {
	t.Helper()
	have := exec.Command("git", "-C", Root(), "cat-file", "-e", releasedCommit).Run() == nil
	Require(t, have, "the released commit: git fetch --unshallow")
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("interlock-%d-%.12s", os.Getuid(), releasedCommit))
	build := exec.Command("sh", "-ec", `mkdir -p "$1"; git archive "$2" | tar -x -C "$1"; cd "$1"; go build -buildvcs=false -o bin/ ./cmd/...`,
		"sh", dir, releasedCommit)
	build.Dir, build.Env = Root(), append([]string{"CGO_ENABLED=0"}, startEnv...)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the release: %v\n%s", err, out)
	}
	return filepath.Join(dir, "bin")
}
