package backup_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/gateway"
	"drover/services/nodes"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

// restore leaves the database as a backup of an hour ago would that had just been loaded, and starts a server on it.
func restore(f *fleettest.Fleet) *fleettest.Fleet {
	must(f.DB.Pool.Exec(f.T.Context(), `
		UPDATE installation SET epoch = epoch + 1, frozen_at = now();
		CREATE TABLE restoring AS SELECT json_build_object('backup', json_build_object('made_at', now() - interval '1 hour'))::text AS note`))(f.T)
	return fleettest.On(f.T, f.URL)
}

func findings(f *fleettest.Fleet) (text string) {
	for _, found := range must(f.Backup.Findings(f.T.Context(), f.Admin, query.List{}))(f.T).Items {
		text += fmt.Sprintln(found.Kind, found.Noun, found.Name, found.Detail)
	}
	return text
}

func TestARestoreStopsWhatMayHaveBeenDoneSince(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	hello := protocol.Hello{
		Facts:     spec.Values{"boot_id": spec.StringValue("1")},
		Abilities: &protocol.Abilities{Refusals: map[protocol.RequestKind]string{"command": "", "reboot": ""}},
	}
	busy, fresh := f.Join("busy", "web"), f.Join("fresh", "new")
	busyLink, freshLink := f.Greet(busy, hello), f.Greet(fresh, hello)
	operation := spec.FleetOperation{Kind: spec.CommandOperation, Command: "true"}
	operation.Targets.Nodes = []string{"busy"}
	started := must(f.Operations.Start(ctx, f.Admin, operation, false))(t)
	busyLink.Request()
	must(f.Apply(`{kind: Model, name: m, spec: {steps: [{reboot: true}]}}
---
{kind: Policy, name: p, spec: {tags: [new], model: m}}
---
{kind: StateTemplate, name: motd, spec: {States: [{ResourceType: File, Properties: {DestinationPath: /etc/motd, Contents: a}}]}}
---
{kind: StateConfiguration, name: motd, spec: {template: motd, mode: ApplyAndAutoCorrect, targets: {tags: [web]}}}`))(t)
	freshLink.Request()
	identity := protocol.Identity{Serial: "SN1", MACs: "525400000001"}
	machine := must(f.Netboot.Register(ctx, protocol.Registration{Identity: identity, Facts: hello.Facts, Disks: []protocol.Disk{{ID: "D1", Bytes: 1 << 30}}}))(t)
	must(f.Netboot.Reinstall(ctx, f.Admin, spec.Reinstall{Machines: []spec.Wipe{{Node: "SN1", Disks: []string{"D1"}}}}, false))(t)
	token := must(database.Try(ctx, f.DB, false, func(tx *database.Tx) (models.IssuedToken, error) {
		return f.Auth.NodeToken(tx, f.Admin, machine, time.Hour, "")
	}))(t)

	f = restore(f)
	for _, want := range []string{"roll-out of revision 1 is halted", "is cancelled, with 1 node", "would reboot the node again", "overwrite disk D1 is taken back", "unheard node busy"} {
		if got := findings(f); !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
	if _, err := f.Nodes.Enrol(ctx, protocol.Enrolment{Token: token.Secret, Credential: rand.Text(), Name: "x"}); !models.Refused(err, models.Unauthenticated) {
		t.Errorf("a one-time token gives %v", err)
	}
	if _, err := f.Backup.Resume(ctx, f.Admin, ""); !models.Refused(err, models.Conflict) {
		t.Errorf("resuming without the review gives %v", err)
	}
	must(f.Backup.Resume(ctx, f.Admin, must(f.Backup.Review(ctx, f.Admin))(t).Digest))(t)

	var requests int64
	if must(0, f.DB.Read(ctx).Table("requests").Where("kind <> 'check'").Count(&requests).Error)(t); requests > 0 {
		t.Errorf("%d requests would be sent again", requests)
	}
	if got := must(f.Operations.Get(ctx, f.Admin, started.ID.String()))(t); got.State != models.OperationCancelled {
		t.Errorf("the operation is %s", got.State)
	}
	// A machine that was blank tries its disk, and is read again only if it comes straight back.
	for _, want := range []string{"may have been installed", "no discovery kernel"} {
		if got := must(f.Netboot.Boot(ctx, identity, ""))(t); !strings.Contains(got.Why, want) {
			t.Errorf("it boots %+v, want %q", got, want)
		}
	}
}

func TestOnlyAVoucherMakesAStranger(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	rotated := f.Join("rotated")
	voucher := f.Gateway.Voucher(rotated, "the one before")
	if err := f.Gateway.Doubt(ctx, "the new one", voucher, ""); err != nil {
		t.Errorf("with no restore: %v", err)
	}
	f = restore(f)
	// One that is deleted after the restore is not forgotten by it.
	deleted := f.Join("deleted")
	own := f.Gateway.Voucher(deleted, "its own")
	must(0, f.DeleteNode(ctx, f.Admin, "deleted"))(t)
	waits := func(credential, voucher string) bool {
		return errors.Is(f.Gateway.Doubt(ctx, credential, voucher, ""), gateway.ErrStranger)
	}
	if !waits("any", "") || !waits("any", "x"+voucher) || !waits("its own", own) || !waits("the new one", voucher) {
		t.Error("an agent is taken for deleted while the restore is open")
	}
	review := must(f.Backup.Review(ctx, f.Admin))(t)
	if must(f.Backup.Resume(ctx, f.Admin, review.Digest))(t); review.Strangers != 1 {
		t.Errorf("%d strangers are listed", review.Strangers)
	}
	if waits("any", "") || waits("its own", own) || !waits("the new one", voucher) {
		t.Error("after the resume, the stranger alone should wait")
	}
	if _, err := f.Backup.Admit(ctx, f.Admin, "rotated", false); !models.Refused(err, models.Conflict) || must(f.Backup.Waiting(ctx, f.Admin))(t) != 1 {
		t.Errorf("admitting it with no review gives %v", err)
	}
	must(f.Backup.Admit(ctx, f.Admin, "rotated", true))(t)
	if got := must(f.Nodes.Authenticate(ctx, "the new one"))(t); got.ID != rotated.ID {
		t.Errorf("it is now %+v", got)
	}
	if must(0, f.DeleteNode(ctx, f.Admin, "rotated"))(t); waits("the new one", voucher) {
		t.Error("its old voucher undoes its deletion")
	}
}

// lot is a driver whose machines are gone once it says so, and which cannot finish a deletion.
type lot struct {
	driver.Driver
	gone atomic.Bool
	made atomic.Int64
}

func (*lot) Verify(context.Context, driver.Machine) error           { return nil }
func (*lot) Find(context.Context, driver.Machine) ([]string, error) { return nil, nil }
func (*lot) Delete(context.Context, driver.Machine) (bool, error)   { return false, nil }

func (l *lot) Create(_ context.Context, m driver.Machine) (string, error) {
	l.made.Add(1)
	return m.Key, nil
}

func (l *lot) Status(context.Context, driver.Machine) (driver.Status, error) {
	if l.gone.Load() {
		return driver.Status{State: driver.Gone, Reason: "gone"}, nil
	}
	return driver.Status{State: driver.Healthy}, nil
}

func TestARestoredClusterIsNotMendedByItself(t *testing.T) {
	t.Parallel()
	l, ctx := &lot{}, t.Context()
	f := fleettest.New(t, driver.Type{
		ProfileType: models.ProfileType{Name: "test.lot-1.0", Makes: true, Recoveries: []spec.Recovery{spec.Recreate}},
		Open:        func(spec.Connection) (driver.Driver, error) { return l, nil },
	})
	must(f.Apply("{kind: Profile, name: p, spec: {type: test.lot}}\n---\n{kind: Cluster, name: web, spec: {profile: p, desired_capacity: 2, health: {interval: 1s, failures: 1}}}"))(t)
	web := func() models.ClusterDetail { return must(f.Clusters.Cluster(ctx, f.Admin, "web"))(t) }
	fleettest.Eventually(t, "the cluster's rest", true, func() bool { return web().ActionID == nil })
	// The driver never finishes this deletion.
	shrinking := must(f.Clusters.ScaleIn(ctx, f.Admin, "web", spec.Scale{}))(t)

	restore(f).StopClusters()
	if got := f.Await(shrinking, nil); got.Status != models.ActionCancelled || !strings.Contains(findings(f), "stopped action web") {
		t.Errorf("the action is %s, and the findings are:\n%s", got.Status, findings(f))
	}
	l.gone.Store(true)
	must(f.Backup.Resume(ctx, f.Admin, must(f.Backup.Review(ctx, f.Admin))(t).Digest))(t)
	fleettest.Eventually(t, "the hold", true, func() bool { return strings.Contains(web().Held, "Drover was restored") })
	if made := l.made.Load(); made != 2 {
		t.Errorf("%d machines were made", made)
	}
	l.gone.Store(false)
	fleettest.Eventually(t, "the hold", "", func() string { return web().Held })
}

func TestAStrangerCannotUndoWhatAnAdminDidSince(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	vouchers := map[string]string{}
	for _, name := range []string{"revoked", "deleted", "robbed"} {
		vouchers[name] = f.Gateway.Voucher(f.Join(name), "before")
	}
	f = restore(f)
	for name, voucher := range vouchers {
		if err := f.Gateway.Doubt(ctx, name, voucher, ""); !errors.Is(err, gateway.ErrStranger) {
			t.Fatal(name, err)
		}
	}
	robbed := must(f.Backup.Strangers(ctx, f.Admin, query.List{}))(t).Items[2]
	must(database.Try(ctx, f.DB, false, func(tx *database.Tx) (int, error) {
		id, err := nodes.Find(tx.DB, f.Admin, "revoked")
		// The restore has brought back a credential that a thief holds.
		return 0, errors.Join(err, nodes.SetCredential(tx, id, auth.Hash("rejoined")),
			tx.Exec("UPDATE nodes SET credential_hash = ? WHERE id = ?", auth.Hash("stolen"), robbed.ID).Error)
	}))(t)
	must(0, f.DeleteNode(ctx, f.Admin, "deleted"))(t)
	_ = f.Gateway.Doubt(ctx, "the thief's", f.Gateway.Voucher(must(f.Nodes.Authenticate(ctx, "stolen"))(t), "stolen"), "")

	if left := must(f.Backup.Strangers(ctx, f.Admin, query.List{}))(t).Items; len(left) != 1 || left[0].Name != "robbed" {
		t.Fatalf("the strangers are %+v", left)
	}
	must(f.Backup.Admit(ctx, f.Admin, "robbed", false))(t)
	if got := must(f.Nodes.Authenticate(ctx, "robbed"))(t); got.ID != robbed.ID {
		t.Errorf("the real agent is %+v", got)
	}
}

func TestAnAdmittedStrangerIsNotRebootedByItsModel(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	must(f.Apply("{kind: Tag, name: big, spec: {rule: facts.size == 'big'}}\n---\n{kind: Model, name: m, spec: {steps: [{reboot: true}]}}\n---\n{kind: Policy, name: p, spec: {tags: [big], model: m}}"))(t)
	voucher := f.Gateway.Voucher(models.Actor{ID: uuid.New(), DomainID: f.Admin.DomainID, Name: "late"}, "its own")
	f = restore(f)
	_ = f.Gateway.Doubt(ctx, "its own", voucher, "")
	must(f.Backup.Admit(ctx, f.Admin, "late", false))(t)
	must(f.Backup.Resume(ctx, f.Admin, must(f.Backup.Review(ctx, f.Admin))(t).Digest))(t)
	f.Greet(must(f.Nodes.Authenticate(ctx, "its own"))(t), protocol.Hello{Facts: spec.Values{"boot_id": spec.StringValue("1"), "size": spec.StringValue("big")}})
	fleettest.Eventually(t, "its model, and the requests", "failed 0", func() (got string) {
		must(0, f.DB.Read(ctx).Raw("SELECT state || ' ' || (SELECT count(*) FROM requests) FROM active_models").Scan(&got).Error)(t)
		return got
	})
}
