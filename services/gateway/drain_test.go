package gateway_test

import (
	"errors"
	"slices"
	"testing"

	"drover/models/protocol"
	"drover/services/fleettest"
	"drover/services/gateway"
)

func TestAnAgentThatIsHandedOverIsNeverOffline(t *testing.T) {
	t.Parallel()
	leaving := fleettest.New(t)
	staying, agent := fleettest.On(t, leaving.URL), leaving.Join("n")
	link, drained := leaving.Connect(agent, nil), make(chan struct{})
	go func() {
		defer close(drained)
		leaving.Gateway.Drain(t.Context())
	}()
	fleettest.Eventually(t, "the close code", 1012, link.CloseCode)
	link.Session.Close(t.Context())
	if _, err := leaving.Gateway.Open(t.Context(), agent, protocol.Hello{Protocol: protocol.Version}, link); !errors.Is(err, gateway.ErrNotReady) || leaving.Gateway.Ready() {
		t.Errorf("a server that drains took an agent: %v", err)
	}
	staying.Connect(agent, nil)
	<-drained
	if got := lines(staying, agent, "node.online", "node.offline"); !slices.Equal(got, []string{"Online", "Online"}) || !staying.Node(agent.ID).Online {
		t.Errorf("its timeline has %q", got)
	}
}

func TestAChangeBringsItsNewContents(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	must(f.Apply(motd, "first"))(t)
	agent := f.Join("n", "web")
	f.Settle()
	link := f.Connect(agent, nil)
	if awaitRevision(t, link, 1); len(link.Manifest().Contents) > 0 {
		t.Error("a session's first manifest has contents, which the agent may well have")
	}
	must(f.Apply(motd, "second"))(t)
	awaitRevision(t, link, 2)
	var kinds []protocol.SectionKind
	for _, section := range link.Manifest().Sections {
		if slices.ContainsFunc(link.Manifest().Contents, func(c protocol.Content) bool { return protocol.Hash(c.Body) == section.Hash }) {
			kinds = append(kinds, section.Kind)
		}
	}
	if !slices.Equal(kinds, []protocol.SectionKind{protocol.SectionTemplate, protocol.SectionConfiguration}) {
		t.Errorf("it brings %v", kinds)
	}
}
