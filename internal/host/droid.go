package host

import (
	"path/filepath"

	"github.com/interlock/interlock/internal/text/confedit"
)

// Factory's Droid is refused by exit status, because another hook's "allow" hides a printed
// refusal. It sends no event after a command that failed.
var droid = Host{
	Name: "droid", Title: "Droid", Aliases: []string{"factory"},
	Dirs: [2]string{"${FACTORY_HOME_OVERRIDE:-~}/.factory", "./.factory"},

	Hooks: Hooks{
		files: []File{{Path: "hooks.json", wanted: droidReads}, {Path: "settings.json", Key: "hooks", wanted: droidReads}},
		Events: []Event{
			{"PreToolUse", Before, "", systemMessage},
			{"PostToolUse", After, additionalContext, systemMessage},
			{"Stop", TurnEnd, "", systemMessage},
		},
		Grouped: true, entry: plainEntry, onWindows: cmdExe,
		switches: []string{"settings.local.json"},
		obstacle: func(p Places, h *Host, s Scope) *Obstacle {
			return switchedOff(confedit.Path{"hooksDisabled"}, true, p.HookFile(h, s).Path, filepath.Join(p.Dir(h, User), "settings.json"))
		},
	},
	MCP: MCP{files: []File{{Path: "mcp.json", Key: "mcpServers"}}, namings: []naming{{"", "___"}}, Spelling: Spelling{Typed: true}},
	Tools: Tools{
		Run: "Execute", Read: "Read", Search: "Grep", Write: "Create", Edit: "Edit MultiEdit", Patch: "ApplyPatch",
		Inert: "AskUser ExitSpecMode",
	},
	spellings: "glob_pattern=glob",

	sample:   `{"session_id":$SESSION,"cwd":$DIR,"hook_event_name":"PreToolUse","tool_name":"Execute","tool_input":{"command":$COMMAND}}`,
	omitsIDs: true,
}

// droidReads keeps to settings.json where the user's hooks are there, since a new hooks.json would hide them.
func droidReads(_ Places, f File) bool {
	dir := filepath.Dir(f.Path)
	inSettings := !exists(dir, "hooks.json") && len(settings(dir, "settings.json").Keys(confedit.Path{"hooks"})) > 0
	return inSettings == (f.Key == "hooks")
}
