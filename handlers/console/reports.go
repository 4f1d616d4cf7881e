package console

import (
	"drover/models/spec"
	"drover/views/layout"
	"drover/views/reports"
)

func (s *Console) mountReports(r router) {
	r.page("/reports", spec.PermitRead, s.reportList)
	r.still("/reports/:id", spec.PermitRead, s.report)
}

func (s *Console) reportList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.States.Reports)
	return layout.Page{Title: "Reports", Body: reports.List(v.url, page)}, err
}

func (s *Console) report(v *visit) (layout.Page, error) {
	report, err := s.States.Report(v.ctx, v.actor, v.ref)
	return layout.Page{Title: reports.Title(report), Body: reports.Show(report)}, err
}
