package bench

import (
	"context"
	_ "embed" // for the statements
	"fmt"
	"strconv"
	"strings"

	"drover/services/database"
)

//go:embed seed.sql
var seeding string

// Seed gives a database that has testdata/fleet.yaml, and no nodes, a fleet with its share of troubles and ten weeks of events.
// Its online nodes belong to a server that does not exist.
func Seed(ctx context.Context, db *database.DB, nodes, events int) error {
	if _, err := db.Pool.Exec(ctx, strings.NewReplacer(":nodes", strconv.Itoa(nodes), ":events", strconv.Itoa(events)).Replace(seeding)); err != nil {
		return fmt.Errorf("seed the database: %w", err)
	}
	if err := db.FoldTallies(ctx); err != nil {
		return err
	}
	// As autovacuum would have, while all this was written over weeks.
	_, err := db.Pool.Exec(ctx, "VACUUM (ANALYZE)")
	return err
}
