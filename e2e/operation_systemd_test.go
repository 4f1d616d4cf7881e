//go:build long && linux

package e2e

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// listen returns a listener on the container's own loopback.
func (d debian) listen() (listener net.Listener) {
	d.Helper()
	failed, over := make(chan error), make(chan struct{})
	d.Cleanup(func() { close(over) })
	go func() {
		// It is never unlocked, so the thread ends with the goroutine. That must wait
		// for the test's end, since the container dies with the thread that started it.
		runtime.LockOSThread()
		network, err := os.Open("/proc/" + d.init + "/ns/net")
		if err == nil {
			err = errors.Join(unix.Setns(int(network.Fd()), unix.CLONE_NEWNET), network.Close())
		}
		if err == nil {
			listener, err = net.Listen("tcp", "127.0.0.1:0")
		}
		failed <- err
		<-over
	}()
	if err := <-failed; err != nil {
		d.Fatal(err)
	}
	return listener
}

func TestUpgradesUnderSystemd(t *testing.T) {
	t.Parallel()
	s, d, dir := startServer(t), bootDebian(t), t.TempDir()
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(d.try("journalctl --unit drover-agent --lines 40"))
		}
	})
	d.sh(`cp /usr/local/bin/drover /root/new; cp /root/new /root/old; printf old >> /root/old; umount /usr/local/bin/drover; rm /usr/local/bin/drover
		/root/old agent install --server "$1" --join-token "$2" --name unit`, s.relayFrom(d.listen()).url, s.joinToken)
	s.awaitOnline("unit", true)
	const mainPID = "systemctl show --property MainPID --value drover-agent"
	runs := func(file string) {
		t.Helper()
		d.sh(`cmp "$1" /usr/local/bin/drover; cmp "$1" /proc/$(`+mainPID+`)/exe`, file)
	}
	add := func(name, script string) {
		s.cli("image", "add", name, writeFile(t, filepath.Join(dir, name), "#!/bin/sh\n"+script+"\n"), "--kind", "agent")
	}

	add("crashes", "exit 3")
	s.ends(s.try("operation", "upgrade", "unit", "--binary", "crashes", "-yw"), 1, "ended with exit status 3; the node is back on its old binary")
	runs("/root/old")

	// The unit kills only its main process, so the binary on trial must die with that by itself.
	add("sound", `exec /root/new "$@"`)
	id := s.operate("upgrade", "unit", "--binary", "sound", "--pause", "10m")
	s.awaitResult(id, "is on trial")
	d.sh("kill -KILL $(" + mainPID + ")")
	s.ends(s.try("operation", "wait", id), 1, "stopped during the upgrade; the node is back on its old binary")
	runs("/root/old")

	before := d.sh(mainPID)
	s.ends(s.try("operation", "upgrade", "unit", "--pause", "0", "-yw"), 0, "it runs the new binary")
	runs("/root/new")
	d.prints(mainPID, before)

	s.ends(s.try("operation", "run", "unit", "-yw", "--", "systemctl restart drover-agent; echo survived"), 0, "survived\n")
}
