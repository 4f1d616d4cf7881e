package console

import (
	"cmp"
	"maps"
	"net/url"
	"strconv"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/settings"
)

func (s *Console) mountConnections(r router) {
	const path = settings.ConnectionsPath
	r.page(path, spec.PermitAdmin, s.connectionList)
	r.still(path+"/new", spec.PermitAdmin, newConnection)
	r.still(path+"/:id/edit", spec.PermitAdmin, s.editConnection)
	r.post(path, spec.PermitAdmin, s.saveConnection)
	r.delete(path+"/:id", spec.PermitAdmin, s.deleteConnection)
}

func (s *Console) connectionList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Clusters.Connections)
	return layout.Page{Title: "Connections", Body: settings.Connections(v.url, page)}, err
}

func connectionEditor(title string, fields url.Values) layout.Page {
	return layout.Page{Title: title, Body: settings.EditConnection(title, ui.Form{ID: ui.EditorID, Values: fields})}
}

func newConnection(v *visit) (layout.Page, error) {
	return connectionEditor("New connection", url.Values{"kind": {cmp.Or(v.url.Query().Get("kind"), string(spec.ConnectDocker))}}), nil
}

func (s *Console) editConnection(v *visit) (layout.Page, error) {
	c, err := s.Clusters.Connection(v.ctx, v.actor, v.ref)
	in := c.Spec
	return connectionEditor("Edit "+c.Name, url.Values{
		"ref": {c.ID.String()}, "base": {strconv.Itoa(c.Version)}, "name": {c.Name}, "description": {in.Description},
		"kind": {string(in.Kind)}, "endpoint": {in.Endpoint}, "ca": {in.CA}, "server_url": {in.ServerURL},
		"user": {in.User}, "project": {in.Project}, "domain": {in.Domain}, "application_credential": {in.ApplicationCredential}, "region": {in.Region},
	}), err
}

func (s *Console) saveConnection(v *visit) error {
	f := v.form(ui.EditorID)
	typed := maps.Clone(f.Values)
	if spec.ConnectionKind(typed.Get("kind")) != spec.ConnectOpenStack {
		// They are hidden, and may hold anything.
		for _, field := range settings.CloudFields {
			typed.Del(field.Name)
		}
	}
	var edit models.Edit[spec.Connection]
	var changes []models.Change
	err := spec.DecodeForm(typed, &edit.Spec)
	if err == nil {
		edit.Spec.Secret = spec.SecretText(lineEnds.Replace(typed.Get("secret")))
		changes, err = saveDefinition(s.DB, v, f, false, edit, s.Clusters.SaveConnection)
	}
	if err != nil {
		return v.refuse(f, blamed(err), settings.ConnectionForm)
	}
	return v.goTo(settings.ConnectionsPath, "Saved "+changes[0].Name+".")
}

func (s *Console) deleteConnection(v *visit) error {
	if err := s.Clusters.DeleteConnection(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Deleted the connection.")
}
