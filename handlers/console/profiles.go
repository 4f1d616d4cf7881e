package console

import (
	"cmp"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/profiles"
)

func (s *Console) mountProfiles(r router) {
	r.page("/profiles", spec.PermitRead, s.profileList)
	r.page("/profiles/:id", spec.PermitRead, s.profile)
	r.still("/profiles/new", spec.PermitAuthor, s.newProfile)
	r.still("/profiles/:id/edit", spec.PermitAuthor, s.editProfile)
	r.delete("/profiles/:id", spec.PermitAuthor, s.deleteProfile)
	r.editor(editor{path: "/profiles", try: s.tryProfile, draw: func(v *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		e, err := s.postedProfile(v, f)
		return profiles.Form(f, e, p), err
	}})
}

func (s *Console) profileList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Clusters.Profiles)
	types, typesErr := s.Clusters.ProfileTypes(v.ctx, v.actor)
	return layout.Page{Title: "Profiles", Body: profiles.List(v.url, page, types)}, cmp.Or(err, typesErr)
}

func (s *Console) profile(v *visit) (layout.Page, error) {
	p, err := s.Clusters.Profile(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	v.ref = p.ID.String()
	typ, err := s.storedType(v, p.Spec.Type)
	return layout.Page{Title: p.Name, Body: profiles.Show(p, typ)}, err
}

// storedType returns the zero value for a type that this server does not offer, so that what has it can still be seen.
func (s *Console) storedType(v *visit, name string) (models.ProfileType, error) {
	typ, err := s.Clusters.ProfileType(v.ctx, v.actor, name)
	if models.Refused(err, models.NotFound) {
		return typ, nil
	}
	return typ, err
}

func (s *Console) newProfile(v *visit) (layout.Page, error) {
	params := v.url.Query()
	switch {
	case params.Get("from") != "":
		p, err := s.Clusters.Profile(v.ctx, v.actor, params.Get("from"))
		if err != nil {
			return layout.Page{}, err
		}
		return s.profilePage(v, "New profile", p, url.Values{"from": {p.ID.String()}, "name": {p.Name + "-copy"}})
	case params.Get("type") != "":
		return s.profilePage(v, "New profile", models.Profile{Spec: spec.Profile{Type: params.Get("type")}}, url.Values{})
	}
	types, err := s.Clusters.ProfileTypes(v.ctx, v.actor)
	return layout.Page{Title: "New profile", Body: profiles.ChooseType(types)}, err
}

func (s *Console) editProfile(v *visit) (layout.Page, error) {
	p, err := s.Clusters.Profile(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	return s.profilePage(v, "Edit "+p.Name, p, url.Values{"ref": {p.ID.String()}, "base": {strconv.Itoa(p.Version)}, "name": {p.Name}})
}

func (s *Console) profilePage(v *visit, title string, p models.Profile, fields url.Values) (layout.Page, error) {
	e, err := s.profileEditor(v, p.Spec.Type, p)
	if err != nil {
		return layout.Page{}, err
	}
	metadata, err := yamlText(p.Spec.Metadata)
	fields.Set("type", e.Type.Name)
	fields.Set("description", p.Spec.Description)
	fields.Set("connection", p.Spec.Connection)
	fields.Set("metadata", metadata)
	for name, value := range p.Spec.Properties {
		fields.Set(profiles.PropertyPrefix+name, propertyText(value))
	}
	return layout.Page{Title: title, Body: profiles.Edit(ui.Form{ID: ui.EditorID, Values: fields}, e)}, err
}

func (s *Console) profileEditor(v *visit, typeName string, stored models.Profile) (e profiles.Editor, err error) {
	e.Stored = stored
	if e.Type, err = s.Clusters.ProfileType(v.ctx, v.actor, typeName); err == nil && e.Type.Connection != "" {
		e.Connections, err = choicesOf(v, s.Clusters.Connections, only("kind", string(e.Type.Connection)))
	}
	return e, err
}

// postedProfile returns what a posted form was made from. It gives the form back the fields that were disabled, and so not sent.
func (s *Console) postedProfile(v *visit, f ui.Form) (profiles.Editor, error) {
	var stored models.Profile
	if ref := cmp.Or(f.Values.Get("ref"), f.Values.Get("from")); ref != "" {
		var err error
		// Saving refuses the edit, or the copy, of one that has been deleted.
		if stored, err = s.Clusters.Profile(v.ctx, v.actor, ref); err != nil && !models.Refused(err, models.NotFound) {
			return profiles.Editor{}, err
		}
	}
	unsent := map[string]string{"connection": stored.Spec.Connection}
	for name, value := range stored.Spec.Properties {
		unsent[profiles.PropertyPrefix+name] = propertyText(value)
	}
	for field, text := range unsent {
		if !f.Values.Has(field) {
			f.Values.Set(field, text)
		}
	}
	return s.profileEditor(v, f.Values.Get("type"), stored)
}

func (s *Console) tryProfile(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	e, err := s.postedProfile(v, f)
	if err != nil {
		return nil, err
	}
	var edit models.Edit[spec.Profile]
	var errs spec.Errors
	errs.Nest("", spec.DecodeForm(without(f.Values, profiles.PropertyPrefix), &edit.Spec))
	edit.Spec.Properties, err = readProperties(f.Values, profiles.PropertyPrefix, e.Type.Properties, e.Stored.Spec.Properties)
	if errs.Nest("", err); len(errs) > 0 {
		return nil, errs
	}
	save := s.Clusters.SaveProfile
	if from := f.Values.Get("from"); from != "" {
		save = s.Clusters.SaveCopyOf(from)
	}
	changes, err := saveDefinition(s.DB, v, f, dryRun, edit, save)
	return changes, blamed(err)
}

func (s *Console) deleteProfile(v *visit) error {
	if err := s.Clusters.DeleteProfile(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/profiles", "Deleted the profile.")
}
