package console

import (
	"drover/views/layout"
	"drover/views/logs"
)

func (s *Console) logs(v *visit) (layout.Page, error) {
	list, err := v.list()
	if err != nil {
		return layout.Page{}, err
	}
	log, err := s.log(v, list, logs.Style{Stamped: true})
	return layout.Page{Title: "Logs", Body: logs.Page(log)}, err
}
