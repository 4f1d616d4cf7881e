package copies

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"drover/models/spec"
)

const (
	// relayPatience is how long a relay needs to hang up when nothing listens behind it.
	relayPatience = 200 * time.Millisecond
	// maxProbeAnswer bounds the headers, and a gRPC message, in bytes.
	maxProbeAnswer = 64 << 10
	// serving is SERVING in grpc.health.v1.
	serving = 1
)

// probe returns why the copy at target is not healthy.
func probe(ctx context.Context, health spec.PluginHealth, target string, relayed bool) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(health.Timeout))
	defer cancel()
	var err error
	switch health.Check {
	case spec.SpeakTCP:
		err = probeTCP(ctx, target, relayed)
	case spec.SpeakHTTP:
		err = probeHTTP(ctx, target, health.Path)
	case spec.SpeakGRPC:
		err = probeGRPC(ctx, target)
	default:
		err = fmt.Errorf("this agent does not know the check %q", health.Check)
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("no answer within %s", time.Duration(health.Timeout))
	}
	// Without the caller's port, which would make news of each failure.
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	return err
}

func probeTCP(ctx context.Context, target string, relayed bool) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", target)
	if err != nil {
		return err
	}
	defer conn.Close()
	if !relayed {
		return nil
	}
	_ = conn.SetReadDeadline(time.Now().Add(relayPatience)) // the read meets any error
	if _, err := conn.Read(make([]byte, 1)); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return errors.New("the connection was closed at once")
	}
	return nil
}

// probeClient makes a new connection for each probe, as a new caller would, and uses no proxy.
func probeClient(protocols *http.Protocols) *http.Client {
	return &http.Client{
		Transport:     &http.Transport{Protocols: protocols, DisableKeepAlives: true, MaxResponseHeaderBytes: maxProbeAnswer},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func probeHTTP(ctx context.Context, target, path string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+target+"/"+strings.TrimPrefix(path, "/"), nil)
	if err != nil {
		return err
	}
	req.Header.Set("User-Agent", "drover-probe")
	resp, err := probeClient(nil).Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("GET %s gave status %d", path, resp.StatusCode)
	}
	return nil
}

func probeGRPC(ctx context.Context, target string) error {
	var h2c http.Protocols
	h2c.SetUnencryptedHTTP2(true)
	client := probeClient(&h2c)
	defer client.CloseIdleConnections()
	// On the wire these two are the health service's request for the whole server, and its answer.
	check := connect.NewClient[emptypb.Empty, wrapperspb.Int32Value](client, "http://"+target+"/grpc.health.v1.Health/Check",
		connect.WithGRPC(), connect.WithReadMaxBytes(maxProbeAnswer))
	answer, err := check.CallUnary(ctx, connect.NewRequest(&emptypb.Empty{}))
	switch {
	case connect.CodeOf(err) == connect.CodeUnimplemented:
		return nil
	case err == nil && answer.Msg.GetValue() != serving:
		return errors.New("its health service does not say SERVING")
	}
	return err
}
