package engine

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// A credential shorter than this, such as "test" for a local server, also
// occurs by chance inside words, such as "jev-latest".
const distinctiveLength = 8

// scrub removes credentials from text that a server wrote: some echo what they refuse.
func (c *client) scrub(text string) string {
	var patterns []string
	for _, secret := range c.credentials() {
		for _, form := range []string{secret, strings.ReplaceAll(secret, "/", `\/`), url.QueryEscape(secret)} {
			pattern := regexp.QuoteMeta(strings.ToValidUTF8(form, "\ufffd"))
			if len(secret) < distinctiveLength {
				pattern = wordEdge(form[0]) + pattern + wordEdge(form[len(form)-1])
			}
			patterns = append(patterns, pattern)
		}
	}
	if patterns == nil {
		return text
	}
	return regexp.MustCompile(strings.Join(patterns, "|")).ReplaceAllLiteralString(text, "[key]")
}

// wordEdge keeps a pattern that starts or ends with c from matching inside a word.
func wordEdge(c byte) string {
	if syntax.IsWordChar(rune(c)) {
		return `\b`
	}
	return ""
}

// credentials lists the key and whatever in the URL may be one, longest first.
func (c *client) credentials() []string {
	all := []string{c.key}
	if user := c.url.User; user != nil {
		password, _ := user.Password()
		all = append(all, cmp.Or(password, user.Username()), base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	for _, values := range c.url.Query() {
		all = append(all, slices.DeleteFunc(values, func(v string) bool { return len(v) < distinctiveLength })...)
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.DeleteFunc(all, func(secret string) bool { return secret == "" })
}

// public is a URL without the parts that can hold credentials.
func public(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
