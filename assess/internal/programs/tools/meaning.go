package tools

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/programs/network"
	"github.com/interlock/interlock/assess/internal/programs/verbs"
	"github.com/interlock/interlock/internal/pattern/wordlist"
)

// words reads the verb in a tool's name, and any in an argument such as action or method.
func (r *reader) words(name verbs.Words) verbs.Tool {
	_, namesFile := r.argumentNamed(wordlist.PathKeys)
	if namesFile && name.Has(wordlist.FileParts) { // delete_lines is an edit; delete_invoice_line is not
		return verbs.Tool{}
	}
	// The rule tools.http-delete decides about the method of a request to an https address.
	address, _ := r.argumentNamed(wordlist.AddressKeys)
	hasOwnRule := slices.ContainsFunc(r.call.Arguments, func(a Argument) bool { return a.Path == "url" && strings.HasPrefix(a.Value, "https://") })
	var actions, values []string
	for _, arg := range r.call.Arguments {
		key := strings.Join(arg.key(), "")
		isMethod := key == "method" && (hasOwnRule || network.IsLocal(address))
		isOperationType := key == "type" && verbs.Split(arg.Path).Has(wordlist.List{"operation", "operations", "action", "actions", "requests"})
		isToolName := arg.Path == "name" && name.Has(wordlist.CallingTools)
		if wordlist.ActionKeys.Has(key) && !isMethod || isOperationType || isToolName {
			actions = append(actions, asOneWord(arg))
		} else if parent, own, _ := strings.Cut(arg.Path, "."); wordlist.ActionKeys.Has(parent) && arg.Value == "1" {
			actions = append(actions, own) // MongoDB's {"command": {"dropDatabase": 1}}
		} else if key == "code" && name.Has(wordlist.CodeTools) && sendsDelete(arg.Value) {
			actions = append(actions, "delete")
		}
		if values = append(values, arg.Value); arg.Value == "true" {
			values = append(values, key)
		}
	}
	return verbs.ReadTool(name, actions, values)
}

// asOneWord joins the two parts of an action such as "drop table" or "posts/delete".
// Shell text, which is read as such, and sentences stay as they are.
func asOneWord(arg Argument) string {
	parts := strings.FieldsFunc(arg.Value, func(r rune) bool { return r == ' ' || r == '/' })
	if len(parts) != 2 || arg.is(wordlist.CommandKeys) {
		return arg.Value
	}
	return strings.Join(parts, ":")
}

// sendsDelete reports whether code has method: "DELETE", for a server that is not named as this machine.
func sendsDelete(code string) bool {
	bare := strings.NewReplacer(" ", "", `"`, "", "'", "").Replace(code)
	return strings.Contains(bare, "method:DELETE") && !strings.Contains(bare, "//localhost") && !strings.Contains(bare, "//127.0.0.1")
}

// otherLanguages hands code for a framework's console, and a query for MongoDB, Neo4j or
// GraphQL, to the program that would run it, so that it meets the same rules.
func (r *reader) otherLanguages(c *shell.Call, arg Argument, name verbs.Words) {
	if !arg.is(wordlist.QueryKeys) || name.Has(wordlist.EditingTools) && !name.Has(wordlist.List{"cypher", "query"}) {
		return
	}
	as := func(words ...string) {
		args := make([]shell.Word, len(words))
		for i, word := range words {
			args[i] = shell.Literal(word)
		}
		r.script.Exec(c, append(args, shell.Literal(arg.Value)))
	}
	switch text := strings.ToLower(strings.TrimSpace(arg.Value)); {
	case strings.HasPrefix(text, "mutation"):
		as("curl", r.call.Server, "--data-raw")
	case strings.HasPrefix(text, "match"):
		as("cypher-shell")
	case name.Has(wordlist.ConsoleTools) || verbs.Split(r.call.Server).Has(wordlist.ConsoleTools) && name.Has(wordlist.CodeTools):
		as("artisan", "tinker", "--execute")
	case strings.HasPrefix(strings.TrimPrefix(text, "await "), "db."):
		as("mongosh", "--eval")
	}
}
