package console

import (
	"context"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
)

// question adds a dialog. A post to path/preview draws it with ask, and one to path carries it out with act.
// If that is refused, the dialog is drawn again, with what was chosen and why it will not do.
func (r router) question(path string, needs spec.Permission, ask func(*visit, ui.Form) (templ.Component, error), act func(*visit, ui.Form) error) {
	draw := func(v *visit, f ui.Form) error {
		// A dialog shows the nodes that match now, and carries their digest.
		f.Values.Del(ui.DigestField)
		dialog, err := ask(v, f)
		if err != nil {
			return err
		}
		return v.review(dialog)
	}
	r.post(path+"/preview", needs, func(v *visit) error { return draw(v, v.form(ui.ReviewID)) })
	r.post(path, needs, func(v *visit) error {
		f := v.form(ui.ReviewID)
		err := act(v, f)
		if f.Errors = faultsOf(blamed(err)); f.Errors == nil {
			return err
		}
		return draw(v, f)
	})
}

// blamed makes a fault of the form out of a refusal that other choices, or a second try, may get past.
func blamed(err error) error {
	if models.Refused(err, models.Conflict) || models.Refused(err, models.Ambiguous) || models.Refused(err, models.Unavailable) {
		return spec.Invalid("", "%s", err)
	}
	return err
}

// tried puts the faults of a dialog's dry run in its form, in place of any from before. Another error is returned.
func tried(f *ui.Form, err error) error {
	faults := faultsOf(blamed(err))
	if faults == nil {
		return err
	}
	f.Errors = faults
	return nil
}

// chosen returns a field that the service would take for "as it is" if it were blank.
func chosen(f ui.Form, name string) (string, error) {
	if f.Values.Get(name) == "" {
		return "", spec.Invalid(name, "choose one")
	}
	return f.Values.Get(name), nil
}

// choicesOf reads as much of a list as a select can hold.
func choicesOf[T any](v *visit, read func(context.Context, models.Actor, query.List) (models.Page[T], error), fixed ...query.Filter) ([]T, error) {
	page, err := read(v.ctx, v.actor, query.List{Limit: query.MaxLimit, Filter: query.Filter{All: fixed}})
	return page.Items, err
}

// yamlText returns a mapping as a field shows it: blank if it is empty.
func yamlText(values spec.Values) (string, error) {
	if len(values) == 0 {
		return "", nil
	}
	text, err := spec.YAML(values)
	return string(text), err
}
