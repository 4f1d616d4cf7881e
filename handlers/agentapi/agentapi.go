// Package agentapi serves agents: the download, enrolment and the websocket.
package agentapi

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/protocol"
	"drover/services/gateway"
	"drover/services/images"
	"drover/services/inventory"
	"drover/services/nodes"
	"drover/services/operations"
	"drover/services/states"
	"drover/services/supervisors"
)

// maxEnrolment leaves room beside the facts for JSON's escapes.
const maxEnrolment = 4 * protocol.MaxFacts

// Deps is what the handlers call.
type Deps struct {
	Nodes       *nodes.Service
	Gateway     *gateway.Gateway
	States      *states.Service
	Inventory   *inventory.Service
	Supervisors *supervisors.Service
	Operations  *operations.Service
	Images      *images.Service
	Binary      *Binary
	Log         *slog.Logger
}

// Handler serves the agents' routes.
type Handler struct {
	Deps
	upgrader websocket.Upgrader
	sockets  sync.WaitGroup
}

// New returns the handler.
func New(deps Deps) *Handler {
	// Small buffers, and none for writing while idle, keep a quiet agent cheap.
	return &Handler{Deps: deps, upgrader: websocket.Upgrader{ReadBufferSize: 512, WriteBufferPool: &sync.Pool{}, HandshakeTimeout: writeTimeout}}
}

// Mount adds the routes.
func (h *Handler) Mount(e *echo.Echo) {
	e.POST(protocol.PathEnrol, h.enrol, h.problems)
	e.GET(protocol.PathConnect, h.connect, h.problems)
	e.GET(protocol.PathDownload+":platform", h.download, h.problems)
	e.GET(protocol.PathBinary+":sum", h.upgrade, h.problems)
}

// Wait returns once every socket has closed, or when ctx ends.
func (h *Handler) Wait(ctx context.Context) {
	closed := make(chan struct{})
	go func() {
		h.sockets.Wait()
		close(closed)
	}()
	select {
	case <-closed:
	case <-ctx.Done():
	}
}

func (h *Handler) problems(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := next(c)
		if err == nil {
			return nil
		}
		p := problem.From(err)
		if p.Status == http.StatusInternalServerError && c.Request().Context().Err() == nil {
			h.Log.Error("an agent's request failed", "path", c.Path(), "error", err)
		}
		return p.Write(c.Response())
	}
}

func (h *Handler) enrol(c echo.Context) error {
	// Anyone can reach this route, so nobody may hold it open.
	_ = http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(time.Minute))
	body, err := io.ReadAll(http.MaxBytesReader(c.Response(), c.Request().Body, maxEnrolment))
	if err != nil {
		return err
	}
	var in protocol.Enrolment
	if err := json.Unmarshal(body, &in); err != nil {
		return problem.New(http.StatusBadRequest, "the body is not an enrolment in JSON")
	}
	enrolled, err := h.Nodes.Enrol(c.Request().Context(), in)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, enrolled)
}

func (h *Handler) authenticate(c echo.Context) (models.Actor, error) {
	credential, given := strings.CutPrefix(c.Request().Header.Get(echo.HeaderAuthorization), "Bearer ")
	if !given {
		return models.Actor{}, problem.New(http.StatusUnauthorized, "the request has no bearer credential; a proxy may have dropped its Authorization header")
	}
	actor, err := h.Nodes.Authenticate(c.Request().Context(), credential)
	if models.Refused(err, models.Unauthenticated) {
		unknown := problem.From(err)
		unknown.Type = protocol.ProblemUnknownNode
		return actor, unknown
	}
	return actor, err
}

func (h *Handler) connect(c echo.Context) error {
	actor, err := h.authenticate(c)
	if err != nil {
		return err
	}
	// The upgrader answers a request that it refuses.
	if conn, err := h.upgrader.Upgrade(c.Response(), c.Request(), nil); err == nil {
		// Returning frees the request's buffers for as long as the socket lives.
		h.sockets.Go(func() { h.converse(context.Background(), actor, newSocket(conn)) })
	}
	return nil
}
