package secret

import "strings"

// NameLooksSecret reports whether a variable, flag or argument called name
// would hold a secret: DB_PASSWORD and apiKey do, max_tokens and TOKEN_URL do not.
func NameLooksSecret(name string) bool {
	rest, last := lastWord(name)
	if is(last, "b64 base64 value prod production live") {
		rest, last = lastWord(rest)
	}
	if len(last) < len("key") {
		return false
	}
	_, before := lastWord(rest)
	switch {
	case hasSuffix(last, "token"):
		return !is(before, "page next prev continuation cursor sync pagination cancel cancellation progress max eos bos pad unk sep cls mask start end stop")
	case hasSuffix(last, "password"), hasSuffix(last, "passwd"), hasSuffix(last, "secret"), hasSuffix(last, "apikey"):
		return !is(before, "no has is use ask show")
	case is(last, "key"):
		return is(before, "api secret private access signing encryption master license auth account role admin deploy app ssh "+
			"service subscription session stripe openai anthropic aws jwt gpg")
	case is(last, "pass pwd pat auth"):
		return before != "" && !is(before, "no first second last single multi old use enable disable skip require with")
	case is(last, "base"):
		return hasSuffix(name, "secret_key_base")
	case is(last, "credentials"):
		return !is(before, "application allow with persist include")
	}
	return is(last, "passphrase authorization credential secretkey accesskey privatekey accountkey sshpass")
}

// lastWord splits off the last word of a name in snake, kebab or camel case.
func lastWord(name string) (rest, word string) {
	end := len(name)
	for end > 0 && !isAlnum(name[end-1]) {
		end--
	}
	i := end
	for i > 0 && isAlnum(name[i-1]) {
		if i--; isUpper(name[i]) && (i+1 < end && isLower(name[i+1]) || i > 0 && isLower(name[i-1])) {
			break
		}
	}
	return name[:i], name[i:end]
}

// is reports whether word is in a list separated by spaces, in any letter case.
func is(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if len(item) == len(word) && strings.EqualFold(item, word) {
			return true
		}
	}
	return false
}

func hasSuffix(word, suffix string) bool {
	return len(word) >= len(suffix) && strings.EqualFold(word[len(word)-len(suffix):], suffix)
}

// named looks for a secret that the word text[start:end] introduces.
func (s *scanner) named(start, end int) {
	word, rest := s.text[start:end], s.text[end:]
	switch {
	case strings.HasPrefix(rest, "://"):
		s.urlPassword(end + len("://"))
	case word[0] == '-' && (start == 0 || isBlank(s.text[start-1])) && !strings.HasPrefix(rest, "="):
		s.flag(start, end)
	case word == "Bearer" && strings.HasPrefix(rest, " "):
		if to := s.run(end+1, dotted.has); to-end > shortestToken && strings.ContainsAny(s.text[end:to], "0123456789") {
			s.value("token", end+1)
		}
	case word == "PASSWORD" || word == "BY" && hasSuffix(s.text[:start], "IDENTIFIED "):
		if strings.HasPrefix(rest, " '") {
			s.value("password", end+1)
			return
		}
		s.pair(word, end)
	default:
		if flag := passwordFlag(word); flag != "" {
			s.passwordFlag = flag
		}
		s.pair(word, end)
	}
}

// passwordFlag returns the short flag that takes a program's password. One that
// ends in a space takes the next word too.
func passwordFlag(program string) string {
	switch program {
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump":
		return "-p"
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "login":
		return "-p "
	case "redis-cli", "valkey-cli":
		return "-a "
	case "sqlcmd":
		return "-P "
	case "curl":
		return "-u "
	}
	return ""
}

func (s *scanner) flag(start, end int) {
	word := s.text[start:end]
	next := s.run(end, isBlank)
	separate := next > end && next < len(s.text) && s.text[next] != '-'
	short, takesNext := strings.CutSuffix(s.passwordFlag, " ")
	switch {
	case short == "-u" && (word == "-u" || word == "--user") && separate:
		from := s.run(next, func(c byte) bool { return c == '\'' || c == '"' && !s.json })
		if colon := s.run(from, func(c byte) bool { return isWord(c) || c == '.' || c == '@' }); strings.HasPrefix(s.text[colon:], ":") {
			s.value("password", colon+1)
		}
	case short != "" && short != "-u" && strings.HasPrefix(word, short):
		if word == short && takesNext && separate {
			s.value("password", next)
		} else {
			s.value("password", start+len(short))
		}
		s.passwordFlag = ""
	case separate && strings.HasPrefix(word, "--") && NameLooksSecret(word) && !strings.HasPrefix(word, "--with-"):
		s.value(kindOf(word), next)
	}
}

// pair reads NAME=value, name: value and "name": "value".
func (s *scanner) pair(name string, i int) {
	text := s.text
	nameEnd := i
	i = s.run(i, func(c byte) bool { return c == '\\' })
	if i < len(text) && (text[i] == '"' || text[i] == '\'') {
		i++
	} else {
		i = nameEnd
	}
	quotedName := i > nameEnd
	at := s.run(i, isBlank)
	if at+1 >= len(text) || text[at] != '=' && text[at] != ':' || text[at+1] == text[at] || !NameLooksSecret(name) {
		return
	}
	from := s.run(at+1, isBlank)
	if from == len(text) {
		return
	}
	quoted := strings.IndexByte(`"'\`, text[from]) >= 0
	switch {
	case s.json && text[nameEnd] == '"':
		if text[from] == '"' {
			s.quoted(kindOf(name), from+1, `"`)
		}
	case hasSuffix(name, "authorization") && !quoted:
		if scheme := s.run(from, isAlnum); is(text[from:scheme], "bearer basic token bot apikey") {
			from = s.run(scheme, isBlank)
		}
		s.value("token", from)
	case quoted && (text[at] == ':' || at > i || from == at+1),
		!quotedName && at == i && text[at] == '=' && from == at+1:
		s.value(kindOf(name), from)
	case !quotedName && (text[at] == ':' && from > at+1 || at > i):
		// In a header, YAML or an INI file, but also in prose and code, where
		// the next word is rarely anything but letters.
		if strings.ContainsAny(text[from:s.run(from, isWord)], "0123456789") {
			s.value(kindOf(name), from)
		}
	}
}

func kindOf(name string) string {
	switch _, last := lastWord(name); {
	case hasSuffix(last, "password") || is(last, "passwd pass pwd passphrase"):
		return "password"
	case hasSuffix(last, "token"):
		return "token"
	}
	return "secret"
}

// value reads a value that may be in quotes.
func (s *scanner) value(kind string, from int) {
	rest := s.text[from:]
	for _, quote := range [...]string{`'`, `\"`, `"`} {
		if strings.HasPrefix(rest, quote) && (quote != `"` || !s.json) {
			s.quoted(kind, from+len(quote), quote)
			return
		}
	}
	end := s.run(from, func(c byte) bool { return c > ' ' && strings.IndexByte("\"'`\\;&|<>(),", c) < 0 })
	if strings.HasPrefix(s.text[end:], "(") { // a call
		s.valueEnd = end
		return
	}
	s.add(kind, from, end)
}

func (s *scanner) quoted(kind string, from int, quote string) {
	end := from
	for end < len(s.text) && !strings.HasPrefix(s.text[end:], quote) && s.text[end] != '\n' && (!s.json || s.text[end] != '"') {
		if s.text[end] == '\\' {
			end = s.afterEscape(end)
		} else {
			end++
		}
	}
	// A mask hides text from the person who confirms it. A quote that turns out
	// to close a string, or a substitution, must not hide a command.
	value := s.text[from:end]
	if !strings.HasPrefix(s.text[end:], quote) || strings.Contains(value, "$(") || strings.Contains(value, "`") ||
		strings.HasPrefix(value, " ") || strings.Contains(value, " ") && strings.ContainsAny(value, ";&|") {
		s.valueEnd = end
		return
	}
	s.add(kind, from, end)
}

func (s *scanner) urlPassword(from int) {
	end := s.run(from, func(c byte) bool { return c > ' ' && strings.IndexByte("/\"'`\\<>;|", c) < 0 })
	authority := s.text[from:end]
	if colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@'); colon >= 0 && colon < at {
		s.add("password", from+colon+1, from+at)
	}
}

// add records a value, unless it only refers to a secret or is a setting.
func (s *scanner) add(kind string, start, end int) {
	s.valueEnd = end
	value := s.text[start:end]
	if value == "" || strings.HasPrefix(s.text[start:], maskPrefix) || is(value, "true false null none nil yes no 0 1") ||
		strings.IndexByte("{<", value[0]) >= 0 || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") ||
		value[0] == '$' && (len(value) == 1 || !isDigit(value[1]) || len(value) == 2) {
		return
	}
	s.found = append(s.found, Finding{Kind: kind, Start: start, End: end})
}
