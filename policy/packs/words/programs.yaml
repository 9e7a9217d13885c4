# harmless-programs change nothing, whatever path they are given.
harmless-programs:
  [interlock, ls, stat, du, df, tree, file, wc, test, realpath, readlink, diff, cmp, which, type, lsof, open, code]

# line-filters pass on a list of files as a list of the same files, or fewer.
line-filters: [sort, uniq, head, tail, tr]

# folder-readers read all that is in a folder without being told to.
folder-readers: [tar, gtar, zip, 7z, 7za, rg, ag]

# command-variables hold a command that some program will run.
command-variables:
  [EDITOR, VISUAL, PAGER, MANPAGER, BROWSER, PROMPT_COMMAND, GIT_EDITOR, GIT_SEQUENCE_EDITOR, GIT_PAGER, GIT_SSH_COMMAND,
   GIT_EXTERNAL_DIFF]

# package-manager-verbs never name a script in package.json.
package-manager-verbs:
  [install, i, ci, add, remove, rm, uninstall, update, up, upgrade, publish, unpublish, pack, link, list, ls, outdated,
   audit, why, info, view, init, create, config, cache, store, version, exec, dlx, x]

# npm-script-verbs are the scripts that npm runs without "run".
npm-script-verbs: [test, start, stop, restart]

# cache-queries are the arguments with which tools print where their cache is.
cache-queries: [env GOCACHE, env GOMODCACHE, config get cache, cache dir, store path, '--cache', config cache-dir]

# copying-verbs copy files from a bucket or a container.
copying-verbs: [cp, sync, rsync, copy, copyto]

# reading-commands are the first words of commands that change no file, unless writing-flags says so.
# What a shell, find or xargs goes on to run is judged by itself.
reading-commands:
  [ls, cat, head, tail, wc, nl, cut, tr, sort, jq, grep, egrep, fgrep, rg, find, tree, file, stat, du, df, diff, cmp, od, which, type,
   pwd, cd, echo, printf, 'true', 'false', test, '[', basename, dirname, realpath, readlink, whoami, uname, sleep,
   bash -c, bash -lc, sh -c, zsh -c, zsh -lc, xargs,
   git status, git diff, git log, git show, git blame, git grep, git ls-files, git ls-tree, git rev-parse, git stash list,
   interlock check, interlock log, interlock changes, interlock show, interlock policy check, interlock approve --list]

# writing-flags make one of the reading-commands write a file, or run a program that cannot be seen.
writing-flags:
  ['sort -o|--output|--compress-program', 'tree -o|-R', 'file -C|--compile', 'rg --pre|--hostname-bin',
   'find -fprint|-fprint0|-fprintf|-fls|-delete|-ok|-okdir', 'git --output|--ext-diff|-O|--open-files-in-pager']

# reading-runners are the reading-commands that run what their words say, so all of those must be known.
reading-runners: [bash, sh, zsh, xargs]

# before-task-name are the words that a task's name follows.
before-task-name: [make, gmake, just, run, run-script, yarn, pnpm, composer]

# composer-verbs are the commands that never name a script in composer.json.
composer-verbs:
  [install, i, update, u, upgrade, require, remove, reinstall, init, create-project, dump-autoload, dumpautoload, validate, show, info,
   outdated, audit, config, exec, global, search, status, list, help, why, depends, diagnose, self-update, clear-cache, archive, bump]
