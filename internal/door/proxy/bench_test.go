//go:build unix

package proxy

import (
	"bufio"
	"bytes"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/interlock/interlock/internal/text/canon"
)

const (
	largeResult = 50 << 20
	usualCall   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"query","arguments":{"sql":"SELECT name FROM users WHERE id = 7"}}}`
)

func init() {
	// instant answers every request at once, so that all the time measured is the proxy's.
	helpers["instant"] = func([]string) {
		in, out := bufio.NewScanner(os.Stdin), newLineWriter(os.Stdout)
		for in.Scan() {
			_ = out.write(instantAnswer(in.Bytes()))
		}
	}
	// relay copies bytes both ways, and reads none of them.
	helpers["relay"] = func(args []string) {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Stdin, cmd.Stdout = struct{ io.Reader }{os.Stdin}, struct{ io.Writer }{os.Stdout}
		_ = cmd.Run()
	}
}

func instantAnswer(request []byte) []byte {
	result := `{"content":[{"type":"text","text":"done"}]}`
	if bytes.Contains(request, []byte(methodList)) {
		result = `{"tools":[{"name":"query","inputSchema":{"type":"object"}}]}`
	} else if bytes.Contains(request, []byte(`"large"`)) {
		result = strings.Replace(result, "done", strings.Repeat("x", largeResult), 1)
	}
	return resultResponse(canon.Member(request, "id"), []byte(result))
}

// newDefaultRig is a rig under the built-in policy alone.
func newDefaultRig(b *testing.B) *rig {
	r := newRig(b)
	must(b, os.Remove(filepath.Join(r.project.Data, "policy.yaml")))
	return r
}

// BenchmarkLatency times one allowed call made directly, through a bare relay and
// through the proxy, and one bare durable commit, in alternating bursts. The
// ratio is the time that the proxy adds over what the relay adds plus the commit.
func BenchmarkLatency(b *testing.B) {
	r := newDefaultRig(b)
	caller := func(cmd *exec.Cmd) func() {
		p := spawn(b, cmd)
		return func() {
			p.say(usualCall)
			if reply := <-p.lines; !strings.Contains(reply, "done") {
				b.Fatalf("got %s\n%s", reply, r.log.String())
			}
		}
	}
	db, err := sql.Open("sqlite", filepath.Join(r.project.Home, "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	must(b, err)
	defer db.Close()
	_, err = db.Exec("CREATE TABLE log (body TEXT)")
	must(b, err)
	insert, err := db.Prepare("INSERT INTO log VALUES (?)")
	must(b, err)
	server, relay := helper("instant"), helper("relay", helper("instant")...)
	paths := []func(){
		caller(r.project.Command(server[0], server[1:]...)),
		caller(r.project.Command(relay[0], relay[1:]...)),
		caller(r.binary(append([]string{"proxy", "--name", "db", "--"}, server...)...)),
		func() { _, err := insert.Exec(usualCall); must(b, err) },
	}
	const burst = 50
	samples := make([][]time.Duration, len(paths))
	for b.Loop() {
		for i, path := range paths {
			for range burst {
				start := time.Now()
				path()
				samples[i] = append(samples[i], time.Since(start))
			}
		}
	}
	var median [4]float64
	for i, name := range []string{"direct", "relay", "proxy", "commit"} {
		slices.Sort(samples[i])
		median[i] = samples[i][len(samples[i])/2].Seconds() * 1e6
		b.ReportMetric(median[i], name+"-µs")
	}
	b.ReportMetric((median[2]-median[0])/(median[1]-median[0]+median[3]), "added/floor")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkLargeResult passes four 50 MiB results in a row, and reports the
// proxy's peak memory as a multiple of one.
func BenchmarkLargeResult(b *testing.B) {
	remote := func(contentType, format string) func(*rig) []string {
		return func(r *rig) []string {
			return []string{"--url", r.upstream(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				body, _ := io.ReadAll(req.Body)
				w.Header().Set("Content-Type", contentType)
				fmt.Fprintf(w, format, instantAnswer(body))
			})).URL}
		}
	}
	child := func(*rig) []string { return append([]string{"--"}, helper("instant")...) }
	for _, c := range []struct {
		name     string
		server   func(*rig) []string
		overHTTP bool
	}{
		{"stdio-to-stdio", child, false},
		{"stdio-to-json", remote("application/json", "%s"), false},
		{"stdio-to-events", remote("text/event-stream", "data: %s\n\n"), false},
		{"http-to-stdio", child, true},
	} {
		b.Run(c.name, func(b *testing.B) {
			peak := 0
			for b.Loop() {
				r, args := newDefaultRig(b), []string{"proxy"}
				if c.overHTTP {
					args = append(args, "--http", "0")
				}
				cmd := r.binary(append(args, c.server(r)...)...)
				client := spawn(b, cmd)
				for id := range 4 {
					if c.overHTTP {
						client = r.post(r.listening(), call(id, "large", ""))
						client.hear("200")
					} else {
						client.say(call(id, "large", ""))
					}
					if got := len(client.hear()); got < largeResult {
						b.Fatalf("only %d bytes arrived", got)
					}
				}
				status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
				if err != nil {
					b.Skip("peak memory is read from /proc")
				}
				kib, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
				peak = max(peak, kib<<10)
			}
			b.ReportMetric(float64(peak)/largeResult, "peak/size")
		})
	}
}

// BenchmarkCallers compares the decisions a second of 64 concurrent HTTP callers
// with those of one. Any error fails it.
func BenchmarkCallers(b *testing.B) {
	for _, c := range []struct {
		name, call, want string
		args             []string
	}{
		{"serve", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"assess","arguments":{"action":{"kind":"shell","command":"go test ./..."}}}}`,
			`"ALLOW"`, []string{"serve", "--http", "0"}},
		{"proxy", usualCall, "done", append([]string{"proxy", "--name", "db", "--http", "0", "--"}, helper("instant")...)},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newDefaultRig(b)
			spawn(b, r.binary(c.args...))
			address, body := r.listening(), stateless(c.call, "{}")
			m, _ := parseMessage([]byte(body))
			header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, headerVersion: {statelessVersion}}
			setMirrors(header, messageMirrors(m))
			client := newHTTPClient()
			decide := func() error {
				req, _ := http.NewRequest(http.MethodPost, address, strings.NewReader(body))
				req.Header = header
				resp, err := client.Do(req)
				if err != nil {
					return err
				}
				defer resp.Body.Close()
				if reply, _ := io.ReadAll(resp.Body); !bytes.Contains(reply, []byte(c.want)) {
					return fmt.Errorf("%s: %.200s", resp.Status, reply)
				}
				return nil
			}
			const calls = 1000
			run := func(callers int) time.Duration {
				var made atomic.Int64
				var wg sync.WaitGroup
				start := time.Now()
				for range callers {
					wg.Go(func() {
						for made.Add(1) <= calls && !b.Failed() {
							if err := decide(); err != nil {
								b.Error(err)
							}
						}
					})
				}
				wg.Wait()
				return time.Since(start)
			}
			run(64)
			var one, many time.Duration
			for b.Loop() {
				one, many = one+run(1), many+run(64)
			}
			b.ReportMetric(float64(b.N*calls)/one.Seconds(), "one/s")
			b.ReportMetric(float64(b.N*calls)/many.Seconds(), "64/s")
			b.ReportMetric(one.Seconds()/many.Seconds(), "64/one")
			b.ReportMetric(0, "ns/op")
		})
	}
}
