package states_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/fleettest"
	"drover/services/query"
)

func setSecret(f *fleettest.Fleet, value string) (models.Change, error) {
	return database.Save(f.T.Context(), f.DB, false, f.Admin, models.Edit[spec.Secret]{Name: "DB_pass", Spec: spec.Secret{Value: value}}, f.States.SaveSecret)
}

// secretOf returns the value that a node can fetch.
func secretOf(f *fleettest.Fleet, link *fleettest.Link) func() string {
	return func() string {
		var secret protocol.Secret
		if body := must(link.Session.Content(f.T.Context(), link.Held("base").Secrets["db_pass"]))(f.T); body != nil {
			must(0, json.Unmarshal(body, &secret))(f.T)
		}
		return secret.Value
	}
}

// given returns the nodes that are given the configuration base.
func given(f *fleettest.Fleet) (names []string) {
	f.Settle()
	for _, a := range must(f.States.Assignments(f.T.Context(), f.Admin, query.List{}))(f.T).Items {
		if a.Revision != 0 {
			names = append(names, a.NodeName)
		}
	}
	return names
}

func TestSecretsGoOnlyWhereAPersonSentThem(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	configure := func(rest string) (models.Change, error) {
		changes, err := f.Apply(motd+base, "{{ secret.db_PASS }}", "base", "{template: motd, rollout: none, "+rest+"}")
		return append(changes, models.Change{}, models.Change{})[1], err
	}
	_, err := configure("targets: {}")
	same(t, "a missing secret is named", err != nil && strings.Contains(err.Error(), `the secret "db_pass", which does not exist`), true)
	must(setSecret(f, "first-value"))(t)
	honest, claimer := f.Connect(f.Join("honest"), nil), f.Connect(f.Join("claimer", "db"), nil)
	must(f.Nodes.Retag(t.Context(), f.Admin, []string{"honest"}, []string{"db"}, nil))(t)

	same(t, "warnings", len(must(configure("targets: {tags: [db]}"))(t).Warnings), 1)
	same(t, "given by tag", given(f), []string{"honest"})
	fleettest.Eventually(t, "the value", "first-value", secretOf(f, honest))
	same(t, "a stolen hash fetches", must(claimer.Session.Content(t.Context(), honest.Held("base").Secrets["db_pass"]))(t), nil)

	same(t, "the same value again", must(setSecret(f, "first-value"))(t).Action, models.Unchanged)
	same(t, "reached", must(setSecret(f, "second-value"))(t).Reaches.Total, 1)
	fleettest.Eventually(t, "the value", "second-value", secretOf(f, honest))
	must(f.States.RollBack(t.Context(), f.Admin, "base", nil, false))(t)
	fleettest.Eventually(t, "the value", "first-value", secretOf(f, honest))
	same(t, "deleting is refused", models.Refused(f.Vault.Delete(t.Context(), f.Admin, "db_pass"), models.Conflict), true)

	// A name means the node that had it when a person wrote it.
	must(configure("targets: {nodes: [honest, later]}"))(t)
	f.Join("later")
	must(setSecret(f, "third-value"))(t)
	same(t, "given by name", given(f), []string{"honest"})
	must(configure("targets: {tags: [db]}, trust_claims: true"))(t)
	same(t, "given with trust_claims", given(f), []string{"claimer", "honest"})

	// A model passes secrets on only after an approval, or for tags that are vouched for.
	must(configure("targets: {}"))(t)
	must(f.Nodes.Retag(t.Context(), f.Admin, []string{"later"}, []string{"gated"}, nil))(t)
	f.Join("asker", "gated")
	must(f.Apply(`{kind: Model, name: open, spec: {steps: [apply: base]}}
---
{kind: Model, name: gated, spec: {steps: [approve, apply: base]}}
---
{kind: Policy, name: open, spec: {tags: db, model: open}}
---
{kind: Policy, name: gated, spec: {tags: gated, model: gated}}`))(t)
	fleettest.Eventually(t, "approving", nil, func() error {
		_, err := f.Policies.Approve(t.Context(), f.Admin, "asker", spec.Decision{})
		return err
	})
	fleettest.Eventually(t, "given by models", "[asker honest]", func() string { return fmt.Sprint(given(f)) })
	same(t, "the claimer's step says why", strings.Contains(must(f.Policies.ActiveModel(t.Context(), f.Admin, "claimer"))(t).Reason, "withheld"), true)
}
