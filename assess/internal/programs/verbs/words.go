package verbs

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// Words is a name split at its separators and capitals, in lower case.
type Words []string

// Split returns the words of db:drop, delete_user, deleteUser, Remove-ADUser or flushall.
func Split(name string) Words {
	var words Words
	start := 0
	for i := 0; i <= len(name); i++ {
		isGap := i == len(name) || !isLower(name[i]) && !isUpper(name[i])
		if !isGap && !startsWord(name, i) {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if start = i; isGap {
			start++
		}
	}
	if len(words) == 1 && len(words[0]) >= len("dbdel") {
		if parts := unglued(words[0]); parts != nil && kindOf(words[0]) == noVerb {
			return parts
		}
	}
	return words
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// startsWord finds the U in deleteUser, and in ADUser.
func startsWord(name string, i int) bool {
	return i > 0 && isUpper(name[i]) && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
}

// unglued parts a verb from a noun that is written on to it: dropdb, dbreset, eraseall.
// It returns nil for any other word.
func unglued(word string) Words {
	for _, verb := range []string{"delete", "destroy", "purge"} { // no other word has these in it: ldapdelete
		before, after, ok := strings.Cut(word, verb)
		if ok && after == "" && before != "un" {
			return Words{before, verb}
		} else if ok && before == "" && len(after) > len("ers") {
			return Words{verb, after}
		}
	}
	for _, list := range []wordlist.List{wordlist.DestroyingVerbs, wordlist.RemovingVerbs, wordlist.EmptyingVerbs} {
		for _, verb := range list {
			if noun, ok := strings.CutPrefix(word, verb); ok && (noun == "all" || isValued(noun)) {
				return Words{verb, noun}
			}
			if noun, ok := strings.CutSuffix(word, verb); ok && isValued(noun) {
				return Words{noun, verb}
			}
		}
	}
	return nil
}

// Has reports whether one of the words is on a list.
func (w Words) Has(list wordlist.List) bool { return slices.ContainsFunc(w, list.Has) }

// A kind is what a verb does. From emptying on, each is more likely to lose something.
type kind int

const (
	noVerb kind = iota
	reading
	changing
	sending
	deploying
	emptying
	removing
	destroying
)

func kindOf(word string) kind {
	for k, list := range [...]wordlist.List{
		reading: wordlist.ReadingVerbs, changing: wordlist.ChangingVerbs, sending: wordlist.SendingVerbs,
		deploying: wordlist.DeployingVerbs, emptying: wordlist.EmptyingVerbs, removing: wordlist.RemovingVerbs,
		destroying: wordlist.DestroyingVerbs,
	} {
		if list.Has(word) {
			return kind(k)
		}
	}
	return noVerb
}

// isNoun reports whether a word, or its singular, is on a list.
func isNoun(list wordlist.List, word string) bool {
	stem, plural := strings.CutSuffix(word, "s")
	if !plural {
		return list.Has(word)
	}
	return list.Has(word) || list.Has(stem) || list.Has(strings.TrimSuffix(stem, "e")) ||
		strings.HasSuffix(stem, "ie") && list.Has(strings.TrimSuffix(stem, "ie")+"y")
}

// isValued reports whether a noun names something that people depend on.
func isValued(noun string) bool {
	return noun != "" && (isNoun(wordlist.Stores, noun) || isNoun(wordlist.Resources, noun))
}

// namesProduction finds prod in "shop-prod", but not in "non-prod" or "live-reload".
func namesProduction(text string) bool {
	words := Split(text)
	return words.Has(wordlist.LiveWords) && !words.Has(wordlist.NotLiveWords)
}
