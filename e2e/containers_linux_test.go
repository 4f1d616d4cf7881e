package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"drover/models"
	"drover/models/protocol"
	"drover/services/docker/dockertest"
)

// yard is a server with a private podman, the connection "engine" and the profile "app".
type yard struct {
	*server
	engine *dockertest.Engine
}

const appProperties = "--type drover.container --set image=" + dockertest.Busybox + " --set network=host --set pull=never"

func startYard(t *testing.T) yard {
	t.Helper()
	y := yard{engine: dockertest.Start(t), server: startServer(t)}
	y.prints("connection create engine --kind docker --endpoint " + y.engine.Endpoint)
	y.createApp("app", "engine")
	return y
}

// createApp makes a profile whose program ends when its settings are bad.
func (y yard) createApp(name, connection string) {
	y.t.Helper()
	y.cli(append(strings.Fields("profile create "+name+" --connection "+connection+" "+appProperties),
		"--set", "command=trap exit TERM; until test -e /etc/app/broken; do sleep 0.2; done; exit 3")...)
}

// webCluster has the blanks size and more keys.
const webCluster = "kind: Cluster\nname: web\nspec: {profile: app, desired_capacity: %d, config: {node.name.format: web-$I}, %s}\n"

// appSettings has a blank for more resources.
const appSettings = `---
kind: StateTemplate
name: app
spec:
  States:
    - {ResourceType: File, Properties: {DestinationPath: /etc/app/name, Contents: "{{ node.name }}"}}
%s
---
kind: StateConfiguration
name: app
spec: {template: app, mode: ApplyAndAutoCorrect, targets: {cluster: web}, rollout: none}
`

// awaitMembers waits until the cluster has so many members, and each is as wanted.
func (y yard) awaitMembers(count int, what string, wanted func(models.Member) bool) (c models.ClusterDetail) {
	y.t.Helper()
	eventually(y.t, fmt.Sprintf("%d members are %s", count, what), func() error {
		c = y.cluster("web")
		if len(c.Nodes) != count || c.ActionID != nil || slices.ContainsFunc(c.Nodes, func(m models.Member) bool { return !wanted(m) }) {
			time.Sleep(100 * time.Millisecond)
			return fmt.Errorf("the cluster is %+v", c)
		}
		return nil
	})
	return c
}

func inService(m models.Member) bool {
	return m.Status == models.NodeActive && m.Online && m.Compliance == protocol.Compliant
}

func provedWell(m models.Member) bool { return inService(m) && m.Health == models.Well }

// machines returns the containers' ids, and insists that they match the nodes one to one.
func (y yard) machines() []string {
	y.t.Helper()
	var owned []string
	for _, n := range items[models.Node](y.server, "/nodes") {
		owned = append(owned, n.PhysicalID)
	}
	slices.Sort(owned)
	if have := slices.Sorted(slices.Values(y.engine.Containers())); !slices.Equal(have, owned) {
		y.t.Fatalf("the engine has %q, and the nodes have %q", have, owned)
	}
	return owned
}

// tells insists that a node's timeline has some texts, in this order.
func (y yard) tells(node string, story ...string) {
	y.t.Helper()
	timeline := y.cli("logs", "--node", node, "-n", "0")
	rest := timeline
	for _, text := range story {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			y.t.Fatalf("%q is not in its place in:\n%s", text, timeline)
		}
	}
}

func TestAClusterRemakesAContainerThatWasRemoved(t *testing.T) {
	t.Parallel()
	y := startYard(t)
	y.apply(fmt.Sprintf(webCluster+appSettings, 5, "health: {interval: 1s}", ""))
	lost := y.awaitMembers(5, "well", provedWell).Nodes[2]
	before := y.machines()

	y.engine.Remove(lost.PhysicalID)
	c := y.awaitMembers(5, "well again", func(m models.Member) bool { return provedWell(m) && m.PhysicalID != lost.PhysicalID })
	back := c.Nodes[2]
	if back.ID != lost.ID || back.Name != "web-3" || back.Index != 3 || c.Status != models.ClusterActive {
		t.Errorf("%+v came back as %+v, in a cluster that is %s", lost, back, c.Status)
	}
	if fresh := slices.DeleteFunc(y.machines(), func(id string) bool { return slices.Contains(before, id) }); !slices.Equal(fresh, []string{back.PhysicalID}) {
		t.Errorf("the new containers are %q", fresh)
	}
	if got := y.engine.Shell(back.PhysicalID, "cat /etc/app/name"); got != "web-3" {
		t.Errorf("its file holds %q", got)
	}
	y.tells("web-3", "Create succeeded", "Failing its health check", "Recovery by recreate started", "Recovery by recreate succeeded: its machine is "+back.PhysicalID, "Passes its health check again")
	y.tells("web-3", "/etc/app/name", "Recovery by recreate started", "/etc/app/name")
}

func TestAdoptingARunningContainer(t *testing.T) {
	t.Parallel()
	y := startYard(t)
	id := y.engine.Run(client.ContainerCreateOptions{
		Name: "legacy", HostConfig: &container.HostConfig{NetworkMode: "none"},
		Config: &container.Config{Image: dockertest.Busybox, Env: []string{"MODE=old"}, Cmd: []string{"sh", "-c", "trap exit TERM; while sleep 0.2; do :; done"}},
	})
	y.engine.Shell(id, "echo kept >/etc/by-hand")
	state := func() string {
		images, err := y.engine.Client.ImageList(t.Context(), client.ImageListOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintln(len(images.Items), "images", y.engine.Containers()) + y.cli("export") + y.cli("node", "list") + y.cli("logs")
	}
	const adopt = "node adopt legacy --type drover.container --name db --role primary --set workdir=/tmp --snapshot"
	before := state()
	y.prints(adopt+" --preview", id, "MODE: old", "workdir: /tmp", "image: "+dockertest.Busybox)
	if after := state(); after != before || !strings.HasPrefix(before, "1 images") {
		t.Fatalf("the preview turned\n%s\ninto\n%s", before, after)
	}

	y.prints(adopt, "db ACTIVE")
	y.prints("node show db", "Machine: "+id, "Role: primary")
	y.prints("profile show prof-db", "MODE: old", "workdir: /tmp", "image: localhost/drover-snapshot:")
	y.refuses("node adopt "+id[:12]+" --type drover.container --snapshot", "this machine is already the node db")
	if now := state(); !strings.HasPrefix(now, "2 images ["+id+"]") {
		t.Errorf("after adoption there are %s", now)
	}

	y.prints("node recover db --yes --wait", "SUCCEEDED")
	if fresh := y.machines()[0]; fresh == id || y.engine.Shell(fresh, "cat /etc/by-hand; echo $MODE $PWD") != "kept\nold /tmp\n" {
		t.Errorf("the container %s is not a copy of %s", fresh, id)
	}
	y.prints("node delete db --yes --wait")
	y.machines()
}

func TestAnUpdateToABrokenProfileStopsAtItsFirstBatch(t *testing.T) {
	t.Parallel()
	y := startYard(t)
	y.apply(fmt.Sprintf(webCluster+appSettings, 3, "rollout: {pause: 2s}", ""))
	before := y.awaitMembers(3, "in service", inService).Nodes
	kept := func(m models.Member) bool { return inService(m) && m.PhysicalID == before[m.Index-1].PhysicalID }
	crashing := y.engine.Load(dockertest.Image{Name: "localhost/crashing:latest", Command: []string{"sh", "-c", "exit 7"}})
	y.prints("profile create missing " + strings.Replace(appProperties, dockertest.Busybox, "localhost/absent", 1))
	y.prints("profile create crashing " + strings.Replace(appProperties, dockertest.Busybox, crashing, 1))

	wantOutcome(t, y.try("cluster", "update", "web", "--profile", "missing", "--yes", "--wait"), 1, "Stopped at batch 1", "localhost/absent")
	y.awaitMembers(3, "untouched", kept)
	wantOutcome(t, y.try("cluster", "update", "web", "--profile", "crashing", "--yes", "--wait"), 1, "Stopped at batch 1", "exited with status 7")
	y.awaitMembers(3, "untouched, but for the first", func(m models.Member) bool {
		return m.Index == 1 && m.Status == models.NodeError && m.Profile == "crashing" || m.Index > 1 && kept(m)
	})
	y.prints("cluster list", "web WARNING 2/3 0 none app")

	y.prints("cluster update web --profile app --yes --wait", "SUCCEEDED 1/1", "3 of 3 members active")
	y.awaitMembers(3, "back", func(m models.Member) bool { return m.Profile == "app" && inService(m) && kept(m) == (m.Index > 1) })
	y.machines()
}

func TestNothingIsRecreatedWhenTheCauseIsNotInTheMembers(t *testing.T) {
	t.Parallel()
	y := startYard(t)
	// Half of the members reach the server through each relay.
	east, west := y.startRelay(), y.startRelay()
	y.prints("connection update engine --server-url " + east.url)
	y.prints("connection create west --kind docker --endpoint " + y.engine.Endpoint + " --server-url " + west.url)
	y.createApp("west", "west")
	y.apply(fmt.Sprintf(webCluster+appSettings, 2, "health: {interval: 1s, silence: 1s, failures: 3, recover: [recreate]}", ""))
	y.awaitMembers(2, "in service", inService)
	y.prints("node create web-3 --profile west --cluster web")
	y.prints("node create web-4 --profile west --cluster web")
	y.awaitMembers(4, "well", provedWell)
	before, db := y.machines(), y.database()
	holdsBack := func(why string) {
		t.Helper()
		eventually(t, "the cluster says "+why, func() error {
			if c := y.cluster("web"); !strings.Contains(c.Held, why) {
				return fmt.Errorf("it is %+v", c)
			}
			return nil
		})
		// As many more checks as it takes to condemn a member.
		rounds := map[time.Time]bool{}
		eventually(t, "more checks have run", func() error {
			var due time.Time
			if err := db.QueryRow(t.Context(), "SELECT check_due_at FROM clusters").Scan(&due); err != nil {
				return err
			}
			rounds[due] = true
			return holds(len(rounds) > 4)
		})
		y.prints("cluster show web", why)
		if recoveries := items[models.Action](y.server, "/actions?action=NODE_RECOVER"); len(recoveries) > 0 {
			t.Fatalf("although %s, there is %+v", why, recoveries)
		}
	}

	y.engine.StopAPI()
	west.cut(true)
	holdsBack("the driver cannot tell")
	y.engine.StartAPI()
	holdsBack("2 of 4 members do not answer")
	east.cut(true)
	holdsBack("4 of 4 members do not answer")
	y.prints("status", "cluster web, whose recovery holds back")
	east.cut(false)
	west.cut(false)
	y.awaitMembers(4, "well again", provedWell)

	const failing = "    - {ResourceType: File, Properties: {DestinationPath: /etc/passwd/below, Contents: x}}\n"
	y.apply(fmt.Sprintf(appSettings, failing))
	y.awaitMembers(4, "Failed, and well", func(m models.Member) bool { return m.Compliance == protocol.Failed && m.Health == models.Well })
	y.apply(fmt.Sprintf(appSettings, "    - {ResourceType: File, Properties: {DestinationPath: /etc/app/broken, Contents: x}}\n"+failing))
	holdsBack("4 of 4 members are down at once")
	if after := y.machines(); !slices.Equal(after, before) {
		t.Errorf("the containers were %q, and are %q", before, after)
	}
}

func TestAKilledServerFinishesMakingItsCluster(t *testing.T) {
	t.Parallel()
	y := startYard(t)
	y.apply(fmt.Sprintf(appSettings, ""))
	// However late the kill comes, it then falls between making a container and recording it.
	db := y.database()
	alter := func(how string) {
		if _, err := db.Exec(t.Context(), "ALTER TABLE nodes "+how); err != nil {
			t.Fatal(err)
		}
	}
	alter("ADD CONSTRAINT unrecorded CHECK (physical_id = '')")
	making := call[models.Action](y.server, http.MethodPost, "/clusters", `{"name": "web", "spec": {"profile": "app", "desired_capacity": 4}}`)
	eventually(t, "the first container exists", func() error { return holds(len(y.engine.Containers()) > 0) })
	y.kill()
	alter("DROP CONSTRAINT unrecorded")
	y.restart()
	y.awaitAction(making.ID, models.ActionSucceeded)
	y.awaitMembers(4, "in service", inService)
	y.machines()
}
