package spec

import "strings"

// MaxSelected is the most nodes that one Selection can stand for.
const MaxSelected = 20_000

// Selection says which nodes a request is for, by exactly one of Nodes, Filter and All.
type Selection struct {
	// Nodes are names, ids or short ids.
	Nodes []string `json:"nodes,omitempty"`
	// Filter is in the node list's language, as in "tag:web facts.cpus>8".
	Filter string `json:"filter,omitempty"`
	All    bool   `json:"all,omitempty"`
	// Digest is that of the nodes that were shown. If it is given, other nodes than those are refused.
	Digest string `json:"digest,omitempty"`
}

// Check refuses a selection that says nothing, or several things. A blank filter never means all nodes.
func (s Selection) Check() error {
	ways := 0
	for _, given := range []bool{len(s.Nodes) > 0, strings.TrimSpace(s.Filter) != "", s.All} {
		if given {
			ways++
		}
	}
	switch {
	case ways == 0:
		return Invalid("", "name some nodes, give a filter, or ask for all")
	case ways > 1:
		return Invalid("", "give only one of nodes, filter and all")
	case len(s.Nodes) > MaxSelected:
		return Invalid("nodes", "at most %d nodes can be selected", MaxSelected)
	}
	return nil
}
