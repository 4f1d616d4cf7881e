package reflection

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// Limits on what a server sends.
const (
	maxAnswer = 4 << 20
	maxFiles  = 100
)

// Client calls a gRPC server whose messages it does not know beforehand.
type Client struct {
	HTTP connect.HTTPClient
	// URL has a scheme and a host.
	URL string
	// alpha says that the server knows only the older version.
	alpha bool
}

// Method finds a method of the service whose name ends in a word.
func (c *Client) Method(ctx context.Context, service, method protoreflect.Name) (protoreflect.MethodDescriptor, error) {
	answer, err := c.ask(ctx, &ServerReflectionRequest_ListServices{})
	if err != nil {
		return nil, err
	}
	var names []protoreflect.FullName
	for _, listed := range answer.GetListServicesResponse().GetService() {
		names = append(names, protoreflect.FullName(listed.Name))
	}
	at := slices.IndexFunc(names, func(name protoreflect.FullName) bool { return strings.EqualFold(string(name.Name()), string(service)) })
	if at < 0 {
		return nil, fmt.Errorf("it has no service %s, only %s", service, names)
	}
	files, err := c.schema(ctx, names[at])
	if err != nil {
		return nil, err
	}
	if found, err := files.FindDescriptorByName(names[at].Append(method)); err == nil {
		if method, ok := found.(protoreflect.MethodDescriptor); ok {
			return method, nil
		}
	}
	return nil, fmt.Errorf("%s has no method %s", names[at], method)
}

// schema returns a symbol's file and those that it imports, which a server may send along or leave to be asked for.
func (c *Client) schema(ctx context.Context, symbol protoreflect.FullName) (*protoregistry.Files, error) {
	var set descriptorpb.FileDescriptorSet
	var missing []string
	seen := map[string]bool{}
	answer, err := c.ask(ctx, &ServerReflectionRequest_FileContainingSymbol{string(symbol)})
	for asked := 1; err == nil; asked++ {
		for _, encoded := range answer.GetFileDescriptorResponse().GetFileDescriptorProto() {
			file := &descriptorpb.FileDescriptorProto{}
			if err := proto.Unmarshal(encoded, file); err != nil {
				return nil, err
			} else if !seen[file.GetName()] {
				seen[file.GetName()], set.File, missing = true, append(set.File, file), append(missing, file.Dependency...)
			}
		}
		if max(asked, len(set.File)) > maxFiles || proto.Size(&set) > maxAnswer {
			return nil, fmt.Errorf("its schema is over the limit of %d files and %d bytes", maxFiles, maxAnswer)
		}
		if missing = slices.DeleteFunc(missing, func(path string) bool { return seen[path] }); len(missing) == 0 {
			return protodesc.NewFiles(&set)
		}
		answer, err = c.ask(ctx, &ServerReflectionRequest_FileByFilename{missing[0]})
	}
	return nil, err
}

// ask opens a stream for one question, which on the wire is a unary call.
func (c *Client) ask(ctx context.Context, question isServerReflectionRequest_MessageRequest) (*ServerReflectionResponse, error) {
	path := PathV1
	if c.alpha {
		path = PathV1Alpha
	}
	answer, err := call[ServerReflectionRequest, ServerReflectionResponse](ctx, c, path, &ServerReflectionRequest{MessageRequest: question})
	switch unknown := connect.CodeOf(err) == connect.CodeUnimplemented; {
	case unknown && !c.alpha:
		c.alpha = true
		return c.ask(ctx, question)
	case unknown:
		return nil, errors.New("it does not serve gRPC reflection")
	case answer.GetErrorResponse() != nil:
		return nil, fmt.Errorf("its reflection is incomplete: %s", answer.GetErrorResponse().ErrorMessage)
	}
	return answer, err
}

// Call makes a unary call.
func (c *Client) Call(ctx context.Context, method protoreflect.MethodDescriptor, in *dynamicpb.Message) (*dynamicpb.Message, error) {
	return call[dynamicpb.Message, dynamicpb.Message](ctx, c, fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name()), in,
		connect.WithResponseInitializer(func(_ connect.Spec, out any) error {
			*out.(*dynamicpb.Message) = *dynamicpb.NewMessage(method.Output())
			return nil
		}))
}

func call[In, Out any](ctx context.Context, c *Client, path string, in *In, options ...connect.ClientOption) (*Out, error) {
	client := connect.NewClient[In, Out](c.HTTP, c.URL+path, append(options, connect.WithGRPC(), connect.WithReadMaxBytes(maxAnswer))...)
	answer, err := client.CallUnary(ctx, connect.NewRequest(in))
	if err != nil {
		return nil, err
	}
	return answer.Msg, nil
}
