package web

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"drover/handlers/cli"
	"drover/models"
	"drover/services/agent"
	"drover/services/agent/facts"
	"drover/services/fleetfile"
)

//go:embed demo.yaml
var demoFleet []byte

// demoNodes have no tags of their own: the rules in demoFleet make them from these custom facts.
var demoNodes = []struct{ name, role, site, rack string }{
	{"web-1", "web", "ams", "a1"}, {"db-1", "db", "ams", "a1"}, {"web-2", "web", "ams", "a2"},
	{"edge-1", "edge", "ams", "a2"}, {"web-3", "web", "nyc", "b1"}, {"cache-1", "cache", "ams", "a1"},
	{"db-2", "db", "nyc", "b2"}, {"web-4", "web", "nyc", "b1"}, {"edge-2", "edge", "nyc", "b1"},
	{"cache-2", "cache", "nyc", "b1"}, {"build-1", "build", "ams", "a2"}, {"build-2", "build", "ams", "a2"},
}

// arrivalGap spreads the first arrivals out, so that there is time to open the console and watch them.
const arrivalGap = 700 * time.Millisecond

// Demo runs a server, an example fleet and its agents until ctx ends.
func Demo(ctx context.Context, opts cli.ServerOptions) error {
	if opts.DataDir == "" {
		dir, err := os.MkdirTemp("", "drover-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		opts.DataDir = dir
	}
	// Closing the terminal must stop the plugins too.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	var folder string
	err := run(ctx, opts, func(ctx context.Context, s *server) error {
		admin, link, err := s.signIn(ctx)
		if err != nil {
			return err
		}
		if err := s.prepareDemo(ctx, admin); err != nil {
			return err
		}
		folder = s.folder.path
		fmt.Fprintf(opts.Out, "The demo is running. Sign in with this link:\n\n  %s\n\n"+
			"Policies set the nodes up as they join, and one waits for your approval.\n"+
			"Each node's files are in a folder of its own. Change one, and watch the console:\n\n  echo oops > %s\n\n"+
			"The cluster \"workers\" mends itself. Open one of its members at\n\n  %s/clusters/workers\n\n"+
			"and choose Operate, then stop; or remove the folder that its page names. It is back within seconds.\n\n"+
			"The plugin \"hello\" runs on build-1 and build-2, and edge-2 asks to be a supervisor too.\n\n"+
			"For the command line, run `export DROVER_DATA=%s` first. Ctrl-C stops the demo.\n",
			link.URL, filepath.Join(s.demoFolder("web-1"), "root/etc/motd"), s.listener.url, s.folder.path)
		return s.runDemoAgents(ctx, opts, admin)
	})
	if folder != "" {
		err = errors.Join(err, stopDemoPlugins(context.WithoutCancel(ctx), folder))
	}
	return err
}

// prepareDemo loads the example fleet into a new database, and refuses one that
// is not the demo's: it would add made-up nodes to a real fleet.
func (s *server) prepareDemo(ctx context.Context, admin models.Actor) error {
	nodes := s.demoFolder("")
	if !s.first {
		if _, err := os.Stat(nodes); err != nil {
			return fmt.Errorf("%s is the data folder of a real server; give the demo a folder of its own", s.folder.path)
		}
		return nil
	}
	if err := os.MkdirAll(nodes, 0o700); err != nil {
		return err
	}
	for n, node := range demoNodes {
		folder := filepath.Join(s.demoFolder(node.name), "root", facts.SystemFolder)
		text := fmt.Appendf(nil, "role=%s\nsite=%s\nrack=%s\n", node.role, node.site, node.rack)
		if err := errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, "place.txt"), text, 0o644)); err != nil {
			return err
		}
		folder = filepath.Join(s.demoFolder(node.name), "root/var/lib/dpkg")
		if err := errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, "status"), demoStatus(n, node.role), 0o644)); err != nil {
			return err
		}
	}
	if err := s.openDemoStages(); err != nil {
		return err
	}
	_, err := s.fleet.Apply(ctx, admin, []fleetfile.File{{Name: "demo.yaml", Content: demoFleet}}, false)
	return err
}

func (s *server) demoFolder(node string) string { return filepath.Join(s.folder.path, "nodes", node) }

func (s *server) runDemoAgents(ctx context.Context, opts cli.ServerOptions, admin models.Actor) error {
	token, err := s.folder.read(cli.JoinTokenFile)
	if err != nil {
		return err
	}
	var agents sync.WaitGroup
	defer agents.Wait()
	agents.Go(func() {
		if err := s.addDemoPlugin(ctx, admin); err != nil && ctx.Err() == nil {
			opts.Log.Error("the demo's plugin could not be added", "error", err)
		}
	})
	for _, node := range demoNodes {
		agents.Go(func() {
			log := opts.Log.With("node", node.name)
			// One agent's end, as when someone revokes the join token, is not the demo's.
			if err := agent.Run(ctx, agent.Config{
				Server: s.listener.localURL, JoinToken: token, Name: node.name, Log: log, Supervisor: demoOffers[node.name],
				DataDir: filepath.Join(s.demoFolder(node.name), "agent"), Root: filepath.Join(s.demoFolder(node.name), "root"),
			}); err != nil {
				log.Error("the agent stopped", "error", err)
			}
		})
		if s.first {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(arrivalGap):
			}
		}
	}
	return nil
}
