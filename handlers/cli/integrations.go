package cli

import (
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/integrations"
	"drover/services/nodes"
)

func newMetricsCommand() *cobra.Command {
	return clientCommand(&cobra.Command{Use: "metrics", Short: "Print the domain's figures as Prometheus reads them"}, spec.PermitRead, func(s *session, _ []string) error {
		text, err := s.send(get("/metrics"))
		if err == nil {
			_, err = s.cmd.OutOrStdout().Write(text)
		}
		return err
	})
}

func newTargetsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "prometheus-targets", Short: "Print nodes for Prometheus's service discovery, as JSON",
		Example: "  drover prometheus-targets --tag web --port 9113 > nginx.json",
	}
	chosen := declareFilters(cmd, nodes.Schema)
	port := cmd.Flags().Int("port", integrations.DefaultPort, "the `port` to scrape on each node")
	return clientCommand(cmd, spec.PermitRead, func(s *session, _ []string) error {
		r := request{method: http.MethodGet, path: "/prometheus/targets", query: chosen.query()}
		got, err := fetch[[]models.ScrapeTarget](s.client, r.with("port", strconv.Itoa(*port)))
		if err != nil {
			return err
		} else if s.format == asTable {
			s.format = asJSON
		}
		return s.print(got, nil)
	})
}

func newAnsibleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "ansible-inventory", Short: "Print nodes as an inventory for Ansible, grouped by tag and cluster",
		Long:    "It is always JSON, the one form that keeps what nodes have written from being run as templates.",
		Example: "  drover ansible-inventory --online true > drover.json\n  printf '#!/bin/sh\\nexec drover ansible-inventory \"$@\"\\n' > drover.sh && chmod +x drover.sh",
	}
	chosen := declareFilters(cmd, nodes.Schema)
	list := cmd.Flags().Bool("list", false, "print it as an inventory script does, and not as a file")
	host := cmd.Flags().String("host", "", "print only the variables of this `host`, as an inventory script does")
	noFacts := cmd.Flags().Bool("no-facts", false, "leave out drover_facts, which is most of the size")
	cmd.MarkFlagsMutuallyExclusive("list", "host")
	refuseBlank(cmd, "host")
	return clientCommand(cmd, spec.PermitRead, func(s *session, _ []string) error {
		r := request{method: http.MethodGet, path: "/ansible/inventory", query: chosen.query()}
		got, err := fetch[models.AnsibleInventory](s.client, r.with("no_facts", strconv.FormatBool(*noFacts)))
		switch s.format = asJSON; {
		case err != nil:
			return err
		case *host != "":
			return s.print(spec.ObjectValue(got.value.All.Hosts[*host]), nil)
		case *list:
			return s.print(asScript(got.value.All), nil)
		}
		return s.print(got, nil)
	})
}

// scriptEntry is a group in a script's inventory or, under the name _meta, the variables of all hosts.
type scriptEntry struct {
	Hosts    []string               `json:"hosts,omitzero"`
	Hostvars map[string]spec.Values `json:"hostvars,omitzero"`
}

func asScript(all models.AnsibleRoot) map[string]scriptEntry {
	group := func(hosts map[string]spec.Values) scriptEntry {
		return scriptEntry{Hosts: append([]string{}, slices.Sorted(maps.Keys(hosts))...)}
	}
	script := map[string]scriptEntry{"_meta": {Hostvars: all.Hosts}, "all": group(all.Hosts)}
	for name, child := range all.Children {
		script[name] = group(child.Hosts)
	}
	return script
}
