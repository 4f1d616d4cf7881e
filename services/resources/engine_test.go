package resources

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"drover/models/protocol"
	"drover/models/spec"
)

// planned is a planner made of one function.
type planned func(r *run) (*change, error)

func (planned) Name() string                   { return "planned" }
func (planned) Claims() []Claim                { return nil }
func (p planned) plan(r *run) (*change, error) { return p(r) }

var plannedType = &Type{Name: "Planned"}

func (s scratch) runPlanned(mode protocol.RunMode, timeout time.Duration, planners ...planned) (outcomes []string, results []protocol.ResourceResult) {
	var list []Resource
	for _, p := range planners {
		list = append(list, Resource{planner: p, kind: plannedType, timeout: timeout})
	}
	results = s.Host.Run(s.Context(), list, mode)
	for _, result := range results {
		outcomes = append(outcomes, strings.TrimSpace(string(result.Result)+" "+result.Message))
	}
	return outcomes, results
}

func running(p program) planned {
	return func(r *run) (*change, error) {
		return &change{unverified: true, commit: func() error { return r.exec(p) }}, nil
	}
}

func TestAProgramInheritsNothingAndNoShellReadsItsArguments(t *testing.T) {
	t.Setenv("DROVER_TOKEN", "private")
	_, results := newScratch(t).runPlanned(protocol.Apply, time.Minute, running(command("env")), running(command("echo", "$HOME; `id`")))
	if want := "PATH=" + searchPath + "\nHOME=" + home() + "\nLC_ALL=C\n"; results[0].Output != want || results[1].Output != "$HOME; `id`\n" {
		t.Errorf("got %+v", results)
	}
}

func TestATimeoutEndsAllThatAProgramStarted(t *testing.T) {
	s := newScratch(t)
	lock := filepath.Join(s.dir, "lock")
	script := "(trap '' TERM; exec flock " + lock + " sleep 600) & sleep 600"
	got, _ := s.runPlanned(protocol.Apply, time.Second, running(shell(script)))
	if got[0] != "failed sh was stopped: it took longer than its Timeout of 1 second" {
		t.Errorf("got %q", got)
	}
	// The lock is free only once the process that ignores SIGTERM has gone.
	held := flock.New(lock)
	must(t, held.Lock(), held.Close())
}

func TestOutputKeepsItsEndWithinTheLimit(t *testing.T) {
	s := newScratch(t)
	streamed := 0
	s.Sink = func(string, string) { streamed++ }
	_, results := s.runPlanned(protocol.Apply, time.Minute, running(shell(`seq 20000; head -c 99999 /dev/zero | tr '\0' x; printf '\nbad \377\000 end'`)))
	got := results[0].Output
	if streamed != 20002 || len(got) > protocol.MaxOutput || !strings.Contains(got[:40], "earlier lines are left out") ||
		!strings.HasSuffix(got, "\n20000\n"+strings.Repeat("x", MaxLine)+"…\nbad \uFFFD\uFFFD end\n") {
		t.Errorf("%d lines, and %d bytes from %.60q", streamed, len(got), got)
	}
}

func TestLinesDoNotDependOnHowTheyAreWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var got []string
		w := &lineWriter{line: func(line string) { got = append(got, line) }}
		for rest := "é\r\n\r\n10%\r99%\rdone\n\nlast"; rest != ""; {
			n := 1 + random.IntN(len(rest))
			_, _ = w.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		if w.flush(); strings.Join(got, "|") != "é||10%|99%|done||last" {
			t.Fatalf("got %q", got)
		}
	}
}

func TestNoProgramRunsUnderARootOrForAnObserver(t *testing.T) {
	s := newScratch(t)
	touch := planned(func(r *run) (*change, error) {
		_, err := r.ask(command("touch", filepath.Join(s.dir, "ran")))
		return nil, err
	})
	s.Observe = true
	observed, _ := s.runPlanned(protocol.Apply, time.Minute, touch)
	s.Host = newMachine(t).Host
	confined, _ := s.runPlanned(protocol.Apply, time.Minute, touch)
	if observed[0] != "skipped not checked: "+errObserving.Error() || confined[0] != "failed cannot run touch: "+errUnconfined.Error() {
		t.Errorf("got %q and %q", observed, confined)
	}
	if _, err := os.Stat(filepath.Join(s.dir, "ran")); err == nil {
		t.Error("it ran")
	}
}

func TestNeighboursCommitTogether(t *testing.T) {
	var batches []int
	member := func() planned {
		seen := len(batches) + 1
		return func(*run) (*change, error) {
			if len(batches) >= seen {
				return nil, nil
			}
			return &change{together: func(members []planner) error { batches = append(batches, len(members)); return nil }}, nil
		}
	}
	right := planned(func(*run) (*change, error) { return nil, nil })
	got, _ := newScratch(t).runPlanned(protocol.Apply, time.Minute, member(), right, member(), member())
	if !slices.Equal(batches, []int{3}) || strings.Join(got, " ") != "repaired unchanged repaired repaired" {
		t.Errorf("got %v and %q", batches, got)
	}
}

func TestWhatAwaitsAnEarlierChangeIsDrift(t *testing.T) {
	s := newScratch(t)
	lacking := planned(func(*run) (*change, error) { return nil, unmet(errors.New("no unit")) })
	alone, _ := s.runPlanned(protocol.Monitor, time.Minute, lacking)
	after, _ := s.runPlanned(protocol.Monitor, time.Minute, running(command("true")), lacking)
	if alone[0] != "failed no unit" || after[1] != "drifted depends on an earlier change: no unit" {
		t.Errorf("got %q and %q", alone, after)
	}
}

func TestClaimsClashOnlyWhereTheyOverlap(t *testing.T) {
	claims := []Claim{owns("/a"), shares("/a", "x"), shares("/a", "y"), watches("/a"), owns("/b"), holds("user", "x"), holds("group", "x")}
	var clashes []string
	for i, first := range claims {
		for j, second := range claims {
			holders := Holders[string]{}
			holders.Take(first, "first")
			if _, clash := holders.Rival(second, "second"); clash {
				clashes = append(clashes, fmt.Sprint(i, "", j))
			}
			if _, clash := holders.Rival(second, "first"); clash {
				t.Errorf("%v and %v clash within one holder", first, second)
			}
		}
	}
	if got := strings.Join(clashes, " "); got != "00 01 02 10 11 20 22 44 55 66" {
		t.Errorf("got %s", got)
	}
}

func TestPropertyKindsReadWhatPeopleType(t *testing.T) {
	kind := Type{Name: "Test", Properties: []Property{
		{Name: "B", Kind: KindBool}, {Name: "N", Kind: KindNumber, Min: 1, Max: 9}, {Name: "D", Kind: KindDuration}, {Name: "U", Kind: KindURL},
		{Name: "L", Kind: KindList, Item: KindLine}, {Name: "T", Kind: KindList, Item: KindText}, {Name: "M", Kind: KindMapping, Item: KindText},
	}}
	read := func(text string) (properties, error) {
		var values spec.Values
		_, err := spec.Decode("", []byte(text), &values)
		must(t, err)
		return kind.read(values, nil)
	}
	p, err := read(`{b: " Yes", n: "07", d: 2 Minutes, l: "a, b;\r\n\r\nc", t: "a, b", m: {x: 1.10, y: null}}`)
	got := fmt.Sprintf("%t %d %s %q %q %v", p.flag("B"), p.number("N"), p.duration("D"), p.list("L"), p.list("T"), p.mapping("M"))
	if want := `true 7 2m0s ["a" "b" "c"] ["a, b"] map[x:1.10]`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = read(`{b: maybe, n: 10, d: 5, u: "ftp://ann:hunter2@host", l: [a, [b]], m: [a]}`)
	if faults, _ := errors.AsType[spec.Errors](err); len(faults) != 6 || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
