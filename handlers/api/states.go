package api

import (
	"drover/models"
	"drover/models/spec"
	"drover/services/states"
)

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
		name: func(t models.TemplateDetail) string { return t.Name },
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
		name: func(c models.Configuration) string { return c.Name },
	}.mount(s)

	list(s, route{path: "/assignments", id: "list-assignments", summary: "List which node has which configuration, why, and how it stands", needs: spec.PermitRead},
		states.AssignmentSchema, s.States.Assignments)
	list(s, route{path: "/reports", id: "list-reports", summary: "List reports, newest first", needs: spec.PermitRead},
		states.ReportSchema, s.States.Reports)
	show(s, route{path: "/reports/{ref}", id: "show-report", summary: "Show the report with this whole id", needs: spec.PermitRead},
		s.States.Report)
}
