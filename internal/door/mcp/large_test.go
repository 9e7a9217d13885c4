package mcp_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/advice/tool/tooltest"
	mcpdoor "github.com/interlock/interlock/internal/door/mcp"
	"github.com/interlock/interlock/internal/testkit"
)

func TestLargeCallsTakeTurns(t *testing.T) {
	var running, overlaps atomic.Int32
	slow := tool.New(tool.Spec{Name: "slow", Lenient: true}, func(context.Context, *tool.Call, struct{}) (struct{}, error) {
		overlaps.Add(running.Add(1) - 1)
		time.Sleep(150 * time.Millisecond)
		running.Add(-1)
		return struct{}{}, nil
	})
	server, err := mcpdoor.New(tool.Options{Gate: tooltest.Gate(t, gate.Options{})}, []tool.Tool{slow})
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(mcpdoor.Handler(server, false))
	defer web.Close()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() { _ = mcpdoor.ServeLines(t.Context(), server, serverIn, serverOut) }()

	for _, transport := range []mcp.Transport{&mcp.IOTransport{Reader: clientIn, Writer: clientOut}, &mcp.StreamableClientTransport{Endpoint: web.URL}} {
		s := tooltest.Client{}.Connect(t, transport)
		var calls sync.WaitGroup
		for range 3 {
			calls.Go(func() {
				params := &mcp.CallToolParams{Name: "slow", Arguments: map[string]string{"text": strings.Repeat("x ", 150<<10)}}
				if result, err := s.CallTool(t.Context(), params); err != nil || result.IsError {
					t.Errorf("%T: %v, %v", transport, result, err)
				}
			})
		}
		if calls.Wait(); overlaps.Swap(0) > 0 {
			t.Errorf("%T: large calls ran side by side", transport)
		}
	}
}

// BenchmarkTenLargeCalls reports the server's peak memory after ten 7 MB calls at once. It needs Linux.
func BenchmarkTenLargeCalls(b *testing.B) {
	action := fmt.Sprintf(`{"action":{"kind":"file","op":"write","path":"big.txt","content":"%s"}}`, strings.Repeat(`some text\n`, 640_000))
	for _, flags := range [][]string{{"serve"}, {"serve", "--http", "127.0.0.1:0"}} {
		b.Run(strings.Join(flags, " "), func(b *testing.B) {
			cmd := testkit.NewProject(b).Command(testkit.Binary(b), flags...)
			var transport mcp.Transport = &mcp.CommandTransport{Command: cmd}
			if len(flags) > 1 {
				stderr, _ := cmd.StderrPipe()
				if err := cmd.Start(); err != nil {
					b.Fatal(err)
				}
				defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
				line, _ := bufio.NewReader(stderr).ReadString('\n')
				transport = &mcp.StreamableClientTransport{Endpoint: regexp.MustCompile(`http://\S+`).FindString(line)}
			}
			assess := caller(b, tooltest.Client{}.Connect(b, transport), "assess", action)
			for b.Loop() {
				var calls sync.WaitGroup
				for range 10 {
					calls.Go(func() {
						if err := assess(); err != nil {
							b.Error(err)
						}
					})
				}
				calls.Wait()
			}
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
				kib, _ := strconv.ParseFloat(string(peak[1]), 64)
				b.ReportMetric(kib/1024, "peak-MiB")
			}
		})
	}
}
