package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/nodes"
)

func (s *Console) mountAdding(r router) {
	r.still(nodes.MakePath, spec.PermitOperate, s.makePage)
	r.post(nodes.MakePath, spec.PermitOperate, s.makeNode)
	r.still(nodes.AdoptPath, spec.PermitAuthor, s.adoptPage)
	r.post(nodes.AdoptPath+"/preview", spec.PermitAuthor, s.previewAdoption)
	r.post(nodes.AdoptPath, spec.PermitAuthor, s.adopt)
}

// supplies returns the profiles and the clusters that a node can be made with.
func (s *Console) supplies(v *visit) ([]models.Profile, []models.Cluster, error) {
	profiles, err := choicesOf(v, s.Clusters.Profiles)
	if err != nil {
		return nil, nil, err
	}
	clusters, err := choicesOf(v, s.Clusters.Clusters)
	return slices.DeleteFunc(profiles, func(p models.Profile) bool { return p.Spec.Type == models.HostType }),
		slices.DeleteFunc(clusters, func(c models.Cluster) bool { return c.ProfileType == models.HostType }), err
}

func (s *Console) makePage(v *visit) (layout.Page, error) {
	profiles, clusters, err := s.supplies(v)
	f := ui.Form{ID: ui.EditorID, Values: url.Values{"profile": {v.url.Query().Get("profile")}}}
	return layout.Page{Title: "Make a node", Body: nodes.Make(f, profiles, clusters)}, err
}

func (s *Console) makeNode(v *visit) error {
	f := v.form(ui.EditorID)
	var in spec.NewNode
	var a models.Action
	refusal := spec.DecodeForm(f.Values, &in)
	if refusal == nil {
		a, refusal = s.Clusters.CreateNode(v.ctx, v.actor, in)
	}
	if refusal == nil {
		return v.goTo(ui.NodeURL(a.TargetID), "Making "+a.Target+".")
	}
	profiles, clusters, err := s.supplies(v)
	if err != nil {
		return err
	}
	return v.refuse(f, blamed(refusal), func(f ui.Form) templ.Component { return nodes.MakeForm(f, profiles, clusters) })
}

func (s *Console) sources(v *visit) (from nodes.Sources, err error) {
	if from.Types, err = s.Clusters.ProfileTypes(v.ctx, v.actor); err != nil {
		return from, err
	}
	from.Types = slices.DeleteFunc(from.Types, func(t models.ProfileType) bool { return !t.Makes })
	from.Connections, err = choicesOf(v, s.Clusters.Connections)
	return from, err
}

func (s *Console) adoptPage(v *visit) (layout.Page, error) {
	from, err := s.sources(v)
	return layout.Page{Title: "Adopt a machine", Body: nodes.Adopt(ui.Form{ID: ui.EditorID}, from)}, err
}

func (s *Console) previewAdoption(v *visit) error {
	f := v.form(ui.EditorID)
	if strings.TrimSpace(f.Values.Get("identity")) == "" {
		return v.render(http.StatusOK, nodes.AdoptionPreview(nil, nil))
	}
	var in spec.Adoption
	var preview models.AdoptionPreview
	err := spec.DecodeForm(f.Values, &in)
	if err == nil {
		preview, err = s.Clusters.PreviewAdoption(v.ctx, v.actor, in)
	}
	if err := tried(&f, err); err != nil {
		return err
	}
	return v.render(http.StatusOK, nodes.AdoptionPreview(&preview, f.Errors))
}

func (s *Console) adopt(v *visit) error {
	f := v.form(ui.EditorID)
	var in spec.Adoption
	var node models.NodeDetail
	refusal := spec.DecodeForm(f.Values, &in)
	if refusal == nil {
		node, refusal = s.Clusters.Adopt(v.ctx, v.actor, in)
	}
	if refusal == nil {
		return v.goTo(ui.NodeURL(node.ID), "Adopted "+node.Name+".")
	}
	from, err := s.sources(v)
	if err != nil {
		return err
	}
	return v.refuse(f, blamed(refusal), func(f ui.Form) templ.Component { return nodes.AdoptForm(f, from) })
}
