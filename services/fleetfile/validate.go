package fleetfile

import (
	"fmt"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
	"drover/services/netboot"
	"drover/services/nodes"
	"drover/services/policies"
	"drover/services/states"
	"drover/services/supervisors"
	"drover/services/template"
)

// Validation is what can be said of fleet files without a server.
type Validation struct {
	Documents int `json:"documents"`
	// Outside lists the references to definitions that the files lack, and that only a server can check.
	Outside spec.Errors `json:"outside"`
}

// checker runs the checks of each kind's save, with the files in place of the database.
type checker struct {
	defined   map[[2]string]bool
	templates map[string]spec.Template
	// fallback names the default policy.
	fallback string
	// outside holds the references of the document being checked.
	outside spec.Errors
}

// Validate checks fleet files as an apply would, as far as that needs no server.
func Validate(b Bundle) (Validation, error) {
	documents, err := b.read()
	if err != nil {
		return Validation{}, err
	}
	v := Validation{Documents: len(documents), Outside: spec.Errors{}}
	c := checker{defined: map[[2]string]bool{}, templates: map[string]spec.Template{}}
	for _, d := range documents {
		c.defined[d.key()] = true
	}
	var errs spec.Errors
	for _, kind := range offlineKinds() {
		for _, d := range documents {
			if d.Kind == kind.name && !errs.Full() {
				c.outside = nil
				errs.Nest("", kind.check(&c, d))
				v.Outside.Nest("", d.Spec.Locate(c.outside.Err()))
			}
		}
	}
	return v, errs.Capped().Err()
}

// refer notes a reference to a definition that is not in the files.
func (c *checker) refer(path, kind, name string) {
	if name = strings.TrimSpace(name); name == "" || c.defined[[2]string{kind, strings.ToLower(name)}] {
		return
	}
	var names []string
	for key := range c.defined {
		if key[0] == kind {
			names = append(names, key[1])
		}
	}
	slices.Sort(names)
	message := fmt.Sprintf("these files have no %s %s", kind, spec.Quote(name))
	if nearest, ok := spec.Nearest(name, names); ok {
		message += fmt.Sprintf(": did you mean %q?", nearest)
	}
	c.outside.Add(path, "%s", message)
}

func (c *checker) tag(edit models.Edit[spec.Tag]) error { return nodes.CheckRule(edit) }

func (c *checker) profile(edit models.Edit[spec.Profile]) error {
	return clusters.CheckProfile(clusters.AllTypes(), edit)
}

func (c *checker) cluster(edit models.Edit[spec.Cluster]) error {
	if !strings.EqualFold(strings.TrimSpace(edit.Spec.Profile), models.HostProfile) {
		c.refer("profile", models.KindProfile, edit.Spec.Profile)
	}
	return clusters.CheckCluster(edit)
}

func (c *checker) template(edit models.Edit[spec.Template]) error {
	err := template.Validate(&edit.Spec)
	if err == nil {
		c.templates[strings.ToLower(edit.Name)] = edit.Spec
	}
	return err
}

func (c *checker) configuration(edit models.Edit[spec.Configuration]) error {
	name, _, pinned := strings.Cut(edit.Spec.Template, "@")
	c.refer("template", models.KindTemplate, name)
	c.refer("targets.cluster", models.KindCluster, edit.Spec.Targets.Cluster)
	for i, o := range edit.Spec.Overrides {
		c.refer(fmt.Sprintf("overrides[%d].cluster", i), models.KindCluster, o.Cluster)
	}
	// A pinned version may differ from the one in the files.
	if t, ok := c.templates[strings.ToLower(strings.TrimSpace(name))]; ok && !pinned {
		return states.CheckConfiguration(edit, &t)
	}
	return states.CheckConfiguration(edit, nil)
}

func (c *checker) model(edit models.Edit[spec.Model]) error {
	for i, step := range edit.Spec.Steps {
		c.refer(fmt.Sprintf("steps[%d].apply", i), models.KindConfiguration, step.Apply)
		c.refer(fmt.Sprintf("steps[%d].join", i), models.KindCluster, step.Join)
	}
	return policies.CheckModel(edit)
}

func (c *checker) policy(edit models.Edit[spec.Policy]) error {
	c.refer("model", models.KindModel, edit.Spec.Model)
	errs := policies.CheckPolicy(&edit)
	if edit.Spec.Default && c.fallback != "" {
		errs.Add("default", "policy %s is the default already, and there can be only one", c.fallback)
	} else if edit.Spec.Default {
		c.fallback = edit.Name
	}
	return errs.Err()
}

func (c *checker) plugin(edit models.Edit[spec.Plugin]) error { return supervisors.CheckPlugin(&edit) }

func (c *checker) node(edit models.Edit[spec.Node]) error { return netboot.CheckNode(&edit) }
