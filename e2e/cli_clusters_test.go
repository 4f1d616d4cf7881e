package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"drover/models"
)

func (s *server) cluster(name string) models.ClusterDetail {
	s.t.Helper()
	return call[models.ClusterDetail](s, http.MethodGet, "/clusters/"+name, "")
}

// refuses insists that a command fails with a cause, and prints nothing else.
func (s *server) refuses(line, cause string) {
	s.t.Helper()
	s.try(strings.Fields(line)...).failsWith(s.t, cause)
}

func TestCommandsOnClusters(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--sandbox")
	s.prints("profile types", "drover.sandbox-1.0 - reboot,rebuild,recreate")
	s.prints("profile types drover.sandbox", "snapshot line rebuild", "--set type")
	s.prints("profile create box --type drover.sandbox", "created Profile box")
	s.refuses("profile create box --type drover.sandbox", "there is already a profile")
	s.prints("cluster create web --profile box --size 010 --dry-run", "10 nodes")
	s.refuses("cluster create web --profile box --max-size none", `"--max-size" flag: it is not a whole number`)
	made := s.try("cluster", "create", "web", "--profile", "box", "--size", "3", "--name-format", "web-$I", "--recover", "Reboot", "--wait")
	wantOutcome(t, made, 0, "CLUSTER_CREATE", "web-2: create succeeded", "3 of 3 members active")
	for _, name := range []string{"web-1", "web-2", "web-3"} {
		s.awaitOnline(name, true)
	}
	first := s.cluster("web").Nodes[0]
	s.prints("cluster list", "web ACTIVE 3/3 0 none box")
	s.prints("cluster show web", "recover: - reboot", "3 web-3 ACTIVE")
	s.prints("cluster members web --full-id", first.ID.String()+" 1 web-1 ACTIVE yes")
	s.prints("cluster members web -o json", `"total": 3`, `"health":`)
	s.prints("node list --cluster web --sort -index -n 1", "web-3 ACTIVE yes Unknown web 3")
	s.prints("node list --full-id", first.ID.String()+" web-1")
	s.prints("node show web-1", "Cluster: web, index 1", "Machine: "+first.PhysicalID)

	s.prints("profile create lost --type drover.sandbox --set snapshot=absent")
	for line, names := range map[string]string{
		"cluster scale-in web": "the machine of web-3,", "cluster resize web 1": "them: web-3, web-2.", "cluster resize web --by -34%": "the machine of web-3,",
		"cluster delete web": "3 machines", "cluster remove web web-2 --destroy": "the machine of web-2,", "cluster update web --profile lost": "3 machines",
		"node delete web-1 web-2": "them: web-1, web-2.", "node recover web-1": "the machine of web-1,", "node recover web-1 --operation rebuild": "the machine of web-1,",
		"node update web-1 --profile lost": "the machine of web-1,", "cluster delete web --release": "No machine is destroyed.",
	} {
		got := s.try(strings.Fields(line)...)
		got.failsWith(t, names)
		got.failsWith(t, "add --yes")
	}
	s.prints("cluster scale-in web 2 --dry-run", "Destroys: 2 nodes (web-2, web-3)", "nothing was changed")
	s.prints("cluster delete web --dry-run", "Destroys: 3 nodes")
	s.refuses("cluster resize web +2", "without a sign")
	s.try("cluster", "operate", "web", "stop", "--name", "").failsWith(t, "--name is empty")
	s.prints("action list --part false -o json", `"total": 1`)

	// What it named is not what would go by the time of the answer.
	stale := s.answering(func() { s.prints("node update web-1 --tainted --role spare", "SUCCEEDED") }, "cluster", "scale-in", "web")
	stale.awaitExit(t, 1)
	shows(t, stale.output(), "the machine of web-3,", "would now destroy other machines")
	s.answering(func() {}, "cluster", "scale-in", "web", "--wait").awaitExit(t, 0)
	s.refuses("node show web-1", "there is no node")

	wantOutcome(t, s.try("cluster", "update", "web", "--profile", "lost", "--yes", "--wait"), 1, "FAILED", `no snapshot "absent"`)
	failed := items[models.Action](s, "/actions?action=CLUSTER_UPDATE")[0].ID.String()[:8]
	wantOutcome(t, s.try("action", "wait", failed), 1, "Stopped at batch 1")
	s.prints("action show "+failed, "profile lost", "NODE_UPDATE web-2 FAILED")
	s.prints("cluster show web", "Update: to lost, not finished")
	s.prints("cluster update web --profile box --wait", "SUCCEEDED")

	s.prints("node create extra --profile box --tag a,b --metadata rack=r1 --wait", "SUCCEEDED")
	s.prints("node operate extra stop --wait", "stopped")
	s.prints("node check extra --wait", "SUCCEEDED")
	s.prints("node list --status error", "extra ERROR no Unknown - -", "a,b")
	s.prints("node recover extra --operation reboot --wait", "SUCCEEDED")
	s.prints("node details extra", "the sandbox is running")
	s.prints("cluster replace web web-2 extra --wait", "SUCCEEDED")
	s.prints("cluster add web web-2 --wait", "3 of 3")
	s.prints("cluster remove web extra --wait", "2 of 2")
	s.prints("cluster scale-out web --wait", "3 of 3")
	s.prints("cluster op web reboot --set type=hard --name web-2 --wait", "SUCCEEDED 1/1")
	s.prints("cluster check web --wait", "SUCCEEDED 3/3")
	s.prints("cluster recover web --wait", "SUCCEEDED 0/0")
	s.prints("cluster resize web 9 --max-size 3 --nearest --wait", "3 of 3")

	s.prints("freeze")
	waiting := fromJSON[models.Action](t, s.cli("cluster", "check", "web", "-o", "json"))
	s.prints("action cancel --wait "+waiting.ID.String(), "CANCELLED")
	s.prints("resume")

	machine := s.awaitOnline("extra", true).PhysicalID
	s.prints("node delete extra --release --yes")
	s.prints("node adopt "+machine+" --type drover.sandbox --set facts.rack=r2 --preview", "rack: r2")
	s.prints("node adopt "+machine+" --type drover.sandbox --name found", "found ACTIVE", "Its profile is prof-found.")
	s.prints("node delete found --yes --wait")
	s.prints("cluster delete web --yes --wait")
	s.prints("node list -o json", `"total": 0`)
	s.prints("profile rename box crate", "crate")
	s.prints("profile delete crate lost prof-found --yes")
}

func TestCommandsTakeSecretsFromFilesAlone(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const secret = "tr0ub4dor"
	cloud := strings.Fields("connection create cloud --kind OpenStack --endpoint https://keystone.invalid --user drover --project shop --secret-file -")
	wantOutcome(t, s.piping(secret+"\r\n", cloud...), 0, "Connection cloud")
	wantOutcome(t, s.piping(secret, "connection", "update", "cloud", "--secret-file", "-"), 0, "unchanged")
	s.prints("connection update cloud --region west", "updated")
	s.refuses("connection update cloud --endpoint https://other.invalid", "give the secret again")
	s.prints("connection create engine --kind docker --endpoint unix://" + filepath.Join(t.TempDir(), "absent.sock"))

	const app = "profile create app --type drover.container --set image=nginx --set ports=80 --set ports=443 --set command=[sleep,1d] --set env.TZ=UTC --set agent=no "
	for _, flag := range []string{"--set secret_env.KEY=" + secret, "--set Registry_Login=me:" + secret, "--set " + secret} {
		got := s.try(strings.Fields(app + flag)...)
		if got.failsWith(t, "--set-file"); strings.Contains(got.stderr, secret) {
			t.Errorf("the refusal repeats the secret: %s", got.stderr)
		}
	}
	s.refuses(app+"--set imgae=x", `did you mean "image"?`)
	s.refuses(app+"--set image=x", "image: this is given twice")
	s.prints(app + "--set-file secret_env.KEY=" + writeFile(t, filepath.Join(t.TempDir(), "key"), secret+"\n"))
	s.prints("profile show app --spec", "connection: engine", `ports: - "80" - "443"`, "command: - sleep - 1d", "TZ: UTC", "agent: false", "secret_env: (hidden)")
	s.prints("connection list", "engine docker", "app")
	s.refuses("connection delete engine --yes", "in use")
	s.refuses("profile create box --type drover.sandbox", "--sandbox")

	exported := s.cli("export")
	wantOutcome(t, s.piping(exported, "apply", "-f", "-"), 0, "unchanged")
	wantOutcome(t, s.piping(exported, "validate", "-"), 0, "Valid")
	wantOutcome(t, s.piping(s.cli("connection", "show", "cloud", "--spec"), "connection", "save", "cloud", "-f", "-"), 0, "unchanged")
	if shown := exported + s.cli("logs", "--diff") + s.cli("connection", "list", "-o", "json") + s.cli("profile", "list", "-o", "json"); strings.Contains(shown, secret) {
		t.Errorf("the secret shows in %s", shown)
	}
}

func TestAModelJoinsHostsToACluster(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(`
- {kind: Cluster, name: racks, spec: {profile: host}}
- {kind: Model, name: racked, spec: {steps: [{join: racks}]}}
- {kind: Policy, name: racked, spec: {tags: [rack], model: racked}}
- kind: StateTemplate
  name: place
  spec:
    Parameters: {place: {Type: String}}
    States: [{ResourceType: File, Properties: {DestinationPath: /etc/place, Contents: "{{ place }}"}}]
- kind: StateConfiguration
  name: place
  spec: {template: place, parameters: {place: floor}, overrides: [{cluster: racks, parameters: {place: rack}}], targets: {all: true}}
`)
	racked, loose := s.startAgent("racked", "--tag", "rack"), s.startAgent("loose")
	racked.awaitFile("/etc/place", "rack")
	loose.awaitFile("/etc/place", "floor")
	s.prints("cluster members racks", "1 racked ACTIVE")
	s.prints("cluster scale-in racks --wait", "SUCCEEDED")
	racked.awaitFile("/etc/place", "floor")
	s.refuses("node delete loose", "No machine is destroyed.")
}
