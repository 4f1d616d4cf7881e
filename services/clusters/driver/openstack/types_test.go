package openstack_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"drover/models"
	"drover/services/clusters/driver"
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

func describe(p models.Property) string {
	text := p.Help
	if len(p.Choices) > 0 {
		text += " One of `" + strings.Join(p.Choices, "`, `") + "`."
	}
	if !p.Default.IsZero() {
		text += " Default: `" + p.Default.Text() + "`."
	}
	if p.Required {
		text += " Required."
	}
	if p.Secret {
		text += " Secret."
	}
	return text
}

func TestTheManualMatchesTheDeclarations(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/openstack.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []driver.Type{openstack.Nova(), openstack.Heat()} {
		properties := "| Property | Kind | Change | Meaning |\n|---|---|---|---|\n"
		for _, p := range kind.Properties {
			if p.Change == "" {
				t.Errorf("%s does not say what a change takes", p.Name)
			}
			properties += fmt.Sprintf("| `%s` | %s | %s | %s |\n", p.Name, p.Kind, p.Change, describe(p))
			for _, field := range p.Fields {
				properties += fmt.Sprintf("| `%s.%s` | %s | | %s |\n", p.Name, field.Name, field.Kind, describe(field))
			}
		}
		operations := "| Operation | Does |\n|---|---|\n"
		for _, op := range kind.Operations {
			operations += fmt.Sprintf("| `%s` | %s", op.Name, op.Help)
			for _, p := range op.Parameters {
				operations += fmt.Sprintf("<br>`%s`: %s", p.Name, describe(p))
			}
			operations += " |\n"
		}
		for _, table := range []string{properties, operations} {
			if !strings.Contains(string(manual), table+"\n") {
				t.Errorf("docs/openstack.md needs this table for %s:\n%s", kind.Name, table)
			}
		}
	}
}
