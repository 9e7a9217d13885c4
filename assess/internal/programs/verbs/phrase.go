package verbs

import (
	"slices"

	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// A phrase is a verb with the words around it. For "acme cloud tenants purge-data shop",
// before is [cloud tenants], object is [data] and next is [shop].
type phrase struct {
	verb                 string
	kind                 kind
	before, object, next Words
}

// phraseIn returns the first verb in some names, such as a command's operands.
// A nil name stands for an operand that is no word: a path or an id.
func phraseIn(names []Words) phrase {
	var before Words
	for i, name := range names {
		for j, word := range name {
			k := kindOf(word)
			if k == noVerb || isNounHere(names[i:], j) {
				before = append(before, word)
				continue
			}
			p := phrase{verb: word, kind: k, before: before, object: name[j+1:]}
			if i+1 < len(names) {
				p.next = names[i+1]
			}
			return p
		}
	}
	return phrase{}
}

// isNounHere reports whether the word at index at of the first name, which could
// be a verb, gives way to a later one.
func isNounHere(names []Words, at int) bool {
	word, rest := names[0][at], names[0][at+1:]
	if kindOf(word) >= emptying {
		return false
	}
	if i := slices.IndexFunc(rest, wordlist.List{"and", "then", "or"}.Has); i >= 0 { // find_and_delete
		return slices.ContainsFunc(rest[i:], func(later string) bool { return kindOf(later) > kindOf(word) })
	}
	// In list_drop_rules, a reading verb stays one.
	if len(rest) > 0 && wordlist.VerbsOrNouns.Has(word) && kindOf(word) != reading && givesWay(word, rest[0]) {
		return true
	}
	if kindOf(word) == deploying && slices.ContainsFunc(names[1:min(3, len(names))], startsWithReading) { // deploy releases list
		return true
	}
	if len(names) < 2 || len(names[1]) != 1 {
		return false
	}
	following := names[1][0]
	if len(names[0]) > 1 { // test-suite delete
		return kindOf(following) == destroying && (wordlist.VerbsOrNouns.Has(word) || word == "test" || word == "search")
	}
	hasOperand := len(names) > 2 || kindOf(word) != reading // "acme list delete 7", but not "acme list delete"
	return wordlist.VerbsOrNouns.Has(word) && givesWay(word, following) && hasOperand
}

// startsWithReading leaves out test, which after a verb is an environment.
func startsWithReading(name Words) bool {
	return len(name) > 0 && kindOf(name[0]) == reading && name[0] != "test"
}

// givesWay reports whether word is a noun before following: "deploy list", but not "deploy release".
func givesWay(word, following string) bool {
	k := kindOf(following)
	return startsWithReading(Words{following}) || k >= emptying ||
		k == changing && (kindOf(word) == changing || wordlist.List{"create", "new", "add", "fresh"}.Has(following))
}

// head returns the word that says what a noun is: cluster in "cache cluster", but cache in "cache entry".
func head(noun Words) string {
	if end := slices.IndexFunc(noun, wordlist.Prepositions.Has); end >= 0 {
		noun = noun[:end]
	}
	noun = slices.DeleteFunc(slices.Clone(noun), wordlist.Fillers.Has)
	last := len(noun) - 1
	if last < 0 {
		return ""
	}
	if last > 0 && isNoun(wordlist.Parts, noun[last]) && isNoun(wordlist.Trifles, noun[last-1]) {
		return noun[last-1]
	}
	return noun[last]
}

// nouns returns what the verb acts on, and a second word that may say so better.
func (p phrase) nouns() (noun, other string) {
	if own := head(p.object); own != "" && !isNoun(wordlist.Parts, own) {
		return own, ""
	}
	if earlier := head(slices.Concat(p.before, p.object)); earlier != "" {
		return earlier, head(p.next)
	}
	return head(p.next), ""
}

// isTrifle reports whether the verb acts on something whose loss costs no work.
func (p phrase) isTrifle() bool {
	trifling := func(noun string) bool {
		return isNoun(wordlist.Trifles, noun) || p.kind != destroying && isNoun(wordlist.Attachments, noun)
	}
	noun, other := p.nouns()
	// In "instance delete cache", the instance is called cache.
	mayBeName := isValued(noun) && p.verb != "purge" && p.kind != emptying
	return trifling(noun) || trifling(other) && !mayBeName
}

// A harm is how plainly some words say that something will be destroyed.
type harm int

const (
	harmless harm = iota
	// likely is a destroying verb whose noun is not known, or a weaker verb that is forced.
	likely
	// plain is a verb with a noun that people depend on.
	plain
)

// harm weighs the verb against its noun. forced says that a flag skips a confirmation.
func (p phrase) harm(forced bool) harm {
	if p.kind <= reading || p.isTrifle() {
		return harmless
	}
	noun, other := p.nouns()
	stores := isNoun(wordlist.Stores, noun) || isNoun(wordlist.Stores, other)
	paired := func(noun string) bool { return isNoun(wordlist.HarmfulPhrases, p.verb+" "+noun) }
	// "acme remove lodash --yes" is how a dependency goes.
	isDependency := (p.verb == "remove" || p.verb == "uninstall") && head(p.before) == "" && len(p.object) == 0 && len(p.next) > 0
	switch {
	case p.kind >= removing && (isValued(noun) || isValued(other)), p.kind == emptying && stores:
		return plain
	case paired(noun), paired(other):
		return plain
	case p.kind == emptying && forced && p.verb != "prune" && isValued(noun):
		return likely
	case p.verb == "rm" && head(p.before) != "": // unlike remove, seldom said of a dependency
		return likely
	case p.kind == destroying, forced && !isDependency && (p.kind == removing || wordlist.ForcedVerbs.Has(p.verb)):
		return likely
	}
	return harmless
}

// isForTests reports whether the words name a test or its database: purge_test, db:test:purge.
func (p phrase) isForTests() bool {
	if last := head(p.object); last == "test" || last == "spec" {
		return true
	}
	all := slices.Concat(p.before, p.object)
	return all.Has(wordlist.TestWords) && all.Has(wordlist.List{"db", "database", "data"}) && !all.Has(wordlist.LiveWords)
}
