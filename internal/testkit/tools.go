package testkit

import (
	"os"
	"path/filepath"
	"strings"
)

// tools are programs that the gate knows only by name.
var tools = map[string]string{
	// generate DIR N writes N files, and format FILE... rewrites each.
	"generate": `mkdir -p "$1"; for i in $(seq "$2"); do echo "generated for $1 as number $i" > "$1/$i.txt"; done`,
	"format":   `for f; do text=$(sed 's/^/ /' "$f"); printf '%s\n' "$text" > "$f"; done`,
	// These only stand in, so that no test reaches a real engine or server.
	"docker": ":", "createdb": ":", "dropdb": ":", "psql": ":", "sqlite3": ":",
}

// AddTools puts a generator, a formatter and some programs that do nothing first on the project's PATH.
func (p *Project) AddTools() {
	p.t.Helper()
	dir := filepath.Join(p.Home, "tools")
	for name, script := range tools {
		p.Write(filepath.Join("..", "tools", name), "#!/bin/sh\n"+script+"\n")
		if err := os.Chmod(filepath.Join(dir, name), 0o755); err != nil {
			p.t.Fatal(err)
		}
	}
	for i, v := range p.Env {
		if rest, ok := strings.CutPrefix(v, "PATH="); ok {
			p.Env[i] = "PATH=" + dir + string(os.PathListSeparator) + rest
		}
	}
}
