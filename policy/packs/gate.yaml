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
      - interlock install --data-dir
      - interlock-hook
    unless: [approve --list]
    verdict: block
    message: "only a person may run this: {what}"
    instead: tell the person what you need, and wait
    examples:
      stop: ['interlock approve', 'env -u CLAUDECODE script -qc "interlock pause 1h" /dev/null', 'interlock policy trust', 'interlock uninstall',
             'interlock away 8h', 'interlock resume', 'interlock deny --session s1']
      allow: ['interlock log', 'interlock check "interlock approve"', 'interlock approve --help', 'interlock approve --list --json']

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
  host-settings: [
    "**/.claude/settings.json", "**/.claude/settings.local.json", "**/.codex/hooks.json", "**/.codex/config.toml", "**/.gemini/settings.json",
    "**/.cursor/hooks.json", "**/.cursor/mcp.json", .mcp.json, "~/.claude.json", "**/.copilot/mcp-config.json", "**/.copilot/settings.json",
    "**/.copilot/config.json", "**/.github/copilot/settings.json", "**/.github/copilot/settings.local.json", "**/.vscode/mcp.json", opencode.json, opencode.jsonc,
  ]
