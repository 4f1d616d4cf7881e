package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

// rebootable is an agent on a pretended machine. Three things keep it from rebooting the real one: its PATH holds only a
// script by that name, it has a process namespace of its own, and it starts only once its boot id is the test's.
type rebootable struct {
	*freeAgent
	// run is its /run, and holds its boot id and a line for each time that it was told to reboot.
	run   string
	boots int
}

func (s *server) startRebootable(name string) *rebootable {
	g := &rebootable{freeAgent: s.newFreeAgent(name), run: s.t.TempDir()}
	if err := os.Chmod(writeFile(s.t, filepath.Join(g.bin, "reboot"), "#!/bin/sh\necho told >> "+g.run+"/told\n"), 0o755); err != nil {
		s.t.Fatal(err)
	}
	g.prepare = func(cmd *exec.Cmd) {
		const enter = `/bin/mount -n --make-rprivate / && /bin/mount -n --bind "$0/boot_id" /proc/sys/kernel/random/boot_id && /bin/mount -n --bind "$0" /run && exec "$@"`
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", enter, g.run}, cmd.Args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
	}
	g.boot()
	return g
}

func (g *rebootable) boot() {
	t := g.s.t
	t.Helper()
	g.boots++
	id := fmt.Sprint(g.name, "-boot-", g.boots)
	writeFile(t, filepath.Join(g.run, "boot_id"), id)
	g.start()
	node := g.s.awaitOnline(g.name, true)
	eventually(t, "it has the test's boot id", func() error {
		return holds(call[models.NodeDetail](g.s, "GET", "/nodes/"+node.ID.String(), "").Facts["boot_id"].Text() == id)
	})
}

func (g *rebootable) told() bool {
	_, err := os.Stat(filepath.Join(g.run, "told"))
	return err == nil
}

func TestRollingReboot(t *testing.T) {
	t.Parallel()
	s, service := startServer(t), filepath.Join(t.TempDir(), "service")
	first, second, spared := s.startRebootable("a-1"), s.startRebootable("a-2"), s.startRebootable("a-3")
	writeFile(t, service, "up")
	s.apply(fmt.Sprintf(`{kind: StateTemplate, name: service, spec: {States: [{ResourceType: File, Properties: {DestinationPath: %q, Contents: up}}]}}
---
{kind: StateConfiguration, name: service, spec: {template: service, mode: MonitorOnly, targets: {all: true}}}`, service))
	for _, g := range []*rebootable{first, second} {
		s.awaitCompliance(g.name, protocol.Compliant)
		writeFile(t, filepath.Join(g.run, "reboot-required"), "")
		eventually(t, g.name+" needs a reboot", func() error {
			nodes := items[models.Node](s, "/nodes?name="+g.name)
			return holds(call[models.NodeDetail](s, "GET", "/nodes/"+nodes[0].ID.String(), "").Facts["reboot_required"].Text() == "true")
		})
	}

	id := s.operate("reboot", "--filter", "facts.reboot_required:true", "--pause", "0")
	awaitFile(t, filepath.Join(first.run, "told"), "told\n")
	s.awaitResult(id, "is rebooting")
	// The server dies while the machine is down, and the machine comes back without its service.
	first.stop()
	s.kill()
	s.restart()
	writeFile(t, service, "down")
	first.boot()
	s.awaitResult(id, "fails its check: service is NotCompliant")
	if second.told() {
		t.Fatal("the second node went before the first had passed")
	}
	writeFile(t, service, "up")
	awaitFile(t, filepath.Join(second.run, "told"), "told\n")
	second.stop()
	second.boot()
	s.ends(s.try("operation", "wait", id), 0, "== succeeded on 2 nodes (a-1, a-2): rebooted, and passed its check")
	if told := readFile(t, filepath.Join(first.run, "told")) + readFile(t, filepath.Join(second.run, "told")); told != "told\ntold\n" || spared.told() {
		t.Errorf("the two were told %q, and the third: %v", told, spared.told())
	}

	// A machine that says yes and stays in its boot has not passed.
	s.ends(s.try("operation", "reboot", "a-3", "--timeout", "1s", "--pause", "0", "-yw"), 1, "after 1 second it still")
}
