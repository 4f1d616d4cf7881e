package states

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
)

// candidate is a node as targets see it.
type candidate struct {
	models.NodeRef
	Tags models.Strings
	// Vouched are those of its tags that a person or a join token gave.
	Vouched models.Strings
	// ClusterID and Cluster are empty for an orphan. ClusterVouched says that more than its own word made it a member.
	ClusterID, Cluster string
	ClusterVouched     bool
}

func (c candidate) in(cluster string) bool {
	return cluster != "" && (strings.EqualFold(cluster, c.Cluster) || strings.EqualFold(cluster, c.ClusterID))
}

func readCandidates(db *gorm.DB, ids []uuid.UUID) (candidates []candidate, err error) {
	candidates = make([]candidate, 0, len(ids))
	err = database.Each(db.Raw(`
		SELECT id, name, tags, ARRAY(SELECT tag FROM node_tags WHERE node_id = n.id AND source IN ('person', 'token')),
			COALESCE(cluster_id::text, ''), COALESCE((SELECT name FROM clusters WHERE id = cluster_id), ''), cluster_vouched
		FROM nodes n WHERE id = ANY (?::uuid[])`, database.Array(ids)), func(scan func(...any) error) error {
		var c candidate
		err := scan(&c.ID, &c.Name, &c.Tags, &c.Vouched, &c.ClusterID, &c.Cluster, &c.ClusterVouched)
		candidates = append(candidates, c)
		return err
	})
	return candidates, err
}

// named is a list of nodes by name or id, made ready to test many.
type named map[string]bool

func newNamed(refs []string) named {
	set := make(named, len(refs))
	for _, ref := range refs {
		set[strings.ToLower(ref)] = true
	}
	return set
}

func (n named) has(node candidate) bool {
	return len(n) > 0 && (n[node.ID.String()] || n[strings.ToLower(node.Name)])
}

// edition is a revision, made ready to say what each of many nodes gets of it.
type edition struct {
	models.Revision
	Name string

	targeted named
	// overridden holds the nodes of each override.
	overridden []named
	// variants holds the content for each set of overrides that some node has.
	variants map[string]protocol.Content
}

func newEdition(name string, r models.Revision) *edition {
	e := &edition{Revision: r, Name: name, targeted: newNamed(r.Spec.Targets.Nodes), variants: map[string]protocol.Content{}}
	for _, o := range r.Spec.Overrides {
		e.overridden = append(e.overridden, newNamed(o.Nodes))
	}
	return e
}

type editionKey struct {
	ConfigurationID uuid.UUID `json:"configuration_id"`
	Number          int       `json:"number"`
}

func readEditions(db *gorm.DB, keys []editionKey) (map[editionKey]*edition, error) {
	var rows []struct {
		models.Revision
		Name string
	}
	err := db.Raw(`
		SELECT r.*, c.name FROM json_to_recordset(?::json) AS k (configuration_id uuid, number int)
		JOIN revisions r USING (configuration_id, number) JOIN configurations c ON c.id = r.configuration_id`, database.JSON(append([]editionKey{}, keys...))).Scan(&rows).Error
	editions := make(map[editionKey]*edition, len(rows))
	for _, row := range rows {
		editions[editionKey{row.ConfigurationID, row.Number}] = newEdition(row.Name, row.Revision)
	}
	return editions, err
}

// readEdition returns nil for revision 0, which is none.
func readEdition(db *gorm.DB, configurationID uuid.UUID, number int) (*edition, error) {
	key := editionKey{configurationID, number}
	editions, err := readEditions(db, []editionKey{key})
	return editions[key], err
}

// reason says why a node is a target, and is empty if it is not one. Hold may be nil.
func (e *edition) reason(node candidate, hold *Hold) string {
	switch t := e.Spec.Targets; {
	case node.Tags.HasAny(t.Exclude):
		return ""
	case hold != nil:
		return hold.Reason
	case e.targeted.has(node):
		return "named as a target"
	case node.in(t.Cluster):
		return "a member of cluster " + node.Cluster
	case len(t.Tags) > 0 && node.Tags.HasAll(t.Tags):
		return "tagged " + strings.Join(t.Tags, " and ")
	case t.All:
		return "all nodes are targets"
	default:
		return ""
	}
}

// withholds says why a target may not have the revision, and is empty if it may. Secrets
// go only where a person, a join token or an approval sent them: anything else is the node's own word.
func (e *edition) withholds(node candidate, hold *Hold) string {
	t := e.Spec.Targets
	switch {
	case len(e.Secrets) == 0, e.Spec.TrustClaims, t.All, e.targeted[node.ID.String()],
		e.targeted.has(node) && e.Vouched[strings.ToLower(node.Name)] == node.ID,
		len(t.Tags) > 0 && node.Vouched.HasAll(t.Tags), node.in(t.Cluster) && node.ClusterVouched,
		hold != nil && hold.trusts(node):
		return ""
	case e.targeted.has(node):
		return "withheld, because it has secrets and the node only claims its name; target the node by id"
	case node.in(t.Cluster):
		return "withheld, because it has secrets and the node joined its cluster on its own word; remove it from the cluster and add it by hand to vouch for it"
	default:
		return "withheld, because it has secrets and the node only claims its tags; add them by hand to vouch for it"
	}
}

// overrides returns the indexes of those that apply to a node, weakest first.
func (e *edition) overrides(node candidate) (indexes []int) {
	for i, o := range e.Spec.Overrides {
		if len(o.Tags) > 0 && node.Tags.HasAll(o.Tags) {
			indexes = append(indexes, i)
		}
	}
	for i, o := range e.Spec.Overrides {
		if node.in(o.Cluster) {
			indexes = append(indexes, i)
		}
	}
	for i, nodes := range e.overridden {
		if nodes.has(node) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (e *edition) parameters(overrides []int) spec.Values {
	values := spec.Values{}
	maps.Copy(values, e.Spec.Parameters)
	for _, i := range overrides {
		maps.Copy(values, e.Spec.Overrides[i].Parameters)
	}
	return values
}

// content returns the configuration section of a node. It holds no other node's values.
func (e *edition) content(node candidate) (protocol.Content, error) {
	overrides := e.overrides(node)
	key := fmt.Sprint(overrides)
	if content, ok := e.variants[key]; ok {
		return content, nil
	}
	body, err := json.Marshal(protocol.Configuration{
		ID: e.ConfigurationID, Name: e.Name, Revision: e.Number, Template: e.TemplateHash, Secrets: e.Secrets,
		Parameters: e.parameters(overrides), Mode: e.Spec.Mode, Schedule: e.Spec.Schedule, Windows: e.Spec.Windows,
	})
	e.variants[key] = protocol.Content{Hash: protocol.Hash(body), Body: body}
	return e.variants[key], err
}
