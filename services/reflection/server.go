// Package reflection speaks gRPC's reflection protocol, as a server and as a client.
//
// The usual library builds a registry whenever the program starts, which would cost
// every run of the agent a millisecond and 400 kB.
package reflection

//go:generate go run drover/handlers/cloudforet/pb/compile grpc/reflection/v1/reflection.proto

import (
	"context"
	"errors"
	"io"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// The service's name, and the path of its one method in each version.
const (
	Service     = "grpc.reflection.v1.ServerReflection"
	PathV1      = "/" + Service + "/ServerReflectionInfo"
	PathV1Alpha = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
)

// Server describes Services, whose files are in Files.
type Server struct {
	Files    *protoregistry.Files
	Services []string
}

// Serve answers one stream.
func (s Server) Serve(_ context.Context, stream *connect.BidiStream[ServerReflectionRequest, ServerReflectionResponse]) error {
	for {
		in, err := stream.Receive()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		answer, err := s.answer(in)
		if err != nil {
			answer = &ServerReflectionResponse_ErrorResponse{&ErrorResponse{ErrorCode: int32(connect.CodeNotFound), ErrorMessage: "not found"}}
		}
		if err := stream.Send(&ServerReflectionResponse{ValidHost: in.Host, OriginalRequest: in, MessageResponse: answer}); err != nil {
			return err
		}
	}
}

func (s Server) answer(in *ServerReflectionRequest) (isServerReflectionResponse_MessageResponse, error) {
	switch asked := in.MessageRequest.(type) {
	case *ServerReflectionRequest_ListServices:
		list := &ListServiceResponse{}
		for _, name := range s.Services {
			list.Service = append(list.Service, &ServiceResponse{Name: name})
		}
		return &ServerReflectionResponse_ListServicesResponse{list}, nil
	case *ServerReflectionRequest_FileByFilename:
		file, err := s.Files.FindFileByPath(asked.FileByFilename)
		if err != nil {
			return nil, err
		}
		return describe(file)
	case *ServerReflectionRequest_FileContainingSymbol:
		symbol, err := s.Files.FindDescriptorByName(protoreflect.FullName(asked.FileContainingSymbol))
		if err != nil {
			return nil, err
		}
		return describe(symbol.ParentFile())
	case *ServerReflectionRequest_AllExtensionNumbersOfType:
		// No message of proto3 has any.
		name := asked.AllExtensionNumbersOfType
		_, err := s.Files.FindDescriptorByName(protoreflect.FullName(name))
		return &ServerReflectionResponse_AllExtensionNumbersResponse{&ExtensionNumberResponse{BaseTypeName: name}}, err
	default:
		return nil, protoregistry.NotFound
	}
}

// describe returns a file, followed by all that it needs.
func describe(file protoreflect.FileDescriptor) (isServerReflectionResponse_MessageResponse, error) {
	answer, queued := &FileDescriptorResponse{}, map[string]bool{}
	for queue := []protoreflect.FileDescriptor{file}; len(queue) > 0; queue = queue[1:] {
		encoded, err := proto.Marshal(protodesc.ToFileDescriptorProto(queue[0]))
		if err != nil {
			return nil, err
		}
		answer.FileDescriptorProto = append(answer.FileDescriptorProto, encoded)
		for i := range queue[0].Imports().Len() {
			if imported := queue[0].Imports().Get(i); !queued[imported.Path()] {
				queued[imported.Path()], queue = true, append(queue, imported.FileDescriptor)
			}
		}
	}
	return &ServerReflectionResponse_FileDescriptorResponse{answer}, nil
}
