package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/states"
)

var templateNoun = noun{"template", "templates", spec.PermitRead, spec.PermitAuthor}

func newTemplateCommand() *cobra.Command {
	remove := deleteVerb(templateNoun, "A deleted template loses all its versions.")
	remove.PreRunE = func(_ *cobra.Command, refs []string) error {
		for _, ref := range refs {
			if strings.Contains(ref, "@") {
				return fmt.Errorf("%s names one version, and only a whole template can be deleted", spec.Quote(ref))
			}
		}
		return nil
	}
	return templateNoun.command("Save and show state templates",
		listVerb(templateNoun, states.TemplateSchema, table[models.Template]{"ID,NAME,VERSION,USED BY,UPDATED,DESCRIPTION", func(t models.Template) []string {
			return []string{shortID(t.ID), t.Name, strconv.Itoa(t.Version), commas(t.UsedBy), clock(t.UpdatedAt), oneLine(t.Description)}
		}}),
		showDefinitionVerb(templateNoun, "Show a template's newest version, or the one that NAME@3 names", drawTemplate,
			func(t models.TemplateDetail) (any, string) { return t.Spec, t.Source }),
		withWait(withPreview(saveVerb(templateNoun, "A new version is rolled out by every configuration that does not pin one. Comments are kept.")), waitsForRollouts),
		listCommand(&cobra.Command{Use: "versions TEMPLATE", Short: "List a template's versions", Args: arguments(1, 1)}, spec.PermitRead, states.VersionSchema,
			table[models.TemplateVersion]{"VERSION,SAVED,AUTHOR", func(v models.TemplateVersion) []string {
				return []string{strconv.Itoa(v.Version), clock(v.CreatedAt), v.Author}
			}}, func(args []string) string { return templateNoun.path(args[0]) + "/versions" }),
		remove,
	)
}

func drawTemplate(out *screen, t models.TemplateDetail) {
	out.grid(
		[]string{"Name:", t.Name},
		[]string{"ID:", t.ID.String()},
		[]string{"Version:", fmt.Sprintf("%d of %d", t.SpecVersion, t.Version)},
		[]string{"Used by:", commas(t.UsedBy)},
		[]string{"Updated:", clock(t.UpdatedAt)},
	)
}
