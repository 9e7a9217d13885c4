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

// is reports whether word is in a list of lower-case words separated by spaces, in any letter case.
func is(word, list string) bool {
	if word == "" || len(word) > len(list) || strings.Contains(word, " ") {
		return false
	}
	word = strings.ToLower(word)
	for at := 0; ; at++ {
		found := strings.Index(list[at:], word)
		if found < 0 {
			return false
		}
		at += found
		if end := at + len(word); (at == 0 || list[at-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
	}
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
	case word == "Bearer" && strings.HasPrefix(rest, " "):
		if to := s.run(end+1, dotted.has); to-end > shortestToken && strings.ContainsAny(s.text[end:to], "0123456789") {
			s.value("token", end+1)
		}
	case strings.HasPrefix(rest, " '") && (word == "PASSWORD" || is(word, "by") && hasSuffix(s.text[:start], "IDENTIFIED ")):
		s.value("password", end+1)
	case strings.HasPrefix(rest, ">") && strings.HasSuffix(s.text[:start], "<") && isLabel(word):
		if to := s.run(end+1, func(c byte) bool { return c > ' ' && c != '<' && c != '"' }); strings.HasPrefix(s.text[to:], "</") {
			s.add(kindOf(word), end+1, to)
		}
	default:
		s.pair(start, end)
	}
}

// pair reads NAME=value, name: value, "name": "value", 'name' => 'value' and ["name"] = "value".
func (s *scanner) pair(start, end int) {
	text, name := s.text, s.text[start:end]
	i := s.run(end, func(c byte) bool { return c == '\\' })
	if i < len(text) && isQuote(text[i]) {
		i = s.run(i+1, func(c byte) bool { return c == ']' })
	} else {
		i = end
	}
	quotedName := i > end
	at := s.run(i, isBlank)
	if at+1 >= len(text) || text[at] != '=' && text[at] != ':' || text[at+1] == text[at] {
		return
	}
	after := at + 1
	if operator := text[at : at+2]; operator == "=>" || operator == ":=" {
		after++
	}
	from := s.run(after, isBlank)
	if from == len(text) {
		return
	}
	if holdsSecret := s.secondLook && s.variables[name]; !isLabel(name) && !holdsSecret {
		s.loosePair(start, end, from)
		return
	}
	quoted := isQuote(text[from]) || text[from] == '\\'
	switch {
	case s.json && text[end] == '"':
		if text[from] == '"' {
			s.quoted(kindOf(name), from+1, `"`)
		}
	case hasSuffix(name, "cookie") && !quoted:
		s.cookies(from)
	case hasSuffix(name, "authorization") && !quoted:
		if scheme := s.run(from, isAlnum); scheme < len(text) && isBlank(text[scheme]) && isNameLike(text[from:scheme]) {
			from = s.run(scheme, isBlank)
		}
		s.value("token", from)
	case quoted && (text[at] == ':' || at > i || from == after),
		!quotedName && at == i && text[at] == '=' && from == after:
		s.value(kindOf(name), from)
	case !quotedName && (text[at] == ':' || at > i):
		// In a header, YAML or an INI file, but also in prose and code, where
		// the next word is rarely anything but letters.
		value := text[from:s.run(from, isUnquoted)]
		if looksMadeUp(value) || from > after && strings.ContainsAny(text[from:s.run(from, isWord)], "0123456789") {
			s.value(kindOf(name), from)
		}
		s.valueEnd = max(s.valueEnd, from+len(value)-maxLabel)
	}
}

// loosePair reads the value, at from, of a name that does not always mean a secret.
func (s *scanner) loosePair(start, end, from int) {
	inQuery := start > 0 && (s.text[start-1] == '?' || s.text[start-1] == '&')
	name := s.text[start:end]
	_, last := lastWord(name)
	if secretParameter := inQuery && is(last, "key sig signature code session sid jwt"); !is(last, looseLabels) && !secretParameter {
		return
	}
	if s.json && s.text[end] == '"' && s.text[from] != '"' {
		return
	}
	if isQuote(s.text[from]) && (!s.json || s.text[end] == '"') {
		from++
	}
	to := s.run(from, isUnquoted)
	if looksMadeUp(s.text[from:to]) && !strings.HasPrefix(s.text[to:], "(") {
		s.add(kindOf(name), from, to)
	}
	s.valueEnd = max(s.valueEnd, to-maxLabel)
}

// cookies reads a header's "a=1; b=2".
func (s *scanner) cookies(from int) {
	for {
		name := s.run(from, func(c byte) bool { return isWord(c) || c == '.' })
		if !strings.HasPrefix(s.text[name:], "=") {
			s.value("secret", from)
			return
		}
		end := s.run(name+1, isUnquoted)
		if s.add("secret", name+1, end); !strings.HasPrefix(s.text[end:], ";") {
			return
		}
		from = s.run(end+1, isBlank)
		if next := s.run(from, func(c byte) bool { return isWord(c) || c == '.' }); !strings.HasPrefix(s.text[next:], "=") {
			return
		}
	}
}

func isUnquoted(c byte) bool { return c > ' ' && strings.IndexByte("\"'`\\;&|<>(),", c) < 0 }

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
	end := s.run(from, isUnquoted)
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
	if !strings.HasPrefix(s.text[end:], quote) || mayHideCommand(s.text[from:end]) {
		s.valueEnd = end
		return
	}
	s.add(kind, from, end)
}

func (s *scanner) urlPassword(from int) {
	end := s.run(from, func(c byte) bool { return c > ' ' && strings.IndexByte("/\"'`\\<>;|", c) < 0 })
	authority := s.text[from:end]
	switch colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@'); {
	case colon >= 0 && colon < at:
		s.add("password", from+colon+1, from+at)
	case at >= shortestToken && looksMadeUp(authority[:at]): // a token in place of a user
		s.add("token", from, from+at)
	}
}

// add records a value, unless it only refers to a secret or is a setting.
func (s *scanner) add(kind string, start, end int) {
	s.valueEnd = end
	value := s.text[start:end]
	switch {
	case value == "" || strings.HasPrefix(s.text[start:], maskPrefix) || is(value, "true false null none nil yes no 0 1 -"):
	case value[0] == '<' || value[0] == '{' && !strings.Contains(value, `":`): // a placeholder
	case strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "file://"):
	case value[0] == '$' && (len(value) <= 2 || !isDigit(value[1])):
		if s.variables == nil {
			s.variables = map[string]bool{}
		}
		s.variables[strings.Trim(value, "${}")] = true
	default:
		s.found = append(s.found, Finding{Kind: kind, Start: start, End: end})
	}
}
