package console

import (
	"errors"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/supervisors"
)

// queueRows is how many supervisors the queue for approval shows.
const queueRows = 20

// supervising is what the routes of supervisors and instances name: either operate or managed will do.
const supervising spec.Permission = "operate or managed"

func (s *Console) mountSupervisors(r router) {
	r.page("/supervisors", spec.PermitRead, s.supervisorList)
	r.page("/supervisors/:id", spec.PermitRead, s.supervisor)
	r.still("/supervisors/:id/edit", supervising, s.editSupervisor)
	r.post("/supervisors/:id", supervising, s.saveSupervisor)
	r.question("/supervisors/:id/register", supervising, s.askToRegister, s.register)
	r.question("/supervisors/:id/deregister", supervising, s.askToDeregister, s.deregister)
	r.post("/supervisors/:id/enable", supervising, s.enableSupervisor)
	r.post("/supervisors/:id/disable", supervising, s.disableSupervisor)
}

func (s *Console) supervisorList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Supervisors.Supervisors, only("approved", "true"))
	queue := newest("created_at", queueRows).Where("approved", "false")
	waiting, queueErr := s.Supervisors.Supervisors(v.ctx, v.actor, queue)
	// The queue is above the search box, so it changes with that only if it is too long to show.
	if text := v.url.Query().Get("q"); text != "" && waiting.Next != "" {
		waiting, queueErr = s.Supervisors.Supervisors(v.ctx, v.actor, queue.Where("q", text))
	}
	return layout.Page{Title: "Supervisors", Body: supervisors.List(v.url, waiting, page, s.Auth.URL())}, errors.Join(err, queueErr)
}

func (s *Console) instancesOf(v *visit, field, id string) (models.Page[models.Instance], error) {
	order := []query.Order{{Field: "plugin"}, {Field: "supervisor"}, {Field: "created_at"}}
	return s.Supervisors.Instances(v.ctx, v.actor, query.List{Limit: query.MaxLimit, Sort: order}.Where(field, id))
}

func (s *Console) hosting(v *visit, ref string) (h supervisors.Hosting, err error) {
	if h.Supervisor, err = s.Supervisors.Supervisor(v.ctx, v.actor, ref); err == nil {
		h.Running, err = s.instancesOf(v, "supervisor", h.ID.String())
	}
	return h, err
}

// nodeHosting returns the supervisor that the page's node is, or nil.
func (s *Console) nodeHosting(v *visit) (*supervisors.Hosting, error) {
	found, err := s.Supervisors.Supervisors(v.ctx, v.actor, query.List{Limit: 1}.Where("node", v.ref))
	if err != nil || len(found.Items) == 0 {
		return nil, err
	}
	running, err := s.instancesOf(v, "supervisor", found.Items[0].ID.String())
	return &supervisors.Hosting{Supervisor: found.Items[0], Running: running}, err
}

func (s *Console) supervisor(v *visit) (layout.Page, error) {
	h, err := s.hosting(v, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	// A page that was opened by name must outlive a renaming.
	v.ref = h.ID.String()
	return layout.Page{Title: h.Name, Body: supervisors.Show(h)}, nil
}

func placeFields(sup models.Supervisor) url.Values {
	return url.Values{"labels": {ui.LabelsText(sup.Labels)}, "priority": {strconv.Itoa(sup.Priority)}}
}

// readSupervisor adds a form's fields to an update. A blank priority is 0, and blank labels are none.
func readSupervisor(typed url.Values, update spec.SupervisorUpdate) (spec.SupervisorUpdate, error) {
	var errs spec.Errors
	labels, err := ui.ReadLabels(typed.Get("labels"))
	errs.Nest("labels", err)
	update.Labels, update.Priority = &labels, new(0)
	errs.Nest("", spec.DecodeForm(without(typed, "labels"), &update))
	return update, errs.Err()
}

func (s *Console) editSupervisor(v *visit) (layout.Page, error) {
	if !v.actor.Supervises() {
		return layout.Page{}, v.actor.Need(spec.PermitOperate)
	}
	sup, err := s.Supervisors.Supervisor(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	tags, err := yamlText(sup.Tags)
	f := ui.Form{ID: ui.EditorID, Values: placeFields(sup)}
	for name, value := range map[string]string{"base": strconv.Itoa(sup.Version), "name": sup.Name, "tags": tags, "is_public": strconv.FormatBool(sup.IsPublic)} {
		f.Values.Set(name, value)
	}
	return layout.Page{Title: "Edit " + sup.Name, Body: supervisors.Edit(sup, f)}, err
}

func (s *Console) saveSupervisor(v *visit) error {
	f := v.form(ui.EditorID)
	blank := spec.SupervisorUpdate{Name: new(""), Tags: &spec.Values{}}
	// Only those who may change it are shown the box.
	if v.actor.Can(spec.PermitManaged) {
		blank.IsPublic = new(false)
	}
	update, err := readSupervisor(f.Values, blank)
	var sup models.Supervisor
	if err == nil {
		sup, err = s.Supervisors.Update(v.ctx, v.actor, v.ref, update, baseOf(f))
	}
	if err != nil {
		return v.refuse(f, err, func(f ui.Form) templ.Component { return supervisors.EditForm(v.url.Path, f) })
	}
	return v.goTo(ui.SupervisorURL(sup.ID), "Saved "+sup.Name+".")
}

func (s *Console) askToRegister(v *visit, f ui.Form) (templ.Component, error) {
	sup, err := s.Supervisors.Supervisor(v.ctx, v.actor, v.ref)
	if !f.Values.Has("labels") {
		f.Values = placeFields(sup)
	}
	return supervisors.Register(sup, f), err
}

func (s *Console) register(v *visit, f ui.Form) error {
	update, err := readSupervisor(f.Values, spec.SupervisorUpdate{})
	if err != nil {
		return err
	}
	sup, err := s.Supervisors.Register(v.ctx, v.actor, v.ref, update)
	if err != nil {
		return err
	}
	return v.done("Registered " + sup.Name + ".")
}

func (s *Console) askToDeregister(v *visit, f ui.Form) (templ.Component, error) {
	h, err := s.hosting(v, v.ref)
	return supervisors.Deregister(h, f), err
}

func (s *Console) deregister(v *visit, f ui.Form) error {
	if err := s.Supervisors.Deregister(v.ctx, v.actor, v.ref, f.Values.Has("force")); err != nil {
		return err
	}
	return v.goTo("/supervisors", "Removed the supervisor.")
}

func (s *Console) enableSupervisor(v *visit) error {
	sup, err := s.Supervisors.Enable(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.done("Enabled " + sup.Name + ".")
}

func (s *Console) disableSupervisor(v *visit) error {
	sup, err := s.Supervisors.Disable(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.done("Disabled " + sup.Name + ".")
}
