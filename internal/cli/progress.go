package cli

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// Work that is over within progressAfter shows no progress.
const (
	progressAfter = 500 * time.Millisecond
	progressEvery = 100 * time.Millisecond
)

// withProgress calls work. If that takes a while, a line on a terminal says what is going on and,
// once work has called count, how far it is.
func withProgress(doing string, work func(count func(done, all int))) {
	var done, all atomic.Int64
	finished, cleared := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(cleared)
		if !term.IsTerminal(int(os.Stderr.Fd())) {
			return
		}
		start, width := time.Now(), 0
		for wait := progressAfter; ; wait = progressEvery {
			select {
			case <-finished:
				if width > 0 {
					fmt.Fprintf(os.Stderr, "\r%*s\r", width, "")
				}
				return
			case <-time.After(wait):
			}
			line := fmt.Sprintf("%s: %ds", doing, int(time.Since(start).Seconds())+1)
			if all.Load() > 0 {
				line = fmt.Sprintf("%s: %d of %d", doing, done.Load(), all.Load())
			}
			width = max(width, len(line))
			fmt.Fprintf(os.Stderr, "\r%-*s", width, line)
		}
	}()
	defer func() {
		close(finished)
		<-cleared
	}()
	work(func(d, a int) {
		done.Store(int64(d))
		all.Store(int64(a))
	})
}

// looking is withProgress for reading the workspace.
func looking[T any](read func() (T, error)) (result T, err error) {
	withProgress("Looking at the workspace", func(func(int, int)) { result, err = read() })
	return result, err
}
