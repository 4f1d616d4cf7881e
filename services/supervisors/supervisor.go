package supervisors

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
	"drover/services/query"
)

// Limits on supervisors and their labels.
const (
	MaxSupervisors = 20_000
	MaxPriority    = 1_000_000
)

// SupervisorSchema says how supervisors are filtered and sorted.
var SupervisorSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "hostname", "supervisor_id", "labels::text"),
		query.Text("name", "name"),
		query.Text("hostname", "hostname"),
		query.Choice("state", "state", models.SupervisorPending.Choices()...),
		query.Flag("approved", "approved").Describe("Whether it has been registered"),
		query.Flag("is_public", "is_public"),
		query.Choice("runtime", "runtime", spec.RunProcess.Choices()...),
		query.Ref("node", "node_id", "node"),
		query.Sorted("priority", "priority", "int"),
		query.Sorted("instances", "instances", "bigint"),
		query.Sorted("created_at", "created_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// Supervisors returns a page of the domain's own supervisors.
func (s *Service) Supervisors(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Supervisor], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Supervisor]{}, err
	}
	return query.Run[models.Supervisor](query.InDomain(s.db.Read(ctx), "supervisor_readings", actor), SupervisorSchema, list)
}

// Supervisor returns one of the domain's supervisors, or another's public one as far as that concerns this domain.
func (s *Service) Supervisor(ctx context.Context, actor models.Actor, ref string) (models.Supervisor, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Supervisor{}, err
	}
	id, err := findVisible(s.db.Read(ctx), actor, ref)
	if err != nil {
		return models.Supervisor{}, err
	}
	return readSupervisor(s.db.Read(ctx), actor, id)
}

func readSupervisor(db *gorm.DB, actor models.Actor, id uuid.UUID) (models.Supervisor, error) {
	sup, err := query.Take[models.Supervisor](db.Table("supervisor_readings").Where("id = ?", id), "supervisor", id.String())
	if err != nil || sup.DomainID == actor.DomainID {
		return sup, err
	}
	sup.NodeID, sup.Node, sup.Fault, sup.Tags = nil, "", "", spec.Values{}
	err = db.Raw(`SELECT count(*), count(*) FILTER (WHERE state = 'ACTIVE'), count(*) FILTER (WHERE state = 'ERROR')
		FROM plugin_instances WHERE supervisor_id = ? AND domain_id = ?`, id, actor.DomainID).Row().Scan(&sup.Instances, &sup.Active, &sup.Failing)
	return sup, err
}

var supervisorID = regexp.MustCompile(`^(?i:supervisor)-([0-9a-fA-F]{12})$`)

// findIn returns the id of the supervisor that a supervisor_id, an id or a name names.
func findIn(from *gorm.DB, ref string) (uuid.UUID, error) {
	from = from.Session(&gorm.Session{})
	if m := supervisorID.FindStringSubmatch(strings.TrimSpace(ref)); m != nil {
		id, err := query.Only(from.Where("left(replace(id::text, '-', ''), 12) = lower(?)", m[1]), "supervisor", ref)
		if !models.Refused(err, models.NotFound) {
			return id, err
		}
	}
	return query.Find(from, "supervisor", ref)
}

func findVisible(db *gorm.DB, actor models.Actor, ref string) (uuid.UUID, error) {
	id, err := findIn(query.InDomain(db, "supervisors", actor), ref)
	if models.Refused(err, models.NotFound) {
		return findIn(db.Table("supervisors").Where("is_public"), ref)
	}
	return id, err
}

// supervisor is the table's row, but for its section.
type supervisor struct {
	ID             uuid.UUID
	DomainID       uuid.UUID
	Name, Hostname string
	State          models.SupervisorState
	StateAt        time.Time
	Approved       bool
	Vouched        bool
	IsPublic       bool
	Priority       int
	Labels         spec.Labels `gorm:"serializer:json"`
	Tags           spec.Values `gorm:"serializer:json"`
	SecretHash     []byte
	Runtime        spec.Runtime
	NodeID         *uuid.UUID
	Fault          string
	HostNetwork    bool
	PublishedAt    time.Time
	Silent         bool
	Version        int
	CreatedAt      time.Time
	UpdatedAt      time.Time `gorm:"autoUpdateTime:false"`
}

// outside reports whether it publishes itself, and is no agent.
func (s *supervisor) outside() bool { return s.Runtime == "" }

func (s *supervisor) event(what, message string) models.Event {
	return models.Event{Kind: "supervisor." + what, Message: message}.About(s.ID, s.Name)
}

// own returns one of the actor's domain's supervisors.
func (t *txn) own(ref string) (*supervisor, error) {
	id, err := findIn(query.InDomain(t.DB, "supervisors", t.actor), ref)
	if err != nil {
		return nil, err
	}
	sup, err := query.Take[supervisor](t.Table("supervisors").Where("id = ?", id), "supervisor", ref)
	return &sup, err
}

// lookUp returns the supervisor that meets a condition, or nil.
func lookUp(from *gorm.DB) (*supervisor, error) {
	var found []*supervisor
	if err := from.Limit(1).Find(&found).Error; err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// admit returns a new supervisor, which is PENDING whoever brings it.
func (t *txn) admit(name, hostname string) (*supervisor, error) {
	var count int64
	if err := query.InDomain(t.DB, "supervisors", t.actor).Count(&count).Error; err != nil {
		return nil, err
	} else if count >= MaxSupervisors {
		return nil, spec.Invalid("hostname", "the domain is at its limit of %d supervisors", MaxSupervisors)
	}
	now := t.clock.Now
	return &supervisor{
		ID: uuid.New(), DomainID: t.actor.DomainID, Name: name, Hostname: hostname, State: models.SupervisorPending, StateAt: now,
		Labels: spec.Labels{}, Tags: spec.Values{}, PublishedAt: now, CreatedAt: now,
	}, nil
}

// store writes a supervisor with its events, and has the plugins that it could run planned again.
func (t *txn) store(sup *supervisor, lines ...models.Event) error {
	sup.Version, sup.UpdatedAt, t.touched[sup.ID] = sup.Version+1, t.clock.Now, true
	if err := t.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, UpdateAll: true}).Create(sup).Error; err != nil {
		return err
	}
	events.Wake(t.Tx, sup.DomainID)
	for _, line := range lines {
		if sup.NodeID != nil {
			line.NodeID = sup.NodeID
			if err := t.Raw("SELECT name FROM nodes WHERE id = ?", sup.NodeID).Scan(&line.NodeName).Error; err != nil {
				return err
			}
		}
		if err := t.record(sup.DomainID, line); err != nil {
			return err
		}
	}
	return t.replan("domain_id = ? OR ? OR id IN (SELECT plugin_id FROM plugin_instances WHERE supervisor_id = ?)", sup.DomainID, sup.IsPublic, sup.ID)
}

func (t *txn) setState(sup *supervisor, state models.SupervisorState) {
	sup.State, sup.StateAt = state, t.clock.Now
}
