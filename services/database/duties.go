package database

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	dutyInterval = 2 * time.Second
	// dutySilence is how long a server that hangs, or is cut off, keeps its duties. One that dies loses them at once.
	dutySilence = 15 * time.Second
)

// Duties gives each of some names to one server at a time. They are locks on a connection, so holding them writes nothing.
// For a moment after that connection breaks two servers may have one, and its work must allow for that.
type Duties struct {
	db    *DB
	names []string
	held  atomic.Pointer[[]string]
	conn  *pgx.Conn
}

// NewDuties takes those that are free. Run keeps them, and takes the others as they come free.
func NewDuties(ctx context.Context, db *DB, names []string) *Duties {
	d := &Duties{db: db, names: names}
	d.held.Store(&[]string{})
	d.renew(ctx)
	return d
}

// Holds reports whether this server has a duty.
func (d *Duties) Holds(name string) bool { return slices.Contains(*d.held.Load(), name) }

// Run returns when ctx ends, having given every duty up.
func (d *Duties) Run(ctx context.Context) {
	defer d.resign()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(dutyInterval):
			d.renew(ctx)
		}
	}
}

func (d *Duties) renew(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, dutySilence-2*dutyInterval)
	defer cancel()
	// An outage is logged by the gateway's lease.
	if err := d.take(ctx); err != nil {
		d.resign()
	}
}

func (d *Duties) take(ctx context.Context) error {
	if d.conn == nil {
		pooled, err := d.db.Pool.Acquire(ctx)
		if err != nil {
			return err
		}
		d.conn = pooled.Hijack()
		if _, err := d.conn.Exec(ctx, fmt.Sprint("SET idle_session_timeout = ", dutySilence.Milliseconds())); err != nil {
			return err
		}
	}
	var held []string
	err := d.conn.QueryRow(ctx, `
		SELECT ARRAY(SELECT name FROM unnest($1::text[]) name WHERE CASE WHEN name = ANY ($2::text[]) THEN true
			ELSE pg_try_advisory_lock(hashtextextended('drover duty ' || name, 0)) END)`, d.names, *d.held.Load()).Scan(&held)
	if err == nil {
		d.held.Store(&held)
	}
	return err
}

func (d *Duties) resign() {
	d.held.Store(&[]string{})
	if d.conn != nil {
		_ = d.conn.Close(context.Background()) // the locks end with it in any case
		d.conn = nil
	}
}
