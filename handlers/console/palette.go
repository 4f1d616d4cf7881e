package console

import (
	"net/http"

	"drover/models"
	"drover/services/search"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/settings"
)

// palette answers what is typed after Ctrl-K with the pages, commands and objects that fit.
func (s *Console) palette(v *visit) (err error) {
	text := v.url.Query().Get("q")
	var hits []models.Hit
	// A longer text can still be a filter of nodes.
	if len(text) <= search.MaxLength {
		if hits, err = search.Find(v.ctx, s.DB, v.actor, text); err != nil {
			return err
		}
	}
	return v.render(http.StatusOK, layout.Offers(text, settings.Tabs(ui.WithActor(v.ctx, v.actor)), hits))
}
