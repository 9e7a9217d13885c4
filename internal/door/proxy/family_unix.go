//go:build unix

package proxy

import (
	"io"
	"os/exec"
	"syscall"
)

// watchdogScript waits for the end of its input, which comes when the proxy
// dies, even by SIGKILL, and then takes its process group with it.
const watchdogScript = `trap '' HUP INT TERM; read _; kill -s TERM 0; /bin/sleep 1; kill -s KILL 0`

// A family is a server with all its descendants: a process group. Launchers
// such as npx make the real server a grandchild, which a parent-death signal
// would not reach, so the group is led by a watchdog.
type family struct {
	group    int
	watchdog *exec.Cmd // nil on a system without a shell
	lifeline io.Closer
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	f := &family{}
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript)
	watchdog.Env, watchdog.Dir = []string{}, "/"
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if lifeline, err := watchdog.StdinPipe(); err == nil && watchdog.Start() == nil {
		f.group, f.watchdog, f.lifeline = watchdog.Process.Pid, watchdog, lifeline
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if err := cmd.Start(); err != nil {
		f.release()
		return nil, err
	}
	if f.group == 0 {
		f.group = cmd.Process.Pid
	}
	return f, nil
}

func (f *family) terminate() { _ = syscall.Kill(-f.group, syscall.SIGTERM) }

// release kills whatever is left of the family.
func (f *family) release() {
	if f.group != 0 {
		_ = syscall.Kill(-f.group, syscall.SIGKILL)
	}
	if f.watchdog != nil {
		_ = f.lifeline.Close()
		_ = f.watchdog.Wait()
	}
}
