package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime/debug"
	"sync"

	"github.com/interlock/interlock/internal/text/bounded"
)

// bufferSize is the capacity of a pipe on Linux.
const bufferSize = 64 << 10

const largeMessage = 8 << 20

func isTooLong(err error) bool { return errors.As(err, new(*bounded.TooLargeError)) }

// readLine returns the server's next line, with its ending, in memory of its
// own. A long line is gathered in pieces and joined once, which peaks at twice
// its size where growing one slice would take several times that.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := r.ReadSlice('\n')
		switch size += len(piece); {
		case size > limit:
			return nil, &bounded.TooLargeError{Name: "the line", Limit: limit}
		case size == 0:
			return nil, err
		case !errors.Is(err, bufio.ErrBufferFull):
			line := bytes.Join(append(pieces, piece), nil)
			reclaim(size >= largeMessage)
			return line, nil
		}
		reclaim(len(pieces) == largeMessage/r.Size())
		pieces = append(pieces, bytes.Clone(piece))
	}
}

// reclaim collects garbage around a large message. Left to itself the collector
// would let the copies of this one pile up on those of the last.
func reclaim(large bool) {
	if large {
		debug.FreeOSMemory()
	}
}

// A lineWriter writes whole lines from many goroutines.
type lineWriter struct {
	mu sync.Mutex
	w  *bufio.Writer
}

func newLineWriter(w io.Writer) *lineWriter {
	return &lineWriter{w: bufio.NewWriterSize(w, bufferSize)}
}

func (l *lineWriter) write(line []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = l.w.Write(line) // Flush reports any error.
	_ = l.w.WriteByte('\n')
	return l.w.Flush()
}

// readAll reads a whole message of at most limit bytes.
func readAll(r io.Reader, limit int) ([]byte, error) {
	data, err := bounded.Read("the message", r, limit)
	reclaim(len(data) >= largeMessage)
	return data, err
}
