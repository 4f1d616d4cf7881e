// Package web assembles the server: services, routes, the listener and their shutdown.
package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"drover/handlers/agentapi"
	"drover/handlers/boot"
	"drover/handlers/cli"
	"drover/models"
	"drover/services/auth"
	"drover/services/backup"
	"drover/services/clusters"
	"drover/services/clusters/driver/sandbox"
	"drover/services/operations"
	"drover/services/secrets"
)

const (
	// requestGrace is how long requests may go on after a stop is asked for, before their contexts end.
	requestGrace = 2 * time.Second
	stopLimit    = 10 * time.Second
)

// Serve runs a server until ctx ends.
func Serve(ctx context.Context, opts cli.ServerOptions) error {
	return run(ctx, opts, func(ctx context.Context, s *server) error {
		if s.boot.http != nil {
			fmt.Fprintf(opts.Out, "Machines boot from %s\n", s.boot.locate(nil))
			if strands(s.boot.locate(nil), s.listener.url) {
				fmt.Fprintf(opts.Out, "Warning: they cannot reach %s to join once they are installed; set --listen or --advertise-url\n", s.listener.url)
			}
		}
		if s.profiles != "" {
			fmt.Fprintf(opts.Out, "Profiles are at %s\n", s.profiles)
		}
		fmt.Fprintf(opts.Out, "Drover is serving %s\n", s.listener.url)
		if !s.first {
			return nil
		}
		_, link, err := s.signIn(ctx)
		if err != nil {
			return err
		}
		fmt.Fprintf(opts.Out, "\nSign in once with this link, or get another from `drover login-link`:\n\n  %s\n\nThe first tokens are %s and %s in %s.\n",
			link.URL, cli.AdminTokenFile, cli.JoinTokenFile, s.folder.path)
		return nil
	})
}

// server is everything that one process runs.
type server struct {
	*services
	folder   *dataFolder
	listener *listener
	boot     bootPorts
	// loops are what only some servers run, beside the services.
	loops []func(context.Context) error
	// profiles is the URL of Go's profiles, if they are served.
	profiles string
	// first says that this start set the database up.
	first bool
}

// run starts a server, calls ready once it takes requests, and returns when ctx ends or a part fails.
func run(ctx context.Context, opts cli.ServerOptions, ready func(context.Context, *server) error) error {
	err := start(ctx, opts, ready)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func start(ctx context.Context, opts cli.ServerOptions, ready func(context.Context, *server) error) (err error) {
	s := &server{}
	if s.folder, err = openDataFolder(opts.DataDir, opts.DatabaseURL == ""); err != nil {
		return err
	}
	defer s.folder.close()
	if opts.ImagesDir == "" {
		opts.ImagesDir = s.folder.file("images")
	}
	// A port that is taken should be found out before a database is made.
	if s.listener, err = listen(opts); err != nil {
		return err
	}
	defer s.listener.Close()
	defer s.boot.close()
	if err := s.boot.open(opts); err != nil {
		return err
	}
	if opts.ProfileListen != "" {
		var loop func(context.Context) error
		if loop, s.profiles, err = serveProfiles(opts.ProfileListen); err != nil {
			return err
		}
		s.loops = append(s.loops, loop)
	}
	db, closeDatabase, err := s.folder.openDatabase(ctx, opts)
	if err != nil {
		return err
	}
	defer closeDatabase()

	authority, err := secrets.OpenAuthority(ctx, db, s.folder.file(backup.KeyFile))
	if err != nil {
		return err
	}
	if err := s.listener.secure(opts, authority); err != nil {
		return err
	}
	binary, err := agentapi.OpenBinary()
	if err != nil {
		return fmt.Errorf("open this program, to offer it to new machines: %w", err)
	}
	types := clusters.Types()
	if opts.Sandbox {
		sandboxes := sandbox.New(s.folder.file("sandboxes"), s.listener.localURL, opts.Log)
		types, s.loops = append(types, sandboxes.Type()), append(s.loops, sandboxes.Run)
	}
	s.services, err = newServices(db, opts, auth.Site{
		URL: s.listener.url, OwnCertificate: s.listener.ownCertificate,
		Platform: agentapi.Platform, Checksum: binary.Checksum,
	}, authority, types, operations.Binary{Platform: agentapi.Platform, Bytes: binary.Reader().Size(), Checksum: binary.Checksum})
	if err != nil {
		return err
	}
	if err := s.backup.Settle(ctx); err != nil {
		return fmt.Errorf("take up the restore: %w", err)
	}
	if s.first, err = s.folder.furnish(ctx, s.auth, authority, s.listener.localURL); err != nil {
		return err
	}
	s.loops = append(s.loops, s.auth.Run, s.tendMemory)
	s.loops = append(s.loops, func(ctx context.Context) error {
		return authority.Follow(ctx, opts.Log, func() error { return s.folder.trust(authority) })
	})
	s.loops = append(s.loops, s.boot.loops(boot.Deps{Netboot: s.netboot, OpenImage: s.images.Open, Init: binary.Reader(), Room: s.room, RequestRate: opts.RequestRate, Log: opts.Log})...)
	return s.serve(ctx, opts.Log, newRoutes(s.services, binary, s.boot.http != nil, opts.Log), ready)
}

func (s *server) serve(ctx context.Context, log *slog.Logger, routes *routes, ready func(context.Context, *server) error) error {
	group, ctx := errgroup.WithContext(ctx)
	// The loops outlive the listener, so that the last requests are served whole.
	loops, stopLoops := context.WithCancel(context.WithoutCancel(ctx))
	defer stopLoops()
	for _, loop := range append(s.loops, s.db.Hints.Run, s.jobs.Run, s.images.Run, s.gateway.Run, s.clusters.Run, routes.console.Run) {
		group.Go(func() error { return loop(loops) })
	}

	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	// gRPC needs HTTP/2, with TLS and without.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	httpServer := &http.Server{
		Handler: routes.handler, Protocols: &protocols, BaseContext: func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 20 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 256 << 10,
		// Its only messages are about clients that hang up or distrust the certificate.
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	var greeting sync.WaitGroup
	greeting.Add(1)
	group.Go(func() error {
		defer greeting.Done()
		select {
		case <-s.gateway.Started():
		case <-ctx.Done():
			return nil
		}
		group.Go(func() error {
			if err := httpServer.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
		return ready(ctx, s)
	})

	<-ctx.Done()
	greeting.Wait()
	log.Info("stopping")
	s.gateway.Drain(context.WithoutCancel(ctx))
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopLimit)
	defer cancel()
	defer time.AfterFunc(requestGrace, endRequests).Stop()
	if err := httpServer.Shutdown(stopping); err != nil {
		_ = httpServer.Close()
	}
	stopLoops()
	err := group.Wait()
	routes.agents.Wait(stopping)
	return err
}

// signIn returns the actor of the data folder's admin token, and a sign-in link for it.
func (s *server) signIn(ctx context.Context) (models.Actor, models.LoginLink, error) {
	token, err := s.folder.read(cli.AdminTokenFile)
	if err != nil {
		return models.Actor{}, models.LoginLink{}, err
	}
	admin, err := s.auth.Authenticate(ctx, token)
	if err != nil {
		return admin, models.LoginLink{}, fmt.Errorf("%s: %w; delete the file to get a new one", s.folder.file(cli.AdminTokenFile), err)
	}
	link, err := s.auth.LoginLink(ctx, admin)
	return admin, link, err
}
