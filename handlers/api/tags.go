package api

import (
	"net/http"

	"drover/models"
	"drover/models/spec"
	"drover/services/nodes"
	"drover/services/policies"
)

// Trial is the body that tries a tag rule.
type Trial struct {
	Name string `json:"name,omitempty" doc:"The tag that it would give"`
	spec.Tag
}

func (s *server) mountTags() {
	list(s, route{path: "/tags", id: "list-tags", summary: "List the tags in use, and the tag rules", needs: spec.PermitRead}, nodes.TagSchema, s.Nodes.Tags)
	show(s, route{path: "/tags/{ref}", id: "show-tag", summary: "Show a tag's rule, and count its nodes", needs: spec.PermitRead}, s.Nodes.Tag)
	remove(s, route{
		path: "/tags/{ref}", id: "delete-tag", summary: "Take a tag off every node or, as an author, delete its rule",
		needs: spec.PermitOperate, orNeeds: spec.PermitAuthor,
	}, s.Nodes.DeleteTag)
	definition[spec.Tag, models.Tag]{
		noun: "tag", path: "/tags", save: policies.Foreseen(s.Nodes.SaveRule), get: s.Nodes.Tag,
		name: func(t models.Tag) string { return t.Name },
	}.mount(s)
	handle(s, route{
		method: http.MethodPost, path: "/tags/try", id: "try-tag", summary: "Evaluate a rule on every node, and change nothing",
		needs: spec.PermitRead, body: bodyOf[Trial](s),
	}, func(c *call) (models.RuleTrial, error) {
		return withBody(c, func(in Trial) (models.RuleTrial, error) { return s.Nodes.TryRule(c.ctx, c.actor, in.Name, in.Tag) })
	})
}
