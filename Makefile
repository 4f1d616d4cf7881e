# The binary is static, and the tests run what is shipped.
export CGO_ENABLED := 0

# Programs that the tests take from conda-forge, unpack from Debian or build from Go modules are kept outside the repository.
export DROVER_TEST_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/drover-tests/conda
export PATH := $(PATH):$(DROVER_TEST_TOOLS)/bin:$(DROVER_TEST_TOOLS)-debian:$(DROVER_TEST_TOOLS)-go
NFPM := go:github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.45.2
OASDIFF := go:github.com/oasdiff/oasdiff@v1.39.0

# The nearest tag names a build; without one, the source does.
SOURCE_VERSION := $(shell sed -n 's/^var Release = "\(.*\)"/\1/p' models/protocol/version.go)
# What follows a tag is written as 1.2.0+3.gabc, since package managers would put 1.2.0-3-gabc before 1.2.0.
VERSION := $(or $(shell git describe --tags --match 'v*' 2>/dev/null | sed -E 's/^v//; s/-([0-9]+)-g/+\1.g/'),$(SOURCE_VERSION))
# Without debugging data the binary, which every machine in discovery downloads, is far smaller.
LDFLAGS := -s -w -X drover/models/protocol.Release=$(VERSION)

.PHONY: build dist baseline demo test test-all test-race test-packages bench fuzz screenshots generate lint

build:
	go build -ldflags '$(LDFLAGS)' -o drover .

# PLATFORMS picks some of them, as in: make dist PLATFORMS=linux/amd64
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST := dist
dist:
	@sh .ci/need $(NFPM)
	@VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' sh packaging/dist.sh '$(DIST)' $(PLATFORMS)

# Before a release is tagged: keeps what it promises and what it stores in e2e/testdata/releases, for later ones to honour.
baseline:
	@if [ -e 'e2e/testdata/releases/$(SOURCE_VERSION)' ]; then \
		echo '$(SOURCE_VERSION) has its baseline, which stays. Raise the version in models/protocol/version.go.' >&2; exit 1; fi
	@sh .ci/need postgresql iproute2 $(OASDIFF)
	go test -count=1 -tags baseline -exec 'sh $(CURDIR)/e2e/testdata/anonymous.sh' -run '^TestMakeBaseline$$' ./e2e
	go test -count=1 -tags baseline -run EveryRelease ./e2e ./e2e/promises

demo:
	@sh .ci/need postgresql
	@$(MAKE) -s build
	./drover demo

# -count=1, since Go cannot see that the end-to-end tests depend on the binary which they build.
# Many tests mostly wait, so more of them run at once than there are cores. .ci/run vets all the code beforehand.
test: test-packages
	go test -count=1 -vet=off -parallel 5 -timeout 40m ./...

# Adds the tests that take minutes, which carry the build tag "long".
# They boot containers and guests, so they need root.
test-all: test-packages
	@sh .ci/need mmdebstrap systemd-container ovmf cryptsetup-bin conda:kubernetes-server conda:etcd apart:postgresql=17
	@sh .ci/need qemu-system-x86 ipxe-qemu git rpm conda:docker-compose $(NFPM)
	go test -count=1 -parallel 5 -timeout 90m -tags long ./...

# The detector needs cgo. The programs that the tests start are built with it too, and alike: static, since some go into containers.
test-race: test-packages
	@sh .ci/need gcc
	CGO_ENABLED=1 go test -race -tags netgo,osusergo -ldflags '-linkmode=external -extldflags=-static' -count=1 -vet=off -parallel 3 -timeout 120m ./...

test-packages:
	@sh .ci/need postgresql chromium curl systemd iproute2 xz-utils zstd bzip2 podman runc busybox-static containernetworking-plugins iptables
	@sh .ci/need python3-openstackclient python3-senlinclient conda:grpcurl openipmi haproxy strace
	@sh .ci/need unpack:prometheus ansible-core bash-completion zsh fish $(OASDIFF)
	@sh .ci/need ipxe dnsmasq-base fdisk dosfstools e2fsprogs mtools syslinux syslinux-common kmod cpio grub-common grub-efi-amd64-bin

# BENCH picks some of them, as in: make bench BENCH=State
BENCH ?= .
bench:
	@sh .ci/need postgresql chromium cfengine3 curl zstd fdisk
	go test -p 1 ./e2e/bench ./services/agent/discovery -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 90m

# Runs each fuzz test for FUZZTIME. FUZZ picks some of them, as in: make fuzz FUZZ=Cron FUZZTIME=5m
FUZZ ?= .
FUZZTIME ?= 10s
fuzz:
	@grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9]+' . | sed 's|/[^/]*:func | |' | grep -E '$(FUZZ)' | sort | while read -r folder name; do \
		echo "$$folder $$name"; go test "$$folder" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) || exit; \
	done

# Rewrites docs/images from the demo.
screenshots:
	@sh .ci/need postgresql chromium
	go test -count=1 -tags screenshots -run '^TestScreenshots$$' ./e2e

generate:
	go tool templ generate -path views
	go generate ./handlers/cloudforet/pb ./services/reflection

lint:
	golangci-lint run
