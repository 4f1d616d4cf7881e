package gateway

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
)

// outputBurst lets messages through that a slow network has bunched up.
const outputBurst = 10

type printout struct {
	session *Session
	parts   []protocol.Output
}

// Print puts what the node's programs have printed on its timeline. What exceeds
// the protocol's limits is dropped. It is for the goroutine that reads the session.
func (s *Session) Print(ctx context.Context, parts []protocol.Output) error {
	if s.printLimit == nil {
		s.printLimit = rate.NewLimiter(rate.Every(protocol.OutputInterval), outputBurst)
	}
	if !s.printLimit.Allow() {
		return nil
	}
	_, err := s.gateway.printing.Do(ctx, printout{s, parts[:min(len(parts), protocol.MaxOutputParts)]})
	return err
}

func recordOutput(tx *database.Tx, calls []*database.Call[printout, struct{}]) error {
	states, calls, err := nodes.LockCalls(tx, calls, func(p printout) uuid.UUID { return p.session.Actor.ID })
	if err != nil {
		return err
	}
	var lines []models.Event
	for _, call := range calls {
		session := call.In.session
		state := states[session.Actor.ID]
		if !session.Holds(state) {
			call.Err = ErrSessionEnded
			continue
		}
		room := protocol.MaxOutputText
		for _, part := range call.In.parts {
			if room -= len(part.Text); room >= 0 && session.runs(part.Configuration) {
				lines = append(lines, outputEvent(part).On(state.Ref()).By(state.Agent()))
			}
		}
	}
	return events.Record(tx, lines...)
}

// runs reports whether the node has been given a configuration.
func (s *Session) runs(configuration string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.manifest.Sections, func(section protocol.Section) bool {
		return section.Kind == protocol.SectionConfiguration && section.Name == configuration
	})
}

// outputEvent shows the latest line in its message, and holds them all if there are more.
func outputEvent(part protocol.Output) models.Event {
	text := strings.TrimRight(part.Text, " \t\n")
	last := text[strings.LastIndexByte(text, '\n')+1:]
	event := models.Event{
		Kind:    models.OutputEvent,
		Message: fmt.Sprintf("%s: %s: %s", part.Configuration, models.Text(part.Resource, spec.MaxName), last),
	}
	if part.Dropped > 0 {
		event.Diff = fmt.Sprintf("[%s came too fast to be sent]\n", models.Count(part.Dropped, "earlier line"))
	}
	if part.Dropped > 0 || last != text {
		event.Diff += part.Text
	}
	return event
}
