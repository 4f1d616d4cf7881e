package console

import (
	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/nodes"
	"drover/views/settings"
)

func (s *Console) mountRotation(r router) {
	r.page(settings.AuthorityPath, spec.PermitSystem, s.authorityPage)
	r.post(settings.AuthorityPath+"/begin", spec.PermitSystem, s.beginAuthority)
	r.post(settings.AuthorityPath+"/abort", spec.PermitSystem, s.abortAuthority)
	r.question(settings.AuthorityPath+"/finish", spec.PermitSystem, s.askToFinishAuthority, s.finishAuthority)

	r.question(nodes.BulkPath+"/rotate", spec.PermitAdmin, s.askToRotateNodes, s.rotateNodes)
	r.question("/nodes/:id/rotate", spec.PermitAdmin, s.aboutCredential(nodes.Rotate), s.rotateNode)
	r.question("/nodes/:id/revoke", spec.PermitAdmin, s.aboutCredential(nodes.Revoke), s.revokeNode)
}

func (s *Console) authorityPage(v *visit) (layout.Page, error) {
	a, err := s.Rotation.Authority(v.ctx, v.actor)
	return layout.Page{Title: "Certificate authority", Body: settings.Authority(a)}, err
}

func (s *Console) beginAuthority(v *visit) error {
	if _, err := s.Rotation.Begin(v.ctx, v.actor); err != nil {
		return err
	}
	return v.done("Agents are being told of the next authority.")
}

func (s *Console) abortAuthority(v *visit) error {
	if _, err := s.Rotation.Abort(v.ctx, v.actor); err != nil {
		return err
	}
	return v.done("The present authority stays.")
}

func (s *Console) askToFinishAuthority(v *visit, f ui.Form) (templ.Component, error) {
	a, err := s.Rotation.Authority(v.ctx, v.actor)
	if err != nil {
		return nil, err
	} else if a.Rotation == nil {
		return nil, models.Refuse(models.Conflict, "the authority is not being rotated")
	}
	return settings.FinishAuthority(f, *a.Rotation), nil
}

func (s *Console) finishAuthority(v *visit, f ui.Form) error {
	if _, err := s.Rotation.Finish(v.ctx, v.actor, spec.AuthoritySwitch{Force: f.Values.Has("force")}); err != nil {
		return err
	}
	return v.done("Switched to the next authority. Make a backup now.")
}

func (s *Console) askToRotateNodes(v *visit, f ui.Form) (templ.Component, error) {
	all, err := s.selected(v, f)
	return nodes.RotateAll(f, all), err
}

func (s *Console) rotateNodes(v *visit, f ui.Form) error {
	return s.rotate(v, spec.CredentialRotation{Targets: selectionOf(f)})
}

func (s *Console) aboutCredential(dialog func(ui.Form, models.NodeDetail) templ.Component) func(*visit, ui.Form) (templ.Component, error) {
	return func(v *visit, f ui.Form) (templ.Component, error) {
		node, err := s.Nodes.Get(v.ctx, v.actor, v.ref)
		return dialog(f, node), err
	}
}

func (s *Console) rotateNode(v *visit, f ui.Form) error {
	return s.rotate(v, spec.CredentialRotation{Targets: spec.Selection{Nodes: []string{v.ref}}, Settle: f.Values.Has("settle")})
}

func (s *Console) rotate(v *visit, in spec.CredentialRotation) error {
	asked, err := s.Rotation.RotateCredentials(v.ctx, v.actor, in)
	if err != nil {
		return err
	}
	return v.done(asked.Summary())
}

func (s *Console) revokeNode(v *visit, _ ui.Form) error {
	token, err := s.Rotation.Revoke(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.review(nodes.Rejoin(token))
}
