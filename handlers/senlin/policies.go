package senlin

var errNoPolicies = unsupported("Drover has no Senlin policies, receivers or lifecycle hooks: " +
	"a cluster's `health` block says how its members are checked and recovered, and its `rollout` block how they are updated")

func refusePolicies(*call) (reply, error) { return reply{}, errNoPolicies }

// noRows lists what Drover never has.
func noRows(key string) func(*call) (reply, error) {
	return func(*call) (reply, error) { return found(key, []string{}), nil }
}

func (s *server) listBindings(c *call) (reply, error) {
	_, err := s.read.Cluster(c.ctx, c.actor, c.ref)
	return found("cluster_policies", []string{}), err
}
