package host

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/confedit"
)

// An Obstacle keeps a host from running a hook that is installed.
type Obstacle struct {
	Cause, Fix string
	// HostAsks means that the host itself raises the matter before it starts work.
	HostAsks bool
}

func obstacle(cause, fix string) *Obstacle { return &Obstacle{Cause: cause, Fix: fix} }

// Inactive returns what keeps a host from running the hooks of a scope in this project, as far
// as its settings tell, or nil.
func (p Places) Inactive(h Host, s Scope) *Obstacle {
	switch h {
	case Claude:
		return switchedOff(confedit.Path{"disableAllHooks"}, true,
			filepath.Join(p.Dir(h, Project), "settings.local.json"), p.HookFile(h, Project), p.HookFile(h, User))
	case Codex:
		return p.codexObstacle(s)
	case Copilot:
		return p.copilotObstacle(s)
	case Gemini:
		return p.geminiObstacle()
	default:
		return nil
	}
}

// settings reads a file for a look at its switches. One that cannot be read sets none.
func settings(path ...string) *confedit.Doc {
	doc, err := ReadSettings(filepath.Join(path...))
	if err != nil {
		doc, _ = confedit.Parse("", nil)
	}
	return doc
}

// switchedOff reports the first file that sets key, if it sets it to off.
func switchedOff(key confedit.Path, off bool, files ...string) *Obstacle {
	for _, file := range files {
		var value bool
		if !settings(file).Get(key, &value) {
			continue
		}
		if value != off {
			return nil
		}
		name := strings.Join(key, ".")
		return obstacle(fmt.Sprintf("%s is %t in %s, which switches hooks off", name, off, file), "Remove that setting")
	}
	return nil
}

func within(dir, outer string) bool {
	rel, err := filepath.Rel(outer, dir)
	return err == nil && filepath.IsLocal(rel)
}

func (p Places) codexObstacle(s Scope) *Obstacle {
	file := filepath.Join(p.Dir(Codex, User), "config.toml")
	if off := switchedOff(confedit.Path{"features", "hooks"}, false, file); off != nil {
		return off
	}
	config := settings(file)
	var level string
	if config.Get(confedit.Path{"projects", p.Project, "trust_level"}, &level); s == Project && level != "trusted" {
		return obstacle("Codex ignores this project's hooks until the folder is trusted", "Start `codex` here, trust the folder, and accept the hooks under \"Hooks need review\"")
	}
	review := obstacle("Codex skips a new or changed hook, without a word, until you accept it", "Start `codex` and accept interlock's hooks under \"Hooks need review\"")
	hooks, _ := p.InstalledHooks(Codex, s)
	i := slices.IndexFunc(hooks, func(k Hook) bool { return k.Event == "PreToolUse" })
	if i < 0 {
		return review
	}
	state := confedit.Path{"hooks", "state", fmt.Sprintf("%s:pre_tool_use:%s:%s", p.HookFile(Codex, s), hooks[i].At[2], hooks[i].At[4])}
	if !config.Has(state.To("trusted_hash")) {
		return review
	}
	return switchedOff(state.To("enabled"), false, file)
}

func (p Places) copilotObstacle(s Scope) *Obstacle {
	user, project := p.Dir(Copilot, User), filepath.Join(p.Dir(Copilot, Project), "copilot")
	off := switchedOff(confedit.Path{"disableAllHooks"}, true, p.HookFile(Copilot, s),
		filepath.Join(project, "settings.local.json"), filepath.Join(project, "settings.json"),
		filepath.Join(user, "settings.json"), filepath.Join(user, "config.json"))
	if off != nil || s == User {
		return off
	}
	var trusted []string
	settings(user, "config.json").Get(confedit.Path{"trustedFolders"}, &trusted)
	if slices.ContainsFunc(trusted, func(dir string) bool { return within(p.Project, dir) }) {
		return nil
	}
	return obstacle("Copilot CLI ignores this project's hooks until the folder is trusted", "Start `copilot` here and trust the folder for future sessions")
}

func (p Places) geminiObstacle() *Obstacle {
	user, project := p.HookFile(Gemini, User), p.HookFile(Gemini, Project)
	if off := switchedOff(confedit.Path{"hooksConfig", "enabled"}, false, project, user); off != nil {
		return off
	}
	for _, file := range []string{user, project} {
		var disabled []string
		if settings(file).Get(confedit.Path{"hooksConfig", "disabled"}, &disabled); slices.Contains(disabled, "interlock") {
			return obstacle("hooksConfig.disabled in "+file+" lists interlock", "Run `/hooks enable interlock` in Gemini CLI")
		}
	}
	if p.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" || switchedOff(confedit.Path{"security", "folderTrust", "enabled"}, false, user) != nil {
		return nil
	}
	var rules map[string]string
	settings(p.Dir(Gemini, User), "trustedFolders.json").Get(nil, &rules)
	nearest, trusted := "", false
	for dir, rule := range rules {
		covers := dir
		if rule == "TRUST_PARENT" {
			covers = filepath.Dir(dir)
		}
		if within(p.Project, covers) && len(dir) > len(nearest) {
			nearest, trusted = dir, rule != "DO_NOT_TRUST"
		}
	}
	if trusted {
		return nil
	}
	return &Obstacle{
		Cause:    "Gemini CLI runs no hook in a folder that is not trusted, and this one is not",
		Fix:      "Start `gemini` in each project and trust the folder",
		HostAsks: true,
	}
}
