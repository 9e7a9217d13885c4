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
