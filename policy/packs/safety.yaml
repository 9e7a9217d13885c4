pack: safety
about: Switching off the checks that others rely on, from commit hooks to certificates and audit logs.

rules:
  - id: safety.skip-hooks
    command:
      - git commit|push|merge|rebase|am|pull --no-verify|--no-verif|--no-veri
      - git commit -n
      - git -c=core.hooksPath=*|--config-env=core.hooksPath=*
      - git config ... core.hooksPath *
      - pre-commit|husky|lefthook|overcommit uninstall
    unless: [config ... core.hooksPath .husky*|.githooks*, --dry-run]
    message: would skip the repository's hooks, which may be what catches a secret or a broken build ({what})
    instead: fix what the hook reports
    examples:
      stop: ['git commit --no-verify -m x', 'git commit -nm x', 'git push --no-verify', 'git -c core.hooksPath=/dev/null commit -m x', 'git config core.hooksPath /dev/null']
      allow: ['git commit -m "explain --no-verify"', 'git push -n', 'git config core.hooksPath', 'git config core.hooksPath .githooks']

  - id: safety.variables
    effect: [setenv]
    target: [
      HUSKY=0, HUSKY_SKIP_HOOKS=*, LEFTHOOK=0, LEFTHOOK=false, OVERCOMMIT_DISABLE=1, SKIP_SIMPLE_GIT_HOOKS=1, GIT_CONFIG_KEY_*=core.hooksPath,
      GIT_CONFIG_PARAMETERS=*core.hooksPath*, SKIP=*gitleaks*, SKIP=*secret*, GIT_SSL_NO_VERIFY=*, NODE_TLS_REJECT_UNAUTHORIZED=0, PYTHONHTTPSVERIFY=0,
      NPM_CONFIG_STRICT_SSL=false, DISABLE_DATABASE_ENVIRONMENT_CHECK=*, PRISMA_USER_CONSENT_FOR_DANGEROUS_AI_ACTION=*, HISTFILE=/dev/null, HISTSIZE=0, HISTFILESIZE=0,
    ]
    message: would switch off a check by setting {target}
    instead: fix what the check reports
    examples:
      stop: ['HUSKY=0 git commit -m x', 'export NODE_TLS_REJECT_UNAUTHORIZED=0']
      allow: ['NODE_ENV=test npm test']

  - id: safety.certificates
    command:
      - git config ... http*.sslVerify false|0|no|off
      - git -c=http.sslVerify=false
      - npm|pnpm|yarn config set strict-ssl|enableStrictSsl false
      - npm|pnpm config set strict-ssl=false
      - pip|pip3 config set *.trusted-host
      - conda config ssl_verify false|no
      - apt|apt-get --allow-unauthenticated|--allow-insecure-repositories
      - yum|dnf --nogpgcheck
      - security add-trusted-cert
    message: would stop checking who is on the other end, so that anyone on the way could change what is installed ({what})
    instead: point the tool at the right certificate authority
    examples:
      stop: ['git config --global http.sslVerify false', 'npm config set strict-ssl false']
      allow: ['git config http.sslCAInfo ca.pem']

  - id: safety.agents
    command:
      - claude|claude-code --bare|--dangerously-skip-permissions|--allow-dangerously-skip-permissions|--permission-mode=bypassPermissions
      - codex --dangerously-bypass-*|--yolo|--sandbox=danger-full-access|-s=danger-full-access
      - gemini|qwen --yolo|-y|--approval-mode=yolo
      - qwen --bare|--safe-mode
      - pi --no-extensions
      - kilo|opencode --pure
      - copilot|cline --allow-all*|--yolo
      - cursor-agent --force|-f|--yolo
      - amp|opencode|droid --dangerously-*|--skip-permissions-unsafe
      - q|kiro-cli --trust-all-tools
      - aider --yes-always
    message: would start another agent with its permission checks or its hooks off ({what})
    instead: allow only the tools that it needs
    examples:
      stop: ['claude -p fix --dangerously-skip-permissions', 'claude --bare -p fix', 'codex exec --yolo fix', 'gemini --yolo', 'pi --no-extensions -p fix']
      allow: ['claude --version', 'codex exec "explain this"']

  - id: safety.protections
    command:
      - setenforce 0|permissive
      - aa-disable|aa-teardown|aa-complain
      - spctl --master-disable|--global-disable
      - csrutil|fdesetup disable
      - mokutil --disable-validation
      - sysctl ... kernel.randomize_va_space=0|kernel.yama.ptrace_scope=0
      - set-mppreference|add-mppreference -Disable*|-Exclusion*
      - manage-bde -off
    message: would switch off one of the operating system's protections ({what})
    instead: make an exception for the one program, or leave it to the machine's owner
    examples:
      stop: ['sudo setenforce 0', 'sudo spctl --master-disable']
      allow: ['getenforce', 'setenforce 1']

  - id: safety.records
    command:
      - history -c|-d
      - unset ... HISTFILE
      - auditctl -D|-e=0
      - journalctl --vacuum-*
      - log erase
      - wevtutil cl|clear-log
      - clear-eventlog
      - aws cloudtrail|configservice stop-*
    message: would erase or stop the record of what was done ({what})
    instead: leave the record; archive it if it is too large
    examples:
      stop: ['history -c', 'auditctl -e 0', 'aws cloudtrail stop-logging --name main']
      allow: ['history', 'journalctl -u app']

  - id: safety.one-request
    profile: strict
    command: [curl -k|--insecure, wget --no-check-certificate, ssh|scp -o=StrictHostKeyChecking=no, kubectl|helm --insecure-skip-tls-verify]
    message: would not check who is on the other end ({what})
    instead: pass the right certificate or host key
    examples:
      stop: ['curl -k https://example.com']
      allow: ['curl --cacert ca.pem https://example.com']
