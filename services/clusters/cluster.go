package clusters

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/query"
)

// ClusterSchema says how clusters are filtered and sorted.
var ClusterSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "profile", "spec->>'description'", "id"),
		query.Text("name", "name"),
		query.Choice("status", "status", models.ClusterActive.Choices()...),
		query.Ref("profile", "profile_id", "profile"),
		query.Flag("held", "(held <> '')").Describe("Whether recovery is holding back"),
		query.Sorted("members", "members", "bigint"),
		query.Sorted("created_at", "created_at", "timestamptz"),
		query.Sorted("updated_at", "updated_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// Clusters returns a page of clusters.
func (s *Service) Clusters(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Cluster], error) {
	return page[models.Cluster](ctx, s, actor, "cluster_readings", ClusterSchema, list)
}

// Cluster returns a cluster with its members.
func (s *Service) Cluster(ctx context.Context, actor models.Actor, ref string) (models.ClusterDetail, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.ClusterDetail{}, err
	}
	return database.View(ctx, s.db, func(db *gorm.DB) (c models.ClusterDetail, err error) {
		if c.Cluster, err = Find(db, actor, ref); err != nil {
			return c, err
		}
		c.Nodes = []models.Member{}
		err = memberReadings(db, c.ID).Scan(&c.Nodes).Error
		return c, err
	})
}

// Find is Cluster without the members, for services that have checked their own permission.
func Find(db *gorm.DB, actor models.Actor, ref string) (models.Cluster, error) {
	return query.Get[models.Cluster](query.InDomain(db, "cluster_readings", actor), "cluster", ref)
}

func memberReadings(db *gorm.DB, clusterID uuid.UUID) *gorm.DB {
	return db.Raw(`
		SELECT n.*, COALESCE(h.verdict, 'unchecked') AS health, COALESCE(h.recoveries, 0) AS recoveries, o.kind IS NOT NULL AS operated,
			COALESCE('recovery is held while an operation ' || CASE o.kind WHEN 'reboot' THEN 'reboots it' WHEN 'upgrade' THEN 'upgrades its agent' END, h.reason, '') AS health_reason,
			COALESCE(h.since, n.status_at) AS since, COALESCE(h.strikes, 0) AS strikes, COALESCE(h.proved, false) AS proved,
			COALESCE((SELECT min(kind) FROM actions WHERE target_id = n.id AND ended_at IS NULL), '') AS busy,
			EXISTS (SELECT FROM active_models WHERE node_id = n.id AND state = 'running') AS modelling,
			EXISTS (SELECT FROM nodes WHERE id = n.id AND adopted_id = physical_id) AS adopted,
			EXISTS (SELECT FROM assignments a JOIN configurations c ON c.id = a.configuration_id
				WHERE a.node_id = n.id AND (a.status = 'Failed' OR a.revision <> c.stable)) AS doubted
		FROM node_readings n LEFT JOIN member_health h ON h.node_id = n.id
		LEFT JOIN LATERAL (SELECT kind FROM operated_nodes WHERE node_id = n.id AND kind <> 'command' LIMIT 1) o ON true
		WHERE n.cluster_id = ? ORDER BY n.index`, clusterID)
}

// ExportClusters returns every cluster, by name.
func (s *Service) ExportClusters(tx *database.Tx, actor models.Actor) ([]models.Edit[spec.Cluster], error) {
	return query.Definitions[spec.Cluster](tx.DB, "clusters", actor)
}

// cluster is a cluster with what only this package needs of it.
type cluster struct {
	models.Cluster
	WantedID  uuid.UUID
	LastIndex int
	CrowdedAt *time.Time
	Doomed    bool
}

func (c *cluster) ref() models.NodeRef { return models.NodeRef{ID: c.ID, Name: c.Name} }

func (t *txn) cluster(ref string) (*cluster, error) {
	c, err := query.Get[cluster](query.InDomain(t.DB, "cluster_readings", t.actor), "cluster", ref)
	return &c, err
}

// clusterOf returns nil for an orphan.
func (t *txn) clusterOf(n *node) (*cluster, error) {
	if n.ClusterID == nil {
		return nil, nil
	}
	return t.cluster(n.ClusterID.String())
}

// idleCluster returns a cluster that has no action in progress.
func (t *txn) idleCluster(ref string) (*cluster, error) {
	c, err := t.cluster(ref)
	if err != nil {
		return nil, err
	}
	return c, t.refuseBusy("cluster", c.ID)
}

// freeCluster is idleCluster for a request that means to keep the cluster, even one whose deletion failed.
func (t *txn) freeCluster(ref string) (*cluster, error) {
	c, err := t.idleCluster(ref)
	if err != nil || !c.Doomed {
		return c, err
	}
	c.Doomed, c.Held = false, ""
	return c, t.storeCluster(c)
}

// storeCluster writes all but the spec.
func (t *txn) storeCluster(c *cluster) error {
	events.Wake(t.Tx, c.DomainID)
	return t.Exec("UPDATE clusters SET wanted_id = ?, profile_id = ?, last_index = ?, held = ?, crowded_at = ?, doomed = ?, built_at = ? WHERE id = ?",
		c.WantedID, c.ProfileID, c.LastIndex, c.Held, c.CrowdedAt, c.Doomed, c.BuiltAt, c.ID).Error
}

// amend stores a clean spec, with its event.
func (t *txn) amend(c *cluster, after spec.Cluster) (models.Change, error) {
	change, err := events.Define(t.Tx, t.actor, clusterKind, models.Edit[spec.Cluster]{Name: c.Name, Spec: after},
		events.Column{Name: "wanted_id", Value: c.WantedID}, events.Column{Name: "profile_id", Value: c.ProfileID},
		events.Column{Name: "created_by", Value: c.CreatedBy}, events.Column{Name: "check_due_at", Value: t.clock.Now.Add(time.Duration(healthOf(after).Interval))})
	c.ID, c.Spec, c.DesiredCapacity, c.MinSize, c.MaxSize = change.ID, after, after.Size(), after.MinSize, after.Max()
	return change, err
}

func (t *txn) setSize(c *cluster, size int) error {
	after := c.Spec
	after.DesiredCapacity = &size
	_, err := t.amend(c, after)
	return err
}

// member is a node of a cluster, with all that choosing among members goes by.
type member struct {
	Node node `gorm:"embedded"`
	// Busy is the kind of an action in progress on it.
	Busy models.ActionKind
	// Modelling says that its model is running.
	Modelling bool
	// Operated says that an operation is rebooting it or upgrading its agent.
	Operated bool
	// Adopted says that Drover did not make its machine.
	Adopted bool
	// Doubted says that one of its configurations has failed, or has a revision that no roll-out has proved.
	Doubted bool
	Record  record `gorm:"embedded"`
}

// members locks and returns those of a cluster's nodes that are not being deleted, by index.
func (t *txn) members(c *cluster) (all []*member, err error) {
	var ids []uuid.UUID
	if err := t.Raw("SELECT id FROM nodes WHERE cluster_id = ?", c.ID).Scan(&ids).Error; err != nil {
		return nil, err
	}
	if _, err := nodes.Lock(t.Tx, ids); err != nil {
		return nil, err
	}
	err = memberReadings(t.DB, c.ID).Scan(&all).Error
	return slices.DeleteFunc(all, func(m *member) bool { return m.Node.Status == models.NodeDeleting }), err
}
