package agentapi

import (
	"context"
	"errors"

	"github.com/gorilla/websocket"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/gateway"
)

// converse serves one socket until it ends.
func (h *Handler) converse(ctx context.Context, actor models.Actor, s *socket) {
	session, err := h.greet(ctx, actor, s)
	if err == nil {
		defer session.Close(ctx)
		if err = s.send(protocol.Message{Welcome: &session.Welcome}); err == nil {
			session.Start()
		}
	}
	for err == nil {
		var message protocol.Message
		if message, err = s.read(); err == nil {
			err = h.answer(ctx, session, s, message)
		}
	}
	s.Close(h.farewell(actor, err))
	<-s.closed
}

func (h *Handler) greet(ctx context.Context, actor models.Actor, s *socket) (*gateway.Session, error) {
	message, err := s.read()
	if err != nil {
		return nil, err
	}
	if message.Hello == nil {
		return nil, spec.Invalid("", "the first message must be a hello")
	}
	return h.Gateway.Open(ctx, actor, *message.Hello, s)
}

func (h *Handler) answer(ctx context.Context, session *gateway.Session, s *socket, message protocol.Message) error {
	switch {
	case message.Reports != nil:
		seq, err := h.States.Record(ctx, session, *message.Reports)
		if err != nil {
			return err
		}
		return s.send(protocol.Message{Ack: &protocol.Ack{Seq: seq}})
	case message.Answer != nil:
		return h.States.Answer(ctx, session, *message.Answer)
	case message.Outcome != nil:
		return h.Operations.Hear(ctx, session, *message.Outcome)
	case message.Facts != nil:
		return session.SetFacts(ctx, message.Facts)
	case message.Pauses != nil:
		return session.SetPauses(ctx, *message.Pauses)
	case message.InventoryOffer != nil:
		want, err := h.Inventory.Offer(ctx, session, *message.InventoryOffer)
		if err != nil {
			return err
		}
		return s.send(protocol.Message{InventoryWant: &want})
	case message.Inventory != nil:
		return h.Inventory.Store(ctx, session, *message.Inventory)
	case message.Output != nil:
		return session.Print(ctx, message.Output)
	case message.Supervisor != nil:
		return h.Supervisors.Report(ctx, session, *message.Supervisor)
	case message.PluginOutput != nil:
		return h.Supervisors.Print(ctx, session, *message.PluginOutput)
	case message.Fetch != nil:
		for _, hash := range message.Fetch.Hashes {
			body, err := session.Content(ctx, hash)
			if err == nil && body != nil {
				err = s.send(protocol.Message{Content: &protocol.Content{Hash: hash, Body: body}})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// farewell chooses the close frame for whatever ended a conversation.
func (h *Handler) farewell(actor models.Actor, err error) (code int, reason string) {
	var faults spec.Errors
	switch {
	case errors.As(err, &gone{}):
		return websocket.CloseGoingAway, ""
	case errors.Is(err, gateway.ErrSessionEnded):
		return protocol.CloseSuperseded, err.Error()
	case errors.Is(err, gateway.ErrNotReady):
		return websocket.CloseTryAgainLater, err.Error()
	case errors.As(err, &faults):
		h.Log.Warn("refused an agent's message", "node", actor.ID, "error", err)
		return websocket.ClosePolicyViolation, err.Error()
	default:
		h.Log.Error("an agent's message could not be handled", "node", actor.ID, "error", err)
		return websocket.CloseInternalServerErr, "the server failed; connect again"
	}
}
