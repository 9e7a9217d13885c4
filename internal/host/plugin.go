package host

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"strings"
)

// Some hosts run no hook commands, so a plugin runs ours. Each such plugin is pluginStart
// followed by the host's own part, and they all send the same payload.
//
//go:embed plugin.js
var pluginStart string

// pluginMarker starts the line of a plugin that holds the hook's command, as a JSON list.
const pluginMarker = "const interlock = "

const pluginSample = `{"session":$SESSION,"cwd":$DIR,"tool":"bash","args":{"command":$COMMAND}}`

// Plugin returns the whole of a file that has a Source, with argv as the command that it runs.
func (f File) Plugin(argv []string) string {
	return strings.NewReplacer(
		pluginMarker+"[]", pluginMarker+string(encode(argv)),
		`const missing = ""`, "const missing = "+string(encode(f.missing())),
	).Replace(pluginStart + f.Source)
}

// PluginCommand returns the command that one of interlock's plugins runs, or nil for other source.
func PluginCommand(source []byte) []string {
	var argv []string
	_, rest, _ := bytes.Cut(source, []byte(pluginMarker))
	if json.NewDecoder(bytes.NewReader(rest)).Decode(&argv) != nil || len(argv) == 0 {
		return nil
	}
	return argv
}

// decodePlugin reads the Call of plugin.js.
func decodePlugin(c *Call, p Object) {
	c.Tool, c.Conversation, c.ID = p.Text("tool"), p.Text("session", "sessionID"), p.Text("id")
	c.Args, c.Exit = p.Raw("args", "input"), number(p.Raw("exit"))
	switch event := p.Text("event"); {
	case event == "end":
		c.Phase = TurnEnd
	case event == "after" || p.Has("status"):
		c.Phase, c.Failed = After, cmp.Or(p.Text("status"), "completed") != "completed"
	}
}
