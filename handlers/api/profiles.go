package api

import (
	"net/http"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

var connectionKeys = []string{"kind", "endpoint", "secret", "ca", "server_url", "user", "project", "domain", "application_credential", "region", "description"}

func (s *server) mountProfiles() {
	list(s, route{path: "/connections", id: "list-connections", summary: "List connections, without their secrets", needs: spec.PermitRead}, clusters.ConnectionSchema, s.Clusters.Connections)
	show(s, route{path: "/connections/{ref}", id: "show-connection", summary: "Show a connection, without its secret", needs: spec.PermitRead}, s.Clusters.Connection)
	remove(s, route{path: "/connections/{ref}", id: "delete-connection", summary: "Delete a connection that no profile uses", needs: spec.PermitAdmin}, s.Clusters.DeleteConnection)
	definition[spec.Connection, models.Connection]{
		noun: "connection", path: "/connections", save: s.Clusters.SaveConnection, get: s.Clusters.Connection,
		name: func(c models.Connection) string { return c.Name }, needs: spec.PermitAdmin,
		unreadable: unquoted("a connection's kind is "+strings.Join(spec.ConnectDocker.Choices(), " or ")+", and its other keys are "+
			strings.Join(connectionKeys[1:], ", ")+", each with text", connectionKeys...),
	}.mount(s)

	handle(s, route{method: http.MethodGet, path: "/profile-types", id: "list-profile-types", summary: "List the profile types that this server offers", needs: spec.PermitRead},
		func(c *call) (models.Page[models.ProfileType], error) {
			all, err := s.Clusters.ProfileTypes(c.ctx, c.actor)
			return models.Page[models.ProfileType]{Items: all, Total: int64(len(all))}, err
		})
	show(s, route{path: "/profile-types/{ref}", id: "show-profile-type", summary: "Show a profile type with its properties, recoveries and operations", needs: spec.PermitRead},
		s.Clusters.ProfileType)

	list(s, route{path: "/profiles", id: "list-profiles", summary: "List profiles", needs: spec.PermitRead}, clusters.ProfileSchema, s.Clusters.Profiles)
	show(s, route{path: "/profiles/{ref}", id: "show-profile", summary: "Show a profile, without its secrets", needs: spec.PermitRead}, s.Clusters.Profile)
	remove(s, route{path: "/profiles/{ref}", id: "delete-profile", summary: "Delete a profile that no node or cluster uses", needs: spec.PermitAuthor}, s.Clusters.DeleteProfile)
	definition[spec.Profile, models.Profile]{
		noun: "profile", path: "/profiles", save: s.Clusters.SaveProfile, get: s.Clusters.Profile,
		name: func(p models.Profile) string { return p.Name },
	}.mount(s)
	handle(s, route{
		method: http.MethodPatch, path: "/profiles/{ref}", id: "update-profile", summary: "Rename a profile, or replace its metadata",
		needs: spec.PermitAuthor, body: bodyOf[spec.ProfileUpdate](s),
	}, func(c *call) (models.Profile, error) {
		return withBody(c, func(in spec.ProfileUpdate) (models.Profile, error) {
			return s.Clusters.UpdateProfile(c.ctx, c.actor, c.ref, in)
		})
	})
}
