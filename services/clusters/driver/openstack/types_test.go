package openstack_test

import (
	"strings"
	"testing"

	"drover/services/clusters/driver"
	"drover/services/clusters/driver/drivertest"
	"drover/services/clusters/driver/openstack"
)

func TestFaultsInAProfileAreNamed(t *testing.T) {
	const server = "flavor: small, image: debian-12, "
	for _, c := range []struct {
		kind             driver.Type
		properties, want string
	}{
		{openstack.Nova(), server + "context: {password: x}", "context.password: there is no such key"},
		{openstack.Nova(), server + "metadata: {drover_key: x}", "metadata.drover_key: Drover sets"},
		{openstack.Nova(), server + "metadata: {a: " + strings.Repeat("x", 256) + "}", "metadata.a: Nova takes at most 255"},
		{openstack.Nova(), server + "name: " + strings.Repeat("x", 256), "name: Nova takes at most 255"},
		{openstack.Nova(), server + "networks: [{subnet: a}]", "networks[0]: give a network or a port"},
		{openstack.Nova(), server + "networks: [{port: a, fixed_ip: 127.0.0.1}]", "networks[0].port: "},
		{openstack.Nova(), server + "networks: [{network: a, fixed_ip: 127.0.0}]", "networks[0].fixed_ip: "},
		{openstack.Nova(), server + "block_device_mapping_v2: [{source_type: Volume, destination_type: volume}]", "block_device_mapping_v2[0].uuid: "},
		{openstack.Nova(), server + "personality: [{path: motd, contents: x}]", "personality[0].path: "},
		{openstack.Nova(), server + "user_data: " + strings.Repeat("x", 36<<10), "user_data: this comes to"},
		{openstack.Nova(), server + "user_data: " + strings.Repeat("x", 32<<10), ""},
		{openstack.Nova(), server + "agent: no, user_data: " + strings.Repeat("x", 47<<10), ""},
		{openstack.Heat(), "", "template: give a template"},
		{openstack.Heat(), "template: {a: b}, " + byURL, "not both"},
		{openstack.Heat(), "template_url: 'file:///a.yaml'", "http or https"},
		{openstack.Heat(), "template_url: 'https://me:x@example.com/a'", "cannot hold a password"},
		{openstack.Heat(), "template: {a: b}, agent: yes", "agent: the template must declare"},
		{openstack.Heat(), byURL + ", parameters: {drover_join: x}", "parameters.drover_join: "},
		{openstack.Heat(), byURL + ", timeout: 0", "timeout: "},
	} {
		r := &rig{T: t, kind: c.kind}
		if _, err := r.validate(r.values("{" + c.properties + "}")); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.100s: got %v, want %q", c.properties, err, c.want)
		}
	}
}

func TestTheManualMatchesTheDeclarations(t *testing.T) {
	drivertest.CheckManual(t, "../../../../docs/openstack.md", openstack.Nova(), openstack.Heat())
}
