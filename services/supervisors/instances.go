package supervisors

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/gateway"
	"drover/services/outbound"
	"drover/services/query"
)

// InstanceSchema says how instances are filtered and sorted.
var InstanceSchema = query.Schema{
	Fields: []query.Field{
		query.Search("plugin_id", "version", "supervisor_name", "supervisor_id", "endpoint", "reason"),
		query.Ref("plugin", "plugin_uuid", "plugin_id"),
		query.Text("version", "version"),
		query.Choice("state", "state", spec.InstanceActive.Choices()...),
		query.Ref("supervisor", "supervisor_uuid", "supervisor_name"),
		query.Text("supervisor_id", "supervisor_id"),
		query.Flag("managed", "managed").Describe("Whether its supervisor is the domain's own"),
		query.Sorted("created_at", "created_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "plugin"}, {Field: "created_at"}},
	Unique: query.ByID,
}

// Instances returns a page of the instances of the domain's plugins, wherever they run.
func (s *Service) Instances(ctx context.Context, actor models.Actor, list query.List) (page models.Page[models.Instance], err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return page, err
	}
	list.Filter, _ = list.Filter.Replace("supervisor", func(ref string) (string, error) { return supervisorID.ReplaceAllString(ref, "$1"), nil })
	page, err = query.Run[models.Instance](query.InDomain(s.db.Read(ctx), "instance_readings", actor), InstanceSchema, list)
	for i := range page.Items {
		page.Items[i] = shown(actor, page.Items[i])
	}
	return page, err
}

func shown(actor models.Actor, i models.Instance) models.Instance {
	if !actor.Can(spec.PermitLogs) {
		i.Output = ""
	}
	return i
}

// Instance returns one, by its id or short id, or by the name of a plugin that has only one.
func (s *Service) Instance(ctx context.Context, actor models.Actor, ref string) (models.Instance, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Instance{}, err
	}
	return readInstance(s.db.Read(ctx), actor, ref)
}

func readInstance(db *gorm.DB, actor models.Actor, ref string) (models.Instance, error) {
	i, err := query.Get[models.Instance](query.InDomain(db, "(SELECT *, plugin_id AS name FROM instance_readings) AS instances", actor), "plugin instance", ref)
	return shown(actor, i), err
}

// FindInstance returns the one that Cloudforet's three names mean. Of two with one version, during a change of settings, it is the older.
func (s *Service) FindInstance(ctx context.Context, actor models.Actor, ref spec.InstanceRef) (none models.Instance, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return none, err
	}
	db := s.db.Read(ctx)
	id, err := findVisible(db, actor, ref.Supervisor)
	if err != nil {
		return none, coded(CodeCannotRecover, err)
	}
	name, version := models.Text(strings.TrimSpace(ref.PluginID), spec.MaxName), models.Text(strings.TrimSpace(ref.Version), spec.MaxName)
	i, err := query.Take[models.Instance](query.InDomain(db, "instance_readings", actor).
		Where("supervisor_uuid = ? AND lower(plugin_id) = lower(?) AND version = ?", id, name, version).Order("created_at"), "instance on that supervisor of", name+" "+version)
	return shown(actor, i), coded(CodeNoPlugin, err)
}

// onInstance changes one of the domain's instances, and returns it as it then is.
func (s *Service) onInstance(ctx context.Context, actor models.Actor, ref string, change func(*txn, *instance, *supervisor) error) (out models.Instance, err error) {
	if err := mayOperate(actor); err != nil {
		return out, err
	}
	err = s.transact(ctx, actor, func(t *txn) error {
		if out, err = readInstance(t.DB, actor, ref); err != nil {
			return err
		}
		found, err := readInstances(t.Where("id = ?", out.ID))
		if err != nil {
			return err
		}
		sup, err := lookUp(t.Where("id = ?", found[0].SupervisorID))
		if err != nil {
			return err
		}
		if err := change(t, found[0], sup); err != nil {
			return err
		}
		out, err = readInstance(t.DB, actor, out.ID.String())
		return err
	})
	return out, err
}

// Recover takes an instance that is ACTIVE or in ERROR through RE_PROVISIONING to new copies.
func (s *Service) Recover(ctx context.Context, actor models.Actor, ref string) (models.Instance, error) {
	return s.onInstance(ctx, actor, ref, func(t *txn, i *instance, sup *supervisor) error {
		switch {
		case i.State != spec.InstanceActive && i.State != spec.InstanceError:
			return refuse(CodeInstanceState, models.Conflict, "%s on %s is %s; only one that is ACTIVE or in ERROR can be recovered", i.title(), sup.Name, i.State)
		case sup.State != models.SupervisorEnabled:
			return refuse(CodeSupervisorState, models.Conflict, "supervisor %s is %s, so nothing is started on it", sup.Name, sup.State)
		}
		i.Generation, i.Restarts = i.Generation+1, 0
		i.take(protocol.InstanceStatus{State: spec.InstanceReprovisioning, Endpoints: i.Endpoints, Reason: "recovery was asked for"}, t.clock.Now)
		if err := t.storeInstance(i); err != nil {
			return err
		}
		return t.tell(i, sup, i.event("recovering", "Recovering "+i.title()+" on "+sup.Name))
	})
}

// probeLimit is how long the server tries to reach an instance whose supervisor cannot be asked to.
const probeLimit = 3 * time.Second

// Probe has an instance's health checked now, because a caller has found it failing. An agent
// does that itself. For any other supervisor the server connects, and marks ERROR what does not answer.
func (s *Service) Probe(ctx context.Context, actor models.Actor, ref string) (models.Instance, error) {
	found, err := s.onInstance(ctx, actor, ref, func(t *txn, i *instance, sup *supervisor) error {
		if sup.outside() {
			return nil
		}
		i.Probe = (i.Probe + 1) % (1 << 30)
		return t.storeInstance(i)
	})
	if err != nil || found.Runtime != "" || found.State != spec.InstanceActive || answers(ctx, found.Endpoints) || ctx.Err() != nil {
		return found, err
	}
	return s.onInstance(ctx, actor, found.ID.String(), func(t *txn, i *instance, sup *supervisor) error {
		return t.takeStatuses(sup, func(other *instance) (protocol.InstanceStatus, bool) {
			return protocol.InstanceStatus{State: spec.InstanceError, Reason: "a caller found it failing, and its endpoint does not answer"},
				other.ID == i.ID && i.Generation == found.Generation && i.State == spec.InstanceActive
		})
	})
}

func answers(ctx context.Context, endpoints []string) bool {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	for _, endpoint := range endpoints {
		if u, err := url.Parse(endpoint); err == nil && u.Host != "" {
			endpoint = u.Host
		}
		if conn, err := outbound.Dialer().DialContext(ctx, "tcp", endpoint); err == nil {
			return conn.Close() == nil
		}
	}
	return false
}

// Fetching is for a list of instances by host name, which is how a supervisor that publishes itself learns what to run.
// It returns that supervisor's id, or uuid.Nil if there is none, and notes that it has now been shown each generation.
// The list must hold all of that one's instances, other domains' too, for it removes any that are missing.
func (s *Service) Fetching(ctx context.Context, actor models.Actor, hostname string) (uuid.UUID, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return uuid.Nil, err
	}
	db := s.db.Read(ctx)
	// It is read as Publish reads it.
	hostname = models.Text(strings.TrimSpace(hostname), 2*spec.MaxNodeName)
	sup, err := lookUp(query.InDomain(db, "supervisors", actor).Where("runtime = '' AND lower(hostname) = lower(?)", hostname))
	if err != nil || sup == nil {
		return uuid.Nil, err
	}
	// It would take the backup's list for its orders.
	if freeze, err := gateway.ReadFreeze(db); err != nil {
		return uuid.Nil, err
	} else if freeze.Restored {
		return uuid.Nil, models.Refuse(models.Unavailable, "Drover was restored from a backup, and gives supervisors no list until an admin resumes it")
	}
	var standing struct{ Foreign, Unshown bool }
	err = db.Raw(`SELECT COALESCE(bool_or(domain_id <> ?), false) AS "foreign", COALESCE(bool_or(fetched <> generation), false) AS unshown
		FROM plugin_instances WHERE supervisor_id = ?`, actor.DomainID, sup.ID).Scan(&standing).Error
	switch {
	case err != nil:
		return uuid.Nil, err
	case standing.Foreign && !actor.Can(spec.PermitManaged):
		return uuid.Nil, models.Refuse(models.Forbidden, "supervisor %s runs other domains' plugins, so listing by its hostname needs the MANAGED permission", sup.Name)
	case !standing.Unshown || mayOperate(actor) != nil:
		return sup.ID, nil //nolint:nilerr // one who only reads is not the supervisor, and changes nothing
	}
	return sup.ID, s.transact(ctx, actor, func(t *txn) error {
		return t.Exec("UPDATE plugin_instances SET fetched = generation WHERE supervisor_id = ?", sup.ID).Error
	})
}
