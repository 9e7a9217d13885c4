package doctor

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/interlock/interlock/internal/host"
)

func TestAnUnsafeVersionIsWarnedOf(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in hosts are shell scripts")
	}
	for _, c := range []struct {
		host, prints string
		want         Status
	}{
		{"codex", "codex-cli 0.144.5", Warn},
		{"codex", "codex-cli 0.99.0", Warn},
		{"codex", "codex-cli 0.177.3-alpha.1", Warn},
		{"codex", "codex-cli 0.177.3", OK},
		{"codex", "codex-cli 1.0.0", OK},
		{"codex", "no such option", Warn},
		{"claude", "2.1.294 (Claude Code)", Warn},
		{"claude", "2.1.358 (Claude Code)", OK},
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		h, err := host.Parse(c.host)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, c.host), []byte("#!/bin/sh\necho '"+c.prints+"'\n"), 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := version(t.Context(), h); len(got) != 1 || got[0].Status != c.want {
			t.Errorf("%s: want %s, got %+v", c.prints, c.want, got)
		}
	}
}
