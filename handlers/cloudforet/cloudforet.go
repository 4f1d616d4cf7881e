// Package cloudforet serves Cloudforet's plugin API, as gRPC and as JSON, over Drover's supervisors.
package cloudforet

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/supervisors"
)

const (
	// maxMessage is the limit on a request, in bytes.
	maxMessage = 4 << 20
	// maxNesting counts messages, of which one level of a Struct takes three in gRPC.
	maxNesting = 100
)

// Deps are the services that the handlers call.
type Deps struct {
	Auth        *auth.Service
	Supervisors *supervisors.Service
	// Ready reports whether the server can do its work.
	Ready func(context.Context) bool
	Log   *slog.Logger
}

type server struct{ Deps }

// service is a gRPC service's short name.
type service string

const (
	supervisorService service = "Supervisor"
	pluginService     service = "Plugin"
)

func (s service) fullName() string { return "spaceone.api.plugin.v1." + string(s) }

// method is one call, whichever way it arrives.
type method struct {
	service  service
	name     string
	required []protoreflect.Name
	request  func() proto.Message
	run      func(context.Context, models.Actor, proto.Message) (proto.Message, error)
}

func newMethod[In, Out proto.Message](service service, name string, run func(context.Context, models.Actor, In) (Out, error), required ...protoreflect.Name) method {
	var none In
	return method{
		service: service, name: name, required: required,
		request: func() proto.Message { return none.ProtoReflect().New().Interface() },
		run: func(ctx context.Context, actor models.Actor, in proto.Message) (proto.Message, error) {
			return run(ctx, actor, in.(In))
		},
	}
}

// Mount adds the routes.
func Mount(e *echo.Echo, deps Deps) {
	s := &server{deps}
	methods := []method{
		newMethod(supervisorService, "publish", s.publish, "name", "hostname"),
		newMethod(supervisorService, "register", s.register, "supervisor_id"),
		newMethod(supervisorService, "update", s.update, "supervisor_id"),
		newMethod(supervisorService, "deregister", s.deregister, "supervisor_id"),
		newMethod(supervisorService, "enable", byID(s.Supervisors.Enable), "supervisor_id"),
		newMethod(supervisorService, "disable", byID(s.Supervisors.Disable), "supervisor_id"),
		newMethod(supervisorService, "recover_plugin", s.recoverPlugin, "supervisor_id", "plugin_id", "version"),
		newMethod(supervisorService, "get", byID(s.Supervisors.Supervisor), "supervisor_id"),
		newMethod(supervisorService, "list", s.list),
		newMethod(supervisorService, "stat", s.stat, "query"),
		newMethod(supervisorService, "list_plugins", s.listPlugins),
		newMethod(pluginService, "get_plugin_endpoint", s.endpoint, "plugin_id"),
		newMethod(pluginService, "get_plugin_metadata", s.metadata, "plugin_id"),
		newMethod(pluginService, "notify_failure", s.notifyFailure, "supervisor_id", "plugin_id", "version"),
	}
	s.mountGRPC(e, methods)
	s.mountGateway(e, methods)
}

// authenticate takes Cloudforet's headers, which gRPC calls metadata, and else Drover's.
func (s *server) authenticate(r *http.Request) (actor models.Actor, err error) {
	switch token := r.Header.Get("token"); {
	case token != "":
		actor, err = s.Auth.Authenticate(r.Context(), token)
	case r.Header.Get("Authorization") != "":
		actor, err = api.Bearer(s.Auth, r)
	default:
		err = s.Auth.Anonymous(r.Context(), models.Refuse(models.Unauthenticated, "send an API token under the metadata key token, or in the header Authorization: Bearer TOKEN"))
	}
	if err != nil {
		return actor, err
	}
	return s.enter(r.Context(), actor, cmp.Or(r.Header.Get("x_domain_id"), r.Header.Get(api.DomainHeader)))
}

// enter gives one answer for another's domain and for one that does not exist.
func (s *server) enter(ctx context.Context, actor models.Actor, domain string) (models.Actor, error) {
	entered, err := s.Auth.Enter(ctx, actor, strings.TrimSpace(domain))
	if models.Refused(err, models.NotFound) && !actor.Can(spec.PermitSystem) {
		err = models.Refuse(models.Forbidden, "the token is for the domain %s, and cannot act in %s", actor.Domain, spec.Quote(domain))
	}
	return entered, err
}

// call runs a method on a request that has been decoded.
func (s *server) call(ctx context.Context, actor models.Actor, m method, in proto.Message) (_ proto.Message, err error) {
	if in, ok := in.(interface{ GetDomainId() string }); ok {
		if actor, err = s.enter(ctx, actor, in.GetDomainId()); err != nil {
			return nil, err
		}
	}
	message := in.ProtoReflect()
	for _, name := range m.required {
		field := message.Descriptor().Fields().ByName(name)
		if !message.Has(field) || field.Kind() == protoreflect.StringKind && strings.TrimSpace(message.Get(field).String()) == "" {
			return nil, refuse(errRequired, "%s is required", name)
		}
	}
	return m.run(ctx, actor, in)
}
