pack: publishing
about: Publishing and withdrawing packages, which registries do not let anyone take back.
unless:
  - --dry-run|--dryrun|--repository=testpypi|-r=testpypi
  - --registry=*//localhost|--registry=*//localhost:*|--registry=*//localhost/*|--registry=*//127.0.0.1:*|--registry=*//127.0.0.1/*

rules:
  - id: publishing.publish
    command:
      - npm|pnpm|yarn|bun|lerna|changeset|jsr|deno|vsce|ovsx|cargo|poetry|uv|flit|hatch|pdm|rye|maturin|gleam|wasm-pack publish
      - yarn npm publish
      - cargo +* publish
      - cargo release --execute|-x
      - sbt ... publish|publishSigned|sonatypeRelease|sonatypeBundleRelease|ci-release
      - twine|cabal|luarocks|anaconda upload
      - python|python3 *setup.py ... upload
      - gem|nuget|choco push
      - dotnet nuget push
      - pod trunk push
      - dart|flutter pub publish
      - mix hex.publish
      - mvn|mvnw ... deploy|release:perform
      - gradle|gradlew ... publish|publishPlugins|*publishToSonatype|*publishToMavenCentral
      - rake release
      - semantic-release|release-it|np
      - publish-module|publish-script|dput|dupload
      - package_cloud|cloudsmith|fury|buf|cog push
      - conan|snapcraft|charmcraft|deb-s3 upload
      - opam|wally|spago|elm|nimble|apm|mcp-publisher publish
      - ansible-galaxy collection publish
      - vagrant cloud publish
      - lein deploy clojars
      - fastlane deliver|supply
      - eas submit
    unless: [--version|--release-version|--changelog|--no-publish]
    message: would publish a version for everyone, and its number can never be used again ({what})
    instead: check the contents with --dry-run or npm pack, and let the maintainer release it
    examples:
      stop: ['npm publish --access public', 'pnpm -r publish', 'cargo publish', 'twine upload dist/*', 'gem push app-1.0.gem']
      allow: ['npm publish --dry-run', 'npm pack', 'cargo package', 'twine check dist/*', './gradlew publishToMavenLocal']

  - id: publishing.withdraw
    command:
      - npm|pnpm|vsce unpublish|deprecate
      - npm|pnpm|yarn owner|dist-tag|team|org rm|remove
      - npm owner add
      - npm access revoke|set|grant
      - npm token revoke
      - cargo|gem yank
      - cargo|gem owner --remove|-r|--add|-a
      - nuget delete
      - dotnet nuget delete
      - pod trunk delete|deprecate
      - mix hex.retire
      - crane|skopeo delete
      - oras|regctl manifest|tag delete|rm
      - hf|huggingface-cli repo|repo-files ... delete
    unless: [--undo]
    message: would withdraw a package that others depend on, or change who controls it ({what})
    instead: publish a fixed version
    examples:
      stop: ['npm unpublish app@1.0.0 --force', 'cargo yank --version 1.0.0', 'npm owner rm ann app']
      allow: ['npm view app versions', 'cargo yank --undo --version 1.0.0']

  - id: publishing.images
    profile: strict
    command: [docker|podman|helm|oras push, docker buildx build --push, goreleaser release]
    unless: [--snapshot]
    message: would replace what a registry serves under that tag ({what})
    instead: push a new tag from CI
    examples:
      stop: ['docker push acme/app:latest']
      allow: ['docker build -t acme/app .']
