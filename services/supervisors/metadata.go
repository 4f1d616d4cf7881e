package supervisors

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"

	"drover/models"
	"drover/models/spec"
	"drover/services/outbound"
	"drover/services/reflection"
)

// CodeInit says that a plugin's init could not be called, or has failed. Cloudforet has no name for that.
const CodeInit = "ERROR_PLUGIN_INIT"

// initTime is how long a plugin has to describe itself and answer.
const initTime = time.Minute

// Metadata starts a plugin if need be, as Endpoint does, and returns what its init answers to the options.
func (s *Service) Metadata(ctx context.Context, actor models.Actor, ref, version string, options *structpb.Struct) (*structpb.Struct, error) {
	if err := mayOperate(actor); err != nil {
		return nil, err
	}
	plugin, err := s.Plugin(ctx, actor, ref)
	if err != nil {
		return nil, err
	}
	kind := plugin.Spec.ResourceType
	if kind == "" {
		return nil, refuse(CodeInit, models.Conflict, "plugin %s has no resource_type, which names the service whose init is called", plugin.Name)
	}
	found, err := s.Endpoint(ctx, actor, plugin.ID.String(), spec.EndpointRequest{Version: version})
	if err != nil {
		return nil, err
	}
	metadata, err := callInit(ctx, found.Endpoint, protoreflect.FullName(kind).Name(), options)
	if err == nil || ctx.Err() != nil {
		return metadata, err
	}
	if status, ok := errors.AsType[*connect.Error](err); ok && status.Message() != "" {
		err = errors.New(status.Message())
	}
	return nil, refuse(CodeInit, models.Conflict, "init of plugin %s at %s failed: %s", plugin.Name, found.Endpoint, models.Text(err.Error(), maxReason))
}

// callInit calls init on the service with a short name. Each kind of plugin has its own messages, so they are read by reflection.
func callInit(ctx context.Context, endpoint string, service protoreflect.Name, options *structpb.Struct) (*structpb.Struct, error) {
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != string(spec.SpeakGRPC) {
		return nil, errors.New("that is not a grpc:// endpoint")
	}
	ctx, cancel := context.WithTimeout(ctx, initTime)
	defer cancel()
	transport := outbound.Transport(nil)
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	client := reflection.Client{URL: "http://" + u.Host, HTTP: &http.Client{
		Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	method, err := client.Method(ctx, service, "init")
	if err != nil {
		return nil, err
	}
	in, out := structField(method.Input(), "options"), structField(method.Output(), "metadata")
	if in == nil || out == nil {
		return nil, fmt.Errorf("%s must take options and return metadata, each a google.protobuf.Struct", method.FullName())
	}
	request := dynamicpb.NewMessage(method.Input())
	if err := recode(options, request.Mutable(in).Message().Interface()); err != nil {
		return nil, err
	}
	answer, err := client.Call(ctx, method, request)
	if err != nil {
		return nil, err
	}
	metadata := &structpb.Struct{}
	return metadata, recode(answer.Get(out).Message().Interface(), metadata)
}

// structField returns a message's field of a name, if it is one Struct.
func structField(message protoreflect.MessageDescriptor, name protoreflect.Name) protoreflect.FieldDescriptor {
	field := message.Fields().ByName(name)
	if field == nil || field.IsList() || field.Message() == nil || field.Message().FullName() != "google.protobuf.Struct" {
		return nil
	}
	return field
}

// recode copies between a plugin's description of a message and this program's.
func recode(from, to proto.Message) error {
	encoded, err := proto.Marshal(from)
	if err != nil {
		return err
	}
	return proto.Unmarshal(encoded, to)
}
