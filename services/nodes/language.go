package nodes

import (
	"drover/models"
	"drover/services/query"
)

// Language is the one in which nodes are filtered, and names their columns and groups. Each filter of Schema is a trait too.
var Language = &query.Language{
	Noun:  "node",
	Words: "words",
	Traits: []query.Trait{
		{Name: "name", SQL: "name", Help: "Its name"},
		{Name: "tag", Alias: "tags", Holds: query.HoldsTags, SQL: "tags", Help: "One of its tags"},
		{Name: "compliance", Holds: query.HoldsChoice, SQL: "compliance", Choices: Statuses, Help: "The worst of its configurations"},
		{Name: "status", Holds: query.HoldsChoice, SQL: "status", Choices: models.NodeActive.Choices(), Help: "Where it is in its life cycle"},
		{Name: "online", Holds: query.HoldsFlag, SQL: "online", Help: "Its agent is connected"},
		{Name: "facts", Alias: "fact", Holds: query.HoldsJSON, SQL: "(SELECT facts FROM node_facts WHERE node_id = id)", Help: "What its agent reports"},
		{Name: "metadata", Holds: query.HoldsJSON, SQL: "metadata", Help: "Its notes"},
		{Name: "cluster", SQL: "cluster", ID: "cluster_id", Help: "The cluster that it is in"},
		{Name: "profile", SQL: "profile", ID: "profile_id", Help: "The profile of its machine"},
		{Name: "profile_type", SQL: "profile_type", Help: "The type of that profile"},
		{Name: "role", SQL: "role", Help: "Its role"},
		{Name: "address", Alias: "ip", SQL: "address", Help: "Its main address"},
		{Name: "os", Alias: "system", SQL: "os", Leads: true, Help: "Its system and version"},
		{Name: "id", Holds: query.HoldsID, SQL: "id", Help: "Its id, or short id"},
		{Name: "index", Holds: query.HoldsNumber, SQL: "NULLIF(index, -1)", Help: "Its index in its cluster"},
		{Name: "enrolled", Holds: query.HoldsFlag, SQL: "enrolled", Help: "It has an agent, connected or not"},
		{Name: "bound", Holds: query.HoldsFlag, SQL: isBound, Help: "It has an active model"},
		{Name: "orphan", Holds: query.HoldsFlag, SQL: isOrphan, Help: "It is in no cluster"},
		{Name: "paused", Holds: query.HoldsFlag, SQL: "paused", Help: "It has a pause in force"},
		{Name: "overdue", Holds: query.HoldsFlag, SQL: "overdue", Help: "A check is well past its schedule"},
		{Name: "restless", Holds: query.HoldsFlag, SQL: "restless", Help: "Something keeps rewriting a managed path"},
		{Name: "cloned", Holds: query.HoldsFlag, SQL: isCloned, Help: "Another machine has its credential"},
		{Name: "rotating", Holds: query.HoldsFlag, SQL: isRotating, Help: "It has yet to replace its credential"},
		{Name: "tainted", Holds: query.HoldsFlag, SQL: "tainted", Help: "It goes first when its cluster shrinks"},
		{Name: "observe", Holds: query.HoldsFlag, SQL: "observe", Help: "Its agent changes nothing"},
		{Name: "status_reason", SQL: "status_reason", Help: "Why it has its status"},
		{Name: "physical_id", SQL: "physical_id", Help: "Its machine's id in its engine or cloud"},
		{Name: "presence_at", Alias: "presence", Holds: query.HoldsTime, SQL: "presence_at", Help: "When it last came online or went offline"},
		{Name: "created_at", Alias: "created", Holds: query.HoldsTime, SQL: "created_at", Help: "When it joined or was made"},
		{Name: "updated_at", Alias: "updated", Holds: query.HoldsTime, SQL: "updated_at", Help: "When it was last edited"},
	},
	Usual: []string{
		"facts.cpus", "facts.memory_bytes", "facts.hostname", "facts.fqdn", "facts.os_family", "facts.os_version", "facts.arch",
		"facts.kernel", "facts.vendor", "facts.product", "facts.serial", "facts.virtual", "facts.agent_version", "facts.reboot_required",
	},
}

const (
	isBound    = "(id IN (SELECT node_id FROM active_models))"
	isOrphan   = "(cluster_id IS NULL)"
	isCloned   = "(id IN (SELECT node_id FROM node_copies))"
	isRotating = "(id IN (SELECT node_id FROM node_credentials WHERE asked_at IS NOT NULL))"
)
