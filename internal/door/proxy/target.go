package proxy

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/pattern/loopback"
)

// DefaultName makes a name for a server from its command line. The name that a
// server gives itself will not do: by changing it, it could shed its pins.
func DefaultName(command []string) string {
	launchers := strings.Fields("npx bunx pnpx uvx pipx npm pnpm yarn bun deno node tsx uv python py go java dotnet docker podman env cmd sh bash run exec dlx x tool /c")
	takesValue := strings.Fields("-e --env --env-file -v --volume --mount --name --network -u --user -w --directory --project --from --with --python")
	for i, word := range command {
		isOption := strings.HasPrefix(word, "-") || strings.Contains(word, "=") || word == "/c"
		isValue := i > 0 && slices.Contains(takesValue, command[i-1])
		if isOption || isValue {
			continue
		}
		if name := meaningfulPart(word); name != "" && !slices.Contains(launchers, strings.TrimRight(name, "0123456789.")) {
			return name
		}
	}
	return "server"
}

// meaningfulPart returns the last part of a path, package or image that says more than "the program".
func meaningfulPart(word string) string {
	generic := strings.Fields("index main __main__ server mcp app cli dist build src bin lib . ..")
	word, _, _ = strings.Cut(word, " ")
	for _, part := range slices.Backward(strings.FieldsFunc(word, func(r rune) bool { return r == '/' || r == '\\' })) {
		part, _, _ = strings.Cut(strings.TrimPrefix(part, "@"), "@")
		part, _, _ = strings.Cut(part, ":")
		if ext := path.Ext(part); slices.Contains(strings.Fields(".js .mjs .cjs .ts .py .jar .dll .exe .cmd .sh"), ext) {
			part = strings.TrimSuffix(part, ext)
		}
		if ValidName(part) && !slices.Contains(generic, part) {
			return part
		}
	}
	return ""
}

// ValidName reports whether name can stand for a server in "server/tool".
func ValidName(name string) bool {
	return name != "" && len(name) <= 128 && !strings.ContainsFunc(name, unicode.IsControl)
}

// RunsElsewhere reports whether a command starts its server in a container or
// on another machine, where this machine's files say nothing about its paths.
func RunsElsewhere(command []string) bool {
	program := meaningfulPart(command[0])
	return slices.Contains([]string{"docker", "podman", "nerdctl", "kubectl", "ssh", "wsl"}, program) || DefaultName(command) == "mcp-remote"
}

// Destination returns the origin of u, or "" if it is this machine.
func Destination(u *url.URL) string {
	if loopback.Is(u.Hostname()) {
		return ""
	}
	return u.Scheme + "://" + u.Host
}
