package supervisors

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
)

const maxReason = 1000

// instanceTopic wakes those who wait for an endpoint.
const instanceTopic database.Topic = "instances"

// release is a run with its hash. Any change to a version's settings or secrets makes another.
type release struct {
	Run  protocol.Run `gorm:"serializer:json"`
	Hash string
}

func newRelease(run protocol.Run) release {
	text, _ := json.Marshal(run) // a spec always encodes
	return release{run, protocol.Hash(text)}
}

// instance is the table's row, with its plugin's name.
type instance struct {
	ID, DomainID           uuid.UUID
	PluginID, SupervisorID uuid.UUID
	Plugin                 string       `gorm:"->"`
	Run                    protocol.Run `gorm:"serializer:json"`
	Hash                   string
	Role                   models.InstanceRole
	// Replaces is the standing instance whose place one on trial is to take.
	Replaces                           *uuid.UUID
	Copies, Generation, Fetched, Probe int
	FollowUntil                        *time.Time `gorm:"->"`
	State                              spec.InstanceState
	StateAt                            time.Time
	Reason                             string
	Unfetched                          bool
	Endpoints                          models.Strings
	Ready                              int
	ReadyAt                            *time.Time
	Served                             bool
	Restarts                           int
	ExitCode                           *int
	Output                             string
	RoleAt, CreatedAt                  time.Time
}

func (instance) TableName() string { return "plugin_instances" }

func (i *instance) serving() bool { return len(i.Endpoints) > 0 }

func (i *instance) title() string { return i.Plugin + " " + i.Run.Version }

func (i *instance) event(what, message string) models.Event {
	return models.Event{Kind: "plugin." + what, Message: message}.About(i.PluginID, i.Plugin)
}

// readInstances returns those that meet from's conditions, oldest first.
func readInstances(from *gorm.DB) (all []*instance, err error) {
	err = from.Select("*, (SELECT name FROM plugins WHERE id = plugin_id) AS plugin").Order("created_at, id").Find(&all).Error
	return all, err
}

func (t *txn) storeInstance(i *instance) error {
	t.touched[i.SupervisorID] = true
	t.Hint(instanceTopic)
	events.Wake(t.Tx, i.DomainID)
	return t.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, UpdateAll: true}).Create(i).Error
}

// tell records what has happened to an instance: for its plugin, and on its node's timeline if that is in the same domain.
func (t *txn) tell(i *instance, sup *supervisor, line models.Event) error {
	if sup.NodeID != nil && sup.DomainID == i.DomainID {
		line.NodeID = sup.NodeID
		if err := t.Raw("SELECT name FROM nodes WHERE id = ?", sup.NodeID).Scan(&line.NodeName).Error; err != nil {
			return err
		}
	}
	return t.record(i.DomainID, line)
}

// takeStatuses gives each of a supervisor's instances the status that statusOf has for it, if any, and stores those that this changes.
func (t *txn) takeStatuses(sup *supervisor, statusOf func(*instance) (protocol.InstanceStatus, bool)) error {
	instances, err := readInstances(t.Where("supervisor_id = ?", sup.ID))
	if err != nil {
		return err
	}
	for _, i := range instances {
		status, ok := statusOf(i)
		if !ok {
			continue
		}
		before := *i
		if i.take(status, t.clock.Now); reflect.DeepEqual(before, *i) {
			continue
		}
		if err := cmp.Or(t.storeInstance(i), t.replan("id = ?", i.PluginID)); err != nil {
			return err
		}
		if line := i.news(&before, sup); line.Kind != "" {
			if err := t.tell(i, sup, line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (i *instance) take(s protocol.InstanceStatus, now time.Time) {
	i.Endpoints, i.Ready = cleanEndpoints(s.Endpoints), min(max(s.Ready, 0), i.Copies)
	if s.State == spec.InstanceActive && !i.serving() {
		s.State, s.Reason = spec.InstanceError, "its supervisor reports no endpoint"
	}
	if s.State != spec.InstanceActive {
		i.Ready = 0
	}
	if s.State != i.State {
		i.State, i.StateAt = s.State, now
	}
	// A restart that fell between two reports still breaks the time for which it has been well.
	if i.Ready < i.Copies || s.Restarts > i.Restarts {
		i.ReadyAt = nil
	}
	if i.Ready == i.Copies && i.ReadyAt == nil {
		i.ReadyAt = &now
	}
	i.Reason, i.Unfetched, i.Restarts = models.Text(s.Reason, maxReason), s.Unfetched, min(max(s.Restarts, 0), 1<<30)
	if i.Served = i.Served || i.serving(); s.ExitCode != nil || s.Output != "" {
		if i.ExitCode, i.Output = s.ExitCode, models.Text(s.Output, protocol.MaxLastOutput); s.ExitCode != nil {
			i.ExitCode = new(int(int32(*s.ExitCode)))
		}
	}
}

// news returns the line that a change of status is worth, if any. A crash loop gets one at its 1st, 2nd, 4th, 8th... restart.
func (i *instance) news(before *instance, sup *supervisor) (line models.Event) {
	where, notable := i.title()+" on "+sup.Name, i.Restarts&(i.Restarts-1) == 0
	switch {
	case i.State == spec.InstanceError && (before.State == spec.InstanceActive || notable && (before.State != i.State || before.Restarts != i.Restarts)):
		line = i.event("failed", strings.TrimSuffix(where+" failed: "+i.Reason, ": "))
		if line.Level = models.Error; i.Output != before.Output || i.Restarts != before.Restarts {
			line.Diff = i.Output
		}
	case i.State == spec.InstanceActive && before.State != i.State:
		line = i.event("active", fmt.Sprintf("%s is ACTIVE at %s", where, strings.Join(i.Endpoints, ", ")))
	case i.State == spec.InstanceActive && i.Restarts > before.Restarts && notable:
		line = i.event("restarted", fmt.Sprintf("A copy of %s has been restarted", where))
		line.Level, line.Diff = models.Warning, i.Output
	}
	return line
}
