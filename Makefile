VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
IMAGE ?= localhost/gcs-waiter:dev
BINARY ?= bin/gcs-waiter

# Most of our memory is the binary's own pages, so it is built small: without
# gRPC's debug pages (2.7 MB) and without inlining (0.9 MB). The demo and the
# quick tests use the same flags, so that everything is compiled once.
GO := CGO_ENABLED=0 GOFLAGS="$$GOFLAGS -trimpath -tags=grpcnotrace -gcflags=all=-l" go
tool = "$$(scripts/tool $(1))/bin/$(1)"
# A suite runs in network, mount and PID namespaces of its own.
suite = go test -count=1 -v -timeout 40m -tags suite -exec $(CURDIR)/scripts/isolate $(ARGS) ./test/$(1)
RAYS := ray-1.13.0 ray-2.0.0 ray-2.37.0 ray-2.54.0

.PHONY: help build demo test test-race fuzz lint generate check-generated test-ray test-causes test-kubernetes test-image ci bench images image snapshot release govulncheck clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' Makefile

build: ## Build the static binary, bin/gcs-waiter
	$(GO) build -ldflags '-s -w -X main.release=$(VERSION)' -o $(BINARY) ./cmd/gcs-waiter

demo: build ## Show a whole wait against a stand-in GCS (needs only Go)
	@$(GO) run ./internal/standin/demo $(BINARY)

test: ## Run the quick tests (needs only Go)
	$(GO) test ./...

test-race: ## Run the quick tests under the race detector (needs a C compiler)
	go test -race ./...

fuzz: ## Fuzz the address parser and the node list decoder
	$(GO) test ./pkg/health -run '^$$' -fuzz FuzzParseAddress -fuzztime 10s
	$(GO) test ./pkg/health -run '^$$' -fuzz FuzzNodeTally -fuzztime 10s

lint: ## Run go vet, golangci-lint and actionlint
	go vet -tags suite ./...
	$(call tool,golangci-lint) run
	$(call tool,actionlint) .github/workflows/*.yaml

generate: ## Regenerate the protobuf code
	buf=$(call tool,buf) && cd internal/raypb && "$$buf" generate

check-generated: generate ## Fail if the protobuf code or go.mod is out of date
	git diff --exit-code internal/raypb
	go mod tidy -diff

test-ray: build ## Test against four versions of real Ray
	scripts/tool $(RAYS)
	$(call suite,ray)

test-causes: build ## Bring about every cause of failure, with real peers
	scripts/tool ray-2.54.0 redis nginx
	$(call suite,causes)

test-kubernetes: build ## Test deploy/ against a real API server, KubeRay and Ray
	scripts/tool ray-2.54.0 kubernetes kuberay promlint
	$(call suite,kubernetes)

test-image: build ## Build the image without a registry, and run it
	scripts/tool ray-2.54.0
	go mod download
	$(call suite,image)

ci: ## Run every check, as CI does (needs root and micromamba)
	.ci/run

bench: build ## Measure against the alternatives, and rewrite docs/performance.md (25 minutes)
	scripts/tool ray-2.54.0 grpc-health-probe time
	$(call suite,bench)

images: build ## Redraw the README's pictures from real runs
	scripts/tool ray-2.54.0
	$(call suite,pictures)

image: ## Build IMAGE for amd64 and arm64; PUSH=1 pushes it too
	VERSION=$(VERSION) scripts/image $(IMAGE)

snapshot: ## Build the release archives into dist/, without publishing
	$(call tool,goreleaser) release --snapshot --clean

release: ## Publish the archives of the current tag
	$(call tool,goreleaser) release --clean

govulncheck: ## Look for known vulnerabilities (asks vuln.go.dev)
	$(call tool,govulncheck) -tags grpcnotrace ./cmd/gcs-waiter

clean: ## Remove what was built
	rm -rf bin dist
