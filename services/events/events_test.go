package events_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/events"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

type timeline struct {
	*events.Service
	t     *testing.T
	db    *database.DB
	admin models.Actor
}

func newTimeline(t *testing.T) timeline {
	t.Parallel()
	db := dbtest.New(t)
	return timeline{events.New(db), t, db, dbtest.Admin(t, db)}
}

func (l timeline) record(actor models.Actor, kind, message string) {
	err := l.db.Transact(l.t.Context(), func(tx *database.Tx) error {
		return events.Record(tx, models.Event{Kind: kind, Message: message}.By(actor))
	})
	if err != nil {
		l.t.Error(err)
	}
}

func (l timeline) recent() ([]string, events.Cursor) {
	page, cursor, err := l.Recent(l.t.Context(), l.admin, query.List{})
	return messages(must(page, err)(l.t).Items), cursor
}

// drain follows the timeline until it has no backlog.
func (l timeline) drain(list query.List, cursor *events.Cursor) (got []string) {
	for more := true; more; {
		news := must(l.Follow(l.t.Context(), l.admin, list, *cursor))(l.t)
		got, *cursor, more = append(got, messages(news.Items)...), news.Cursor, news.More
	}
	return got
}

func messages(items []models.Event) (texts []string) {
	for _, e := range items {
		texts = append(texts, e.Message)
	}
	return texts
}

func TestAnEventThatCommitsLateIsStillFollowed(t *testing.T) {
	l := newTimeline(t)
	var cursor events.Cursor
	must(0, l.db.Transact(t.Context(), func(tx *database.Tx) error {
		err := events.Record(tx, models.Event{Message: "slow"}.By(l.admin))
		l.record(l.admin, "", "listed")
		var listed []string
		listed, cursor = l.recent()
		l.record(l.admin, "", "quick")
		if got := slices.Concat(listed, l.drain(query.List{}, &cursor)); !slices.Equal(got, []string{"listed", "quick"}) {
			t.Errorf("before the commit: %v", got)
		}
		return err
	}))(t)
	if got := l.drain(query.List{}, &cursor); !slices.Equal(got, []string{"slow"}) {
		t.Errorf("after the commit: %v", got)
	}
}

func TestAFollowerGetsEachOfItsOwnEventsOnce(t *testing.T) {
	l := newTimeline(t)
	_, cursor := l.recent()
	var want, got []string
	var writers sync.WaitGroup
	for writer := range 6 {
		var own []string
		for i := range 30 {
			own = append(own, fmt.Sprint(writer, "-", i))
		}
		want = append(want, own...)
		writers.Go(func() {
			for _, message := range own {
				l.record(l.admin, "node.joined", message)
				l.record(l.admin, "nodes.other", "filtered out")
				l.record(models.System(uuid.New()), "node.joined", "another domain's")
			}
		})
	}
	list := query.List{Limit: 3}.Where("kind", "node")
	fleettest.Eventually(t, "following half of them", true, func() bool {
		got = append(got, l.drain(list, &cursor)...)
		return len(got) >= len(want)/2
	})
	writers.Wait()
	got = append(got, l.drain(list, &cursor)...)
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %v", got)
	}
}

// pg_dump keeps each row's transaction number, and a new PostgreSQL counts from the start.
func TestEventsRestoredIntoANewPostgreSQLAreHistory(t *testing.T) {
	l := newTimeline(t)
	l.record(l.admin, "", "from before the move")
	must(0, l.db.Read(t.Context()).Exec("UPDATE events SET xid = '9000000000'").Error)(t)
	must(0, l.db.Migrate(t.Context()))(t)
	listed, cursor := l.recent()
	if followed := l.drain(query.List{}, &cursor); len(listed) != 1 || len(followed) != 0 {
		t.Errorf("listed %q and followed %q", listed, followed)
	}
}

func TestAnyTextIsStoredWithinTheLimit(t *testing.T) {
	l := newTimeline(t)
	l.record(l.admin, "", "a\x00b\xff"+strings.Repeat("é", events.MaxMessage))
	if got, _ := l.recent(); len(got) != 1 || !strings.HasPrefix(got[0], "a\uFFFDb") || len(got[0]) > events.MaxMessage+10 {
		t.Errorf("got %q", got)
	}
}

func TestRefusals(t *testing.T) {
	l := newTimeline(t)
	_, good := l.recent()
	for _, cursor := range []events.Cursor{"", "1", "9:1:", good + "_", good + "_" + good + "_x", good + "_x_1"} {
		if _, err := l.Follow(t.Context(), l.admin, query.List{}, cursor); !errors.As(err, &spec.Errors{}) {
			t.Errorf("%q gave %v", cursor, err)
		}
	}
	l.admin.Permissions = []spec.Permission{spec.PermitAuthor, spec.PermitOperate}
	_, listErr := l.List(t.Context(), l.admin, query.List{})
	_, followErr := l.Follow(t.Context(), l.admin, query.List{}, good)
	if !models.Refused(listErr, models.Forbidden) || !models.Refused(followErr, models.Forbidden) {
		t.Errorf("without the logs permission: %v; %v", listErr, followErr)
	}
}
