package copies

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"drover/models/spec"
)

func TestProbes(t *testing.T) {
	health := func(status int32, err error) http.Handler {
		return connect.NewUnaryHandler("/grpc.health.v1.Health/Check", func(context.Context, *connect.Request[emptypb.Empty]) (*connect.Response[wrapperspb.Int32Value], error) {
			return connect.NewResponse(wrapperspb.Int32(status)), err
		})
	}
	for name, c := range map[string]struct {
		check   spec.PluginProtocol
		handler http.Handler
		h2c     bool
		fails   bool
	}{
		"serving":            {spec.SpeakGRPC, health(1, nil), true, false},
		"not serving":        {spec.SpeakGRPC, health(2, nil), true, true},
		"no health service":  {spec.SpeakGRPC, health(0, connect.NewError(connect.CodeUnimplemented, errors.New("unknown service"))), true, false},
		"no such route":      {spec.SpeakGRPC, http.NotFoundHandler(), true, false},
		"unavailable":        {spec.SpeakGRPC, health(0, connect.NewError(connect.CodeUnavailable, errors.New("warming up"))), true, true},
		"not gRPC":           {spec.SpeakGRPC, http.NotFoundHandler(), false, true},
		"a redirect":         {spec.SpeakHTTP, http.RedirectHandler("http://127.0.0.1:1/", http.StatusFound), false, false},
		"not found":          {spec.SpeakHTTP, http.NotFoundHandler(), false, true},
		"a silent listener":  {spec.SpeakTCP, http.NotFoundHandler(), false, false},
		"a check from later": {"udp", http.NotFoundHandler(), false, true},
	} {
		server := httptest.NewUnstartedServer(c.handler)
		server.Config.Protocols = new(http.Protocols)
		server.Config.Protocols.SetHTTP1(true)
		server.Config.Protocols.SetUnencryptedHTTP2(c.h2c)
		server.Start()
		how, target := spec.PluginHealth{Check: c.check, Path: "/", Timeout: spec.Duration(time.Minute)}, strings.TrimPrefix(server.URL, "http://")
		if err := probe(t.Context(), how, target, true); (err != nil) != c.fails {
			t.Errorf("%s gives %v", name, err)
		}
		server.Close()
		if err := probe(t.Context(), how, target, false); err == nil {
			t.Errorf("%s passes when it is closed", name)
		}
	}
}
