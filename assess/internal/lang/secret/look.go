package secret

import "strings"

// looseLabels name a secret in some programs and a setting in others, as ffmpeg's -pass 1 does.
const looseLabels = "pass pw pwd psk auth pin otp"

// maxLabel is the longest name that is taken for a secret's.
const maxLabel = 100

// isLabel reports whether what follows name is to be masked. It takes in more than
// NameLooksSecret, which can raise a verdict.
func isLabel(name string) bool {
	if len(name) < len("_auth") || len(name) > maxLabel || strings.Contains(name, maskPrefix) {
		return false
	}
	rest, last := lastWord(name)
	if is(last, "string binary") {
		return NameLooksSecret(rest)
	}
	return NameLooksSecret(name) || is(last, "cookie storepass keypass requirepass masterauth rootpw bindpw passcode mnemonic")
}

// looksMadeUp reports whether text is more like a password than like a word, a
// number, a name such as web-2, a file or an address.
func looksMadeUp(text string) bool {
	const shortest = 6
	if len(text) < shortest || isPlace(text) || strings.ContainsAny(text, " \n") || strings.IndexByte("*&[=:", text[0]) >= 0 {
		return false
	}
	for part := range strings.FieldsFuncSeq(strings.TrimRight(text, ".:!?"), func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		if len(part) > len("v12") && !isNameLike(part) {
			return true
		}
	}
	return false
}

// isNameLike reports whether text is a short number, or letters that could be words: maxRetryCount.
func isNameLike(text string) bool {
	letters, digits, humps := 0, 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case isDigit(c):
			digits++
		case isUpper(c) && i > 0 && isLower(text[i-1]):
			letters, humps = letters+1, humps+1
		case isUpper(c) || isLower(c) || c >= 0x80:
			letters++
		}
	}
	const shortestWord, longestWord, longestNumber = 4, 24, 5
	return digits == len(text) && digits <= longestNumber ||
		letters == len(text) && humps*shortestWord < letters && letters <= longestWord*(humps+1)
}

func isPlainWord(text string) bool {
	return strings.Trim(text[min(1, len(text)):], "abcdefghijklmnopqrstuvwxyz") == ""
}

// isPlace reports whether text looks like a file, a host or an address.
func isPlace(text string) bool {
	const longestExtension = 6
	if text == "-" || strings.HasPrefix(text, "@") || strings.Contains(text, "://") && !strings.Contains(text, "@") {
		return true
	}
	if strings.Contains(text, "/") && text == strings.ToLower(text) && !strings.ContainsAny(text, "+=@") {
		return true
	}
	host := strings.TrimSuffix(strings.TrimRight(text, "0123456789"), ":")
	if !strings.HasPrefix(text[len(host):], ":") {
		host = text
	}
	extension := host[strings.LastIndexByte(host, '.')+1:]
	return host == "localhost" || len(extension) < len(host) && extension != "" && len(extension) <= longestExtension && isPlainWord(extension)
}

// mayHideCommand reports whether masking value could keep a command from the person
// who confirms it: it has a substitution, or its quote turns out to close a string.
func mayHideCommand(value string) bool {
	return strings.Contains(value, "$(") || strings.ContainsAny(value, "`\n") || strings.HasPrefix(value, " ") ||
		strings.Contains(value, " ") && strings.ContainsAny(value, ";&|")
}
