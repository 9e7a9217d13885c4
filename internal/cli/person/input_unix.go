//go:build unix

package person

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// inputWithin reports whether a read of standard input would not wait. It uses
// select because poll does not work on terminals on macOS.
func inputWithin(d time.Duration) bool {
	var set unix.FdSet
	set.Set(unix.Stdin)
	timeout := unix.NsecToTimeval(d.Nanoseconds())
	n, err := unix.Select(unix.Stdin+1, &set, nil, nil, &timeout)
	return n > 0 || err != nil && !errors.Is(err, unix.EINTR)
}

func discardInput() {
	for typed := make([]byte, 4096); inputWithin(0); {
		if _, err := os.Stdin.Read(typed); err != nil {
			return
		}
	}
}
