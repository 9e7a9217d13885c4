pack: shell
about: Text that the gate cannot read, and the wrappers that it looks through.

rules:
  - id: shell.unreadable
    effect: [unreadable]
    except: [established]
    message: cannot judge {what}
    instead: split it into smaller, plain steps
    examples:
      stop: ['echo "unclosed', 'if true; then', ':(){ :|:& };:']
      allow: ['echo "closed"']

programs:
  # Wrappers: the rest of the line is a command.
  - {command: sudo|doas|pkexec|run0, values: -u -g -h -p -C -R -T -U -r -t --user --group --host --prompt, chdir: [-D, --chdir], runs: operands}
  - {command: command, unless: -v|-V, runs: operands}
  - {command: builtin|nohup|setsid|unbuffer|busybox|toybox|chronic|catchsegv|noglob|nocorrect|winpty|eatmydata|fakeroot|torsocks|proxychains|proxychains4|rlwrap, runs: operands}
  - {command: exec, values: -a, runs: operands}
  - {command: time|gtime, values: -f -o --format --output, runs: operands}
  - {command: nice|ionice|stdbuf, values: -n -c -p -i -o -e --adjustment --class, runs: operands}
  - {command: caffeinate, values: -t -w, runs: operands}
  - {command: arch, values: -arch -d -e, runs: operands}
  - {command: xcrun, values: -f --find -sdk --sdk -toolchain --toolchain, runs: operands}
  - {command: sandbox-exec|taskpolicy, values: -f -n -p -D -c -d -g -t -l, runs: operands}
  - {command: timeout|gtimeout, values: -k -s --kill-after --signal, runs: after-first}
  - {command: chrt|taskset|gosu|su-exec|setarch|faketime, runs: after-first}
  - {command: flock, values: -w -E --timeout, code: [-c, --command], runs: after-first}
  - {command: strace|ltrace|valgrind|xvfb-run|firejail|unshare|nsenter|systemd-run|setpriv|prlimit, values: -o -e -p -s -t -u --unit, runs: operands}
  - {command: chroot, runs: after-first, remote: true}
  - {command: su|runuser|sg|script, values: -s -l -u -g --shell, code: [-c, --command], runs: after-dashes}
  - {command: watch, values: -n --interval, code: operands}
  - {command: entr|watchexec|nodemon|hyperfine, values: -e -w, runs: after-dashes, code: [--exec, -x, --prepare]}
  - {command: tmux new|new-session|new-window|neww|split-window|splitw|run-shell, values: -s -t -n -x -y, chdir: -c, code: operands}
  - {command: tmux send-keys|send, values: -t, code: first}
  - {command: screen, values: -S -c -p, runs: operands}
  - {command: at|batch, code: stdin}
  - {command: ssh|scp|sftp -o, values: -o, code: [ProxyCommand=, LocalCommand=]}
  - {command: tar|gtar --checkpoint-action|--to-command, values: --checkpoint-action, code: [exec=, --to-command]}
  - {command: wsl, values: -d -u --distribution --user, runs: operands}

  # Package runners and environment managers.
  - {command: npx|pnpx|bunx|uvx, values: -p --package --from --with --python, code: [-c, --call], runs: operands}
  - {command: [npm exec|x, pnpm exec|dlx, yarn exec|dlx, bun x, bundle exec, composer exec, pipx run, go tool], values: -p -w --package --workspace --spec, chdir: [-C, --dir], runs: operands}
  - command: [uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|mamba|micromamba|devbox run, uv tool run]
    values: -n -p -e -w --name --prefix --python --with --extra --group --package --project --env-file --from --index --with-requirements
    chdir: [--directory, --cwd]
    runs: operands
  - {command: [rbenv|pyenv|nodenv|asdf|fnm exec, volta run], runs: operands}
  - {command: [direnv exec, nvm exec|run, rustup run], runs: after-first}
  - {command: [mise exec|x, doppler|op|infisical run, aws-vault exec, dotenvx run, chamber exec], runs: after-dashes}
  - {command: [dotenv run, dotenv|dotenv-cli, env-cmd, railway run], values: -e -f -s -v --file --service --environment, runs: operands}
  - {command: [yarn workspace *, lerna exec], values: --scope, runs: operands}
  - {command: yarn workspaces foreach, values: -j --jobs --include --exclude --from, runs: operands}
  - {command: cross-env|corepack|shx|spring|sail, runs: operands}
  - {command: nix develop|shell -c|--command, runs: operands}
  - {command: nix develop|shell *#*|. -c|--command, runs: operands}
  - {command: nix-shell, code: [--run, --command]}

  # Another machine, or a container.
  - command: ssh|autossh|mosh
    values: -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w
    code: [after-first, stdin]
    sends: stdin
    remote: true
  - {command: sshpass, values: -p -f, runs: operands}
  - command: [docker|podman|nerdctl|lxc|incus exec, docker|podman|nerdctl container exec, docker|podman compose exec|run, docker-compose|podman-compose exec|run]
    values: -e -u -v -p --env --env-file --user --index --name --volume --entrypoint --detach-keys
    chdir: [-w, --workdir]
    runs: after-first
    remote: true
  - {command: kubectl|oc exec|debug|run, runs: after-dashes, remote: true}
  - {command: [gcloud compute ssh, fly|flyctl ssh console, vagrant ssh, aws ecs execute-command], code: [--command, -C, -c], remote: true}
  - {command: az vm run-command invoke, code: --scripts, remote: true}
  - {command: [adb shell, ddev exec], code: operands, remote: true}
  - {command: ddev|lando, unless: exec, runs: operands}
  - {command: heroku run, values: -a -r --app --remote, code: operands, remote: true}
