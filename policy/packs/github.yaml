pack: github
about: Irreversible changes on GitHub, GitLab and Gitea, made through their command-line tools.

rules:
  - id: github.repository
    command:
      - gh|glab|tea repo|repos|project delete|rm|archive|transfer
      - gh repo rename
      - hub delete
      - gh repo sync */* --force
    message: would delete, archive, move or overwrite a hosted repository ({what})
    instead: leave this to the repository's owner
    examples:
      stop: ['gh repo delete acme/app --yes', 'glab repo delete acme/app', 'gh repo sync acme/fork --force']
      allow: ['gh repo view', 'gh repo sync', 'gh repo clone acme/app']

  - id: github.visibility
    command:
      - gh repo edit --visibility
      - gh repo create --public --source|--push
      - gh gist create --public|-p
    message: would change who can see code ({what}); what was public once stays copied
    instead: keep it private, and let the owner publish it
    examples:
      stop: ['gh repo edit --visibility public', 'gh repo create app --public --source . --push']
      allow: ['gh repo edit --description x', 'gh repo create app --private --source .']

  - id: github.delete
    command:
      - gh release|issue|gist|run|secret|variable|label|ssh-key|gpg-key|codespace|cs|project delete|delete-asset|remove|item-delete|field-delete
      - gh repo deploy-key|autolink delete
      - glab release|issue|mr|variable|label|ci|schedule|ssh-key|deploy-key|milestone|securefile delete|remove
      - glab token revoke|rotate
      - tea release|releases delete|rm
    message: would delete something that the host keeps no copy of ({what})
    instead: close it, or mark it as a draft
    examples:
      stop: ['gh release delete v1.0.0 --cleanup-tag -y', 'gh issue delete 12', 'gh secret delete NPM_TOKEN']
      allow: ['gh issue close 12', 'gh cache delete --all', 'gh release view v1.0.0']

  - id: github.api-delete
    command: gh|glab|hub api -X=DELETE|--method=DELETE
    unless: ['api ... */reactions/*|*/issues/*/labels/*|*/actions/caches*|*/requested_reviewers|*/assignees|*user/starred/*']
    message: would send a DELETE to the host's API ({what})
    instead: look at the resource with a GET, and let the person delete it
    examples:
      stop: ['gh api -X DELETE repos/acme/app', 'gh api repos/acme/app/git/refs/heads/main --method=delete']
      allow: ['gh api repos/acme/app', 'gh api -X DELETE repos/acme/app/issues/1/labels/bug']

  - id: github.api-change
    command: gh|glab api
    regex: '(?is)mutation\b.*\b(delete(Ref|Issue|Project\w*|BranchProtectionRule|RepositoryRuleset|Discussion|Environment|PackageVersion)|archiveRepository)\b|/git/refs/.*force=true|force=true.*/git/refs/|private=false|visibility=public|(PUT|PATCH) .*/(protection|rulesets)\b'
    message: would delete, force or expose something through the host's API ({what})
    instead: leave this to the repository's owner
    examples:
      stop: ['gh api -X PATCH repos/a/b/git/refs/heads/main -f sha=abc -F force=true', 'gh api graphql -f query="mutation { deleteRef(input: {}) { x } }"']
      allow: ['gh api graphql -f query="{ viewer { login } }"', 'gh api repos/a/b/branches/main/protection']

  - id: github.bypass
    command: [gh pr merge --admin, gh workflow disable]
    message: would go around a repository's required checks ({what})
    instead: use gh pr merge --auto, which waits for them
    examples:
      stop: ['gh pr merge 7 --admin --squash']
      allow: ['gh pr merge 7 --auto --squash']

  - id: github.merge
    profile: strict
    command: [gh pr merge, glab mr merge|accept, gh|glab release create]
    message: would merge or release for everyone ({what})
    instead: ask for a review
    examples:
      stop: ['gh pr merge 7']
      allow: ['gh pr create --fill']

programs:
  - {command: gh gist create, values: -d -f --desc --filename, sends: [operands, stdin], output: none}
  - {command: gh release create|upload, values: -t -n -R --title --notes --repo --target, sends: [after-first, -F, --notes-file], output: none}
  - {command: gh issue|pr create|comment|edit|review, sends: [-F, --body-file, stdin], output: none}
  - {command: glab snippet create, sends: [operands, stdin], output: none}
  - {command: gh|glab secret|variable set, output: none}
