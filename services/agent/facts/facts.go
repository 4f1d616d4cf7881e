// Package facts describes the machine that it runs on, by probes of its own and
// by the files and programs that its owner puts in a folder.
//
// No probe sends a packet or opens a device. Nothing that changes by itself,
// such as uptime or free space, is a fact: a change of facts wakes the server
// and runs every configuration.
package facts

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/mem"
	"golang.org/x/sync/singleflight"

	"drover/models/protocol"
	"drover/models/spec"
)

// probeTimeout is how long a collection waits for its slowest probe.
const probeTimeout = 5 * time.Second

// probe finds one fact.
type probe struct {
	name string
	// none stands in until the probe first succeeds, so that a fact never changes type.
	none spec.Value
	read func(context.Context) (spec.Value, error)
}

func size(v spec.Value) int { return len(spec.ListValue(v).Text()) }

// fit halves the largest fact until all are within a limit. Beyond the protocol's,
// the server would refuse the agent, as on a host with thousands of disks.
func fit(facts spec.Values, limit int) spec.Values {
	for size(spec.ObjectValue(facts)) > limit {
		name := slices.MaxFunc(facts.Names(), func(a, b string) int { return size(facts[a]) - size(facts[b]) })
		if largest := facts[name]; largest.Kind() == spec.List {
			facts[name] = spec.ListValue(largest.Items()[:len(largest.Items())/2]...)
		} else {
			facts[name] = spec.StringValue(clean(largest.Text()[:len(largest.Text())/2]))
		}
	}
	return facts
}

// machine reads what the kernel and the system publish as files.
type machine struct{ root fs.FS }

// platform is the operating system, as its distribution names it.
type platform struct{ name, family, version string }

func readPlatform(ctx context.Context) (platform, error) {
	name, family, version, err := host.PlatformInformationWithContext(ctx)
	if family == "" || runtime.GOOS != "linux" {
		family = name
	}
	return platform{name, family, version}, err
}

func (m machine) probes() []probe {
	// The library may run lsb_release, a script that starts many programs, so its three facts share one answer.
	var asking singleflight.Group
	system := func(part func(platform) string) func(context.Context) (string, error) {
		return func(ctx context.Context) (string, error) {
			found, err, _ := asking.Do("", func() (any, error) { return readPlatform(ctx) })
			return part(found.(platform)), err
		}
	}
	return []probe{
		text("hostname", func(context.Context) (string, error) { return os.Hostname() }),
		text("fqdn", m.fqdn),
		text("ip", m.ip),
		text("os", system(func(p platform) string { return p.name })),
		text("os_family", system(func(p platform) string { return p.family })),
		text("os_version", system(func(p platform) string { return p.version })),
		constant("arch", spec.StringValue(runtime.GOARCH)),
		text("kernel", host.KernelVersionWithContext),
		constant("cpus", spec.IntValue(int64(runtime.NumCPU()))),
		{"memory_bytes", spec.IntValue(0), memory},
		{"disks", spec.ListValue(), m.disks},
		{"nics", spec.ListValue(), m.nics},
		m.file("vendor", dmi+"sys_vendor"),
		m.file("product", dmi+"product_name"),
		m.file("serial", dmi+"product_serial"),
		text("smbios_uuid", m.smbiosUUID),
		text("virtual", m.virtual),
		m.file("boot_id", "proc/sys/kernel/random/boot_id"),
		{"reboot_required", spec.BoolValue(false), m.rebootRequired},
		constant("agent_version", spec.StringValue(protocol.Release)),
	}
}

// collect runs the probes. One that fails or is too slow keeps its value in previous.
func collect(ctx context.Context, probes []probe, previous spec.Values) spec.Values {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	type answer struct {
		name  string
		value spec.Value
		err   error
	}
	facts := make(spec.Values, len(probes))
	answers := make(chan answer, len(probes))
	for _, p := range probes {
		facts[p.name] = p.none
		if last, ok := previous[p.name]; ok {
			facts[p.name] = last
		}
		go func() {
			value, err := p.read(ctx)
			answers <- answer{p.name, value, err}
		}()
	}
	for range probes {
		select {
		case a := <-answers:
			if a.err == nil {
				facts[a.name] = a.value
			}
		case <-ctx.Done():
			return facts
		}
	}
	return facts
}

func constant(name string, value spec.Value) probe {
	return probe{name, value, func(context.Context) (spec.Value, error) { return value, nil }}
}

func text(name string, read func(context.Context) (string, error)) probe {
	return probe{name, spec.StringValue(""), func(ctx context.Context) (spec.Value, error) {
		s, err := read(ctx)
		return spec.StringValue(s), err
	}}
}

func (m machine) file(name, path string) probe {
	return text(name, func(context.Context) (string, error) { return m.read(path) })
}

// read returns a small file as trimmed text. A file that does not exist is empty.
func (m machine) read(path string) (string, error) {
	data, err := fs.ReadFile(m.root, path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return clean(string(data)), err
}

func (m machine) exists(path string) bool {
	_, err := fs.Stat(m.root, path)
	return err == nil
}

// clean drops the padding, NULs and stray bytes that firmware leaves in its strings.
func clean(s string) string {
	return strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", ""), ""))
}

func memory(ctx context.Context) (spec.Value, error) {
	stat, err := mem.VirtualMemoryWithContext(ctx)
	if err != nil {
		return spec.Value{}, err
	}
	return spec.IntValue(int64(stat.Total)), nil
}
