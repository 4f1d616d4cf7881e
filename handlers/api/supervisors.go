package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/supervisors"
)

var evictParam = param("force", "Deregister it although it has instances, which are then placed elsewhere", huma.Schema{Type: huma.TypeBoolean})

// operating is a route for those who run supervisors and plugins.
func operating(method, path, id, summary string) route {
	return route{method: method, path: path, id: id, summary: summary, needs: spec.PermitOperate, orNeeds: spec.PermitManaged}
}

// post serves a route that takes nothing but its {ref}.
func post[T any](s *server, r route, do func(context.Context, models.Actor, string) (T, error)) {
	handle(s, r, func(c *call) (T, error) { return do(c.ctx, c.actor, c.ref) })
}

func (s *server) mountSupervisors() {
	list(s, route{path: "/supervisors", id: "list-supervisors", summary: "List the domain's supervisors", needs: spec.PermitRead}, supervisors.SupervisorSchema, s.Supervisors.Supervisors)
	show(s, route{path: "/supervisors/{ref}", id: "show-supervisor", summary: "Show a supervisor; its supervisor_id names it too", needs: spec.PermitRead}, s.Supervisors.Supervisor)

	r := operating(http.MethodPost, "/supervisors/publish", "publish-supervisor", "Make a supervisor that is no agent known, or send its heartbeat")
	r.body = bodyOf[spec.Publication](s)
	handle(s, r, func(c *call) (models.Supervisor, error) {
		return withBody(c, func(in spec.Publication) (models.Supervisor, error) { return s.Supervisors.Publish(c.ctx, c.actor, in) })
	})

	r = operating(http.MethodPost, "/supervisors/{ref}/register", "register-supervisor", "Approve a supervisor, which may then be given plugins and their secrets")
	r.body = optionalBodyOf[spec.SupervisorUpdate](s)
	handle(s, r, func(c *call) (models.Supervisor, error) {
		return withOptionalBody(c, func(in spec.SupervisorUpdate) (models.Supervisor, error) {
			return s.Supervisors.Register(c.ctx, c.actor, c.ref, in)
		})
	})

	r = operating(http.MethodPatch, "/supervisors/{ref}", "update-supervisor", "Edit a supervisor; making it public or private needs the managed permission")
	r.body, r.params = bodyOf[spec.SupervisorUpdate](s), []*huma.Param{ifVersionParam}
	handle(s, r, func(c *call) (models.Supervisor, error) {
		base, err := c.ifVersion()
		if err != nil {
			return models.Supervisor{}, err
		}
		return withBody(c, func(in spec.SupervisorUpdate) (models.Supervisor, error) {
			return s.Supervisors.Update(c.ctx, c.actor, c.ref, in, base)
		})
	})

	post(s, operating(http.MethodPost, "/supervisors/{ref}/enable", "enable-supervisor", "Let a supervisor start and remove instances again"), s.Supervisors.Enable)
	post(s, operating(http.MethodPost, "/supervisors/{ref}/disable", "disable-supervisor", "Have nothing on a supervisor started or removed"), s.Supervisors.Disable)

	r = operating(http.MethodDelete, "/supervisors/{ref}", "deregister-supervisor", "Deregister a supervisor")
	r.status, r.params = http.StatusNoContent, []*huma.Param{evictParam}
	handle(s, r, func(c *call) (noContent, error) {
		force, err := c.flag(evictParam)
		if err != nil {
			return noContent{}, err
		}
		return noContent{}, s.Supervisors.Deregister(c.ctx, c.actor, c.ref, force)
	})
}
