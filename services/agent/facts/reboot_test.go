package facts

import (
	"strings"
	"testing"
)

func TestRebootRequired(t *testing.T) {
	for _, c := range []struct{ running, files, want string }{
		{"6.1.0-18-amd64", "boot/vmlinuz-6.1.0-18-amd64 boot/vmlinuz-6.1.0-9-amd64", "false"},
		{"6.1.0-18-amd64", "run/reboot-required", "true"},
		{"6.1.0-9-amd64", "boot/vmlinuz-6.1.0-18-amd64", "true"},
		{"6.1.0-9-amd64", "boot/vmlinuz-6.1.0-18-rt-amd64", "false"},
		{"6.1.0-9-amd64", "lib/modules/6.1.0-18-amd64/modules.dep", "false"},
		{"6.1.0-9-amd64", "boot/vmlinuz-6.1.0-18-amd64 .dockerenv", "false"},
		{"5.14.0-362.el9.x86_64", "lib/modules/5.14.0-362.8.1.el9_3.x86_64/vmlinuz", "true"},
		{"5.14.0-362.8.1.el9_3.x86_64", "lib/modules/5.14.0-362.el9.x86_64/vmlinuz boot/vmlinuz-0-rescue-99f", "false"},
		{"6.9.1-arch1-1", "lib/modules/6.9.1-arch1-2/vmlinuz boot/vmlinuz-linux", "true"},
	} {
		files := map[string]string{"proc/sys/kernel/osrelease": c.running + "\n"}
		for path := range strings.FieldsSeq(c.files) {
			files[path] = ""
		}
		if got, err := machineWith(files).rebootRequired(t.Context()); err != nil || got.Text() != c.want {
			t.Errorf("%s with %s: got %s, %v; want %s", c.running, c.files, got.Text(), err, c.want)
		}
	}
}
