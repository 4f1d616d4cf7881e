package openstack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/orchestration/v1/stacks"
	lru "github.com/hashicorp/golang-lru/v2"

	"drover/models/spec"
	"drover/services/clusters/driver"
)

type heat struct {
	*cloud
	tries *lru.Cache[string, try]
}

// stack is one call's view of a machine.
type stack struct {
	driver.Machine
	want stackSpec
	api  *gophercloud.ServiceClient
}

// stackState is a stack as Heat shows it. gophercloud's type lacks the time of deletion.
type stackState struct {
	ID              string      `json:"id"`
	Name            string      `json:"stack_name"`
	Status          string      `json:"stack_status"`
	Reason          string      `json:"stack_status_reason"`
	Description     string      `json:"description"`
	Created         string      `json:"creation_time"`
	Updated         string      `json:"updated_time"`
	Deleted         string      `json:"deletion_time,omitempty"`
	Timeout         int         `json:"timeout_mins"`
	DisableRollback bool        `json:"disable_rollback"`
	Tags            []string    `json:"tags"`
	Parameters      spec.Values `json:"parameters"`
	Outputs         []output    `json:"outputs"`
}

type output struct {
	Key         string     `json:"output_key"`
	Value       spec.Value `json:"output_value"`
	Description string     `json:"description"`
}

// address returns the output's value if that is an IP address.
func (o output) address() string {
	if _, err := netip.ParseAddr(o.Value.Text()); err != nil {
		return ""
	}
	return o.Value.Text()
}

// gone is also true of a stack that Heat has deleted, which it goes on showing under its id.
func (now *stackState) gone() bool {
	return now == nil || now.Deleted != "" || now.Status == "DELETE_COMPLETE"
}

func (now *stackState) busy() bool   { return strings.HasSuffix(now.Status, "_IN_PROGRESS") }
func (now *stackState) failed() bool { return strings.HasSuffix(now.Status, "_FAILED") }

func (now *stackState) String() string {
	if now.Reason != "" && (now.failed() || now.Status == "ROLLBACK_COMPLETE") {
		return fmt.Sprintf("the stack is %s: %s", now.Status, now.Reason)
	}
	return "the stack is " + now.Status
}

func (now *stackState) tag(key string) string {
	for _, tag := range now.Tags {
		if value, ok := strings.CutPrefix(tag, key+"="); ok {
			return value
		}
	}
	return ""
}

func (h heat) censor(m driver.Machine) censor { return h.newCensor(stackProperties, m) }

func (h heat) stack(ctx context.Context, m driver.Machine) (s *stack, err error) {
	s = &stack{Machine: m}
	if s.want, err = driver.Decode[stackSpec](m.Properties); err != nil {
		return nil, err
	}
	s.api, err = h.service(ctx, "orchestration", s.want.Context)
	return s, err
}

// current also reads the stack, which may be gone.
func (h heat) current(ctx context.Context, m driver.Machine) (*stack, *stackState, error) {
	s, err := h.stack(ctx, m)
	if err != nil {
		return nil, nil, err
	}
	now, err := s.get(ctx, m.ID)
	return s, now, err
}

// existing refuses if it is.
func (h heat) existing(ctx context.Context, m driver.Machine) (*stack, *stackState, error) {
	s, now, err := h.current(ctx, m)
	if err == nil && now.gone() {
		err = driver.Refuse("the stack %s is gone", m.ID)
	}
	return s, now, err
}

var (
	stackName    = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_.-]*$`)
	notInAName   = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)
	errNotAStack = errors.New("the cloud's answer is not about this stack")
)

// get takes an id or a name. It returns nil only if Heat says of this very stack that there is none.
func (s *stack) get(ctx context.Context, identity string) (*stackState, error) {
	if !isID(identity) && !stackName.MatchString(identity) {
		return nil, driver.Refuse("%s is not the id or name of a stack", spec.Quote(identity))
	}
	var answer struct{ Stack *stackState }
	err := fetch(ctx, s.api, s.api.ServiceURL("stacks", identity), &answer)
	switch f := faultOf(err); {
	case f.absent() && (f.Type == "EntityNotFound" || f.Type == "StackNotFound") && strings.Contains(f.Message, identity):
		return nil, nil
	case f.absent():
		return nil, errors.New(f.Message)
	case err != nil:
		return nil, err
	case answer.Stack == nil || answer.Stack.ID != identity && answer.Stack.Name != identity:
		return nil, errNotAStack
	}
	return answer.Stack, nil
}

func (s *stack) url(now *stackState, more ...string) string {
	return s.api.ServiceURL(append([]string{"stacks", now.Name, now.ID}, more...)...)
}

func (s *stack) find(ctx context.Context) (ids []string, err error) {
	if s.Key == "" {
		return nil, nil
	}
	pages, err := stacks.List(s.api, stacks.ListOpts{Tags: keyTag(s.Key)}).AllPages(ctx)
	if err != nil {
		return nil, err
	}
	all, err := stacks.ExtractStacks(pages)
	slices.SortStableFunc(all, func(a, b stacks.ListedStack) int { return a.CreationTime.Compare(b.CreationTime) })
	for _, one := range all {
		if slices.Contains(one.Tags, keyTag(s.Key)) {
			ids = append(ids, one.ID)
		}
	}
	return ids, err
}

func (h heat) Find(ctx context.Context, m driver.Machine) (ids []string, err error) {
	defer h.censor(m).explain(&err)
	s, err := h.stack(ctx, m)
	if err != nil {
		return nil, err
	}
	return s.find(ctx)
}

// stackRequest stands in for gophercloud's options, which read the files and URLs that a template names, from this machine.
type stackRequest struct {
	stackBody
	Name    string   `json:"stack_name,omitempty"`
	Timeout int      `json:"timeout_mins,omitempty"`
	Tags    string   `json:"tags,omitempty"`
	Clear   []string `json:"clear_parameters,omitempty"`
}

func (r stackRequest) ToStackCreateMap() (map[string]any, error) {
	values, err := driver.Encode(r)
	body := map[string]any{}
	for name, value := range values {
		body[name] = value
	}
	return body, err
}

// request asks for a new stack. Its name ends with the start of the key, so Heat itself refuses to make it twice.
func (s *stack) request(key string) stackRequest {
	name := notInAName.ReplaceAllString(s.Name, "-")
	if !stackName.MatchString(name) {
		name = "node-" + name
	}
	r := stackRequest{stackBody: s.want.stackBody, Name: fmt.Sprintf("%.200s-%.8s", name, key), Timeout: s.want.Timeout}
	if s.want.agent() || s.want.declaresJoin() {
		r.Parameters = spec.Values{joinParameter: spec.StringValue("true")} // a command that does nothing
		if s.Join != nil {
			r.Parameters[joinParameter] = spec.StringValue(s.Join.Command)
		}
		maps.Copy(r.Parameters, s.want.Parameters)
	}
	return r
}

// Verify has Heat check the template with its parameters, as it would for a new stack.
func (h heat) Verify(ctx context.Context, m driver.Machine) (err error) {
	defer h.censor(m).explain(&err)
	m.Join = nil
	s, err := h.stack(ctx, m)
	if err != nil {
		return err
	}
	return send(ctx, s.api, http.MethodPost, s.api.ServiceURL("stacks", "preview"), s.request(uuid.NewString()))
}

func (h heat) Create(ctx context.Context, m driver.Machine) (id string, err error) {
	defer h.censor(m).explain(&err)
	if m.Key == "" {
		return "", errNoKey
	}
	s, err := h.stack(ctx, m)
	if err != nil {
		return "", err
	}
	if ids, err := s.find(ctx); err != nil {
		return "", err
	} else if len(ids) > 0 {
		return ids[0], nil
	}
	request := s.request(m.Key)
	request.Tags = strings.Join(tags(nil, marks(m)), ",")
	made, err := stacks.Create(ctx, s.api, request).Extract()
	switch {
	case err != nil:
		return "", err
	case made == nil:
		return "", errNotAStack
	}
	return made.ID, nil
}

func (h heat) Status(ctx context.Context, m driver.Machine) (status driver.Status, err error) {
	defer h.censor(m).explain(&err)
	_, now, err := h.current(ctx, m)
	switch {
	case err != nil:
		return status, err
	case now == nil || now.Status == "DELETE_COMPLETE":
		return driver.Status{State: driver.Gone, Reason: "the stack is gone"}, nil
	}
	status.Reason = h.censor(m).text(now.String())
	switch {
	case now.gone(): // a creation that was rolled back
		status.State = driver.Gone
	case now.busy() || now.Status == "INIT_COMPLETE":
		status.State = driver.Busy
	case now.failed() || now.Status == "SUSPEND_COMPLETE" || now.Status == "ROLLBACK_COMPLETE" && now.Updated == "":
		status.State = driver.Sick
	case strings.HasSuffix(now.Status, "_COMPLETE"):
		status.State = driver.Healthy
	default:
		return driver.Status{}, fmt.Errorf("the cloud gives the stack's status as %q", now.Status)
	}
	if at := slices.IndexFunc(now.Outputs, func(o output) bool { return o.Key == "address" }); at >= 0 {
		status.Address = now.Outputs[at].address()
	}
	return status, nil
}

func (h heat) Inspect(ctx context.Context, m driver.Machine) (err error) {
	defer h.censor(m).explain(&err)
	s, now, err := h.current(ctx, m)
	// Status has the answer for these. A check would hide why a change failed, and pass a stack that is half made.
	if err != nil || now.gone() || now.busy() || now.Status == "SUSPEND_COMPLETE" || now.failed() && now.Status != "CHECK_FAILED" {
		return err
	}
	return send(ctx, s.api, http.MethodPost, s.url(now, "actions"), map[string]string{"check": ""})
}

func (h heat) Delete(ctx context.Context, m driver.Machine) (gone bool, err error) {
	defer h.censor(m).explain(&err)
	if m.ID == "" {
		return true, nil
	}
	s, now, err := h.current(ctx, m)
	switch {
	case err != nil:
		return false, err
	case now.gone():
		h.tries.Remove(m.ID)
		return true, nil
	case now.Status == "DELETE_IN_PROGRESS":
		return false, nil
	}
	failed := now.Status == "DELETE_FAILED"
	return false, h.attempt(now, "delete", failed, false, func() error {
		return unlessAbsent(stacks.Delete(ctx, s.api, now.Name, now.ID).Err)
	})
}

func (h heat) Operate(ctx context.Context, m driver.Machine, op spec.Operation) (err error) {
	defer h.censor(m).explain(&err)
	if op.Name != "abandon" {
		return driver.Refuse("a stack has no operation %s", spec.Quote(op.Name))
	}
	s, now, err := h.current(ctx, m)
	if err != nil || now.gone() {
		return err
	}
	return stacks.Abandon(ctx, s.api, now.Name, now.ID).Err
}

func (heat) Reboot(context.Context, driver.Machine, bool) error {
	return driver.Refuse("a stack cannot be rebooted")
}

func (heat) Rebuild(context.Context, driver.Machine) error {
	return driver.Refuse("a stack cannot be rebuilt")
}

func (heat) Snapshot(context.Context, driver.Machine, string) (spec.Values, error) {
	return nil, driver.Refuse("no image can be made of a stack")
}
