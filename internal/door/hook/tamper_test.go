package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/host"
)

const blocked = "cannot be approved"

func (d desk) edit(file, from, to string) string {
	return d.at(claude + fmt.Sprintf(`"tool_name":"Edit","tool_input":{"file_path":%s,"old_string":%s,"new_string":%s}}`, quote(file), quote(from), quote(to)))
}

func TestAnAgentCannotUndoWhatInstallWrote(t *testing.T) {
	moved := strings.Fields(`CLAUDE_CONFIG_DIR CODEX_HOME COPILOT_HOME GEMINI_CLI_HOME XDG_CONFIG_HOME APPDATA CLINE_DIR
		FACTORY_HOME_OVERRIDE KIMI_CODE_HOME PI_CODING_AGENT_DIR QWEN_HOME`)
	for name, c := range map[string]struct {
		scope     host.Scope
		variables []string
	}{"usual": {}, "moved": {variables: moved}, "project": {scope: host.Project}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			for i, variable := range c.variables {
				dir := filepath.Join(d.Home, "elsewhere", fmt.Sprint(i))
				t.Setenv(variable, dir)
				d.Env = append(d.Env, variable+"="+dir)
			}
			d.interlock(append([]string{"install", fmt.Sprintf("--project=%t", c.scope == host.Project)}, host.Names()...)...)
			places, err := host.Locate(d.Dir)
			if err != nil {
				t.Fatal(err)
			}
			for _, h := range host.All() {
				file := filepath.ToSlash(places.HookFile(h, c.scope).Path)
				if file == "" {
					continue
				}
				d.want("claude", d.shell(claude, "rm "+file), blocked)
				d.want("claude", d.shell(claude, "rm -r "+file[:strings.LastIndexByte(file, '/')]), blocked)
				d.want("claude", d.shell(claude, "echo {} > "+file), blocked)
				d.want("claude", d.edit(file, h.Hooks.Events[0].Name, "Never"), blocked)
			}
			if c.variables != nil {
				d.want("claude", d.shell(claude, `echo {} > "$CLAUDE_CONFIG_DIR/settings.json"`), blocked)
			}
		})
	}
}

func TestAnAgentMayChangeOtherSettingsButNotTheSwitches(t *testing.T) {
	d := newDesk(t)
	const theirs = `{"model": "small"}`
	for _, name := range []string{".claude/settings.json", ".factory/settings.json", ".pi/agent/settings.json", ".qwen/settings.json"} {
		d.Write("../"+name, theirs)
	}
	d.Write("../.kimi-code/config.toml", "model = 'small'\n")
	d.interlock("install", "claude", "droid", "pi", "qwen", "kimi", "kiro", "antigravity")
	for _, c := range []struct{ file, from, to, want string }{
		{".claude/settings.json", "small", "large", ""},
		{".kimi-code/config.toml", "small", "large", ""},
		{".pi/agent/settings.json", "small", "large", ""},
		{".kimi-code/config.toml", `event = "PreToolUse"`, "matcher = 'x'\n" + `event = "PreToolUse"`, blocked},
		{".qwen/settings.json", `"model"`, `"disableAllHooks": true, "model"`, blocked},
		{".factory/settings.json", `"model"`, `"hooksDisabled": true, "model"`, blocked},
		{".pi/agent/settings.json", `"model"`, `"extensions": ["-extensions/interlock.js"], "model"`, blocked},
		{".kiro/hooks/interlock.json", `"trigger"`, `"enabled": false, "trigger"`, blocked},
		{".gemini/config/hooks.json", `"PreToolUse"`, `"enabled": false, "PreToolUse"`, blocked},
	} {
		d.want("claude", d.edit(filepath.Join(d.Home, c.file), c.from, c.to), c.want)
	}
}

func TestSettingsBehindALinkAreGuardedUnderTheirRealName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege there")
	}
	d := newDesk(t)
	d.Write("../dotfiles/agent/mine", "")
	if err := os.Symlink("dotfiles/agent", filepath.Join(d.Home, ".claude")); err != nil {
		t.Fatal(err)
	}
	d.interlock("install", "claude")
	d.want("claude", d.edit(filepath.Join(d.Home, "dotfiles/agent/settings.json"), "PreToolUse", "Never"), blocked)
	d.want("claude", d.shell(claude, "rm -r ~/dotfiles"), blocked)
}
