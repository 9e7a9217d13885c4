package network

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// changingMethod returns the method of a request by curl or wget, or "" if it only reads.
func changingMethod(c command.Command, line cmdline.Line) string {
	method, body := "", ""
	for _, f := range line.Flags {
		switch {
		case c.Name == "curl" && cmdline.Listed("-G --get", f.Name):
			return ""
		case cmdline.Listed("--request --method", f.Name), c.Name == "curl" && f.Name == "-X":
			method = strings.ToUpper(f.Value)
		case c.Name == "curl" && cmdline.Listed("-d -F -T", f.Name), cmdline.AnyOf("--data*|--json|--form*|--upload-file|--post-*", f.Name):
			body += " " + f.Value
		}
	}
	if method == "" && body != "" {
		method = "POST"
	}
	// GraphQL and search servers are asked their questions by POST.
	isQuestion := strings.Contains(body, `"query"`) && !strings.Contains(body, "mutation")
	if cmdline.Listed("GET HEAD OPTIONS", method) || method == "POST" && isQuestion {
		return ""
	}
	return method
}

// IsLocal reports whether an address is on this machine. HTTPie writes :8000 for localhost:8000.
func IsLocal(address string) bool {
	host := hostOf(address)
	name, _, _ := strings.Cut(host, ":")
	return staysHere(host) || strings.HasPrefix(host, ":") || strings.HasSuffix(name, ".localhost") || name == "host.docker.internal"
}

// Where returns what a rule's unless sees of a request's destination: the word local-address,
// if all its addresses are on this machine. A header or a proxy that is does not count.
func Where(c command.Command) []string {
	var addresses []string
	switch c.Name {
	case "curl", "wget":
		line := parse(c)
		addresses = shell.Texts(append(c.Operands(line), c.Values(line, "--url")...))
		// The value of a flag that is not listed may be among them: --retry-delay 2.
		addresses = slices.DeleteFunc(addresses, func(a string) bool { return strings.Trim(a, "0123456789") == "" })
	case "http", "https", "xh", "xhs", "curlie", "invoke-restmethod", "invoke-webrequest", "irm", "iwr":
		isAddress := func(arg string) bool {
			return !cmdline.IsFlag(arg) && (strings.ContainsAny(arg, "./") || IsLocal(arg) || !shell.Known(arg) && !strings.Contains(arg, ":"))
		}
		if at := slices.IndexFunc(c.Params, isAddress); at >= 0 {
			addresses = c.Params[at : at+1]
		}
	}
	if len(addresses) == 0 || slices.ContainsFunc(addresses, func(a string) bool { return !IsLocal(a) }) {
		return nil
	}
	return []string{"local-address"}
}
