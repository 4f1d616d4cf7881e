// Package demoplugin is a small real plugin, for the demo and for trying a supervisor out.
package demoplugin

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

// HealthPath answers like any other, but prints nothing.
const HealthPath = "/healthz"

// Config says how it behaves.
type Config struct {
	Version string
	// Message is printed first, with $NAME replaced from the environment.
	Message string
	// Crash, unless it is zero, is the status with which it ends at once.
	Crash int
	// Deaf keeps it from listening.
	Deaf bool
	// Every, unless it is zero, is how often it prints a line by itself.
	Every time.Duration
}

// Answer is the body of each response.
type Answer struct {
	Version string `json:"version"`
	PID     int    `json:"pid"`
	// Started tells copies apart that have one pid, as containers do.
	Started time.Time `json:"started"`
}

// Run serves HTTP on $HOST:$PORT until ctx ends, and returns the exit status.
func Run(ctx context.Context, cfg Config, out io.Writer) int {
	say, answer := log.New(out, "", 0), Answer{Version: cfg.Version, PID: os.Getpid(), Started: time.Now().UTC()}
	if cfg.Message != "" {
		say.Print(os.ExpandEnv(cfg.Message))
	}
	if cfg.Crash != 0 {
		return cfg.Crash
	}
	if !cfg.Deaf {
		listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(os.Getenv("HOST"), "127.0.0.1"), cmp.Or(os.Getenv("PORT"), "0")))
		if err != nil {
			say.Print(err)
			return 1
		}
		server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != HealthPath {
				say.Print(r.Method, " ", r.URL.EscapedPath())
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(answer)
		})}
		defer server.Close()
		say.Printf("version %s is listening on %s", cfg.Version, listener.Addr())
		go func() { _ = server.Serve(listener) }()
	}
	for n, tick := 1, time.Tick(cfg.Every); ; n++ {
		select {
		case <-tick:
			say.Printf("tick %d", n)
		case <-ctx.Done():
			say.Print("stopping")
			return 0
		}
	}
}
