package components

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// NodeURL is the address of a node's page.
func NodeURL(id uuid.UUID) string { return "/nodes/" + id.String() }

// TemplateURL is the address of a template's page.
func TemplateURL(id uuid.UUID) string { return "/templates/" + id.String() }

// ConfigurationURL is the address of a configuration's page.
func ConfigurationURL(id uuid.UUID) string { return "/configurations/" + id.String() }

// ReportURL is the address of a report's page.
func ReportURL(id uuid.UUID) string { return "/reports/" + id.String() }

// TagURL is the address of a tag rule's page.
func TagURL(id uuid.UUID) string { return "/tags/" + id.String() }

// ModelURL is the address of a model's page.
func ModelURL(id uuid.UUID) string { return "/models/" + id.String() }

// PolicyURL is the address of a policy's page.
func PolicyURL(id uuid.UUID) string { return "/policies/" + id.String() }

// ActiveModelURL is the address of an active model's page.
func ActiveModelURL(id uuid.UUID) string { return "/active-models/" + id.String() }

// CompareURL is the address of the page that compares two revisions of a configuration.
func CompareURL(id uuid.UUID, from, to int) string {
	return Link(ConfigurationURL(id)+"/compare", "from", strconv.Itoa(from), "to", strconv.Itoa(to))
}

// ClusterURL is the address of a cluster's page.
func ClusterURL(id uuid.UUID) string { return "/clusters/" + id.String() }

// ProfileURL is the address of a profile's page.
func ProfileURL(id uuid.UUID) string { return "/profiles/" + id.String() }

// ActionURL is the address of an action's page.
func ActionURL(id uuid.UUID) string { return "/actions/" + id.String() }

// NamedURL is the address of the page with a name under path. It is in capitals if the
// name is also that of a route, such as /tags/new. Names ignore case, and routes do not.
func NamedURL(path, name string) string {
	if slices.Contains([]string{"new", "try", "preview"}, name) {
		name = strings.ToUpper(name)
	}
	return path + "/" + url.PathEscape(name)
}

// MachineURL is the address of the page of a node's machine.
func MachineURL(id uuid.UUID) string { return "/machines/" + id.String() }

// ImageURL is the address of an image's page.
func ImageURL(id uuid.UUID) string { return "/images/" + id.String() }
