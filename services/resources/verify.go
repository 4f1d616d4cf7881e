package resources

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"drover/models/spec"
)

// MaxVerifyBody is how much of a page is searched for Contains, in bytes.
const MaxVerifyBody = 16 << 20

var verifyType = Type{
	Name:    "Verify",
	Summary: "A URL or a script that must be healthy. It changes nothing.",
	Properties: slices.Concat([]Property{
		{Name: "URL", Kind: KindURL,
			Help: "What to GET, with no proxy. A redirect is not followed."},
		{Name: "Headers", Kind: KindMapping, Item: KindLine,
			Help: "Headers to send with it. `Host` also names the certificate to expect."},
		{Name: "Run", Kind: KindText, valid: checkScript,
			Help: "A script, in the place of a URL."},
		{Name: "Status", Kind: KindNumber, Min: 0, Max: 599,
			Help: "The HTTP or exit status to expect. Unset, it is 200 to 299 for a URL and 0 for a script."},
		{Name: "Contains", Kind: KindText,
			Help: "Text that the page, or the script's standard output, must have."},
		{Name: "Interval", Kind: KindDuration, Default: "1s", valid: checkVerifyInterval,
			Help: "The pause between tries."},
	}, scriptProperties),
	Timeout: 30 * time.Second,
	judges:  true,
	check:   checkVerify,
	build:   buildVerify,
}

func checkVerifyInterval(text string) error {
	if d, _ := spec.ParseDuration(text); d < 10*time.Millisecond {
		return errors.New("is at least 10ms")
	}
	return nil
}

func checkVerify(p properties, errs *spec.Errors) {
	checkEnvironment(p, errs)
	for _, name := range p.nested["Headers"].Fields().Names() {
		if !httpguts.ValidHeaderFieldName(name) {
			errs.Add(propertyPath("Headers"), "%s is not a header's name", spec.Quote(name))
		}
	}
	switch status := p.number("Status"); {
	case p.given("URL") == p.given("Run"):
		errs.Add(propertyPath("URL"), "give either URL or Run")
	case p.given("URL"):
		if p.has("Status") && status < 100 {
			errs.Add(propertyPath("Status"), "%d is not an HTTP status", status)
		}
		for _, prop := range scriptProperties {
			if p.given(prop.Name) && (prop.Default == "" || p.text[prop.Name] != prop.Default) {
				errs.Add(propertyPath(prop.Name), "is only for Run")
			}
		}
	case p.given("Headers"):
		errs.Add(propertyPath("Headers"), "is only for a URL")
	case status > 255:
		errs.Add(propertyPath("Status"), "%d is not an exit status", status)
	}
}

func buildVerify(p properties) planner {
	return &healthCheck{
		url: p.text["URL"], headers: p.mapping("Headers"), script: p.text["Run"], setting: buildScriptSetting(p),
		status: int(p.number("Status")), contains: p.text["Contains"], interval: p.duration("Interval"),
	}
}

// healthCheck is a question that the machine must answer rightly.
type healthCheck struct {
	url      string
	headers  map[string]string
	script   string
	setting  scriptSetting
	status   int
	contains string
	interval time.Duration
}

// Name leaves out a URL's password and query, where tokens are put.
func (h *healthCheck) Name() string {
	if u, err := url.Parse(h.url); err == nil && h.url != "" {
		return "verify " + u.Scheme + "://" + u.Host + u.EscapedPath()
	}
	return "verify " + scriptName(h.script)
}

func (h *healthCheck) Claims() []Claim { return nil }

func (h *healthCheck) plan(r *run) (*change, error) {
	if err := cmp.Or(r.wholeMachine("a health check"), r.unconfined()); err != nil {
		return nil, err
	}
	try := func() error { return h.get(r) }
	if h.url == "" {
		p, err := h.setting.program(r, h.script)
		if err != nil {
			return nil, err
		}
		try = func() error { return h.ask(r, p) }
	}

	complaint := try()
	// Waiting is no use while a check has left the earlier states wrong.
	for complaint != nil && !r.anyDrift && r.rest(h.interval) == nil {
		// A try that the timeout cut short says less than the one before it.
		if err := try(); err == nil || r.ctx.Err() == nil {
			complaint = err
		}
	}
	switch {
	case complaint == nil:
		return nil, nil
	case r.ctx.Err() != nil && !r.outOfTime():
		return nil, fmt.Errorf("interrupted: %w", complaint)
	case r.apply:
		return nil, fmt.Errorf("not healthy within its Timeout: %w", complaint)
	}
	return &change{message: "not healthy: " + printable(complaint.Error())}, nil
}

func (h *healthCheck) ask(r *run, p program) error {
	output, err := r.ask(p)
	switch status, answered := exited(err); {
	case !answered, status != h.status && h.status == 0:
		return err
	case status != h.status:
		return fmt.Errorf("the exit status is %d, not %d", status, h.status)
	case !strings.Contains(output, h.contains):
		return fmt.Errorf("the output lacks %s", spec.Quote(h.contains))
	}
	return nil
}

func (h *healthCheck) get(r *run) error {
	request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, h.url, nil)
	if err != nil {
		return err
	}
	for name, value := range h.headers {
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	client := http.Client{
		Transport: &http.Transport{
			DisableKeepAlives: true,
			TLSClientConfig:   &tls.Config{ServerName: (&url.URL{Host: request.Host}).Hostname()},
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case h.status != 0 && status != h.status:
		return fmt.Errorf("the status is %d, not %d", status, h.status)
	case h.status == 0 && status/100 != 2:
		return fmt.Errorf("the status is %d", status)
	case h.contains == "":
		return nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxVerifyBody))
	switch {
	case bytes.Contains(body, []byte(h.contains)):
		return nil
	case err != nil:
		return fmt.Errorf("read the page: %w", err)
	case len(body) == MaxVerifyBody:
		return fmt.Errorf("the page's first %d MiB lack %s", MaxVerifyBody>>20, spec.Quote(h.contains))
	}
	return fmt.Errorf("the page lacks %s", spec.Quote(h.contains))
}
