VERSION ?= 0.1.0
IMAGE_TAG_BASE ?= ghcr.io/arcus-operator/arcus-operator
IMG ?= $(IMAGE_TAG_BASE):v$(VERSION)
CONTAINER_TOOL ?= docker
# Further arguments for the operator under "run", and for the tests under "e2e" and "bench".
ARGS ?=

ARCUS_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/arcus-operator
export ARCUS_CACHE
export PATH := $(ARCUS_CACHE)/bin:$(PATH)
export CGO_ENABLED := 0
SHELL := /usr/bin/env bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

TEST_TAGS := integration,e2e,javaclient
GENERATED := apis/v1/zz_generated.deepcopy.go config/crd/bases config/rbac/role.yaml go.mod go.sum
# The packages that run goroutines of their own and build quickly with the race detector.
RACE_PACKAGES := ./pkg/agent/... ./pkg/arcus ./pkg/backup ./pkg/process ./pkg/registry ./pkg/zookeeper

.PHONY: help
help: ## List the targets.
	@awk -F ':.*## ' '/^##@/ {print "\n" substr($$0, 5)} /^[a-z0-9-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

##@ Try it

.PHONY: demo demo-down
demo: ## Start a local cluster with the operator, a cache and an application.
	@hack/demo

demo-down: ## End the demo.
	@hack/demo down

##@ Develop

.PHONY: generate manifests check-generated lint test e2e bench fuzz
generate: ## Generate the deep-copy code.
	@hack/install go controller-gen
	controller-gen object paths=./apis/...

manifests: ## Generate the CRDs and the operator's role.
	@hack/install go controller-gen
	controller-gen crd rbac:roleName=arcus-operator paths=./apis/... paths=./controllers/... \
		output:crd:artifacts:config=config/crd/bases

check-generated: ## Fail if a generated file is out of date.
	@before=$$(find $(GENERATED) -type f -exec cksum {} + | sort); \
	$(MAKE) --no-print-directory generate manifests; go mod tidy; \
	diff <(echo "$$before") <(find $(GENERATED) -type f -exec cksum {} + | sort) || \
		{ echo "These files were out of date and have been generated again: commit them." >&2; exit 1; }

lint: ## Run go vet, golangci-lint and shellcheck.
	@hack/install go golangci-lint shellcheck
	go vet -tags $(TEST_TAGS) ./...
	golangci-lint run
	grep -rlE '^(#!.*bash|# shellcheck shell)' .ci hack | xargs shellcheck --external-sources

test: ## Run the unit and integration tests.
	@hack/install go gcc zookeeper etcd kube-apiserver kube-controller-manager kubectl
	CGO_ENABLED=1 CC=gcc go test -tags integration -race $(RACE_PACKAGES)
	go test -tags integration -timeout 20m $$(go list -tags integration ./... | grep -vxF "$$(go list $(RACE_PACKAGES))")

e2e: ## Run the end-to-end tests on a local cluster.
	@hack/e2e $(ARGS)

bench: ## Run the benchmarks on a local cluster.
	@hack/e2e -test.run '^$$' -test.bench . -test.benchtime 1x $(ARGS)

fuzz: ## Fuzz each parser for FUZZTIME (default: 20s).
	@grep -roE --include '*_test.go' '^func Fuzz\w+' pkg | sed -E 's|(.*)/.*:func (.*)|./\1 \2|' | \
		while read -r package name; do go test "$$package" -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),20s); done

##@ Build

.PHONY: build run docker-build docker-push
build: ## Build the operator and the agent into bin/.
	@hack/install go
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ . ./cmd/arcus-agent

run: build ## Run the operator on this machine. Pods take their agent from IMG.
	bin/arcus-operator --agent-image $(IMG) --metrics-bind-address 0 --health-probe-bind-address 0 $(ARGS)

docker-build: ## Build the operator's image as IMG.
	$(CONTAINER_TOOL) build --build-arg VERSION=$(VERSION) -t $(IMG) $(BUILD_ARGS) .

docker-push: ## Push IMG.
	$(CONTAINER_TOOL) push $(IMG)

##@ Deploy

.PHONY: install uninstall deploy undeploy
install: ## Install the CRDs into the current cluster.
	@hack/install kubectl
	kubectl apply --server-side --force-conflicts -k config/crd

uninstall: ## Remove the CRDs, and with them every cluster. The operator must be running.
	@hack/install kubectl
	kubectl delete --ignore-not-found -k config/crd

deploy: ## Deploy the operator from IMG into the current cluster.
	@hack/install kubectl
	hack/manifests $(IMG) | kubectl apply --server-side --force-conflicts -f -

undeploy: uninstall ## Remove every cluster, and then the operator.
	kubectl delete --ignore-not-found -k config/default
