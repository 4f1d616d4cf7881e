package supervisors

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/gateway"
	"drover/services/nodes"
	"drover/services/query"
)

// maxPublished is how many instances one publication names.
const maxPublished = 10_000

// Publish makes a supervisor known, or takes its heartbeat and the instances that it reports.
// Instances that Drover did not place there are ignored.
func (s *Service) Publish(ctx context.Context, actor models.Actor, in spec.Publication) (out models.Supervisor, err error) {
	if err := mayOperate(actor); err != nil {
		return out, err
	}
	if in.IsPublic && !actor.Can(spec.PermitManaged) {
		return out, models.Refuse(models.Forbidden, "only the MANAGED permission can make a supervisor public")
	}
	if err := cleanPublication(&in); err != nil {
		return out, err
	}
	err = s.transact(ctx, actor, func(t *txn) error {
		sup, err := lookUp(query.InDomain(t.DB, "supervisors", actor).Where("lower(hostname) = lower(?)", in.Hostname))
		switch {
		case err != nil:
		case sup == nil:
			sup, err = t.admitOutside(in)
		default:
			err = t.republish(sup, in)
		}
		if err == nil {
			out, err = readSupervisor(t.DB, actor, sup.ID)
		}
		return err
	})
	return out, err
}

func cleanPublication(in *spec.Publication) (err error) {
	var errs spec.Errors
	in.Name, err = spec.CleanNodeName(in.Name)
	errs.Nest("name", err)
	if in.Hostname, err = spec.CleanNodeName(in.Hostname); in.Hostname == "" && err != nil {
		errs.Add("hostname", "this must be a host name")
	}
	if len(in.Plugins) > maxPublished {
		errs.Add("plugin_info", "a publication names at most %d instances", maxPublished)
	}
	return errs.Err()
}

// hashKey salts with the supervisor's id, because a person may have chosen the key.
func hashKey(sup *supervisor, key string) []byte {
	sum := sha256.Sum256(append(sup.ID[:], key...))
	return sum[:]
}

func (t *txn) admitOutside(in spec.Publication) (*supervisor, error) {
	sup, err := t.admit(in.Name, in.Hostname)
	if err != nil {
		return nil, err
	}
	if err := sup.describe(t.actor, spec.SupervisorUpdate{IsPublic: &in.IsPublic, Labels: &in.Labels, Tags: &in.Tags}); err != nil {
		return nil, err
	}
	if in.SecretKey != "" {
		sup.SecretHash = hashKey(sup, in.SecretKey)
	}
	return sup, t.store(sup, sup.event("published", "Supervisor "+sup.Name+" asks to be registered"))
}

func (t *txn) republish(sup *supervisor, in spec.Publication) error {
	switch {
	case !sup.outside():
		return refuse(CodeTaken, models.Conflict, "the hostname %s is that of an agent's supervisor; publish under another", sup.Hostname)
	case sup.SecretHash != nil && subtle.ConstantTimeCompare(sup.SecretHash, hashKey(sup, in.SecretKey)) != 1:
		return models.Refuse(models.Forbidden, "the secret key is not the one that supervisor %s first published with", sup.Name)
	}
	if t.clock.Now.Sub(sup.PublishedAt) > t.s.timeout/10 {
		sup.PublishedAt = t.clock.Now
		if err := t.Exec("UPDATE supervisors SET published_at = ? WHERE id = ?", sup.PublishedAt, sup.ID).Error; err != nil {
			return err
		}
	}
	if err := t.heard(sup); err != nil {
		return err
	}
	type key struct{ plugin, version string }
	found := make(map[key]spec.PublishedPlugin, len(in.Plugins))
	for _, p := range in.Plugins {
		found[key{strings.ToLower(strings.TrimSpace(p.PluginID)), strings.TrimSpace(p.Version)}] = p
	}
	return t.takeStatuses(sup, func(i *instance) (protocol.InstanceStatus, bool) {
		// Otherwise any operator of its domain could send other domains' callers elsewhere.
		if i.DomainID != sup.DomainID && !t.actor.Can(spec.PermitManaged) {
			return protocol.InstanceStatus{}, false
		}
		p, reported := found[key{strings.ToLower(i.Plugin), i.Run.Version}]
		if !reported {
			return i.unreported()
		}
		return i.published(p)
	})
}

// published returns the status that a publication gives an instance, if it is to be believed.
func (i *instance) published(p spec.PublishedPlugin) (protocol.InstanceStatus, bool) {
	status := protocol.InstanceStatus{Generation: i.Generation, State: cmp.Or(p.State, spec.InstanceProvisioning)}
	if status.State == spec.InstanceActive {
		if status.Endpoints = p.Endpoints; len(p.Endpoints) == 0 {
			status.Endpoints = []string{p.Endpoint}
		}
		status.Endpoints = cleanEndpoints(status.Endpoints)
		status.Ready = i.Copies
	}
	if status.State == spec.InstanceError {
		status.Reason = "its supervisor reports an error"
	}
	// A publication that was on its way when recovery was asked for speaks of the old copy.
	return status, i.Fetched == i.Generation || i.State != spec.InstanceReprovisioning || status.Ready > 0 && !slices.Equal(status.Endpoints, i.Endpoints)
}

func (i *instance) unreported() (protocol.InstanceStatus, bool) {
	return protocol.InstanceStatus{Generation: i.Generation, State: spec.InstanceError, Reason: "its supervisor no longer reports it", Restarts: i.Restarts}, i.State == spec.InstanceActive
}

// cleanEndpoints keeps those that are URLs on one line, in order.
func cleanEndpoints(given []string) models.Strings {
	clean := models.Strings{}
	for _, endpoint := range given[:min(len(given), 2*protocol.MaxCopies)] {
		endpoint, err := spec.CleanNodeName(endpoint)
		if u, bad := url.Parse(endpoint); err == nil && (bad != nil || u.User == nil) {
			clean = append(clean, endpoint)
		}
	}
	slices.Sort(clean)
	return slices.Compact(clean)
}

// heard brings back a supervisor that was DISCONNECTED, to the state that it had. That never approves one.
func (t *txn) heard(sup *supervisor) error {
	if sup.State != models.SupervisorDisconnected && !sup.Silent {
		return nil
	}
	switch sup.Silent = false; {
	case sup.State != models.SupervisorDisconnected:
	case sup.Approved:
		t.setState(sup, models.SupervisorEnabled)
	default:
		t.setState(sup, models.SupervisorPending)
	}
	return t.store(sup, sup.event("returned", fmt.Sprintf("Supervisor %s is heard from again, and is %s", sup.Name, sup.State)))
}

// unanswered is the fault of a supervisor that a model has made, until its agent says how it stands.
const unanswered = "its agent has not answered as a supervisor yet"

// admitAgent returns a new supervisor for a node. Names of nodes can repeat, and host names of supervisors cannot.
func (t *txn) admitAgent(node models.NodeRef, runtime spec.Runtime) (*supervisor, error) {
	sup, err := t.admit(node.Name, node.Name)
	if err != nil {
		return nil, err
	}
	sup.NodeID, sup.Runtime, sup.Fault = &node.ID, runtime, unanswered
	taken, err := lookUp(query.InDomain(t.DB, "supervisors", t.actor).Where("lower(hostname) = lower(?)", node.Name))
	if taken != nil {
		sup.Hostname += "-" + node.ID.String()[:8]
	}
	return sup, err
}

// Report takes what an agent says of its supervisor.
func (s *Service) Report(ctx context.Context, session *gateway.Session, in protocol.Supervisor) error {
	if !slices.Contains(in.Runtime.Choices(), string(in.Runtime)) {
		return nil // a newer agent's, which this server could give nothing
	}
	return session.Write(ctx, func(tx *database.Tx, node *nodes.State) error {
		return s.within(tx, node.Agent(), func(t *txn) error {
			sup, err := lookUp(t.Where("node_id = ?", node.NodeID))
			switch {
			case err != nil || sup == nil && !in.Offered:
				return err
			case sup == nil:
				return t.offer(node.Ref(), in)
			}
			if fault := models.Text(in.Fault, maxReason); sup.Runtime != in.Runtime || sup.Fault != fault || sup.HostNetwork != in.HostNetwork {
				var lines []models.Event
				if fault != "" && (sup.Fault == "" || sup.Fault == unanswered) {
					lines = append(lines, sup.event("faulty", "Supervisor "+sup.Name+" can run nothing: "+fault))
					lines[0].Level = models.Warning
				}
				sup.Runtime, sup.Fault, sup.HostNetwork = in.Runtime, fault, in.HostNetwork
				if err := t.store(sup, lines...); err != nil {
					return err
				}
			}
			if err := t.heard(sup); err != nil {
				return err
			}
			found := make(map[uuid.UUID]protocol.InstanceStatus, len(in.Instances))
			for _, status := range in.Instances {
				found[status.ID] = status
			}
			return t.takeStatuses(sup, func(i *instance) (protocol.InstanceStatus, bool) {
				if status, reported := found[i.ID]; reported {
					return status, status.Generation == i.Generation && slices.Contains(status.State.Choices(), string(status.State))
				}
				return i.unreported()
			})
		})
	})
}

func (t *txn) offer(node models.NodeRef, in protocol.Supervisor) error {
	sup, err := t.admitAgent(node, in.Runtime)
	if err != nil {
		return err
	}
	if labels, err := spec.CleanLabels(in.Labels); err == nil {
		sup.Labels = labels
	}
	sup.Fault, sup.HostNetwork = models.Text(in.Fault, maxReason), in.HostNetwork
	return t.store(sup, sup.event("published", fmt.Sprintf("Supervisor %s (%s) asks to be registered", sup.Name, sup.Runtime)))
}
