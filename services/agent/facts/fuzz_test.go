package facts

import (
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/google/uuid"
)

// What firmware and the files of /etc and /proc hold gives facts that can be stored, or none.
func FuzzMachineFiles(f *testing.F) {
	for _, text := range []string{
		"4C4C4544-0042-3510-8052-B4C04F385A31\n", "\x00\x80\x00\x08  SN1\x00\xff", "192.0.2.1 WEB.example.com web # note", "eth0 00000000 010200C0 0003 0 0 100 00000000", "6.1.0-28-amd64",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := &fstest.MapFile{Data: []byte(text)}
		m := machine{fstest.MapFS{dmi + "product_uuid": file, "disk/device/vpd_pg80": file, "proc/net/route": file}}
		if id, _ := m.smbiosUUID(t.Context()); id != "" && (uuid.MustParse(id).String() != id || id == uuid.Nil.String()) {
			t.Errorf("the UUID is %q", id)
		}
		for _, fact := range []string{m.diskSerial("disk/"), m.defaultRoute()} {
			if !utf8.ValidString(fact) || strings.Contains(fact, "\x00") || fact != strings.TrimSpace(fact) {
				t.Errorf("a fact is %q", fact)
			}
		}
		if short, _, _ := strings.Cut(qualify("web", text), "."); !strings.EqualFold(short, "web") {
			t.Errorf("the host is called %q", qualify("web", text))
		}
		if running := "6.1.0-27-amd64"; newerKernel(text, text) || newerKernel(text, running) && newerKernel(running, text) {
			t.Error("two kernels are each newer than the other")
		}
	})
}
