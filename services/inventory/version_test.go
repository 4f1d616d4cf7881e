package inventory

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"
)

func TestABoundMeansWhatAPersonDoes(t *testing.T) {
	for _, c := range []struct {
		search, manager, version string
		want                     bool
	}{
		{"x below 3.0.15", "dpkg", "3.0.9-1", true},
		{"x<3.0.15", "dpkg", "3.0.15-1~deb12u1", false},
		{"x <= v3.0.15", "dpkg", "3.0.15-1~deb12u1", true},
		{"x > 3.0.15", "dpkg", "3.0.15-1", false},
		{"x < 3.0.15", "dpkg", "3.0.15~rc1-1", true},
		{"x < 3.0.15-1", "dpkg", "3.0.15-1~deb12u1", true},
		{"x Older Than 9.8", "dpkg", "1:9.2p1-2", true},
		{"x < 9.2p1-2+deb12u3", "dpkg", "1:9.2p1-2+deb12u2", true},
		{"x < 0:9.8", "dpkg", "1:9.2p1-2", false},
		{"x < 1:1.0", "dpkg", "9.0-1", true},
		{"x = 1.2.13", "dpkg", "1:1.2.13.dfsg-1", true},
		{"x < 2.9.14", "dpkg", "2.9.14~dfsg-1", false},
		{"x >= 3, < 3.0.15", "dpkg", "1.1.1w-0", false},
		{"x at least 3 and below 3.0.15", "rpm", "1:3.0.7-27.el9", true},
		{"x != 3.0.7", "rpm", "1:3.0.7-27.el9", false},
		{"x < 3.0.7-28.el9", "rpm", "1:3.0.7-9.el9", true},
		{"x > 1.0", "rpm", "1.0^git1-1", true},
		{"x < 1.0", "rpm", "1.0~rc1-1", true},
		// The two managers disagree on these.
		{"x = 1.0.1", "rpm", "1_0_1-1", true},
		{"x < 1.0.1", "rpm", "1.0.a-1", true},
		{"x < 1.0.1", "dpkg", "1.0.a-1", false},
	} {
		name, bounds, err := parseSearch(c.search)
		if err != nil || name != "x" {
			t.Fatalf("%s: %q, %v", c.search, name, err)
		}
		if got := !slices.ContainsFunc(bounds, func(b bound) bool { return !b.admits(c.manager, c.version) }); got != c.want {
			t.Errorf("%s takes %s's %s: %v", c.search, c.manager, c.version, got)
		}
	}
	for _, search := range []string{"x <", "< 3", "x below", "x => 3", "x < three", "x < 3 4", "x y < 3"} {
		if _, _, err := parseSearch(search); err == nil {
			t.Errorf("%q is taken", search)
		}
	}
	if _, bounds, err := parseSearch("lib afterstep"); err != nil || bounds != nil {
		t.Errorf("words are taken for a comparison: %v", err)
	}
}

func TestWholeVersionsCompareAsInDpkg(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	version := func() string {
		tail := func() string { return pick("", "", ".0", ".10", ".9", "~rc1", "+b1", "a", "~") }
		return pick("0:", "0:", "0:", "1:") + "1" + tail() + pick("", "", "-2") + "-1" + tail()
	}
	for range 150 {
		have, limit := version(), version()
		b, err := newBound(relations[0], limit)
		want := exec.Command("dpkg", "--compare-versions", have, "lt", limit).Run() == nil
		if err != nil || b.admits("dpkg", have) != want {
			t.Errorf("%s < %s should be %v: %v", have, limit, want, err)
		}
	}
}
