package pause

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

var start = Moment{Wall: time.Date(2027, 3, 1, 3, 0, 0, 0, time.UTC), Boot: "a", Uptime: 10 * time.Hour}

func twoHours(t *testing.T, list List, path string) List {
	list, err := list.Add(spec.Pause{Path: path, For: new(spec.Duration(2 * time.Hour))}, "root", start)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestAPauseCountsDownWhateverTheClockSays(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for name, c := range map[string]struct {
		boot               string
		wall, uptime, left time.Duration
	}{
		"time passes":              {"a", time.Hour, 11 * time.Hour, time.Hour},
		"the clock is set back":    {"a", -year, 11 * time.Hour, time.Hour},
		"the clock is set forward": {"a", year, 11 * time.Hour, time.Hour},
		"a reboot":                 {"b", 30 * time.Minute, time.Minute, 90 * time.Minute},
		"off for a day":            {"b", 24 * time.Hour, time.Minute, -22 * time.Hour},
		"a reboot into the past":   {"b", -50 * year, 10 * time.Minute, 110 * time.Minute},
	} {
		if got := twoHours(t, nil, "").At(Moment{start.Wall.Add(c.wall), c.boot, c.uptime})[0].Left; got != c.left {
			t.Errorf("%s: %s is left, want %s", name, got, c.left)
		}
	}
}

func TestNoPauseOutlastsItsLengthInRunningTime(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 200 {
		list, now := twoHours(t, nil, ""), start
		for ran := time.Duration(0); ran < 2*time.Hour; {
			step := time.Duration(random.Int64N(int64(10 * time.Minute)))
			if random.IntN(4) == 0 {
				now.Boot, now.Uptime = uuid.NewString(), 0
			}
			now.Wall, now.Uptime, ran = now.Wall.Add(-time.Duration(random.Int64N(int64(1000*time.Hour)))), now.Uptime+step, ran+step
			list = list.At(now)
		}
		if len(list.InForce()) > 0 {
			t.Fatalf("still in force: %+v", list)
		}
	}
}

func TestOnlyBeingToldEndsAPause(t *testing.T) {
	theirs := protocol.Pause{ID: uuid.New(), Path: "/theirs", LeftMS: 1 << 62}
	told := protocol.Pauses{Items: []protocol.Pause{theirs}}
	list := twoHours(t, twoHours(t, nil, "/own"), "/own").Hear(told, start).Hear(protocol.Pauses{}, start)
	if !slices.Equal(list.Paths(), []string{"/own", "/theirs"}) || list[2].Left != spec.MaxPause {
		t.Fatalf("the list is %+v", list)
	}
	list = list.Lift(func(p Pause) bool { return p.ID == theirs.ID }, "root").Hear(told, start)
	if !slices.Equal(list.Paths(), []string{"/own"}) {
		t.Errorf("a server that has not heard of the lifting brought it back: %+v", list)
	}
	if list = list.Hear(protocol.Pauses{Over: []uuid.UUID{list[0].ID, list[1].ID, theirs.ID}}, start); len(list) > 0 {
		t.Errorf("what is over was kept: %+v", list)
	}
}
