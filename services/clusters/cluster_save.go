package clusters

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/states"
)

// MaxClusters is how many clusters a domain holds, and MaxTimeout the longest that an action may take.
const (
	MaxClusters = 1000
	MaxTimeout  = spec.Duration(7 * 24 * time.Hour)
)

var clusterKind = events.Kind{Name: models.KindCluster, Noun: "cluster", Table: "clusters", Limit: MaxClusters}

// SaveCluster stores a cluster, and starts the action that brings its members into line: with its size, and then with its profile.
func (s *Service) SaveCluster(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Cluster]) (change models.Change, err error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return change, err
	}
	err = s.within(tx, actor, func(t *txn) (err error) {
		change, _, err = t.saveCluster(edit, rollIfChanged)
		return err
	})
	return change, err
}

// CreateCluster makes a cluster under a name that is free.
func (s *Service) CreateCluster(ctx context.Context, actor models.Actor, name string, in spec.Cluster) (models.Action, error) {
	return s.request(ctx, actor, spec.PermitAuthor, func(t *txn) (*action, error) {
		_, a, err := t.saveCluster(models.Edit[spec.Cluster]{Name: name, Spec: in, Base: new(0)}, rollIfChanged)
		return a, err
	})
}

// UpdateCluster edits a cluster. Naming a profile, even the present one, moves every member that has another to it.
func (s *Service) UpdateCluster(ctx context.Context, actor models.Actor, ref string, in spec.ClusterUpdate) (models.Action, error) {
	return s.request(ctx, actor, spec.PermitAuthor, func(t *txn) (*action, error) {
		c, err := t.cluster(ref)
		if err != nil {
			return nil, err
		}
		if in.Name != nil {
			if err := t.renameCluster(c, *in.Name); err != nil {
				return nil, err
			}
		}
		after, roll := c.Spec, rollIfChanged
		after.Profile, after.Timeout = cmp.Or(in.Profile, after.Profile), cmp.Or(in.Timeout, after.Timeout)
		after.Metadata, after.Config = *cmp.Or(in.Metadata, &after.Metadata), *cmp.Or(in.Config, &after.Config)
		if in.Profile != "" {
			if roll = rollAlways; in.ProfileOnly {
				roll = rollNever
			}
		}
		_, a, err := t.saveCluster(models.Edit[spec.Cluster]{Name: c.Name, Spec: after}, roll)
		if err != nil || a != nil {
			return a, err
		}
		a = asked(t.newAction(models.ClusterUpdate, c.ref(), c), in)
		return a, t.noted(a, "Its record is edited")
	})
}

func (t *txn) renameCluster(c *cluster, name string) (err error) {
	before := c.Name
	if c.Name, err = t.rename(clusterKind, c.ID, before, name); err != nil || strings.EqualFold(c.Name, before) {
		return err
	}
	// Members would silently gain or lose the configurations that go by either name.
	return query.Unused(t.Table(`(
		SELECT used_by FROM cluster_uses WHERE cluster_id = ? UNION ALL
		SELECT 'configuration ' || name FROM configurations, jsonb_path_query(spec::jsonb, 'lax $.targets.cluster') target(ref)
			WHERE domain_id = ? AND lower(ref #>> '{}') IN (lower(?), lower(?)) UNION ALL
		SELECT 'configuration ' || name FROM configurations, jsonb_path_query(spec::jsonb, 'lax $.overrides[*].cluster') target(ref)
			WHERE domain_id = ? AND lower(ref #>> '{}') IN (lower(?), lower(?))) AS uses`,
		c.ID, c.DomainID, before, c.Name, c.DomainID, before, c.Name), fmt.Sprintf("the name %s or %s", before, c.Name))
}

// rolling says when a save moves members to the spec's profile.
type rolling int

const (
	rollIfChanged rolling = iota
	rollAlways
	rollNever
)

// saveCluster returns the action that it starts, if it starts one.
func (t *txn) saveCluster(edit models.Edit[spec.Cluster], roll rolling) (change models.Change, a *action, err error) {
	if edit.Name, err = spec.CleanWideName(edit.Name); err != nil {
		return change, nil, spec.Invalid("name", "%s", err)
	}
	c := &cluster{}
	if err := query.InDomain(t.DB, "cluster_readings", t.actor).Where("lower(name) = lower(?)", edit.Name).Scan(c).Error; err != nil {
		return change, nil, err
	}
	if err := edit.Follows("cluster", c.Version); err != nil {
		return change, nil, err
	}
	p, err := findProfile(t.DB, t.actor, strings.TrimSpace(edit.Spec.Profile))
	if err != nil {
		return change, nil, err
	}
	typ, err := t.s.typeOf(p.Type)
	if err != nil {
		return change, nil, err
	}
	after, isNew := edit.Spec, c.ID == uuid.Nil
	if after.Profile = p.Name; isNew {
		c.Cluster = models.Cluster{DomainID: t.actor.DomainID, Name: edit.Name, ProfileID: p.ID, ProfileType: p.Type, CreatedBy: t.actor.Name}
	}
	if err := fitTo(c, typ, &after); err != nil {
		return change, nil, err
	}
	rolls := !isNew && (roll == rollAlways || roll == rollIfChanged && p.ID != c.WantedID)
	resizes, tags, config := after.Size() != c.DesiredCapacity, c.Spec.Tags, c.Spec.Config
	if !isNew && (rolls || resizes || p.ID != c.WantedID) {
		if c, err = t.freeCluster(c.ID.String()); err != nil {
			return change, nil, err
		}
	}
	if c.WantedID = p.ID; roll == rollNever {
		c.ProfileID = p.ID
	}
	if change, err = t.amend(c, after); err != nil {
		return change, nil, err
	}
	if !isNew && c.Members > 0 && !slices.Equal(tags, after.Tags) {
		change.Warnings = append(change.Warnings, "The tags go to members made from now on. The present ones keep theirs.")
	}
	if !maps.EqualFunc(config, after.Config, spec.Value.Equal) {
		change.Warnings = append(change.Warnings, c.configWarnings()...)
	}
	switch {
	case isNew:
		a = t.clusterAction(models.ClusterCreate, c)
	case rolls:
		a = t.clusterAction(models.ClusterUpdate, c)
	case resizes:
		a = t.clusterAction(models.ClusterResize, c)
	default:
		if c.ProfileID != c.WantedID && c.ActionID == nil {
			change.Warnings = append(change.Warnings, fmt.Sprintf("Its update to %s did not finish. `drover cluster update %s --profile %[1]s` tries again.", p.Name, c.Name))
		}
		return change, nil, t.storeCluster(c)
	}
	a.Inputs = spec.Values{"profile": spec.StringValue(p.Name), "desired_capacity": spec.IntValue(int64(after.Size()))}
	// An update grows the cluster only once the new profile is proved.
	if err := t.fit(c, a, !rolls); err != nil {
		return change, nil, err
	}
	if rolls {
		if err := t.planUpdate(c, a, &change); err != nil {
			return change, nil, err
		}
	}
	describeFit(&change, c, a, typ)
	return change, a, t.launchCluster(a)
}

// fitTo cleans a spec as the next one of a cluster whose profile is of this type.
func fitTo(c *cluster, typ driver.Type, in *spec.Cluster) error {
	if typ.Name != c.ProfileType {
		return spec.Invalid("profile", "the members of %s are of type %s, and %s is of type %s", c.Name, c.ProfileType, in.Profile, typ.Name)
	}
	if in.DesiredCapacity == nil {
		in.DesiredCapacity = new(max(min(c.DesiredCapacity, ceiling(in.Max())), in.MinSize))
	}
	if !typ.Makes && in.Size() >= in.MinSize {
		// Hosts join by themselves, and a file that was written before they came must not send them away.
		in.DesiredCapacity = new(max(in.Size(), min(c.Members, ceiling(in.Max()))))
	}
	var errs spec.Errors
	errs.Nest("", cleanCluster(in))
	for i := 0; in.Health != nil && i < len(in.Health.Recover); i++ {
		errs.Nest("", refuseRecovery(typ, fmt.Sprintf("health.recover[%d]", i), in.Health.Recover[i]))
	}
	return errs.Err()
}

// CheckCluster returns the faults that saving a cluster would, but for what depends on its profile.
func CheckCluster(edit models.Edit[spec.Cluster]) error {
	var errs spec.Errors
	_, err := spec.CleanWideName(edit.Name)
	errs.Nest("name", err)
	if strings.TrimSpace(edit.Spec.Profile) == "" {
		errs.Add("profile", "a profile is required")
	}
	errs.Nest("", cleanCluster(&edit.Spec))
	return errs.Err()
}

func cleanCluster(in *spec.Cluster) (err error) {
	var errs spec.Errors
	if in.Description = models.Description(in.Description); in.Max() == spec.NoLimit {
		in.MaxSize = nil
	}
	errs.Nest("", checkSize(*in))
	if in.Timeout != 0 && (in.Timeout < spec.Duration(time.Second) || in.Timeout > MaxTimeout) {
		errs.Add("timeout", "this must be from 1 second to %s", MaxTimeout)
	}
	in.Tags, err = spec.CleanTags(in.Tags)
	errs.Nest("tags", err)
	in.Metadata, err = nodes.CleanMetadata(in.Metadata)
	errs.Nest("metadata", err)
	in.Config, err = nodes.CleanMetadata(in.Config)
	errs.Nest("config", err)
	if format := strings.TrimSpace(in.Config[spec.NameFormatKey].Text()); format != "" {
		_, err := spec.CleanNodeName(memberName(format, 1_000_000_000))
		errs.Nest("config."+spec.NameFormatKey, err)
	}
	if errs.Nest("rollout", states.CleanRollout(&in.Rollout)); in.Rollout.By != "" {
		errs.Add("rollout.by", "a cluster's update goes by index, sick members first")
	}
	if in.Health != nil {
		in.Health = new(*in.Health)
		errs.Nest("health", cleanHealth(in.Health))
	}
	return errs.Err()
}

// describeFit tells whoever saves a cluster what that does to machines.
func describeFit(change *models.Change, c *cluster, a *action, typ driver.Type) {
	added, removed := a.Outputs.NodesAdded, a.Outputs.NodesRemoved
	change.Leaves, change.ActionID, change.Destroys = models.ReachOf(removed), &a.ID, a.Outputs.Destroys
	switch {
	case len(added) > 0:
		change.Warnings = append(change.Warnings, fmt.Sprintf("This makes %s.", models.Count(len(added), "machine")))
	case len(removed) > 0 && typ.Makes:
		change.Warnings = append(change.Warnings, fmt.Sprintf("This destroys %s.", models.Count(len(removed), "machine")))
	case !typ.Makes && c.Members < c.DesiredCapacity:
		change.Warnings = append(change.Warnings, "Drover cannot make hosts. Add them by hand, or with the model step join.")
	}
}

// RemoveCluster deletes a cluster that has no members, for a fleet file that no longer defines it.
func (s *Service) RemoveCluster(tx *database.Tx, actor models.Actor, ref string) (models.Reach, error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return models.ReachOf(nil), err
	}
	return models.ReachOf(nil), s.within(tx, actor, func(t *txn) error {
		c, err := t.cluster(ref)
		if err != nil {
			return err
		} else if c.Members > 0 {
			return models.Refuse(models.Conflict, "it has %s; `drover cluster delete` deletes it with them", models.Count(c.Members, "member"))
		}
		_, err = t.deleteCluster(c, spec.Deletion{})
		return err
	})
}
