package discovery

import (
	"cmp"
	"context"
	"log"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/discovery/kernel"
	"drover/services/agent/facts"
)

// Init never returns if the kernel has started this program as discovery's init. Anywhere else it returns at once, and changes nothing.
func Init() {
	if os.Getpid() != 1 || !inInitrd() {
		return
	}
	mount("proc", "/proc")
	cmdline := attribute("/proc/cmdline")
	if serverOf(cmdline) == "" {
		return
	}
	mount("sysfs", "/sys")
	mount("devtmpfs", "/dev")
	// The kernel panics if its init ends.
	signal.Ignore(unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGPIPE)
	logger := log.New(openConsoles(), "drover: ", 0)
	logger.Printf("discovery %s", protocol.Release)
	h := &hardware{uuid: argument(cmdline, protocol.ArgUUID), devices: newDevices(logger), network: &network{log: logger}}
	go persist(logger, h.network.run)
	m := &Machine{Hardware: h, Server: serverOf(cmdline), Interval: protocol.CheckinInterval, Log: logger}
	persist(logger, func() { m.Run(context.Background()) })
}

// inInitrd tells discovery's init from the first process of a container, which sees its host's kernel arguments.
func inInitrd() bool {
	var root unix.Statfs_t
	if os.Args[0] != "/init" || unix.Statfs("/", &root) != nil || (root.Type != unix.TMPFS_MAGIC && uint32(root.Type) != unix.RAMFS_MAGIC) {
		return false
	}
	_, index := os.Stat(kernel.IndexPath)
	// Whatever starts a container has mounted /proc for it.
	_, proc := os.Stat("/proc/self")
	return index == nil && proc != nil
}

func mount(kind, dir string) {
	_ = os.MkdirAll(dir, 0o755)
	if err := unix.Mount(kind, dir, kind, unix.MS_NOSUID, ""); err != nil {
		log.Printf("drover: mounting %s: %v", dir, err)
	}
}

// persist runs work again whenever it ends or panics.
func persist(logger *log.Logger, work func()) {
	for {
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					logger.Printf("%v\n%s", cause, debug.Stack())
				}
			}()
			work()
		}()
		time.Sleep(protocol.CheckinInterval)
	}
}

// consoles are all that the kernel writes to; /dev/console is only the last of them.
type consoles []int

func openConsoles() (all consoles) {
	for _, name := range strings.Fields(attribute("/sys/class/tty/console/active")) {
		// A serial line that nobody reads must hold nothing up.
		if fd, err := unix.Open("/dev/"+name, unix.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0); err == nil {
			all = append(all, fd)
		}
	}
	return all
}

func (c consoles) Write(p []byte) (int, error) {
	for _, fd := range c {
		_, _ = unix.Write(fd, p)
	}
	return len(p), nil
}

type hardware struct {
	uuid    string
	devices *devices
	network *network
}

func (h *hardware) Describe(ctx context.Context) (protocol.Identity, spec.Values) {
	found := facts.New(facts.Options{}, facts.Memory{}).Collect(ctx)
	var macs []string
	for _, card := range cards() {
		macs = append(macs, strings.ToUpper(strings.ReplaceAll(card.HardwareAddr.String(), ":", "")))
	}
	slices.Sort(macs)
	return protocol.Identity{UUID: cmp.Or(h.uuid, found["smbios_uuid"].Text()), MACs: strings.Join(macs, "_"), Serial: found["serial"].Text()}, found
}

// cards lists the Ethernet interfaces.
func cards() []net.Interface {
	all, _ := net.Interfaces()
	return slices.DeleteFunc(all, func(i net.Interface) bool { return len(i.HardwareAddr) != 6 })
}

func (h *hardware) Drives() ([]Drive, error) {
	if err := h.devices.settle(); err != nil {
		return nil, err
	}
	return listDrives("/")
}

func (h *hardware) Reroute() { h.network.reroute() }

func (h *hardware) Halt(how protocol.CommandName) error {
	unix.Sync()
	if how == protocol.PowerOff {
		return unix.Reboot(unix.LINUX_REBOOT_CMD_POWER_OFF)
	}
	return unix.Reboot(unix.LINUX_REBOOT_CMD_RESTART)
}
