package cli

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

var profileNoun = noun{"profile", "profiles", spec.PermitRead, spec.PermitAuthor}

var profileTable = table[models.Profile]{"ID,NAME,TYPE,CONNECTION,NODES,CLUSTERS,DESCRIPTION", func(p models.Profile) []string {
	return []string{shortID(p.ID), p.Name, p.Spec.Type, p.Spec.Connection, strconv.Itoa(p.Nodes), commas(p.Clusters), oneLine(p.Spec.Description)}
}}

func newProfileCommand() *cobra.Command {
	n := profileNoun
	rename := &cobra.Command{Use: "rename PROFILE NAME", Short: "Rename a profile", Args: arguments(2, 2)}
	return n.command("Say how machines are made",
		listVerb(n, clusters.ProfileSchema, profileTable),
		showDefinitionVerb(n, "Show a profile, without its secrets", drawProfile, func(p models.Profile) (any, string) { return withYAML(p.Spec) }),
		newProfileTypesCommand(), newProfileCreateCommand(),
		saveVerb(n, "One that is in use keeps its type, connection and properties: save under another name, and update the cluster or node to that."),
		clientCommand(rename, n.edits, func(s *session, args []string) error {
			return unplaced(present(s, withJSON(http.MethodPatch, n.path(args[0]), spec.ProfileUpdate{Name: &args[1]}),
				func(out *screen, p models.Profile) { profileTable.draw(out, []models.Profile{p}) }))
		}),
		deleteVerb(n, "Only a profile that no node or cluster uses can be deleted."),
	)
}

func drawProfile(out *screen, p models.Profile) {
	out.grid(
		[]string{"Name:", p.Name},
		[]string{"ID:", p.ID.String()},
		[]string{"Version:", strconv.Itoa(p.Version)},
		[]string{"Nodes:", strconv.Itoa(p.Nodes)},
		[]string{"Clusters:", commas(p.Clusters)},
		[]string{"Updated:", clock(p.UpdatedAt)},
	)
}

func newProfileCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME --type TYPE", Short: "Make a profile", Args: arguments(1, 1),
		Long: "`drover profile types TYPE` lists a type's properties.\n" + settingsHelp,
		Example: "  drover profile create box --type drover.sandbox\n" +
			"  drover profile create nginx --type drover.container --set image=nginx:1.27 --set env.TZ=UTC --set-file secret_env.KEY=key.txt",
	}
	var in spec.Profile
	cmd.Flags().StringVar(&in.Type, "type", "", "its `type`; the version may be left out")
	cmd.Flags().StringVar(&in.Connection, "connection", "", "the `connection` to use (default: the only one of the kind that the type needs)")
	set := declareSettings(cmd, "a property")
	cmd.Flags().StringVar(&in.Description, "description", "", "`text` that says what it is for")
	in.Metadata = declareMetadata(cmd)
	p := declarePreview(cmd)
	require(cmd, "type")
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, args []string) (err error) {
		if in.Properties, err = set.forType(s, in.Type); err != nil {
			return err
		}
		return p.create(s, profileNoun, args[0], in)
	})
}

func newProfileTypesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "types [TYPE]", Short: "List the profile types, or show one's properties and operations", Args: arguments(0, 1)}
	return clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		if len(args) == 1 {
			return present(s, get(itemPath("profile-types", args[0])), drawProfileType)
		}
		return present(s, get("/profile-types"), func(out *screen, all models.Page[models.ProfileType]) {
			table[models.ProfileType]{"TYPE,CONNECTION,RECOVERS BY,WHAT", func(t models.ProfileType) []string {
				return []string{t.Name, string(t.Connection), recoveries(t), t.Help}
			}}.draw(out, all.Items)
		})
	})
}

func recoveries(t models.ProfileType) string {
	words := make([]string, len(t.Recoveries))
	for i, r := range t.Recoveries {
		words[i] = string(r)
	}
	return commas(words)
}

func drawProfileType(out *screen, t models.ProfileType) {
	out.grid(
		[]string{"Type:", t.Name},
		[]string{"What:", t.Help},
		[]string{"Connection:", string(t.Connection)},
		[]string{"Recovers by:", recoveries(t)},
		[]string{"Snapshots:", yesNo(t.Snapshots)},
	)
	table[models.Property]{"PROPERTY,KIND,CHANGE,MEANING", func(p models.Property) []string {
		return []string{p.Name, string(p.Kind), string(p.Change), meaning(p)}
	}}.section(out, withFields("", t.Properties))
	var rows [][]string
	for _, op := range t.Operations {
		rows = append(rows, []string{op.Name, op.Help})
		for _, p := range withFields("  --set ", op.Parameters) {
			rows = append(rows, []string{p.Name, meaning(p)})
		}
	}
	table[[]string]{"OPERATION,MEANING", func(row []string) []string { return row }}.section(out, rows)
}

// withFields lists properties, each followed by its fields under their whole names.
func withFields(prefix string, declared []models.Property) (all []models.Property) {
	for _, p := range declared {
		p.Name = prefix + p.Name
		all = append(append(all, p), withFields(p.Name+".", p.Fields)...)
	}
	return all
}

func meaning(p models.Property) string {
	text := p.Help
	if len(p.Choices) > 0 {
		text += " One of " + strings.Join(p.Choices, ", ") + "."
	}
	if !p.Default.IsZero() {
		text += " Default: " + p.Default.Text() + "."
	}
	if p.Required {
		text += " Required."
	}
	if p.Secret {
		text += " Secret."
	}
	return text
}
