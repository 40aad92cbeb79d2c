# "make help" lists the targets. demo, test and build need only Go and make.

export CGO_ENABLED := 0

VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
FUZZTIME ?= 1m
# What the race detector and qemu run.
TESTS    ?= ./...

# Platforms, by the names that their binaries and archives take.
BOARDS    := linux-arm64 linux-armv7 linux-armv6
PLATFORMS := $(BOARDS) linux-amd64 darwin-arm64 darwin-amd64 windows-amd64

# A board's binary leaves out the plots, and must be smaller than this, in bytes.
BOARD_LIMIT := 12000000
# To fit, it also does without HTTP/2 and long names of generic types, and inlines only in the signal processing.
OURS        := github.com/deconv/deconv
INLINED     := math math/bits math/cmplx sync/atomic internal/runtime/atomic cmp slices \
               $(addprefix $(OURS)/,ringbuf parzen gcf envelope constellation equalizer/... internal/vec internal/dsp \
               internal/adapt internal/trellis internal/detect internal/survey internal/packet internal/fsk)
SHORT_NAMES := -d=maxshapelen=80
BOARD_FLAGS := -tags=noplot,nethttpomithttp2 "-gcflags=all=-l $(SHORT_NAMES)" $(patsubst %,-gcflags=%=$(SHORT_NAMES),$(INLINED))
# 32-bit ARM aligns its segments to 16 kB, the largest page of a kernel that runs it, where Go would pad them to 64.
ARM_ALIGN := -R 16384

# Every tag that leaves something out.
LEAN := noasm,noplot,nohttp

# In a rule whose stem is a platform, $(target) is the environment that builds for it.
os       = $(word 1,$(subst -, ,$*))
arch     = $(word 2,$(subst -, ,$*))
is_board = $(filter $*,$(BOARDS))
target   = GOOS=$(os) $(if $(filter armv%,$(arch)),GOARCH=arm GOARM=$(arch:armv%=%),GOARCH=$(arch)) \
           GOFLAGS='$(strip $(GOFLAGS) $(if $(is_board),$(BOARD_FLAGS)))'

# The oldest processor of each kind, so that a newer instruction fails its test.
qemu_linux-arm64 := qemu-aarch64 -cpu cortex-a53
qemu_linux-armv7 := qemu-arm -cpu cortex-a7
qemu_linux-armv6 := qemu-arm -cpu arm1176
# An ARMv7 with no NEON.
qemu_no-neon     := qemu-arm -cpu cortex-a9,neon=off

build   = go build -trimpath -ldflags '-s -w -X main.version=$(VERSION) $(if $(filter armv%,$(arch)),$(ARM_ALIGN))'
linter := go tool -modfile=tools/go.mod golangci-lint

.PHONY: help demo test build lint test-page cross test-slow test-full test-all test-race test-board test-noasm test-32bit test-lean test-qemu \
        qemu-no-neon neon check-neon bench instructions memory soak fuzz picture dist check-release clean FORCE

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' Makefile

demo: ## Distort a signal, recover it, and show before and after
	go run ./cmd/deconv demo

# Some tests wait on a clock, so two packages run for each core. go vet is part of lint.
test: ## Run the tests, and the commands in the docs
	go test -vet=off -p $$((2 * $$(getconf _NPROCESSORS_ONLN))) $(TESTFLAGS) ./...

build: ## Build bin/deconv for this machine
	$(build) -o bin/ ./cmd/deconv

lint: ## Check the format, go vet and golangci-lint, on the code and the tests
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "Run gofmt -w on: $$unformatted"; exit 1; }
	go mod tidy -diff
	go vet ./...
	$(linter) run ./...
	$(linter) run --build-tags $(LEAN) ./...

vet-%: FORCE
	$(target) go vet ./...
	$(target) go vet -tags $(LEAN) ./...

page := tools/page

$(page)/node_modules: $(page)/package-lock.json
	npm ci --prefix $(page) --ignore-scripts --no-audit --no-fund
	touch $@

test-page: $(page)/node_modules ## Type-check and lint the live page, and drive it in a browser (needs npm and chromium)
	npm run --prefix $(page) check
	go build -o bin/ ./cmd/deconv
	DECONV=bin/deconv node --test --test-timeout=180000 $(page)/page.test.js

cross: $(BOARDS:%=binary-%) binary-linux-amd64 ## Build static Linux binaries as bin/PLATFORM/deconv

binary-%: FORCE
	$(target) $(build) -o bin/$*/ ./cmd/deconv
	@size=$$(cat bin/$*/deconv* | wc -c) && echo "$*:" $$size bytes && \
	if [ -n "$(is_board)" ] && [ $$size -ge $(BOARD_LIMIT) ]; then echo "That is not under $(BOARD_LIMIT)."; exit 1; fi

test-slow: $(PLATFORMS:%=vet-%) test-full test-race test-board test-noasm test-32bit test-lean test-qemu cross instructions check-release ## Run what is too slow for CI, before a release
	$(MAKE) fuzz

test-full: ## Run the tests with their full numbers of random cases
	DECONV_FULL=1 go test -timeout 30m $(TESTS)

test-all: test test-race test-board test-noasm test-32bit test-lean test-qemu ## Run the tests in every variant below

test-race: ## Run the short tests with the race detector (needs a C compiler)
	CGO_ENABLED=1 go test -short -race -timeout 30m $(TESTS)

test-board: ## Run the tests of allocation as a board's binary is compiled, since less inlining can move values to the heap
	GOFLAGS='$(strip $(GOFLAGS) $(BOARD_FLAGS))' go test -run 'Allocat|Subband' $(TESTS)

test-noasm: ## Run the short tests on the plain Go loops
	go test -short -tags noasm ./...

test-32bit: ## Run the receiver's long tests, which qemu is too slow for, with 32-bit integers (needs an x86 machine)
	GOARCH=386 go test -timeout 30m ./pipeline ./internal/detect ./internal/trellis ./internal/cli

test-lean: ## Run the short tests without the plots, and then without the server
	go test -short -tags noplot ./internal/cli/... ./internal/report/...
	go test -short -tags nohttp ./internal/cli/...

test-qemu: $(BOARDS:%=qemu-%) qemu-no-neon ## Run the short tests for arm64, ARMv6, and ARMv7 with and without NEON (needs qemu-user)

qemu-%: FORCE
	$(target) go test -short -timeout 30m -exec '$(qemu_$*)' $(TESTS)

qemu-no-neon:
	$(MAKE) qemu-linux-armv7 qemu_linux-armv7='$(qemu_no-neon)'

neon: ## Generate the NEON kernels of 32-bit ARM from internal/vec/neon (needs llvm)
	go run -C internal/vec/neon .

check-neon: ## Check that those kernels are what their sources give (needs llvm)
	go vet -C internal/vec/neon .
	before=$$(cksum internal/vec/*_arm.s) && $(MAKE) neon && [ "$$before" = "$$(cksum internal/vec/*_arm.s)" ] || \
	{ echo "The kernels were out of date. Commit what make neon gives."; exit 1; }

bench: ## Run every benchmark (needs gcc, time, libliquid-dev, gnuradio, rtl-433, python3-scipy and qemu-user)
	go test -run '^$$' -bench . ./equalizer/...
	for main in $(filter-out bench/soak/%,$(wildcard bench/*/main.go)); do \
		echo "== $${main%/*}" && go run ./$${main%/*} || exit; \
	done

instructions: ## Count the instructions that ARM spends on a sample (needs gcc and qemu-user)
	GOFLAGS='$(strip $(GOFLAGS) $(BOARD_FLAGS))' go run ./bench/instructions

memory: build ## Measure peak memory on long inputs (needs time and sox)
	scripts/memory.sh

soak: ## Equalize 10^8 samples in each mode with faults mixed in, and take the GCF of 10^10
	go run ./bench/soak
	go run ./bench/gcf soak

fuzz: ## Fuzz each parser for FUZZTIME
	grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z0-9]*' . | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) $${file%/*} || exit; \
	done

picture: $(page)/node_modules build ## Draw the manual's pictures again (needs npm and chromium)
	bin/deconv demo --plot docs/demo.png
	bin/deconv demo --keep bin/signals > /dev/null
	bin/deconv scan bin/signals/bursts.cu8 --rate 1M --plot docs/scan.png
	DECONV=bin/deconv node $(page)/picture.js docs/live.png

dist: ## Pack an archive for each platform in dist/, with checksums (needs tar and zip)
	rm -rf dist
	$(MAKE) $(PLATFORMS:%=archive-%)
	cd dist && shasum -a 256 deconv-* > SHA256SUMS

archive-%: binary-% build
	$(target) scripts/archive.sh $(VERSION) $*

check-release: dist ## Try the archives, go install and the library outside the checkout (needs qemu-user)
	scripts/check-release.sh $(VERSION)

clean: ## Remove what was built
	rm -rf bin dist
