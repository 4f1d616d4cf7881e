package clusters_test

import (
	"testing"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/secrets"
)

// It is here because only this package can fill every sealed column.
func TestARotationOfTheMasterKeyReachesEverySealedColumn(t *testing.T) {
	r := newRig(t)
	must(r.Apply("{kind: Profile, name: locked, spec: {type: test.yard, properties: {password: hunter1}}}"))(t)
	r.create("one", "locked")
	must(database.Save(r.ctx, r.DB, false, r.Admin, models.Edit[spec.Secret]{Name: "s", Spec: spec.Secret{Value: "hunter2"}}, r.States.SaveSecret))(t)
	connection := spec.Connection{Kind: "openstack", Endpoint: "https://127.0.0.1:1/v3", User: "u", Project: "p", Secret: "hunter3"}
	must(database.Save(r.ctx, r.DB, false, r.Admin, models.Edit[spec.Connection]{Name: "c", Spec: connection}, r.Clusters.SaveConnection))(t)
	must(database.Save(r.ctx, r.DB, false, r.Admin, models.Edit[spec.Receiver]{Name: "r", Spec: spec.Receiver{Type: "webhook", URL: "https://127.0.0.1:1/hunter4", Secret: "hunter4-hunter4-hunter4-hunter4-x", Disabled: true}}, r.Alerts.SaveReceiver))(t)
	must(0, r.DB.Transact(r.ctx, func(tx *database.Tx) error { return r.Authority.Begin(tx, r.Admin) }))(t)
	must(r.Gateway.Freeze(r.ctx, r.Admin, ""))(t)
	waiting := must(r.Clusters.OperateNode(r.ctx, r.Admin, "one", spec.Operation{Name: "stop", Parameters: spec.Values{"password": spec.StringValue("hunter5")}}))(t)

	sealed := func(c secrets.Column) (text string) {
		must(0, r.DB.Read(r.ctx).Raw("SELECT COALESCE(min("+c.Name+"::text), '') FROM "+c.Table).Scan(&text).Error)(t)
		return text
	}
	var before []string
	for _, c := range secrets.Columns {
		before = append(before, sealed(c))
	}
	// The second rotation starts from the file, which by then has lost the first key.
	must(secrets.RotateKey(r.ctx, r.DB, r.KeyFile, time.Minute))(t)
	must(secrets.RotateKey(r.ctx, r.DB, r.KeyFile, time.Minute))(t)
	for i, c := range secrets.Columns {
		if before[i] == "" || before[i] == sealed(c) {
			t.Errorf("%s.%s was empty, or is as it was", c.Table, c.Name)
		}
	}
	must(r.Backup.Resume(r.ctx, r.Admin, ""))(t)
	r.succeeds(waiting, nil)
	if sealed(secrets.Operations) != "" {
		t.Error("an operation's parameters outlive it")
	}
}
