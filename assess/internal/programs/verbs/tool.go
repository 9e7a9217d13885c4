package verbs

import (
	"slices"

	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// A Tool is what the words of an MCP call say.
type Tool struct {
	// Changes says that its verb is one that changes something; Destroys, that it loses something.
	Changes, Destroys bool
	// Deploys says that it deploys to production.
	Deploys bool
}

// ReadTool reads a tool's name, with the actions that its arguments name: manage_site
// with "delete" says what site_delete does. values are all its arguments, with the names of those that are true.
func ReadTool(name Words, actions, values []string) Tool {
	own := phraseIn([]Words{name})
	phrases := []phrase{own}
	// In list_events or create_rule, an action is data.
	if !wordlist.DescribingVerbs.Has(own.verb) {
		for _, action := range actions {
			if p := phraseIn([]Words{Split(action)}); isWord(action) && p.kind != noVerb {
				p.before = slices.Concat(name, p.before)
				phrases = append(phrases, p)
			}
		}
	}
	if len(phrases) > 1 && own.kind < emptying {
		phrases = phrases[1:]
	}
	var t Tool
	for _, p := range phrases {
		t.Changes = t.Changes || p.kind > reading
		// A tool asks for no confirmation of its own, so it counts as forced.
		weakVerbCounts := wordlist.DestroyingTools.Has(p.verb) && !p.isTrifle()
		noun, _ := p.nouns()
		isOnService := p.kind >= removing && isNoun(wordlist.ServiceNouns, noun)
		t.Destroys = t.Destroys || p.harm(true) > harmless || weakVerbCounts || isOnService
		t.Deploys = t.Deploys || p.kind == deploying || p.verb == "publish" || p.verb == "create" && head(p.object) == "deployment"
	}
	t.Deploys = t.Deploys && (name.Has(wordlist.LiveWords) || slices.ContainsFunc(values, wordlist.LiveWords.Has))
	return t
}
