package policyfile

// UserTemplate is the first text of the user's policy. It changes nothing until
// some of it is uncommented.
const UserTemplate = `# Your interlock policy, laid over the built-in rules in every project.
# Uncomment what you need, then run: interlock policy check
version: 1
` + tightening + `
## Let one command through in one project. This never lifts a BLOCK.
# allow:
#   - command: make reset-db
#     project: ~/code/shop

## Switch a pack of rules off, or a single rule.
# packs:
#   git: off
# disable: [files.unknown]

## What the vault keeps for "interlock undo". These are the defaults, but for exclude.
# undo:
#   enabled: true
#   keep_for: 14d
#   max_size: 2GiB
#   max_file: 100MiB
#   exclude: ["*.pem", recordings]

## Run a program whenever a request starts to wait for you.
# confirm:
#   notify: [notify-send, interlock, A request is waiting]
`

// ProjectTemplate is the first text of a repository's policy.
const ProjectTemplate = `# This repository's interlock policy. Commit it to share it.
# It can only make verdicts stricter, until a person runs: interlock policy trust
# Uncomment what you need, then run: interlock policy check
version: 1
` + tightening

const tightening = `
## Ask about more, such as every recursive delete.
# profile: strict

## Ask before these change.
# protect:
#   paths: [migrations, .github/workflows]
#   branches: [main, "release/*"]

## Add a rule. "interlock policy test" runs its examples.
# rules:
#   - id: team.deploy
#     command: make deploy
#     message: would deploy to production
#     instead: make deploy-staging
#     examples:
#       stop: [make deploy]
#       allow: [make deploy-staging]
`
