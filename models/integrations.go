package models

import "drover/models/spec"

// ScrapeTarget is one node, as Prometheus's service discovery reads it.
type ScrapeTarget struct {
	Targets []string          `json:"targets" nullable:"false"`
	Labels  map[string]string `json:"labels"`
}

// AnsibleInventory is the nodes as Ansible reads them from a file.
type AnsibleInventory struct {
	All AnsibleRoot `json:"all"`
}

// AnsibleRoot is the group that holds every host, with its variables, and every other group.
type AnsibleRoot struct {
	Hosts    map[string]spec.Values  `json:"hosts"`
	Children map[string]AnsibleGroup `json:"children"`
}

// AnsibleGroup names its hosts, and gives them no more variables.
type AnsibleGroup struct {
	Hosts map[string]spec.Values `json:"hosts"`
}
