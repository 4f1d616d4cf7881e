package inventory

import (
	"slices"
	"strings"
	"testing"

	"drover/models/protocol"
)

// Every installed version is below, at or above a bound, and a bound is at itself.
func FuzzVersionBounds(f *testing.F) {
	f.Add("openssl >= 3, < 3.0.15", "1:3.0.7-27.el9")
	f.Add("x Older Than v1:9.2p1-2+deb12u3", "1.2.13.dfsg-1")
	f.Add("x≤1.0~rc1", "")
	f.Fuzz(func(t *testing.T, search, installed string) {
		_, bounds, _ := parseSearch(search) // a fault has none
		for _, b := range bounds {
			for _, manager := range []string{protocol.Dpkg, protocol.RPM} {
				var holds []string
				for _, r := range relations {
					if (bound{r, b.parts}).admits(manager, installed) {
						holds = append(holds, r.filter)
					}
				}
				if !slices.Contains([]string{"below at_most not_version", "at_most version at_least", "not_version at_least above"}, strings.Join(holds, " ")) {
					t.Fatalf("for %s, %+v admits it as %v", manager, b.parts, holds)
				}
				if own := b.epoch + ":" + b.upstream + "-" + b.revision; b.admits(manager, own) != b.holds(0) {
					t.Fatalf("for %s, %s differs from itself", manager, own)
				}
			}
		}
	})
}
