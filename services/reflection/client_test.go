package reflection

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// chain is a server that sends one file at a time. Its service is in the file 0, and each file below length imports the next.
func chain(t *testing.T, path string, length int) *Client {
	mux := http.NewServeMux()
	mux.Handle(path, connect.NewUnaryHandlerSimple(path, func(_ context.Context, in *ServerReflectionRequest) (*ServerReflectionResponse, error) {
		if _, ok := in.MessageRequest.(*ServerReflectionRequest_ListServices); ok {
			list := &ListServiceResponse{Service: []*ServiceResponse{{Name: "p.Collector"}}}
			return &ServerReflectionResponse{MessageResponse: &ServerReflectionResponse_ListServicesResponse{list}}, nil
		}
		n := 0
		_, _ = fmt.Sscan(in.GetFileByFilename(), &n) // a symbol is in the first
		file := &descriptorpb.FileDescriptorProto{Name: new(fmt.Sprint(n)), Package: new("p")}
		if n < length {
			file.Dependency = []string{fmt.Sprint(n + 1)}
		}
		if n == 0 {
			file.MessageType = []*descriptorpb.DescriptorProto{{Name: new("M")}}
			file.Service = []*descriptorpb.ServiceDescriptorProto{{
				Name: new("Collector"), Method: []*descriptorpb.MethodDescriptorProto{{Name: new("init"), InputType: new(".p.M"), OutputType: new(".p.M")}},
			}}
		}
		encoded, err := proto.Marshal(file)
		return &ServerReflectionResponse{MessageResponse: &ServerReflectionResponse_FileDescriptorResponse{&FileDescriptorResponse{FileDescriptorProto: [][]byte{encoded}}}}, err
	}))
	server := httptest.NewUnstartedServer(mux)
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	return &Client{HTTP: server.Client(), URL: server.URL}
}

func TestMethodIsFoundOrItsAbsenceExplained(t *testing.T) {
	for _, c := range []struct {
		path                  string
		length                int
		service, method, want string
	}{
		{PathV1, 3, "Collector", "init", "p.Collector.init"},
		{PathV1Alpha, maxFiles - 1, "collector", "init", "p.Collector.init"},
		{PathV1, 1 << 30, "Collector", "init", "over the limit of 100 files"},
		{PathV1, 0, "Job", "init", "no service Job, only [p.Collector]"},
		{PathV1, 0, "Collector", "verify", "p.Collector has no method verify"},
		{"/other.Service/Method", 0, "Collector", "init", "does not serve gRPC reflection"},
	} {
		method, err := chain(t, c.path, c.length).Method(t.Context(), protoreflect.Name(c.service), protoreflect.Name(c.method))
		got := fmt.Sprint(err)
		if err == nil {
			got = string(method.FullName())
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
