// Package person puts questions to someone at a terminal.
//
// It takes a terminal, with none of the variables that agents set in their
// shells, for a person. That stops accidents and easy ways round the gate. It
// cannot stop a program that clears its environment and makes its own terminal.
package person

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/interlock/interlock/internal/host"
)

// ErrInterrupted is returned for Ctrl-C, Ctrl-D, Escape and a closed terminal.
var ErrInterrupted = errors.New("interrupted")

// A Terminal is standard input and standard error, with a person at them.
type Terminal struct {
	// stale says that keys already typed were not meant for the next question.
	stale bool
}

// Marker returns the first variable that shows this shell to be an agent's, or "".
func Marker() string {
	for _, name := range host.Markers() {
		if os.Getenv(name) != "" {
			return name
		}
	}
	return ""
}

// Find returns the terminal, or says why there may be no person at it.
func Find() (*Terminal, error) {
	if name := Marker(); name != "" {
		return nil, fmt.Errorf("this shell belongs to an agent (%s is set)", name)
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, errors.New("there is no terminal here")
	}
	return &Terminal{}, nil
}

// Ring sounds the bell. Keys typed before it answer nothing.
func (t *Terminal) Ring() {
	t.stale = true
	fmt.Fprint(os.Stderr, "\a")
}

// Confirm asks a question that y or n answers.
func (t *Terminal) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := t.Choose(ctx, question+" [y/n] ", "yes", "no")
	return answer == "yes", err
}

// Choose shows prompt and waits for the first letter of one of answers. Other
// keys, Enter among them, and pasted text do nothing.
func (t *Terminal) Choose(ctx context.Context, prompt string, answers ...string) (answer string, err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", fmt.Errorf("cannot read single keys from the terminal: %w", err)
	}
	defer func() {
		_ = term.Restore(fd, before)
		fmt.Fprintln(os.Stderr, answer)
	}()
	if t.stale {
		discardInput()
	}
	t.stale = true
	fmt.Fprint(os.Stderr, prompt)

	typed := make([]byte, 4096)
	for ctx.Err() == nil {
		if !inputWithin(100 * time.Millisecond) {
			continue
		}
		n, err := os.Stdin.Read(typed)
		text := strings.ToLower(strings.TrimSpace(string(typed[:n])))
		if err != nil || text == "\x1b" || strings.ContainsAny(text, "\x03\x04") {
			return "", ErrInterrupted
		}
		for _, answer := range answers {
			if text != "" && strings.HasPrefix(answer, text) {
				return answer, nil
			}
		}
	}
	return "", fmt.Errorf("%w: %w", ErrInterrupted, context.Cause(ctx))
}
