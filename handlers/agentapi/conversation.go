package agentapi

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/gorilla/websocket"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/gateway"
)

// conversation is one socket's state. Its goroutine only reads and writes, and so keeps a small stack however long it idles.
// A worker does what each message asks and never touches the socket, so no agent can hold one up.
type conversation struct {
	*Handler
	actor   models.Actor
	socket  *socket
	session *gateway.Session
	// replies are the frames that the last message is answered with.
	replies [][]byte
}

// converse serves one socket until it ends.
func (h *Handler) converse(actor models.Actor, s *socket) {
	c := &conversation{Handler: h, actor: actor, socket: s}
	err := c.turn()
	if err == nil {
		c.session.Start()
	}
	for err == nil {
		err = c.turn()
	}
	s.Close(h.farewell(actor, err))
	<-s.closed
	if c.session != nil {
		c.session.Close(context.Background())
	}
}

// turn reads a message, and answers it.
func (c *conversation) turn() error {
	err := c.hear()
	for i := 0; i < len(c.replies) && err == nil; i++ {
		err = c.socket.write(c.replies[i])
	}
	c.replies = nil
	return err
}

// hear has the next message handled, once there is room for it.
func (c *conversation) hear() error {
	stay := c.Room.Enter()
	defer stay.Leave()
	frame, err := c.socket.read(stay)
	if err != nil {
		return err
	}
	defer recycle(frame)
	if err := stay.WorkOnJSON(context.Background(), frame.Bytes()); err != nil {
		return err
	}
	return c.crew.do(func() error { return c.take(frame.Bytes()) })
}

func (c *conversation) take(frame []byte) error {
	var message protocol.Message
	if err := json.Unmarshal(frame, &message); err != nil {
		return spec.Invalid("", "a frame is not a message in JSON")
	}
	if c.session == nil {
		return c.greet(context.Background(), message.Hello)
	}
	return c.answer(context.Background(), message)
}

func (c *conversation) reply(message protocol.Message) error {
	frame, err := json.Marshal(message)
	c.replies = append(c.replies, frame)
	return err
}

func (c *conversation) greet(ctx context.Context, hello *protocol.Hello) error {
	if hello == nil {
		return spec.Invalid("", "the first message must be a hello")
	}
	session, err := c.Gateway.Open(ctx, c.actor, *hello, c.socket)
	if err != nil {
		return err
	}
	c.session = session
	return c.reply(protocol.Message{Welcome: &session.Welcome})
}

func (c *conversation) answer(ctx context.Context, message protocol.Message) error {
	c.socket.heard(message)
	switch session := c.session; {
	case message.Reports != nil:
		seq, err := c.States.Record(ctx, session, *message.Reports)
		if err != nil {
			return err
		}
		return c.reply(protocol.Message{Ack: &protocol.Ack{Seq: seq}})
	case message.Answer != nil:
		return c.States.Answer(ctx, session, *message.Answer)
	case message.Outcome != nil:
		return c.Operations.Hear(ctx, session, *message.Outcome)
	case message.Facts != nil:
		return session.SetFacts(ctx, message.Facts)
	case message.Holding != nil:
		return session.SetHolding(ctx, *message.Holding)
	case message.Pauses != nil:
		return session.SetPauses(ctx, *message.Pauses)
	case message.Authorities != nil:
		return session.SetAuthorities(ctx, message.Authorities)
	case message.Renewal != nil:
		return c.renew(ctx, message.Renewal.Credential)
	case message.InventoryOffer != nil:
		want, err := c.Inventory.Offer(ctx, session, *message.InventoryOffer)
		if err != nil {
			return err
		}
		return c.reply(protocol.Message{InventoryWant: &want})
	case message.Inventory != nil:
		return c.Inventory.Store(ctx, session, *message.Inventory)
	case message.Output != nil:
		return session.Print(ctx, message.Output)
	case message.Supervisor != nil:
		return c.Supervisors.Report(ctx, session, *message.Supervisor)
	case message.PluginOutput != nil:
		return c.Supervisors.Print(ctx, session, *message.PluginOutput)
	case message.Fetch != nil:
		return c.supply(ctx, message.Fetch.Hashes)
	}
	return nil
}

func (c *conversation) renew(ctx context.Context, credential string) error {
	if stored, err := c.session.Renew(ctx, credential); err != nil || !stored {
		return err
	}
	return c.reply(protocol.Message{Renewal: &protocol.Renewal{Stored: protocol.Hash([]byte(credential)), Voucher: c.Gateway.Voucher(c.actor, credential)}})
}

// A content of largeContent bytes or more is encoded once, so a fleet that fetches it, or stalls on it, holds one copy.
const (
	largeContent = 8 << 10
	cachedFrames = 16
)

// supply answers each hash once, so that the replies are no larger than the manifest's contents.
func (c *conversation) supply(ctx context.Context, hashes []string) error {
	slices.Sort(hashes)
	for _, hash := range slices.Compact(hashes) {
		body, err := c.session.Content(ctx, hash)
		if err != nil {
			return err
		} else if body != nil {
			c.replies = append(c.replies, c.encode(protocol.Content{Hash: hash, Body: body}))
		}
	}
	return nil
}

func (h *Handler) encode(content protocol.Content) []byte {
	large := len(content.Body) >= largeContent
	if large {
		h.encoding.Lock()
		defer h.encoding.Unlock()
		if frame, known := h.frames.Get(content.Hash); known {
			return frame
		}
	}
	frame, _ := json.Marshal(protocol.Message{Content: &content}) // text and bytes always encode
	if large {
		h.frames.Add(content.Hash, frame)
	}
	return frame
}

// farewell chooses the close frame for whatever ended a conversation.
func (h *Handler) farewell(actor models.Actor, err error) (code int, reason string) {
	var faults spec.Errors
	switch {
	case errors.As(err, &gone{}):
		return websocket.CloseGoingAway, ""
	case errors.Is(err, gateway.ErrSessionEnded):
		return protocol.CloseSuperseded, err.Error()
	case errors.Is(err, gateway.ErrCopy):
		return protocol.CloseCopy, err.Error()
	case errors.Is(err, errTooLarge):
		h.Log.Warn("refused an agent's message", "node", actor.ID, "error", err)
		return websocket.CloseMessageTooBig, err.Error()
	case errors.Is(err, gateway.ErrNotReady), models.Refused(err, models.Throttled):
		return websocket.CloseTryAgainLater, err.Error()
	case errors.As(err, &faults):
		h.Log.Warn("refused an agent's message", "node", actor.ID, "error", err)
		return websocket.ClosePolicyViolation, err.Error()
	default:
		h.Log.Error("an agent's message could not be handled", "node", actor.ID, "error", err)
		return websocket.CloseInternalServerErr, "the server failed; connect again"
	}
}
