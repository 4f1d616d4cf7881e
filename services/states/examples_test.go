package states_test

import (
	"os"
	"strings"
	"testing"

	"drover/services/fleettest"
)

func TestTheNginxExampleGivesEachNodeItsSites(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	f.Join("web-1", "web")
	f.Join("web-2", "web", "staging")
	f.Join("web-3", "web", "staging")
	var files []string
	for _, name := range []string{"nginx", "nginx-fleet", "sshd", "node-exporter"} {
		files = append(files, string(must(os.ReadFile("../../examples/"+name+".yaml"))(t)))
	}
	must(f.Apply("%s", strings.Join(files, "---\n")))(t)
	for node, want := range map[string][]string{
		"web-1": {"www.example.com"}, "web-2": {"shop.example.com", "www.example.com"}, "web-3": {"staging.example.com"},
	} {
		resolved := must(f.States.Resolve(t.Context(), f.Admin, "nginx", node))(t)
		same(t, node, resolved.Parameters[0].Value.Fields().Names(), want)
	}
}
