package database_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"drover/services/database"
	"drover/services/database/dbtest"
)

func TestABatchSharesCommitsAndFailsOnlyTheCallerAtFault(t *testing.T) {
	t.Parallel()
	const callers, limit, refused, unstorable = 200, 50, 7, 13
	db := dbtest.New(t)
	exec(t, db, "CREATE TABLE numbers (n int CHECK (n <> 13), xid xid8 DEFAULT pg_current_xact_id())")
	errRefused := errors.New("refused")
	var calling sync.WaitGroup
	calling.Add(callers)
	batch := database.NewBatch(db, limit, func(tx *database.Tx, calls []*database.Call[int, int]) error {
		calling.Wait()
		for _, call := range calls {
			if call.Out = -call.In; call.In == refused {
				call.Err = errRefused
			} else if err := tx.Exec("INSERT INTO numbers VALUES (?)", call.In).Error; err != nil {
				return err
			}
		}
		return nil
	})
	var done sync.WaitGroup
	for n := range callers {
		done.Go(func() {
			calling.Done()
			out, err := batch.Do(t.Context(), n)
			if (err != nil) != (n == refused || n == unstorable) || errors.Is(err, errRefused) != (n == refused) || err == nil && out != -n {
				t.Errorf("%d gave %d, %v", n, out, err)
			}
		})
	}
	done.Wait()
	got := scan[struct{ Stored, Commits, Largest int }](t, db,
		"SELECT sum(n) AS stored, count(*) AS commits, max(n) AS largest FROM (SELECT count(*) AS n FROM numbers GROUP BY xid::text) commits")
	if got.Stored != callers-2 || got.Commits > callers/4 || got.Largest > limit {
		t.Errorf("got %+v", got)
	}
}

func TestACallerThatLeavesDoesNotCancelTheBatch(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	exec(t, db, "CREATE TABLE numbers (n int)")
	left := make(chan struct{})
	batch := database.NewBatch(db, 10, func(tx *database.Tx, calls []*database.Call[int, int]) (err error) {
		<-left
		for _, call := range calls {
			err = errors.Join(err, tx.Exec("INSERT INTO numbers VALUES (?)", call.In).Error)
		}
		return err
	})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := batch.Do(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(left)
	must(batch.Do(t.Context(), 2))(t)
	if sum := scan[int](t, db, "SELECT sum(n) FROM numbers"); sum != 3 {
		t.Errorf("the sum is %d", sum)
	}
}
