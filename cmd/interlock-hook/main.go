// Command interlock-hook is "interlock hook" and nothing else, so that it starts faster. It takes
// the same command line. "interlock install" uses it if it sits in the same folder.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/interlock/interlock/internal/door/hook"
	"github.com/interlock/interlock/internal/host"
)

func main() {
	args := os.Args[1:]
	if len(args) > 0 && args[0] == "hook" {
		args = args[1:]
	}
	if os.Getenv("INTERLOCK_DB") != "" {
		os.Exit(handOver(args))
	}
	os.Exit(hook.Main(args, os.Stdin, os.Stdout, os.Stderr))
}

// handOver runs the hook in interlock, which has the PostgreSQL driver that this program leaves out.
func handOver(args []string) int {
	self, err := os.Executable()
	if err == nil {
		cmd := exec.Command(filepath.Join(filepath.Dir(self), "interlock"), append([]string{"hook"}, args...)...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		if err = cmd.Run(); err == nil {
			return 0
		}
		if cmd.ProcessState != nil && cmd.ProcessState.ExitCode() == host.ExitBlock {
			return host.ExitBlock
		}
	}
	fmt.Fprintf(os.Stderr, "interlock could not check this call, so it must not run: with INTERLOCK_DB set, "+
		"interlock-hook needs interlock in the same folder: %v\n", err)
	return host.ExitBlock
}
