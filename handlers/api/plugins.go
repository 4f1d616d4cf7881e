package api

import (
	"cmp"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	"drover/services/supervisors"
)

// PluginLines is a piece of a plugin's output.
type PluginLines struct {
	Items  []models.PluginLine `json:"items" doc:"Oldest first"`
	Cursor string              `json:"cursor" doc:"Pass it on to get the lines after these"`
}

var (
	lineCursorParam = param("cursor", "The `cursor` of the answer before. Without one, the latest lines come at once", oneText)
	lineWaitParam   = param("wait", "With a cursor, how long to wait for a line: 25s unless given, and at most 5m", oneText)
	instanceParam   = param("instance", "Only the lines of the instance with this id", oneText)
	startWaitParam  = param("wait", "How long to wait for the plugin to be healthy: 25s unless given, and at most 5m", oneText)
)

func (s *server) mountPlugins() {
	list(s, route{path: "/plugins", id: "list-plugins", summary: "List plugins", needs: spec.PermitRead}, supervisors.PluginSchema, s.Supervisors.Plugins)
	show(s, route{path: "/plugins/{ref}", id: "show-plugin", summary: "Show a plugin", needs: spec.PermitRead}, s.Supervisors.Plugin)
	remove(s, route{path: "/plugins/{ref}", id: "delete-plugin", summary: "Delete a plugin, which stops its instances", needs: spec.PermitAuthor}, s.Supervisors.DeletePlugin)
	definition[spec.Plugin, models.Plugin]{
		noun: "plugin", path: "/plugins", save: s.Supervisors.SavePlugin, get: s.Supervisors.Plugin,
		name: func(p models.Plugin) string { return p.Name },
	}.mount(s)
	post(s, operating(http.MethodPost, "/plugins/{ref}/retry", "retry-plugin-upgrade", "Start an upgrade that has stopped again"), s.Supervisors.Retry)

	r := operating(http.MethodPost, "/plugins/{ref}/endpoint", "get-plugin-endpoint", "Say where a plugin answers, and start it if need be")
	r.body, r.params = optionalBodyOf[spec.EndpointRequest](s), []*huma.Param{startWaitParam}
	handle(s, r, s.pluginEndpoint)
	handle(s, route{
		method: http.MethodGet, path: "/plugins/{ref}/logs", id: "follow-plugin-logs", summary: "Return a plugin's latest output, or wait for what follows a cursor",
		needs: spec.PermitLogs, params: append(filterParams(supervisors.OutputSchema), limitParam, lineCursorParam, lineWaitParam, instanceParam),
	}, s.pluginLogs)

	list(s, route{path: "/plugin-instances", id: "list-plugin-instances", summary: "List the instances of the domain's plugins", needs: spec.PermitRead},
		supervisors.InstanceSchema, s.Supervisors.Instances)
	show(s, route{path: "/plugin-instances/{ref}", id: "show-plugin-instance", summary: "Show an instance; a plugin that has only one names it too", needs: spec.PermitRead}, s.Supervisors.Instance)
	post(s, operating(http.MethodPost, "/plugin-instances/{ref}/recover", "recover-plugin-instance", "Replace an instance's copies with new ones"), s.Supervisors.Recover)
	post(s, operating(http.MethodPost, "/plugin-instances/{ref}/probe", "probe-plugin-instance", "Have an instance's health checked now"), s.Supervisors.Probe)
}

func (s *server) pluginEndpoint(c *call) (models.Endpoint, error) {
	wait, err := c.wait()
	if err != nil {
		return models.Endpoint{}, err
	}
	return withOptionalBody(c, func(in spec.EndpointRequest) (models.Endpoint, error) {
		return s.Supervisors.EndpointWithin(c.ctx, c.actor, c.ref, in, wait)
	})
}

func (s *server) pluginLogs(c *call) (out PluginLines, err error) {
	in := supervisors.LogRequest{Instance: strings.TrimSpace(c.params.Get(instanceParam.Name))}
	filters := maps.Clone(c.params)
	for _, p := range []*huma.Param{lineCursorParam, lineWaitParam, instanceParam} {
		filters.Del(p.Name)
	}
	l, err := query.Parse(filters)
	if in.Limit, in.Filter = cmp.Or(l.Limit, query.DefaultLimit), l.Filter; err != nil {
		return out, err
	}
	if cursor := strings.TrimSpace(c.params.Get(lineCursorParam.Name)); cursor != "" {
		if in.After, err = strconv.ParseInt(cursor, 10, 64); err != nil || in.After < 0 {
			return out, spec.Invalid(lineCursorParam.Name, "this is not the `cursor` of an answer")
		}
		if in.Wait, err = c.wait(); err != nil {
			return out, err
		}
	}
	if out.Items, err = s.Supervisors.Logs(c.ctx, c.actor, c.ref, in); err != nil {
		return out, err
	}
	if len(out.Items) > 0 {
		in.After = out.Items[len(out.Items)-1].Cursor
	}
	out.Cursor = strconv.FormatInt(in.After, 10)
	// The token may have been revoked meanwhile.
	_, err = Authenticate(s.Auth, c.echo.Request())
	return out, err
}
