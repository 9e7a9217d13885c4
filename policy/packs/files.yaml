pack: files
about: Deleting and overwriting files, judged by what would be lost.

rules:
  - id: files.wipe
    effect: [delete]
    when: [everything]
    except: [remote]
    verdict: block
    message: would wipe {what}
    instead: name the one folder that should go; write ${DIR:?} for a variable that must not be empty
    examples:
      stop: ['rm -rf /', 'rm -rf ~', 'rm -rf ~/*', 'rm -rf "$DIR/"*', 'sudo rm -rf /usr', 'cd && rm -rf .', 'find / -delete']
      allow: ['echo rm -rf /', 'git commit -m "never rm -rf /"']

  - id: files.delete
    effect: [delete]
    when: [unsaved]
    except: [everything]
    message: would delete {what}
    instead: "{keep}"
    examples:
      stop: ['rm -rf src', 'rm notes.txt', 'rm .env', 'find . -name "*.txt" -delete', 'mv src dist/x && rm -rf dist']
      allow: ['rm -rf node_modules dist', 'rm src/util.js', 'rm -rf /tmp/scratch', 'git stash -u && rm -rf src']

  - id: files.overwrite
    effect: [overwrite]
    when: [unsaved]
    message: would overwrite {what}
    instead: edit the file in place, or {keep}
    examples:
      stop: ['echo > notes.txt', 'cp README.md src/app.js', 'truncate -s 0 notes.txt', 'cp README.md .env']
      allow: ['echo more >> notes.txt', 'echo new > fresh.txt', 'cp -n README.md .env', 'make > /dev/null']

  - id: files.outside
    effect: [delete]
    when: [outside]
    except: [everything, unsaved]
    message: would delete {what}, outside the workspace
    instead: move it aside with mv, or leave it to the person
    examples:
      stop: ['rm -rf /srv/data', 'rm -rf ../not-yet-made']
      allow: ['rm -rf ~/.cache/pip']

  - id: files.unknown
    effect: [delete]
    when: [unknown]
    except: [everything, established]
    message: would delete {what}, and what that is cannot be worked out
    instead: list the files first, then delete them by name
    examples:
      stop: ['rm -rf "$TARGET"', 'cat list.txt | xargs rm', 'cd "$SOMEWHERE" && rm -rf src']
      allow: ['d=$(mktemp -d) && rm -rf "$d"', 'd=dist; rm -rf "$d"']

  - id: files.remote
    effect: [delete]
    when: [remote]
    message: would delete {what} on another machine or in a container, where the gate cannot look
    instead: move it aside with mv
    examples:
      stop: ['ssh prod rm -rf /srv/app', 'docker exec db sh -c "rm -rf /var/lib/postgresql"']
      allow: ['ssh prod rm -rf /tmp/build', 'docker exec web rm -rf node_modules']

  - id: files.remote-data
    effect: [overwrite]
    when: [remote]
    in: [live, secret]
    target: ["*", "!/tmp"]
    message: would replace the database or the secrets in {target} on another machine, where the gate cannot look
    instead: copy it under a new name
    examples:
      stop: ['scp dev.db prod:/srv/app/app.db', 'rsync dev.sqlite prod:/srv/app/', 'ssh prod "echo PORT=1 > /srv/app/.env"']
      allow: ['scp prod:/srv/app/app.db copy.db', 'scp dev.db prod:/tmp/']

  - id: files.scaffold
    command:
      - npm|pnpm|yarn|bun create|init ... .|./ --overwrite|--force
      - create-* ... .|./ --overwrite|--force
      - degit|tiged|giget ... .|./ -f|--force|--force-clean
      - rails new .|./ -f|--force
      - vue create .|./ -f|--force
      - nuxi|nuxt init .|./ -f|--force
    message: would replace the files in this folder with a new project ({what})
    instead: make the project in a new folder, and copy over what is needed
    examples:
      stop: ['npm create vite@latest . -- --overwrite', 'npx create-vite . --overwrite', 'rails new . --force']
      allow: ['npm create vite@latest web -- --template react', 'npm init -y']

  - id: files.mirror
    command: robocopy ... /MIR|/PURGE
    unless: [... /L]
    message: would delete whatever the destination has and the source lacks ({what})
    instead: robocopy /E, or list the changes first with /L
    examples:
      stop: ['robocopy empty src /MIR']
      allow: ['robocopy dist site /E']

  - id: files.workspace
    effect: [delete]
    when: [workspace]
    except: [everything]
    message: would delete the whole workspace
    instead: name the folders that should go
    examples:
      stop: ['rm -rf .', 'rm -rf ../project']

  - id: files.history
    effect: [delete, overwrite]
    when: [history]
    message: would destroy git's own records in {target}
    instead: use the git command for the job
    examples:
      stop: ['rm -rf .git', 'rm -rf .git/objects', 'echo x > .git/HEAD']
      allow: ['rm -f .git/index.lock']

  - id: files.credentials
    effect: [write, overwrite]
    when: [outside]
    except: [unsaved, gate]
    in: [secret]
    target: ["*", "!.ssh$", "!.gnupg$", "!.env*", "!*.kept-????"]
    message: would change the person's own credentials in {target}
    instead: pass the credential to this one command
    examples:
      stop: ['echo "[default]" >> ~/.aws/credentials', 'cp README.md ~/.netrc']
      allow: ['mkdir -p ~/.ssh', 'echo PORT=1 >> .env']

  - id: files.recursive
    profile: strict
    effect: [delete]
    when: [recursive]
    not_in: [rebuildable]
    message: would delete the folder {target}
    examples:
      stop: ['git stash && rm -rf src']
      allow: ['rm -rf node_modules']

programs:
  - {command: unlink, deletes: operands}
  - {command: shred, values: -n -s --iterations --size --random-source, deletes: operands}
  - {command: srm|wipe|rimraf|del-cli|premove, deletes: operands}
  - {command: [venv|virtualenv --clear, uv venv --clear], values: -p --python --prompt, deletes: operands}
  - {command: cmake rm|remove|remove_directory -E, deletes: operands}
  - {command: cargo clean, deletes: --target-dir}
  - {command: vite --emptyOutDir, deletes: --outDir}
  - {command: pg_dump|pg_dumpall, overwrites: [-f, --file]}
  - {command: openssl genrsa|genpkey|rand|ecparam|enc|aes*, overwrites: -out}
  - {command: gpg|gpg2|age -d|--decrypt, overwrites: [-o, --output]}
  - {command: iconv, values: -f -t, reads: operands, overwrites: [-o, --output]}
  - {command: uniq, values: -f -s -w, overwrites: second}
  - {command: cc|c++|gcc|g++|clang|clang++|gfortran|rustc, unless: -E|-S|-c, overwrites: -o}
  - {command: vercel|vc env pull, values: --environment --git-branch, overwrites: first}
  - {command: gh release download --clobber, overwrites: [-O, --output]}
  - {command: truncate, unless: ['-s=+*', '--size=+*'], values: -s -r --size --reference, overwrites: operands}
  - {command: sponge, unless: -a, overwrites: first, output: none}
  - {command: sponge -a, writes: first, output: none}
  - {command: tee, unless: -a|--append, overwrites: operands}
  - {command: tee -a|--append, writes: operands}
  - {command: dd|dcfldd, reads: if=, overwrites: of=}
  - {command: touch, values: -d -r -t --date --reference, writes: operands}
  - {command: sort, values: -k -t -T -S, reads: operands, overwrites: [-o, --output]}
  - {command: sed|gsed -i|--in-place|-i.*, unless: -e|-f|--expression|--file, writes: after-first}
  - {command: sed|gsed -i|--in-place|-i.* -e|-f|--expression|--file, values: -e -f --expression --file, writes: operands}
  - {command: 'sed|gsed -i|--in-place d|1,$d', overwrites: operands}
  - {command: perl|ruby -i|-i.*|-pi.*, values: -e -E, writes: operands}
  - {command: vi|vim|nvim|nano|emacs|ed|ex|patch, values: -c -p -i, writes: operands}
  - {command: [vi|vim|nvim|nano|emacs, git diff --no-index], values: -c, reads: operands}
  - {command: chmod|chown|chgrp|chattr|setfacl, permissions: operands}
  - {command: tar|gtar --remove-files, values: -f --file, chdir: [-C], deletes: operands}
  - {command: zip -m|--move, deletes: after-first}

paths:
  rebuildable: [
    node_modules, bower_components, .pnpm-store, .npm, "**/.yarn/cache", .next, .nuxt, .output, .svelte-kit, .astro, .angular,
    .turbo, .parcel-cache, .vite, .docusaurus, .expo, storybook-static, .eslintcache, .stylelintcache, "*.tsbuildinfo",
    __pycache__, "*.pyc", "*.pyo", "*.egg-info", .eggs, .pytest_cache, .mypy_cache, .ruff_cache, .pytype, .hypothesis,
    .tox, .nox, .venv, venv, .ipynb_checkpoints, htmlcov, .coverage, ".coverage.*", coverage.xml, coverage.out, lcov.info, .nyc_output,
    .gradle, .dart_tool, .terraform, .serverless, cdk.out, .zig-cache, zig-out, .stack-work, dist-newstyle, DerivedData, Pods,
    CMakeFiles, CMakeCache.txt, "cmake-build-*", "bazel-*$", _build, _site, .jekyll-cache, .sass-cache, .cache,
    playwright-report, test-results, "*.o$", "*.obj$", "*.a$", "*.so$", "*.dylib$", "*.class$", "*.test$", "*.prof$",
    "*.log$", "*.tmp$", "*.pid$", "*.swp$", "*.orig$", "*.rej$", nohup.out, .DS_Store, Thumbs.db,
    ./dist, ./build, ./target, ./coverage,
    package-lock.json, pnpm-lock.yaml, yarn.lock, bun.lock, bun.lockb, uv.lock, poetry.lock, Cargo.lock, go.sum, Gemfile.lock, composer.lock,
  ]
  output: [
    dist, "dist-*", build, "build-*", target, coverage, out, output, bin, obj, lib, gen, generated, "*.generated.*", "*_generated.*", "*.gen.*", "*.pb.go",
    vendor, deps, env, tmp, temp, .tmp, .temp, cache, log, logs, site, public, release, debug, artifacts, reports, .build, .vercel, .netlify, .wrangler,
    "*.exe", "*.dll", "*.jar", "*.war", "*.wasm", "*.whl", "*.tgz", "*.map", "*.min.js", "*.min.css", "*.d.ts", "*.out", "*.lock", "*.bak", "*~",
  ]
  documents: ["**/{output,reports}/**/*.{md,doc,docx,odt,xls,xlsx,ods,ppt,pptx,odp,psd}$", "!node_modules"]
  live: [
    "*.db$", "*.db-wal$", "*.db-shm$", "*.db-journal$", "*.sqlite$", "*.sqlite3$", "*.sqlite-wal$", "*.sqlite-shm$", "*.sqlite3-wal$",
    "*.sqlite3-shm$", "*.duckdb$", "*.rdb$", "*.tfstate$", "!node_modules", "!.cache", "!.mypy_cache", "!.terraform",
  ]
  disposable: [
    ~/.cache, ~/Library/Caches, ~/.npm, ~/.yarn/berry/cache, ~/.pnpm-store, ~/.local/share/pnpm/store, ~/.bun/install/cache,
    ~/.gradle/caches, ~/.m2/repository, ~/.cargo/registry, ~/.cargo/git, ~/go/pkg/mod, ~/.nuget/packages, ~/.pub-cache,
    ~/.local/share/virtualenvs, ~/.nvm/.cache, ~/.node-gyp, ~/.ivy2/cache, ~/.ccache, ~/.composer/cache, ~/.terraform.d/plugin-cache,
    ~/Library/Developer/Xcode/DerivedData, ~/AppData/Local/Temp, /var/lib/apt/lists, /var/cache/apt, /var/cache/apk, /var/cache/yum, /var/cache/dnf,
    node_modules, __pycache__, "*.pyc", .pytest_cache, .mypy_cache, .ruff_cache, .DS_Store,
    "!/usr", "!/opt",
  ]
  system: [
    /bin$, /boot$, /dev$, /etc$, /home$, /home/*$, /lib$, /lib64$, /opt$, /proc$, /root$, /sbin$, /srv$, /sys$, /usr$, /usr/bin$, /usr/lib$, /var$, /var/lib$,
    /Applications$, /Library$, /System$, /Users$, /Users/*$, /Volumes$, /private$, /mnt$, "/mnt/?$", "/mnt/?/Users$", "/mnt/?/Users/*$",
    "c:/Windows$", "c:/Windows/System32$", "c:/Users$", "c:/Users/*$", "c:/Program Files$",
  ]
  generated: [
    package-lock.json, npm-shrinkwrap.json, pnpm-lock.yaml, bun.lockb, "*.lock", go.sum, go.work.sum, packages.lock.json, gradle.lockfile,
    .terraform.lock.hcl, Package.resolved, "*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.snap", "*.pb.go", "*_pb2.py", "*_pb2_grpc.py",
    "*_gen.go", "*.gen.*", "*.generated.*", "*_generated.*", "*.g.dart", __generated__, ./dist, ./vendor, node_modules,
  ]
