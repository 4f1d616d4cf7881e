package console

import (
	"cmp"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/query"
	"drover/views/layout"
	"drover/views/overview"
)

// The overview shows only the start of each list, and links to the rest.
const (
	overviewRows   = 5
	overviewEvents = 7
	overviewGroups = 12
)

func (s *Console) overview(v *visit) (layout.Page, error) {
	d := overview.Data{Now: time.Now()}
	var err error
	if d.Fleet, err = s.Nodes.Fleet(v.ctx, v.actor); err != nil {
		return layout.Page{}, err
	}
	// A supervisor that publishes itself needs no node. Each loader fills in fields of its own.
	loaders := []func(*visit, *overview.Data) error{s.loadPlugins, s.loadConflicts}
	if d.Fleet.Total() > 0 {
		loaders = append(loaders, s.loadWork, s.loadTroubled, s.loadMachines, s.loadStalled, s.loadGuards, s.loadMap)
	}
	reads := make([]func() error, len(loaders))
	for i, load := range loaders {
		reads[i] = func() error { return load(v, &d) }
	}
	err = together(reads...)
	return layout.Page{Title: "Overview", Body: overview.Page(d)}, err
}

func (s *Console) loadConflicts(v *visit, d *overview.Data) (err error) {
	d.Conflicts, err = s.Netboot.Conflicts(v.ctx, v.actor, query.List{Limit: overviewRows})
	return err
}

func (s *Console) loadPlugins(v *visit, d *overview.Data) (err error) {
	if d.Plugins, err = s.Supervisors.Plugins(v.ctx, v.actor, query.List{Limit: overviewRows}.Where("troubled", "true")); err != nil {
		return err
	}
	waiting := newest("created_at", overviewRows).Where("approved", "false").Where("state", string(models.SupervisorPending), string(models.SupervisorDisconnected))
	d.Supervisors, err = s.Supervisors.Supervisors(v.ctx, v.actor, waiting)
	return err
}

func (s *Console) loadMap(v *visit, d *overview.Data) (err error) {
	if d.Samples, err = s.States.History(v.ctx, v.actor, overview.History); err != nil {
		return err
	}
	// The last stored sample may be some seconds behind the counts beside it.
	d.Samples = append(d.Samples, models.Sample{Time: d.Now, Tally: d.Fleet.Tally})
	if d.Fleet.Total() > overview.MaxCells {
		d.Groups, err = s.Nodes.Groups(v.ctx, v.actor, overviewGroups)
	} else {
		d.Cells, err = s.Nodes.Cells(v.ctx, v.actor, overview.MaxCells)
	}
	return err
}

func (s *Console) loadMachines(v *visit, d *overview.Data) (err error) {
	worstFirst := query.List{Limit: overviewRows, Sort: []query.Order{{Field: "status"}, {Field: "name"}}}
	for _, list := range []query.List{
		worstFirst.Where("held", "true"),
		worstFirst.Where("held", "false").Where("status", string(models.ClusterError), string(models.ClusterWarning)),
	} {
		page, err := s.Clusters.Clusters(v.ctx, v.actor, list)
		if err != nil {
			return err
		}
		d.Clusters, d.MoreClusters = append(d.Clusters, page.Items...), d.MoreClusters || page.Next != ""
	}
	d.Sick, err = s.Nodes.List(v.ctx, v.actor, newest("updated_at", overviewRows).Where("status", string(models.NodeError)))
	return err
}

func (s *Console) loadStalled(v *visit, d *overview.Data) (err error) {
	if d.Models, err = s.Policies.Tally(v.ctx, v.actor); err != nil || d.Models.Failed+d.Models.Waiting == 0 {
		return err
	}
	failedFirst := query.List{Limit: overviewRows, Uncounted: true, Sort: []query.Order{{Field: "state"}, {Field: "updated_at"}}}
	d.Stalled, err = s.Policies.ActiveModels(v.ctx, v.actor, failedFirst.Where("state", string(models.ModelFailed), string(models.ModelWaiting)))
	return err
}

// troubles returns the first few assignments that have a trouble. It finds them by their nodes, which are indexed for that.
func (s *Console) troubles(v *visit, ofNodes query.List, trouble query.Filter) (page models.Page[models.Assignment], err error) {
	ofNodes.Limit, ofNodes.Uncounted = overviewRows, true
	found, err := s.Nodes.List(v.ctx, v.actor, ofNodes)
	if err != nil || len(found.Items) == 0 {
		return page, err
	}
	worstFirst := query.List{Limit: overviewRows, Uncounted: true, Filter: trouble, Sort: []query.Order{{Field: "status"}, {Field: "node"}}}
	page, err = s.States.Assignments(v.ctx, v.actor, worstFirst.Where("node", models.IDsOf(found.Items).Strings()...))
	page.Next = cmp.Or(page.Next, found.Next)
	return page, err
}

func (s *Console) loadTroubled(v *visit, d *overview.Data) (err error) {
	if bad := []string{string(protocol.Failed), string(protocol.NotCompliant)}; d.Fleet.Failed+d.Fleet.NotCompliant > 0 {
		d.Troubled, err = s.troubles(v, query.List{Sort: []query.Order{{Field: "compliance"}}}.Where("compliance", bad...), only("status", bad...))
	}
	if err == nil && d.Fleet.Offline > 0 {
		d.Offline, err = s.Nodes.LatelyOffline(v.ctx, v.actor, overviewRows)
	}
	return err
}

func (s *Console) loadWork(v *visit, d *overview.Data) (err error) {
	if d.Unsettled, err = s.States.Unsettled(v.ctx, v.actor); err != nil {
		return err
	}
	configurations, err := s.States.Configurations(v.ctx, v.actor, newest("updated_at", overviewRows))
	if d.Configurations = configurations.Items; err != nil || !v.actor.Can(spec.PermitLogs) {
		return err
	}
	events, err := s.Events.List(v.ctx, v.actor, query.List{Limit: overviewEvents, Uncounted: true})
	d.Events = events.Items
	return err
}

// newest asks for the last few rows by a time.
func newest(field string, limit int) query.List {
	return query.List{Limit: limit, Sort: []query.Order{{Field: field, Descending: true}}}
}
