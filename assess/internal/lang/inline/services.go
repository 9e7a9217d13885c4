package inline

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/assess/internal/lang/bashtext"
	"github.com/interlock/interlock/assess/internal/lang/sql"
)

// maxChain is how many tokens before a call are looked at.
const maxChain = 48

// destroying holds the first words of the names of calls that remove something from a service.
const destroying = "delete terminate destroy purge deregister drop prune truncate"

// A client is a library for one service. Its calls are written as that service's
// own command would be, so that they meet the same rules.
type client struct {
	// imports holds text of which one piece is in any code that uses the library.
	imports string
	// command goes before the name of the call, in lower case with dashes.
	command string
}

var clients = []client{
	{"boto3 botocore aws-sdk", "aws sdk"},
	{"google.cloud @google-cloud/ googleapiclient firebase_admin firebase-admin", "gcloud sdk"},
	{"azure.mgmt azure.storage azure.cosmos azure.keyvault @azure/", "az sdk"},
	{"CoreV1Api AppsV1Api CustomObjectsApi @kubernetes/", "kubectl"},
	{"docker.from_env dockerode", "docker"},
	{"pymongo mongodb mongoose motor.motor_", "mongosh"},
	{"pinecone qdrant chromadb weaviate elasticsearch opensearch", "index"},
	{"PyGithub github.Github Github( @octokit/", "gh"},
}

const (
	// mocks marks code whose calls reach no real service.
	mocks = "moto localstack :4566 EMULATOR_HOST Mock( MagicMock( mock.patch Stubber( mockClient("
	// onRequest marks a test, a server or a program with subcommands: running it does not run all its functions.
	onRequest = "unittest pytest node:test vitest Flask( FastAPI( express( .listen( lambda_handler add_subparsers( click.group typer commander yargs"
)

// isHarmless reports whether the call that has just been read reaches no real service now.
func (p *program) isHarmless() bool { return p.mocked || p.peek(-1).waits }

// spelledOut returns the code without its comments.
func spelledOut(tokens []token) string {
	var b strings.Builder
	for _, t := range tokens {
		if b.Len() > 0 && t.kind != symbol && isLetter(b.String()[b.Len()-1]) {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return " " + b.String() + " "
}

// hasWord looks for any of a list of pieces, but not within a longer word: motor is not moto.
func hasWord(code, list string) bool {
	joins := func(a, b byte) bool { return a != '_' && b != '_' && isLetter(a) && isLetter(b) }
	for piece := range strings.SplitSeq(list, " ") {
		for rest := code; ; {
			at := strings.Index(rest, piece)
			if at < 0 {
				break
			}
			end := at + len(piece)
			if at > 0 && !joins(rest[at-1], piece[0]) && !joins(rest[end-1], rest[end]) {
				return true
			}
			rest = rest[end:]
		}
	}
	return false
}

func mentions(code, list string) bool {
	for piece := range strings.SplitSeq(list, " ") {
		if strings.Contains(code, piece) {
			return true
		}
	}
	return false
}

// clientsOf returns the commands of the services whose libraries code uses.
func clientsOf(code string) (commands []string) {
	for _, c := range clients {
		if mentions(code, c.imports) {
			commands = append(commands, c.command)
		}
	}
	return commands
}

// dashed spells DeleteBucketCommand, deleteBucket and delete_bucket alike.
func dashed(function string) string {
	var b strings.Builder
	for i, r := range strings.TrimSuffix(function, "Command") {
		if r == '_' || i > 0 && unicode.IsUpper(r) {
			b.WriteByte('-')
		}
		if r != '_' {
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.TrimPrefix(strings.TrimPrefix(b.String(), "begin-"), "batch-")
}

// mayDestroy is a quick test of a word in the code.
func mayDestroy(word string) bool {
	return word == "sync" || word == "del" || len(word) < maxName && mentions(strings.ToLower(word), destroying)
}

// after reports whether the call is made on a chain that ends in these names.
func (c call) after(names ...string) bool {
	var chain []string
	for _, t := range c.chain[:max(len(c.chain)-1, 0)] {
		if t.kind != symbol {
			chain = append(chain, t.text)
		}
	}
	return len(chain) >= len(names) && slices.EqualFunc(chain[len(chain)-len(names):], names, func(have, want string) bool {
		return want == "*" || have == want
	})
}

// turnsOn reports whether a named argument is given as true.
func (c call) turnsOn(name string) bool {
	v, _ := c.option(name)
	return strings.EqualFold(v.ref, "true")
}

// service emits the effect of a call on a cloud, a cluster, an HTTP API or an ORM.
func (p *program) service(c call, module, function string) {
	if p.isHarmless() || c.turnsOn("DryRun") {
		return
	}
	method := cmp.Or(c.optionText("method"), function)
	if url := c.arg(0).first(); strings.EqualFold(method, "delete") && strings.HasPrefix(url, "http") && strings.Contains(url, "://") {
		p.emit("curl -X DELETE " + bashtext.Word(url))
		return
	}
	if !mayDestroy(function) || !p.ownDatabase && p.model(c, function) || among(module, "np numpy os shutil fs") {
		return
	}
	operation := dashed(function)
	if verb, object, _ := strings.Cut(operation, "-"); among(verb, destroying) {
		for _, client := range p.clients {
			// A database in memory says nothing of a cloud.
			if isDatabase := among(client, "mongosh index"); !isDatabase || !p.scratchDatabase {
				p.clientCall(c, client, verb, object)
			}
		}
	}
}

// model reads the calls by which an ORM empties or drops a table, and reports whether c is one.
func (p *program) model(c call, function string) bool {
	switch {
	case function == "delete" && slices.Contains(p.clients, "aws sdk"): // a bucket has objects too
		return false
	case function == "delete" && (c.after("objects") || c.after("objects", "all") || c.after("query") || c.after("query", "*")),
		function == "destroy" && c.turnsOn("truncate"), among(function, "del delete truncate") && c.after("knex", "*"):
		p.query("DELETE FROM " + unknown)
	case among(function, "dropTable dropTableIfExists dropAllTables drop_table drop_tables dropSchema"),
		function == "sync" && len(c.args) == 1 && c.turnsOn("force"),
		function == "drop" && (c.after("__table__") || c.after("sequelize")):
		p.query("DROP TABLE " + unknown)
	default:
		return false
	}
	return true
}

// clientCall judges a call such as delete_bucket. One that removes a single row,
// message or pod is everyday work; one with a bare verb is known by what it is made on.
func (p *program) clientCall(c call, client, verb, object string) {
	const trifles = "item one document point points message message-batch tags label comment namespaced-pod namespaced-job duplicates"
	bare := object == ""
	switch {
	case among(object, "object blob") && !p.lists: // only the one that it names
	case among(object, trifles) || bare && p.lang == node && len(c.args) > 0 && c.arg(0).options == nil: // a Map's or a Set's
	case client == "mongosh":
		if verb == "drop" && (bare && len(c.args) == 0 || object == "collection") {
			p.emit("mongosh --eval 'db.collection.drop()'")
		}
	case client == "docker":
		if verb == "prune" && (c.after("volumes") || object == "volumes") {
			p.emit("docker volume prune")
		}
	case client == "index":
		if among(object, "index collection class") || c.after("indices") {
			p.query("DROP COLLECTION " + unknown)
		}
	case client == "gh":
		if verb == "delete" && (c.after("repo") || c.after("repos") || c.after("get_repo", "*")) {
			p.emit("gh repo delete")
		}
	case verb == "drop" || verb == "truncate" || verb == "prune":
	case bare && (verb == "destroy" || verb == "terminate" && !p.instances): // a connection, a stream or a process
	case client == "kubectl":
		if !bare {
			p.emit("kubectl delete " + bashtext.Word(object))
		}
	case client == "aws sdk":
		p.emit(client + " " + bashtext.Word(verb+"-"+cmp.Or(object, "resource")))
	case !slices.ContainsFunc(c.chain, func(t token) bool { return t.is("document") || t.is("doc") }):
		p.emit(client + " " + bashtext.Word("delete-"+cmp.Or(object, "resource")))
	}
}

func (p *program) query(text string) {
	if !p.scratchDatabase && len(sql.Scan(strings.ReplaceAll(text, unknown, "\x00"))) > 0 {
		p.emit("sqlite3 db " + bashtext.Word(text))
	}
}

// dropAll reads the calls of database libraries that empty something.
func (p *program) dropAll(c call, function string) {
	switch strings.ToLower(function) {
	case "flushall", "flushdb":
		p.emit("redis-cli flushall")
	case "dropdatabase", "drop_database":
		p.query("DROP DATABASE " + c.arg(0).first())
	case "drop_all":
		p.query("DROP TABLE " + unknown)
	default:
		if filter := c.arg(0); filter.options == nil && filter.ref == "" && (len(c.args) == 0 || filter.list) && !strings.Contains(c.receiver.ref, "where") {
			p.query("DELETE FROM " + unknown)
		}
	}
}
