package openstack_test

import (
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/clusters/driver/openstack/cloudtest"
)

func TestAServerGetsAllThatItsProfileSays(t *testing.T) {
	r := novaRig(t)
	r.cloud.Set(func(s *cloudtest.Settings) { s.Looks = 5 })
	m := r.made(`
flavor: "2"
image: "debian:13"
name: front
key_name: deploy
security_groups: [web]
networks:
  - {network: private, fixed_ip: 127.9.0.5, floating_network: public}
  - {network: backend, subnet: backend-v4, vnic_type: direct, security_groups: [ssh, default]}
metadata: {team: shop}
admin_pass: open-sesame
availability_zone: east
config_drive: yes
auto_disk_config: yes
scheduler_hints: {group: g1}
block_device_mapping_v2: [{source_type: image, destination_type: volume, uuid: debian-12, volume_size: 5}]`)
	s, ports := r.server(), r.cloud.Ports()
	same(r, []string{s.Name, s.Flavor, s.Image, s.KeyName, s.AdminPass, s.Zone, s.DiskConfig, s.Hints["group"].Text(), s.Disks[0]["uuid"].Text()},
		[]string{"front", "large", cloudtest.ID("debian:13"), "deploy", "open-sesame", "east", "AUTO", "g1", cloudtest.ID("debian-12")})
	same(r, s.ConfigDrive, true)
	same(r, s.Metadata, map[string]string{"team": "shop", "cluster_id": m.ClusterID, "cluster_node_id": m.NodeID.String(), "cluster_node_index": "1", "drover_key": m.Key})
	same(r, []string{ports[0].FixedIPs[0].Address, ports[0].Groups[0], ports[1].VNICType, ports[1].DeviceID}, []string{"127.9.0.5", cloudtest.ID("web"), "direct", m.ID})
	same(r, len(ports[1].Groups), 2)
	same(r, r.rests(m, driver.Healthy, "").Address, r.cloud.FloatingIPs()[0].Address)

	details, err := r.Details(t.Context(), m)
	r.ok(err)
	same(r, []string{details["status"].Text(), details["flavor"].Text(), details["metadata"].Fields()["team"].Text()}, []string{"ACTIVE", "large", "shop"})
	r.lacks(spec.ObjectValue(details).Text(), s.JoinToken(), "open-sesame", "user_data")

	r.ok(r.destroy(m))
	r.holds(0, 0, 0, 0)
}

func TestWhatTheCloudLacksIsRefused(t *testing.T) {
	r := novaRig(t)
	r.cloud.AddPort("twin", cloudtest.Network, "")
	r.cloud.AddPort("twin", cloudtest.Network, "")
	const base = "flavor: small, image: debian-12, "
	for properties, words := range map[string]string{
		"flavor: huge, image: debian-12":                                `no flavor "huge"`,
		"flavor: small, image: plan9":                                   `no image "plan9"`,
		"flavor: small, image: " + cloudtest.ID("plan9"):                "no image",
		"flavor: small":                                                 "nothing to boot",
		base + "key_name: my key/2":                                     "Keypair my key/2 not found",
		base + "security_groups: [none]":                                `no security group "none"`,
		base + "networks: [{network: none}]":                            `no network "none"`,
		base + "networks: [{port: twin}]":                               `2 ports named "twin"`,
		base + "networks: [{network: private, subnet: backend-v4}]":     "no subnet",
		base + "networks: [{network: private, floating_ip: 127.9.9.9}]": "no floating IP",
	} {
		m := r.machine("{" + properties + "}")
		r.refused(r.Verify(t.Context(), m), words)
		r.refused(r.create(&m), words)
	}
	r.holds(0, 2, 0, 0)
}

func TestThePortsOfAServerThatWasRefusedAreRemoved(t *testing.T) {
	r := novaRig(t)
	r.made(plain)
	for words, quota := range map[string]cloudtest.Settings{"instances": {MaxServers: 1}, "['port']": {MaxPorts: 2}} {
		r.cloud.Set(func(s *cloudtest.Settings) { *s = quota })
		m := r.machine(wired)
		r.refused(r.create(&m), words)
		same(r, len(r.cloud.Ports()) > 1, true)
		r.ok(r.destroy(m))
		r.holds(1, 1, 0, 0)
	}
}

func TestALostAnswerMakesNothingTwice(t *testing.T) {
	for _, path := range []string{"/ports", "/floatingips", "/servers"} {
		t.Run(path, func(t *testing.T) {
			r := novaRig(t)
			r.cloud.InjectOnce(cloudtest.LostAnswer, http.MethodPost, path)
			m := r.made(wired)
			same(r, len(r.passing), 1)
			r.holds(1, 2, 1, 0)
			ids, err := r.Find(t.Context(), m)
			r.ok(err)
			same(r, ids, []string{m.ID})
		})
	}
}

func TestDeletingATwinLeavesTheOtherItsPorts(t *testing.T) {
	r := novaRig(t)
	m := r.made(wired)
	twin := m
	twin.ID = r.cloud.AddServer(cloudtest.Server{Tags: r.server().Tags})
	ids, err := r.Find(t.Context(), m)
	r.ok(err)
	same(r, len(ids), 2)
	r.ok(r.until(func() (bool, error) { return r.Delete(t.Context(), twin) }))
	r.ok(r.Driver.(driver.Sweeper).Sweep(t.Context(), m))
	r.holds(1, 2, 1, 0)
	r.cloud.RemoveServer(m.ID)
	r.ok(r.Driver.(driver.Sweeper).Sweep(t.Context(), m))
	r.holds(0, 0, 0, 0)
}

func TestWhatDroverDidNotMakeOutlivesTheServer(t *testing.T) {
	r := novaRig(t)
	r.cloud.Set(func(s *cloudtest.Settings) { s.SoftDelete = true })
	r.cloud.AddPort("mine", cloudtest.Network, "")
	address := r.cloud.AddFloatingIP().Address
	m := r.made("{flavor: small, image: debian-12, networks: [{port: mine, floating_ip: " + address + "}]}")
	same(r, r.rests(m, driver.Healthy, "").Address, address)
	for _, entry := range []string{"{port: mine}", "{network: private, floating_ip: " + address + "}"} {
		rival := r.machine("{flavor: small, image: debian-12, networks: [" + entry + "]}")
		r.refused(r.create(&rival), "is in use")
		r.ok(r.destroy(rival))
	}
	r.ok(r.update(&m, "{flavor: small, image: debian-12, networks: [{port: mine}]}"))
	same(r, r.cloud.FloatingIPs()[0].PortID, "")
	r.ok(r.destroy(m))
	r.holds(0, 1, 1, 0)
}

func TestAFailedBuildIsSickAndShowsNoSecret(t *testing.T) {
	r := novaRig(t)
	r.cloud.Set(func(s *cloudtest.Settings) {
		s.BuildFault = `No valid host for open-sesame, "export KEY=hunter2\n" and (install --join-token drv_old)`
	})
	m := r.machine(`{flavor: small, image: debian-12, admin_pass: open-sesame, user_data: "#!/bin/sh\nexport KEY=hunter2\n"}`)
	r.ok(r.create(&m))
	r.lacks(r.rests(m, driver.Sick, "ERROR: No valid host").Reason, "open-sesame", "hunter2", "drv_old")
	details, err := r.Details(t.Context(), m)
	r.ok(err)
	r.lacks(details["fault"].Text(), "open-sesame", "hunter2", "drv_old")

	r.cloud.SetServerStatus(m.ID, "UNKNOWN")
	_, err = r.Status(t.Context(), m)
	r.passes(err, "UNKNOWN")
}

func TestTheAgentComesBesideTheUsersData(t *testing.T) {
	const own = "#cloud-config\r\nfqdn: grüße\r\n"
	const multipart = "Content-Type: multipart/mixed; boundary=b\nMIME-Version: 1.0\n\n--b\nContent-Type: text/cloud-config\n\nfqdn: x\n--b--\n"
	for name, c := range map[string]struct {
		data string
		want []cloudtest.Part
	}{
		"none":      {"", nil},
		"plain":     {own, []cloudtest.Part{{Type: "text/plain", Name: "user-data", Text: own}}},
		"multipart": {multipart, []cloudtest.Part{{Type: "text/cloud-config", Text: "fqdn: x"}}},
	} {
		t.Run(name, func(t *testing.T) {
			r := novaRig(t)
			data, _ := spec.StringValue(c.data).MarshalJSON()
			m := r.made("{flavor: small, image: debian-12, user_data: " + string(data) + "}")
			parts := r.server().Parts()
			same(r, parts[:len(parts)-1], c.want)
			same(r, strings.HasPrefix(r.server().JoinToken(), "drv_"), true)

			r.refused(r.Rebuild(t.Context(), m), "join token")
			m = r.invited(m)
			r.ok(r.Rebuild(t.Context(), m))
			same(r, r.server().JoinToken(), m.Join.Token)
		})
	}
}

func TestTheScriptsRun(t *testing.T) {
	r := novaRig(t)
	dir := t.TempDir()
	file := filepath.Join(dir, "it's $(here)", "motd")
	m := r.machine(`{flavor: small, image: debian-12, personality: [{path: "` + file + `", contents: "a'b\n$c"}]}`)
	m.Join = &driver.Join{Command: "(echo joined >>joined)"}
	_, err := r.Create(t.Context(), m)
	r.ok(err)
	for _, part := range r.server().Parts() {
		script := exec.CommandContext(t.Context(), "/bin/sh", "-c", part.Text)
		script.Dir = dir
		r.ok(script.Run())
	}
	for path, want := range map[string]string{file: "a'b\n$c", filepath.Join(dir, "joined"): "joined\n"} {
		got, err := os.ReadFile(path)
		r.ok(err)
		same(r, string(got), want)
	}
}

func TestWithoutAnAgentNovaGetsDataAndFilesAsTheyAre(t *testing.T) {
	r := novaRig(t)
	m := r.made("{flavor: small, image: debian-12, agent: no, user_data: dGV4dA==, personality: [{path: /etc/motd, contents: hello}]}")
	r.ok(r.Operate(t.Context(), m, spec.Operation{Name: "rebuild"}))
	same(r, r.server().UserData, "dGV4dA==")
	same(r, r.server().Files, map[string]string{"/etc/motd": "hello"})
}

func TestRecoveryEndsWithARunningServer(t *testing.T) {
	r := novaRig(t)
	r.cloud.Set(func(s *cloudtest.Settings) { s.Looks = 3 })
	m := r.made(plain)
	for _, status := range []string{"ACTIVE", "SHUTOFF", "ERROR", "PAUSED", "SUSPENDED", "RESCUE", "SHELVED_OFFLOADED"} {
		r.cloud.SetServerStatus(m.ID, status)
		r.ok(r.Reboot(t.Context(), m, true))
		r.isBusy(m)
		r.rests(m, driver.Healthy, "")

		r.cloud.SetServerStatus(m.ID, status)
		r.ok(r.retry(func() error { return r.Rebuild(t.Context(), r.invited(m)) }))
		r.isBusy(m)
		r.rests(m, driver.Healthy, "")
	}

	before := len(r.server().Actions)
	for _, soft := range []bool{true, true, false, false} {
		r.ok(r.Reboot(t.Context(), m, soft))
	}
	r.rests(m, driver.Healthy, "")
	m.Properties = r.properties("{flavor: small, image: 'debian:13'}")
	r.ok(r.Rebuild(t.Context(), r.invited(m)))
	r.ok(r.Rebuild(t.Context(), r.invited(m)))
	same(r, r.server().Actions[before:], []string{"reboot", "reboot", "rebuild"})
	same(r, r.server().Image, cloudtest.ID("debian:13"))

	onVolume := r.made("{flavor: small, block_device_mapping_v2: [{source_type: image, destination_type: volume, uuid: debian-12, boot_index: 0}]}")
	r.refused(r.Rebuild(t.Context(), r.invited(onVolume)), "recreate")
}

func TestEveryOperation(t *testing.T) {
	r := novaRig(t)
	m := r.made("{flavor: small, image: debian-12, agent: no}")
	untried := map[string]bool{}
	for _, op := range r.kind.Operations {
		untried[op.Name] = true
	}
	operate := func(name, parameters string) error {
		delete(untried, name)
		return r.retry(func() error {
			return r.Operate(t.Context(), m, spec.Operation{Name: name, Parameters: r.values(parameters)})
		})
	}
	for _, step := range [][3]string{
		{"stop", "{}", "SHUTOFF"}, {"start", "{}", "ACTIVE"}, {"pause", "{}", "PAUSED"}, {"unpause", "{}", "ACTIVE"},
		{"suspend", "{}", "SUSPENDED"}, {"resume", "{}", "ACTIVE"}, {"rescue", "{}", "RESCUE"}, {"unrescue", "{}", "ACTIVE"},
		{"rescue", "image_ref: debian-12", "RESCUE"}, {"unrescue", "{}", "ACTIVE"}, {"reboot", "type: HARD", "ACTIVE"}, {"rebuild", "{}", "ACTIVE"},
	} {
		before := len(r.server().Actions)
		r.cloud.InjectOnce(cloudtest.LostAnswer, http.MethodPost, "/action")
		r.cloud.Set(func(s *cloudtest.Settings) { s.Looks = 2 })
		r.ok(operate(step[0], step[1]))
		r.rests(m, map[bool]driver.State{true: driver.Healthy, false: driver.Sick}[step[2] == "ACTIVE"], step[2])
		same(r, len(r.server().Actions), before+1)
	}

	r.ok(operate("lock", "{}"))
	r.refused(operate("stop", "{}"), "is locked")
	r.refused(r.destroy(m), "is locked")
	r.ok(operate("unlock", "{}"))

	r.ok(operate("change_password", "admin_pass: open-sesame"))
	same(r, r.server().AdminPass, "open-sesame")
	err := operate("change_password", "admin_pass: "+strings.Repeat("se-same", 40))
	r.refused(err, "adminPass")
	r.lacks(err.Error(), "se-same")

	r.refused(operate("evacuate", "{}"), "still in use")
	r.cloud.SetServerStatus(m.ID, "ERROR")
	r.refused(operate("pause", "{}"), "vm_state error")
	r.ok(operate("evacuate", "{host: h2, force: true}"))
	r.isBusy(m)
	r.rests(m, driver.Healthy, "")
	r.refused(operate("dance", "{}"), "no operation")
	same(r, untried, nil)
}

func TestLabelsFollowTheCluster(t *testing.T) {
	r := novaRig(t)
	m := r.made("{flavor: small, image: debian-12, metadata: {team: shop}}")
	member, orphan := r.server().Metadata, m
	orphan.ClusterID, orphan.Index = "", -1
	r.ok(r.label(orphan))
	same(r, r.server().Metadata, map[string]string{"team": "shop", "cluster_node_id": m.NodeID.String(), "drover_key": m.Key})
	m.Index = 7
	r.ok(r.label(m))
	want := maps.Clone(member)
	want["cluster_node_index"] = "7"
	same(r, r.server().Metadata, want)
}

func TestAdoptingAServer(t *testing.T) {
	r := novaRig(t)
	id := r.cloud.AddServer(cloudtest.Server{Name: "db (1)", KeyName: "deploy", ConfigDrive: true, UserData: "hunter2", Metadata: map[string]string{"team": "shop", "cluster_id": "old"}})
	r.cloud.AddServer(cloudtest.Server{Name: "DB (1)", Volumes: []string{"vol-1"}})
	r.cloud.AddServer(cloudtest.Server{Name: "twin"})
	r.cloud.AddServer(cloudtest.Server{Name: "twin"})
	for _, identity := range []string{strings.ToUpper(id), " db (1) "} {
		m, found := r.adopt(identity)
		same(r, found.ID, id)
		same(r, m.Properties, r.properties(`{name: db (1), flavor: small, image: `+cloudtest.ID("debian-12")+`, key_name: deploy, availability_zone: nova, config_drive: true,
			agent: false, metadata: {team: shop}, security_groups: [default], networks: [{network: `+cloudtest.ID("private")+`}]}`))
	}
	onVolume, found := r.adopt("DB (1)")
	same(r, strings.Contains(strings.Join(found.Warnings, " "), "lacks the volumes vol-1"), true)
	r.refused(r.Verify(t.Context(), onVolume), "nothing to boot")
	for identity, words := range map[string]string{"twin": "2 servers", "db": "no server", "": "no server", cloudtest.ID("x"): "no server"} {
		_, err := r.Read(t.Context(), identity)
		r.refused(err, words)
	}
	same(r, r.count("GET "), len(r.cloud.Requests())-r.count(signIn))

	m, _ := r.adopt(id)
	r.ok(r.update(&m, "{name: db (1), flavor: small, networks: [{network: backend}]}"))
	r.holds(4, 4, 0, 0)
	same(r, r.cloud.Ports()[3].NetworkID, cloudtest.ID("backend"))
	r.ok(r.destroy(m))
	r.holds(3, 3, 0, 0)
}

func TestAServerThatIsAdoptedAgainTakesItsPortsAlong(t *testing.T) {
	r := novaRig(t)
	first := r.made(wired)
	m, found := r.adopt(first.ID)
	same(r, found.Key, first.Key)
	r.lacks(spec.ObjectValue(found.Properties).Text(), r.server().JoinToken(), first.Key)
	r.ok(r.destroy(m))
	r.holds(0, 0, 0, 0)
}

func TestASnapshotIsUsedOnceItIsSaved(t *testing.T) {
	r := novaRig(t)
	m := r.made(plain)
	r.cloud.Set(func(s *cloudtest.Settings) { s.Looks = 4 })
	r.cloud.InjectOnce(cloudtest.LostAnswer, http.MethodPost, "/action")
	var image spec.Values
	r.ok(r.retry(func() (err error) {
		image, err = r.Snapshot(t.Context(), m, "drover/web:1")
		return err
	}))
	same(r, r.server().Actions, []string{"create", "createImage"})
	properties := "{flavor: small, image: " + image["image"].Text() + "}"
	r.passes(r.Verify(t.Context(), r.machine(properties)), "still being saved")
	r.made(properties)
	same(r, r.cloud.Servers()[1].Image, image["image"].Text())
}
