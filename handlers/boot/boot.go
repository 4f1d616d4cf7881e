// Package boot is how machines reach Drover before they have an agent: by DHCP, TFTP and plain HTTP.
//
// None of it has credentials to check. The only secret in a request is an attempt's ticket, in its path, so no path is ever logged.
package boot

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"drover/handlers/hanlon"
	"drover/handlers/intake"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/protocol"
	"drover/services/auth"
	"drover/services/netboot"
)

const (
	pathBoot      = hanlon.Prefix + "/boot"
	pathBootstrap = hanlon.Prefix + "/config/ipxe"
	pathPrograms  = "/ipxe/"
	pathDiscovery = "/discovery/"
)

const (
	// maxBody holds a machine's facts and a thousand disks.
	maxBody = 2 << 20
	// rateFactor times the main port's rate is the boot listener's. A machine in discovery asks every 3 s, and a whole fleet may be behind one address.
	rateFactor = 5
	// answerLimit is shorter than iPXE's patience, so that a slow database still ends in a script.
	answerLimit = 10 * time.Second
)

// Deps are what the boot listener serves.
type Deps struct {
	Netboot *netboot.Service
	// OpenImage opens an image by its SHA-256.
	OpenImage func(ctx context.Context, sha256 string) (*os.File, error)
	// Init is the program that discovery runs.
	Init     *io.SectionReader
	Programs *Programs
	// URL is where machines reach the listener. Without it, that is taken from each request.
	URL  string
	Room *intake.Room
	// RequestRate is that of the main port, or 0 for no limit.
	RequestRate int
	Log         *slog.Logger
}

type server struct{ Deps }

// New returns the boot listener's routes.
func New(deps Deps) http.Handler {
	s, e := &server{deps}, echo.New()
	e.IPExtractor, e.HTTPErrorHandler = echo.ExtractIPDirect(), s.refuse
	e.Pre(middleware.RemoveTrailingSlash())
	e.Use(limitRate(rateFactor * deps.RequestRate))
	e.GET(pathBootstrap, s.bootstrap, brief)
	e.GET(pathBoot, s.boot, brief)
	e.POST(protocol.PathRegister, s.register, brief)
	e.GET(protocol.PathCheckin, s.checkin, brief)
	s.mountCallbacks(e)
	fetch := []string{http.MethodGet, http.MethodHead}
	e.Match(fetch, protocol.PathImage+":sha256", s.image)
	e.Match(fetch, pathDiscovery+":sha256", s.discoveryInitrd)
	e.Match(fetch, pathPrograms+":name", s.program)
	return deps.Room.Handler(e)
}

func limitRate(perSecond int) echo.MiddlewareFunc {
	hosts := auth.NewBuckets[netip.Addr](perSecond)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			from, _ := netip.ParseAddr(c.RealIP()) // it is the socket's own
			if hosts.Take(auth.Host(from.Unmap())) {
				return next(c)
			}
			// Not 429: a machine takes any 4xx for the end of its install.
			c.Response().Header().Set("Retry-After", "1")
			return problem.New(http.StatusServiceUnavailable, "this address is over the limit of "+models.Count(perSecond, "request")+" a second; try again")
		}
	}
}

// brief bounds a request that is no download.
func brief(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, cancel := context.WithTimeout(c.Request().Context(), answerLimit)
		defer cancel()
		r := c.Request().WithContext(ctx)
		r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, maxBody)
		c.SetRequest(r)
		c.Response().Header().Set("Cache-Control", "no-store")
		return next(c)
	}
}

func (s *server) refuse(err error, c echo.Context) {
	if routing, ok := err.(*echo.HTTPError); ok { //nolint:errorlint // the router's own are never wrapped
		err = problem.New(routing.Code, "this port serves only what machines need to boot")
	}
	failure := hanlon.FailureOf(err)
	code := failure.Response.Result.Code
	if code == http.StatusInternalServerError {
		s.Log.Error("a boot request failed", "route", c.Path(), "from", c.RealIP(), "error", err)
	}
	if !c.Response().Committed {
		_ = c.JSON(code, failure) // the machine has hung up
	}
}

// plainURL is a scheme, a host and perhaps a port, with nothing that a script or an answer file could take for more.
var plainURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^https?://([A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?$`)
})

// MaxURL leaves room for the bootstrap script's path in the 127 bytes of a DHCP file name.
const MaxURL = 100

// ValidURL reports whether machines can be sent to a URL.
func ValidURL(url string) bool { return len(url) <= MaxURL && plainURL().MatchString(url) }

// base returns the URL at which a request's machine reaches the listener.
func (s *server) base(c echo.Context) string {
	if s.URL != "" {
		return s.URL
	}
	if url := "http://" + c.Request().Host; ValidURL(url) {
		return url
	}
	local, _ := c.Request().Context().Value(http.LocalAddrContextKey).(net.Addr)
	return fmt.Sprint("http://", local)
}
