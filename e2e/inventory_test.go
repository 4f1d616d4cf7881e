package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

func collecting(name, mode, policy string) string {
	return fmt.Sprintf(`
kind: StateTemplate
name: %[1]s
spec: {States: [{ResourceType: "ACS:Inventory", Properties: {Policy: %[3]s}}]}
---
kind: StateConfiguration
name: %[1]s
spec: {template: %[1]s, mode: %[2]s, targets: {all: true}, rollout: none}
---
`, name, mode, policy)
}

func (a *agent) install(openssl string) {
	a.t.Helper()
	writeFile(a.t, a.path("/var/lib/dpkg/keep"), "")
	a.overwrite("/var/lib/dpkg/status", "Package: openssl\nStatus: install ok installed\nVersion: "+openssl+"\nDescription: =HYPERLINK(\"<b>x</b>\")\n")
}

func (s *server) awaitInventory(params, want string) {
	s.t.Helper()
	eventually(s.t, params+" finds "+want, func() error {
		var got []string
		for _, item := range items[models.InventoryItem](s, "/inventory?"+params) {
			got = append(got, item.NodeName+" "+item.Name)
		}
		if strings.Join(got, ", ") != want {
			return fmt.Errorf("it finds %q", got)
		}
		return nil
	})
}

func (c apiClient) walkInventory() {
	c.t.Helper()
	c.apply(collecting("stock", "MonitorOnly", "[hardware]"))
	c.awaitInventory("name=cpu", "web-1 cpu")
	c.want(200, "GET /inventory?kind=hardware&node=web-1", "", `"name":"memory"`, `"threads":"`)
	c.want(200, "GET /inventory/export?name=cpu", "", "node,node_id,kind,name,", "hardware,cpu")
	c.want(200, "GET /inventories?partial=false", "", `"kind":"hardware"`)
	c.fault("GET /inventory?below=three", "", `below: "three" is not a version`)
	c.fault("GET /inventory/export?q=openssl+below", "", "q: write a package")
	c.want(204, "DELETE /configurations/stock", "")
	c.want(204, "DELETE /templates/stock", "")
	c.awaitInventory("", "")
}

func TestInventoryIsCollectedSearchedAndExported(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	old, current := s.startAgent("old"), s.startAgent("current", "--observe")
	old.install("3.0.9-1")
	current.install("1:3.0.15-1~deb12u1")
	writeFile(t, old.path("/opt/a.jar"), "a")
	writeFile(t, old.path("/srv/b.jar"), "b")
	s.apply(collecting("all", "ApplyAndAutoCorrect", "[applications, network, services, {files: [/opt]}]") + collecting("once", "ApplyOnly", "{files: [/srv]}"))
	s.awaitInventory("name=openssl", "current openssl, old openssl")
	s.awaitInventory("kind=files", "old /opt/a.jar, old /srv/b.jar")
	s.awaitCompliance("old", protocol.Compliant)
	if got := s.cli("inventory", "openssl", "below", "3.0.15"); !strings.Contains(got, "3.0.9-1") || strings.Contains(got, "current") {
		t.Errorf("the command finds:\n%s", got)
	}
	rows, err := csv.NewReader(strings.NewReader(s.cli("inventory", "--csv", "--name", "openssl", "--at-least", "3.0.15"))).ReadAll()
	if err != nil || len(rows) != 2 || rows[1][0] != "current" || rows[1][10] != `'=HYPERLINK("<b>x</b>")` {
		t.Errorf("the export is %q, %v", rows, err)
	}

	b := s.browse(s.token)
	b.open("/nodes/old")
	b.awaitText("#inventory-services", "--root")
	shows(t, s.cli("node", "show", "old"), "systemd was not asked")
	b.click("#inventory-applications a")
	b.awaitTexts("#inventory .version", "3.0.9-1")
	b.open("/inventory")
	b.fill("#filter-q", "openssl <")
	b.awaitText("#results", "as in openssl < 3.0.15")
	b.fill("#filter-q", "openssl < 3.0.15")
	b.awaitTexts("#inventory .node", "old")
	b.awaitText("#inventory .details", "<b>x</b>")
	script[bool](b, `fetch(document.querySelector("#export").href).then(r => r.text()).then(text => window.exported = text) && true`)
	eventually(t, "the export has the one row", func() error {
		text := script[string](b, `window.exported ?? ""`)
		return holds(strings.Count(text, "\n") == 2 && strings.Contains(text, "\nold,"))
	})

	// After a restart only what changed meanwhile is sent, and what ran once is still there.
	unchanged := func() string {
		return s.request(s.token, http.MethodGet, "/api/v1/inventories?kind=files,network", "").body
	}
	before := unchanged()
	old.kill()
	old.install("3.0.14-1")
	old.restart()
	s.awaitInventory("version=3.0.14", "old openssl")
	b.pointAway()
	old.install("3.0.15-1")
	b.awaitText("#results", "No items match")
	if after := unchanged(); after != before {
		t.Errorf("it was %s, and is %s", before, after)
	}
	s.cli("configuration", "delete", "--yes", "all")
	s.awaitInventory("", "old /srv/b.jar")
}
