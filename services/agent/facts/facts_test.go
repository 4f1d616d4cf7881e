package facts

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"drover/models/protocol"
	"drover/models/spec"
)

func TestEveryFactIsPresentAndStable(t *testing.T) {
	first := New(Options{}, Memory{}).Collect(t.Context())
	want := "agent_version arch boot_id cpus disks fqdn hostname ip kernel memory_bytes nics os os_family os_version product reboot_required serial smbios_uuid vendor virtual"
	if got := strings.Join(first.Names(), " "); got != want {
		t.Errorf("facts are %s, want %s", got, want)
	}
	for _, name := range []string{"hostname", "kernel", "memory_bytes", "cpus"} {
		if got := first[name].Text(); got == "" || got == "0" {
			t.Errorf("%s is %q", name, got)
		}
	}
	t.Log(spec.ObjectValue(first).Text())
	if second := New(Options{}, Memory{}).Collect(t.Context()); !second.Equal(first) {
		t.Errorf("a second collection gave %s", spec.ObjectValue(second).Text())
	}
}

func TestFailedAndHungProbesKeepTheirLastValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		fail := func(context.Context) (string, error) { return "junk", errors.New("no") }
		got := collect(t.Context(), []probe{
			text("failed", fail),
			text("never", fail),
			text("hung", func(context.Context) (string, error) { <-release; return "late", nil }),
			text("good", func(context.Context) (string, error) { return "new", nil }),
		}, spec.Values{"failed": spec.StringValue("a"), "hung": spec.StringValue("b"), "good": spec.StringValue("old")})
		if got, want := spec.ObjectValue(got).Text(), `{"failed":"a","good":"new","hung":"b","never":""}`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func machineWith(files map[string]string) machine {
	root := fstest.MapFS{}
	for path, data := range files {
		root[path] = &fstest.MapFile{Data: []byte(data)}
	}
	return machine{root}
}

func TestDisks(t *testing.T) {
	disks, err := machineWith(map[string]string{
		"sys/block/loop0/size":           "8\n",
		"sys/block/sda/size":             "4\n",
		"sys/block/sda/queue/rotational": "1\n",
		"sys/block/sda/device/model":     "Spinner   \n",
		"sys/block/sda/device/vpd_pg80":  "\x00\x80\x00\x30  Z1\x00",
	}).disks(t.Context())
	want := `[{"model":"Spinner","name":"sda","removable":false,"rotational":true,"serial":"Z1","size_bytes":2048}]`
	if err != nil || disks.Text() != want {
		t.Errorf("got %s, %v; want %s", disks.Text(), err, want)
	}
}

func TestVirtual(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"":       {dmi + "sys_vendor": "Dell Inc.\n", "proc/cpuinfo": "flags: fpu vmx"},
		"kvm":    {dmi + "sys_vendor": "QEMU\n"},
		"docker": {dmi + "sys_vendor": "QEMU\n", ".dockerenv": ""},
		"vm":     {"proc/cpuinfo": "flags: fpu hypervisor"},
	} {
		if got, err := machineWith(files).virtual(t.Context()); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestSMBIOSUUID(t *testing.T) {
	for written, want := range map[string]string{
		"4C4C4544-0042-3510-8057-B4C04F4E3732\n": "4c4c4544-0042-3510-8057-b4c04f4e3732",
		"00000000-0000-0000-0000-000000000000\n": "",
		"FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF\n": "",
		"03000200-0400-0500-0006-000700080009\n": "",
		"Not Settable\n":                         "",
	} {
		if got, err := machineWith(map[string]string{dmi + "product_uuid": written}).smbiosUUID(t.Context()); err != nil || got != want {
			t.Errorf("%q gave %q, %v; want %q", written, got, err, want)
		}
	}
}

func TestDefaultRouteIsTheCheapest(t *testing.T) {
	m := machineWith(map[string]string{"proc/net/route": "Iface Destination Gateway Flags RefCnt Use Metric Mask\n" +
		"wlan0 00000000 0100000A 0003 0 0 600 00000000\n" +
		"tun0 00000000 0100000B 0003 0 0 0 00000080\n" +
		"eth0 00000000 0100000C 0003 0 0 100 00000000\n"})
	if got := m.defaultRoute(); got != "eth0" {
		t.Errorf("got %q, want eth0", got)
	}
}

func TestQualify(t *testing.T) {
	hosts := "# 10.0.0.9 web.old.test\r\n10.0.0.1 web2.example.test\r\n10.0.0.2\tWeb.example.test web\r\n"
	for name, want := range map[string]string{"web": "Web.example.test", "db": "db", "a.b": "a.b"} {
		if got := qualify(name, hosts); got != want {
			t.Errorf("qualify(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestFactsAreCutToTheLimit(t *testing.T) {
	disks := make([]spec.Value, 20_000)
	for i := range disks {
		disks[i] = spec.ObjectValue(spec.Values{"name": spec.StringValue("sd"), "size_bytes": spec.IntValue(int64(i))})
	}
	got := fit(spec.Values{
		"hostname": spec.StringValue("san-1"), "disks": spec.ListValue(disks...), "serial": spec.StringValue(strings.Repeat("é\"", protocol.MaxFacts)),
	}, protocol.MaxFacts)
	if size := len(spec.ObjectValue(got).Text()); size > protocol.MaxFacts {
		t.Errorf("they take %d bytes", size)
	}
	if kept := got["disks"].Items(); got["hostname"].Text() != "san-1" || len(kept) < 1000 || !kept[0].Equal(disks[0]) {
		t.Errorf("the host is %q, with %d disks", got["hostname"].Text(), len(kept))
	}
}
