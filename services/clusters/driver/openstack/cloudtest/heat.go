package cloudtest

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"drover/models/spec"
)

const heatPath = "/heat/v1/" + projectID

func (c *Cloud) heat() map[string]handler {
	const all, one = " " + heatPath + "/stacks", " " + heatPath + "/stacks/{name}/{id}"
	return map[string]handler{
		"GET" + all:                  c.listStacks,
		"POST" + all:                 c.createStack,
		"POST" + all + "/preview":    c.createStack,
		"GET" + all + "/{id}":        c.onStack(c.redirect),
		"GET" + one:                  c.onStack(showStack),
		"PATCH" + one:                c.onStack(c.patchStack),
		"DELETE" + one:               c.onStack(c.deleteStack),
		"DELETE" + one + "/abandon":  c.onStack(c.abandonStack),
		"POST" + one + "/actions":    c.onStack(c.checkStack),
		"GET" + one + "/template":    c.onStack(func(s *Stack, _ *http.Request) answer { return ok(s.Template) }),
		"GET" + one + "/files":       c.onStack(func(s *Stack, _ *http.Request) answer { return ok(overlay(s.Files, nil)) }),
		"GET" + one + "/environment": c.onStack(showEnvironment),
	}
}

func (c *Cloud) onStack(h func(*Stack, *http.Request) answer) handler {
	return func(r *http.Request) answer {
		s := c.stack(r.PathValue("id"))
		if s == nil || cmp.Or(r.PathValue("name"), s.Name) != s.Name || s.deleted != "" && r.Method != http.MethodGet {
			return heatFault(http.StatusNotFound, "EntityNotFound", "The Stack (%s) could not be found.", cmp.Or(r.PathValue("name"), r.PathValue("id")))
		}
		return h(s, r)
	}
}

func (c *Cloud) redirect(s *Stack, _ *http.Request) answer {
	return answer{status: http.StatusFound, header: map[string]string{"Location": c.URL + heatPath + "/stacks/" + s.Name + "/" + s.ID}}
}

func showStack(s *Stack, _ *http.Request) answer {
	s.task.look()
	return ok(object{"stack": s.view()})
}

func overlay(base, more spec.Values) spec.Values {
	all := spec.Values{}
	maps.Copy(all, base)
	maps.Copy(all, more)
	return all
}

// showEnvironment has the values of hidden parameters too.
func showEnvironment(s *Stack, _ *http.Request) answer {
	sections := overlay(spec.Values{
		"parameter_defaults": spec.ObjectValue(nil), "event_sinks": spec.ListValue(), "encrypted_param_names": spec.ListValue(),
		"resource_registry": spec.ObjectValue(spec.Values{"resources": spec.ObjectValue(nil)}),
	}, s.Environment)
	sections["parameters"] = spec.ObjectValue(s.Parameters)
	return ok(sections)
}

func (c *Cloud) listStacks(r *http.Request) answer {
	found, tag := []object{}, r.URL.Query().Get("tags")
	for _, s := range slices.Backward(c.stacks) {
		if s.deleted == "" && (tag == "" || slices.Contains(s.Tags, tag)) {
			found = append(found, s.summary())
		}
	}
	return ok(object{"stacks": found})
}

// revise returns a stack with what a request sets. What that leaves out stays.
func revise(s Stack, r *http.Request) (revised Stack, refusal answer, refused bool) {
	in, err := decode[struct {
		Name                                     string `json:"stack_name"`
		TemplateURL                              string `json:"template_url"`
		Template, Parameters, Environment, Files spec.Values
		Tags                                     string
		Timeout                                  int      `json:"timeout_mins"`
		DisableRollback                          *bool    `json:"disable_rollback"`
		Clear                                    []string `json:"clear_parameters"`
	}](r)
	switch {
	case err != nil:
		return s, heatFault(http.StatusBadRequest, "HTTPBadRequest", "%s", err), true
	case in.Template != nil:
		s.Template = in.Template
	case in.TemplateURL == TemplateURL:
		s.Template = Template()
	case in.TemplateURL != "":
		return s, heatFault(http.StatusBadRequest, "HTTPBadRequest", "Could not retrieve template: %s", in.TemplateURL), true
	}
	kept := maps.Clone(s.Parameters)
	maps.DeleteFunc(kept, func(name string, _ spec.Value) bool {
		return slices.Contains(in.Clear, name) || s.declared()[name].IsZero()
	})
	s.Parameters = overlay(overlay(kept, in.Environment["parameters"].Fields()), in.Parameters)
	s.Environment, s.Files = overlay(s.Environment, in.Environment), overlay(s.Files, in.Files)
	s.Name, s.Timeout = cmp.Or(s.Name, in.Name), cmp.Or(in.Timeout, s.Timeout)
	if in.DisableRollback != nil {
		s.DisableRollback = *in.DisableRollback
	}
	if in.Tags != "" {
		s.Tags = strings.Split(in.Tags, ",")
	}
	if slices.ContainsFunc(s.Tags, func(tag string) bool { return len(tag) > 80 }) {
		return s, heatFault(http.StatusBadRequest, "ValueError", "A tag is longer than 80 characters."), true
	}
	refusal, refused = s.validate()
	return s, refusal, refused
}

var stackName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_.-]{0,254}$`)

func (c *Cloud) createStack(r *http.Request) answer {
	revised, refusal, refused := revise(Stack{DisableRollback: true}, r)
	switch {
	case refused:
		return refusal
	case !stackName.MatchString(revised.Name):
		return heatFault(http.StatusBadRequest, "StackValidationFailed", "Invalid stack name %s", revised.Name)
	case c.stack(revised.Name) != nil:
		return heatFault(http.StatusConflict, "StackExists", "The Stack (%s) already exists.", revised.Name)
	case strings.HasSuffix(r.URL.Path, "/preview"):
		return ok(object{"stack": revised.view()})
	}
	s := c.addStack(revised)
	c.run(s, "CREATE", c.settings.StackFault, func() {
		if s.Status == "CREATE_FAILED" && !s.DisableRollback {
			s.Status, s.deleted = "ROLLBACK_COMPLETE", timestamp()
		}
	})
	return answer{status: http.StatusCreated, body: object{"stack": object{"id": s.ID, "links": []object{}}}}
}

func inProgress(s *Stack) (refusal answer, refused bool) {
	return heatFault(http.StatusConflict, "ActionInProgress", "Stack %s already has an action in progress.", s.Name), strings.HasSuffix(s.Status, "_IN_PROGRESS")
}

func (c *Cloud) patchStack(s *Stack, r *http.Request) answer {
	if refusal, refused := inProgress(s); refused {
		return refusal
	}
	revised, refusal, refused := revise(*s, r)
	if refused {
		return refusal
	}
	old := *s
	*s = revised
	s.updated = timestamp()
	c.run(s, "UPDATE", c.settings.StackFault, func() {
		if s.Status == "UPDATE_FAILED" && !s.DisableRollback {
			s.Status, s.Template, s.Parameters, s.Tags = "ROLLBACK_COMPLETE", old.Template, old.Parameters, old.Tags
		}
	})
	return accepted
}

func (c *Cloud) checkStack(s *Stack, r *http.Request) answer {
	if body, err := decode[map[string]*string](r); err != nil || !slices.Equal(slices.Collect(maps.Keys(body)), []string{"check"}) {
		return heatFault(http.StatusBadRequest, "HTTPBadRequest", "Invalid action specified")
	}
	if refusal, refused := inProgress(s); refused {
		return refusal
	}
	c.run(s, "CHECK", map[bool]string{true: "Resource CHECK failed: the server could not be found"}[s.Broken], func() {})
	return answer{status: http.StatusOK}
}

func (c *Cloud) deleteStack(s *Stack, _ *http.Request) answer {
	c.run(s, "DELETE", c.settings.StackFault, func() {
		if s.Status == "DELETE_COMPLETE" {
			s.deleted = timestamp()
		}
	})
	return answer{status: http.StatusNoContent}
}

func (c *Cloud) abandonStack(s *Stack, _ *http.Request) answer {
	if refusal, refused := inProgress(s); refused {
		return refusal
	}
	s.Status, s.deleted = "DELETE_COMPLETE", timestamp()
	return ok(object{"id": s.ID, "name": s.Name, "action": "CREATE", "status": "COMPLETE", "template": s.Template, "resources": object{}})
}
