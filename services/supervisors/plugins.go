package supervisors

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
	"drover/services/secrets"
)

// MaxPlugins is how many plugins a domain holds.
const MaxPlugins = 1000

var pluginKind = events.Kind{Name: models.KindPlugin, Noun: "plugin", Table: "plugins", Limit: MaxPlugins}

// PluginSchema says how plugins are filtered and sorted.
var PluginSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "spec->>'description'", "serving"),
		query.Text("name", "name"),
		query.Choice("upgrade", "upgrade", string(models.RolloutHalted), string(models.RolloutRunning), string(models.RolloutComplete)),
		query.Flag("troubled", "(failing > 0 OR unplaced <> '' OR upgrade = 'halted')").Describe("Whether it is failing, has no place or has an upgrade that stopped"),
		query.Sorted("updated_at", "updated_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// Plugins returns a page of plugins.
func (s *Service) Plugins(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Plugin], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Plugin]{}, err
	}
	return query.Run[models.Plugin](query.InDomain(s.db.Read(ctx), "plugin_readings", actor), PluginSchema, list)
}

// Plugin returns one plugin.
func (s *Service) Plugin(ctx context.Context, actor models.Actor, ref string) (models.Plugin, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Plugin{}, err
	}
	return findPlugin(s.db.Read(ctx), actor, ref)
}

func findPlugin(db *gorm.DB, actor models.Actor, ref string) (models.Plugin, error) {
	p, err := query.Get[models.Plugin](query.InDomain(db, "plugin_readings", actor), "plugin", ref)
	return p, coded(CodeNoPlugin, err)
}

// ExportPlugins returns every plugin, by name.
func (s *Service) ExportPlugins(tx *database.Tx, actor models.Actor) ([]models.Edit[spec.Plugin], error) {
	return query.Definitions[spec.Plugin](tx.DB, "plugins", actor)
}

// SavePlugin stores a plugin, and places it. A change to the version that runs, or to its settings, starts an upgrade.
func (s *Service) SavePlugin(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Plugin]) (change models.Change, err error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return change, err
	}
	if err := CheckPlugin(&edit); err != nil {
		return change, err
	}
	names := secretNames(edit.Spec)
	for _, name := range names {
		if _, err := secrets.Hashes(tx.DB, actor, []string{name}); models.Refused(err, models.NotFound) {
			return change, spec.Invalid("secrets", "there is no secret %q; set it first", name)
		} else if err != nil {
			return change, err
		}
	}
	err = s.within(tx, actor, func(t *txn) error {
		if change, err = events.Define(tx, actor, pluginKind, edit, events.Column{Name: "secrets", Value: names}); err != nil || change.Action == models.Unchanged {
			return err
		}
		p, err := t.place(change.ID)
		if err != nil {
			return err
		}
		change.Reaches, change.Leaves, err = t.reach(p)
		if p.Unplaced != "" {
			change.Warnings = append(change.Warnings, "Not all of it can be placed: "+p.Unplaced+".")
		}
		if p.Upgrade == models.RolloutRunning {
			change.Warnings = append(change.Warnings, fmt.Sprintf("This upgrades it to %s, batch by batch. What runs now stays until what replaces it is healthy.", p.want.Run.Version))
		}
		return err
	})
	return change, err
}

// reach returns the domain's nodes on which a plan has put or will upgrade an instance, and those that it has taken one off.
func (t *txn) reach(p *plan) (reaches, leaves models.Reach, err error) {
	var gaining, losing []uuid.UUID
	for _, i := range p.instances {
		if i.CreatedAt.Equal(t.clock.Now) || i.Role == models.Standing && i.Hash != p.want.Hash {
			gaining = append(gaining, i.SupervisorID)
		}
	}
	for _, i := range p.removed {
		losing = append(losing, i.SupervisorID)
	}
	var sets [2][]models.NodeRef
	for n, ids := range [][]uuid.UUID{gaining, losing} {
		err = cmp.Or(err, t.Raw("SELECT n.id, n.name FROM supervisors s JOIN nodes n ON n.id = s.node_id WHERE s.id = ANY (?::uuid[]) AND s.domain_id = ?",
			database.Array(ids), t.actor.DomainID).Scan(&sets[n]).Error)
	}
	return models.ReachOf(sets[0]), models.ReachOf(sets[1]), err
}

func secretNames(p spec.Plugin) models.Strings {
	names := slices.Collect(maps.Values(p.Secrets))
	for _, v := range p.Versions {
		names = slices.AppendSeq(names, maps.Values(v.Secrets))
	}
	for i := range names {
		names[i] = strings.ToLower(names[i])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Retry starts an upgrade that has stopped again, with new copies.
func (s *Service) Retry(ctx context.Context, actor models.Actor, ref string) (out models.Plugin, err error) {
	if err := mayOperate(actor); err != nil {
		return out, err
	}
	err = s.transact(ctx, actor, func(t *txn) error {
		if out, err = findPlugin(t.DB, actor, ref); err != nil {
			return err
		} else if out.Upgrade != models.RolloutHalted {
			return models.Refuse(models.Conflict, "plugin %s has no upgrade that has stopped", out.Name)
		}
		err := t.Exec(`
			WITH failed AS (UPDATE plugin_instances SET role_at = ?, generation = generation + 1, state = 'RE_PROVISIONING', state_at = ?, restarts = 0, ready = 0, ready_at = NULL
				WHERE plugin_id = ? AND role = 'trial' AND supervisor_id IN (SELECT id FROM supervisors WHERE state = 'ENABLED'))
			UPDATE plugins SET halted = '' WHERE id = ?`, t.clock.Now, t.clock.Now, out.ID, out.ID).Error
		if err != nil {
			return err
		}
		if err := t.record(actor.DomainID, models.Event{Kind: "plugin.retried", Message: "Trying the upgrade of " + out.Name + " again"}.About(out.ID, out.Name)); err != nil {
			return err
		}
		p, err := t.place(out.ID)
		if err != nil {
			return err
		}
		for _, i := range p.instances {
			t.touched[i.SupervisorID] = true
		}
		out, err = findPlugin(t.DB, actor, out.ID.String())
		return err
	})
	return out, err
}

// DeletePlugin removes a plugin, and so stops its instances.
func (s *Service) DeletePlugin(ctx context.Context, actor models.Actor, ref string) error {
	return database.Delete(ctx, s.db, actor, ref, s.RemovePlugin)
}

// RemovePlugin is DeletePlugin within a transaction. It returns the nodes that the plugin leaves.
func (s *Service) RemovePlugin(tx *database.Tx, actor models.Actor, ref string) (left models.Reach, err error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return left, err
	}
	err = s.within(tx, actor, func(t *txn) error {
		p, err := findPlugin(t.DB, actor, ref)
		if err != nil {
			return err
		}
		var disabled []string
		err = t.Raw("SELECT DISTINCT name FROM supervisors s JOIN plugin_instances i ON i.supervisor_id = s.id WHERE plugin_id = ? AND s.state = 'DISABLED' ORDER BY 1", p.ID).Scan(&disabled).Error
		switch {
		case err != nil:
			return err
		case len(disabled) > 0:
			return models.Refuse(models.Conflict, "plugin %s runs on %s, which is DISABLED and so removes nothing; enable or deregister it first", p.Name, strings.Join(disabled, ", "))
		case t.clock.Frozen && p.Instances > 0:
			return models.Refuse(models.Conflict, "Drover is frozen, and deleting plugin %s would stop its instances", p.Name)
		}
		instances, err := readInstances(t.Where("plugin_id = ?", p.ID))
		if err != nil {
			return err
		}
		for _, i := range instances {
			t.touched[i.SupervisorID] = true
		}
		if _, left, err = t.reach(&plan{removed: instances}); err != nil {
			return err
		}
		t.Hint(instanceTopic)
		if err := t.Exec("WITH lines AS (DELETE FROM plugin_lines WHERE plugin_id = ?) DELETE FROM plugin_instances WHERE plugin_id = ?", p.ID, p.ID).Error; err != nil {
			return err
		}
		return events.Undefine(tx, actor, pluginKind, p.ID, p.Name, p.Spec)
	})
	return left, err
}
