package cli

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"golang.org/x/term"

	"github.com/interlock/interlock/internal/cli/person"
)

// printPaged writes text, through the pager if a person at a terminal will read it.
func printPaged(w io.Writer, text string) error {
	if pager := pagerFor(w, text); pager != "" && runPager(w, pager, text) {
		return nil
	}
	_, err := io.WriteString(w, text)
	return err
}

// pagerFor returns $PAGER, or less for a text that is longer than the screen, or "".
func pagerFor(w io.Writer, text string) string {
	f, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(f.Fd())) || person.Marker() != "" {
		return ""
	}
	if chosen, ok := os.LookupEnv("PAGER"); ok {
		return chosen
	}
	_, height, _ := term.GetSize(int(f.Fd()))
	if _, err := exec.LookPath("less"); err != nil || height == 0 || strings.Count(text, "\n") < height {
		return ""
	}
	return "less"
}

// runPager reports whether the pager could be started.
func runPager(w io.Writer, pager, text string) bool {
	cmd := exec.Command("sh", "-c", pager)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(text), w, os.Stderr
	if _, set := os.LookupEnv("LESS"); !set {
		cmd.Env = append(os.Environ(), "LESS=FRX") // as git does: colours, and no pager for one screen
	}
	// Ctrl-C is the pager's to handle.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	err := cmd.Run()
	exit, ran := errors.AsType[*exec.ExitError](err)
	failedOnceStarted := ran && exit.ExitCode() != exitNotFound && exit.ExitCode() != exitCannotRun
	return err == nil || failedOnceStarted
}
