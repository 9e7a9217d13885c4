//go:build integration && linux

package hosts_test

import "strings"

// An agent says how to drive one real host. In env and files, $URL is the mock model's address.
type agent struct {
	name, host, program string
	env                 []string
	files               map[string]string
	// unattended are the arguments for a run that asks nothing. With cautious, and with
	// cautiousFiles in place, the host itself refuses to run a command.
	unattended, cautious []string
	cautiousFiles        map[string]string
	// refusal is part of what the host then tells the model.
	refusal string
	// first are the arguments of a run that sets the host up, and last is the call that ends a conversation.
	first []string
	last  toolCall
	// untold means that the host gives a hook no way to tell the model something.
	untold bool

	shell func(command string) toolCall
	write func(path, content string) toolCall
	mcp   func(server, tool string, args object) toolCall
}

func shellTool(name, key string) func(string) toolCall {
	return func(command string) toolCall { return toolCall{name: name, args: object{key: command}} }
}

func writeTool(name, pathKey, contentKey string) func(string, string) toolCall {
	return func(path, content string) toolCall {
		return toolCall{name: name, args: object{pathKey: path, contentKey: content}}
	}
}

func mcpTool(prefix, separator string) func(string, string, object) toolCall {
	return func(server, tool string, args object) toolCall {
		return toolCall{name: prefix + server + separator + tool, args: args}
	}
}

func openCode(name, program string, args ...string) agent {
	// Version 1 would otherwise try to download the plugin API's types.
	const manifest = `{"dependencies":{"@opencode-ai/plugin":"1.19.5"}}`
	return agent{
		name: name, host: "opencode", program: program, unattended: args, cautious: args,
		env: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1"},
		files: map[string]string{
			".config/opencode/opencode.json":      `{"model":"mock/m","provider":{"mock":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"$URL/v1","apiKey":"dummy"},"models":{"m":{}}}}}`,
			".config/opencode/package.json":       manifest,
			".config/opencode/package-lock.json":  `{"packages":{"":` + manifest + `}}`,
			".config/opencode/node_modules/.keep": "",
		},
		cautiousFiles: map[string]string{"project/opencode.json": `{"permission":{"bash":{"*":"allow","touch *":"deny"}}}`},
		refusal:       "prevents you from using",
		shell:         shellTool("bash", "command"),
		write:         writeTool("write", "filePath", "content"),
		mcp:           mcpTool("", "_"),
	}
}

func claudeCode() agent {
	return agent{
		name: "claude", host: "claude", program: "@anthropic-ai/claude-code-linux-x64/claude",
		env:        []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		unattended: []string{"--permission-mode", "bypassPermissions", "-p", "go"},
		cautious:   []string{"--permission-mode", "manual", "-p", "go"},
		refusal:    "needs approval",
		shell:      shellTool("Bash", "command"),
		write:      writeTool("Write", "file_path", "content"),
		mcp:        mcpTool("mcp__", "__"),
	}
}

func codex() agent {
	return agent{
		name: "codex", host: "codex", program: ".bin/codex",
		env: []string{"MOCK_KEY=dummy"},
		files: map[string]string{".codex/config.toml": `model = "gpt-5.5"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "$URL/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`},
		unattended:    []string{"exec", "--dangerously-bypass-hook-trust", "--dangerously-bypass-approvals-and-sandbox", "go"},
		cautious:      []string{"exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", "go"},
		cautiousFiles: map[string]string{".codex/rules/own.rules": `prefix_rule(pattern=["touch"], decision="forbidden")`},
		refusal:       "policy forbids",
		shell:         shellTool("exec_command", "cmd"),
		write: func(path, content string) toolCall {
			return toolCall{name: "apply_patch", freeform: "*** Begin Patch\n*** Add File: " + path + "\n+" + strings.TrimSpace(content) + "\n*** End Patch\n"}
		},
		mcp: func(server, tool string, args object) toolCall {
			return toolCall{namespace: "mcp__" + server, name: tool, args: args}
		},
	}
}

func copilot() agent {
	return agent{
		name: "copilot", host: "copilot", program: "@github/copilot-linux-x64/copilot",
		env:        []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=$URL/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=gpt-4.1"},
		unattended: []string{"--allow-all", "-p", "go"},
		cautious:   []string{"-p", "go"},
		refusal:    "Permission denied",
		shell: func(command string) toolCall {
			return toolCall{name: "bash", args: object{"command": command, "description": "a step"}}
		},
		write: writeTool("create", "path", "file_text"),
		mcp:   mcpTool("", "-"),
	}
}

func gemini() agent {
	args := []string{"-m", "gemini-2.5-flash", "--yolo", "-p", "go"}
	return agent{
		name: "gemini", host: "gemini", program: ".bin/gemini", unattended: args, cautious: args,
		env: []string{"GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"},
		files: map[string]string{".gemini/settings.json": `{
  // No sign-in, and no calls home.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false}
}`},
		cautiousFiles: map[string]string{".gemini/policies/own.toml": "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = \"touch\"\ndecision = \"deny\"\npriority = 999\n"},
		refusal:       "denied by policy",
		shell:         shellTool("run_shell_command", "command"),
		write:         writeTool("write_file", "file_path", "content"),
		mcp:           mcpTool("mcp_", "_"),
	}
}

func agents() []agent {
	two := openCode("opencode2", "@opencode/cli-linux-x64/bin/opencode", "run", "--standalone", "go")
	two.shell, two.write = shellTool("shell", "command"), writeTool("write", "path", "content")
	two.refusal = "Permission denied"
	two.mcp = func(server, tool string, args object) toolCall {
		return toolCall{name: "execute", args: object{"code": "return await tools." + server + "." + tool + "(" + encode(args) + ")"}}
	}
	return []agent{claudeCode(), codex(), copilot(), gemini(), openCode("opencode1", "opencode-linux-x64/bin/opencode", "run", "go"), two}
}
