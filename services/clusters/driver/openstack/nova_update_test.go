package openstack_test

import (
	"slices"
	"testing"

	"drover/services/clusters/driver"
	"drover/services/clusters/driver/openstack/cloudtest"
)

const large = "{flavor: large, image: debian-12}"

// stands checks the server's flavor and status, and that no note of a resize is left.
func (r *rig) stands(flavor, status string) {
	r.Helper()
	s := r.server()
	same(r, []string{s.Flavor, s.Status, s.Task, s.Metadata["drover_resize"]}, []string{flavor, status, "", ""})
}

func TestAResizeLeavesTheServerAsItFoundIt(t *testing.T) {
	r := novaRig(t)
	r.cloud.Set(func(s *cloudtest.Settings) { s.Looks = 3 })
	m := r.made(plain)
	r.ok(r.update(&m, large))
	r.stands("large", "ACTIVE")
	same(r, r.server().Actions, []string{"create", "os-stop", "resize", "confirmResize", "os-start"})

	r.cloud.SetServerStatus(m.ID, "SHUTOFF")
	r.ok(r.update(&m, "{flavor: '1', image: debian-12}"))
	r.stands("small", "SHUTOFF")
	same(r, r.passing, nil)

	r.cloud.SetServerStatus(m.ID, "ERROR")
	r.refused(r.update(&m, large), "is ERROR")
}

func TestAFailedResizeStartsTheServerAgain(t *testing.T) {
	r := novaRig(t)
	m := r.made(plain)
	for words, settings := range map[string]cloudtest.Settings{"Quota exceeded for cores": {MaxCores: 2}, "no host has room": {NoRoom: true, Looks: 1}} {
		r.cloud.Set(func(s *cloudtest.Settings) { *s = settings })
		r.refused(r.update(&m, large), words)
		r.stands("small", "ACTIVE")
	}
	r.refused(r.update(&m, "{flavor: huge, image: debian-12}"), "no flavor")
	r.cloud.Set(func(s *cloudtest.Settings) { *s = cloudtest.Settings{} })
	r.ok(r.update(&m, large))
	r.stands("large", "ACTIVE")
}

func TestAResizeCanBeTakenBackAtAnyStep(t *testing.T) {
	r := novaRig(t)
	m := r.made(plain)
	next := m
	next.Properties = r.properties(large)
	for steps, done := 1, false; !done; steps++ {
		for range steps {
			var err error
			done, err = r.Update(t.Context(), next, m.Properties)
			r.ok(err)
		}
		back := next
		r.ok(r.update(&back, plain))
		r.stands("small", "ACTIVE")
	}

	// Another server may look just as the resize has ended.
	for r.server().Task != "resize_prep" {
		_, err := r.Update(t.Context(), next, m.Properties)
		r.ok(err)
	}
	r.ok(r.update(&next, plain))
	r.stands("small", "ACTIVE")
	same(r, slices.Contains(r.server().Actions, "revertResize"), true)
}

func TestNameAndMetadataChangeInPlace(t *testing.T) {
	r := novaRig(t)
	m := r.made("{flavor: small, image: debian-12, metadata: {a: 1, b c: 2}}")
	r.ok(r.update(&m, "{flavor: small, image: debian-12, name: front, metadata: {a: 3, d: ''}}"))
	s := r.server()
	same(r, s.Name, "front")
	same(r, s.Metadata, map[string]string{"a": "3", "d": "", "cluster_id": m.ClusterID, "cluster_node_id": m.NodeID.String(), "cluster_node_index": "1", "drover_key": m.Key})
	r.ok(r.update(&m, plain))
	same(r, r.server().Name, "web-1")
	same(r, r.server().Actions, []string{"create"})
}

func TestNetworksChangeInPlace(t *testing.T) {
	r := novaRig(t)
	m := r.made(plain)
	rewire := func(networks string) error {
		return r.update(&m, "{flavor: small, image: debian-12, networks: ["+networks+"]}")
	}
	first := r.cloud.Ports()[0]
	r.ok(rewire("{network: private}, {network: backend, floating_network: public, security_groups: [ssh]}"))
	r.holds(1, 2, 1, 0)
	same(r, r.cloud.Ports()[0].ID, first.ID)

	r.ok(rewire("{network: private}, {network: backend}"))
	r.holds(1, 2, 0, 0)
	same(r, r.cloud.Ports()[1].Groups, []string{cloudtest.ID("default")})

	byHand := r.cloud.AddPort("by hand", cloudtest.PublicNetwork, m.ID)
	r.refused(rewire("{network: backend, fixed_ip: "+byHand.FixedIPs[0].Address+"}"), "already allocated")
	r.holds(1, 3, 0, 0)

	r.ok(rewire("{network: backend, fixed_ip: 127.9.0.5}"))
	var addresses []string
	for _, p := range r.cloud.Ports() {
		same(r, p.DeviceID, m.ID)
		addresses = append(addresses, p.FixedIPs[0].Address)
	}
	same(r, addresses, []string{byHand.FixedIPs[0].Address, "127.9.0.5"})
	r.rests(m, driver.Healthy, "")
}
