package spec

// FormatVersion is the only template format.
const FormatVersion = "OOS-2019-06-01-State"

// Template lists the resources that a node should have.
type Template struct {
	FormatVersion string               `json:"FormatVersion,omitempty"`
	Description   string               `json:"Description,omitempty"`
	Parameters    map[string]Parameter `json:"Parameters,omitempty"`
	States        []State              `json:"States"`
}

// ParameterType is what a parameter's value must be.
type ParameterType string

// The parameter types.
const (
	TypeString  ParameterType = "String"
	TypeNumber  ParameterType = "Number"
	TypeBoolean ParameterType = "Boolean"
	TypeList    ParameterType = "List"
	TypeJSON    ParameterType = "Json"
)

// Choices lists the parameter types.
func (ParameterType) Choices() []string {
	return []string{"String", "Number", "Boolean", "List", "Json"}
}

// Parameter declares a value that a configuration supplies.
type Parameter struct {
	Type           ParameterType `json:"Type,omitempty"`
	Description    string        `json:"Description,omitempty"`
	Default        Value         `json:"Default,omitzero"`
	AllowedValues  []Value       `json:"AllowedValues,omitempty"`
	AllowedPattern string        `json:"AllowedPattern,omitempty"`
	MinLength      *int          `json:"MinLength,omitempty"`
	MaxLength      *int          `json:"MaxLength,omitempty"`
	MinValue       *float64      `json:"MinValue,omitempty"`
	MaxValue       *float64      `json:"MaxValue,omitempty"`
}

// State is one resource of a template, or with ForEach several.
type State struct {
	// Name is shown in reports, and is what Notify refers to.
	Name         string `json:"Name,omitempty"`
	ResourceType string `json:"ResourceType"`
	// When is a CEL condition. While it is false, the state is left out.
	When string `json:"When,omitempty"`
	// ForEach is a list or a mapping, or a placeholder for one.
	ForEach Value `json:"ForEach,omitzero"`
	// Notify names the states that act once this one has changed something.
	Notify []string `json:"Notify,omitempty"`
	// Sensitive keeps its diff, output and messages on the node.
	Sensitive bool `json:"Sensitive,omitempty"`
	// Timeout bounds checking and applying it. Zero is its type's default.
	Timeout Duration `json:"Timeout,omitempty"`
	// Literal turns placeholders off for this state.
	Literal    bool     `json:"Literal,omitempty"`
	Render     Renderer `json:"Render,omitempty"`
	Properties Values   `json:"Properties"`
}

// Renderer is the language that a state's Contents are written in, if not plain placeholders.
type Renderer string

// RenderGo is Go's text/template.
const RenderGo Renderer = "go"

// Choices lists the renderers.
func (Renderer) Choices() []string { return []string{string(RenderGo)} }
