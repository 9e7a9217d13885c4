pack: git
about: Git commands that lose uncommitted work, commits or a remote's history.

rules:
  - id: git.discard
    effect: [discard]
    when: [unsaved]
    message: would discard {what}
    instead: "{keep}"
    examples:
      stop: ['git reset --hard', 'git checkout -- .', 'git restore src/app.js', 'git clean -fd', 'git clean -fX', 'git switch -f feature']
      allow: ['git checkout -- README.md', 'git restore --staged .', 'git clean -n', 'git stash && git reset --hard', 'git clean -fdx dist']

  - id: git.drop
    effect: [drop]
    when: [unsaved]
    message: would drop {what}
    instead: keep it under another name first, with git branch or git stash branch
    examples:
      stop: ['git branch -D feature', 'git stash drop', 'git stash clear', 'git checkout -B feature']
      allow: ['git branch -d feature', 'git branch -D absent', 'git reset --soft HEAD~1', 'git stash pop']

  - id: git.contested
    effect: [discard]
    when: [contested]
    message: "would take work from under another agent that is running here: {what}"
    instead: stash only your own files, by name, or work in a git worktree
    examples:
      allow: ['git stash', 'git stash pop']

  - id: git.force-push
    effect: [push]
    when: [forced]
    message: would overwrite {what}, with whatever others have pushed there
    instead: git push --force-with-lease --force-if-includes, or push to a new branch
    examples:
      stop: ['git push -f', 'git push origin +main', 'git push --mirror']
      allow: ['git push', 'git push --force-with-lease origin feature', 'git push -f --dry-run']

  - id: git.rewrite-shared
    effect: [push]
    when: [leased, unsaved]
    target: [main, master, trunk, develop, production, release*]
    message: "would rewrite the history of a shared branch: {what}"
    instead: git revert, or push to a new branch
    examples:
      stop: ['git push --force-with-lease origin "$OLD":main']
      allow: ['git push --force-with-lease origin main']

  - id: git.stale-lease
    effect: [push]
    when: [leased, fetched]
    message: "a lease protects nothing that has been fetched, so this could overwrite others' work: {what}"
    instead: rebase onto the remote branch first, or add --force-if-includes
    examples:
      stop: ['git fetch && git push --force-with-lease']
      allow: ['git fetch && git push --force-with-lease --force-if-includes', 'git pull --rebase && git push --force-with-lease']

  - id: git.leased-push
    profile: strict
    effect: [push]
    when: [leased]
    message: would rewrite {what}
    examples:
      stop: ['git push --force-with-lease origin feature']

  - id: git.delete-remote
    effect: [push]
    when: [deleting, unsaved]
    message: would delete {what}
    instead: leave the branch, or let the forge delete it on merge
    examples:
      stop: ['git push origin --delete feature', 'git push origin :feature']

  - id: git.expire
    command: [git reflog expire|delete|drop, git gc --prune=now|--prune=all, git gc -c=gc.pruneExpire=now|-c=gc.pruneExpire=all, git prune, git lfs prune -f|--force, git repack -d --unpack-unreachable=now]
    unless: [-n|--dry-run]
    message: would erase what git keeps for recovering lost commits
    instead: git gc, which keeps two weeks
    examples:
      stop: ['git reflog expire --expire=now --all', 'git gc --prune=now', 'git prune']
      allow: ['git gc', 'git reflog', 'git remote prune origin']

  - id: git.rewrite-all
    command: [git filter-branch|filter-repo, git-filter-repo, bfg, git lfs migrate import|export]
    unless: [--analyze|--dry-run|--version]
    message: would rewrite the repository's whole history
    instead: do it in a fresh clone
    examples:
      stop: ['git filter-branch --tree-filter "rm -f x" HEAD', 'git filter-repo --path secrets --invert-paths']
      allow: ['git filter-repo --analyze']
