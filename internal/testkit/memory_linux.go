package testkit

import (
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// PeakMiB measures a program's peak resident memory. Linux counts in what the process that
// forked it held, so a small shell forks it, and leaves it for this process to collect.
func PeakMiB(b *testing.B, p *Project, argv []string, payload string) float64 {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		b.Fatal(err)
	}
	p.Write("../payload.json", payload)
	const script = `(sleep 0.2; exec "$@" <../payload.json) >/dev/null 2>&1 & echo $!`
	out, err := p.Command("sh", append([]string{"-c", script, "sh"}, argv...)...).Output()
	pid, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil || pid <= 0 {
		b.Fatalf("%v: %s", err, out)
	}
	var status unix.WaitStatus
	var usage unix.Rusage
	if _, err := unix.Wait4(pid, &status, 0, &usage); err != nil || status.ExitStatus() != 0 {
		b.Fatalf("%s: %v, status %d", argv[0], err, status.ExitStatus())
	}
	return float64(usage.Maxrss) / 1024
}
