package mcp_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"
	_ "modernc.org/sqlite"

	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	"github.com/interlock/interlock/internal/testkit"
)

// With this variable set, the test binary is a server with one empty tool.
const emptyServer = "INTERLOCK_TEST_EMPTY_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(emptyServer) == "" {
		m.Run()
		return
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "empty"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "empty"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{}, nil, nil
	})
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		os.Exit(1)
	}
}

// caller returns a function that makes one call, which must succeed.
func caller(b *testing.B, s *mcp.ClientSession, name, arguments string) func() error {
	return func() error {
		result, err := s.CallTool(b.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		if err == nil && result.IsError {
			err = fmt.Errorf("%s: %+v", name, result.Content[0])
		}
		return err
	}
}

// bareCommit returns a function that makes one durable commit of one small row.
func bareCommit(b *testing.B) func() error {
	db, err := sql.Open("sqlite", "file:"+filepath.Join(b.TempDir(), "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err == nil {
		b.Cleanup(func() { db.Close() })
		_, err = db.Exec("CREATE TABLE t (n INTEGER PRIMARY KEY, body TEXT)")
	}
	if err != nil {
		b.Fatal(err)
	}
	return func() error {
		_, err := db.Exec("INSERT INTO t (body) VALUES ('x')")
		return err
	}
}

func timed(b *testing.B, do func() error) time.Duration {
	start := time.Now()
	if err := do(); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

func median(samples []time.Duration) float64 {
	slices.Sort(samples)
	return float64(samples[len(samples)/2])
}

var plainAction = "{" + shell("go test ./...") + "}"

// BenchmarkAssessOverStdio takes turns between assess, an empty tool on the same
// SDK and a bare durable commit, and compares their medians.
func BenchmarkAssessOverStdio(b *testing.B) {
	_, ours := serve(b)
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), emptyServer+"=1")
	steps := []func() error{
		caller(b, ours, "assess", plainAction),
		caller(b, tooltest.Client{}.Connect(b, &mcp.CommandTransport{Command: cmd}), "empty", "{}"),
		bareCommit(b),
	}
	samples := make([][]time.Duration, len(steps))
	for b.Loop() {
		for i, step := range steps {
			samples[i] = append(samples[i], timed(b, step))
		}
	}
	assess, empty, commit := median(samples[0]), median(samples[1]), median(samples[2])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(assess/1e3, "assess-µs")
	b.ReportMetric(empty/1e3, "empty-µs")
	b.ReportMetric(commit/1e3, "commit-µs")
	b.ReportMetric(assess/(empty+commit), "ratio")
}

// BenchmarkAssessOverHTTP compares the decisions a second of 64 callers with those of one.
func BenchmarkAssessOverHTTP(b *testing.B) {
	const callers, round = 64, 1280
	url := listen(b, testkit.NewProject(b))
	var calls []func() error
	for range callers {
		own := &http.Client{Transport: new(http.Transport)}
		b.Cleanup(own.CloseIdleConnections)
		calls = append(calls, caller(b, tooltest.Client{}.Connect(b, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: own}), "assess", plainAction))
	}
	share := func(calls []func() error) time.Duration {
		return timed(b, func() error {
			var group errgroup.Group
			for _, call := range calls {
				group.Go(func() (err error) {
					for i := 0; i < round/len(calls) && err == nil; i++ {
						err = call()
					}
					return err
				})
			}
			return group.Wait()
		})
	}
	var one, many []time.Duration
	for b.Loop() {
		one, many = append(one, share(calls[:1])), append(many, share(calls))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(round*1e9/median(one), "one-caller/s")
	b.ReportMetric(round*1e9/median(many), "64-callers/s")
	b.ReportMetric(median(one)/median(many), "ratio")
}

// residentMiB reads a process's memory from /proc, so it needs Linux.
func residentMiB(b *testing.B, cmd *exec.Cmd) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	match := regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		b.Skipf("cannot read the server's memory: %v", err)
	}
	kib, _ := strconv.ParseFloat(string(match[1]), 64)
	return kib / 1024
}

// BenchmarkServeStart times a new server up to its list of tools, with 119 skills on disk.
func BenchmarkServeStart(b *testing.B) {
	p := testkit.NewProject(b)
	for i := range 119 {
		p.Write(fmt.Sprintf(".claude/skills/s%d/SKILL.md", i), fmt.Sprintf("---\nname: s%d\ndescription: Skill %[1]d\n---\n%s", i, strings.Repeat("A step.\n", 200)))
	}
	binary := testkit.Binary(b)
	var samples []time.Duration
	var tools []*mcp.Tool
	var memory float64
	for b.Loop() {
		cmd, start := p.Command(binary, "serve"), time.Now()
		s := tooltest.Client{}.Connect(b, &mcp.CommandTransport{Command: cmd})
		tools = listTools(b, s)
		samples, memory = append(samples, time.Since(start)), max(memory, residentMiB(b, cmd))
		s.Close()
	}
	whole, _ := json.Marshal(tools)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(samples)/1e6, "start-ms")
	b.ReportMetric(memory, "MiB")
	b.ReportMetric(float64(len(tools)), "tools")
	b.ReportMetric(float64(contextBytes(tools)), "context-bytes")
	b.ReportMetric(float64(len(whole)), "list-bytes")
}

// BenchmarkServeMemory reads one server's memory on the way to 100,000 calls,
// each with a different action. Run it once: -benchtime 1x.
func BenchmarkServeMemory(b *testing.B) {
	for b.Loop() {
		cmd := testkit.NewProject(b).Command(testkit.Binary(b), "serve")
		s := tooltest.Client{}.Connect(b, &mcp.CommandTransport{Command: cmd})
		for i := 1; i <= 100_000; i++ {
			timed(b, caller(b, s, "assess", "{"+shell("echo "+strconv.Itoa(i))+"}"))
			if i == 1000 || i == 10_000 || i%50_000 == 0 {
				b.ReportMetric(residentMiB(b, cmd), fmt.Sprintf("MiB@%dk", i/1000))
			}
		}
	}
}
