//go:build long

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

func TestTheClusterExampleLivesInAFleetFile(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--sandbox")
	example := readFile(t, "../examples/cluster.yaml")
	apply := func(text, flags string) outcome {
		return s.piping(text, append([]string{"apply", "-f", "-", "--source", "git"}, strings.Fields(flags)...)...)
	}
	wantOutcome(t, s.piping(example, "validate", "--strict", "-"), 0, "4 documents")
	s.piping(strings.Replace(example, "facts:", "fact:", 1), "validate", "-").failsWith(t, `stdin:10: properties.fact: there is no such key: did you mean "facts"?`)
	s.piping(strings.Replace(example, "{cluster: pool}", "{cluster: pol}", 1), "validate", "--strict", "-").failsWith(t, `did you mean "pool"?`)
	wantOutcome(t, apply(example, "--dry-run"), 0, "Warning: This makes 3 machines.")
	s.prints("node list -o json", `"total": 0`)
	wantOutcome(t, apply(example, "--wait"), 0, "Warning: This makes 3 machines.", "3 of 3 members active")
	for _, name := range []string{"pool-01", "pool-02", "pool-03"} {
		s.awaitCompliance(name, protocol.Compliant)
	}
	root := call[models.MachineDetails](s, http.MethodGet, "/nodes/pool-02/details", "").Details["root"].Text()
	awaitFile(t, root+"/etc/drover-example/member", "pool-02 is in the pool, at lab.\n")

	// Senlin's clients make names that no other kind may have.
	s.prints("profile create 箱~1 --type drover.sandbox")
	exported := s.cli("export")
	wantOutcome(t, apply(example, ""), 0, "4 unchanged")
	wantOutcome(t, s.piping(exported, "apply", "-f", "-"), 0, "5 unchanged")
	s.prints("domain create copy")
	wantOutcome(t, s.piping(exported, "apply", "-f", "-", "--domain", "copy", "--wait"), 0, "5 created")
	if again, copied := s.cli("export"), s.cli("export", "--domain", "copy"); again != exported || copied != exported {
		t.Errorf("the export was\n%s\nthen\n%s\nand in another domain\n%s", exported, again, copied)
	}

	smaller := strings.Replace(example, "desired_capacity: 3", "desired_capacity: 2", 1)
	wantOutcome(t, apply(smaller, "--dry-run"), 0, "leaves 1 node (pool-03)", "Warning: This destroys 1 machine.")
	apply(smaller, "").failsWith(t, "This destroys the machine of pool-03")
	s.piping("{profile: pool-box, desired_capacity: 2}", "cluster", "save", "pool", "-f", "-").failsWith(t, "This destroys the machine of pool-03")
	wantOutcome(t, apply(smaller, "--yes --wait"), 0, "2 of 2 members active")
	broken := strings.Replace(smaller, "profile: pool-box", "profile: lost", 1) + "---\nkind: Profile\nname: lost\nspec: {type: drover.sandbox, properties: {snapshot: absent}}\n"
	wantOutcome(t, apply(broken, "--yes --wait"), 1, "Warning: This replaces the machines of 2 members", "Stopped at batch 1")
	wantOutcome(t, apply(broken, "--wait"), 1, "Warning: Its update to lost did not finish", "the update of cluster pool to lost did not finish")
	wantOutcome(t, apply(smaller, "--wait"), 0, "all have the profile pool-box")

	// A definition that is renamed in both places is still the one that the files define.
	s.prints("profile rename pool-box crate")
	wantOutcome(t, apply(strings.ReplaceAll(smaller, ": pool-box", ": crate"), "--prune --yes"), 0, "4 unchanged, 1 deleted")
	const rest = "kind: Tag\nname: any\nspec: {rule: 'true'}\n"
	apply(rest, "--prune --yes").failsWith(t, "Cluster pool cannot be pruned: it has 2 members")
	wantOutcome(t, s.piping("{profile: crate, desired_capacity: 0}", "cluster", "save", "pool", "-f", "-", "--yes", "--wait"), 0, "The source git keeps this", "0 of 0")
	wantOutcome(t, apply(rest, "--prune --yes"), 0, "4 deleted")
	s.prints("cluster list -o json", `"total": 0`)
}
