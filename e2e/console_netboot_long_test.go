//go:build long

package e2e

import (
	"net/http"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

func TestAModelThatInstallsSurvivesItsEditor(t *testing.T) {
	t.Parallel()
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g desk, second"
	s, _ := startBootPort(t, "{boot: inventory}, reboot")
	s.apply(`
kind: Model
name: by-image
spec:
  steps:
    - install:
        image: debian
        hostname: "{policy}-{serial}.example.com"
        ssh_keys: ["` + key + `"]
        disk: {min_size: 20GiB, max_size: 2000GB, model: Fast, rotational: false, choose: smallest}
      attempts: 2
    - reboot
---
kind: Model
name: by-installer
spec:
  steps:
    - install:
        disk: {count: 2, choose: largest}
        installer: {format: preseed, kernel: linux, initrd: d-i, mirror: "http://127.0.0.1:1/debian", args: ["console=ttyS0,115200", quiet], answers: "d-i time/zone string UTC\nd-i pkgsel/include string vim"}
`)
	b := s.browse(s.token)
	for _, name := range []string{"m", "by-image", "by-installer"} {
		before := jsonText(t, call[models.Model](s, http.MethodGet, "/models/"+name, "").Spec.Steps)
		b.open("/models/" + name + "/edit")
		b.fill("#edit-description", "Edited")
		b.click("#save")
		b.awaitText(".page-head", "Edited")
		if after := jsonText(t, call[models.Model](s, http.MethodGet, "/models/"+name, "").Spec.Steps); after != before {
			t.Errorf("the editor made\n%s of\n%s", after, before)
		}
	}
	b.awaitText("#steps", "The largest 2, mirrored")

	b.open("/models/new")
	b.fill("#edit-name", "new-one")
	b.choose("#step-1-kind", "install")
	b.choose("#step-1-install-image", "debian")
	b.fill("#step-1-install-hostname", "no spaces")
	b.submitRefused("#save")
	b.awaitText("#step-1-install-hostname-notes .fault", "must be a host name")
	b.fill("#step-1-install-hostname", "{serial}")
	b.click("#save")
	b.awaitText("#steps .name", "install debian")
}

func TestAMetalNodeIsToldWhatItLoses(t *testing.T) {
	t.Parallel()
	s, port := startBootPort(t, "{install: debian}")
	b := s.browse(s.token)
	b.open("/profiles/new?type=" + models.MetalType)
	b.fill("#edit-name", "erasing")
	b.fill("#edit-properties-tags", "[rack]")
	b.choose("#edit-properties-erase", "true")
	b.click("#save")
	b.awaitTexts("h1", "erasing")
	s.apply(`{kind: Profile, name: keeping, spec: {type: ` + models.MetalType + `, properties: {tags: [rack]}}}`)
	for n, profile := range []string{"erasing", "keeping"} {
		port.discover(n+1, profile, "Other", protocol.Disk{ID: "D1", Bytes: 1 << 30})
		s.cli("node", "tag", "machine-"+profile, "rack")
		s.cli("node", "create", profile, "--profile", profile)
	}

	b.open("/nodes/erasing")
	b.click("#recover")
	b.awaitText("#review .destroys", "over the disks that Drover installed")
	b.click("#review-no")
	b.click("#delete")
	b.awaitText("#review .destroys", "Erase erasing first")
	b.awaitCount("#review :checked", 0)

	b.open("/nodes/keeping")
	b.click("#delete")
	b.awaitText("#review #kept", "Nothing on it is erased")
	b.click("#review-yes")
	b.awaitText("#toasts", "Gave keeping back")
	s.awaitNode("keeping", "given back", func(n models.Node) bool { return n.ProfileType == models.HostType })
}
