// Package bounded reads input whose size someone else chooses.
package bounded

import (
	"fmt"
	"io"
	"os"
)

// A TooLargeError is an input that was not read to its end.
type TooLargeError struct {
	Name  string
	Limit int
}

func (e *TooLargeError) Error() string {
	if e.Limit < 1<<20 {
		return fmt.Sprintf("%s is larger than the limit of %d KiB", e.Name, e.Limit>>10)
	}
	return fmt.Sprintf("%s is larger than the limit of %d MiB", e.Name, e.Limit>>20)
}

// Read reads r to its end, or fails with a [*TooLargeError] that calls it name.
func Read(name string, r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, &TooLargeError{name, limit}
	}
	return data, err
}

// ReadFile is [Read] for a regular file. It never waits on a pipe or a device.
func ReadFile(path string, limit int) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(path, f, limit)
}
