package cli

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
	"drover/services/policies"
)

var policyNoun = noun{"policy", "policies", spec.PermitRead, spec.PermitAuthor}

var policyTable = table[models.Policy]{"#,ENABLED,NAME,TAGS,MODEL,BOUND/MAX,COUNTER,ID", func(p models.Policy) []string {
	return []string{strconv.Itoa(p.Position), yesNo(p.Enabled()), p.Name, policyTags(p.Spec), p.Spec.Model, places(p), strconv.Itoa(p.Counter), shortID(p.ID)}
}}

func newPolicyCommand() *cobra.Command {
	n := policyNoun
	return n.command("Save, order and explain the policies that bind nodes to models",
		listVerb(n, policies.PolicySchema, policyTable),
		showDefinitionVerb(n, "Show a policy", drawPolicy, func(p models.Policy) (any, string) { return withYAML(p.Spec) }),
		saveVerb(n, "It takes the unbound nodes that fit at once; --dry-run shows which."),
		clientCommand(&cobra.Command{Use: "move POLICY POSITION", Short: "Put a policy at a position in the table, from 1", Args: arguments(2, 2)}, n.edits, movePolicy),
		switchPolicyCommand("enable", "Let a policy take nodes", true),
		switchPolicyCommand("disable", "Stop a policy from taking more nodes", false),
		clientCommand(&cobra.Command{Use: "why NODE", Short: "Explain each policy that a node fits or misses", Args: arguments(1, 1)}, n.reads,
			func(s *session, args []string) error { return present(s, get(nodeNoun.path(args[0])+"/why"), drawWhy) }),
		deleteVerb(n, "The active models of a deleted policy go on as they are."),
	)
}

func policyTags(p spec.Policy) string {
	separator := ","
	if p.Match == spec.MatchAny {
		separator = "|"
	}
	tags := "[" + strings.Join(p.Tags, separator) + "]"
	if p.Default {
		return "default" + strings.TrimSuffix(tags, "[]")
	}
	return tags
}

func places(p models.Policy) string {
	if p.Spec.Maximum == 0 {
		return fmt.Sprintf("%d/-", p.Bound)
	}
	return fmt.Sprintf("%d/%d", p.Bound, p.Spec.Maximum)
}

func drawPolicy(out *screen, p models.Policy) {
	out.grid(
		[]string{"Name:", p.Name},
		[]string{"ID:", p.ID.String()},
		[]string{"Version:", strconv.Itoa(p.Version)},
		[]string{"Position:", strconv.Itoa(p.Position)},
		[]string{"Bound:", fmt.Sprintf("%d now, %d in all", p.Bound, p.Counter)},
		[]string{"Updated:", clock(p.UpdatedAt)},
	)
}

func movePolicy(s *session, args []string) error {
	position, err := strconv.Atoi(strings.TrimSpace(args[1]))
	if err != nil {
		return fmt.Errorf("%s is not a position: write a number, from 1", spec.Quote(args[1]))
	}
	moved, err := fetch[models.Policy](s.client, withJSON(http.MethodPost, policyNoun.path(args[0])+"/move", api.Move{Position: position}))
	if err != nil {
		return unplaced(err)
	}
	all, err := collect[models.Policy](s.client, "/policies", url.Values{}, 0)
	if err != nil {
		return err
	}
	return s.print(moved, func(out *screen) { policyTable.draw(out, values(all.Items)) })
}

func switchPolicyCommand(verb, short string, enabled bool) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " POLICY", Short: short, Long: "Its active models go on as they are.", Args: arguments(1, 1)}
	p := declarePreview(cmd)
	return clientCommand(cmd, policyNoun.edits, func(s *session, args []string) error {
		got, err := fetch[models.Policy](s.client, get(policyNoun.path(args[0])))
		if err != nil {
			return err
		}
		got.value.Spec.Enabled = &enabled
		save := withJSON(http.MethodPut, policyNoun.path(got.value.ID.String()), got.value.Spec)
		save.query = p.query()
		save.query.Set("if_version", strconv.Itoa(got.value.Version))
		return present(s, save, p.drawOne)
	})
}

func drawWhy(out *screen, why models.Why) {
	out.line("%s: %s", why.Node.Name, why.Summary)
	table[models.PolicyFit]{"POLICY,MODEL,FIT,WHY", func(f models.PolicyFit) []string {
		return []string{f.Policy, f.Model, string(f.Fit), f.Reason}
	}}.section(out, why.Policies)
}
