package console

import (
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"drover/models"
	"drover/models/spec"
	"drover/services/fleetfile"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/settings"
)

func (s *Console) mountSettings(r router) {
	s.mountTokens(r)
	s.mountConnections(r)
	s.mountAlerts(r)
	s.mountBackup(r)
	s.mountRotation(r)
	s.mountReference(r)

	r.page("/settings/domains", spec.PermitSystem, s.domains)
	r.post("/settings/domains", spec.PermitSystem, s.createDomain)
	r.post("/settings/domains/:id/enter", spec.PermitRead, s.enterDomain)
	r.delete("/settings/domains/:id", spec.PermitSystem, s.deleteDomain)

	r.page("/settings/freeze", spec.PermitRead, s.freezePage)
	r.post("/settings/freeze", spec.PermitSystem, s.freeze)
	r.post("/settings/resume", spec.PermitSystem, s.resume)

	r.still(settings.FleetPath, spec.PermitRead, fleetPage)
	r.get(settings.FleetPath+"/export", spec.PermitRead, s.exportFleet)
	r.checkedEditor(editor{path: settings.FleetPath, saved: fleetApplied, draw: func(_ *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		return settings.FleetForm(f, p), nil
	}}, s.prepareFleet)
}

func (s *Console) domains(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Auth.Domains)
	return layout.Page{Title: "Domains", Body: settings.Domains(v.url, page)}, err
}

func (s *Console) createDomain(v *visit) error {
	f := v.form(settings.DomainFormID)
	domain, err := s.Auth.CreateDomain(v.ctx, v.actor, spec.Domain{Name: f.Values.Get("name")})
	if err != nil {
		return v.refuse(f, err, settings.DomainForm)
	}
	return v.done("Made domain " + domain.Name + ".")
}

func (s *Console) enterDomain(v *visit) error {
	domain, err := s.Auth.Domain(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	s.setCookie(v, domainCookie, domain.ID.String())
	return v.goTo("/", "You are now in domain "+domain.Name+".")
}

func (s *Console) deleteDomain(v *visit) error {
	if err := s.Auth.DeleteDomain(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Deleted the domain.")
}

func (s *Console) freezePage(v *visit) (layout.Page, error) {
	freeze, err := s.Gateway.Frozen(v.ctx, v.actor)
	return layout.Page{Title: "Freeze", Body: settings.Freeze(freeze)}, err
}

func (s *Console) freeze(v *visit) error {
	if _, err := s.Gateway.Freeze(v.ctx, v.actor, v.form(settings.FreezeFormID).Values.Get("reason")); err != nil {
		return err
	}
	return v.done("Drover is frozen.")
}

func (s *Console) resume(v *visit) error {
	if _, err := s.Backup.Resume(v.ctx, v.actor, ""); err != nil {
		return err
	}
	return v.done("Drover has resumed.")
}

func fleetPage(*visit) (layout.Page, error) {
	return layout.Page{Title: "Fleet file", Body: settings.Fleet(ui.Form{ID: ui.EditorID})}, nil
}

func (s *Console) exportFleet(v *visit) error {
	text, err := s.Fleet.Export(v.ctx, v.actor)
	if err != nil {
		return err
	}
	v.echo.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="fleet.yaml"`)
	v.echo.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return v.echo.Blob(http.StatusOK, "application/yaml", text)
}

func (s *Console) prepareFleet(v *visit, f ui.Form) (saving, error) {
	return s.Fleet.Prepare(v.actor, fleetfile.Bundle{Files: []fleetfile.File{{Content: []byte(f.Values.Get("source"))}}})
}

func fleetApplied(v *visit, changes []models.Change) error {
	return v.goTo("/configurations", "Applied the fleet file: "+ui.Summary(changes)+".")
}
