package resources

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"drover/models/protocol"
	"drover/models/spec"
)

var inventoryType = Type{
	Name:    "Inventory",
	Summary: "What the node has, sent to the server for searching. It changes nothing.",
	Properties: []Property{
		{Name: "Policy", Kind: KindList,
			Help: "Which [gatherers](#gatherers) run: a list of names, or a mapping from names to settings. Unset, all but `files`."},
	},
	check: func(p properties, errs *spec.Errors) {
		_, err := readPolicy(p)
		errs.Nest(propertyPath("Policy"), err)
	},
	build: func(p properties) planner {
		policy, _ := readPolicy(p) // already validated
		return policy
	},
}

// gatherer collects one kind of inventory. A shortfall is an error that leaves what it returns worth having.
type gatherer struct {
	kind protocol.InventoryKind
	// oos is its name in Alibaba's templates.
	oos    string
	gather func(*run, *inventory) ([]protocol.Item, error)
}

var gatherers = []gatherer{
	{protocol.Applications, "ACS:Application", gatherApplications},
	{protocol.Network, "ACS:Network", gatherNetwork},
	{protocol.Hardware, "ACS:InstanceDetailedInformation", gatherHardware},
	{protocol.Files, "ACS:File", gatherFiles},
	{protocol.Services, "ACS:Service", gatherServices},
}

// shortfall says why a gatherer has not got all that there is.
type shortfall string

func (s shortfall) Error() string { return string(s) }

// inventory is a policy of gatherers.
type inventory struct {
	kinds   []protocol.InventoryKind
	filters []fileFilter
}

func (*inventory) Name() string { return "inventory" }

func (*inventory) inert() {}

// Claims has a change to dpkg's packages collected at once.
func (v *inventory) Claims() []Claim {
	if slices.Contains(v.kinds, protocol.Applications) {
		return []Claim{watches(dpkgStatus)}
	}
	return nil
}

// plan lets every gatherer have its turn, even if one fails.
func (v *inventory) plan(r *run) (*change, error) {
	var notes []string
	var failures []string
	for _, g := range gatherers {
		if !slices.Contains(v.kinds, g.kind) {
			continue
		}
		items, err := g.gather(r, v)
		short, partial := errors.AsType[shortfall](err)
		if err != nil && !partial {
			failures = append(failures, fmt.Sprintf("%s: %s", g.kind, err))
			continue
		}
		for _, item := range items {
			maps.DeleteFunc(item.Details, func(_, value string) bool { return value == "" })
		}
		if r.host.Gathered != nil {
			r.host.Gathered(protocol.Inventory{Kind: g.kind, Items: items, Note: string(short)})
		}
		note := fmt.Sprintf("%s: %d", g.kind, len(items))
		if partial {
			note += " (" + string(short) + ")"
		}
		notes = append(notes, note)
	}
	if len(failures) > 0 {
		return nil, errors.New(strings.Join(failures, "; "))
	}
	r.results[r.at].Message = joinNotes(notes...)
	return nil, nil
}
