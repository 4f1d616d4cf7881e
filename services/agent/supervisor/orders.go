package supervisor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/cache"
	"drover/services/agent/supervisor/runner"
	"drover/services/resources"
)

// orders are what a manifest asks of a supervisor.
type orders struct {
	// given says that it has a supervision section.
	given     bool
	runtime   spec.Runtime
	frozen    bool
	instances []order
}

// order asks for one instance.
type order struct {
	runner.Instance
	// fault is why no copy of it may be started.
	fault string
}

// Asked reports whether a manifest makes a supervisor of its agent.
func Asked(m protocol.Manifest) bool { return slices.ContainsFunc(m.Sections, isSupervision) }

func isSupervision(s protocol.Section) bool { return s.Kind == protocol.SectionSupervision }

var errDamaged = errors.New("the list of plugins is missing from the agent's cache or damaged, and must be fetched again")

// readOrders also tells mask the secrets.
func readOrders(snapshot cache.Snapshot, mask *resources.Mask) (orders, error) {
	i := slices.IndexFunc(snapshot.Sections, isSupervision)
	if i < 0 {
		// A cache without a manifest says nothing about what was dropped.
		return orders{frozen: snapshot.Checkpoint == ""}, nil
	}
	body := snapshot.Content[snapshot.Sections[i].Hash]
	var section protocol.Supervision
	var raw struct {
		Instances []struct{ Run json.RawMessage }
	}
	if json.Unmarshal(body, &section) != nil || json.Unmarshal(body, &raw) != nil {
		return orders{}, errDamaged
	}
	all := orders{given: true, runtime: section.Runtime, frozen: section.Frozen}
	for i, instance := range section.Instances {
		o := order{Instance: runner.Instance{Instance: instance, Secrets: map[string]string{}}}
		o.Run.PluginSettings = o.Run.Over(spec.PluginSettings{})
		// By a setting that this build does not know, a newer server may mean that something must not be done.
		strict := json.NewDecoder(bytes.NewReader(raw.Instances[i].Run))
		strict.DisallowUnknownFields()
		if err := strict.Decode(new(protocol.Run)); err != nil {
			o.fault = fmt.Sprintf("agent %s does not understand the plugin: %v", protocol.Release, err)
		}
		for variable, hash := range instance.Run.Secrets {
			var secret protocol.Secret
			if json.Unmarshal(snapshot.Content[hash], &secret) != nil {
				o.fault = "the secret for " + variable + " is missing from the agent's cache or damaged, and must be fetched again"
			}
			o.Secrets[variable] = secret.Value
			mask.Add(secret.Value)
		}
		all.instances = append(all.instances, o)
	}
	return all, nil
}
