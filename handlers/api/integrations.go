package api

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/integrations"
	"drover/services/nodes"
	"drover/services/query"
)

const mediaMetrics = "text/plain; version=0.0.4; charset=utf-8"

type metricsText []byte

var (
	portParam = param("port", "The port to scrape on each node",
		huma.Schema{Type: huma.TypeInteger, Minimum: new(1.0), Maximum: new(65535.0), Default: integrations.DefaultPort})
	noFactsParam = param("no_facts", "Leave out drover_facts, which is most of the size", huma.Schema{Type: huma.TypeBoolean})
)

func (s *server) mountIntegrations() {
	handle(s, route{method: http.MethodGet, path: "/metrics", id: "show-metrics", summary: "Return the domain's figures for Prometheus", needs: spec.PermitRead},
		func(c *call) (metricsText, error) { return s.Integrations.Metrics(c.ctx, c.actor) })
	handle(s, route{
		method: http.MethodGet, path: "/prometheus/targets", id: "list-prometheus-targets", summary: "Return nodes for Prometheus's HTTP service discovery",
		needs: spec.PermitRead, params: append(filterParams(nodes.Schema), portParam),
	}, s.scrapeTargets)
	handle(s, route{
		method: http.MethodGet, path: "/ansible/inventory", id: "show-ansible-inventory", summary: "Return nodes as an inventory file for Ansible",
		needs: spec.PermitRead, params: append(filterParams(nodes.Schema), noFactsParam),
	}, s.ansibleInventory)
}

func (s *server) scrapeTargets(c *call) ([]models.ScrapeTarget, error) {
	text := cmp.Or(strings.TrimSpace(c.params.Get(portParam.Name)), strconv.Itoa(integrations.DefaultPort))
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return nil, spec.Invalid(portParam.Name, "%s is not a port from 1 to 65535", spec.Quote(text))
	}
	c.params.Del(portParam.Name)
	l, err := query.Parse(c.params)
	if err != nil {
		return nil, err
	}
	return s.Integrations.Targets(c.ctx, c.actor, l.Filter, uint16(port))
}

func (s *server) ansibleInventory(c *call) (none models.AnsibleInventory, _ error) {
	noFacts, err := c.flag(noFactsParam)
	if err != nil {
		return none, err
	}
	c.params.Del(noFactsParam.Name)
	l, err := query.Parse(c.params)
	if err != nil {
		return none, err
	}
	return s.Integrations.Ansible(c.ctx, c.actor, l.Filter, !noFacts)
}
