//go:build integration && linux

package hosts_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// A toolCall is what the mock model asks a host to do. The zero value ends the conversation.
type toolCall struct {
	namespace, name string
	args            map[string]any
	// freeform replaces args for Codex's patch tool.
	freeform string
}

// A turn is one request from the host, waiting for the model's next move.
type turn struct {
	// result is the outcome of the last call, and tools the definitions offered, both as JSON.
	result, tools string
	// request is all that the model was sent.
	request string
	next    chan toolCall
}

// A model speaks the four APIs that the hosts use, and lets a test make each move.
type model struct {
	turns chan turn
	done  chan struct{}
}

type modelRequest struct {
	Model    string
	Tools    []json.RawMessage
	Messages []struct {
		Role       string
		Content    json.RawMessage
		ToolCallID string `json:"tool_call_id"`
	}
	Input    []map[string]json.RawMessage
	Contents []struct {
		Parts []struct{ FunctionResponse json.RawMessage }
	}
}

// results lists the outcomes of the calls that this model made.
func (r modelRequest) results() []string {
	var results []string
	for _, m := range r.Messages {
		if strings.HasPrefix(m.ToolCallID, "call_mock") {
			results = append(results, string(m.Content))
		}
		var blocks []map[string]json.RawMessage
		_ = json.Unmarshal(m.Content, &blocks)
		for _, b := range blocks {
			if b["tool_use_id"] != nil {
				results = append(results, string(b["content"]))
			}
		}
	}
	for _, item := range r.Input {
		if item["output"] != nil {
			results = append(results, string(item["output"]))
		}
	}
	for _, c := range r.Contents {
		for _, p := range c.Parts {
			if p.FunctionResponse != nil {
				results = append(results, string(p.FunctionResponse))
			}
		}
	}
	return results
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req modelRequest
	body, _ := io.ReadAll(r.Body)
	if r.Method != http.MethodPost || strings.Contains(r.URL.Path, "count") || json.Unmarshal(body, &req) != nil {
		http.NotFound(w, r)
		return
	}
	var call toolCall
	results := req.results()
	if len(req.Tools) > 0 { // without tools it is a side request, for a title or the like
		t := turn{tools: encode(req.Tools), request: string(body), next: make(chan toolCall, 1)}
		if len(results) > 0 {
			t.result = results[len(results)-1]
		}
		select {
		case m.turns <- t:
			select {
			case call = <-t.next:
			case <-m.done:
			}
		case <-m.done:
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	id := fmt.Sprintf("call_mock%d", len(results))
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		replyMessages(w, req.Model, id, call)
	case strings.HasSuffix(path, "/responses"):
		replyResponses(w, id, call)
	case strings.HasSuffix(path, "/completions"):
		replyChat(w, id, call)
	default:
		replyGemini(w, call)
	}
}

type object = map[string]any

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func typedEvents(w io.Writer, events ...object) {
	for _, e := range events {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e["type"], encode(e))
	}
}

func replyMessages(w io.Writer, name, id string, c toolCall) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	if c.name != "" {
		block = object{"type": "tool_use", "id": id, "name": c.name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(c.args)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	typedEvents(w,
		object{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": name, "content": []any{}, "usage": usage}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})
}

func replyResponses(w io.Writer, id string, c toolCall) {
	item := object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []object{{"type": "output_text", "text": "done"}}}
	switch {
	case c.freeform != "":
		item = object{"type": "custom_tool_call", "call_id": id, "name": c.name, "input": c.freeform}
	case c.name != "":
		item = object{"type": "function_call", "call_id": id, "name": c.name, "arguments": encode(c.args)}
		if c.namespace != "" {
			item["namespace"] = c.namespace
		}
	}
	response := object{"id": "resp_" + id}
	typedEvents(w,
		object{"type": "response.created", "response": response},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": response})
}

func replyChat(w io.Writer, id string, c toolCall) {
	delta, finish := object{"role": "assistant", "content": "done"}, "stop"
	if c.name != "" {
		function := object{"name": c.name, "arguments": encode(c.args)}
		delta = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": id, "type": "function", "function": function}}}
		finish = "tool_calls"
	}
	for _, choice := range []object{{"index": 0, "delta": delta}, {"index": 0, "delta": object{}, "finish_reason": finish}} {
		fmt.Fprintf(w, "data: %s\n\n", encode(object{"id": id, "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": []object{choice}}))
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func replyGemini(w io.Writer, c toolCall) {
	part := object{"text": "done"}
	if c.name != "" {
		part = object{"functionCall": object{"name": c.name, "args": c.args}}
	}
	candidate := object{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}
	fmt.Fprintf(w, "data: %s\n\n", encode(object{"candidates": []object{candidate}}))
}
