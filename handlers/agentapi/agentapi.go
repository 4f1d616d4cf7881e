// Package agentapi serves agents: the download, enrolment and the websocket.
package agentapi

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"drover/handlers/intake"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/protocol"
	"drover/services/auth"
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
	Room        *intake.Room
	Auth        *auth.Service
	Log         *slog.Logger
	// MaxAgents is how many may be connected, or 0 for as many as the process has descriptors for.
	MaxAgents int
}

// Handler serves the agents' routes.
type Handler struct {
	Deps
	upgrader websocket.Upgrader
	sockets  sync.WaitGroup
	crew     crew
	encoding sync.Mutex
	frames   *lru.Cache[string, []byte]

	places, arriving quota
	turnedAway       *prometheus.CounterVec
	warning          rate.Sometimes
}

// New returns the handler.
func New(deps Deps) *Handler {
	// Small buffers, and none for writing while idle, keep a quiet agent cheap.
	h := &Handler{Deps: deps, upgrader: websocket.Upgrader{ReadBufferSize: 512, WriteBufferPool: &sync.Pool{}, HandshakeTimeout: writeTimeout}}
	h.crew = newCrew()
	h.frames, _ = lru.New[string, []byte](cachedFrames) // it fails only for a size below 1
	h.places.limit, h.arriving.limit, h.warning.Interval = capacity(deps.MaxAgents), maxArriving, time.Minute
	h.turnedAway = prometheus.NewCounterVec(prometheus.CounterOpts{Name: "drover_agents_turned_away_total", Help: "Agents that were told to try again."}, []string{"reason"})
	return h
}

// Collectors returns the handler's metrics.
func (h *Handler) Collectors() []prometheus.Collector {
	h.turnedAway.WithLabelValues("busy")
	h.turnedAway.WithLabelValues("full")
	limit := prometheus.NewGauge(prometheus.GaugeOpts{Name: "drover_agents_limit", Help: "Agents that this server takes."})
	limit.Set(float64(h.places.limit))
	return []prometheus.Collector{h.turnedAway, limit}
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
		if p.Status == http.StatusServiceUnavailable {
			// The agent comes back on a new connection, which a proxy may send elsewhere.
			c.Response().Header().Set(echo.HeaderConnection, "close")
			c.Response().Header().Set(echo.HeaderRetryAfter, "1")
		}
		return p.Write(c.Response())
	}
}

func (h *Handler) enrol(c echo.Context) error {
	// Anyone can reach this route, so nobody may hold it open.
	body, err := intake.Body{Lane: intake.Strangers, Limit: maxEnrolment, Time: time.Minute}.ReadJSON(c.Response(), c.Request())
	if err != nil {
		return err
	}
	var in protocol.Enrolment
	if err := json.Unmarshal(body, &in); err != nil {
		return problem.New(http.StatusBadRequest, "the body is not an enrolment in JSON")
	}
	enrolled, err := admit(h, func() (protocol.Enrolled, error) { return h.Nodes.Enrol(c.Request().Context(), in) })
	// A valid join token is not counted, so a fleet can enrol from one address.
	if models.Refused(err, models.Unauthenticated) {
		return h.Auth.Anonymous(c.Request().Context(), err)
	} else if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, enrolled)
}

func (h *Handler) authenticate(c echo.Context) (models.Actor, error) {
	credential, given := strings.CutPrefix(c.Request().Header.Get(echo.HeaderAuthorization), "Bearer ")
	if !given {
		return models.Actor{}, problem.New(http.StatusUnauthorized, "the request has no bearer credential; a proxy may have dropped its Authorization header")
	}
	actor, err := admit(h, func() (models.Actor, error) { return h.Nodes.Authenticate(c.Request().Context(), credential) })
	if models.Refused(err, models.Unauthenticated) {
		if err := h.doubt(c, credential); err != nil {
			return actor, err
		}
		unknown := problem.From(err)
		unknown.Type = protocol.ProblemUnknownNode
		return actor, unknown
	}
	return actor, err
}

// doubt has an agent wait whose credential may only have been forgotten by a restore.
func (h *Handler) doubt(c echo.Context, credential string) error {
	r := c.Request()
	address, _, _ := net.SplitHostPort(r.RemoteAddr) // it only informs
	err := h.Gateway.Doubt(r.Context(), credential, r.Header.Get(protocol.VoucherHeader), address)
	if errors.Is(err, gateway.ErrStranger) {
		return problem.New(http.StatusServiceUnavailable, err.Error())
	}
	return err
}

func (h *Handler) connect(c echo.Context) error {
	actor, err := h.authenticate(c)
	if err != nil {
		return err
	}
	if !h.Gateway.Ready() {
		return problem.New(http.StatusServiceUnavailable, gateway.ErrNotReady.Error())
	}
	if !h.places.take() {
		return h.full()
	}
	voucher := h.Gateway.Voucher(actor, strings.TrimPrefix(c.Request().Header.Get(echo.HeaderAuthorization), "Bearer "))
	conn, err := h.upgrader.Upgrade(c.Response(), c.Request(), http.Header{protocol.VoucherHeader: {voucher}})
	if err != nil {
		h.places.release()
		return nil //nolint:nilerr // the upgrader answers a request that it refuses
	}
	// Returning frees the request's buffers for as long as the socket lives.
	h.sockets.Go(func() {
		defer h.places.release()
		h.converse(actor, newSocket(conn))
	})
	return nil
}
