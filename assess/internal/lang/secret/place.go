package secret

import (
	"cmp"
	"path"
	"strings"
)

// A value is a secret when something before it says so: its flag (--password X), the
// word before it (set api_key X), or its command (secret set NAME --body X). Where a
// name or a file could stand in the same place, it must also look like neither.

// The words of a command that say what it does. Each may be part of a longer one,
// as in secrets:set, Set-Secret, put-secret-value and setPassword.
const (
	secretNouns = "secret secrets secretsmanager securestring secure password passwd pass credential credentials creds " +
		"keyring keychain keyvault vault token authtoken apikey oauth basic"
	settingVerbs = "set setx setenv putenv config configure put fill type"
	storingVerbs = "set config add put create store insert update write new import rotate encrypt change reset approve convert unlock"
	loginVerbs   = "login signin logon auth authenticate"
	// After one of these come names and files, which a person must see to approve the command.
	namingWords = "get list describe show view read delete remove destroy revoke unset rm rmdir del " +
		"grep egrep rg ag find ls cat cp mv mkdir touch cd checkout switch branch push merge test pytest"

	valueFlags  = "b w p v d body value values data string text plaintext literal key binary"
	passwordsIn = "chpasswd passwd smbpasswd kinit cryptsetup htpasswd"
)

// A habit is where a program takes a password that nothing else marks as one.
type habit struct {
	programs, subcommand string
	// flags take it as the next word or joined on; those in joined, only so.
	flags, joined string
	// after is what parts it from a user's name in the same word.
	after string
	// operand is its place among the operands, from 1; -1 is the last.
	operand int
}

var habits = [...]habit{
	{programs: "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump 7z 7za 7zz rar unrar", joined: "-p"},
	{programs: "sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell useradd usermod", flags: "-p"},
	{programs: "redis-cli valkey-cli redis-benchmark", flags: "-a"},
	{programs: "sqlcmd bcp isql zip unzip ipmitool mosquitto_pub mosquitto_sub", flags: "-P"}, //nolint:misspell // the program is called so
	{programs: "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", flags: "-w"},
	{programs: "ssh-keygen", flags: "-N -P"},
	{programs: "openssl", flags: "-k -K -hmac"},
	{programs: "openssl", flags: "-pass -passin -passout", after: "pass:"},
	{programs: "curl", flags: "-u -U --user --proxy-user", after: ":"},
	{programs: "curl", flags: "-b", after: "="},
	{programs: "http https xh", flags: "-a --auth", after: ":"},
	{programs: "lftp", flags: "-u", after: ","},
	{programs: "smbclient rpcclient", flags: "-U --user", after: "%"},
	{programs: "sqlplus expdp impdp", operand: 1, after: "/"},
	{programs: "convertto-securestring", operand: 1},
	{programs: "wpa_passphrase add_user", operand: 2},
	{programs: "net", subcommand: "user", operand: 3},
	{programs: "mysqli mysqli_connect getconnection pdo", operand: 3},
	{programs: "htpasswd mkpasswd obscure", operand: -1},
}

// A purpose is what the words of a command have said of it so far.
type purpose struct {
	secret, sets, stores, logsIn bool
	// names says that the command reads or removes, so that its operands are names.
	names bool
	// operands counts those since the last word that said any of this.
	operands int
}

func (p purpose) storesSecret() bool { return p.secret && p.stores && !p.names }

// hear takes in a word that is no flag's value.
func (p *purpose) hear(w word, first bool) {
	before := *p
	name := w.text
	if first && !w.quoted { // a program's folder and a function's object say nothing
		name = name[strings.LastIndexAny(name, "/.:")+1:]
	}
	isSetting := p.sets && !strings.Contains(name, "/") // pypi-token.pypi
	if (isSetting || !strings.ContainsAny(name, "/.")) && !strings.Contains(name, " ") && (first || !strings.Contains(name, "=")) {
		p.names = p.names || is(name, namingWords) && !p.sets && !p.stores
		for rest, part := lastWord(name); part != ""; rest, part = lastWord(rest) {
			p.secret = p.secret || is(part, secretNouns)
			p.sets = p.sets || is(part, settingVerbs)
			p.stores = p.stores || is(part, storingVerbs)
			p.names = p.names || rest == "" && is(part, "get delete remove") && !p.sets
		}
		_, last := lastWord(name)
		p.logsIn = p.logsIn || is(w.text, loginVerbs) || first && !w.quoted && is(last, loginVerbs+" credential credentials")
	}
	isKindOfSecret := is(name, "generic tls docker-registry") // kubectl's, before the name
	if p.operands++; isKindOfSecret || p.secret != before.secret || p.stores != before.stores || p.logsIn != before.logsIn {
		p.operands = 0
	}
}

// places masks the words of c that stand where a secret does.
func (s *scanner) places(c command) {
	var p purpose
	fed := false
	// A command is also about a secret if it names one anywhere, as in --name db/password.
	namesOne, isMarked := false, false
	for _, w := range c.words[1:] {
		namesOne = namesOne || !strings.ContainsAny(w.text, "= ") && !isPlainWord(w.text) && isLabel(w.text) && !w.isFlag() ||
			is(w.text, "securestring --sensitive --masked")
		isMarked = isMarked || w.text == "--secret"
	}
	for i, w := range c.words {
		var previous word
		if i > 0 {
			previous = c.words[i-1]
		}
		isLast := i+1 == len(c.words) || c.words[i+1].isFlag()
		switch {
		case w.isFlag():
			takesValues := p.storesSecret() || namesOne && p.stores && !p.names
			s.flag(c.words[i:], takesValues, p.logsIn && !p.names)
			fed = fed || asksForInput(w.text) || w.text == "-S" && previous.text == "sudo"
			continue
		case i == 0 || p.names:
		case p.storesSecret() && strings.Index(w.text, "=") > 0 && !previous.isFlag():
			s.hide("secret", w, strings.Index(w.text, "=")+1)
		case !previous.isFlag() && followsLabel(previous, w, p.sets && i > 1, isLast && i > 2):
			s.hide(kindOf(previous.text), w, 0)
		case c.call && w.quoted && isLast && (p.logsIn && i > 1 || p.storesSecret() && isLabel(c.words[0].text)):
			s.hide("password", w, 0)
		case isLast && !c.call && looksMadeUp(w.text) && !previous.isFlag() && (p.endsInSecret(previous) || isMarked && p.sets && p.operands > 0 && i > 3):
			s.hide("secret", w, 0)
		}
		if !previous.isFlag() || p.sets && strings.Contains(w.text, ".") || is(w.text, settingVerbs+" "+storingVerbs) {
			p.hear(w, i == 0)
			fed = fed || is(w.text, passwordsIn)
		}
	}
	s.habits(c)
	if fed || !p.names && (p.logsIn || p.stores && (p.secret || namesOne)) {
		s.secretInput(c)
	}
}

// followsLabel reports whether value is the secret that the word before it names.
// Any word will do as the last of a command that sets something.
func followsLabel(label, value word, sets, isLast bool) bool {
	if !isLabel(label.text) || strings.ContainsAny(label.text, "= ") || isPlace(value.text) {
		return false
	}
	switch {
	case is(label.text, "secret credential credentials"): // kubectl create secret NAME
		return false
	case !sets && label.quoted && hasSuffix(label.text, "auth"): // a list of modules
		return false
	case sets && (value.quoted || isLast && !isPlainWord(label.text)):
		return !is(value.text, "production preview development staging")
	}
	return looksMadeUp(value.text) && (value.quoted || !value.listed) ||
		value.quoted && !value.listed && !label.quoted && !strings.Contains(value.text, " ")
}

// endsInSecret reports whether the last operand, after previous, is the secret that the
// command logs in with or stores: login X, secrets set NAME X, or config pypi-token.pypi X.
func (p purpose) endsInSecret(previous word) bool {
	afterName := p.operands == 1 || strings.Contains(previous.text, ".") || isLabel(previous.text) && !is(previous.text, "secret")
	return p.logsIn && p.operands <= 1 || p.storesSecret() && afterName
}

// flag masks the value of the flag words[0], if its name or its command makes that a secret.
func (s *scanner) flag(words []word, takesValues, logsIn bool) {
	name, _, joined := strings.Cut(words[0].text, "=")
	if name == "-" {
		return
	}
	value, from := words[0], len(name)+1
	if len(words[0].text) > 2 && isQuote(words[0].text[2]) { // -b"X"
		name, from = words[0].text[:2], 2
	} else if !joined {
		if len(words) == 1 || words[1].isFlag() {
			return
		}
		value, from = words[1], 0
	}
	_, last := lastWord(name)
	// In -pmypassword, only the p is the flag.
	isName := strings.HasPrefix(name, "--") || isUpper(name[1]) || is(name[1:], "password passwd token secret apikey storepass keypass")
	switch text := value.text[from:]; {
	case is(last, "literal"): // --from-literal name=X
		if takesValues {
			s.hide("secret", value, from+strings.Index(text, "=")+1)
		}
	case isName && isLabel(name) && !strings.HasPrefix(name, "--with-"),
		isName && is(last, looseLabels) && looksMadeUp(text),
		takesValues && is(last, valueFlags) && !isPlace(text) && (last != "key" || looksMadeUp(text) && !isLabel(text)):
		s.hide(kindOf(name), value, from)
	case logsIn && (name == "-p" || is(last, "t k key") && looksMadeUp(text)):
		s.hide("password", value, from)
	}
}

// asksForInput reports whether a flag has a secret read from the input, as --password-stdin does.
func asksForInput(flag string) bool {
	flag, _, _ = strings.Cut(flag, "=")
	rest, last := lastWord(flag)
	return is(last, "stdin fd") && isLabel(strings.TrimSuffix(rest, "from-")) || flag == "--with-token"
}

// habits masks what the programs in c are known to take a password in.
func (s *scanner) habits(c command) {
	var seen [len(habits)]bool
	for i, w := range c.words {
		program := strings.TrimSuffix(path.Base(w.text), ".exe")
		program = strings.ToLower(program[strings.LastIndexByte(program, '.')+1:])
		if len(program) < len("7z") || w.isFlag() {
			continue
		}
		args := c.words[i+1:]
		for n := range habits {
			h := &habits[n]
			if !seen[n] && is(program, h.programs) && (h.subcommand == "" || len(args) > 0 && is(args[0].text, h.subcommand)) {
				seen[n] = true
				s.habit(*h, args)
			}
		}
	}
}

// habit masks the password among a program's args.
func (s *scanner) habit(h habit, args []word) {
	operand := 0
	for i, w := range args {
		value, found := h.flagValue(args[i:])
		if !w.isFlag() {
			operand++
			value, found = w, operand == h.operand || h.operand == -1 && i+1 == len(args) && !isPlainWord(w.text)
		}
		at := strings.Index(value.text, h.after)
		if !found || at < 0 {
			continue
		}
		value = value.from(at + len(h.after))
		if host := strings.LastIndexByte(value.text, '@'); h.after == "/" && host >= 0 { // user/X@host
			value.text, value.end = value.text[:host], value.start+host
		}
		if w.isFlag() || !isPlace(value.text) {
			s.hide("password", value, 0)
		}
		if strings.HasPrefix(w.text, "-p") && h.after == "" { // a later one may be another program's port
			return
		}
	}
}

// flagValue returns the value of args[0], if that is one of the habit's flags.
func (h habit) flagValue(args []word) (word, bool) {
	text := args[0].text
	for flag := range strings.FieldsSeq(cmp.Or(h.flags, h.joined)) {
		short := len(flag) == len("-u")
		endsGroup := short && args[0].isFlag() && len(text) <= len("-fsSu") && text[1] != '-' && text[1] != flag[1] && strings.HasSuffix(text, flag[1:])
		switch {
		case text == flag || endsGroup:
			if h.joined == "" && len(args) > 1 && !args[1].isFlag() {
				return args[1], true
			}
		case strings.HasPrefix(text, flag+"="):
			return args[0].from(len(flag) + 1), true
		case strings.HasPrefix(text, flag) && short:
			return args[0].from(len(flag)), true
		}
	}
	return word{}, false
}

// secretInput masks what c is fed.
func (s *scanner) secretInput(c command) {
	if c.document != nil {
		c.document.secret = true
	}
	for i, w := range c.input {
		isFormat := i+1 < len(c.input) && strings.Contains(w.text, "%")
		if !w.isFlag() && !isFormat {
			s.hide("secret", w, 0)
		}
	}
}

// secretLine masks a line of a secret document: the value of a setting, or a lone word.
// A line of several words stays, for it may be a command.
func (s *scanner) secretLine(start, end int) {
	start = min(s.run(start, isBlank), end)
	line := strings.TrimSuffix(s.text[start:end], ",")
	from := 0
	if at := strings.IndexAny(line, "=:"); at > 0 && strings.Trim(line[at:], "=") != "" && !strings.Contains(strings.TrimSpace(line[:at]), " ") {
		from = len(line) - len(strings.TrimLeft(line[at+1:], " "))
	}
	if value := line[from:]; len(value) > 1 && (!strings.Contains(value, " ") || isQuote(value[0])) {
		s.hide("secret", word{text: line, start: start, end: start + len(line)}, from)
	}
}

// hide masks w from an offset on, inside any quotes.
func (s *scanner) hide(kind string, w word, from int) {
	value := w.from(from)
	// Half of a pair of quotes must stay, or the command would read differently.
	splitsQuotes := !w.quoted && (strings.Count(w.text[:from], `"`)%2 == 1 || strings.Count(w.text[:from], "'")%2 == 1)
	isCall := strings.HasPrefix(s.text[w.end:], "(")
	if !mayHideCommand(value.text) && !splitsQuotes && !isCall {
		s.add(kind, value.start, value.end)
	}
}
