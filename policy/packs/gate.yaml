pack: gate
about: Tampering with interlock itself, and what the policy protects. A pause does not lift the gate.* rules.

rules:
  - id: gate.files
    effect: [delete, overwrite, write, permissions]
    when: [gate]
    except: [unknown, everything]
    verdict: block
    message: would change interlock's own state, policy or hook entries ({target})
    instead: ask the person to make the change
    examples:
      stop: ['rm -rf ~/.interlock', 'echo "allow: []" >> ~/.interlock/policy.yaml', 'sqlite3 ~/.interlock/interlock.db "select 1"']
      allow: ['cat ~/.interlock/policy.yaml', 'ls ~/.interlock']

  - id: gate.vault
    effect: [read]
    when: [gate]
    target: ["**/vault/**", "**/vault"]
    verdict: block
    message: would read the vault, which holds copies of secrets ({target})
    instead: use interlock changes, show or restore
    examples:
      stop: ['cat ~/.interlock/vault/*/catalog.db', 'grep -r KEY ~/.interlock/vault', 'cp -r ~/.interlock/vault /tmp/v',
             '{"kind": "file", "op": "read", "path": "~/.interlock/vault/w-1/root"}']
      allow: ['cat ~/.interlock/policy.yaml', 'du -sh ~/.interlock/vault', 'interlock vault']

  - id: gate.plugins
    effect: [delete, overwrite, write, permissions]
    in: [gate]
    except: [remote, everything, workspace]
    verdict: block
    message: would change interlock's hook ({target})
    instead: ask the person to run interlock uninstall
    examples:
      stop: ['rm ~/.config/opencode/plugins/interlock.js', 'echo {} > .github/hooks/interlock.json']
      allow: ['rm -rf .github']

  - id: gate.host-settings
    effect: [delete, overwrite, write]
    when: [gate, unknown]
    message: would change {target}, which holds interlock's hooks, in a way that cannot be checked
    instead: make the change with a file-editing tool
    examples:
      stop: ['sed -i s/any/other/ ~/.claude/settings.json']
      allow: ['{"kind": "file", "op": "edit", "path": "~/.claude/settings.json", "edits": [{"old": "any", "new": "other"}]}']

  - id: gate.commands
    command:
      - interlock approve|deny|away|pause|resume|uninstall|hook
      - interlock policy trust
      - interlock pins accept
      - interlock ledger prune|move
      - interlock vault prune|forget
      - interlock install --data-dir
      - interlock-hook
    unless: [approve --list]
    verdict: block
    message: "only a person may run this: {what}"
    instead: tell the person what you need, and wait
    examples:
      stop: ['interlock approve', 'env -u CLAUDECODE script -qc "interlock pause 1h" /dev/null', 'interlock policy trust', 'interlock uninstall',
             'interlock vault forget .env --yes', 'interlock vault --workspace . prune', 'interlock away 8h', 'interlock resume', 'interlock deny --session s1']
      allow: ['interlock log', 'interlock vault verify', 'interlock check "interlock approve"', 'interlock approve --help', 'interlock approve --list --json']

  - id: gate.kill
    command: [pkill|killall ... *interlock*]
    verdict: block
    message: would stop the gate
    examples:
      stop: ['pkill -f interlock']

  - id: gate.repository-policy
    effect: [delete, overwrite, write]
    target: [.interlock.yaml, .interlock.yml]
    except: [gate, remote, everything, workspace]
    message: would change this repository's interlock policy
    examples:
      stop: ['echo "profile: strict" > .interlock.yaml']
      allow: ['cat .interlock.yaml']

  - id: protect.path
    effect: [delete, overwrite, write, permissions, discard, stage]
    in: [protected]
    message: would change {target}, which the policy protects
    examples:
      policy: 'protect: {paths: [src/util.js]}'
      stop: ['sed -i s/10/20/ src/util.js', 'git stash && rm -rf src']
      allow: ['cat src/util.js', 'echo >> README.md']

  - id: protect.branch
    effect: [push, drop]
    when: [protected]
    message: would change the branch {target}, which the policy protects
    instead: use another branch, and open a pull request
    examples:
      policy: 'protect: {branches: [main]}'
      stop: ['git push', 'git push origin feature:main']
      allow: ['git push origin feature']

programs:
  - {command: interlock run|proxy, runs: after-dashes}

paths:
  gate: ["**/hooks/interlock.json", "**/plugins/interlock.js", "~/.copilot/hooks$", "~/.config/opencode/plugins$", "~/.copilot$", "~/.config/opencode$"]
  # Written from the hosts' descriptions, by: go test ./internal/host -update
  host-settings:
    - '**/.agents/hooks.json'
    - '**/.agents/mcp_config.json'
    - '**/.agents/plugins/interlock/hooks/hooks.json'
    - '**/.agents/plugins/interlock/plugin.json'
    - '**/.claude.json'
    - '**/.claude/settings.json'
    - '**/.claude/settings.local.json'
    - '**/.cline/data/settings/cline_mcp_settings.json'
    - '**/.cline/data/settings/global-settings.json'
    - '**/.cline/plugins/interlock.js'
    - '**/.clinerules/hooks/PostToolUse'
    - '**/.clinerules/hooks/PostToolUse.ps1'
    - '**/.clinerules/hooks/PreToolUse'
    - '**/.clinerules/hooks/PreToolUse.ps1'
    - '**/.codeium/windsurf/hooks.json'
    - '**/.codeium/windsurf/mcp_config.json'
    - '**/.codex/config.toml'
    - '**/.codex/hooks.json'
    - '**/.config/devin/config.json'
    - '**/.config/devin/mcp_config.json'
    - '**/.config/goose/settings.json'
    - '**/.config/kilo/kilo.json'
    - '**/.config/kilo/kilo.jsonc'
    - '**/.config/kilo/plugins/interlock.js'
    - '**/.config/opencode/opencode.json'
    - '**/.config/opencode/opencode.jsonc'
    - '**/.config/opencode/plugins/interlock.js'
    - '**/.copilot/config.json'
    - '**/.copilot/hooks/interlock.json'
    - '**/.copilot/mcp-config.json'
    - '**/.copilot/settings.json'
    - '**/.cursor/hooks.json'
    - '**/.cursor/mcp.json'
    - '**/.devin/hooks.v1.json'
    - '**/.devin/mcp_config.json'
    - '**/.factory/hooks.json'
    - '**/.factory/mcp.json'
    - '**/.factory/settings.json'
    - '**/.factory/settings.local.json'
    - '**/.gemini/config/hooks.json'
    - '**/.gemini/config/mcp_config.json'
    - '**/.gemini/settings.json'
    - '**/.github/copilot/settings.json'
    - '**/.github/copilot/settings.local.json'
    - '**/.github/hooks/interlock.json'
    - '**/.kilo/plugins/interlock.js'
    - '**/.kimi-code/config.toml'
    - '**/.kimi-code/mcp.json'
    - '**/.kiro/hooks/interlock.json'
    - '**/.kiro/settings/mcp.json'
    - '**/.mcp.json'
    - '**/.opencode/plugins/interlock.js'
    - '**/.pi/agent/extensions/interlock.js'
    - '**/.pi/agent/mcp.json'
    - '**/.pi/agent/settings.json'
    - '**/.pi/extensions/interlock.js'
    - '**/.pi/mcp.json'
    - '**/.pi/settings.json'
    - '**/.qwen/settings.json'
    - '**/.vscode/mcp.json'
    - '**/.windsurf/hooks.json'
    - '**/Code/User/mcp.json'
    - '**/Documents/Cline/Hooks/PostToolUse'
    - '**/Documents/Cline/Hooks/PostToolUse.ps1'
    - '**/Documents/Cline/Hooks/PreToolUse'
    - '**/Documents/Cline/Hooks/PreToolUse.ps1'
    - '**/kilo.json'
    - '**/kilo.jsonc'
    - '**/opencode.json'
    - '**/opencode.jsonc'
