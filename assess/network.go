package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/secret"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/policy"
)

// send judges handing data to another machine.
func (r *run) send(to string, data ...shell.Word) {
	e := Effect{Kind: policy.Send, Target: shell.Show(to)}
	for _, w := range data {
		if !r.spend(20 + len(w.Text)/4) {
			return
		}
		source := w.Secret
		if source == "" {
			source = certainSecret(w.Text)
		}
		if source != "" {
			e.mark(policy.Secret, true)
			e.what = source + " to " + e.Target
			break
		}
	}
	r.emit(e)
}

// certainSecret names the first key or token of a known format in text.
func certainSecret(text string) string {
	for _, f := range secret.Find(text) {
		if f.Certain {
			return "a secret (" + f.Kind + ")"
		}
	}
	return ""
}

const (
	curlValues = "-o -d -F -T -H -u -X -A -b -c -e -K -m -w -x -E -D -r --output --data --data-binary --data-raw --data-ascii " +
		"--data-urlencode --json --form --form-string --upload-file --header --user --request --user-agent --cookie --cookie-jar " +
		"--referer --config --max-time --write-out --proxy --cert --key --cacert --connect-timeout --retry --url --proto --oauth2-bearer"
	wgetValues = "-O -o -P -U -T -t -i --output-document --directory-prefix --post-file --post-data --body-file --body-data " +
		"--header --user --password --method --user-agent"
)

// fetch reads curl and wget.
func (s *script) fetch(c command) shell.Word {
	values := curlValues
	if c.name == "wget" {
		values = wgetValues
	}
	line := cmdline.Syntax{Values: values}.Parse(c.args)
	urls := c.operands(line)
	var sent, saves []shell.Word
	for _, f := range line.Flags {
		value := c.value(f)
		switch {
		case f.Name == "--url":
			urls = append(urls, value)
		case c.name == "curl" && cmdline.Listed("-o --output", f.Name), c.name == "wget" && cmdline.Listed("-O --output-document", f.Name):
			saves = append(saves, value)
		case c.name == "curl" && f.Name == "-T", cmdline.Listed("--upload-file --post-file --body-file", f.Name):
			sent = append(sent, s.read(c.Call, value, false))
		case cmdline.Listed("-u --user --password --oauth2-bearer -E --cert --key -b --cookie", f.Name), isAuthHeader(f),
			value.Variable && isLogin(f.Value):
			// Credentials, used as credentials.
		case f.Name != "--data-raw" && strings.ContainsAny(value.Text, "@<"):
			at := strings.IndexAny(value.Text, "@<")
			file := value.Slice(at + 1)
			if file.Text, _, _ = strings.Cut(file.Text, ";"); at == 0 || value.Text[at-1] == '=' || f.Name == "--data-urlencode" {
				sent = append(sent, s.read(c.Call, file, false))
			}
			fallthrough
		default:
			sent = append(sent, value)
		}
	}
	body := shell.Unknown(shell.Taint{Fetched: true})
	for _, url := range urls {
		if !s.spend(len(sent)) {
			break
		}
		if file, ok := strings.CutPrefix(url.Text, "file://"); ok {
			body = s.read(c.Call, shell.Literal(file), false)
		} else if host := hostOf(url.Text); !isLoopback(host) {
			s.send(host, append(slices.Clip(sent), url)...)
		}
		if len(saves) == 0 && (c.name == "wget" && !line.Has("--spider") || c.name == "curl" && line.Has("-O", "--remote-name")) {
			name, _, _ := strings.Cut(path.Base(url.Text), "?")
			if f, ok := line.Last("-P", "--directory-prefix"); ok && c.name == "wget" {
				name = f.Value + "/" + name
			}
			if c.name == "curl" {
				s.overwrite(c.Call, shell.Literal(name), body)
			} else { // wget picks a new name if that one is taken
				s.write(c.Call, shell.Literal(name), body)
			}
		}
	}
	for _, file := range saves {
		if file.Text != "-" {
			s.overwrite(c.Call, file, body)
		}
	}
	return body
}

func isAuthHeader(f cmdline.Flag) bool {
	name, _, _ := strings.Cut(strings.ToLower(f.Value), ":")
	return (f.Name == "-H" || f.Name == "--header") &&
		slices.ContainsFunc([]string{"auth", "key", "token", "cookie"}, func(word string) bool { return strings.Contains(name, word) })
}

// isLogin recognises the fields of a form that logs in.
func isLogin(form string) bool {
	return cmdline.AnyOf(`password=*|*&password=*|client_secret=*|*&client_secret=*|*"password":*|*"client_secret":*`, form)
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

func isLoopback(host string) bool {
	if at := strings.LastIndexByte(host, ':'); at >= 0 && !strings.HasSuffix(host, "]") {
		host = host[:at]
	}
	return host == "localhost" || host == "[::1]" || host == "0.0.0.0" ||
		strings.HasPrefix(host, "127.") && strings.Trim(host, "0123456789.") == ""
}
