package states

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/template"
)

// expander resolves templates for some nodes as their agents do, but with each secret masked.
type expander struct {
	db        *gorm.DB
	domainID  uuid.UUID
	nodes     map[uuid.UUID]candidate
	holds     map[pair]*Hold
	facts     map[uuid.UUID]spec.Values
	metadata  map[uuid.UUID]spec.Values
	templates map[string]spec.Template
}

func newExpander(db *gorm.DB, domainID uuid.UUID, ids []uuid.UUID) (x *expander, err error) {
	x = &expander{db: db, domainID: domainID, nodes: map[uuid.UUID]candidate{}, metadata: map[uuid.UUID]spec.Values{}, templates: map[string]spec.Template{}}
	candidates, err := readCandidates(db, ids)
	if err != nil {
		return nil, err
	}
	for _, node := range candidates {
		x.nodes[node.ID] = node
	}
	var rows []models.Node
	if err := db.Raw("SELECT id, metadata FROM nodes WHERE id = ANY (?::uuid[])", database.Array(ids)).Scan(&rows).Error; err != nil {
		return nil, err
	}
	for _, row := range rows {
		x.metadata[row.ID] = row.Metadata
	}
	if x.holds, err = holdsOn(db, ids); err != nil {
		return nil, err
	}
	x.facts, err = nodes.FactsOf(db, ids)
	return x, err
}

func (x *expander) reason(e *edition, id uuid.UUID) string {
	return e.reason(x.nodes[id], x.holds[pair{id, e.ConfigurationID}])
}

func (x *expander) template(e *edition) (t spec.Template, err error) {
	t, read := x.templates[e.TemplateHash]
	if !read {
		t, err = readTemplate(x.db, x.domainID, e.TemplateHash)
		x.templates[e.TemplateHash] = t
	}
	return t, err
}

func (x *expander) expand(e *edition, id uuid.UUID) ([]template.Resolved, error) {
	t, err := x.template(e)
	if err != nil {
		return nil, err
	}
	node, masks := x.nodes[id], map[string]string{}
	for name := range e.Secrets {
		masks[name] = "<secret " + name + ">"
	}
	return template.Expand(t, template.Scope{
		Parameters: e.parameters(e.overrides(node)), Facts: x.facts[id], Secrets: masks, StandIns: true,
		Node: protocol.Node{ID: id, Name: node.Name, Tags: node.Tags, Metadata: x.metadata[id]},
	})
}

// Resolve returns a configuration as one node gets it, or would if it were a target, with where each value came from.
func (s *Service) Resolve(ctx context.Context, actor models.Actor, ref, nodeRef string) (r models.Resolution, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return r, err
	}
	db := s.db.Read(ctx)
	c, err := FindConfiguration(db, actor, ref)
	if err != nil {
		return r, err
	}
	if strings.TrimSpace(nodeRef) == "" {
		return r, spec.Invalid("node", "a node is required")
	}
	id, err := nodes.Find(db, actor, nodeRef)
	if err != nil {
		return r, err
	}
	err = db.Raw("SELECT COALESCE(max(revision), ?) FROM assignments WHERE (node_id, configuration_id) = (?, ?)", c.Revision, id, c.ID).Scan(&r.Revision).Error
	if err != nil {
		return r, err
	}
	e, err := readEdition(db, c.ID, r.Revision)
	if err != nil || e == nil {
		return r, cmp.Or(err, query.NotFound("configuration", ref))
	}
	x, err := newExpander(db, actor.DomainID, []uuid.UUID{id})
	if err != nil {
		return r, err
	}
	t, err := x.template(e)
	if err != nil {
		return r, err
	}
	r.Node, r.Configuration, r.Reason = x.nodes[id].NodeRef, c.Name, x.reason(e, id)
	r.Template, r.Parameters, r.States = fmt.Sprintf("%s@%d", e.TemplateName, e.TemplateVersion), origins(t, e, x.nodes[id]), []spec.State{}
	expanded, err := x.expand(e, id)
	if errors.As(err, new(spec.Errors)) {
		r.Fault, err = err.Error(), nil
	}
	for _, one := range expanded {
		if one.LeftOut == "" {
			r.States = append(r.States, one.State)
		}
	}
	return r, err
}

func origins(t spec.Template, e *edition, node candidate) []models.Origin {
	all, overrides := []models.Origin{}, e.overrides(node)
	for _, name := range slices.Sorted(maps.Keys(t.Parameters)) {
		settings := []models.Setting{{Value: t.Parameters[name].Default, Source: "the template's default"}, {Value: e.Spec.Parameters[name], Source: "the configuration"}}
		for _, i := range overrides {
			o, whose := e.Spec.Overrides[i], "this node"
			if o.Cluster != "" {
				whose = "members of cluster " + o.Cluster
			} else if len(o.Tags) > 0 {
				whose = "nodes tagged " + strings.Join(o.Tags, " and ")
			}
			settings = append(settings, models.Setting{Value: o.Parameters[name], Source: fmt.Sprintf("overrides[%d], for %s", i, whose)})
		}
		// Saving made sure that one of them has a value.
		settings = slices.DeleteFunc(settings, func(s models.Setting) bool { return s.Value.IsZero() })
		slices.Reverse(settings)
		all = append(all, models.Origin{Name: name, Setting: settings[0], Hides: settings[1:]})
	}
	return all
}
