package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

const layaRequirement = "laya[serve]==0.4.15"

// SetUpLaya installs laya-serve if setup names no URL, and records the setup
// only once the server has answered a question. python may be "".
func (s *Set) SetUpLaya(ctx context.Context, setup LayaSetup, python string, progress io.Writer) error {
	if setup.Checkpoint != "" {
		_, err := os.Stat(filepath.Join(setup.Checkpoint, "rl_agent_config.json"))
		if err == nil {
			setup.Checkpoint, err = filepath.Abs(setup.Checkpoint)
		}
		if err != nil {
			return fmt.Errorf("not a Laya checkpoint: %w", err)
		}
	}
	if err := os.MkdirAll(s.layaPath(""), 0o700); err != nil {
		return err
	}
	if _, err := s.StopLaya(ctx); err != nil {
		return err
	}
	if setup.URL == "" {
		if err := s.installLaya(ctx, python, progress); err != nil {
			return err
		}
		fmt.Fprintln(progress, "[3/3] starting laya-serve with", cmp.Or(setup.Checkpoint, "the published checkpoints, a download of about 1.5 GB"))
		defer s.followLog(progress)()
	}
	e, err := s.layaFor(setup, 24*time.Hour)
	if err == nil {
		err = probe(ctx, e)
	}
	if err != nil {
		_, _ = s.StopLaya(context.WithoutCancel(ctx))
		if setup == (LayaSetup{}) {
			err = fmt.Errorf("%w; if Hugging Face is out of reach, set HF_ENDPOINT or HTTPS_PROXY, or pass --from FOLDER", err)
		}
		return err
	}
	data, _ := json.Marshal(setup) // strings always encode
	return os.WriteFile(s.layaPath("setup.json"), data, 0o600)
}

func (s *Set) installLaya(ctx context.Context, python string, progress io.Writer) error {
	run := func(program string, args ...string) error {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stdout, cmd.Stderr = progress, progress
		return cmd.Run()
	}
	// -I keeps Python from importing modules out of the working folder.
	fmt.Fprintln(progress, "[1/3] preparing a virtual environment in", s.layaPath("venv"))
	if _, err := os.Stat(s.venvProgram("pip")); err != nil || python != "" || !usablePython(ctx, s.venvProgram("python")) {
		if python, err = findPython(ctx, python); err != nil {
			return err
		}
		if err := run(python, "-I", "-m", "venv", "--clear", s.layaPath("venv")); err != nil {
			return fmt.Errorf("%s could not make a virtual environment (%w); on Debian and Ubuntu, install python3-venv", python, err)
		}
	}
	fmt.Fprintln(progress, "[2/3] installing", layaRequirement, "with PyTorch, which can take several gigabytes")
	if err := run(s.venvProgram("python"), "-I", "-m", "pip", "install", layaRequirement); err != nil {
		return fmt.Errorf("pip could not install %s: %w", layaRequirement, err)
	}
	return nil
}

func findPython(ctx context.Context, named string) (string, error) {
	candidates := []string{"python3", "python", "python3.13", "python3.12", "python3.11", "python3.10", "py"}
	if named != "" {
		candidates = []string{named}
	}
	for _, python := range candidates {
		if usablePython(ctx, python) {
			return python, nil
		}
	}
	return "", errors.New("laya needs Python 3.10 or later, and " + cmp.Or(named, "what is on PATH") + " is not that; name one with --python")
}

func usablePython(ctx context.Context, python string) bool {
	return exec.CommandContext(ctx, python, "-I", "-c", "import sys; sys.exit(sys.version_info < (3, 10))").Run() == nil
}

func (s *Set) venvProgram(name string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(s.layaPath("venv"), "Scripts", name+".exe")
	}
	return filepath.Join(s.layaPath("venv"), "bin", name)
}

// followLog copies what the server writes, its download bars included, until stop is called.
func (s *Set) followLog(progress io.Writer) (stop func()) {
	log, err := os.OpenFile(s.layaPath(logFile), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return func() {} // starting the server reports the same error
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer log.Close()
		for more := true; more; {
			more = sleep(ctx, heartbeat) == nil
			_, _ = io.Copy(progress, log)
		}
	}()
	return func() { cancel(); <-done }
}

// Remove deletes what setting up the named engine installed.
func (s *Set) Remove(ctx context.Context, name string) error {
	if name == Embedded {
		return os.RemoveAll(s.ModelDir())
	}
	if _, err := s.StopLaya(ctx); err != nil {
		return err
	}
	return os.RemoveAll(s.layaPath(""))
}
