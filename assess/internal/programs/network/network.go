// Package network reads the programs that fetch from, and send to, other machines.
package network

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/pattern/loopback"
	"github.com/interlock/interlock/internal/pattern/wordlist"
	"github.com/interlock/interlock/policy"
)

const (
	curlValues = "-o -d -F -T -H -u -X -A -b -c -e -K -m -w -x -E -D -r --output --data --data-binary --data-raw --data-ascii " +
		"--data-urlencode --json --form --form-string --upload-file --header --user --request --user-agent --cookie --cookie-jar " +
		"--referer --config --max-time --write-out --proxy --cert --key --cacert --connect-timeout --retry --url --proto --oauth2-bearer"
	wgetValues = "-O -o -P -U -T -t -i --output-document --directory-prefix --post-file --post-data --body-file --body-data " +
		"--header --user --password --method --user-agent"
)

func parse(c command.Command) cmdline.Line {
	if c.Name == "wget" {
		return cmdline.Syntax{Values: wgetValues}.Parse(c.Params)
	}
	return cmdline.Syntax{Values: curlValues}.Parse(c.Params)
}

// Fetch reads curl and wget.
func Fetch(s *command.Script, c command.Command) shell.Word {
	line := parse(c)
	urls := c.Operands(line)
	var sent, saves []shell.Word
	for _, f := range line.Flags {
		value := c.Value(f)
		switch {
		case f.Name == "--url":
			urls = append(urls, value)
		case c.Name == "curl" && cmdline.Listed("-o --output", f.Name), c.Name == "wget" && cmdline.Listed("-O --output-document", f.Name):
			saves = append(saves, value)
		case c.Name == "curl" && f.Name == "-T", cmdline.Listed("--upload-file --post-file --body-file", f.Name):
			sent = append(sent, s.Read(c.Call, value, false))
		case cmdline.Listed("-u --user --password --oauth2-bearer -E --cert --key -b --cookie", f.Name), isAuthHeader(f),
			value.Variable && wordlist.LoginForms.Matches(f.Value):
			// Credentials, used as credentials.
		case f.Name != "--data-raw" && strings.ContainsAny(value.Text, "@<"):
			at := strings.IndexAny(value.Text, "@<")
			file := value.Slice(at + 1)
			if file.Text, _, _ = strings.Cut(file.Text, ";"); at == 0 || value.Text[at-1] == '=' || f.Name == "--data-urlencode" {
				sent = append(sent, s.Read(c.Call, file, false))
			}
			fallthrough
		default:
			sent = append(sent, value)
		}
	}
	body := shell.Unknown(shell.Taint{Fetched: true})
	for _, url := range urls {
		if !s.World.Spend(len(sent)) {
			break
		}
		if file, ok := strings.CutPrefix(url.Text, "file://"); ok {
			body = s.Read(c.Call, shell.Literal(file), false)
		} else if host := hostOf(url.Text); !staysHere(host) {
			s.Send(host, append(slices.Clip(sent), url)...)
			if method := changingMethod(c, line); method != "" {
				_, rest, _ := strings.Cut(url.Text, host) // nothing, if the host is spelled in capitals
				address, _, _ := strings.Cut(host+rest, "?")
				s.Emit(command.Effect{Kind: policy.Operate, Target: command.Clip(shell.Show(method + " " + address))})
			}
		}
		if len(saves) == 0 && (c.Name == "wget" && !line.Has("--spider") || c.Name == "curl" && line.Has("-O", "--remote-name")) {
			name, _, _ := strings.Cut(path.Base(url.Text), "?")
			if f, ok := line.Last("-P", "--directory-prefix"); ok && c.Name == "wget" {
				name = f.Value + "/" + name
			}
			if c.Name == "curl" {
				s.Overwrite(c.Call, shell.Literal(name), body)
			} else { // wget picks a new name if that one is taken
				s.Write(c.Call, shell.Literal(name), body)
			}
		}
	}
	for _, file := range saves {
		if file.Text != "-" {
			s.Overwrite(c.Call, file, body)
		}
	}
	return body
}

func isAuthHeader(f cmdline.Flag) bool {
	name, _, _ := strings.Cut(strings.ToLower(f.Value), ":")
	return (f.Name == "-H" || f.Name == "--header") &&
		slices.ContainsFunc(wordlist.CredentialHeaders, func(word string) bool { return strings.Contains(name, word) })
}

func hostOf(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	if end := strings.IndexAny(url, "/?#"); end >= 0 {
		url = url[:end]
	}
	return url[strings.LastIndexByte(url, '@')+1:]
}

// staysHere reports whether a URL's host, with or without a port, is this machine.
func staysHere(host string) bool {
	if at := strings.LastIndexByte(host, ':'); at >= 0 && !strings.HasSuffix(host, "]") {
		host = host[:at]
	}
	shortForm := strings.HasPrefix(host, "127.") && strings.Trim(host, "0123456789.") == "" // curl takes 127.1
	return loopback.Is(strings.Trim(host, "[]")) || shortForm || host == "0.0.0.0"
}
