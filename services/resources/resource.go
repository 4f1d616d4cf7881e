package resources

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"drover/models/spec"
)

// Bounds on the time that one state may take.
const (
	// DefaultTimeout serves a Type that names none.
	DefaultTimeout = 5 * time.Minute
	MaxTimeout     = 24 * time.Hour
)

// planner is one thing that a machine should have. It holds no state, so it
// may be run any number of times.
type planner interface {
	// Name identifies it in a report, unless the state has a Name.
	Name() string
	// Claims lists what it owns, shares and watches, with paths as the template names them.
	Claims() []Claim
	// plan writes nothing. It returns what would put the machine right, or nil if it is.
	plan(r *run) (*change, error)
}

// reactor is a planner that other states can notify.
type reactor interface {
	// react writes nothing. It returns what a notification calls for, or nil if nothing.
	// That is committed once, after the run's other changes.
	react(r *run) (*change, error)
}

// change is the difference between a machine and one resource.
type change struct {
	message string
	diff    string
	commit  func() error
	// staged says that commit only prepares one file, which takes its place when
	// the run next settles. Neighbouring changes of this kind share a sync.
	staged bool
	// together takes the place of commit. Among neighbours of one type, it is
	// called once, for the first change that has it, with the planners of all that do.
	together func(members []planner) error
	// unverified skips the check after applying, for a change that leaves nothing to check.
	unverified bool
	// answers says that the change does all that a notification would, as starting
	// a service does, so that those received until now need no reaction.
	answers bool
}

// Type is a kind of resource.
type Type struct {
	// Name is the short name. A template may also write "ACS:" before it.
	Name       string
	Summary    string
	Properties []Property
	// Timeout bounds a state that sets none. Zero is DefaultTimeout.
	Timeout time.Duration
	// Reacts says that its planners are reactors.
	Reacts bool

	// judges says that it tests the outcome of other states. Such a state waits until
	// the notified ones before it have acted, and at the end of a template for them all.
	judges bool
	// check, if set, adds the faults that lie between properties.
	check func(p properties, errs *spec.Errors)
	// build is given only properties that are resolved and valid.
	build func(p properties) planner
}

// Resource is a resolved state, ready to be run any number of times.
type Resource struct {
	planner
	// Label names it in reports. Among those that can be notified, no two may share one.
	Label string
	// Sensitive keeps its diff, output and messages on the machine.
	Sensitive bool

	kind    *Type
	timeout time.Duration
	// state is the Name of its state, and notify the Names that it notifies, in lower case.
	state  string
	notify []string
}

// Describe words one of its claims for a message.
func (r Resource) Describe(c Claim) string {
	if r.Sensitive {
		return r.Label
	}
	return c.String()
}

// Paths lists the paths that it owns or shares, as the template names them.
func (r Resource) Paths() []string {
	var paths []string
	for _, c := range r.Claims() {
		if c.Path != "" && !c.Watch {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

const typePrefix = "ACS:"

var types = []Type{
	fileType,
	lineType,
	archiveType,
	sysctlType,
	cronType,
	sshKeyType,
	commandType,
	verifyType,
	packageType,
	repositoryType,
	serviceType,
	userType,
	groupType,
	inventoryType,
}

// Types lists the kinds of resource.
func Types() []Type { return slices.Clone(types) }

// Clean gives the type, property names and choices of state their proper
// spelling, and returns all its faults as spec.Errors. A value for which pending
// is true still holds a placeholder, and is not judged.
func Clean(state *spec.State, pending func(spec.Value) bool) error {
	t, name, err := findType(state.ResourceType)
	if err != nil {
		return err
	}
	p, err := t.read(state.Properties, pending)
	state.ResourceType, state.Properties = name, p.values
	return err
}

// Build returns the resource that a fully resolved state describes.
func Build(state spec.State) (Resource, error) {
	t, _, err := findType(state.ResourceType)
	if err != nil {
		return Resource{}, err
	}
	p, err := t.read(state.Properties, nil)
	if err != nil {
		return Resource{}, err
	}
	r := Resource{
		planner: t.build(p), Sensitive: state.Sensitive, kind: t, state: strings.ToLower(state.Name),
		timeout: cmp.Or(time.Duration(state.Timeout), t.Timeout, DefaultTimeout),
	}
	r.Label = r.Name()
	for _, name := range state.Notify {
		r.notify = append(r.notify, strings.ToLower(name))
	}
	return r, nil
}

// Label names a state that may lack some of its properties, as well as the rest allow.
// A sensitive one is not named by its text. place says where the state is, for when they allow nothing.
func Label(partial spec.State, place string) string {
	t, _, err := findType(partial.ResourceType)
	if err != nil {
		return place
	}
	shown := maps.Clone(partial.Properties)
	maps.DeleteFunc(shown, func(name string, _ spec.Value) bool {
		property, _ := t.property(name)
		return partial.Sensitive && property.Kind == KindText
	})
	p, err := t.read(shown, nil)
	if err == nil {
		return t.build(p).Name()
	}
	for _, property := range t.Properties {
		if property.Kind == KindPath && property.Required && p.has(property.Name) {
			return p.text[property.Name]
		}
	}
	return t.Name + " at " + place
}

// omitted stands for a state that a node does not run.
type omitted struct{ label, why string }

func (o omitted) Name() string             { return o.label }
func (omitted) Claims() []Claim            { return nil }
func (omitted) plan(*run) (*change, error) { return nil, nil }

// omittedType holds no reaction back, whatever was left out.
var omittedType = &Type{judges: true}

// Omit returns a resource that claims nothing, and is reported as skipped for a reason.
func Omit(label, why string) Resource {
	return Resource{planner: omitted{label, why}, Label: label, kind: omittedType}
}

func (r Resource) leftOut() bool { return r.kind == omittedType }

// property finds one by its name, however that is spelt.
func (t *Type) property(name string) (Property, bool) {
	i := slices.IndexFunc(t.Properties, func(p Property) bool { return strings.EqualFold(p.Name, strings.TrimSpace(name)) })
	if i < 0 {
		return Property{}, false
	}
	return t.Properties[i], true
}

// findType also returns the proper spelling of whichever name was written.
func findType(written string) (*Type, string, error) {
	written = strings.TrimSpace(written)
	var names []string
	for i := range types {
		t := &types[i]
		for _, name := range []string{t.Name, typePrefix + t.Name} {
			if strings.EqualFold(written, name) {
				return t, name, nil
			}
			names = append(names, name)
		}
	}
	if written == "" {
		return nil, "", spec.Invalid("ResourceType", "is required: one of %s", strings.Join(names, ", "))
	}
	return nil, "", spec.Invalid("ResourceType", "%s is not a resource type: %s", spec.Quote(written), spec.Suggest(written, names))
}
