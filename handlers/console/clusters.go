package console

import (
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/views/clusters"
	ui "drover/views/components"
	"drover/views/layout"
)

func (s *Console) mountClusters(r router) {
	r.page("/clusters", spec.PermitRead, s.clusterList)
	r.page("/clusters/:id", spec.PermitRead, s.cluster)
	r.post("/clusters/:id/check", spec.PermitOperate, s.checkCluster)
	r.question("/clusters/:id/size", spec.PermitOperate, s.askToResize, s.resize)
	r.question("/clusters/:id/recover", spec.PermitOperate, s.askToRecoverCluster, s.recoverCluster)
	r.question("/clusters/:id/update", spec.PermitAuthor, s.askToUpdate, s.updateCluster)
	r.question("/clusters/:id/delete", spec.PermitAuthor, s.askToDeleteCluster, s.deleteCluster)
	s.mountMembers(r)
	s.mountClusterForm(r)
}

func (s *Console) clusterList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Clusters.Clusters)
	return layout.Page{Title: "Clusters", Body: clusters.List(v.url, page)}, err
}

func (s *Console) cluster(v *visit) (page layout.Page, err error) {
	d := clusters.Data{URL: v.url}
	if d.Cluster, err = s.Clusters.Cluster(v.ctx, v.actor, v.ref); err != nil {
		return page, err
	}
	// A page that was opened by name must outlive a renaming.
	v.ref = d.Cluster.ID.String()
	own := only("target", v.ref)
	if id := d.Cluster.ActionID; id != nil {
		own = only("id", id.String())
	}
	if d.Own, err = s.latestActions(v, 1, own); err != nil {
		return page, err
	}
	if d.Recent, err = s.latestActions(v, recentActions, only("cluster", v.ref), only("part", "false")); err != nil {
		return page, err
	}
	return layout.Page{Title: d.Cluster.Name, Body: clusters.Show(d)}, nil
}

func (s *Console) checkCluster(v *visit) error {
	return v.started(s.Clusters.CheckCluster(v.ctx, v.actor, v.ref))
}

func (s *Console) setSize(v *visit, f ui.Form, plan string) (models.Resizing, error) {
	size, err := strconv.Atoi(strings.TrimSpace(f.Values.Get("size")))
	if err != nil {
		return models.Resizing{}, spec.Invalid("size", "type the size as a whole number, such as 5")
	}
	return s.Clusters.SetSize(v.ctx, v.actor, v.ref, size, plan)
}

func (s *Console) askToResize(v *visit, f ui.Form) (templ.Component, error) {
	c, err := s.Clusters.Cluster(v.ctx, v.actor, v.ref)
	if err != nil {
		return nil, err
	}
	resizing, err := s.setSize(v, f, "")
	err = tried(&f, err)
	return clusters.Resize(f, c.Cluster, resizing), err
}

func (s *Console) resize(v *visit, f ui.Form) error {
	plan := f.Values.Get("plan")
	if plan == "" {
		return spec.Invalid("plan", "nothing was done: look this over first")
	}
	resizing, err := s.setSize(v, f, plan)
	if err != nil {
		return err
	}
	return v.done("Resizing to " + ui.Number(resizing.Size) + ".")
}

func (s *Console) askToRecoverCluster(v *visit, f ui.Form) (templ.Component, error) {
	c, err := s.Clusters.Cluster(v.ctx, v.actor, v.ref)
	if err != nil {
		return nil, err
	}
	ways, err := s.recoveries(v, f, c.ProfileType)
	return clusters.Recover(f, c, ways), err
}

func (s *Console) recoverCluster(v *visit, f ui.Form) error {
	in, err := readRecovery(f)
	if err != nil {
		return err
	}
	return v.started(s.Clusters.RecoverCluster(v.ctx, v.actor, v.ref, in))
}

func (s *Console) askToUpdate(v *visit, f ui.Form) (templ.Component, error) {
	c, err := s.Clusters.Cluster(v.ctx, v.actor, v.ref)
	if err != nil {
		return nil, err
	}
	profiles, err := choicesOf(v, s.Clusters.Profiles, only("type", c.ProfileType))
	if err != nil || f.Values.Get("profile") == "" {
		return clusters.Update(f, c.Cluster, profiles, nil), err
	}
	change, err := s.Clusters.PreviewUpdate(v.ctx, v.actor, v.ref, f.Values.Get("profile"))
	if err != nil {
		err = tried(&f, err)
		return clusters.Update(f, c.Cluster, profiles, nil), err
	}
	return clusters.Update(f, c.Cluster, profiles, &change), nil
}

func (s *Console) updateCluster(v *visit, f ui.Form) error {
	profile, err := chosen(f, "profile")
	if err != nil {
		return err
	}
	return v.started(s.Clusters.UpdateCluster(v.ctx, v.actor, v.ref, spec.ClusterUpdate{Profile: profile}))
}

func (s *Console) askToDeleteCluster(v *visit, f ui.Form) (templ.Component, error) {
	c, err := s.Clusters.Cluster(v.ctx, v.actor, v.ref)
	return clusters.Delete(f, c.Cluster), err
}

func (s *Console) deleteCluster(v *visit, f ui.Form) error {
	in, err := readDeletion(f)
	if err != nil {
		return err
	}
	a, err := s.Clusters.DeleteCluster(v.ctx, v.actor, v.ref, in)
	if err != nil {
		return err
	}
	return v.deleting(a, "/clusters")
}

// deleting leaves the page of what is being deleted: for its list if it is gone already, and else for the action.
func (v *visit) deleting(a models.Action, list string) error {
	if a.Status == models.ActionSucceeded {
		return v.goTo(list, "Deleted "+a.Target+".")
	}
	return v.goTo(ui.ActionURL(a.ID), "")
}
