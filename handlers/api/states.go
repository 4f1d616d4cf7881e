package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/states"
)

var nodeParam = &huma.Param{Name: "node", In: "query", Required: true, Description: "A name, an id or a short id", Schema: &oneText}

func (s *server) mountStates() {
	list(s, route{path: "/templates", id: "list-templates", summary: "List state templates", needs: spec.PermitRead},
		states.TemplateSchema, s.States.Templates)
	show(s, route{path: "/templates/{ref}", id: "show-template", summary: "Show a template's newest version, or the one that NAME@3 names", needs: spec.PermitRead},
		s.States.Template)
	listOf(s, route{path: "/templates/{ref}/versions", id: "list-template-versions", summary: "List a template's versions", needs: spec.PermitRead},
		states.VersionSchema, s.States.Versions)
	remove(s, route{path: "/templates/{ref}", id: "delete-template", summary: "Delete an unused template and all its versions", needs: spec.PermitAuthor},
		s.States.DeleteTemplate)
	definition[spec.Template, models.TemplateDetail]{
		noun: "template", path: "/templates", save: s.States.SaveTemplate, get: s.States.Template,
		name: func(t models.TemplateDetail) string { return t.Name }, previews: true,
	}.mount(s)

	list(s, route{path: "/configurations", id: "list-configurations", summary: "List state configurations", needs: spec.PermitRead},
		states.ConfigurationSchema, s.States.Configurations)
	show(s, route{path: "/configurations/{ref}", id: "show-configuration", summary: "Show a configuration", needs: spec.PermitRead},
		s.States.Configuration)
	listOf(s, route{path: "/configurations/{ref}/revisions", id: "list-configuration-revisions", summary: "List a configuration's revisions", needs: spec.PermitRead},
		states.RevisionSchema, s.States.Revisions)
	remove(s, route{path: "/configurations/{ref}", id: "delete-configuration", summary: "Delete a configuration; nothing on its nodes is undone", needs: spec.PermitAuthor},
		s.States.DeleteConfiguration)
	definition[spec.Configuration, models.Configuration]{
		noun: "configuration", path: "/configurations", save: s.States.SaveConfiguration, get: s.States.Configuration,
		name: func(c models.Configuration) string { return c.Name }, previews: true,
	}.mount(s)
	handle(s, route{
		method: http.MethodGet, path: "/configurations/{ref}/resolution", id: "resolve-configuration",
		summary: "Show a configuration as one node gets it, and where each value came from", needs: spec.PermitRead, params: []*huma.Param{nodeParam},
	}, func(c *call) (models.Resolution, error) {
		return s.States.Resolve(c.ctx, c.actor, c.ref, c.params.Get(nodeParam.Name))
	})

	list(s, route{path: "/assignments", id: "list-assignments", summary: "List which node has which configuration, why, and how it stands", needs: spec.PermitRead},
		states.AssignmentSchema, s.States.Assignments)
	list(s, route{path: "/reports", id: "list-reports", summary: "List reports, newest first", needs: spec.PermitRead},
		states.ReportSchema, s.States.Reports)
	show(s, route{path: "/reports/{ref}", id: "show-report", summary: "Show the report with this whole id", needs: spec.PermitRead},
		s.States.Report)
}
