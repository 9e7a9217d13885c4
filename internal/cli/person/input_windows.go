package person

import (
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// inputWithin reports whether the console has an event. If that is not a key, the read waits for one.
func inputWithin(d time.Duration) bool {
	event, err := windows.WaitForSingleObject(windows.Handle(os.Stdin.Fd()), uint32(d.Milliseconds()))
	return err != nil || event == windows.WAIT_OBJECT_0
}

func discardInput() { _ = windows.FlushConsoleInputBuffer(windows.Handle(os.Stdin.Fd())) }
