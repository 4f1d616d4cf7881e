package console

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
	"drover/services/database"
	"drover/services/fleetfile"
	ui "drover/views/components"
)

// editor is a form that holds a ui.SavePanel: as the person types, it says what saving will do.
type editor struct {
	// path takes the form, and path/preview its dry runs.
	path string
	// try saves the form, or only works out what that would do.
	try func(v *visit, f ui.Form, dryRun bool) ([]models.Change, error)
	// draw shows a refused form again.
	draw func(*visit, ui.Form, ui.Preview) (templ.Component, error)
	// saved answers a save that worked. If it is nil, the definition's page under path opens.
	saved func(*visit, []models.Change) error
}

func (r router) editor(e editor) {
	r.post(e.path, spec.PermitAuthor, e.save)
	r.post(e.path+"/preview", spec.PermitAuthor, func(v *visit) error {
		preview, err := e.attempt(v, true)
		if err != nil {
			return err
		}
		return v.render(http.StatusOK, ui.PreviewBody(preview))
	})
}

func (e editor) attempt(v *visit, dryRun bool) (ui.Preview, error) {
	f := v.form(ui.EditorID)
	changes, err := e.try(v, f, dryRun)
	if err == nil {
		return ui.Preview{Changes: changes, Plan: clusters.PlanOf(models.Destroyed(changes))}, nil
	} else if destroys, ok := errors.AsType[unseen](err); ok {
		return ui.Preview{Faults: faultsOf(spec.Invalid("", "%s", err)), Refused: true, Plan: clusters.PlanOf(destroys)}, nil
	}
	return e.refusal(f, err, !dryRun)
}

// refusal returns what err finds wrong with a form, or err itself if the form is not to blame.
func (e editor) refusal(f ui.Form, err error, pressed bool) (ui.Preview, error) {
	preview := ui.Preview{Faults: faultsOf(err), Refused: pressed}
	if preview.Faults == nil {
		return preview, err
	}
	if models.Refused(err, models.Stale) {
		preview.Newer = e.path + "/" + f.Values.Get("ref") + "/edit"
	}
	return preview, nil
}

func (e editor) save(v *visit) error {
	outcome, err := e.attempt(v, false)
	switch {
	case err != nil:
		return err
	case outcome.Refused:
		return e.redraw(v, outcome)
	case e.saved != nil:
		return e.saved(v, outcome.Changes)
	}
	change := outcome.Changes[0]
	notice := "Saved " + change.Name + "."
	if change.Reaches.Total > 0 {
		notice += " It reaches " + ui.Count(change.Reaches.Total, "node") + "."
	}
	return v.goTo(e.path+"/"+change.ID.String(), notice)
}

func (e editor) redraw(v *visit, outcome ui.Preview) error {
	f := v.form(ui.EditorID)
	f.Errors = outcome.Faults
	form, err := e.draw(v, f, outcome)
	if err != nil {
		return err
	}
	return v.render(http.StatusUnprocessableEntity, form)
}

// saving is the part of a save that runs in its transaction.
type saving = func(*database.Tx) ([]models.Change, error)

// savingOf saves a spec under the form's name, unless someone has saved since the form's base.
func savingOf[S any](v *visit, f ui.Form, edit models.Edit[S], save database.Saver[S]) saving {
	edit.Name, edit.Base = f.Values.Get("name"), baseOf(f)
	return func(tx *database.Tx) ([]models.Change, error) {
		change, err := fleetfile.Warned(save)(tx, v.actor, edit)
		return []models.Change{change}, err
	}
}

// saveDefinition runs savingOf in a transaction of its own.
func saveDefinition[S any](db *database.DB, v *visit, f ui.Form, dryRun bool, edit models.Edit[S], save database.Saver[S]) ([]models.Change, error) {
	return tryAsShown(db, v, f, dryRun, savingOf(v, f, edit, save))
}

// unseen stops a save that destroys other machines than the form's preview had shown.
type unseen []models.NodeRef

func (u unseen) Error() string {
	const few = 10
	var names []string
	for _, n := range u[:min(len(u), few)] {
		names = append(names, n.Name)
	}
	if len(u) > few {
		names = append(names, ui.Number(len(u)-few)+" more")
	}
	return "nothing was saved, because this destroys " + strings.Join(names, ", ") + ", which the preview had not shown; save again to go ahead"
}

func tryAsShown(db *database.DB, v *visit, f ui.Form, dryRun bool, save saving) ([]models.Change, error) {
	return database.Try(v.ctx, db, dryRun, func(tx *database.Tx) ([]models.Change, error) {
		changes, err := save(tx)
		if destroys := models.Destroyed(changes); err == nil && !dryRun && len(destroys) > 0 && f.Values.Get("plan") != clusters.PlanOf(destroys) {
			return nil, unseen(destroys)
		}
		return changes, err
	})
}

// paced returns a form's choice of pace, and its fields without those of batches if they are hidden, and so may hold anything.
func paced(typed url.Values) (url.Values, spec.Rollout) {
	if typed.Get(ui.PaceField) != ui.AtOnce {
		return typed, spec.Rollout{}
	}
	return without(typed, "rollout."), spec.Rollout{None: true}
}

// without returns a form's fields but for those whose names start with prefix.
func without(typed url.Values, prefix string) url.Values {
	typed = maps.Clone(typed)
	maps.DeleteFunc(typed, func(name string, _ []string) bool { return strings.HasPrefix(name, prefix) })
	return typed
}

// baseOf returns the version that a form was opened on. Without one it is zero, which overwrites nothing.
func baseOf(f ui.Form) *int {
	base, _ := strconv.Atoi(f.Values.Get("base"))
	return &base
}
