GO ?= go
export CGO_ENABLED = 0

RELEASE = $(GO) test -count=1 -tags integration -timeout 40m ./integration/release
BENCH = $(GO) test -run '^$$' -timeout 60m

.PHONY: build install generate test integration integration-hosts lint verify verify-guardrail verify-machine-contracts \
	verify-package-surface verify-pack-contents verify-install-smoke verify-use-smoke surface soak \
	bench bench-assess bench-undo bench-proxy bench-ledger bench-matrix bench-routing

build:
	$(GO) build -o bin/ ./cmd/...

install:
	$(GO) install ./cmd/...

generate:
	$(GO) generate ./...

# Needs only Go and git. With INTERLOCK_TEST_POSTGRES set, it covers PostgreSQL too.
test:
	$(GO) test ./...

# Needs what the scripts in .ci/setup install; a test says so if it has to skip.
integration:
	$(GO) test -count=1 -tags integration -timeout 15m ./integration/... ./assess/internal/programs
	$(GO) test -count=1 -tags integration ./internal/facts -run '^TestReftable$$'

# The real agent hosts that do not fit in CI's time, one at a time.
integration-hosts:
	sh .ci/setup/hosts.sh more
	$(GO) test -count=1 -tags integration,morehosts -timeout 20m -v ./integration/hosts -run MoreHosts

lint:
	$(GO) vet -tags integration,morehosts ./...
	golangci-lint run ./...

verify: test verify-guardrail verify-machine-contracts verify-package-surface verify-pack-contents verify-install-smoke verify-use-smoke

verify-guardrail:
	$(GO) test -count=1 ./internal/door/mcp -run '^TestGuardrail'
	@echo '[smoke:guardrail] OK'

verify-machine-contracts:
	$(GO) test -count=1 ./config/schema
	@echo '[verify:machine-contracts] OK'

verify-package-surface:
	$(RELEASE) -run PackageSurface

verify-pack-contents:
	$(RELEASE) -run PackContents

verify-install-smoke:
	$(RELEASE) -run InstallSmoke

verify-use-smoke:
	$(RELEASE) -run UseSmoke

# Rewrites the list of what is promised to users, after a deliberate change.
surface:
	$(RELEASE) -run PackageSurface -update

# The long forms of the crash and truth tests.
soak:
	$(GO) test -count=1 -timeout 60m -v ./gate -run '^TestCrashes$$' -kills 1000
	$(GO) test -count=1 -timeout 60m -v ./internal/facts -run '^TestTruth$$' -states 40
	$(GO) test -count=1 -timeout 60m -v ./cmd/interlock -run '^TestTwoAgentsAndAPerson$$' -steps 500
	$(GO) test -count=1 -timeout 60m ./gate -run '^TestWhatGoesUnaskedComesBack$$' -histories 100
	$(GO) test -count=1 -timeout 60m -v ./internal/vault -run '^TestKills$$' -kills 1000
	$(GO) test -count=1 -timeout 180m ./internal/vault -run '^TestUndoAgainstTheTruth$$' -runs 10000

# Each benchmark prints its ratio, from one run with both sides taking turns. Those beside
# a bare commit run long, because it is slower while its write-ahead log still grows.
bench:
	$(BENCH) -tags integration ./integration/hosts -bench HookProcess -benchtime 300x
	$(BENCH) ./internal/door/mcp -bench OverStdio -benchtime 10000x
	$(BENCH) ./internal/door/mcp -bench 'OverHTTP|ServeStart' -benchtime 5x
	$(BENCH) ./internal/door/mcp -bench ServeMemory -benchtime 1x

# COMMANDS is a file of JSON lines, each with a "command".
bench-assess:
	$(BENCH) ./assess -bench Assess -benchtime 5x $(if $(COMMANDS),-commands $(abspath $(COMMANDS)))
	$(BENCH) ./internal/facts -bench LargeRepository -benchtime 7x
	$(BENCH) ./internal/facts -bench ManyUntracked -benchtime 3x

bench-undo:
	$(BENCH) -tags integration ./integration/undo -bench Step -benchtime 41x
	$(BENCH) -tags integration ./integration/undo -bench Memory -benchtime 5x
	$(BENCH) -tags integration ./integration/undo -bench Database -benchtime 1x

bench-proxy:
	$(BENCH) ./internal/door/proxy -bench Latency -benchtime 200x
	$(BENCH) ./internal/door/proxy -bench 'LargeResult|Callers' -benchtime 2x

bench-ledger:
	$(BENCH) ./internal/record/audit -bench Scale -benchtime 1x -entries 1000000
	$(BENCH) ./internal/record/audit -bench 'Clutter|Skim' -benchtime 1x
	$(BENCH) ./internal/session/report -bench Report -benchtime 1x -steps 10000 -entries 1000000

bench-matrix:
	$(BENCH) ./internal/advice/matrix -bench Simulation
	$(BENCH) ./internal/advice/memory -bench Recall -benchtime 300x

# DATA is a folder of the public samples that docs/measurements.md names.
bench-routing:
	$(GO) run ./internal/advice/route/cmd/bench $(if $(DATA),-data $(DATA))
