package console

import (
	"net/http"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	"drover/views/actions"
	"drover/views/layout"
)

// recentActions is how many a node's or a cluster's page lists.
const recentActions = 5

func (s *Console) mountActions(r router) {
	r.page("/actions", spec.PermitRead, s.actionList)
	r.page("/actions/:id", spec.PermitRead, s.action)
	r.post("/actions/:id/cancel", spec.PermitOperate, s.cancelAction)
	r.post(actions.FollowPath, spec.PermitRead, s.followActions)
}

func (s *Console) actionList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Clusters.Actions)
	return layout.Page{Title: "Actions", Body: actions.List(v.url, page)}, err
}

func (s *Console) action(v *visit) (layout.Page, error) {
	a, err := s.Clusters.Action(v.ctx, v.actor, v.ref)
	return layout.Page{Title: actions.Title(a.Action) + " · " + a.Target, Body: actions.Show(a)}, err
}

func (s *Console) cancelAction(v *visit) error {
	if _, err := s.Clusters.Cancel(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Asked it to stop.")
}

func (s *Console) followActions(v *visit) error {
	list := query.List{Limit: query.MaxLimit, Sort: []query.Order{{Field: "created_at"}}}
	page, err := s.Clusters.Actions(v.ctx, v.actor, list.Where("id", spec.SplitList(v.form("").Values.Get("actions"))...))
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, actions.Followed(page.Items))
}

func (s *Console) latestActions(v *visit, limit int, fixed ...query.Filter) ([]models.Action, error) {
	page, err := s.Clusters.Actions(v.ctx, v.actor, query.List{Limit: limit, Filter: query.Filter{All: fixed}})
	return page.Items, err
}

// started ends a request with a notice of its action. The page's socket brings the progress.
func (v *visit) started(a models.Action, err error) error {
	if err != nil {
		return err
	}
	if a.Status.Final() {
		return v.done(actions.Title(a) + ": " + a.StatusReason + ".")
	}
	return v.done("Started on " + a.Target + ": " + actions.Title(a) + ".")
}
