package supervisors

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
)

// control changes one of the domain's supervisors, and returns it as it then is.
func (s *Service) control(ctx context.Context, actor models.Actor, ref string, change func(*txn, *supervisor) error) (out models.Supervisor, err error) {
	if err := mayOperate(actor); err != nil {
		return out, err
	}
	err = s.transact(ctx, actor, func(t *txn) error {
		sup, err := t.own(ref)
		if err != nil {
			return err
		}
		if err := change(t, sup); err != nil {
			return err
		}
		out, err = readSupervisor(t.DB, actor, sup.ID)
		return err
	})
	return out, err
}

// Register approves a supervisor, which may then be given plugins and their secrets, and applies an edit.
func (s *Service) Register(ctx context.Context, actor models.Actor, ref string, in spec.SupervisorUpdate) (models.Supervisor, error) {
	return s.control(ctx, actor, ref, func(t *txn, sup *supervisor) error {
		if sup.Approved && sup.State != models.SupervisorEnabled {
			return refuse(CodeSupervisorState, models.Conflict, "supervisor %s is registered already, and is %s; enable it", sup.Name, sup.State)
		}
		if err := t.edit(sup, in); err != nil || sup.Approved && sup.Vouched {
			return err
		}
		sup.Vouched = true
		return t.enable(sup, sup.event("registered", "Registered supervisor "+sup.Name))
	})
}

// enable starts the supervisor's time afresh, so one that is still away is DISCONNECTED again only after the timeout.
func (t *txn) enable(sup *supervisor, line models.Event) error {
	sup.Approved = true
	t.setState(sup, models.SupervisorEnabled)
	return t.store(sup, line)
}

// Enable lets a supervisor that is DISABLED or DISCONNECTED start and remove instances again.
func (s *Service) Enable(ctx context.Context, actor models.Actor, ref string) (models.Supervisor, error) {
	return s.control(ctx, actor, ref, func(t *txn, sup *supervisor) error {
		if err := refusePending(sup); err != nil || sup.State == models.SupervisorEnabled {
			return err
		}
		sup.Vouched = sup.Vouched || !sup.Approved
		return t.enable(sup, sup.event("enabled", "Enabled supervisor "+sup.Name))
	})
}

// Disable leaves what runs on a supervisor running, and has nothing on it started or removed.
func (s *Service) Disable(ctx context.Context, actor models.Actor, ref string) (models.Supervisor, error) {
	return s.control(ctx, actor, ref, func(t *txn, sup *supervisor) error {
		if err := refusePending(sup); err != nil || sup.State == models.SupervisorDisabled {
			return err
		}
		t.setState(sup, models.SupervisorDisabled)
		return t.store(sup, sup.event("disabled", "Disabled supervisor "+sup.Name+"; nothing on it is started or removed"))
	})
}

func refusePending(sup *supervisor) error {
	if sup.State != models.SupervisorPending {
		return nil
	}
	return refuse(CodeSupervisorState, models.Conflict, "supervisor %s is PENDING; register it first", sup.Name)
}

// Update edits a supervisor. If base is set, it refuses unless that is still its Version.
func (s *Service) Update(ctx context.Context, actor models.Actor, ref string, in spec.SupervisorUpdate, base *int) (models.Supervisor, error) {
	return s.control(ctx, actor, ref, func(t *txn, sup *supervisor) error {
		if base != nil && *base != sup.Version {
			return models.Refuse(models.Stale, "supervisor %s has changed since you opened it", sup.Name)
		}
		return t.edit(sup, in)
	})
}

// description is what an edit can change.
type description struct {
	Name     string      `json:"name"`
	IsPublic bool        `json:"is_public"`
	Priority int         `json:"priority"`
	Labels   spec.Labels `json:"labels,omitempty"`
	Tags     spec.Values `json:"tags,omitempty"`
}

func (t *txn) edit(sup *supervisor, in spec.SupervisorUpdate) error {
	before := description{sup.Name, sup.IsPublic, sup.Priority, sup.Labels, sup.Tags}
	if err := sup.describe(t.actor, in); err != nil {
		return err
	}
	line := sup.event("updated", "Updated supervisor "+sup.Name)
	diff, err := events.Diff(sup.Name, &before, &description{sup.Name, sup.IsPublic, sup.Priority, sup.Labels, sup.Tags})
	if line.Diff = diff; err != nil || diff == "" {
		return err
	}
	return t.store(sup, line)
}

// describe applies an edit to the row.
func (s *supervisor) describe(actor models.Actor, in spec.SupervisorUpdate) (err error) {
	public := *cmp.Or(in.IsPublic, &s.IsPublic)
	if public != s.IsPublic && !actor.Can(spec.PermitManaged) {
		return models.Refuse(models.Forbidden, "only the MANAGED permission can make a supervisor public, or private again")
	}
	var errs spec.Errors
	s.Name, err = spec.CleanNodeName(*cmp.Or(in.Name, &s.Name))
	errs.Nest("name", err)
	if s.IsPublic, s.Priority = public, *cmp.Or(in.Priority, &s.Priority); s.Priority < -MaxPriority || s.Priority > MaxPriority {
		errs.Add("priority", "this must be from %d to %d", -MaxPriority, MaxPriority)
	}
	s.Labels, err = spec.CleanLabels(*cmp.Or(in.Labels, &s.Labels))
	errs.Nest("labels", err)
	s.Tags, err = nodes.CleanMetadata(*cmp.Or(in.Tags, &s.Tags))
	if errs.Nest("tags", err); s.Tags == nil {
		s.Tags = spec.Values{}
	}
	return errs.Err()
}

// Deregister forgets a supervisor. One with instances is refused unless forced: they are then placed elsewhere, and it stops them.
func (s *Service) Deregister(ctx context.Context, actor models.Actor, ref string, force bool) error {
	if err := mayOperate(actor); err != nil {
		return err
	}
	return s.transact(ctx, actor, func(t *txn) error {
		sup, err := t.own(ref)
		if err != nil {
			return err
		}
		instances, err := readInstances(t.Where("supervisor_id = ?", sup.ID))
		if err != nil {
			return err
		} else if len(instances) > 0 && !force {
			return refuse(CodeHasInstances, models.Conflict, "supervisor %s still has plugin instances; move them by its labels, or force it", sup.Name)
		}
		if err := t.store(sup, sup.event("deregistered", "Deregistered supervisor "+sup.Name)); err != nil {
			return err
		}
		if err := t.Exec("DELETE FROM plugin_instances WHERE supervisor_id = ?", sup.ID).Error; err != nil {
			return err
		}
		if err := t.Delete(sup).Error; err != nil || sup.NodeID == nil {
			return err
		}
		return nodes.Notify(t.Tx, []uuid.UUID{*sup.NodeID})
	})
}

// Supervise is the model step: it makes a locked node's agent a supervisor, and registers that. Vouched says that
// more than the node's own word stands behind the model. A supervisor that a person has disabled stays so.
func (s *Service) Supervise(tx *database.Tx, actor models.Actor, node models.NodeRef, runtime spec.Runtime, labels spec.Labels, vouched bool) error {
	return s.within(tx, actor, func(t *txn) error {
		sup, err := lookUp(t.Where("node_id = ?", node.ID))
		if err == nil && sup == nil {
			sup, err = t.admitAgent(node, runtime)
		}
		if err != nil {
			return err
		}
		for key, value := range labels {
			sup.Labels[key] = value
		}
		if sup.Vouched = sup.Vouched || vouched; sup.Approved || sup.State == models.SupervisorDisabled {
			return t.store(sup)
		}
		return t.enable(sup, sup.event("registered", "Registered supervisor "+sup.Name+", by its model"))
	})
}

// Working reports whether a node's agent has answered as a supervisor that can run plugins and, if not, why not.
func Working(tx *database.Tx, nodeID uuid.UUID) (ok bool, why string, err error) {
	sup, err := lookUp(tx.Where("node_id = ?", nodeID))
	if err != nil || sup == nil {
		return false, "its supervisor has been deregistered", err
	}
	return sup.Fault == "", sup.Fault, nil
}
