package console

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/policies"
	"drover/services/query"
	"drover/views/activemodels"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/logs"
)

const (
	// logWait is how long a viewer's request for news is held while there is none.
	logWait = 15 * time.Second
	// logBreath is the least time between two looks for one such request, since a busy domain's hints never stop.
	logBreath = 200 * time.Millisecond
)

// machineEvents are the kinds on a machine's timeline. An install's output would drown them.
var machineEvents = []string{"machine", "active_model", "install.began", "install.started", "install.written", "install.erased"}

// A viewer asks for each window, and nothing is pushed to it: so it sets its own pace, and one that is slow costs no memory here.
// The :id is a logs.Kind and, after a dot, the id of its object.
func (s *Console) mountLogs(r router) {
	r.still("/logs", spec.PermitLogs, func(*visit) (layout.Page, error) { return layout.Page{Title: "Logs", Body: logs.Page()}, nil })
	r.get("/logs/:id", spec.PermitLogs, s.logWindow)
	r.get("/logs/:id/detail", spec.PermitLogs, s.logDetail)
	r.get("/logs/:id/download", spec.PermitLogs, s.downloadLog)
}

// shownLog is a filtered log, and how its lines are drawn.
type shownLog struct {
	events.Reader
	style logs.Style
	draw  func(models.LogLine, logs.Style) templ.Component
}

// openLog opens the log that the route names. The address holds its filters, and values that say which part is wanted.
func (s *Console) openLog(v *visit) (shown shownLog, err error) {
	params := v.url.Query()
	for _, name := range []string{"before", "after", "at", "cursor", "from", "to"} {
		params.Del(name)
	}
	name, object, _ := strings.Cut(v.ref, ".")
	kind := logs.Kind(name)
	id, err := uuid.Parse(object)
	if err != nil && kind != logs.Everything && kind != logs.AllModels {
		return shown, query.NotFound("log", v.ref)
	}
	var instance string
	if kind == logs.OfPlugin {
		instance = params.Get("instance")
		params.Del("instance")
	}
	list, err := query.Parse(params)
	if err == nil {
		list, err = nodes.ResolveFilter(s.DB.Read(v.ctx), v.actor, list)
	}
	if err != nil {
		return shown, err
	}
	log, draw := events.Timeline(v.actor), logs.Event
	switch kind {
	case logs.Everything:
	case logs.OfNode:
		list = list.Where("node", object)
	case logs.OfMachine:
		list = list.Where("node", object).Where("kind", machineEvents...)
	case logs.OfCluster, logs.OfSubject:
		list = list.Where("subject", object)
	case logs.AllModels:
		log, draw = policies.MergedLog(v.actor), activemodels.Move
	case logs.OfModel:
		log, draw, list = policies.MergedLog(v.actor), activemodels.Move, list.Where("active_model", object)
	case logs.OfInstall:
		log, draw = events.InstallOutput(v.actor, id), logs.Printed
	case logs.OfRun:
		draw = logs.Printed
		log, err = s.States.RunLog(v.ctx, v.actor, id)
	case logs.OfPlugin:
		draw = logs.Printed
		log, err = s.Supervisors.OutputLog(v.ctx, v.actor, object, instance)
	default:
		err = query.NotFound("log", v.ref)
	}
	if err != nil {
		return shown, err
	}
	reader, err := s.Events.Open(v.actor, log, list.Filter)
	if err != nil {
		return shown, err
	}
	return shownLog{reader, logs.Style{Kind: kind, Marks: list.Filter.Finders()}, draw}, nil
}

// logAnswer is a models.LogWindow as static/js/log.js takes it.
type logAnswer struct {
	HTML   string       `json:"html"`
	From   models.Place `json:"from"`
	To     models.Place `json:"to"`
	Older  bool         `json:"older"`
	Newer  bool         `json:"newer"`
	Cursor string       `json:"cursor"`
	Moved  bool         `json:"moved"`
	Lost   bool         `json:"lost"`
	// Node and Subject are the names on its last line, for filters that hold ids.
	Node    string `json:"node"`
	Subject string `json:"subject"`
}

func (s *Console) logWindow(v *visit) error {
	log, err := s.openLog(v)
	if err != nil {
		return err
	}
	var w models.LogWindow
	switch params := v.url.Query(); {
	case params.Has("cursor"):
		w, err = s.awaitLines(v, log, params)
	case params.Has("after"):
		w, err = log.After(v.ctx, models.Place(params.Get("after")))
	case params.Get("at") != "":
		w, err = log.Around(v.ctx, models.Place(params.Get("at")))
	default:
		w, err = log.Before(v.ctx, models.Place(params.Get("before")))
	}
	if err != nil {
		return err
	}
	answer := logAnswer{From: w.From, To: w.To, Older: w.Older, Newer: w.Newer, Cursor: w.Cursor, Moved: w.Moved, Lost: w.Lost}
	if n := len(w.Lines); n > 0 {
		answer.Node, answer.Subject = w.Lines[n-1].NodeName, w.Lines[n-1].SubjectName
	}
	if answer.HTML, err = ui.HTML(v.ctx, logs.Rows(w.Lines, log.style, log.draw)); err != nil {
		return err
	}
	v.echo.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return v.echo.JSON(http.StatusOK, answer)
}

// awaitLines returns what has been written since a cursor, and waits a while if that is nothing.
func (s *Console) awaitLines(v *visit, log shownLog, params url.Values) (models.LogWindow, error) {
	hint, unsubscribe := log.Subscribe()
	defer unsubscribe()
	cursor, late, domain := params.Get("cursor"), time.After(logWait), v.actor.Domain
	for {
		w, err := log.Since(v.ctx, cursor, models.Place(params.Get("from")), models.Place(params.Get("to")))
		if err != nil || len(w.Lines) > 0 || w.Moved {
			return w, err
		}
		cursor = w.Cursor
		time.Sleep(logBreath)
		select {
		case <-hint:
		case <-time.After(events.PollInterval):
		case <-late:
			return w, nil
		case <-v.ctx.Done():
			return w, nil
		}
		// The session may have been revoked meanwhile. Opening the log again also keeps a plugin's lines coming.
		if err := s.admit(v, spec.PermitLogs, domain); err != nil {
			return w, err
		}
		if log, err = s.openLog(v); err != nil {
			return w, err
		}
	}
}

func (s *Console) logDetail(v *visit) error {
	log, err := s.openLog(v)
	if err != nil {
		return err
	}
	at := v.url.Query().Get("at")
	if at == "" {
		return spec.Invalid("at", "name a line")
	}
	line, err := log.Line(v.ctx, models.Place(at))
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, logs.Detail(line.Event, log.style))
}

func (s *Console) downloadLog(v *visit) error {
	log, err := s.openLog(v)
	if err != nil {
		return err
	}
	response, domain := v.echo.Response(), v.actor.Domain
	write := func(w models.LogWindow) error {
		if !response.Committed {
			name := fmt.Sprintf("drover-%s-%s.log", log.style.Kind, time.Now().UTC().Format("20060102-150405"))
			response.Header().Set(echo.HeaderContentType, echo.MIMETextPlainCharsetUTF8)
			response.Header().Set(echo.HeaderContentDisposition, `attachment; filename="`+name+`"`)
			response.Header().Set(echo.HeaderCacheControl, "no-store")
		}
		_, err := response.Write([]byte(logs.File(w)))
		response.Flush()
		return cmp.Or(err, s.admit(v, spec.PermitLogs, domain))
	}
	switch err := log.Export(v.ctx, write); {
	case err != nil && response.Committed:
		if !refused(err) && v.ctx.Err() == nil {
			s.Log.Error("a log could not be downloaded", "error", err)
		}
		// Ending as usual would pass a part off as the whole.
		panic(http.ErrAbortHandler)
	case err == nil && !response.Committed:
		return write(models.LogWindow{})
	default:
		return err
	}
}
