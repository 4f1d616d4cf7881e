package gateway_test

import (
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/services/fleettest"
)

func TestOutputIsStoredWithinItsLimits(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	must(f.Apply(motd, "hello"))(t)
	agent := f.Join("n", "web")
	link := f.Connect(agent, nil)
	awaitRevision(t, link, 1)
	must(0, link.Session.Print(t.Context(), []protocol.Output{
		{Configuration: "base", Resource: "build", Text: "one\ntwo\x00\n"},
		{Configuration: "not given", Resource: "build", Text: "forged\n"},
		{Configuration: "base", Resource: "build", Text: strings.Repeat("x", protocol.MaxOutputText)},
	}))(t)
	if got := lines(f, agent, models.OutputEvent); !slices.Equal(got, []string{"base: build: two\uFFFD"}) {
		t.Errorf("got %.200q", got)
	}

	const flood = 10_000
	for range flood {
		must(0, link.Session.Print(t.Context(), []protocol.Output{{Configuration: "base", Resource: "build", Text: "again\n"}}))(t)
	}
	var stored int
	must(0, f.DB.Read(t.Context()).Raw("SELECT count(*) FROM events WHERE kind = ?", models.OutputEvent).Scan(&stored).Error)(t)
	if stored < 2 || stored > flood/10 {
		t.Errorf("%d of %d messages were stored", stored, flood)
	}
}
