// Seeder fills the database of a Drover that has applied testdata/fleet.yaml with a large fleet and its history.
package main

import (
	"context"
	"flag"
	"log"
	"log/slog"
	"os"

	"drover/e2e/bench"
	"drover/services/database"
)

func main() {
	nodes, events := flag.Int("nodes", 100_000, "how many nodes to add"), flag.Int("events", 10_000_000, "how many events to add")
	flag.Parse()
	if err := run(os.Getenv("DROVER_DATABASE_URL"), *nodes, *events); err != nil {
		log.Fatal(err)
	}
}

func run(url string, nodes, events int) error {
	if url == "" {
		log.Fatal("name the database in DROVER_DATABASE_URL; it must have no nodes")
	}
	db, err := database.Open(context.Background(), url, slog.Default())
	if err != nil {
		return err
	}
	defer db.Close()
	return bench.Seed(context.Background(), db, nodes, events)
}
