# Release archives. docs/install.md says how to build and check them.
version: 2
project_name: interlock

before:
  hooks:
    - sh scripts/release-extras.sh

builds:
  - &build
    id: interlock
    binary: interlock
    main: ./cmd/interlock
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/interlock/interlock/internal/version.Number={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: interlock-hook
    binary: interlock-hook
    main: ./cmd/interlock-hook

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - CONTRIBUTING.md
      - SECURITY.md
      - docs
      # What the manual links to.
      - server.json
      - config/schema/*.json
      - policy/packs/*.yaml
      - gate/example_test.go
      - internal/advice/route/catalog.yaml
      - internal/record/audit/testdata/store-v1/{bundle.jsonl,checkpoint.txt}
      - {src: config/schema/*.json, dst: schema, strip_parent: true}
      - {src: bin/release/completions/*, dst: completions, strip_parent: true}
      - {src: bin/release/THIRD_PARTY_LICENSES, strip_parent: true}

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true # the archives are built in dist/, and published nowhere
