package proxy

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/canon"
)

// Stateless MCP mirrors parts of each request in HTTP headers, for routers. The
// proxy checks a client's against the body and writes the server's from the
// body, so no header can name another call than the one that was assessed.
const (
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"
	headerMethod  = "Mcp-Method"
	headerName    = "Mcp-Name"
	headerParam   = "Mcp-Param-"

	encodedPrefix, encodedSuffix = "=?base64?", "?="
)

// A mirror is a header that repeats a value from the body.
type mirror struct {
	header, value string
	absent        bool // the body has no such value, so there must be no header
}

func messageMirrors(m *message) []mirror {
	mirrors := []mirror{{header: headerMethod, value: m.method}}
	switch m.method {
	case methodCall, "prompts/get":
		mirrors = append(mirrors, mirror{header: headerName, value: canon.Text(m.param("name"))})
	case "resources/read":
		mirrors = append(mirrors, mirror{header: headerName, value: canon.Text(m.param("uri"))})
	case "tasks/get", "tasks/update", "tasks/cancel":
		mirrors = append(mirrors, mirror{header: headerName, value: canon.Text(m.param("taskId"))})
	}
	return mirrors
}

// A headerParameter is an argument that its tool's schema marks with x-mcp-header.
type headerParameter struct {
	header string
	path   []string
}

func headerParameters(schema json.RawMessage, path []string) (found []headerParameter) {
	if len(path) > canon.MaxDepth {
		return nil
	}
	for name, property := range canon.Members(canon.Member(schema, "properties")) {
		path := append(slices.Clip(path), name)
		if header := canon.Text(property, "x-mcp-header"); header != "" {
			found = append(found, headerParameter{headerParam + header, path})
		}
		found = append(found, headerParameters(property, path)...)
	}
	return found
}

func argumentMirrors(r *request) (mirrors []mirror) {
	if r == nil {
		return nil
	}
	for _, p := range headerParameters(canon.Member(r.definition, "inputSchema"), nil) {
		switch value := canon.Member(r.param("arguments"), p.path...); {
		case canon.Absent(value):
			mirrors = append(mirrors, mirror{header: p.header, absent: true})
		case value[0] == '"':
			mirrors = append(mirrors, mirror{header: p.header, value: canon.Text(value)})
		default:
			mirrors = append(mirrors, mirror{header: p.header, value: idKey(value)})
		}
	}
	return mirrors
}

func setMirrors(h http.Header, mirrors []mirror) {
	for _, m := range mirrors {
		if m.absent {
			continue
		}
		unsafe := strings.ContainsFunc(m.value, func(r rune) bool { return r < ' ' || r > '~' })
		if unsafe || strings.TrimSpace(m.value) != m.value || strings.HasPrefix(m.value, encodedPrefix) {
			m.value = encodedPrefix + base64.StdEncoding.EncodeToString([]byte(m.value)) + encodedSuffix
		}
		h.Set(m.header, m.value)
	}
}

func checkMirrors(h http.Header, mirrors []mirror) *refusal {
	for _, m := range mirrors {
		values := h.Values(m.header)
		if m.absent && len(values) == 0 {
			continue
		}
		if m.absent || len(values) != 1 || !headerSays(values[0], m.value) {
			return &refusal{codeHeaderMismatch, fmt.Sprintf("the %s header is missing or does not match the body", m.header)}
		}
	}
	return nil
}

func headerSays(header, want string) bool {
	if rest, ok := strings.CutPrefix(header, encodedPrefix); ok {
		if encoded, ok := strings.CutSuffix(rest, encodedSuffix); ok {
			decoded, err := base64.StdEncoding.DecodeString(encoded)
			return err == nil && string(decoded) == want
		}
	}
	return header == want
}

// checkHeaders refuses a request whose headers disagree with its body.
func checkHeaders(h http.Header, m *message) *refusal {
	declared, inBody := h.Get(headerVersion), canon.Text(m.meta(metaVersion))
	unknownVersion := declared < statelessVersion && !slices.Contains([]string{"", "2024-11-05", "2025-03-26", "2025-06-18", primingVersion}, declared)
	switch {
	case unknownVersion && inBody == "":
		return &refusal{codeInvalidRequest, fmt.Sprintf("there is no protocol version %.32q", declared)}
	case !m.isRequest() || declared < statelessVersion && inBody == "":
		return nil
	case inBody == "":
		return &refusal{codeInvalidParams, "_meta has no " + metaVersion}
	case inBody != declared:
		return &refusal{codeHeaderMismatch, "the " + headerVersion + " header is missing or does not match the body"}
	case declared < statelessVersion:
		return nil
	}
	return checkMirrors(h, messageMirrors(m))
}
