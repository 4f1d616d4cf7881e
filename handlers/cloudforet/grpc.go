package cloudforet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"connectrpc.com/connect"
	"github.com/labstack/echo/v4"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"

	"drover/handlers/cloudforet/pb"
	"drover/handlers/intake"
	"drover/models"
	"drover/services/reflection"
	"drover/services/supervisors"
)

const (
	healthService = "grpc.health.v1.Health"
	healthPath    = "/" + healthService + "/Check"

	// maxOpenMessage is the limit on a request that needs no token, in bytes.
	maxOpenMessage = 16 << 10
	// streamLife outlasts the longest call, for which a client may keep its stream of reflection open.
	streamLife = supervisors.MaxEndpointWait + 5*time.Minute
)

func (s *server) mountGRPC(e *echo.Echo, methods []method) {
	for _, m := range methods {
		path := "/" + m.service.fullName() + "/" + m.name
		e.Any(path, onlyGRPC(s.unary(path, m)))
	}
	// Clients read the schema before they send a token.
	schema := reflection.Server{Files: protoregistry.GlobalFiles, Services: served()}
	limit := connect.WithReadMaxBytes(maxOpenMessage)
	for _, path := range []string{reflection.PathV1, reflection.PathV1Alpha} {
		e.Any(path, onlyGRPC(connect.NewBidiStreamHandler(path, schema.Serve, limit)))
	}
	e.Any(healthPath, onlyGRPC(connect.NewUnaryHandlerSimple(healthPath, s.checkHealth, limit)))
	for _, name := range served() {
		unknown := func(context.Context, *frame) (*frame, error) {
			return nil, connect.NewError(connect.CodeUnimplemented, refuse(errNotFound, "%s has no such method", name))
		}
		e.Any("/"+name+"/*", onlyGRPC(connect.NewUnaryHandlerSimple(name, unknown, connect.WithCodec(frameCodec{}), limit)))
	}
}

func served() []string {
	return []string{healthService, reflection.Service, pluginService.fullName(), supervisorService.fullName()}
}

// onlyGRPC turns away the library's other protocols, and bounds how much a caller sends and for how long.
func onlyGRPC(h http.Handler) echo.HandlerFunc {
	h = http.MaxBytesHandler(h, 2*maxMessage)
	return func(c echo.Context) error {
		r := c.Request()
		if kind := r.Header.Get("Content-Type"); r.ProtoMajor < 2 || kind != "application/grpc" && kind != "application/grpc+proto" {
			return c.String(http.StatusUnsupportedMediaType, "this path takes gRPC over HTTP/2; JSON goes to "+gatewayExample+"\n")
		}
		ctx, cancel := context.WithTimeout(r.Context(), streamLife)
		defer cancel()
		// A handler that waits for a message would not notice its context's end, and would hold up a shutdown.
		defer context.AfterFunc(ctx, func() { _ = r.Body.Close() })()
		h.ServeHTTP(c.Response(), r.WithContext(ctx))
		return nil
	}
}

type actorKey struct{}

// unary serves a method. It checks the token before it reads the request.
func (s *server) unary(path string, m method) http.Handler {
	status := func(ctx context.Context, err error) error {
		f := s.failureOf(ctx, path, err)
		switch code, _ := f.status(); {
		case f.Name != errUnknown || ctx.Err() == nil:
			return connect.NewError(code, f)
		case errors.Is(ctx.Err(), context.Canceled):
			// A caller who is still there tries again at this code.
			return connect.NewError(connect.CodeUnavailable, refuse(errUnknown, "the server is stopping"))
		default:
			return ctx.Err()
		}
	}
	handler := connect.NewUnaryHandlerSimple(path, func(ctx context.Context, request *frame) (*frame, error) {
		in := m.request()
		if err := makeRoom(ctx, *request, in.ProtoReflect().Descriptor()); err != nil {
			return nil, status(ctx, err)
		}
		if err := (proto.UnmarshalOptions{RecursionLimit: maxNesting}).Unmarshal(*request, in); err != nil {
			return nil, status(ctx, refuse(errInvalid, "the request is not a 2.x %s: %s", in.ProtoReflect().Descriptor().Name(), plain(err)))
		}
		out, err := s.call(ctx, ctx.Value(actorKey{}).(models.Actor), m, in)
		var answer frame
		if err == nil {
			answer, err = proto.Marshal(out)
		}
		if err != nil {
			return nil, status(ctx, err)
		}
		return &answer, nil
	}, connect.WithCodec(frameCodec{}), connect.WithReadMaxBytes(maxMessage))
	refusals := connect.NewErrorWriter()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		actor, err := s.authenticate(r)
		if err != nil {
			_ = refusals.Write(w, r, status(r.Context(), err)) // the caller has left
			return
		}
		r = r.WithContext(context.WithValue(r.Context(), actorKey{}, actor))
		r.Body = arriving{r.Body, intake.Of(r.Context()).Arrive(r.Context(), intake.People, r.Body, 2*maxMessage)}
		handler.ServeHTTP(w, r)
	})
}

// frame is an encoded message. The handler decodes it, so that a fault in it has a name like any other.
type frame []byte

type frameCodec struct{}

func (frameCodec) Name() string { return "proto" }

func (frameCodec) Marshal(message any) ([]byte, error) {
	if f, ok := message.(*frame); ok {
		return *f, nil
	}
	return proto.Marshal(message.(proto.Message)) // the library's own, for a status
}

func (frameCodec) Unmarshal(data []byte, message any) error {
	*message.(*frame) = slices.Clone(data)
	return nil
}

// checkHealth says of each service what /readyz says of the server.
func (s *server) checkHealth(ctx context.Context, in *pb.HealthCheckRequest) (*pb.HealthCheckResponse, error) {
	switch {
	case in.Service != "" && !slices.Contains(served(), in.Service):
		return nil, connect.NewError(connect.CodeNotFound, fmt.Errorf("there is no service %q", in.Service))
	case s.Ready(ctx):
		return &pb.HealthCheckResponse{Status: pb.HealthCheckResponse_SERVING}, nil
	default:
		return &pb.HealthCheckResponse{Status: pb.HealthCheckResponse_NOT_SERVING}, nil
	}
}
