package openstack_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"drover/services/clusters/driver"
	"drover/services/clusters/driver/openstack"
	"drover/services/clusters/driver/openstack/cloudtest"
)

// cut makes requests fail in every way, and those that change something most of all.
func (r *rig) cut(random *rand.Rand) {
	faults := []cloudtest.Fault{cloudtest.LostAnswer, cloudtest.LostAnswer, cloudtest.LostAnswer, cloudtest.Dropped, cloudtest.Unavailable, cloudtest.InternalError, cloudtest.Throttled, cloudtest.ProxyNotFound}
	r.cloud.Inject(func(req *http.Request) cloudtest.Fault {
		if chance := map[bool]float64{true: 0.04, false: 0.4}[req.Method == http.MethodGet]; random.Float64() < chance {
			return faults[random.IntN(len(faults))]
		}
		return cloudtest.None
	})
}

func TestCallsThatAreCutShortDoubleAndLeakNothing(t *testing.T) {
	type profile struct {
		properties              string
		servers, ports, ips, st int
		// size is the flavor, or the parameter size.
		size string
	}
	profiles := map[bool][]profile{
		true: {
			{wired, 1, 2, 1, 0, "small"},
			{"{flavor: large, image: debian-12, name: b, metadata: {a: 1}, networks: [{network: backend, floating_network: public}, {network: backend}, {network: backend, floating_network: public}]}", 1, 3, 2, 0, "large"},
			{"{flavor: small, image: debian-12, metadata: {b: 2}, networks: [{network: private, fixed_ip: 127.9.0.5, security_groups: [ssh]}]}", 1, 1, 0, 0, "small"},
		},
		false: {{"parameters: {size: s, motd: hi}", 0, 0, 0, 1, "s"}, {"parameters: {size: l}", 0, 0, 0, 1, "l"}},
	}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			isServer := seed%4 != 0
			r := newRig(t, map[bool]driver.Type{true: openstack.Nova(), false: openstack.Heat()}[isServer])
			random := rand.New(rand.NewPCG(seed, 1))
			r.cloud.Set(func(s *cloudtest.Settings) { s.Looks = random.IntN(3) })
			r.cut(rand.New(rand.NewPCG(seed, 2)))
			pick := func() profile { return profiles[isServer][random.IntN(len(profiles[isServer]))] }

			// A making that is given up half way.
			abandoned := r.machine(pick().properties)
			for range random.IntN(6) {
				_, _ = r.Create(t.Context(), r.invited(abandoned))
			}
			r.ok(r.destroy(abandoned))
			r.holds(0, 0, 0, 0)

			m := r.made(pick().properties)
			for range 3 {
				// An update that is given up half way, and then one by a server that has just started.
				halfway := m
				halfway.Properties = r.properties(pick().properties)
				for range random.IntN(12) {
					_, _ = r.Update(t.Context(), halfway, m.Properties)
				}
				r.open(r.cloud.Connection())
				p := pick()
				r.ok(r.update(&m, p.properties))
				r.cloud.ExpireTokens()
				r.rests(m, driver.Healthy, "")
				r.holds(p.servers, p.ports, p.ips, p.st)
				if !isServer {
					same(r, r.stack().Parameters["size"].Text(), p.size)
					continue
				}
				r.stands(p.size, "ACTIVE")
				same(r, slices.ContainsFunc(r.cloud.Ports(), func(port cloudtest.Port) bool { return port.DeviceID != m.ID }), false)
			}
			r.ok(r.destroy(m))
			r.holds(0, 0, 0, 0)
			same(r, len(r.passing) > 0, true)
			r.lacks(fmt.Sprint(r.passing), r.cloud.Connection().Secret, "drv_")
		})
	}
}
