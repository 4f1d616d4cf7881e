package boot

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"drover/models/protocol"
	"drover/services/netboot/answers"
)

// installerURL is where an installer calls back, up to the verb.
func installerURL(base, ticket string) string {
	return base + protocol.PathCallback + ticket + "/installer"
}

func (s *server) mountCallbacks(e *echo.Echo) {
	const attempt = protocol.PathCallback + ":ticket/"
	e.POST(attempt+protocol.CallBegin, s.begin, brief)
	e.POST(attempt+protocol.CallProgress, report(s.Netboot.Progress), brief)
	e.POST(attempt+protocol.CallEnd, report(s.Netboot.End), brief)

	installer := installerURL("", ":ticket") + "/"
	e.GET(installer+answers.File, s.answerFile, brief)
	for verb, do := range map[string]func(ctx context.Context, ticket, text string) error{
		answers.Start: func(ctx context.Context, ticket, _ string) error { return s.Netboot.Start(ctx, ticket) },
		answers.End:   func(ctx context.Context, ticket, _ string) error { return s.Netboot.End(ctx, ticket, protocol.End{}) },
		answers.Fail: func(ctx context.Context, ticket, text string) error {
			return s.Netboot.End(ctx, ticket, protocol.End{Fault: cmp.Or(strings.TrimSpace(text), "the installer failed, and gave no cause")})
		},
		answers.Log: func(ctx context.Context, ticket, text string) error {
			return s.Netboot.Progress(ctx, ticket, protocol.Progress{Lines: strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })})
		},
	} {
		e.Match([]string{http.MethodGet, http.MethodPost}, installer+verb, func(c echo.Context) error {
			body, err := readBody(c)
			if err != nil {
				return err
			}
			if err := do(c.Request().Context(), c.Param("ticket"), cmp.Or(string(body), c.QueryParam("text"))); err != nil {
				return err
			}
			return c.String(http.StatusOK, "ok")
		}, brief)
	}
}

func (s *server) begin(c echo.Context) error {
	in, err := readJSON[protocol.Begin](c)
	if err != nil {
		return err
	}
	seed, err := s.Netboot.Begin(c.Request().Context(), c.Param("ticket"), in)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, seed)
}

// report is a callback that has nothing to answer.
func report[T any](take func(context.Context, string, T) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		in, err := readJSON[T](c)
		if err != nil {
			return err
		}
		if err := take(c.Request().Context(), c.Param("ticket"), in); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, struct{}{})
	}
}

func (s *server) answerFile(c echo.Context) error {
	ticket := c.Param("ticket")
	text, err := s.Netboot.AnswerFile(c.Request().Context(), ticket, installerURL(s.base(c), ticket))
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, text)
}
