package clusters_test

import (
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

func TestASizeIsSetOnlyAsItWasPlanned(t *testing.T) {
	r := newRig(t)
	r.cluster("desired_capacity: 3")
	grow := must(r.Clusters.SetSize(r.ctx, r.Admin, "web", 5, ""))(t)
	shrink := must(r.Clusters.SetSize(r.ctx, r.Admin, "web", 2, ""))(t)
	if grow.Makes != 2 || grow.FirstIndex != 4 || shrink.Leaves.Total != 1 || shrink.Leaves.Nodes[0].Name != "web-3" || r.web().Members != 3 {
		t.Fatalf("looking gave %+v and %+v, and left %d members", grow, shrink, r.web().Members)
	}

	r.succeeds(r.Clusters.UpdateNode(r.ctx, r.Admin, "web-1", spec.NodeRevision{NodeUpdate: spec.NodeUpdate{Tainted: new(true)}}))
	now, err := r.Clusters.SetSize(r.ctx, r.Admin, "web", 2, shrink.Plan)
	if !models.Refused(err, models.Stale) || now.Leaves.Nodes[0].Name != "web-1" || r.web().Members != 3 {
		t.Fatalf("a plan for another member gave %+v, %v", now, err)
	}
	must(r.Clusters.SetSize(r.ctx, r.Admin, "web", 2, now.Plan))(t)
	r.rest()
	if left := r.web().Nodes; len(left) != 2 || left[0].Name != "web-2" {
		t.Errorf("the members are %+v", left)
	}
}

func TestAChangeOfProfileIsPreviewed(t *testing.T) {
	r := newRig(t)
	before := r.cluster("desired_capacity: 2")
	change := must(r.Clusters.PreviewUpdate(r.ctx, r.Admin, "web", "better"))(t)
	if after := r.web(); change.Reaches.Total != 2 || len(change.Warnings) != 1 || after.Version != before.Version || after.ActionID != nil {
		t.Errorf("the preview is %+v, and left %+v", change, after.Cluster)
	}
	for profile, want := range map[string]models.PropertyChange{"better": models.ChangeRecreate, "good": ""} {
		if got := must(r.Clusters.PreviewMove(r.ctx, r.Admin, "web-1", profile))(t); got != want {
			t.Errorf("a move to %s takes %q, want %q", profile, got, want)
		}
	}
	refused(r.Clusters.PreviewMove(r.ctx, r.Admin, "web-1", models.HostProfile))(t, "is of type")
}

func TestACopyOfAProfileTakesItsSecrets(t *testing.T) {
	r := newRig(t)
	must(r.Apply("{kind: Profile, name: locked, spec: {type: test.yard, properties: {password: hunter}}}"))(t)
	r.succeeds(r.Clusters.CreateNode(r.ctx, r.Admin, spec.NewNode{Name: "n", Profile: "locked"}))
	edit := models.Edit[spec.Profile]{Name: "copy", Spec: must(r.Clusters.Profile(r.ctx, r.Admin, "locked"))(t).Spec}
	must(database.Save(r.ctx, r.DB, false, r.Admin, edit, r.Clusters.SaveCopyOf("locked")))(t)
	if change := must(r.Clusters.PreviewMove(r.ctx, r.Admin, "n", "copy"))(t); change != "" {
		t.Errorf("the copy differs, and takes a change %s", change)
	}
	edit.Name, edit.Spec.Type = "other", models.HostType
	refused(database.Save(r.ctx, r.DB, false, r.Admin, edit, r.Clusters.SaveCopyOf("locked")))(t, "a copy of locked is of type")
}
