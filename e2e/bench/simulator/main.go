// Simulator runs a fleet of simulated agents until it is stopped, and prints
// their counts as a line of JSON whenever those change. It reads orders, in JSON, from its input.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"drover/e2e/bench"
)

func main() {
	cfg := bench.Config{JoinToken: os.Getenv("DROVER_JOIN_TOKEN")}
	flag.StringVar(&cfg.Server, "server", "", "the server's `URL`; the join token is taken from DROVER_JOIN_TOKEN")
	flag.IntVar(&cfg.Agents, "agents", 100, "how many agents to run")
	flag.IntVar(&cfg.First, "first", 1, "the `number` of the first, so that several simulators can share a server")
	flag.Func("tag", "a `tag` to enrol with; may be repeated", func(tag string) error {
		cfg.Tags = append(cfg.Tags, tag)
		return nil
	})
	flag.BoolVar(&cfg.Bare, "bare", false, "only hold sockets to the baseline's server")
	every := flag.Duration("every", time.Second, "the least time between two lines")
	flag.Parse()
	if err := run(cfg, *every); err != nil {
		log.Fatal(err)
	}
}

func run(cfg bench.Config, every time.Duration) error {
	if cfg.Server == "" || cfg.JoinToken == "" || cfg.Agents < 1 || every <= 0 {
		return errors.New("give -server and DROVER_JOIN_TOKEN; -agents and -every must be above 0")
	}
	fleet, err := bench.New(cfg)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- fleet.Run(ctx) }()
	go func() {
		var order bench.Order
		for input := json.NewDecoder(os.Stdin); input.Decode(&order) == nil; {
			fleet.Give(order)
		}
	}()
	var last bench.Status
	for tick := time.Tick(every); ; {
		select {
		case err := <-ended:
			return err
		case <-tick:
		}
		if status := fleet.Status(); status != last {
			if err := json.NewEncoder(os.Stdout).Encode(status); err != nil {
				return err
			}
			last = status
		}
	}
}
