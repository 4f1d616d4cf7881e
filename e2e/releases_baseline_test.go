//go:build baseline

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"drover/e2e/promises"
	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
)

const baselineFleet = `
kind: Tag
name: linux
spec: {rule: facts.cpus > 0}
---
kind: StateTemplate
name: banner
spec:
  Parameters: {text: {Type: String, Default: hello}}
  States:
    - {ResourceType: File, Properties: {DestinationPath: /etc/banner, Contents: "{{ text }} from {{ node.name }}\n"}}
---
kind: StateConfiguration
name: greeting
spec: {template: banner, parameters: {text: %s}, mode: ApplyAndAutoCorrect, targets: {all: true}, rollout: {pause: 0}}
---
kind: StateTemplate
name: shop
spec:
  States:
    - {ResourceType: File, Properties: {DestinationPath: /etc/shop/db.conf, Mode: "600", Contents: "password={{ secret.db-password }}\n"}}
---
kind: StateConfiguration
name: shop
spec: {template: shop, mode: ApplyAndAutoCorrect, targets: {all: true}, rollout: none}
---
kind: StateTemplate
name: first-boot
spec:
  States:
    - {ResourceType: File, Properties: {DestinationPath: /etc/first-boot, Contents: "once\n"}}
---
kind: StateConfiguration
name: first-boot
spec: {template: first-boot, mode: ApplyOnly}
---
kind: Model
name: web-server
spec: {steps: [{approve: Is it ours?}, {apply: first-boot}]}
---
kind: Policy
name: web
spec: {tags: [frontend], model: web-server}
---
kind: Model
name: metal
spec: {steps: [{install: debian, attempts: 1}]}
---
kind: Tag
name: acme
spec: {rule: 'has(facts.vendor) && facts.vendor == "Acme"'}
---
kind: Policy
name: metal
spec: {tags: [acme], model: metal}
---
kind: Node
name: spare
spec: {serial: SN1}
---
`

// lastingLists and lastingKeys are what stays as it is while a fleet is left alone.
var (
	lastingLists = strings.Fields(`nodes machines identity-conflicts tags templates templates/banner/versions configurations configurations/greeting/revisions
		secrets models policies active-models active-model-logs connections profiles clusters actions lab:operations lab:nodes supervisors plugins images
		receivers deliveries users groups tokens domains inventory events reports`)
	lastingKeys = strings.Fields(`id name spec version number kind time created_at actor message diff resources tags metadata permissions role
		node_id cluster_id sha256`)
)

// mayBeEmpty are the tables that hold only work under way, or what follows a fault or a restore.
var mayBeEmpty = regexp.MustCompile(`^(river_.*|servers|requests|node_notices|rule_faults|holds|member_health|owned|departed|plugin_demands|plugin_lines|` +
	`sign_in_attempts|incidents|node_copies|node_credentials|restores|interruptions|holdings|strangers)$`)

// TestMakeBaseline writes this release's folder. `make baseline` runs it.
func TestMakeBaseline(t *testing.T) {
	if name, _ := os.Hostname(); name != "example" {
		t.Fatal("it would keep this machine's name and addresses: run `make baseline`")
	}
	dir := t.TempDir()
	c := startAPI(t)
	database := c.flags[1]
	a := &agent{t: t, name: "web-1", data: "/srv/web-1/agent", root: releaseRoot}
	a.args = []string{"agent", "--server", c.url, "--join-token", c.joinToken, "--name", a.name, "--data", a.data, "--root", a.root, "--tag", "frontend"}
	c.furnishBaselineState(a)
	c.furnishBaselineMachines()
	writeFile(t, dir+"/user.token", c.furnishBaselinePeople())
	c.furnishBaselineAlerts(a)

	samples := dbtest.Connect(t, database).Read(t.Context())
	eventually(t, "compliance is sampled", func() error {
		var sampled bool
		err := samples.Raw("SELECT EXISTS (SELECT FROM compliance_samples)").Scan(&sampled).Error
		return errors.Join(err, holds(sampled))
	})

	// A pause is the last thing that the agent hears of.
	a.restart()
	c.want(201, "POST /nodes/web-1/pauses", `{"path": "/opt", "for": "2h", "reason": "an audit"}`)
	eventually(t, "the agent has the pause", func() error {
		text, err := os.ReadFile(a.data + "/pauses.json")
		return errors.Join(err, holds(strings.Contains(string(text), "an audit")))
	})
	c.awaitOnline(a.name, true)
	a.stop()
	c.awaitOnline(a.name, false)
	writeFile(t, dir+"/fleet.yaml", c.cli("export"))
	writeFile(t, dir+"/records.json", c.lastingRecords())
	c.stop()

	writeFile(t, a.path("/etc/banner"), "while the server was away\n")
	a.restart()
	a.awaitFile("/etc/banner", "welcome from web-1\n")
	a.stop()

	if got := finish(t, command(nil, "backup", dir+"/drover.backup", "--data", c.data, "--database-url", database)); got.status != 0 {
		t.Fatalf("%+v", got)
	}
	wantEveryTableUsed(t, database)
	// Only some versions of psql and PostgreSQL know these lines, and the comments name this one.
	unportable := regexp.MustCompile(`(?m)^(\\(un)?restrict |SET transaction_timeout |-- Dumped ).*\n`)
	dump := runPostgresProgram(t, "pg_dump", "--no-owner", "--no-privileges", "--no-comments", database)
	writeFile(t, dir+"/database.sql", unportable.ReplaceAllString(dump, ""))

	kept := filepath.Join(releasesFolder, protocol.Release)
	err := errors.Join(promises.Write("..", dir), os.CopyFS(dir+"/server", os.DirFS(c.data)), os.CopyFS(dir+"/agent", os.DirFS(a.data)))
	if err == nil && !t.Failed() {
		err = errors.Join(os.RemoveAll(kept), os.CopyFS(kept, os.DirFS(dir)))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (c apiClient) furnishBaselineState(a *agent) {
	c.want(200, "PUT /images/debian/file", bootSector)
	c.want(201, "POST /secrets", `{"name": "db-password", "spec": {"value": "an earlier value"}}`)
	c.apply(fmt.Sprintf(baselineFleet, "hello") + collecting("stock", "MonitorOnly", "[applications]"))
	writeFile(c.t, a.path("/var/lib/dpkg/status"), "Package: openssl\nStatus: install ok installed\nArchitecture: amd64\nVersion: 3.0.11-1\n")
	a.restart()
	c.want(200, "POST /active-models/"+c.awaitModel(a.name, models.ModelWaiting).ID.String()+"/approve", "")
	c.awaitModel(a.name, models.ModelComplete)
	c.awaitInventory("", "web-1 openssl")

	c.piping("for tests only", "secret", "set", "db-password")
	a.awaitFile(releaseFile, releaseText)
	c.apply(fmt.Sprintf(baselineFleet, "welcome"))
	eventually(c.t, "the roll-out is complete", func() error {
		return holds(strings.Contains(c.want(200, "GET /configurations/greeting", ""), `"state":"complete"`))
	})
	writeFile(c.t, a.path("/etc/banner"), "drift\n")
	a.awaitFile("/etc/banner", "welcome from web-1\n")
	c.awaitRun(fromJSON[models.Run](c.t, c.want(202, "POST /configurations/greeting/run", "")))
}

func (c apiClient) furnishBaselineMachines() {
	c.furnishClusters()
	c.does("POST /clusters", `{"name": "front", "spec": {"profile": "host"}}`)
	c.does("POST /clusters/front/members/add", `{"nodes": ["web-1"]}`)
	c.furnishPlugins()

	boot := c.bootPort()
	callbacks, _ := boot.begin()
	boot.wants(200, callbacks+protocol.CallEnd, `{"fault": "the disk has failed"}`)
	boot.register(`"serial": "SN2", "mac_id": "525400000002", "uuid": "`+clonedUUID+`"`, "Other")
	boot.clone(c.server, "525400000003")

	// Its agent is not confined, so it is in a domain that has no configurations.
	c.want(201, "POST /domains", `{"name": "lab"}`)
	lab := c.in("lab")
	token := fromJSON[models.IssuedToken](c.t, lab.want(201, "POST /tokens", `{"name": "bench", "kind": "join"}`)).Secret
	free := c.newFreeAgent("bench-1", "--join-token", token).start()
	await := func(target, text string) {
		eventually(c.t, target+" has "+text, func() error { return holds(strings.Contains(lab.want(200, target, ""), text)) })
	}
	await("GET /nodes", `"online":true`)
	lab.want(202, "POST /operations", `{"kind": "command", "command": "echo hello", "targets": {"nodes": ["bench-1"]}}`)
	await("GET /operations?open=false", `"total":1`)
	free.stop()
}

// furnishBaselinePeople returns a user's token.
func (c apiClient) furnishBaselinePeople() string {
	c.want(201, "POST /groups", `{"name": "platform", "role": "author"}`)
	c.want(201, "POST /users", `{"name": "invited", "role": "viewer"}`)
	user := c
	user.as = c.hire("on-call", spec.RoleOperator, "").token
	user.want(204, "PUT /password", `{"current": "`+goodPassword+`", "new": "`+releasePassword+`"}`)
	return user.as
}

// furnishBaselineAlerts has a receiver told that the agent is offline. It is then disabled, so that no later test calls its port.
func (c apiClient) furnishBaselineAlerts(a *agent) {
	sink := startAlertSink(c.t)
	c.want(201, "POST /receivers", fmt.Sprintf(`{"name": "pager", "spec": {"type": "webhook", "url": %q, "secret": "for tests only", "wait": "1s"}}`, sink.url))
	a.stop()
	eventually(c.t, "an alert is delivered", func() error {
		return holds(len(items[models.Delivery](c.server, "/deliveries")) > 0 && len(items[models.Delivery](c.server, "/deliveries?state=pending")) == 0)
	})
	c.want(200, "PUT /receivers/pager", `{"type": "webhook", "disabled": true}`)
}

func (s *server) lastingRecords() string {
	records := releaseRecords{}
	for _, list := range lastingLists {
		page := s.releaseList(list)
		if len(page.Items) == 0 || page.Next != "" {
			s.t.Errorf("%s has %d items, and %q next", list, len(page.Items), page.Next)
		}
		page.Items = slices.DeleteFunc(page.Items, func(item map[string]any) bool { return item["expires_at"] != nil })
		for _, item := range page.Items {
			maps.DeleteFunc(item, func(key string, _ any) bool { return !slices.Contains(lastingKeys, key) })
		}
		records[list] = page.Items
	}
	return string(fleettest.Must(json.MarshalIndent(records, "", " "))(s.t)) + "\n"
}

// wantEveryTableUsed keeps a new kind of record from being left out.
func wantEveryTableUsed(t *testing.T, url string) {
	db := dbtest.Connect(t, url).Read(t.Context())
	var tables []string
	if err := db.Raw("SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition").Scan(&tables).Error; err != nil {
		t.Fatal(err)
	}
	for _, table := range slices.DeleteFunc(tables, mayBeEmpty.MatchString) {
		var used bool
		if err := db.Raw("SELECT EXISTS (SELECT FROM " + table + ")").Scan(&used).Error; err != nil || !used {
			t.Errorf("the table %s is empty (%v): give the fleet such a record, or add it to mayBeEmpty", table, err)
		}
	}
}
