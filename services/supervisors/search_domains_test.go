package supervisors_test

import (
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/fleettest"
	"drover/services/query"
)

// neighbour returns the rig as the admin of a second domain has it.
func (r *rig) neighbour() *rig {
	must(r.Auth.CreateDomain(r.ctx, r.Admin, spec.Domain{Name: "other"}))(r.T)
	fleet := *r.Fleet
	fleet.Admin = must(r.Auth.Enter(r.ctx, r.Admin, "other"))(r.T)
	fleet.Admin.Permissions = []spec.Permission{spec.PermitAdmin}
	return &rig{&fleet, r.s, r.ctx}
}

func TestNoQueryFindsAnotherDomainsSupervisor(t *testing.T) {
	r := three(t)
	must(r.s.Update(r.ctx, r.Admin, "gamma", spec.SupervisorUpdate{IsPublic: new(true)}, nil))(t)
	them := r.neighbour()
	them.published("theirs", "asia", `{}`)
	alpha := must(r.s.Supervisor(r.ctx, r.Admin, "alpha"))(t)

	for _, q := range []query.Query{
		{},
		{Keyword: "alpha gamma theirs"},
		{FilterOr: where(`name eq "theirs"`, `name eq "alpha"`, `is_public eq true`)},
		{FilterOr: where(`name eq "theirs"`, `domain_id eq "`+alpha.DomainID.String()+`"`, `supervisor_id eq "`+alpha.SupervisorID+`"`)},
	} {
		if got, total := them.names(q), must(r.s.FindSupervisors(r.ctx, them.Admin, q))(t).Total; got != "theirs" || total != 1 {
			t.Errorf("%+v lists %q, of %d", q, got, total)
		}
		them.answers(`["asia"]`, query.Stat{FilterOr: q.FilterOr, Keyword: q.Keyword, Distinct: "labels.zone"})
		them.answers(`[{"n": 1}]`, query.Stat{FilterOr: q.FilterOr, Keyword: q.Keyword, Aggregate: []query.Stage{{Count: new("n")}}})
	}
	if got := r.names(query.Query{}); got != "alpha beta gamma" {
		t.Errorf("the first domain lists %q", got)
	}

	nobody := r.Admin
	nobody.Permissions = nil
	_, listErr := r.s.FindSupervisors(r.ctx, nobody, query.Query{})
	_, pluginsErr := r.s.FindInstances(r.ctx, nobody, query.Query{})
	_, statErr := r.s.Stat(r.ctx, nobody, query.Stat{Distinct: "name"})
	for _, err := range []error{listErr, pluginsErr, statErr} {
		if !models.Refused(err, models.Forbidden) {
			t.Errorf("without a permission: %v", err)
		}
	}
}

func TestEachDomainFindsItsOwnInstancesAndASupervisorAllOfItsOwn(t *testing.T) {
	r := newRig(t)
	r.published("box", "eu", `{}`)
	must(r.s.Register(r.ctx, r.Admin, "box", spec.SupervisorUpdate{IsPublic: new(true)}))(t)
	them := r.neighbour()
	must(r.Apply("{kind: Plugin, name: ours, spec: {versions: [{version: 1, image: a}]}}"))(t)
	must(them.Apply("{kind: Plugin, name: theirs, spec: {versions: [{version: 2, image: b}]}}"))(t)
	plugins := func(actor models.Actor, q query.Query) string {
		var names []string
		for _, i := range must(r.s.FindInstances(r.ctx, actor, q))(t).Items {
			names = append(names, i.PluginID)
		}
		return strings.Join(names, " ")
	}
	on := func(hostname string) spec.Values { return spec.Values{"hostname": spec.StringValue(hostname)} }
	fleettest.Eventually(t, "what box is to run", "ours theirs", func() string { return plugins(r.Admin, query.Query{Equal: on("box.example")}) })
	must(r.s.Publish(r.ctx, r.Admin, spec.Publication{Name: "box", Hostname: "box.example", Plugins: []spec.PublishedPlugin{
		{PluginID: "ours", Version: "1", State: spec.InstanceActive, Endpoints: []string{"grpc://box:1", "grpc://box:2"}},
	}}))(t)

	for _, c := range []struct {
		actor models.Actor
		q     query.Query
		want  string
	}{
		{r.Admin, query.Query{}, "ours"},
		{r.Admin, query.Query{Filter: where(`hostname eq "box.example"`)}, "ours"},
		{r.Admin, query.Query{Filter: where(`endpoints eq "grpc://box:2"`, `managed eq true`, `state eq "ACTIVE"`)}, "ours"},
		{r.Admin, query.Query{Keyword: "THEIRS"}, ""},
		{r.Admin, query.Query{Equal: on(" BOX.example")}, "ours theirs"},
		{r.Admin, query.Query{Equal: on("box.example"), Filter: where(`version eq "2"`)}, "theirs"},
		{r.Admin, query.Query{Equal: on("unknown")}, ""},
		{them.Admin, query.Query{}, "theirs"},
		{them.Admin, query.Query{Equal: on("box.example")}, "theirs"},
		{them.Admin, query.Query{Filter: where(`managed eq true`)}, ""},
	} {
		if got := plugins(c.actor, c.q); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.q, got, c.want)
		}
	}
	minimal := must(r.s.FindInstances(r.ctx, r.Admin, query.Query{Minimal: true}))(t).Only
	if !slices.Equal(minimal, []string{"plugin_id", "version", "state", "endpoint", "endpoints"}) {
		t.Errorf("minimal shows %v", minimal)
	}

	// Given only its own domain's, the supervisor would remove the rest.
	admin := r.Admin
	admin.Permissions = them.Admin.Permissions
	refused(r.s.FindInstances(r.ctx, admin, query.Query{Equal: on("box.example")}))(t, "", "MANAGED")
}
