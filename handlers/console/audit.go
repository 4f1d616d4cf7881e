package console

import (
	"drover/views/audit"
	"drover/views/layout"
)

func (s *Console) audit(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Events.List, only("audit", "true"))
	return layout.Page{Title: "Audit", Body: audit.Page(v.url, page)}, err
}
