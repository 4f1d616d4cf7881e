package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

// Accepted is the action that a request has started or, in a dry run, would start.
type Accepted struct {
	models.Action
	Plan string `json:"plan,omitempty" doc:"In a dry run, a digest of outputs.destroys"`
}

var (
	destructionParam = param("plan", "The `plan` of a dry run. With it, the request is refused with 409 if it would destroy other machines", oneText)
	forceParam       = param("force", "Cancel what is being done to it first", huma.Schema{Type: huma.TypeBoolean})
	releaseParam     = param("release", "Leave the machines as they are", huma.Schema{Type: huma.TypeBoolean})
)

func (c *call) plan() string { return strings.TrimSpace(c.params.Get(destructionParam.Name)) }

func (s *server) mountActions() {
	list(s, route{path: "/actions", id: "list-actions", summary: "List actions, newest first", needs: spec.PermitRead}, clusters.ActionSchema, s.Clusters.Actions)
	show(s, route{path: "/actions/{ref}", id: "show-action", summary: "Show an action with its parts", needs: spec.PermitRead}, s.Clusters.Action)
	s.start(route{path: "/actions/{ref}/cancel", id: "cancel-action", summary: "Ask an action, and its parts, to stop"}, plain((*clusters.Service).Cancel))
}

// asker makes a call's request of a service that keeps to the call's terms.
type asker func(*call, *clusters.Service) (models.Action, error)

// start serves a request that starts an action. Unless the route says otherwise, it is a POST that needs operate.
func (s *server) start(r route, ask asker) {
	r.method, r.needs, r.status = cmp.Or(r.method, http.MethodPost), cmp.Or(r.needs, spec.PermitOperate), http.StatusAccepted
	r.params = append(r.params, dryRunParam, destructionParam)
	handle(s, r, func(c *call) (out Accepted, err error) {
		terms := clusters.Terms{Plan: c.plan()}
		if terms.DryRun, err = c.dryRun(); err != nil {
			return out, err
		}
		if out.Action, err = ask(c, s.Clusters.Under(terms)); err != nil {
			return out, err
		}
		switch {
		case terms.DryRun:
			out.Plan = clusters.PlanOf(out.Outputs.Destroys)
		case r.orEmpty && out.Status == models.ActionSucceeded:
			c.status = http.StatusNoContent
		default:
			c.pointTo(out.ID)
		}
		return out, nil
	})
}

func (c *call) pointTo(actionID uuid.UUID) {
	c.echo.Response().Header().Set("Location", Prefix+"/actions/"+actionID.String())
}

// method is one of the service's, which asks an In of the object that a ref names.
type method[In any] func(*clusters.Service, context.Context, models.Actor, string, In) (models.Action, error)

// plain is for a request without a body.
func plain(ask func(*clusters.Service, context.Context, models.Actor, string) (models.Action, error)) asker {
	return func(c *call, service *clusters.Service) (models.Action, error) {
		return ask(service, c.ctx, c.actor, c.ref)
	}
}

// startWith is start for a request whose body is an In. A route may set its body to an optional one.
func startWith[In any](s *server, r route, ask method[In]) {
	read := withOptionalBody[In, models.Action]
	if r.body == nil {
		r.body, read = bodyOf[In](s), withBody[In, models.Action]
	}
	s.start(r, func(c *call, service *clusters.Service) (models.Action, error) {
		return read(c, func(in In) (models.Action, error) { return ask(service, c.ctx, c.actor, c.ref, in) })
	})
}

// startDeletion is start for a DELETE.
func (s *server) startDeletion(r route, ask method[spec.Deletion]) {
	r.method, r.params = http.MethodDelete, []*huma.Param{forceParam, releaseParam}
	s.start(r, func(c *call, service *clusters.Service) (none models.Action, err error) {
		var in spec.Deletion
		if in.Force, err = c.flag(forceParam); err != nil {
			return none, err
		}
		if in.Release, err = c.flag(releaseParam); err != nil {
			return none, err
		}
		// A release that was sent in the body must not pass for a deletion.
		_, err = withOptionalBody(c, func(body spec.Deletion) (noContent, error) {
			in.Force, in.Release = in.Force || body.Force, in.Release || body.Release
			return noContent{}, nil
		})
		if err != nil {
			return none, err
		}
		return ask(service, c.ctx, c.actor, c.ref, in)
	})
}
