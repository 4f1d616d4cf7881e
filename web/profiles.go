package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"time"
)

// serveProfiles returns a loop that serves Go's profiles. They need no token, so the address must be on loopback.
func serveProfiles(address string) (loop func(context.Context) error, url string, err error) {
	at, err := net.ResolveTCPAddr("tcp", listenAddress(address))
	if err != nil || !at.IP.IsLoopback() {
		return nil, "", errors.New("--profile-listen takes only a loopback address, such as 127.0.0.1:6060")
	}
	listener, err := net.ListenTCP("tcp", at)
	if err != nil {
		return nil, "", fmt.Errorf("--profile-listen: %w", err)
	}
	// The command line is left out, since it may hold the database's password.
	mux := http.NewServeMux()
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 20 * time.Second}
	return func(ctx context.Context) error {
		defer context.AfterFunc(ctx, func() { _ = server.Close() })()
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	}, "http://" + listener.Addr().String() + "/debug/pprof/", nil
}
