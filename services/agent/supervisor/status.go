package supervisor

import (
	"cmp"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor/runner"
)

// Status is how a supervisor stands, as `drover agent status` shows it.
type Status struct {
	Runtime spec.Runtime `json:"runtime"`
	// Frozen says that it starts and removes nothing at present.
	Frozen    bool             `json:"frozen"`
	Fault     string           `json:"fault,omitempty"`
	Instances []InstanceStatus `json:"instances"`
}

// InstanceStatus adds what the server knows already.
type InstanceStatus struct {
	Plugin  string `json:"plugin"`
	Version string `json:"version"`
	Copies  int    `json:"copies"`
	protocol.InstanceStatus
}

// Status returns nil if the agent is no longer a supervisor. It is not ready while what was running is being taken up.
func (s *Supervisor) Status() (status *Status, ready bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Offer == "" && !s.orders.given {
		return nil, true
	}
	c := s.crews[s.runtime]
	status = &Status{Runtime: s.runtime, Frozen: s.orders.frozen, Fault: s.fault, Instances: []InstanceStatus{}}
	if c != nil {
		status.Fault = runner.Cut(cmp.Or(s.fault, c.fault), maxReason)
	}
	for _, o := range s.orders.instances {
		known := protocol.InstanceStatus{ID: o.ID, Generation: o.Generation, State: spec.InstanceProvisioning, Reason: status.Fault}
		if c != nil && c.workers[o.ID] != nil && c.workers[o.ID].status != nil {
			known = *c.workers[o.ID].status
		}
		status.Instances = append(status.Instances, InstanceStatus{o.Plugin, o.Run.Version, o.Copies, known})
	}
	return status, c == nil && s.fault != "" || c != nil && c.ready()
}

// Report returns what the server is to be told, or nil if that is nothing yet.
func (s *Supervisor) Report() *protocol.Supervisor {
	status, ready := s.Status()
	if status == nil || !ready {
		return nil
	}
	report := &protocol.Supervisor{Runtime: status.Runtime, Offered: s.Offer != "", Labels: s.Settings.Labels, Fault: status.Fault, Instances: []protocol.InstanceStatus{}}
	report.HostNetwork = status.Runtime == spec.RunDocker && s.Settings.Network == hostNetwork
	for _, instance := range status.Instances {
		report.Instances = append(report.Instances, instance.InstanceStatus)
	}
	return report
}
