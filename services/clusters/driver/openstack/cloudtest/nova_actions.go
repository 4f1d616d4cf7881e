package cloudtest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"

	"github.com/google/uuid"
)

// move is an action that only leads from some statuses, by a task, to another.
type move struct {
	from     []string
	task, to string
}

var moves = map[string]move{
	"os-start": {[]string{"SHUTOFF"}, "powering-on", "ACTIVE"},
	"os-stop":  {[]string{"ACTIVE", "ERROR"}, "powering-off", "SHUTOFF"},
	"pause":    {[]string{"ACTIVE"}, "pausing", "PAUSED"},
	"unpause":  {[]string{"PAUSED"}, "unpausing", "ACTIVE"},
	"suspend":  {[]string{"ACTIVE"}, "suspending", "SUSPENDED"},
	"resume":   {[]string{"SUSPENDED"}, "resuming", "ACTIVE"},
	"rescue":   {[]string{"ACTIVE", "SHUTOFF", "ERROR"}, "rescuing", "RESCUE"},
	"unrescue": {[]string{"RESCUE"}, "unrescuing", "ACTIVE"},
	"unshelve": {[]string{"SHELVED", "SHELVED_OFFLOADED"}, "unshelving", "ACTIVE"},
}

func (c *Cloud) serverAction(s *Server, r *http.Request) answer {
	body, err := decode[map[string]json.RawMessage](r)
	if err != nil || len(body) != 1 {
		return invalid("There must be one action in the body.")
	}
	var a answer
	for name, arguments := range body {
		r.Body = io.NopCloser(bytes.NewReader(arguments))
		if a = c.perform(s, name, r); a.status < http.StatusBadRequest {
			s.Actions = append(slices.Clone(s.Actions), name)
		}
	}
	return a
}

func (c *Cloud) perform(s *Server, name string, r *http.Request) answer {
	switch name {
	case "lock", "unlock":
		s.Locked = name == "lock"
		return accepted
	case "forceDelete":
		s.Task, s.task = "deleting", c.later(func() { c.removeServer(s) })
		return accepted
	case "reboot":
		return c.reboot(s, r)
	case "rebuild":
		return c.rebuild(s, r)
	case "evacuate":
		return c.evacuate(s, r)
	case "changePassword":
		return c.changePassword(s, r)
	case "createImage":
		return c.createImage(s, r)
	case "resize":
		return c.resize(s, r)
	case "confirmResize", "revertResize":
		return c.endResize(s, name)
	}
	m, known := moves[name]
	arguments, err := decode[struct {
		Image string `json:"rescue_image_ref"`
	}](r)
	if !known || err != nil || arguments.Image != "" && c.image(arguments.Image) == nil {
		return invalid("The action %s or its input is not valid.", name)
	}
	if refusal, refused := conflict(s, name, m.from...); refused {
		return refusal
	}
	c.begin(s, m.task, m.to)
	return accepted
}

func (c *Cloud) reboot(s *Server, r *http.Request) answer {
	body, err := decode[struct{ Type string }](r)
	m, seen := move{[]string{"ACTIVE"}, "rebooting", "ACTIVE"}, *s
	switch {
	case err != nil || body.Type != "SOFT" && body.Type != "HARD":
		return invalid("Invalid input for field/attribute type.")
	case body.Type == "HARD":
		m.from, m.task = []string{"ACTIVE", "SHUTOFF", "PAUSED", "SUSPENDED", "ERROR"}, "rebooting_hard"
		if s.Task == "rebooting" || s.Task == "rebooting_hard" {
			seen.Task = ""
		}
	}
	if refusal, refused := conflict(&seen, "reboot", m.from...); refused {
		return refusal
	}
	c.begin(s, m.task, m.to)
	return accepted
}

// afterRebuild keeps a stopped server stopped.
func afterRebuild(s *Server) string {
	if s.Status == "SHUTOFF" {
		return s.Status
	}
	return "ACTIVE"
}

func (c *Cloud) rebuild(s *Server, r *http.Request) answer {
	body, err := decode[boot](r)
	if err != nil || body.Image == "" || body.UserData != nil && minor(r) < 57 {
		return invalid("Invalid input for field/attribute rebuild.")
	}
	if refusal, refused := c.checkBoot(body, r); refused {
		return refusal
	}
	if refusal, refused := conflict(s, "rebuild", "ACTIVE", "SHUTOFF", "ERROR"); refused {
		return refusal
	}
	body.applyTo(s)
	c.build(s, "rebuilding", afterRebuild(s))
	return answer{status: http.StatusAccepted, body: object{"server": c.view(s)}}
}

// evacuate takes a server in ERROR for one whose host is down.
func (c *Cloud) evacuate(s *Server, r *http.Request) answer {
	if _, err := decode[struct {
		Host  string
		Force bool
	}](r); err != nil {
		return invalid("%s", err)
	}
	if s.Status != "ERROR" {
		return invalid("Compute service of the server's host is still in use.")
	}
	c.build(s, "rebuilding", "ACTIVE")
	return answer{status: http.StatusOK}
}

func (c *Cloud) changePassword(s *Server, r *http.Request) answer {
	body, err := decode[struct{ AdminPass string }](r)
	if err != nil || len(body.AdminPass) > 255 {
		return invalid("Invalid input for field/attribute adminPass. Value: %s. '%[1]s' is too long", body.AdminPass)
	}
	if refusal, refused := conflict(s, "changePassword", "ACTIVE"); refused {
		return refusal
	}
	s.AdminPass = body.AdminPass
	return accepted
}

func (c *Cloud) createImage(s *Server, r *http.Request) answer {
	body, err := decode[struct{ Name string }](r)
	if err != nil {
		return invalid("%s", err)
	}
	if refusal, refused := conflict(s, "createImage", "ACTIVE", "SHUTOFF", "PAUSED", "SUSPENDED"); refused {
		return refusal
	}
	i := &image{ID: uuid.NewString(), Name: body.Name, Status: "saving", Server: s.ID}
	i.task = c.later(func() { i.Status = "active" })
	c.images = append(c.images, i)
	c.begin(s, "image_snapshot", s.Status)
	return answer{status: http.StatusAccepted, body: object{"image_id": i.ID}}
}

func (c *Cloud) resize(s *Server, r *http.Request) answer {
	body, err := decode[struct{ FlavorRef string }](r)
	flavor := flavorNames[body.FlavorRef]
	if refusal, refused := conflict(s, "resize", "ACTIVE", "SHUTOFF"); refused {
		return refusal
	}
	switch {
	case err != nil || flavor == "":
		return invalid("Invalid flavorRef provided.")
	case flavor == s.Flavor:
		return invalid("When resizing, instances must change flavor!")
	case c.overCores(cores[flavor] - cores[s.Flavor]):
		return novaFault(http.StatusForbidden, "Quota exceeded for cores.")
	case c.settings.NoRoom:
		c.begin(s, "resize_prep", s.Status)
	default:
		s.Task, s.task = "resize_prep", c.later(func() {
			s.oldFlavor, s.oldStatus, s.Flavor, s.Status, s.Task = s.Flavor, s.Status, flavor, "VERIFY_RESIZE", ""
		})
	}
	return accepted
}

func (c *Cloud) endResize(s *Server, how string) answer {
	if refusal, refused := conflict(s, how, "VERIFY_RESIZE"); refused {
		return refusal
	}
	switch {
	case s.confirming:
		return invalid("Instance has not been resized.")
	case how == "revertResize":
		s.Task, s.task = "resize_reverting", c.later(func() { s.Flavor, s.Status, s.Task = s.oldFlavor, s.oldStatus, "" })
		return accepted
	}
	s.confirming, s.task = true, c.later(func() { s.Status, s.confirming = s.oldStatus, false })
	return answer{status: http.StatusNoContent}
}
