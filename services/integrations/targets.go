package integrations

import (
	"context"
	"net/netip"
	"strconv"
	"strings"

	"drover/models"
	"drover/services/query"
)

// DefaultPort is node_exporter's.
const DefaultPort = 9100

// Targets returns the nodes that pass a filter and have an address, for Prometheus to scrape at a port.
func (s *Service) Targets(ctx context.Context, actor models.Actor, filter query.Filter, port uint16) ([]models.ScrapeTarget, error) {
	all, err := s.matching(ctx, actor, filter, false)
	targets := []models.ScrapeTarget{}
	for _, n := range all {
		addr, ok := n.address()
		if !ok {
			continue
		}
		const meta = "__meta_drover_"
		targets = append(targets, models.ScrapeTarget{Targets: []string{netip.AddrPortFrom(addr, port).String()}, Labels: map[string]string{
			meta + "domain": actor.Domain, meta + "id": n.ID, meta + "name": n.Name, meta + "status": n.Status, meta + "online": strconv.FormatBool(n.Online),
			meta + "compliance": n.Compliance, meta + "cluster": n.Cluster, meta + "role": n.Role, meta + "os": n.OS,
			// With a comma at each end, one pattern finds a tag wherever it stands.
			meta + "tags": "," + strings.Join(n.Tags, ",") + ",",
		}})
	}
	return targets, err
}
