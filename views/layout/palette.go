package layout

import (
	"context"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
)

// PalettePath answers the palette with Offers.
const PalettePath = "/palette"

// commands are the forms and pages that the sidebar does not lead to.
var commands = []item{
	{"Add a node", "plus", "/nodes/new", spec.PermitAdmin},
	{"Make a node from a profile", "plus", "/nodes/new/make", spec.PermitOperate},
	{"Adopt a machine", "plus", "/nodes/new/adopt", spec.PermitAuthor},
	{"New cluster", "plus", "/clusters/new", spec.PermitAuthor},
	{"New profile", "plus", "/profiles/new", spec.PermitAuthor},
	{"New machine", "plus", "/machines/new", spec.PermitAuthor},
	{"New image", "plus", "/images/new", spec.PermitAuthor},
	{"New tag rule", "plus", "/tags/new", spec.PermitAuthor},
	{"New model", "plus", "/models/new", spec.PermitAuthor},
	{"New policy", "plus", "/policies/new", spec.PermitAuthor},
	{"New template", "plus", "/templates/new", spec.PermitAuthor},
	{"New configuration", "plus", "/configurations/new", spec.PermitAuthor},
	{"New secret", "plus", "/secrets/new", spec.PermitAuthor},
	{"New plugin", "plus", "/plugins/new", spec.PermitAuthor},
	{"Invite a user", "plus", "/settings/users", spec.PermitAdmin},
	{"New connection", "plus", "/settings/connections/new", spec.PermitAdmin},
	{"New receiver of alerts", "plus", "/settings/alerts/new", spec.PermitAdmin},
	{"Show failed or drifted nodes", "server", "/nodes?compliance=Failed,NotCompliant", spec.PermitRead},
	{"Show offline nodes", "server", "/nodes?online=false&enrolled=true", spec.PermitRead},
	{"Show the logs of active models", "scroll-text", "/active-models/logs", spec.PermitLogs},
}

// searches are the lists that can go on with what was typed.
var searches = []item{
	{"Filter nodes", "search", "/nodes", spec.PermitRead},
	{"Search the inventory", "search", "/inventory", spec.PermitRead},
	{"Search the logs", "search", "/logs", spec.PermitLogs},
}

// offer is one line of the palette.
type offer struct{ icon, label, detail, kind, url string }

func (o offer) fits(text string) bool {
	label := strings.ToLower(o.label + " " + o.detail)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(text)), func(word string) bool { return !strings.Contains(label, word) })
}

// iconOf gives an object the icon of its list.
func iconOf(hit models.Hit) string {
	for _, g := range navigation {
		if i := slices.IndexFunc(g.items, func(i item) bool { return i.holds(hit.Path) }); i >= 0 {
			return g.items[i].icon
		}
	}
	return "tag"
}

// offers puts what is called exactly text first, then pages, commands, objects and searches.
func offers(ctx context.Context, text string, settings []ui.Tab, hits []models.Hit) (all []offer) {
	text = strings.TrimSpace(text)
	for _, g := range navigation {
		for _, i := range g.allowed(ctx) {
			all = append(all, offer{i.icon, i.label, "", "page", i.address(ctx)})
		}
	}
	for _, tab := range settings {
		all = append(all, offer{"settings", tab.Label, "Settings", "page", tab.URL})
	}
	for _, i := range (group{items: commands}).allowed(ctx) {
		all = append(all, offer{i.icon, i.label, "", "command", i.path})
	}
	all = slices.DeleteFunc(all, func(o offer) bool { return !o.fits(text) })
	for _, hit := range hits {
		all = append(all, offer{iconOf(hit), hit.Name, hit.Detail, hit.Kind, hit.Path})
	}
	if i := slices.IndexFunc(all, func(o offer) bool { return strings.EqualFold(o.label, text) }); i > 0 {
		all = slices.Concat(all[i:i+1], all[:i], all[i+1:])
	}
	for _, i := range (group{items: searches}).allowed(ctx) {
		if text != "" {
			all = append(all, offer{i.icon, i.label, text, "search", ui.Link(i.path, "q", text)})
		}
	}
	return all
}

// keys lists the shortcuts, for the dialog that "?" opens.
var keys = []struct {
	keys []string
	does string
}{
	{[]string{"Ctrl K", "⌘ K"}, "Find any page, object or command"},
	{[]string{"/"}, "Go to the page's search box"},
	{[]string{"↑", "↓"}, "Move through suggestions, or move a row by its handle"},
	{[]string{"Enter"}, "Take the marked suggestion"},
	{[]string{"Ctrl Enter", "⌘ Enter"}, "Submit the form"},
	{[]string{"↑", "↓", "Home", "End"}, "In a log: move by a line, or to either end"},
	{[]string{"F", "W"}, "In a log: follow or pause; wrap long lines"},
	{[]string{"Esc"}, "Close, and go back to where you were"},
	{[]string{"?"}, "Show these keys"},
}
