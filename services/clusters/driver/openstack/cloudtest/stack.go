package cloudtest

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// TemplateURL is the one address from which Heat can fetch a template, which is Template.
const TemplateURL = "https://templates.example.com/web.yaml"

// Template returns a template with the parameters size, which is required, and motd, password and drover_join, which are not.
func Template() spec.Values {
	var template spec.Value
	_ = template.UnmarshalJSON([]byte(`{
		"heat_template_version": "2021-04-16",
		"parameters": {
			"size": {"type": "string"},
			"motd": {"type": "string", "default": "hello"},
			"password": {"type": "string", "hidden": true, "default": ""},
			"drover_join": {"type": "string", "default": ""}
		},
		"resources": {"server": {"type": "OS::Nova::Server", "properties": {"flavor": {"get_param": "size"}}}},
		"outputs": {
			"address": {"value": {"get_attr": ["server", "first_address"]}},
			"login": {"value": {"get_param": "password"}}
		}
	}`)) // it is valid
	return template.Fields()
}

// Stack is a stack in Heat. It makes no resources.
type Stack struct {
	ID, Name, Status, Reason string
	// Parameters are those that were given, without the template's defaults.
	Template, Parameters, Environment, Files spec.Values
	Tags                                     []string
	Timeout                                  int
	DisableRollback                          bool
	// Broken makes checks fail.
	Broken bool
	// Actions are those that Heat took on, the oldest first.
	Actions []string

	address                   string
	created, updated, deleted string
	task                      task
}

// JoinToken returns the token with which the stack would start an agent, if any.
func (s Stack) JoinToken() string { return tokenIn(s.Parameters["drover_join"].Text()) }

// Stacks returns every stack that is not deleted.
func (c *Cloud) Stacks() (live []Stack) {
	for _, s := range snapshot(c, &c.stacks) {
		if s.deleted == "" {
			live = append(live, s)
		}
	}
	return live
}

// AddStack makes a finished stack as a person would, and returns its id.
func (c *Cloud) AddStack(s Stack) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.Status = "CREATE_COMPLETE"
	return c.addStack(s).ID
}

// BreakStack takes a resource from a stack, which only a check finds.
func (c *Cloud) BreakStack(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stack(id).Broken = true
}

// RemoveStack deletes a stack behind Drover's back, and purges it.
func (c *Cloud) RemoveStack(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stacks = remove(c.stacks, c.stack(id))
}

func timestamp() string { return time.Now().UTC().Format(time.RFC3339) }

func (c *Cloud) addStack(s Stack) *Stack {
	s.ID, s.created, s.address = uuid.NewString(), timestamp(), c.address(30)
	c.stacks = append(c.stacks, &s)
	return &s
}

// stack finds a deleted one too, but only by its id.
func (c *Cloud) stack(identity string) *Stack {
	return find(c.stacks, func(s *Stack) bool { return s.ID == identity || s.Name == identity && s.deleted == "" })
}

func (s *Stack) declared() spec.Values { return s.Template["parameters"].Fields() }

func (s *Stack) value(parameter string) spec.Value {
	if v, given := s.Parameters[parameter]; given {
		return v
	}
	return s.declared()[parameter].Fields()["default"]
}

func (s *Stack) validate() (refusal answer, refused bool) {
	if s.Template["heat_template_version"].IsZero() {
		return heatFault(http.StatusBadRequest, "InvalidTemplateVersion", "Template format version not found."), true
	}
	for name := range s.Parameters {
		if _, declared := s.declared()[name]; !declared {
			return heatFault(http.StatusBadRequest, "UnknownUserParameter", "The Parameter (%s) was not defined in template.", name), true
		}
	}
	for name, declaration := range s.declared() {
		if s.value(name).IsZero() {
			return heatFault(http.StatusBadRequest, "UserParameterMissing", "The Parameter (%s) was not provided.", name), true
		}
		if _, isNumber := spec.NumberValue(s.value(name).Text()); declaration.Fields()["type"].Text() == "number" && !isNumber {
			return heatFault(http.StatusBadRequest, "StackValidationFailed", "Parameter '%s' is invalid: %q is not a number", name, s.value(name).Text()), true
		}
	}
	for _, resource := range s.Template["resources"].Fields() {
		if kind := resource.Fields()["type"].Text(); !strings.HasPrefix(kind, "OS::") && s.Files[kind].IsZero() {
			return heatFault(http.StatusBadRequest, "StackValidationFailed", "The Resource Type (%s) could not be found.", kind), true
		}
	}
	return answer{}, false
}

// run starts an action, which fails with a reason unless that is empty.
func (c *Cloud) run(s *Stack, action, reason string, then func()) {
	s.Status, s.Reason, s.Actions = action+"_IN_PROGRESS", "Stack "+action+" started", append(s.Actions[:len(s.Actions):len(s.Actions)], action)
	s.task = c.later(func() {
		s.Status, s.Reason = action+"_COMPLETE", "Stack "+action+" completed successfully"
		if reason != "" {
			s.Status, s.Reason = action+"_FAILED", reason
		}
		then()
	})
}

func (s *Stack) summary() object {
	return object{
		"id": s.ID, "stack_name": s.Name, "stack_status": s.Status, "stack_status_reason": s.Reason, "description": "", "tags": s.Tags,
		"creation_time": s.created, "updated_time": orNull(s.updated), "deletion_time": orNull(s.deleted),
	}
}

func (s *Stack) view() object {
	parameters := map[string]string{"OS::stack_id": s.ID, "OS::stack_name": s.Name, "OS::project_id": projectID}
	for name, declaration := range s.declared() {
		if parameters[name] = s.value(name).Text(); declaration.Fields()["hidden"].Text() == "true" {
			parameters[name] = "******"
		}
	}
	outputs := []object{}
	for _, name := range s.Template["outputs"].Fields().Names() {
		value := spec.StringValue(s.address)
		if parameter := s.Template["outputs"].Fields()[name].Fields()["value"].Fields()["get_param"]; !parameter.IsZero() {
			value = s.value(parameter.Text())
		}
		outputs = append(outputs, object{"output_key": name, "output_value": value, "description": "No description given"})
	}
	v := s.summary()
	maps.Copy(v, object{"parameters": parameters, "outputs": outputs, "disable_rollback": s.DisableRollback, "timeout_mins": nil})
	if s.Timeout > 0 {
		v["timeout_mins"] = s.Timeout
	}
	return v
}

func heatFault(status int, kind, format string, args ...any) answer {
	return answer{status: status, body: object{
		"code": status, "title": http.StatusText(status), "explanation": http.StatusText(status),
		"error": object{"type": kind, "message": fmt.Sprintf(format, args...), "traceback": nil},
	}}
}
