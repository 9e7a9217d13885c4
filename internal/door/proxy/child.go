package proxy

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	exitWait      = 2 * time.Second // after closing the server's input
	terminateWait = time.Second     // after asking it to terminate
	outputWait    = time.Second     // for the rest of its output, after it exits
)

// A listener takes what a child process prints.
type listener interface {
	// fromServer takes one line. via is the request it is known to belong to, if any.
	fromServer(data []byte, via *request)
	// serverGone is called once, after the last line.
	serverGone(cause error)
}

// An exitError tells how the server's process ended.
type exitError struct{ state *os.ProcessState }

func (e *exitError) Error() string {
	return fmt.Sprintf("the server exited (%s); its standard error may say why", e.state)
}

// A child is a server that runs as a subprocess and speaks on its standard
// input and output. It and its descendants end when the proxy does.
type child struct {
	cmd           *exec.Cmd
	family        *family
	stdin, stdout *os.File
	in            *lineWriter
	exited        chan struct{}
	stop          sync.Once
}

func startChild(c *Config, to listener) (*child, error) {
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer theirOut.Close()

	cmd := exec.Command(c.Command[0], c.Command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Env, theirIn, theirOut, c.Log
	cmd.WaitDelay = outputWait
	family, err := startFamily(cmd)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the server: %w", err), stdin.Close(), stdout.Close())
	}
	ch := &child{cmd: cmd, family: family, stdin: stdin, stdout: stdout, in: newLineWriter(stdin), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The cause is taken from ProcessState.
		family.release()
		close(ch.exited)
		_ = stdout.SetReadDeadline(time.Now().Add(outputWait))
	}()
	go func() { to.serverGone(ch.relay(to)) }()
	return ch, nil
}

// relay passes on the child's lines, and returns the reason that they ended.
func (c *child) relay(to listener) error {
	defer c.stdout.Close()
	r := bufio.NewReaderSize(c, bufferSize)
	for {
		line, err := readLine(r, maxServerMessage)
		if err == nil {
			to.fromServer(line, nil)
			continue
		}
		c.close()
		if isTooLong(err) {
			return fmt.Errorf("the server was stopped for sending a message over the limit of %d MiB", maxServerMessage>>20)
		}
		return &exitError{c.cmd.ProcessState}
	}
}

// Read reads the child's output. It does not wait for ever on a pipe that some
// escaped descendant holds open.
func (c *child) Read(p []byte) (int, error) {
	select {
	case <-c.exited:
		_ = c.stdout.SetReadDeadline(time.Now().Add(outputWait))
	default:
	}
	return c.stdout.Read(p)
}

func (c *child) send(f frame, _ []*request) error {
	err := c.in.write(f.raw)
	if err == nil {
		return nil
	}
	c.close()
	return &exitError{c.cmd.ProcessState}
}

// close ends the child as the protocol asks: end of input, then a request to
// terminate, then force. It returns when the child is gone.
func (c *child) close() {
	c.stop.Do(func() {
		_ = c.stdin.Close()
		if within(exitWait, c.exited) {
			return
		}
		c.family.terminate()
		if within(terminateWait, c.exited) {
			return
		}
		_ = c.cmd.Process.Kill()
		<-c.exited
	})
}

// within reports whether done was closed before d passed.
func within(d time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(d):
		return false
	}
}
