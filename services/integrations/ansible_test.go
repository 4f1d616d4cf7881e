package integrations

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"drover/models/spec"
)

func TestNamesThatAnsibleWouldMisreadAreMadeSafe(t *testing.T) {
	var all []node
	for i, name := range []string{"web-1", "twin", "twin", "localhost", "10.0.0.1", "-oProxy=x", "db[1:9]", "tag_web", "é", "twin__00000001"} {
		all = append(all, node{ID: fmt.Sprintf("%08d", i), Name: name, Address: name, Tags: []string{"site:eu-1", "日"}, Cluster: "a.b"})
	}
	root := inventoryOf(all).All
	const hosts = "10.0.0.1__00000004 db_1_9_ localhost__00000003 oProxy_x__00000005 tag_web__00000007 twin__00000001 twin__00000001__00000009 twin__00000002 u00e9 web-1"
	if got := strings.Join(slices.Sorted(maps.Keys(root.Hosts)), " "); got != hosts {
		t.Errorf("the hosts are %s", got)
	}
	if got := strings.Join(slices.Sorted(maps.Keys(root.Children)), " "); got != "cluster_a_b tag_site_eu_1 tag_u65e5" {
		t.Errorf("the groups are %s", got)
	}
	for host, vars := range root.Hosts {
		if _, has := vars["ansible_host"]; has != strings.HasPrefix(host, "10.") {
			t.Errorf("%s is reached at %q", host, vars["ansible_host"].Text())
		}
	}
	for _, address := range []string{"fe80::1", "2001:db8::1%{{7*7}}"} {
		if _, ok := (node{Address: address}).address(); ok {
			t.Errorf("%s is passed on", address)
		}
	}
}

// The module debug runs within Ansible, and connects to no host.
func TestAnsibleDoesNotRunANodesWordsAsTemplates(t *testing.T) {
	n := node{ID: "00000001", Name: "{{ 7*7 }}"}
	const facts = `{"os": "{{ 7*7 }}", "disks": [{"model": "{% if true %}{{ 7*7 }}{% endif %}"}], "{{ 7*7 }}": 1, "x": {"__ansible_vault": "no"}}`
	if _, err := spec.Decode("", []byte(facts), &n.Facts); err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(inventoryOf([]node{n}))
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "drover.json"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "ansible", "all", "-i", "drover.json", "-c", "local", "-m", "debug", "-a", `{"msg": ["{{ drover_name }}", "{{ drover_facts }}"]}`)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LC_ALL=C.UTF-8"}
	out, err := cmd.CombinedOutput()
	if err != nil || strings.Count(string(out), "{{ 7*7 }}") != 3 || strings.Contains(string(out), "49") {
		t.Errorf("ansible ended with %v, and printed %s", err, out)
	}
}
