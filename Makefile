# demo, test and bench need only Go. .ci/run installs what the others need.

TOOLS        := $(CURDIR)/.tools
LINT_VERSION := 2.12.2
LINT         := $(TOOLS)/golangci-lint-$(LINT_VERSION)
# The linter's cache holds absolute paths, so one that checkouts share gives false findings.
RUN_LINT     := GOGC=400 GOLANGCI_LINT_CACHE=$(TOOLS)/lint-cache $(LINT) run --allow-parallel-runners
PLATFORMS    := darwin/arm64 windows/amd64 freebsd/amd64 openbsd/amd64 js/wasm
# Tests that start no goroutine, and are slow under the race detector.
SLOW         := MapEqualsModel|ModelWhile|StreamsFill|RunsThatEnd|Garbage|FullDisk|MemoryPerEntry|DeletingEachKey|RandomWritesToCold|DeletingAtRandom|ScatteredDeletes|DamageToAFile|FuzzOpenFile|CrashAfter|ScansMergePending
# Tests that depend on the size of a page.
SPILLING     := Budget|Spill|Truncated|Altered|MayFail|Frames|FuzzMap|ReleasedOpenFiles|ClosedFile
# The last release, in full so that a shallow checkout can fetch it.
REV          ?= 1fa8a6cd532d82c1db74b34346636b2c2cf9b537
FUZZTIME     ?= 30s
# Each commit gives the model test new cases, and always the same ones. To rapid, 0 means random.
SEED         ?= $(shell echo $$((0x$$(git rev-parse HEAD | cut -c1-12) + 1)))

# Most of the time goes on compiling, which is quicker with no debug information and fewer
# collections, and for some targets less inlining; lint runs vet. demo and bench build as a
# user's program does.
USER_FLAGS := $(shell go env GOFLAGS)
export GOFLAGS := $(USER_FLAGS) -gcflags=all=-dwarf=false -ldflags=-w -vet=off '-toolexec=env GOGC=400'
demo bench: GOFLAGS := $(USER_FLAGS)
test-% lint-benchmarks: GOFLAGS += '-gcflags=github.com/...=-dwarf=false -l'

.PHONY: demo test full-test bench test-benchmarks examples linter lint lint-library lint-benchmarks test-model test-race-purego test-386 test-arm64 cross fuzz install-check apidiff

demo:
	go run ./examples/demo

test:
	go test -tags invariants -short ./...

# It waits for test, whose build it shares.
full-test: test
	go test -tags invariants ./...

bench:
	cd benchmarks && go run ./cmd/fpbench compare

test-benchmarks:
	cd benchmarks && go test ./... && go test -run '^$$' -bench . -benchtime 1x . -entries 2000

examples:
	set -e; for example in examples/*/; do echo "== $$example"; go run ./$$example; done

lint: lint-library lint-benchmarks

lint-library: $(LINT)
	go build ./... && go vet -tags invariants ./... && $(RUN_LINT) --build-tags invariants ./...

lint-benchmarks: $(LINT)
	cd benchmarks && go build ./... && go vet ./... && $(RUN_LINT) ./...

linter: $(LINT)

# Building the linter takes minutes, so conda-forge's build is tried first.
$(LINT):
	mkdir -p $(TOOLS)
	{ command -v micromamba && micromamba create -q -y -p $(TOOLS)/conda -c conda-forge golangci-lint=$(LINT_VERSION) && \
		cp $(TOOLS)/conda/bin/golangci-lint $(TOOLS); } || \
		GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
	mv $(TOOLS)/golangci-lint $@

# checkptr checks each conversion and sum of unsafe pointers.
test-model:
	@echo "model test with seed $(SEED); to repeat it: make test-model SEED=$(SEED)"
	go test -tags invariants -gcflags='github.com/fpbtree/...=-dwarf=false -d=checkptr' -run 'MapEqualsModel|ModelWhile' ./index -rapid.seed $(SEED)

# The race detector cannot see into assembly, so it gets the portable twins.
test-race-purego:
	go test -race -tags purego -short -skip '$(SLOW)' ./simd ./node ./spill/... ./internal/... ./index/...

# This and test-arm64 open the files that are kept from each release.
test-386:
	GOARCH=386 go test -short ./arch ./simd ./node ./spill/... ./internal/... ./index ./index/internal/...

# Needs qemu-aarch64, which ignores advice against reading ahead. The last two runs have 64 KiB pages.
test-arm64:
	GOARCH=arm64 go test -short -skip BatchAsks -exec qemu-aarch64 ./arch ./simd ./node ./spill ./index/internal/tree ./index/internal/pending
	GOARCH=arm64 go test -short -run Released -exec qemu-aarch64 ./index/internal/savefile
	GOARCH=arm64 go test -short -run 'MapEqualsModel|ReadFromStopsAtTheEnd|FailedLoad' -exec qemu-aarch64 ./index
	GOARCH=arm64 go test -short -run '$(SPILLING)' -exec 'qemu-aarch64 -p 65536' ./index
	GOARCH=arm64 go test -exec 'qemu-aarch64 -p 65536' ./spill

cross:
	set -e; for platform in $(PLATFORMS); do echo "== $$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -gcflags='all=-N -l -dwarf=false' ./index/...; done

fuzz:
	go test -tags invariants -run '^$$' -fuzz FuzzMap -fuzztime $(FUZZTIME) ./index
	go test -tags invariants -run '^$$' -fuzz FuzzOpenFile -fuzztime $(FUZZTIME) ./index
	go test -tags invariants -run '^$$' -fuzz FuzzSlotted -fuzztime $(FUZZTIME) ./node
	go test -run '^$$' -fuzz FuzzText -fuzztime $(FUZZTIME) ./index/internal/keyenc
	go test -run '^$$' -fuzz FuzzDecode -fuzztime $(FUZZTIME) ./index/internal/keyenc
	go test -run '^$$' -fuzz FuzzCollation -fuzztime $(FUZZTIME) ./index/internal/keyenc
	go test -run '^$$' -fuzz FuzzDecode -fuzztime $(FUZZTIME) ./index/internal/valueenc
	go test -run '^$$' -fuzz 'FuzzRead$$' -fuzztime $(FUZZTIME) ./index/internal/savefile
	go test -run '^$$' -fuzz FuzzReadWithFittingChecksums -fuzztime $(FUZZTIME) ./index/internal/savefile
	cd benchmarks && go test -run '^$$' -fuzz FuzzRead -fuzztime $(FUZZTIME) ./internal/keyfile

install-check:
	bash .ci/install-check

apidiff:
	bash .ci/apidiff $(REV)
