package host

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"runtime"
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

// signature is in every file that is wholly interlock's.
const signature = "Written by `interlock install` and removed by `interlock uninstall`"

// The Source of a script that is itself the hook.
const (
	shScript         = "#!/bin/sh\n# " + signature + ".\n$LINE\n"
	powerShellScript = "# " + signature + ".\r\n$LINE\r\n"
)

// Content returns the whole of a file that has a Source, with argv as the command that it runs.
func (f File) Content(argv []string) string {
	if strings.Contains(f.Source, signature) { // not a plugin
		return strings.Replace(f.Source, "$LINE", f.Line(argv, Event{Phase: f.script}, runtime.GOOS), 1)
	}
	return strings.NewReplacer(
		pluginMarker+"[]", pluginMarker+string(encode(argv)),
		`const missing = ""`, "const missing = "+string(encode(f.missing())),
	).Replace(pluginStart + f.Source)
}

// Executable reports whether the host runs the file itself.
func (f File) Executable() bool { return f.script != Unrelated }

// Ours reports whether install wrote the whole of a file with this content.
func Ours(content []byte) bool { return bytes.Contains(content, []byte(signature)) }

func (f File) written() bool {
	content, _ := ReadFile(f.Path)
	return Ours(content)
}

// pluginCommand returns the command that one of interlock's plugins runs, or nil for other source.
func pluginCommand(source []byte) []string {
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
