package integrations

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

// Ansible returns the nodes that pass a filter as an inventory, with a group for each tag and cluster.
func (s *Service) Ansible(ctx context.Context, actor models.Actor, filter query.Filter, withFacts bool) (models.AnsibleInventory, error) {
	all, err := s.matching(ctx, actor, filter, withFacts)
	return inventoryOf(all), err
}

func inventoryOf(all []node) models.AnsibleInventory {
	root := models.AnsibleRoot{Hosts: map[string]spec.Values{}, Children: map[string]models.AnsibleGroup{}}
	namesakes := map[string]int{}
	for _, n := range all {
		namesakes[safeName(n.Name, "-.")]++
	}
	for _, n := range all {
		host := safeName(n.Name, "-.")
		if namesakes[host] > 1 || misleads(host) {
			host = strings.TrimLeft(host, "-.") + "__" + n.ID[:query.ShortestID]
		}
		root.Hosts[host] = n.variables()
		join := func(group string) {
			if root.Children[group].Hosts == nil {
				root.Children[group] = models.AnsibleGroup{Hosts: map[string]spec.Values{}}
			}
			root.Children[group].Hosts[host] = spec.Values{}
		}
		for _, tag := range n.Tags {
			join("tag_" + safeName(tag, ""))
		}
		if n.Cluster != "" {
			join("cluster_" + safeName(n.Cluster, ""))
		}
	}
	return models.AnsibleInventory{All: root}
}

// safeName keeps ASCII letters, digits and some more. Other scripts are spelt by number, so that their names stay apart.
func safeName(name, more string) string {
	var safe strings.Builder
	for _, r := range name {
		switch {
		case r > unicode.MaxASCII:
			fmt.Fprintf(&safe, "u%04x", r)
		case unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(more, r):
			safe.WriteRune(r)
		default:
			safe.WriteByte('_')
		}
	}
	return safe.String()
}

// misleads reports whether a host's name could be taken for the control machine, a group, an address, an option of ssh, or a name made here.
func misleads(host string) bool {
	_, notAddress := netip.ParseAddr(host)
	return notAddress == nil || slices.Contains([]string{"localhost", "all", "ungrouped"}, strings.ToLower(host)) || strings.Contains(host, "__") ||
		slices.ContainsFunc([]string{"-", ".", "tag_", "cluster_"}, func(start string) bool { return strings.HasPrefix(host, start) })
}

// variables all start with drover_, but for the address, so no fact can set how Ansible connects.
func (n node) variables() spec.Values {
	text := spec.StringValue
	tags := make([]spec.Value, len(n.Tags))
	for i, tag := range n.Tags {
		tags[i] = text(tag)
	}
	vars := spec.Values{
		"drover_id": text(n.ID), "drover_name": text(n.Name), "drover_status": text(n.Status), "drover_online": spec.BoolValue(n.Online),
		"drover_compliance": text(n.Compliance), "drover_cluster": text(n.Cluster), "drover_role": text(n.Role), "drover_tags": spec.ListValue(tags...),
	}
	if addr, ok := n.address(); ok {
		vars["ansible_host"] = text(addr.String())
	}
	if n.Facts != nil {
		vars["drover_facts"] = spec.ObjectValue(n.Facts)
	}
	return literal(spec.ObjectValue(vars)).Fields()
}

func mayBeTemplate(text string) bool {
	return strings.Contains(text, "{") || strings.Contains(text, "#jinja2")
}

// literal marks each text that Ansible could run as a template, on the control machine. Keys cannot
// be marked, so such a one is left out, as is one by which Ansible's JSON gives a value a type.
func literal(v spec.Value) spec.Value {
	switch v.Kind() {
	case spec.String:
		if mayBeTemplate(v.Text()) {
			return spec.ObjectValue(spec.Values{"__ansible_unsafe": v})
		}
	case spec.List:
		items := make([]spec.Value, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = literal(item)
		}
		return spec.ListValue(items...)
	case spec.Object:
		fields := spec.Values{}
		for key, field := range v.Fields() {
			if !mayBeTemplate(key) && !strings.HasPrefix(key, "__ansible") {
				fields[key] = literal(field)
			}
		}
		return spec.ObjectValue(fields)
	}
	return v
}
