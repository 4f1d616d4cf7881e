package supervisors

import (
	"context"
	"maps"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

var asMade = []query.Key{{SQL: "created_at"}, {SQL: "id"}}

// The catalogues list all that Cloudforet's queries can name.
var (
	supervisorCatalogue = query.Catalogue{
		Schema: query.Schema{
			Fields: []query.Field{
				query.Compared("supervisor_id", "supervisor_id", query.Plain),
				query.Compared("name", "name", query.Plain),
				query.Compared("hostname", "hostname", query.Plain),
				query.Compared("state", "state", query.Plain),
				query.Compared("is_public", "is_public", query.Plain),
				query.Compared("priority", "priority", query.Plain),
				query.Compared("labels", "labels", query.Labelled),
				query.Compared("tags", "tags", query.Nested),
				query.Compared("domain_id", "domain_id", query.Plain),
				query.Compared("created_at", "created_at", query.Instant),
				query.Compared("updated_at", "updated_at", query.Instant),
			},
			Sort:   []query.Order{{Field: "name"}},
			Unique: asMade,
		},
		Keywords: []string{"supervisor_id", "name", "hostname"},
		Minimal:  []string{"supervisor_id", "name", "state", "is_public", "labels"},
	}
	instanceCatalogue = query.Catalogue{
		Schema: query.Schema{
			Fields: []query.Field{
				query.Compared("plugin_id", "plugin_id", query.Plain),
				query.Compared("version", "version", query.Plain),
				query.Compared("state", "state", query.Plain),
				query.Compared("endpoint", "endpoint", query.Plain),
				query.Compared("endpoints", "endpoints", query.Plain),
				query.Compared("managed", "managed", query.Plain),
				query.Compared("domain_id", "domain_id", query.Plain),
				query.Compared("supervisor_id", "supervisor_id", query.Plain),
				query.Compared("supervisor_name", "supervisor_name", query.Plain),
				query.Compared("hostname", "hostname", query.Plain),
			},
			Sort:   []query.Order{{Field: "plugin_id"}},
			Unique: asMade,
		},
		Keywords: []string{"supervisor_id", "hostname", "plugin_id"},
		Minimal:  []string{"plugin_id", "version", "state", "endpoint", "endpoints"},
	}
)

func ownRows(view string, actor models.Actor) query.Scope {
	return func(db *gorm.DB) *gorm.DB { return query.InDomain(db, view, actor) }
}

// FindSupervisors answers one of Cloudforet's queries from the domain's own supervisors.
func (s *Service) FindSupervisors(ctx context.Context, actor models.Actor, q query.Query) (found query.Found[models.Supervisor], err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return found, err
	}
	found, err = query.Select[models.Supervisor](ctx, s.db, ownRows("supervisor_readings", actor), supervisorCatalogue, q)
	for i := 0; i < len(found.Items) && found.Only != nil; i++ {
		sup, labels := &found.Items[i], spec.Values{}
		for name := range sup.Labels {
			labels[name] = spec.Value{}
		}
		labels = found.Entries("labels", labels)
		maps.DeleteFunc(sup.Labels, func(name, _ string) bool { _, asked := labels[name]; return !asked })
		sup.Tags = found.Entries("tags", sup.Tags)
	}
	return found, err
}

// FindInstances answers one of Cloudforet's queries from the instances of the domain's plugins.
// Asked by the hostname of a supervisor that publishes itself, it answers from all of that one's: see Fetching.
func (s *Service) FindInstances(ctx context.Context, actor models.Actor, q query.Query) (found query.Found[models.Instance], err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return found, err
	}
	scope := ownRows("instance_readings", actor)
	if hostname := q.Equal["hostname"].Text(); hostname != "" {
		// A query that is refused has shown the supervisor nothing.
		if err := instanceCatalogue.Check(q); err != nil {
			return found, err
		}
		id, err := s.Fetching(ctx, actor, hostname)
		if err != nil {
			return found, err
		}
		if id != uuid.Nil {
			// These two have named the supervisor. As filters they would hide rows from it.
			q.Equal = maps.Clone(q.Equal)
			delete(q.Equal, "hostname")
			delete(q.Equal, "domain_id")
			scope = func(db *gorm.DB) *gorm.DB { return db.Table("instance_readings").Where("supervisor_uuid = ?", id) }
		}
	}
	found, err = query.Select[models.Instance](ctx, s.db, scope, instanceCatalogue, q)
	for i, instance := range found.Items {
		if instance.DomainID != actor.DomainID {
			instance.Output = ""
		}
		found.Items[i] = shown(actor, instance)
	}
	return found, err
}

// Stat answers one of Cloudforet's statistics queries from the domain's own supervisors.
func (s *Service) Stat(ctx context.Context, actor models.Actor, stat query.Stat) (query.Stats, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return query.Stats{}, err
	}
	return query.Summarise(ctx, s.db, ownRows("supervisor_readings", actor), supervisorCatalogue, stat)
}
