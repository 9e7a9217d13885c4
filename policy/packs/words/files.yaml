# backup-words in an archive's name say that it holds the project's own files.
backup-words: [backup, backups, bak, bkp, wip, workspace]

# platform-words in an archive's name say that it is a release.
platform-words: [linux, darwin, macos, windows, amd, arm, aarch]

# not-work may be left out of a copy that still counts as a backup.
not-work: [node_modules, .venv, __pycache__, .git]

# stream-devices are the files in /dev that hold nothing.
stream-devices: ['null', zero, stdout, stderr, stdin, tty, full, console]

# dependency-files declare a project's dependencies, as does any *.lock.
dependency-files:
  [package.json, package-lock.json, pnpm-lock.yaml, go.mod, go.sum, Cargo.toml, pyproject.toml, requirements.txt, Gemfile,
   composer.json, pom.xml]

# compose-files are where docker compose looks for a project.
compose-files: [compose.yaml, compose.yml, docker-compose.yml, docker-compose.yaml]

# template-words, in a file's name, say that people copy it and then fill it in.
template-words: [example, sample, template, tmpl, dist, default]

# not-task-output are the names of ignored files and folders that people and running
# programs fill. A committed task does not get to delete them unasked.
not-task-output:
  [data, '*-data', '*_data', pgdata, dataset, datasets, db, uploads, storage, media, volumes, backup, backups, checkpoints, models,
   notes, 'notes.*', private, 'private-*', '*.local', '*.local.*', '*.docx', '*.xlsx', '*.pptx', '*.ipynb', '*.dump', '*.bak']
