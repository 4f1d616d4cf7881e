// Package policies sets new nodes up: the policy table binds each to a frozen
// model, and workers move that active model through its steps.
package policies

import (
	"drover/services/clusters"
	"drover/services/database"
	"drover/services/jobs"
	"drover/services/netboot"
	"drover/services/supervisors"
)

// Service keeps models, policies and active models.
type Service struct {
	db          *database.DB
	jobs        *jobs.Queue
	clusters    *clusters.Service
	supervisors *supervisors.Service
	netboot     *netboot.Service
}

// New returns the service.
func New(db *database.DB, queue *jobs.Queue, clusters *clusters.Service, supervisors *supervisors.Service, netboot *netboot.Service) *Service {
	return &Service{db: db, jobs: queue, clusters: clusters, supervisors: supervisors, netboot: netboot}
}

// Workers returns the service's background work. Bind, a nodes.Follower, does the rest.
func (s *Service) Workers() []jobs.Worker {
	return []jobs.Worker{
		{
			Task: jobs.Bind, Every: jobs.SweepInterval, Run: jobs.Drain(s.db, s.followTable),
			Due: "SELECT DISTINCT domain_id FROM policies p WHERE " + policyDue,
		},
		{
			Task: jobs.Advance, Every: jobs.SweepInterval, Run: jobs.Drain(s.db, s.advance),
			Due: "SELECT DISTINCT domain_id FROM active_models a WHERE " + runDue,
		},
	}
}
