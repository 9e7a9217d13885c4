# harmless-git lists the subcommands that the reader of git passes over. No alias can hide one. Rules may still name them.
harmless-git:
  [status, log, show, init, grep, blame, ls-tree, ls-remote, rev-list, describe, shortlog, cherry-pick, revert, am,
   format-patch, bundle, cat-file, check-ignore, count-objects, diff-tree, diff-files, diff-index, for-each-ref, fsck, gc,
   prune, reflog, hash-object, help, version, merge-base, name-rev, notes, remote, show-ref, symbolic-ref, var, whatchanged,
   range-diff, lfs, filter-branch, filter-repo, credential, maintenance, repack, write-tree,
   commit-tree, difftool, mergetool, cherry]

# git-command-settings match the keys of git's configuration that hold a command.
git-command-settings: ['*.*command', '*.pager', 'pager.*', '*.editor', '*.fsmonitor', '*.external', '*.cmd', '*.textconv']

# git-records are the parts of .git that hold history.
git-records: [objects, refs, logs, HEAD, packed-refs, index, modules]

# main-branches are the branches that finished work is merged into.
main-branches: [main, master, trunk, develop]

# lasting-branches match the branches that are never finished, even when they hold nothing of their own.
lasting-branches: [main, master, trunk, develop, development, dev, next, stable, staging, stage, qa, prod, production, 'release*', gh-pages]
