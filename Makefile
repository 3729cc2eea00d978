# Every target installs what it lacks, given Go and Node. `make help` lists them.

VERSION := $(or $(VERSION),$(shell build/version.sh))
LDFLAGS := -s -w -X switchboard/internal/version.Current=$(VERSION)
DESKTOP_TAGS := desktop,production,webkit2_41
TEST_TAGS := agents,cluster,faults,fixture,packages,platforms,window
MAC_APP := $(if $(filter Darwin,$(shell uname)),build/bin/Switchboard.app)
WINDOW := $(if $(MAC_APP),$(MAC_APP)/Contents/MacOS,build/bin)/switchboard
GENERATED := frontend/src/protocol.gen.ts docs/protocol.md docs/cli.md docs/config.md

# Tools stay out of go.mod. The linter takes minutes to compile, so every clone shares one copy.
WAILS := go run github.com/wailsapp/wails/v2/cmd/wails@v2.17.1
GOLANGCI_VERSION := v2.15.0
ACTIONLINT_VERSION := v1.7.12
WINRES_VERSION := v0.3.3
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/switchboard
GOLANGCI := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
ACTIONLINT := $(TOOLS)/actionlint-$(ACTIONLINT_VERSION)/actionlint
WINRES := $(TOOLS)/go-winres-$(WINRES_VERSION)/go-winres
# $(call tool,PATH,PACKAGE@VERSION). They are no targets, since a home's path may have a space.
tool = [ -x "$(1)" ] || GOBIN="$$(dirname "$(1)")" go install $(2)

NODE_MODULES := frontend/node_modules/.package-lock.json
TEST_TOOLS := e2e/tools/node_modules/.package-lock.json
UI := frontend/dist/index.html
UI_SOURCES := $(shell find frontend/src frontend/public frontend/*.html frontend/*.json frontend/vite.config.* 2>/dev/null)

# $(call program,SETTINGS,OUTPUT). Go's libraries do not need the UI, so they are compiled while it is built.
define program
@$(MAKE) -s -q $(UI) || $(1) $(MAKE) --no-print-directory -j 2 OVERLAP=1 libraries $(UI)
@echo "Building $(2)."
@$(1) build/compile.sh program -ldflags '$(LDFLAGS)' -o $(2)
endef

.PHONY: help run build desktop headless libraries dev generate test test-go test-frontend test-race test-browser test-window test-agents test-faults test-cluster \
	for-go-tests for-browser-tests bench bench-window install uninstall dist icons test-packages test-platforms fixture snapshot \
	lint lint-go lint-frontend lint-generated lint-workflows clean
# Two package managers cannot run at once, and the tests measure time.
ifndef OVERLAP
.NOTPARALLEL:
endif

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' Makefile

run: ## Open the window; with no display or no WebKitGTK, serve the UI and print its link
	@if build/has-display.sh && build/install.sh window; then \
		$(MAKE) --no-print-directory desktop && echo "Opening the window." && exec $(WINDOW); \
	else \
		echo "No window can open here, so the UI is served to a browser."; \
		$(MAKE) --no-print-directory headless && exec build/bin/switchboard-headless; \
	fi

build: headless desktop ## Build both programs into build/bin

desktop: ## Build build/bin/switchboard, with the window
	@build/install.sh window
	$(call program,CGO_ENABLED=1 GO_TAGS=$(DESKTOP_TAGS),build/bin/switchboard)
	@[ -z "$(MAC_APP)" ] || build/bundle.sh build/bin/switchboard $(MAC_APP)

headless: ## Build build/bin/switchboard-headless, which is static
	$(call program,CGO_ENABLED=0 GO_TAGS=,build/bin/switchboard-headless)

libraries:
	@build/compile.sh libraries

install: ## Build and install under PREFIX: ~/.local, or /usr/local for root; HEADLESS=1 leaves the window out
	@if [ -z "$(HEADLESS)" ] && build/install.sh window; then \
		$(MAKE) --no-print-directory desktop && build/place.sh desktop build/bin/switchboard; \
	else \
		echo "Building without the window; the UI is served to a browser."; \
		$(MAKE) --no-print-directory headless && build/place.sh headless build/bin/switchboard-headless; \
	fi

uninstall: ## Remove what install put under PREFIX
	@build/place.sh remove

dist: $(UI) ## Build the packages and their checksums into build/dist; PARTS="deb linux/arm64" for some
	@$(call tool,$(WINRES),github.com/tc-hib/go-winres@$(WINRES_VERSION))
	@VERSION='$(VERSION)' GO_LDFLAGS='$(LDFLAGS)' DESKTOP_TAGS=$(DESKTOP_TAGS) WINRES="$(WINRES)" build/dist.sh $(PARTS)

icons: ## Draw the icon's other forms from build/icons/switchboard.svg
	@build/install.sh icons
	build/icons/render.sh

dev: $(UI) ## Open the window with live reload, on a home of its own
	@build/install.sh window
	export SWITCHBOARD_HOME="$${SWITCHBOARD_HOME:-$(CURDIR)/build/cache/dev-home}"; \
		trap 'go run . stop' EXIT; trap exit INT; $(WAILS) dev -m -nosyncgomod

generate: ## Write the TypeScript types, and the references of the protocol, the command line and config.yaml
	go run ./build/protogen

snapshot: ## Record what was added to the protocol and the command line, which later versions must then keep
	SWITCHBOARD_RECORD_SNAPSHOT=1 go test -count 1 -run TestTheSnapshot ./build/protogen ./app/cli

fixture: ## Write the home folders that later versions must open; RELEASE=1.2.0 names them
	@build/install.sh cluster
	go test -tags fixture -count 1 -run 'TestWrite(Team)?Fixture' ./e2e/compat -release '$(RELEASE)'
	go test -tags cluster -count 1 ./e2e/compat

test: test-go test-frontend ## Run the tests that every change needs; .ci/run has the rest

# Go's test cache cannot see into the programs that the end-to-end tests build, hence -count 1.
# Those take twice as long under the race detector, and two packages that only compute many times as long. test-race covers them.
UNRACED := switchboard/e2e/% switchboard/backend/images switchboard/backend/policy
# SQLite's translated C keeps its memory outside Go's heap, where the detector does not look, and is several times slower
# if instrumented. Its driver must stay out of this list: the linker may take its copy of sync.Map for the whole program.
RACE := -race $(foreach package,sqlite/lib libc/... memory mathutil,-gcflags=modernc.org/$(package)=-race=false)
# Tests wait for disks, programs and limits, so more of them run at once than a small machine has cores.
AT_ONCE ?= -p 4 -parallel 4
RACED_TEST := GORACE=atexit_sleep_ms=0 go test $(RACE) $(AT_ONCE) -count 1
for-go-tests: $(UI) $(TEST_TOOLS)
	@build/install.sh compiler
	@build/install.sh git-extensions
	@build/install.sh sandbox

test-go: for-go-tests ## Run the Go tests, those of single packages under the race detector
	$(RACED_TEST) $(filter-out $(UNRACED),$(shell go list ./...))
	go test $(AT_ONCE) -count 1 $(filter $(UNRACED),$(shell go list ./...))

test-race: for-go-tests ## Run whole daemons under the race detector
	$(RACED_TEST) -timeout 20m ./e2e/machines ./e2e/protocol ./e2e/builtin

for-browser-tests: headless
	@build/install.sh browser
	@build/install.sh sandbox
	go build -o build/bin/scripted-agent ./e2e/doubles/scripted/cmd

test-frontend: for-browser-tests ## Run the frontend's unit tests, and the browser tests of its main paths
	cd frontend && npm test && npm run e2e -- --project main

test-browser: for-browser-tests ## Run the other browser tests
	cd frontend && npm run e2e -- --project rest

test-window: desktop ## Drive the real window on a virtual display
	@build/install.sh virtual-display
	go test -tags window -count 1 ./e2e/window/...

test-packages: dist ## Install the .deb, an archive and a fresh clone of HEAD, and run the demo from each (Debian)
	@build/install.sh package-checks
	go test -tags packages -count 1 -timeout 30m ./e2e/packages -version '$(VERSION)'

test-platforms: $(UI) ## Run the linux/arm64 program under QEMU and the Windows one under Wine, and vet for macOS and Windows (Debian)
	@build/install.sh emulators
	go test -tags platforms -count 1 -timeout 30m ./e2e/platforms -run 'UnderQEMU|UnderWine|OnThisSystem'
	GOOS=darwin GOARCH=arm64 build/core.sh vet
	GOOS=windows GOARCH=amd64 build/core.sh vet

test-agents: desktop ## Install the real agents and drive them against a scripted model, one from the real window
	@build/install.sh virtual-display
	@build/install.sh sandbox
	go test -tags agents -count 1 -timeout 40m ./e2e/agents/...

bench: headless ## Measure speed, growth and memory, beside Centrifuge and NATS; pass flags as ARGS=--json
	@build/install.sh cluster
	@go build -o build/bin/scripted-agent ./e2e/doubles/scripted/cmd
	@cd bench && go run . $(ARGS)

bench-window: desktop ## Measure how fast sessions open and whether streams block the page, in the window and in Chromium
	@build/install.sh virtual-display
	@build/install.sh browser
	go test -tags window -run '^$$' -bench . -benchtime 1x -count 3 -timeout 30m ./e2e/window

SEED ?= 0
KILLS ?= 15
FAULTS_TIME ?= 3h

# Most of these tests wait for a limit to pass, so more of them run at once than there are cores.
test-faults: ## Kill daemons under load, fill their disks and more (Linux); KILLS=1000 for the long run, SEED=N to repeat one
	@build/install.sh tracer
	go test -tags faults -count 1 -v -parallel 8 -timeout $(FAULTS_TIME) ./e2e/faults -seed $(SEED) -kills $(KILLS)

ROUNDS ?= 2

test-cluster: ## Test the store on a real PostgreSQL, and kill and freeze team hubs under load (Linux); ROUNDS=20 for a long run
	@build/install.sh cluster
	go test -tags cluster -race -count 1 ./sessions/store -run Postgres
	go test -tags cluster -count 1 ./e2e/compat -run TeamHub
	go test -tags cluster -count 1 -v -parallel 4 -timeout $(FAULTS_TIME) ./e2e/cluster -rounds $(ROUNDS)

lint: lint-generated lint-workflows lint-go lint-frontend ## Run every static check

lint-generated:
	@before=$$(cksum $(GENERATED)); go run ./build/protogen && { [ "$$before" = "$$(cksum $(GENERATED))" ] || \
		{ echo "These were stale and have been written again; commit them: $(GENERATED)"; exit 1; }; }

lint-workflows:
	@$(call tool,$(ACTIONLINT),github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION))
	"$(ACTIONLINT)" .github/workflows/*.yml

lint-go:
	@$(call tool,$(GOLANGCI),github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION))
	@build/install.sh window
	go vet ./...
	go vet -tags $(DESKTOP_TAGS),$(TEST_TAGS) ./...
	"$(GOLANGCI)" run
	cd bench && "$(GOLANGCI)" run
	"$(GOLANGCI)" run --build-tags $(DESKTOP_TAGS),$(TEST_TAGS)

lint-frontend: $(NODE_MODULES)
	cd frontend && npm run lint && npm run typecheck

clean: ## Remove what was built
	rm -rf build/bin build/dist frontend/dist/*

$(NODE_MODULES): frontend/package.json frontend/package-lock.json
	@echo "Downloading the UI's packages."
	cd frontend && npm ci --no-audit --no-fund
	@touch $@

$(TEST_TOOLS): e2e/tools/package.json e2e/tools/package-lock.json
	cd e2e/tools && npm ci --no-audit --no-fund
	@touch $@

$(UI): $(NODE_MODULES) $(UI_SOURCES)
	@echo "Building the UI."
	cd frontend && npm run build
