package search

import "drover/models/spec"

// kind says where the objects of one kind are. All but noun and needs are SQL.
type kind struct {
	noun string
	// from has the columns id and domain_id.
	from string
	// name is the column "name" unless it is given.
	name, detail, path string
	// sought are searched besides the name.
	sought []string
	// node is the column of a node, for a kind that has as many objects as there are nodes. Only the candidates are read.
	node string
	// plain says that it has no id, and nothing to seek but a name in lower case.
	plain bool
	// history is too long to search for words, and is found by id only.
	history bool
	// needs is the permission to read, unless it is given.
	needs spec.Permission
}

const (
	tagNoun   = "tag"
	described = "spec->>'description'"
)

func definition(noun, table, description string) kind {
	return kind{noun: noun, from: table, detail: description, sought: []string{description}, path: "'/" + table + "/' || id"}
}

// kinds is in the order in which equally good fits are offered.
var kinds = []kind{
	{
		noun: "node", from: "nodes LEFT JOIN node_facts ON node_id = id", node: "id", path: "'/nodes/' || id",
		detail: "concat_ws(' · ', NULLIF(address, ''), NULLIF(array_to_string(tags, ', '), ''))",
		sought: []string{"words", "hardware", "NULLIF(physical_id, id::text)"},
	},
	definition("cluster", "clusters", described),
	{noun: tagNoun, from: "(SELECT NULL::uuid AS id, * FROM tag_counts) tags", plain: true, path: "'/nodes'"},
	{noun: "tag rule", from: "tag_rules", detail: described, sought: []string{described}, path: "'/tags/' || id"},
	definition("configuration", "configurations", described),
	definition("template", "templates", "description"),
	definition("policy", "policies", described),
	definition("model", "models", described),
	definition("profile", "profiles", described),
	definition("plugin", "plugins", described),
	definition("secret", "secrets", "description"),
	{noun: "image", from: "images", detail: "kind", sought: []string{"sha256"}, path: "'/images/' || id"},
	{
		noun: "machine", from: "machine_readings", detail: "serial", path: "'/machines/' || id",
		sought: []string{"serial", "uuid", "hostname", "array_to_string(macs, ' ')", "replace(array_to_string(macs, ' '), ':', '-')", "replace(array_to_string(macs, ' '), ':', '')"},
	},
	{noun: "supervisor", from: "supervisors", detail: "hostname", sought: []string{"hostname"}, path: "'/supervisors/' || id"},
	{
		noun: "active model", from: "(SELECT a.id, a.domain_id, a.node_id, n.name, a.policy FROM active_models a JOIN nodes n ON n.id = a.node_id) bound",
		node: "node_id", detail: "policy", path: "'/active-models/' || id",
	},
	{
		noun: "plugin instance", from: "(SELECT i.id, i.domain_id, i.plugin_id, i.state, p.name FROM plugin_instances i JOIN plugins p ON p.id = i.plugin_id) running",
		detail: "state", path: "'/plugins/' || plugin_id", history: true,
	},
	{noun: "action", from: "actions", detail: "target", path: "'/actions/' || id", history: true},
	{noun: "operation", from: "operations", detail: "kind", path: "'/operations/' || id", history: true},
	{noun: "run", from: "runs", name: "subject", detail: "kind", path: "'/runs/' || id", history: true},
	{noun: "report", from: "reports", name: "configuration", detail: "node_name", path: "'/reports/' || id", history: true},
	{noun: "receiver", from: "receivers", detail: "target", path: "'/settings/alerts/' || id || '/edit'", needs: spec.PermitAdmin},
	{
		noun: "user", from: "(SELECT u.id, u.name, r.domain_id, r.role FROM users u JOIN roles r ON r.user_id = u.id) members", detail: "role",
		path: "'/settings/users/' || id", needs: spec.PermitAdmin,
	},
	{
		// Whoever may manage domains sees all of them from each.
		noun: "domain", from: "(SELECT d.id, d.name, here.id AS domain_id FROM domains d, domains here) tenants",
		path: "'/settings/domains'", needs: spec.PermitSystem,
	},
	{noun: "connection", from: "connections", detail: described, path: "'/settings/connections/' || id || '/edit'", needs: spec.PermitAdmin},
	{
		noun: "token", from: "(SELECT * FROM tokens WHERE node_id IS NULL AND kind IN ('api', 'join')) issued", detail: "kind",
		path: "CASE kind WHEN 'join' THEN '/settings/join-tokens' ELSE '/settings' END", needs: spec.PermitAdmin,
	},
}
