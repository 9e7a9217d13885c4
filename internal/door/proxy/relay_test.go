package proxy

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

func TestRelayIsTransparent(t *testing.T) {
	r := newRig(t).stdio()
	for _, line := range []string{
		`>{"jsonrpc":"2.0","id":0,"method":"server/discover"}`,
		`<{"jsonrpc":"2.0","id":0,"error":{"code":-32601,"message":"no"}}`,
		`>` + initialize(`{"roots":{}}`),
		`<{"result":` + welcome + `,"jsonrpc":"2.0","id":0}`,
		`>{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`>{ "id" : 9007199254740993, "method":"vendor/unknown", "extra":[1.0,1e2], "params":{"a":1,"A":2}, "jsonrpc":"2.0" }`,
		`>{"jsonrpc":"2.0","id":9007199254740992,"method":"resources/read","params":{"uri":"x:\/\/\u00e9"}}`,
		`<{"jsonrpc":"2.0","id":9007199254740993,"result":{"n":123456789012345678901234567890,"cut":"\ud83d"}}`,
		`<{"jsonrpc":"2.0","id":9007199254740992,"result":{"deep":` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + `}}`,
		`>{"jsonrpc":"2.0","id":"c","method":"tools/call","params":{"_meta":{"progressToken":7,"x/y":null},"arguments":{"n": 18446744073709551617},"name":"run"}}`,
		`<{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":7,"progress":0.50}}`,
		`<{"jsonrpc":"2.0","id":"c","method":"sampling/createMessage","params":{}}`,
		`>{"jsonrpc":"2.0","id":"c","result":{"model":"m"}}`,
		`>{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"c"}}`,
		`<{"jsonrpc":"2.0","id":"c","result":{"content":[],"structuredContent":{"n":18446744073709551617}}}`,
		`>{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"p2","_meta":{"client":true}}}`,
		`<{"jsonrpc":"2.0","id":1,"result":{ "nextCursor":"p3", "tools":[ ` + runTool + ` ] }}`,
		`>[{"jsonrpc":"2.0","id":2,"method":"ping"}, {"jsonrpc":"2.0","id":3,"method":"prompts/list"}]`,
		`<[{"jsonrpc":"2.0","id":3,"result":{"prompts":[]}}, {"jsonrpc":"2.0","id":2,"result":{}}]`,
		`<{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"what?"}}`,
		`>{"jsonrpc":"2.0","id":9007199254740995,"method":"ping"}`,
		`<{"jsonrpc":"2.0","id":9007199254740996,"result":{}}`,
		`>{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"run"}}`,
		`<{"jsonrpc":"2.0","id":4,"result":{"content":[{"type":"text","text":"` + strings.Repeat("x", 17<<20) + `"}]}}`,
	} {
		from, to := r.client, r.server
		if line[0] == '<' {
			from, to = to, from
		}
		from.say(line[1:])
		to.hearExactly(line[1:])
	}
	if log := r.log.String(); log != "" {
		t.Errorf("logged %s", log)
	}
}

func TestMessagesKeepTheirOrder(t *testing.T) {
	r := newRig(t).stdio()
	var lines []string
	for i := range 50 {
		lines = append(lines, call(i, "run", "step"), fmt.Sprintf(`{"jsonrpc":"2.0","method":"note","params":{"n":%d}}`, i))
	}
	r.client.say("\ufeff" + strings.Join(lines, "\r\n\r\n"))
	for _, line := range lines {
		r.server.hearExactly(line)
	}
}

var ambiguous = map[string]string{
	`{"jsonrpc":"2.0","id":1,"method":"ping","method":"tools/call","params":{"name":"never"}}`:                            "duplicate key",
	`{"jsonrpc":"2.0","id":1,"method":"ping","\u006dethod":"tools/call","params":{"name":"never"}}`:                       "duplicate key",
	`{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call","params":{"name":"never"}}`:                            "two spellings",
	`{"jsonrpc":"2.0","id":1,"METHOD":"tools/call","params":{"name":"never"}}`:                                            "could be read as",
	`{"jsonrpc":"2.0","id":1,"method\u0000":"tools/call","method":"ping","params":{"name":"never"}}`:                      "could be read as",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run"},"paramſ":{"name":"never"}}`:                    "two spellings",
	`{"jsonrpc":"2.0","id":1,"method":"Tools/Call","params":{"name":"never"}}`:                                            "could be read as tools/call",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call\u0000x","params":{"name":"never"}}`:                                     "could be read as tools/call",
	`{"jsonrpc":"2.0","id":1,"method":["tools/call"],"params":{"name":"never"}}`:                                          "must be a name",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","result":{},"params":{"name":"never"}}`:                                "cannot come with",
	`{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"never"}}`:                                         "string or a number",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":["never",{}]}`:                                                "not a JSON object",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run","Name":"never"}}`:                               "two spellings",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"never\u0000"}}`:                                      "tool's name",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run","Arguments":{"job":"risky"}}}`:                  "could be read as",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run","arguments":"{\"job\":\"risky\"}"}}`:            "not a JSON object",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run","arguments":{"job":"a","JOB":"risky"}}}`:        "two spellings",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run","arguments":{"o":{"k":1,"k":2}}}}`:              "duplicate key",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run","arguments":{"job":"ri\ud800sky"}}}`:            "surrogate",
	`[{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"never"}}]`: "batch",
	`[[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"never"}}]]`:                                        "not a JSON object",
	`{"jsonrpc":"2.0","id":1,"method":"ping"}{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"never"}}`:    "-32700",
	`{"jsonrpc":"2.0","id":1,"method":"tools/call",`:                                                                      "-32700",
	`[]`: "empty",
	`{}`: "no \\\"method\\\"",
}

func TestAmbiguousMessagesAreRefused(t *testing.T) {
	r := newRig(t).stdio()
	for line, why := range ambiguous {
		r.client.say(line)
		r.client.hear(`"error"`, why)
	}
	r.client.say(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"run"}}`)
	r.quiet()
	contains(t, r.log.String(), "cannot be a notification")

	// A server that ends lines at CR would find a call on a line of its own.
	r.client.say(`{"jsonrpc":"2.0","method":"note","params":` + "\r" + call(1, "never", "") + "\r}")
	r.server.hearExactly(`{"jsonrpc":"2.0","method":"note","params": ` + call(1, "never", "") + " }")

	r.client.say(call(5, "run", "a"))
	r.server.hear(`"id":5`)
	r.client.say(call(5, "run", "b"))
	r.client.hear("still open")

	r.server.say(`{"jsonrpc":"2.0","id":8,"method":"roots/list"}`)
	r.client.hear("roots/list")
	r.client.say(`{"jsonrpc":"2.0","id":8,"result":{"a":1,"a":2}}`)
	r.server.hear(`"id":8`, "answer was refused")
}

// FuzzScreen asks encoding/json, which ignores case and takes the last of two
// keys, whether it finds the same call in whatever screen lets through.
func FuzzScreen(f *testing.F) {
	for line := range ambiguous {
		f.Add([]byte(line))
	}
	f.Add([]byte(call(1, "run", "a")))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = trim(data)
		frame, refusal := screen(data)
		if refusal != nil {
			if response := refusal.response(data); response != nil && !json.Valid(response) {
				t.Fatalf("the refusal is not JSON: %s", response)
			}
			return
		}
		for _, m := range frame.messages {
			var other struct {
				Method string
				Params struct {
					Name      string
					Arguments json.RawMessage
				}
			}
			_ = json.Unmarshal(m.raw, &other)
			if other.Method != m.method || m.method == methodCall &&
				(frame.batch || m.id == nil || other.Params.Name != canon.Text(m.param("name")) || string(other.Params.Arguments) != string(m.param("arguments"))) {
				t.Fatalf("read in two ways: %s", data)
			}
		}
	})
}

func TestOversizedMessages(t *testing.T) {
	r := newRig(t).stdio()
	r.client.say(`{"method":"ping","params":{"pad":"` + strings.Repeat("x", maxClientMessage) + `"},"jsonrpc":"2.0","id":7}`)
	r.client.hear(`"id":7`, "64 MiB")
	r.quiet()

	lines := bufio.NewReaderSize(strings.NewReader(strings.Repeat("a", 49)+"\n"+strings.Repeat("b", 51)), 16)
	if line, err := readLine(lines, 50); err != nil || len(line) != 50 {
		t.Errorf("at the limit: %q, %v", line, err)
	}
	if _, err := readLine(lines, 50); !isTooLong(err) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestServerThatDies(t *testing.T) {
	r := newRig(t).stdio()
	r.client.say(call(1, "run", "a"))
	r.server.hear("tools/call")
	r.server.w.Close()
	r.client.hear(`"id":1`, `"error"`, "exit status 7", "may have run")
	r.client.say(call(2, "run", "a"))
	r.client.hear(`"id":2`, "exit status 7")
	r.client.w.Close()
	if err := <-r.served; err == nil {
		t.Error("the proxy reported no failure")
	}
	contains(t, r.log.String(), "the server's last words")
	must(t, r.config.Gate.Ready(t.Context()))
	r.records(ledger.DecisionAssessed, "ALLOW")
	r.records(ledger.OutcomeRecorded, "")
}

func TestServerThatHangs(t *testing.T) {
	r := newRig(t)
	r.config.Timeout = time.Second
	r.stdio().client.say(`{"jsonrpc":"2.0","id":1,"method":"resources/read"}`)
	request := r.server.hear()
	r.client.hear(`"id":1`, "did not answer resources/read within 1s")
	r.server.hear(methodCancelled, `"requestId":1`)
	r.server.answer(request, "{}")
	r.quiet()
}

func TestAnUnansweredQuestionDoesNotLiftTheTimeout(t *testing.T) {
	r := newRig(t)
	r.config.Timeout, r.answerWait = time.Second, 2*time.Second
	r.stdio().server.say(`{"jsonrpc":"2.0","id":"roots","method":"roots/list"}`)
	r.client.hear("roots/list")
	r.client.say(`{"jsonrpc":"2.0","id":1,"method":"resources/read"}`)
	r.client.hear(`"id":1`, "did not answer resources/read")
}

func TestServerThatPrintsJunk(t *testing.T) {
	t.Run("instead of an answer", func(t *testing.T) {
		r := newRig(t)
		r.config.Timeout = time.Second
		r.stdio().client.say(`{"jsonrpc":"2.0","id":1,"method":"resources/read"}`)
		r.server.hear()
		r.server.say("Traceback \x1b[2J")
		r.client.hear(`"id":1`, "Traceback", "not an MCP message")
		if strings.Contains(r.log.String(), "\x1b") {
			t.Error("the log holds a raw escape")
		}
	})
	t.Run("before a slow answer", func(t *testing.T) {
		r := newRig(t)
		r.config.Timeout = 200 * time.Millisecond
		r.stdio().client.say(`{"jsonrpc":"2.0","id":1,"method":"tasks/result"}`) // has no timeout of its own
		request := r.server.hear()
		r.server.say("working...")
		time.Sleep(3 * r.config.Timeout)
		r.server.answer(request, "{}")
		r.client.hear(`"id":1`, `"result"`)
	})
	t.Run("a broken answer", func(t *testing.T) {
		r := newRig(t).stdio()
		for _, broken := range []string{`"result":{"n":NaN}}`, `"result":{},"result":{}}`, `"result":{},"\ud800":0,"result":{}}`} {
			r.client.say(call(1, "run", "a"))
			r.server.hear()
			r.server.say(`{"jsonrpc":"2.0","id":1,` + broken)
			r.client.hear(`"id":1`, "not an MCP message")
		}
	})
	t.Run("a banner", func(t *testing.T) {
		r := newRig(t).stdio()
		r.server.say("Listening on stdio\n\n{\"level\":\"info\"}")
		r.handshake("{}").quiet()
		contains(t, r.log.String(), "Listening on stdio")
	})
}

func TestAnswersOutliveTheClientsInput(t *testing.T) {
	r := newRig(t).stdio()
	r.client.say(call(1, "run", "a"))
	r.client.w.Close()
	r.server.answer(r.server.hear("tools/call"), "{}")
	r.client.hear(`"id":1`, `"result"`)
	must(t, <-r.served)
}

func TestDefaultName(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem@1.2 /home/dev":       "server-filesystem",
		"npx @playwright/mcp@latest":                                         "playwright",
		"/usr/bin/node /opt/notes/dist/index.js":                             "notes",
		"python3.12 -m mcp_server_git":                                       "mcp_server_git",
		"uvx --from git+https://example.com/x mcp-server-sqlite --db x.db":   "mcp-server-sqlite",
		"docker run -i --rm -e TOKEN ghcr.io/github/github-mcp-server:0.4.0": "github-mcp-server",
		`cmd /c C:\tools\db.exe`:                                             "db",
		"node server.js":                                                     "server",
	} {
		if got := DefaultName(strings.Fields(command)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
		if got := RunsElsewhere(strings.Fields(command)); got != strings.HasPrefix(command, "docker") {
			t.Errorf("%s: elsewhere is %v", command, got)
		}
	}
}
