package console

import (
	"cmp"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/alerts"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/settings"
)

func (s *Console) mountAlerts(r router) {
	const path = settings.AlertsPath
	r.page(path, spec.PermitAdmin, s.alertsPage)
	r.still(path+"/new", spec.PermitAdmin, newReceiver)
	r.still(path+"/:id/edit", spec.PermitAdmin, s.editReceiver)
	r.post(path, spec.PermitAdmin, s.saveReceiver)
	r.post(path+"/:id/test", spec.PermitAdmin, s.testReceiver)
	r.delete(path+"/:id", spec.PermitAdmin, s.deleteReceiver)
	r.post(path+"/deliveries/:id/retry", spec.PermitAdmin, s.retryDelivery)
}

func (s *Console) alertsPage(v *visit) (layout.Page, error) {
	receivers, err := s.Alerts.Receivers(v.ctx, v.actor, query.List{Limit: alerts.MaxReceivers})
	if err != nil {
		return layout.Page{}, err
	}
	deliveries, err := listed(v, s.Alerts.Deliveries)
	return layout.Page{Title: "Alerts", Body: settings.Alerts(v.url, receivers.Items, deliveries)}, err
}

func receiverEditor(title string, fields url.Values) layout.Page {
	return layout.Page{Title: title, Body: settings.EditReceiver(title, ui.Form{ID: ui.EditorID, Values: fields})}
}

func newReceiver(*visit) (layout.Page, error) {
	return receiverEditor("New receiver", url.Values{"type": {string(spec.ByWebhook)}, "kinds": spec.AlertDrift.Choices()}), nil
}

func (s *Console) editReceiver(v *visit) (layout.Page, error) {
	r, err := s.Alerts.Receiver(v.ctx, v.actor, v.ref)
	in := r.Spec
	fields := url.Values{
		"ref": {r.ID.String()}, "base": {strconv.Itoa(r.Version)}, "name": {r.Name}, "description": {in.Description}, "type": {string(in.Type)},
		"disabled": {strconv.FormatBool(in.Disabled)}, "tags": {strings.Join(in.Tags, ", ")}, "wait": {in.Wait.String()}, "url": {in.URL}, "ca": {in.CA},
		"smtp": {in.SMTP}, "security": {string(in.Security)}, "user": {in.User}, "from": {in.From}, "to": {strings.Join(in.To, ", ")},
		settings.SecretField(in.Type): {in.Secret},
	}
	for _, kind := range in.Kinds {
		fields.Add("kinds", string(kind))
	}
	return receiverEditor("Edit "+r.Name, fields), err
}

func (s *Console) saveReceiver(v *visit) error {
	f := v.form(ui.EditorID)
	typed := maps.Clone(f.Values)
	// The fields of the other types are hidden, and may hold anything.
	typ := spec.ReceiverType(typed.Get("type"))
	unused := []string{"smtp", "security", "user", "from", "to"}
	if typ == spec.ByEmail {
		unused = []string{"url"}
	}
	for _, name := range unused {
		typed.Del(name)
	}
	var edit models.Edit[spec.Receiver]
	var changes []models.Change
	err := spec.DecodeForm(typed, &edit.Spec)
	if edit.Spec.Secret = typed.Get(settings.SecretField(typ)); len(edit.Spec.Kinds) == 0 {
		err = cmp.Or(err, spec.Invalid("kinds", "choose at least one"))
	}
	if err == nil {
		changes, err = saveDefinition(s.DB, v, f, false, edit, s.Alerts.SaveReceiver)
	}
	if err != nil {
		return v.refuse(f, blamed(err), settings.ReceiverForm)
	}
	return v.goTo(settings.AlertsPath, "Saved "+changes[0].Name+".")
}

func (s *Console) testReceiver(v *visit) error {
	d, err := s.Alerts.Test(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	} else if d.State != models.DeliveryDelivered {
		return models.Refuse(models.Conflict, "the test did not reach %s: %s", d.Receiver, d.Result)
	}
	return v.done("The test reached " + d.Receiver + ".")
}

func (s *Console) deleteReceiver(v *visit) error {
	if err := s.Alerts.DeleteReceiver(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Deleted the receiver.")
}

func (s *Console) retryDelivery(v *visit) error {
	d, err := s.Alerts.Retry(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.done("Sending it to " + d.Receiver + " again.")
}
