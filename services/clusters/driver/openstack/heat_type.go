package openstack

import (
	"net/url"

	lru "github.com/hashicorp/golang-lru/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
)

// joinParameter is the parameter of a template that gets the join command.
const joinParameter = "drover_join"

// Heat is the type os.heat.stack-1.0.
func Heat() driver.Type {
	return driver.Type{
		ProfileType: models.ProfileType{
			Name: "os.heat.stack-1.0", Help: "A Heat stack in an OpenStack cloud.",
			Connection: spec.ConnectOpenStack, Makes: true, Properties: stackProperties,
			Recoveries: []spec.Recovery{spec.Recreate},
			Operations: []models.Operation{{Name: "abandon", Help: "Removes the stack from Heat and leaves its resources running."}},
		},
		Check: checkStack,
		Agent: func(properties spec.Values) bool {
			p, err := driver.Decode[stackSpec](properties)
			return err == nil && p.agent()
		},
		Open: func(conn spec.Connection) (driver.Driver, error) {
			c, err := connect(conn)
			if err != nil {
				return nil, err
			}
			tries, err := lru.New[string, try](maxTries)
			return heat{c, tries}, err
		},
	}
}

var stackProperties = []models.Property{
	{Name: "template", Kind: models.PropertyMap, Change: models.ChangeInPlace, Help: "The template itself."},
	{Name: "template_url", Kind: models.PropertyLine, Change: models.ChangeInPlace, Help: "Where Heat fetches the template, if it is not given here."},
	{Name: "parameters", Kind: models.PropertyMap, Secret: true, Change: models.ChangeInPlace, Help: "Values for the template's parameters."},
	{Name: "files", Kind: models.PropertyMap, Item: models.PropertyText, Secret: true, Change: models.ChangeInPlace, Help: "The contents of the files that the template refers to, by name."},
	{Name: "environment", Kind: models.PropertyMap, Secret: true, Change: models.ChangeInPlace, Help: "The stack's environment, such as its resource_registry."},
	{Name: "timeout", Kind: models.PropertyInteger, Change: models.ChangeInPlace, Help: "The minutes after which Heat gives up a change."},
	{Name: "disable_rollback", Kind: models.PropertyBoolean, Default: spec.BoolValue(true), Change: models.ChangeInPlace, Help: "Whether Heat leaves a failed change as it is."},
	{Name: "agent", Kind: models.PropertyBoolean, Change: models.ChangeRecreate, Help: "Whether the parameter drover_join gets the command that installs Drover's agent. Left out, it does if template declares it."},
	contextProperty,
}

// stackSpec is stackProperties, decoded.
type stackSpec struct {
	stackBody
	Timeout int   `json:"timeout,omitempty"`
	Agent   *bool `json:"agent,omitempty"`
	Context place `json:"context,omitzero"`
}

// stackBody holds the properties that Heat takes under the same names.
type stackBody struct {
	Template        spec.Values `json:"template,omitempty"`
	TemplateURL     string      `json:"template_url,omitempty"`
	Parameters      spec.Values `json:"parameters,omitempty"`
	Files           spec.Values `json:"files,omitempty"`
	Environment     spec.Values `json:"environment,omitempty"`
	DisableRollback *bool       `json:"disable_rollback,omitempty"`
}

// declaresJoin looks in both of Heat's formats: its own, and CloudFormation's.
func (p stackSpec) declaresJoin() bool {
	_, hot := p.Template["parameters"].Fields()[joinParameter]
	_, cfn := p.Template["Parameters"].Fields()[joinParameter]
	return hot || cfn
}

func (p stackSpec) agent() bool {
	if p.Agent != nil {
		return *p.Agent
	}
	return p.declaresJoin()
}

func checkStack(properties spec.Values) error {
	p, err := driver.Decode[stackSpec](properties)
	if err != nil {
		return err
	}
	var errs spec.Errors
	switch address, err := url.Parse(p.TemplateURL); {
	case p.TemplateURL == "" && len(p.Template) == 0:
		errs.Add("template", "give a template, or a template_url")
	case p.TemplateURL == "":
		if p.agent() && !p.declaresJoin() {
			errs.Add("agent", "the template must declare the parameter %s, and run it on a server", joinParameter)
		}
	case len(p.Template) > 0:
		errs.Add("template_url", "give this or a template, not both")
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		errs.Add("template_url", "this must be an http or https URL")
	case address.User != nil:
		errs.Add("template_url", "this is shown to all who may read the profile, so it cannot hold a password")
	}
	if _, given := p.Parameters[joinParameter]; given {
		errs.Add("parameters."+joinParameter, "Drover sets this parameter itself")
	}
	if !properties["timeout"].IsZero() && p.Timeout < 1 {
		errs.Add("timeout", "this must be at least 1")
	}
	return errs.Err()
}
