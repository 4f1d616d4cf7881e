package supervisors

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
	"drover/services/secrets"
)

// secretStamp changes whenever a secret of the plugin p gets a new value.
const secretStamp = "(SELECT COALESCE(sum(version), 0) FROM secrets WHERE domain_id = p.domain_id AND lower(name) = ANY (p.secrets))"

// pluginDue is the condition for a plugin p that is to be planned again.
const pluginDue = "(SELECT frozen_at IS NULL FROM installation) AND (p.due_at <= now() OR p.secrets <> '{}' AND p.secret_stamp <> " + secretStamp + ")"

// placeChunk is how many plugins one transaction plans, so that reports are not kept waiting.
const placeChunk = 20

func (s *Service) placeDue(tx *database.Tx, actor models.Actor) (more bool, err error) {
	err = s.within(tx, actor, func(t *txn) error {
		var ids []uuid.UUID
		err := t.Raw("SELECT id FROM plugins p WHERE domain_id = ? AND "+pluginDue+" ORDER BY due_at LIMIT ?", actor.DomainID, placeChunk).Scan(&ids).Error
		for i := 0; i < len(ids) && err == nil; i++ {
			_, err = t.place(ids[i])
		}
		more = len(ids) == placeChunk
		return err
	})
	return more, err
}

// place plans one of the domain's plugins, and stores what that changes. A freeze puts it off.
func (t *txn) place(id uuid.UUID) (*plan, error) {
	// The stamp is read before the values, so a value that changes in between is noticed next time.
	if err := t.Exec("UPDATE plugins p SET secret_stamp = "+secretStamp+", due_at = now() WHERE id = ?", id).Error; err != nil {
		return nil, err
	}
	p, err := t.readPlan(id)
	if err != nil || t.clock.Frozen {
		return p, err
	}
	was, stored := p.plugin, make(map[uuid.UUID]instance, len(p.instances))
	for _, i := range p.instances {
		stored[i.ID] = *i
	}
	p.decide()
	for _, i := range p.removed {
		if err := t.removeInstance(p, i, stored); err != nil {
			return nil, err
		}
	}
	for _, i := range p.instances {
		before, known := stored[i.ID]
		if known && reflect.DeepEqual(before, *i) {
			continue
		}
		if err := t.storeInstance(i); err != nil {
			return nil, err
		}
		if sup := &p.site(i).Supervisor; !known {
			if err := t.tell(i, sup, i.event("placed", fmt.Sprintf("Placed %s on %s", i.title(), sup.Name))); err != nil {
				return nil, err
			}
		}
	}
	return p, t.storePlan(p, was)
}

func (t *txn) removeInstance(p *plan, i *instance, stored map[uuid.UUID]instance) error {
	if _, known := stored[i.ID]; !known {
		return nil
	}
	t.touched[i.SupervisorID] = true
	t.Hint(instanceTopic)
	if err := t.Delete(i).Error; err != nil {
		return err
	}
	sup := &p.site(i).Supervisor
	return t.tell(i, sup, i.event("removed", fmt.Sprintf("Removed %s from %s", i.title(), sup.Name)))
}

func (t *txn) readPlan(id uuid.UUID) (*plan, error) {
	row, err := query.Take[plugin](t.Table("plugins").Where("id = ?", id), "plugin", id.String())
	if err != nil {
		return nil, err
	}
	p := &plan{plugin: row, clock: t.clock, siteOf: map[uuid.UUID]*site{}}
	hashes, err := secrets.Hashes(t.DB, models.System(p.DomainID), secretNames(p.Spec))
	if err != nil {
		return nil, err
	}
	p.releases, p.want = releasesOf(p.Spec, hashes)
	err = t.Raw(`
		WITH expired AS (DELETE FROM plugin_demands WHERE plugin_id = ? AND asked_at <= ?)
		SELECT * FROM plugin_demands WHERE plugin_id = ? AND asked_at > ? ORDER BY version`, id, t.clock.Now.Add(-demandLife), id, t.clock.Now.Add(-demandLife)).Scan(&p.demands).Error
	if err != nil {
		return nil, err
	}
	if p.instances, err = readInstances(t.Where("plugin_id = ?", id)); err != nil {
		return nil, err
	}
	err = t.Raw(`
		SELECT s.id, s.domain_id, s.name, s.state, s.approved, s.vouched, s.is_public, s.priority, s.labels, s.runtime, s.node_id, s.fault, s.host_network, s.silent, s.online,
			(SELECT count(*) FROM plugin_instances WHERE supervisor_id = s.id) AS load,
			ARRAY(SELECT i.run->>'version' FROM plugin_instances i JOIN plugins o ON o.id = i.plugin_id
				WHERE s.runtime = '' AND i.supervisor_id = s.id AND o.id <> ? AND lower(o.name) = lower(?)) AS namesakes
		FROM supervisor_readings s WHERE s.domain_id = ? OR s.is_public OR s.id IN (SELECT supervisor_id FROM plugin_instances WHERE plugin_id = ?)
		ORDER BY s.created_at, s.id`, id, p.Name, p.DomainID, id).Scan(&p.sites).Error
	for _, s := range p.sites {
		p.siteOf[s.Supervisor.ID] = s
	}
	return p, err
}

// releasesOf returns each version of a plugin as it runs, and the one that is wanted. Hashes gives that of each secret's value.
func releasesOf(p spec.Plugin, hashes map[string]string) (all map[string]release, want release) {
	all = make(map[string]release, len(p.Versions))
	for _, v := range p.Versions {
		v.PluginSettings = v.Over(p.PluginSettings)
		for name, secret := range v.Secrets {
			v.Secrets[name] = hashes[strings.ToLower(secret)]
		}
		all[v.Version] = newRelease(v)
	}
	return all, all[cmp.Or(p.Version, p.Versions[0].Version)]
}

// storePlan writes how a plugin stands, with a line for what is news.
func (t *txn) storePlan(p *plan, was plugin) error {
	err := t.Exec("UPDATE plugins SET stable = ?, target = ?, upgrade = ?, halted = ?, unplaced = ?, wanted = ?, due_at = ? WHERE id = ?",
		database.JSON(p.Stable), p.Target, p.Upgrade, p.Halted, p.Unplaced, p.Wanted, p.DueAt, p.ID).Error
	if err != nil {
		return err
	}
	var lines []models.Event
	switch version := p.want.Run.Version; p.Upgrade {
	case was.Upgrade:
	case models.RolloutHalted:
		lines = append(lines, models.Event{Level: models.Error, Kind: "plugin.upgrade_halted", Message: "The upgrade stopped, and what ran before goes on: " + p.Halted})
		if at := slices.IndexFunc(p.instances, func(i *instance) bool { return i.Role == models.Trial && i.Output != "" }); at >= 0 {
			lines[0].Diff = p.instances[at].Output
		}
	case models.RolloutRunning:
		lines = append(lines, models.Event{Kind: "plugin.upgrading", Message: fmt.Sprintf("Upgrading %s to %s", p.Name, version)})
	default:
		lines = append(lines, models.Event{Kind: "plugin.upgraded", Message: fmt.Sprintf("Every copy of %s has version %s", p.Name, version)})
	}
	if p.Unplaced != "" && was.Unplaced == "" {
		lines = append(lines, models.Event{Level: models.Warning, Kind: "plugin.unplaced", Message: fmt.Sprintf("Not all of %s can be placed: %s", p.Name, p.Unplaced)})
	}
	if p.Unplaced != was.Unplaced || p.Wanted != was.Wanted {
		events.Wake(t.Tx, p.DomainID)
	}
	for i := 0; i < len(lines) && err == nil; i++ {
		err = t.record(p.DomainID, lines[i].About(p.ID, p.Name))
	}
	return err
}
