package auth_test

import (
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/fleetfile"
	"drover/services/fleettest"
	"drover/services/query"
)

const everywhere = `
kind: StateTemplate
name: motd
spec: {States: [{ResourceType: File, Properties: {DestinationPath: /etc/motd, Contents: hello}}]}
---
kind: StateConfiguration
name: base
spec: {template: motd, targets: {all: true}}
`

// tenant makes the domain acme with one node, and returns its admin and that admin's secret.
func tenant(f *fleettest.Fleet) (models.Actor, string) {
	const name = "acme"
	t, ctx := f.T, f.T.Context()
	must(f.Auth.CreateDomain(ctx, f.Admin, spec.Domain{Name: name}))(t)
	admin, secret := holder(f, must(f.Auth.Enter(ctx, f.Admin, name))(t), "boss", spec.PermitAdmin)
	join := must(f.Auth.CreateToken(ctx, admin, spec.Token{Name: "rack", Kind: spec.TokenJoin}))(t).Secret
	must(f.Nodes.Enrol(ctx, protocol.Enrolment{Token: join, Credential: join, Name: "web"}))(t)
	return admin, secret
}

func TestDomainsAreKeptApart(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	must(f.Apply(everywhere))(t)
	agent := f.Join("web", "private")
	link := f.Connect(agent, nil)
	must(link.Send(link.Run("base")))(t)
	ours, _ := holder(f, f.Admin, "ours", spec.PermitRead)
	report := must(f.States.Reports(ctx, f.Admin, query.List{}))(t).Items[0]
	them, _ := tenant(f)
	f.Settle()

	node := agent.ID.String()
	wantRefused(t, models.NotFound, map[string]error{
		"entering":   errOf(f.Auth.Enter(ctx, them, models.DefaultDomain)),
		"a node":     errOf(f.Nodes.Get(ctx, them, node)),
		"an edit":    errOf(f.Nodes.Update(ctx, them, node, spec.NodeUpdate{Name: new("mine")}, nil)),
		"tagging":    errOf(f.Nodes.Retag(ctx, them, []string{node}, []string{"mine"}, nil)),
		"a deletion": f.DeleteNode(ctx, them, node),
		"a token":    errOf(f.Auth.Token(ctx, them, ours.ID.String())),
		"revoking":   f.Auth.RevokeToken(ctx, them, ours.ID.String()),
		"a report":   errOf(f.States.Report(ctx, them, report.ID.String())),
	})
	for what, c := range map[string][2]int64{
		"domains":     {must(f.Auth.Domains(ctx, them, query.List{}))(t).Total, 1},
		"tokens":      {must(f.Auth.Tokens(ctx, them, query.List{}))(t).Total, 2},
		"nodes":       {must(f.Nodes.List(ctx, them, query.List{}))(t).Total, 1},
		"counted":     {int64(must(f.Nodes.Fleet(ctx, them))(t).Total()), 1},
		"tags":        {must(f.Nodes.Tags(ctx, them, query.List{}))(t).Total, 0},
		"events":      {must(f.Events.List(ctx, them, query.List{}.Where("node", node)))(t).Total, 0},
		"reports":     {must(f.States.Reports(ctx, them, query.List{}))(t).Total, 0},
		"assignments": {must(f.States.Assignments(ctx, them, query.List{}))(t).Total, 0},
		"exported":    {int64(len(must(f.Files.Export(ctx, them))(t))), 0},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %d, want %d", what, c[0], c[1])
		}
	}
	changes := must(f.Files.Apply(ctx, them, []fleetfile.File{{Content: []byte(everywhere)}}, false))(t)
	if c := changes[1]; c.Action != models.Created || c.Reaches.Total != 1 || c.Reaches.Nodes[0].ID == agent.ID {
		t.Errorf("the same names in another domain gave %+v", c)
	}
}

func TestOnlyAnEmptyDomainIsDeleted(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	admin, secret := tenant(f)
	if _, err := f.Auth.CreateDomain(ctx, f.Admin, spec.Domain{Name: " ACME"}); err == nil {
		t.Error("a name was used twice")
	}
	inside := must(f.Auth.Enter(ctx, f.Admin, "acme"))(t)
	wantRefused(t, models.Conflict, map[string]error{
		"one with a node": f.Auth.DeleteDomain(ctx, f.Admin, "acme"), "the default": f.Auth.DeleteDomain(ctx, inside, "Default"),
	})
	must(0, f.DeleteNode(ctx, admin, "web"))(t)
	wantRefused(t, models.Conflict, map[string]error{"one's own": f.Auth.DeleteDomain(ctx, inside, "acme")})
	must(0, f.Auth.DeleteDomain(ctx, f.Admin, "acme"))(t)
	wantRefused(t, models.Unauthenticated, map[string]error{"its token": errOf(f.Auth.Authenticate(ctx, secret))})
}
