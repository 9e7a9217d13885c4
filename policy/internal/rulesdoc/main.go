// Command rulesdoc writes docs/rules.md from the built-in packs. It runs in the
// policy folder, through go generate.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/policy"
)

const output = "../docs/rules.md"

const introduction = `<!-- Generated from policy/packs by go generate ./policy. Edit the packs, not this page. -->

# Built-in rules

Every pack is on by default. A rule asks for confirmation unless it is marked **blocks**, and one marked *strict* applies only
under ` + "`profile: strict`" + `. [Policy](policy.md) shows how to switch a pack or a rule off, allow one command, or add a rule.

The examples are the rules' own tests. They run in a sample repository that has uncommitted edits in ` + "`src/app.js`" + `, an untracked
` + "`notes.txt`" + `, an ignored ` + "`.env`" + `, a stash and an unmerged branch. Rules about files and git depend on that state: the same
command is allowed where it would lose nothing. ` + "`interlock check --explain 'COMMAND'`" + ` shows which rules a command meets.

`

func main() {
	if err := os.WriteFile(output, []byte(page(policy.Packs())), 0o644); err != nil {
		log.Fatal(err)
	}
}

func page(packs []policy.File) string {
	var b strings.Builder
	b.WriteString(introduction + "| Pack | Rules | About |\n|---|---|---|\n")
	for _, pack := range packs {
		fmt.Fprintf(&b, "| [%s](#%s) | %d | %s |\n", pack.Pack, pack.Pack, len(pack.Rules), pack.About)
	}
	for _, pack := range packs {
		fmt.Fprintf(&b, "\n## %s\n\n%s Source: [%s.yaml](../policy/packs/%[3]s.yaml).\n\n", pack.Pack, pack.About, pack.Pack)
		b.WriteString("| Rule | Message | Stops | Allows |\n|---|---|---|---|\n")
		for _, rule := range pack.Rules {
			fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", title(rule), message(rule), examples(rule.Examples.Stop), examples(rule.Examples.Allow))
		}
		for _, set := range pack.Paths {
			fmt.Fprintf(&b, "\nThe path set `%s`: `%s`.\n", set.Name, strings.Join(set.Patterns, "`, `"))
		}
	}
	return b.String()
}

func title(rule policy.Rule) string {
	text := "`" + rule.ID + "`"
	if rule.Verdict == "block" {
		text += " **blocks**"
	}
	if rule.Profile == "strict" {
		text += " *strict*"
	}
	return text
}

func message(rule policy.Rule) string {
	text := rule.Message
	if rule.Instead != "" {
		text += ". Instead: " + rule.Instead
	}
	return display.Markdown(strings.NewReplacer(" ({what})", "", " ({target})", "", "{keep}", "a command that keeps the work first", "{what}", "…", "{target}", "…").Replace(text))
}

// examples returns the first few that are shell commands of one line, as code in a table's cell.
func examples(all []string) string {
	const most = 3
	commands := slices.DeleteFunc(slices.Clone(all), func(e string) bool {
		return strings.HasPrefix(e, `{"`) || strings.ContainsAny(e, "`\n")
	})
	commands = commands[:min(len(commands), most)]
	for i, command := range commands {
		commands[i] = "`" + strings.ReplaceAll(command, "|", `\|`) + "`"
	}
	return strings.Join(commands, "<br>")
}
