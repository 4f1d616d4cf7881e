package answers

import (
	"fmt"
	"strings"
	"testing"

	"drover/models/spec"
)

// Stored settings are cleaned again before each install, and must come out the same.
func FuzzNetwork(f *testing.F) {
	f.Add("5254.0012.3456", "192.0.2.5 netmask 255.255.255.0; 2001:DB8::5/64", "192.0.2.1", "192.0.2.1, ::ffff:192.0.2.2", "Example.com.")
	f.Add("52:54:0:1:2:3", "192.0.2.5 0xffffff00", "", "", "")
	f.Fuzz(func(t *testing.T, mac, addresses, gateway, dns, search string) {
		n := &spec.Network{Interfaces: []spec.Interface{{Name: "lan0", MAC: mac, Addresses: []string{addresses}, Gateway: gateway}}, DNS: []string{dns}, Search: []string{search}}
		if CleanNetwork(n) != nil {
			return
		}
		stored := fmt.Sprint(n)
		if err := CleanNetwork(n); err != nil || fmt.Sprint(n) != stored || strings.ContainsAny(stored, "\n\"'$`;") {
			t.Fatalf("it is stored as %s, and then as %v, %v", stored, n, err)
		}
	})
}

// Nothing that comes before it hides an answer that would choose a disk.
func FuzzAnswers(f *testing.F) {
	for _, text := range []string{"d-i time/zone string \\\n UTC\n# note \\", "%post\necho part\n%end", "%packages"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, before string) {
		before = unixLines(before)
		for _, err := range []error{checkPreseed(before + "\n\nd-i partman-auto/disk string /dev/sdb\n"), checkKickstart(before + "\nclearpart --all\n")} {
			if err == nil || !strings.HasPrefix(err.Error(), "line ") {
				t.Fatalf("the fault is %v", err)
			}
		}
	})
}
