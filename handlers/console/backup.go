package console

import (
	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/settings"
)

func (s *Console) mountBackup(r router) {
	r.page(settings.BackupPath, spec.PermitRead, s.backupPage)
	r.question(settings.BackupPath+"/resume", spec.PermitSystem, s.askToEndRestore, s.resumeReviewed)
	r.post(settings.StrangersPath+"/admit", spec.PermitSystem, s.admitStrangers)
	r.post(settings.StrangersPath+"/:id/admit", spec.PermitSystem, s.admitStranger)
	r.delete(settings.StrangersPath+"/:id", spec.PermitSystem, s.dismissStranger)
}

func (s *Console) backupPage(v *visit) (layout.Page, error) {
	var r settings.Restored
	var err error
	if r.Safety, err = s.Backup.Safety(v.ctx, v.actor); err == nil && r.Restore != nil && v.actor.Can(spec.PermitSystem) {
		err = together(
			func() (err error) { r.Review, err = s.Backup.Review(v.ctx, v.actor); return err },
			func() (err error) { r.Findings, err = listed(v, s.Backup.Findings); return err },
			func() (err error) {
				r.Waiting, err = s.Backup.Strangers(v.ctx, v.actor, query.List{Limit: pageSize})
				return err
			})
	}
	return layout.Page{Title: "Backup", Body: settings.Backup(v.url, r)}, err
}

func (s *Console) askToEndRestore(v *visit, f ui.Form) (templ.Component, error) {
	review, err := s.Backup.Review(v.ctx, v.actor)
	if err != nil {
		return nil, err
	}
	changes, err := s.Backup.Findings(v.ctx, v.actor, query.List{Limit: settings.ChangesAsked}.Where("kind", string(models.FindingChange)))
	return settings.AskToResume(f, review, changes), err
}

func (s *Console) resumeReviewed(v *visit, f ui.Form) error {
	if _, err := s.Backup.Resume(v.ctx, v.actor, f.Values.Get(ui.DigestField)); models.Refused(err, models.Stale) {
		return spec.Invalid("", "%s", err)
	} else if err != nil {
		return err
	}
	return v.done("Drover has resumed.")
}

func (s *Console) admitStranger(v *visit) error {
	stranger, err := s.Backup.Admit(v.ctx, v.actor, v.ref, v.url.Query().Has(models.Unreviewed))
	if err != nil {
		return err
	}
	return v.done("Admitted " + stranger.Name + ".")
}

// admitStrangers admits those that the page showed.
func (s *Console) admitStrangers(v *visit) error {
	ids := v.form("").Values["selected"]
	for _, id := range ids {
		if _, err := s.Backup.Admit(v.ctx, v.actor, id, v.url.Query().Has(models.Unreviewed)); err != nil {
			return err
		}
	}
	return v.done("Admitted " + models.Count(len(ids), "stranger") + ".")
}

func (s *Console) dismissStranger(v *visit) error {
	if err := s.Backup.Dismiss(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Dismissed the stranger.")
}
