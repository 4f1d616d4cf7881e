# The binary is static, and the tests run what is shipped.
export CGO_ENABLED := 0

# Programs that the tests take from conda-forge, or unpack from Debian, are kept outside the repository.
export DROVER_TEST_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/drover-tests/conda
export PATH := $(PATH):$(DROVER_TEST_TOOLS)/bin:$(DROVER_TEST_TOOLS)-debian

RELEASE := $(patsubst v%,%,$(shell git describe --tags --match 'v*' 2>/dev/null))
# Without debugging data the binary, which every machine in discovery downloads, is far smaller.
LDFLAGS := -s -w $(if $(RELEASE),-X drover/models/protocol.Release=$(RELEASE))

.PHONY: build demo test test-all test-packages bench screenshots generate lint

build:
	go build -ldflags '$(LDFLAGS)' -o drover .

demo:
	@sh .ci/need postgresql
	@$(MAKE) -s build
	./drover demo

# -count=1, since Go cannot see that the end-to-end tests depend on the binary which they build.
# Many tests mostly wait, so more of them run at once than there are cores.
test: test-packages
	go test -count=1 -parallel 5 -timeout 40m ./...

# Adds the tests that take minutes, which carry the build tag "long".
# They boot containers, so they need root.
test-all: test-packages
	@sh .ci/need mmdebstrap systemd-container ovmf cryptsetup-bin conda:kubernetes-server conda:etcd
	go test -count=1 -parallel 5 -timeout 90m -tags long ./...

test-packages:
	@sh .ci/need postgresql chromium curl systemd iproute2 xz-utils zstd bzip2 podman runc busybox-static containernetworking-plugins iptables
	@sh .ci/need python3-openstackclient python3-senlinclient conda:grpcurl openipmi haproxy
	@sh .ci/need unpack:prometheus ansible-core bash-completion zsh fish
	@sh .ci/need qemu-system-x86 ipxe ipxe-qemu dnsmasq-base fdisk dosfstools e2fsprogs mtools syslinux syslinux-common kmod cpio grub-common grub-efi-amd64-bin

# BENCH picks some of them, as in: make bench BENCH=State
BENCH ?= .
bench:
	@sh .ci/need postgresql chromium cfengine3 curl zstd fdisk
	go test -p 1 ./e2e/bench ./services/agent/discovery -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 90m

# Rewrites docs/images from the demo.
screenshots:
	@sh .ci/need postgresql chromium
	go test -count=1 -tags screenshots -run '^TestScreenshots$$' ./e2e

generate:
	go tool templ generate -path views
	go generate ./handlers/cloudforet/pb ./services/reflection

lint:
	golangci-lint run
