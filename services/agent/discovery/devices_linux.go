package discovery

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"drover/services/agent/discovery/kernel"
)

const (
	// The hardware has settled once the kernel has announced nothing for quietTime.
	quietTime = 3 * time.Second
	// After maxSettle, a device that keeps coming and going no longer holds up the rest.
	maxSettle = 2 * time.Minute
)

// devices loads the drivers of the hardware that is there.
type devices struct {
	log          *log.Logger
	index        kernel.Index
	seen, loaded map[string]bool
	// event is the number of the kernel's last announcement.
	event string
}

func newDevices(logger *log.Logger) *devices {
	return &devices{log: logger, seen: map[string]bool{}, loaded: map[string]bool{}}
}

// settle loads drivers until no more devices appear. It returns at once if none has since it last did.
func (d *devices) settle() (err error) {
	if d.index == nil {
		if d.index, err = kernel.ReadIndex(); err != nil {
			return err
		}
	}
	var quiet time.Time
	for limit := time.Now().Add(maxSettle); time.Now().Before(limit); time.Sleep(100 * time.Millisecond) {
		if event := attribute("/sys/kernel/uevent_seqnum"); event != d.event || starting() {
			d.event = event
			d.loadDrivers()
			quiet = time.Now().Add(quietTime)
		}
		if time.Now().After(quiet) {
			break
		}
	}
	return nil
}

// starting reports whether an NVMe controller has yet to show its disks. Other drivers look for theirs while they load.
func starting() bool {
	states, _ := filepath.Glob("/sys/class/nvme/*/state")
	return slices.ContainsFunc(states, func(path string) bool {
		return slices.Contains([]string{"new", "connecting", "resetting"}, attribute(path))
	})
}

func (d *devices) loadDrivers() {
	paths, _ := filepath.Glob("/sys/bus/*/devices/*/modalias")
	for _, path := range paths {
		if alias := attribute(path); !d.seen[alias] {
			d.seen[alias] = true
			for _, name := range d.index.Match(alias) {
				d.load(name)
			}
		}
	}
}

func (d *devices) load(name string) {
	if d.loaded[name] {
		return
	}
	d.loaded[name] = true
	for _, need := range d.index[name].Needs {
		d.load(need)
	}
	var parameters string
	if name == "scsi_mod" {
		parameters = "scan=sync"
	}
	code, err := kernel.ReadModule(name)
	if err == nil {
		err = unix.InitModule(code, parameters)
	}
	if err != nil && !errors.Is(err, os.ErrExist) && !errors.Is(err, unix.ENODEV) {
		d.log.Printf("loading the module %s: %v", name, err)
	}
	// This driver's Ethernet half has no alias.
	if name == "mlx4_core" {
		d.load("mlx4_en")
	}
}
