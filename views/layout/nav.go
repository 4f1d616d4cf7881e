// Package layout draws what surrounds every page.
package layout

import (
	"context"
	"slices"
	"strings"

	"drover/models/spec"
	"drover/views/components"
)

type item struct {
	label, icon, path string
	needs             spec.Permission
}

type group struct {
	// title is empty for pages that stand alone.
	title string
	items []item
}

var navigation = []group{
	{"Fleet", []item{
		{"Overview", "layout-grid", "/", spec.PermitRead},
		{"Nodes", "server", "/nodes", spec.PermitRead},
		{"Operations", "play", "/operations", spec.PermitRead},
		{"Clusters", "boxes", "/clusters", spec.PermitRead},
		{"Profiles", "box", "/profiles", spec.PermitRead},
		{"Actions", "history", "/actions", spec.PermitRead},
		{"Inventory", "package", "/inventory", spec.PermitRead},
	}},
	{"Provisioning", []item{
		{"Machines", "cpu", "/machines", spec.PermitRead},
		{"Images", "disc-3", "/images", spec.PermitRead},
		{"Tags", "tag", "/tags", spec.PermitRead},
		{"Models", "workflow", "/models", spec.PermitRead},
		{"Policies", "list-ordered", "/policies", spec.PermitRead},
		{"Active models", "activity", "/active-models", spec.PermitRead},
	}},
	{"State", []item{
		{"Templates", "file-code", "/templates", spec.PermitRead},
		{"Configurations", "sliders-horizontal", "/configurations", spec.PermitRead},
		{"Secrets", "lock", "/secrets", spec.PermitRead},
		{"Reports", "clipboard-check", "/reports", spec.PermitRead},
	}},
	{"Plugins", []item{
		{"Supervisors", "server-cog", "/supervisors", spec.PermitRead},
		{"Plugins", "puzzle", "/plugins", spec.PermitRead},
	}},
	{"", []item{
		{"Logs", "scroll-text", "/logs", spec.PermitLogs},
		{"Audit", "user-check", "/audit", spec.PermitLogs},
		{"Settings", "settings", "/settings", spec.PermitRead},
	}},
}

func (g group) allowed(ctx context.Context) []item {
	return slices.DeleteFunc(slices.Clone(g.items), func(i item) bool { return !components.Can(ctx, i.needs) })
}

// address leads those who may not see the tokens to the first settings that they may.
func (i item) address(ctx context.Context) string {
	if i.path == "/settings" && !components.Can(ctx, spec.PermitAdmin) {
		return "/settings/fleet-file"
	}
	return i.path
}

func (i item) holds(path string) bool { return path == i.path || strings.HasPrefix(path, i.path+"/") }

// scripts each do one job, named in their first line.
var scripts = []string{"time", "toast", "confirm", "review", "copy", "forms", "keys", "offers", "palette", "select", "editor", "source", "moment", "insert", "reorder", "unsaved", "log", "upload", "scrollers", "live", "socket"}

// htmxConfig keeps htmx within the Content-Security-Policy, makes Back load the
// address afresh, and lets a refused form (422) be swapped in.
const htmxConfig = `{"includeIndicatorStyles":false,"allowEval":false,"allowScriptTags":false,` +
	`"historyCacheSize":0,"refreshOnHistoryMiss":true,"attributesToSettle":[],"defaultSettleDelay":0,` +
	`"responseHandling":[{"code":"204","swap":false},{"code":"2..|422","swap":true},{"code":"...","swap":false,"error":true}]}`
