# destroying-verbs ask whatever their noun is, unless it is a trifle: acme widgets delete.
destroying-verbs:
  [delete, del, destroy, drop, purge, wipe, erase, truncate, terminate, decommission, deprovision, undeploy, teardown, nuke,
   obliterate, annihilate, expunge, shred, unpublish, deregister, revoke, rmr, dispose]

# removing-verbs ask with a resource or a store as their noun, or with a flag that skips a confirmation.
removing-verbs: [remove, rm, reset, unregister, forget, retire, discard, yank, reinit, reinitialize, recreate]

# emptying-verbs ask only with a store as their noun: queue clear.
emptying-verbs: [clear, flush, empty, prune, uninstall, trash, zap, expire, overwrite]

# forced-verbs ask only with a flag that skips a confirmation: acme down --yes.
forced-verbs: [down, reinstall, uninstall, empty]

# incomplete-verbs need a noun or an operand.
incomplete-verbs: [delete, del, drop, truncate, revoke]

# loading-verbs fill a database, so that --drop or --truncate beside one is about its tables.
loading-verbs: [import, load, loader, seed, sync, restore, migrate, ingest, populate]

# document-extensions end the name of a file that a program filters, so that --delete beside one is about its content.
document-extensions: [.csv, .tsv, .json, .jsonl, .xml, .ini, .txt, .md, .html, .pdf, .ipynb, .png, .jpg, .mp4, .wav]

# admin-programs are named as a server's tools are. They remove no dependencies and seldom ask first.
admin-programs: ['*ctl', '*admin', '*adm', '*mgr']

# harmful-phrases are other verbs, each with a noun that makes it destroy something.
harmful-phrases:
  [clean db, clean database, cleanup db, cleanup database, fresh db, fresh database, fresh migrate, fresh migration, restore db,
   restore database, restore snapshot, restore volume, restore cluster, restore instance, rollback snapshot, revert snapshot,
   rebuild server, rebuild instance, reinstall server, reinstall instance, reimage *, format disk, format drive, format volume,
   format device, format partition, kill cluster, down stack, cancel subscription, cancel account, cancel order, close account,
   deactivate account, deactivate user, suspend account, suspend user, refund *, void invoice, void payment, create refund,
   create payout, uninstall app, uninstall vm, uninstall release, clear metadata, tear down, uninstall setup, clean eventdata,
   cleanup trashbin, cleanup namespace, empty project, shutdown deployment]

# reading-verbs change nothing, whatever follows them: acme list deleted, list_drop_rules.
reading-verbs:
  [get, list, ls, read, search, find, grep, describe, show, view, cat, fetch, preview, explain, lookup, help, man, docs, info,
   status, inspect, diff, plan, check, validate, verify, lint, test, tests, bench, count, tail, why, doctor, completion,
   download, pull, clone, checkout, wait, whoami, print, echo, say, ask, open, repro, reproduce, debug, synth, can, sqlflush,
   simulate, query, logs, consume, sub, subscribe, select, confirm, sqlmigrate, trace, dry, listen, serve]

# changing-verbs change something without destroying it. What follows one is a name, not a subcommand.
changing-verbs:
  [add, create, new, make, generate, gen, g, scaffold, init, install, set, unset, put, post, update, upgrade, edit, modify,
   patch, replace, rename, move, mv, copy, cp, sync, import, load, insert, write, apply, merge, close, reopen, comment, review,
   approve, assign, label, annotate, tag, attach, detach, associate, enable, disable, start, stop, restart, reboot, scale,
   resize, rollback, undo, revert, restore, rotate, cancel, kill, up, down, migrate, seed, build, rebuild, reinstall, reimage,
   format, clean, cleanup, fresh, invoke, trigger, rerun, grant, authorize, register, transfer, fork, archive, cordon, uncordon,
   drain, taint, expose, suspend, resume, deactivate, refund, void, tear, revision, makemigrations, commit, unlink, startapp,
   produce, shutdown]

# sending-verbs hand something to another machine, whatever the program.
sending-verbs: [push, publish, upload, release, submit, send, pub]

# deploying-verbs do so too, and ask if production is named anywhere in the command.
deploying-verbs: [deploy, redeploy, promote, ship]

# verbs-or-nouns are nouns when another verb follows: acme deploy list, acme comment delete 7.
verbs-or-nouns:
  [deploy, release, upload, push, build, list, view, plan, check, comment, review, label, tag, import, sync, trigger, archive,
   transfer, migrate, post, grant, revision, fork, patch, refund, seed, set, update, commit, query, logs]

# stores hold data.
stores:
  [db, database, table, schema, collection, index, indices, bucket, queue, topic, stream, volume, dataset, datasource, data,
   storage, store, backup, mailbox, inbox, trash, keyspace, vault, wallet, disk, flash, row, record, document, message, tenant,
   customer, order, user, account, sql, redis, postgres, pg, mysql, mongo, kv, userdata, eventdata, trashbin]

# resources are other things that people depend on.
resources:
  [server, instance, vm, machine, cluster, node, host, droplet, stack, service, app, application, site, project, org,
   organization, team, member, namespace, workspace, repo, repository, deployment, domain, zone, dns, certificate, cert, secret,
   credential, identity, realm, role, group, subscription, invoice, payment, snapshot, pool, device, factory, channel, email,
   mail, number, issue, ticket, page, experiment, pipeline, workflow, function, resource, infra, infrastructure, upload, photo,
   media, contact, everything, prod, production, staging, pod, standby, replica, principal, peer]

# trifles are things whose loss costs no work, under any verb: pip cache purge.
trifles:
  [cache, cached, config, configuration, conf, setting, option, preference, alias, dependency, dep, deps, plugin, extension,
   module, toolchain, build, dist, tmp, temp, transient, coverage, lock, lockfile, pid, session, cookie, css, unused,
   whitespace, breakpoint, highlight, marker, selection, reaction, assignee, reviewer, timer, watch, star, drag, completion,
   shim, venv, virtualenv, simulator, pycache, pyc, generated, clipboard, screen, pssession, psdrive, derived]

# attachments are trifles when they are removed, reset or cleared, but not when they are deleted: remove_label.
attachments:
  [label, tag, watcher, filter, tab, todo, task, cron, context, browser, package, library, component, target, tool, theme,
   image, container, artifact, output, log, console, remote, hook, link, variable, env, job, password, state, stats, kernelspec,
   mcp, template, source, reference, pkg]

# service-nouns are trifles or attachments to a command, but not to a tool, which nearly always stands for a service.
service-nouns:
  [configuration, module, extension, alias, session, screen, lock, build, variable, env, password, state, job, template, source,
   target, hook, artifact, image, component, library, theme]

# parts name a piece of the noun before them: a cache entry is a cache.
parts: [entry, item, key, value, file, dir, directory, folder, data, profile, pool, tag, context, list]

# fillers say nothing of what a verb acts on.
fillers:
  [all, old, run, exec, batch, bulk, force, hard, permanent, permanently, the, a, an, many, one, multiple, now, cli, admin, api,
   manage, and, then, or, allow, management]

# prepositions end a noun: remove_label_from_issue.
prepositions: [from, by, for, in, on, of, with, to, at, if, before, after, older]

# confirming-flags skip a confirmation, or widen a command to everything. They are written without dashes.
confirming-flags:
  [y, yes, f, force, forced, confirm, noconfirm, no-confirm, skip-confirm, skip-confirmation, no-prompt, noinput, no-input,
   non-interactive, no-interaction, assume-yes, auto-approve, really, yes-i-really-mean-it, hard, permanent, permanently, all,
   volumes, bypass-warning]

# rehearsing-flags make a command only say what it would do.
rehearsing-flags:
  [help, dry-run, dryrun, dry, what-if, whatif, noop, no-op, pretend, simulate, check, plan, preview-only, validate-only,
   syntax-check, list-tasks, list-hosts, list-tags]

# switches are flags that take no value, in the programs that have them.
switches:
  [-v, -vv, -q, -y, -f, --yes, --force, --all, --verbose, --quiet, --silent, --debug, --json, --no-color, --no-input, --raw,
   --no-raw, --tls, --no-auth-warning, --now, --wait, --ignore-not-found]

# action-keys name a flag, or an argument of a tool, whose value is the verb.
action-keys:
  [action, actions, operation, operations, op, verb, method, command, subcommand, cmd, operationname, operationid, actionname,
   actiontype, operationtype, tool, toolname, toolslug, mode, ability]

# text-flags take a name or a pattern, which may look like a verb: mocha --grep delete.
text-flags:
  [k, t, m, n, e, g, s, p, grep, filter, name, title, message, match, pattern, query, search, select, run, only, skip, exclude,
   tag, label, type, C, dir, cwd, prefix, project]

# environment-keys name a flag or a variable that says where a command acts.
environment-keys: [e, env, environment, stage]

# script-extensions end the name of a script.
script-extensions: [.sh, .bash, .zsh, .py, .js, .mjs, .cjs, .ts, .mts, .rb, .php, .pl, .ps1, .exs, .go, .jar]

# package-extensions end the name of a package that is ready for a registry.
package-extensions: [.deb, .rpm, .apk, .aab, .ipa, .whl, .gem, .nupkg, .snap, .vsix, .crate, .changes]

# plain-programs have no subcommands: their operands are text, files or the names of tests.
plain-programs:
  [cd, pushd, echo, printf, test, '[', touch, tee, sort, uniq, tr, cut, wc, head, tail, grep, egrep, fgrep, rg, ag, ack, sed,
   awk, jq, yq, ls, tree, stat, file, which, whereis, type, hash, command, man, info, help, tldr, apropos, whatis, cheat,
   basename, dirname, realpath, readlink, export, alias, unalias, unset, read, sleep, seq, date, diff, chmod, chown, rmdir,
   truncate, tar, zip, unzip, gzip, patch, ps, pgrep, pkill, kill, killall, locate, mdfind, fzf, ast-grep, sg, semgrep, comby,
   sd, ctags, cloc, tokei, say, cowsay, figlet, logger, notify-send, open, xdg-open, code, cursor, vi, vim, nvim, nano, emacs,
   subl, pytest, py.test, unittest, nose2, nosetests, tox, nox, jest, vitest, mocha, ava, tap, jasmine, karma, playwright,
   cypress, rspec, cucumber, behave, phpunit, pest, bats, ctest, ginkgo, gotestsum, prettier, biome, ruff, black, isort, flake8,
   mypy, pyright, pydoc, perldoc, ri, tsc, gcc, g++, cc, clang, rustc, javac, esbuild, terser, uglifyjs, webpack, rollup,
   ffmpeg, convert, magick, plop, hygen, yo, claude, codex, gemini, aider, llm, interlock, write-host, write-output,
   select-string, ffprobe, espeak, dict, trans, howdoi, pandoc, hyperfine, locust, godog, bru, newman, robot, hurl, k6,
   artillery, dasel, xmlstarlet, crudini, mlr, xsv, qsv, csvcut, gum, dialog, whiptail, goimports, staticcheck, rubocop,
   shellcheck, ncdu, dust, eza, input, settings, codespell]

# checking-programs are plain programs too.
checking-programs: ['*lint', '*fmt', '*format']

# task-runners take several tasks, each of which is read by itself: make build db-drop.
task-runners: [make, gmake, rake, gradle, gradlew, mvn, mvnw, ant, sbt, grunt, gulp, mage, invoke, inv]

# local-commands act only on what this machine can fetch or build again, or have rules for all that they can lose.
# They are patterns as in a rule. The last one to match decides, and "!" takes a command out again.
local-commands:
  - npm|pnpm|yarn|bun|deno|pip|pip3|pipx|uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|mamba|micromamba|cargo|rustup|go|gem|bundle|bundler
  - dotnet|nuget|pod|carthage|flutter|dart|cabal|stack|ghcup|opam|luarocks|cpan|cpanm|conan|vcpkg|spack|pecl|tlmgr|elm|zig
  - apt|apt-get|apt-key|apt-mark|add-apt-repository|aptitude|dpkg|yum|dnf|zypper|rpm|pacman|yay|paru|apk|snap|flatpak|brew|port|pkg|winget|choco|scoop
  - nix|nix-env|nix-store|nix-channel|guix|devbox|nvm|fnm|volta|n|asdf|mise|rbenv|rvm|pyenv|jenv|sdk|sdkmanager|tfenv|corepack|krew|update-alternatives
  - bazel|bazelisk|buck2|cmake|ninja|meson|scons|xcodebuild|ccache|sccache|watchman|coverage|pre-commit|direnv|ollama|jupyter|ipython
  - pm2|forever|tmux|zellij|screen|journalctl|launchctl|ip|route|iptables|ip6tables|ufw|firewall-cmd|tc|nmcli
  - xattr|setfacl|ssh-add|ssh-keygen|gpg|gsettings|dconf|plutil|plistbuddy|exiftool|objcopy|strip|ar|7z|jj|hg|sl|svn|stg|gt|git-*|wt
  - docker|podman|nerdctl|docker-compose|podman-compose|buildah|crictl|kind|k3d|minikube|tilt|localstack|act|adb|pm|simctl|xcrun
  - stow|chezmoi|zinit|zplug|antigen|fisher|tmuxinator|npkill|rush|lerna|juliaup|elan|swiftly|bluetoothctl|resolvectl|pio|platformio
  - wp theme|plugin|option|transient|language|package
  - mix release|assets.*|deps.*
  - magento *:static-content:*
  - fastly purge
  - swift package|sdk
  - make|gmake|just|rake|task -n|--dry-run|--just-print|-T|--tasks|-D|--describe|--show|--list|--summary
  - ansible-galaxy role|collection remove
  - grype|trivy
  - idb terminate
  - composer remove|rm|global|config
  - rails|hanami|ember destroy|d
  - nx|turbo|expo|ng|cordova|ionic remove|rm|reset|daemon
  - systemctl reset-failed|clean
  - php *artisan *:publish
  - supervisorctl remove|clear
  - helm dependency|dep|plugin|repo|create|package|template|registry
  - kubectl|oc|k config|krew|kustomize
  - gh|glab config|alias|extension|auth|cache
  - gcloud|az|aws|doctl config|configure|components|extension|auth|sso
  - terraform|tofu|terragrunt init|workspace|providers
  - supabase|wrangler|firebase|vercel|netlify|pulumi|cdk|sam init|new|build|start|stop|gen|migration|dev
  - mvn|mvnw ... dependency:*
  - '!npm|pnpm|yarn|bun|deno|cargo|go|dotnet|dart|mise run|run-script|task|xtask'
  - '!dotnet *.dll'
  - '!npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|pdm|gem|nuget|docker|podman|nerdctl|docker-compose|hg|svn|jj publish|unpublish|push|yank'
  - '!docker|podman compose|image|manifest|stack|service push|deploy|create|update|scale|rm'
  - '!docker|podman ... build --push'

# remote-programs act on another machine, so that any verb of theirs that is not a reading one changes something there.
remote-programs:
  [aws, gcloud, gsutil, bq, az, azd, azcopy, doctl, hcloud, linode-cli, vultr-cli, scw, oci, ibmcloud, openstack, rclone, s3cmd, mc,
   kubectl, oc, k, helm, helmfile, argocd, flux, eksctl, kops, nomad, consul, vault, terraform, tofu, terragrunt, pulumi, cdk, sam,
   serverless, sls, sst, ansible-playbook, gh, glab, tea, jira, heroku, vercel, vc, netlify, ntl, fly, flyctl, railway, wrangler,
   firebase, supabase, neonctl, pscale, turso, kamal, dokku, eas, shopify, stripe, twilio, sentry-cli, doppler, redis-cli,
   valkey-cli, mongoimport, mongorestore, pg_restore, createdb, docker, podman, http, https, xh, mail, mailx, sendmail, msmtp, mutt]

# changing-commands are commands of remote-programs that change something, though no verb says so.
changing-commands:
  - ansible-playbook|mongoimport|mongorestore|pg_restore|createdb|mail|mailx|sendmail|msmtp|mutt
  - gh|glab api -X=POST|-X=PUT|-X=PATCH|-X=DELETE|--method=POST|--method=PUT|--method=PATCH|--method=DELETE|-f|-F|--field|--raw-field|--input
  - '!gh|glab api -X=GET|--method=GET'
  - '!gh|glab api graphql'
  - gh|glab api graphql ... query=*mutation*
  - gh workflow run
  - gh pr ready
  - kubectl|oc|k|nomad run
  - aws ec2|ecs run-*
  - aws s3 mb|rb
  - redis-cli|valkey-cli hset|hdel|lpush|rpush|sadd|zadd|incr|setex|mset|xadd

# deploying-commands are deploys under another verb.
deploying-commands:
  - kubectl|oc|k apply|replace
  - kubectl|oc|k set image
  - helm|helmfile install|upgrade|apply|sync
  - argocd app sync
  - pulumi|railway|azd up
  - eas update
  - supabase db push
  - aws s3 sync * s3://*
  - gh workflow run *deploy*|*release*
  - ansible-playbook
  - vercel|vc --prod|--production|--target
  - '!vercel|vc build|pull|ls|list|env|logs|inspect'

# consoles are the subcommands, and the tools, that run code inside an application.
consoles: [tinker, shell, shell_plus, runner, console, eval, 'php:eval']

# script-runners run the script that is their first operand.
script-runners: ['python*', 'pypy*', py, node, deno, bun, tsx, ts-node, zx, ruby, perl, php, sh, bash, zsh, dash, java, go, mix, elixir]

# test-scripts are words in the name of a script that runs tests, or tries something out.
test-scripts: [runtests, runtest, tests, spec, repro, reproduce, bench, benchmark]

# not-live-words take the sense of production from the word beside them: non-prod, live-reload.
not-live-words: [non, no, not, pre, reload, preview, test, dev, staging, like]

# django-commands come with Django, so that a project has no file for them.
django-commands:
  [runserver, test, migrate, makemigrations, showmigrations, sqlmigrate, check, shell, dbshell, collectstatic, createsuperuser,
   startapp, loaddata, dumpdata, makemessages, compilemessages, flush, help]
