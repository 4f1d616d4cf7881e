package console

import (
	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	"drover/views/clusters"
	ui "drover/views/components"
)

// offeredOrphans is how many nodes a dialog offers as new members.
const offeredOrphans = 200

func (s *Console) mountMembers(r router) {
	r.question("/clusters/:id/add", spec.PermitOperate, s.askToAdd, s.addMembers)
	r.question("/clusters/:id/remove", spec.PermitOperate, s.askToRemoveMembers, s.removeMembers)
	r.question("/clusters/:id/replace", spec.PermitOperate, s.askToReplace, s.replaceMembers)
}

// orphansFor returns the page's cluster, and nodes that could join it.
func (s *Console) orphansFor(v *visit) (c models.ClusterDetail, orphans models.Page[models.Node], err error) {
	if c, err = s.Clusters.Cluster(v.ctx, v.actor, v.ref); err == nil {
		list := query.List{Limit: offeredOrphans}.Where("orphan", "true").Where("status", string(models.NodeActive)).Where("profile_type", c.ProfileType)
		orphans, err = s.Nodes.List(v.ctx, v.actor, list)
	}
	return c, orphans, err
}

func (s *Console) askToAdd(v *visit, f ui.Form) (templ.Component, error) {
	c, orphans, err := s.orphansFor(v)
	return clusters.Add(f, c.Cluster, orphans), err
}

func (s *Console) addMembers(v *visit, f ui.Form) error {
	if _, err := chosen(f, "nodes"); err != nil {
		return err
	}
	return v.started(s.Clusters.AddNodes(v.ctx, v.actor, v.ref, spec.Members{Nodes: f.Values["nodes"]}))
}

func (s *Console) askToRemoveMembers(v *visit, f ui.Form) (templ.Component, error) {
	c, err := s.Clusters.Cluster(v.ctx, v.actor, v.ref)
	if err != nil {
		return nil, err
	}
	leaving, err := s.selected(v, f)
	return clusters.Remove(f, c.Cluster, leaving), err
}

func (s *Console) removeMembers(v *visit, f ui.Form) error {
	fate, err := readDeletion(f)
	if err != nil {
		return err
	}
	return v.started(s.Clusters.RemoveNodes(v.ctx, v.actor, v.ref, spec.Members{Nodes: f.Values["selected"], Destroy: !fate.Release}))
}

func (s *Console) askToReplace(v *visit, f ui.Form) (templ.Component, error) {
	if len(f.Values["selected"]) > clusters.MaxReplaced {
		return nil, models.Refuse(models.Conflict, "replace at most %d members at a time", clusters.MaxReplaced)
	}
	c, orphans, err := s.orphansFor(v)
	if err != nil {
		return nil, err
	}
	leaving, err := s.selected(v, f)
	return clusters.Replace(f, c.Cluster, leaving, orphans.Items), err
}

func (s *Console) replaceMembers(v *visit, f ui.Form) error {
	leaving, err := s.selected(v, f)
	if err != nil {
		return err
	}
	var errs spec.Errors
	in := spec.Replacement{Nodes: map[string]string{}}
	for _, member := range leaving {
		in.Nodes[member.ID.String()], err = chosen(f, clusters.ReplacementField(member))
		errs.Nest("", err)
	}
	if len(errs) > 0 {
		return errs
	}
	return v.started(s.Clusters.ReplaceNodes(v.ctx, v.actor, v.ref, in))
}
