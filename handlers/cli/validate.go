package cli

import (
	"github.com/spf13/cobra"

	"drover/models"
	"drover/services/fleetfile"
)

// schemaSuffix marks a schema kept among fleet files, which is not one itself.
const schemaSuffix = ".schema.json"

func newValidateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "validate [-f] FILE|DIR|-...", Short: "Check fleet files, with no server",
		Long: "Checks fleet files as apply would, with no server and no token.\n" +
			"A reference to a definition that the files lack is a warning, since a server may have it.\n" +
			"Whether nodes, secrets, connections and pinned versions exist is left to `drover apply --dry-run`.\n\nExit status: 0 if they are valid, 1 if not.",
		Example: "  drover validate fleet/ --strict",
	}
	var output format
	paths := cmd.Flags().StringArrayP("file", "f", nil, "the `path` of a file or folder, or - for standard input; repeat for more")
	strict := cmd.Flags().Bool("strict", false, "fail on a reference to a definition that the files lack")
	output.declare(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args = append(args, *paths...)
		if err := arguments(1, many)(cmd, args); err != nil {
			return err
		}
		bundle, err := readBundle(cmd, args)
		if err != nil {
			return err
		}
		v, err := fleetfile.Validate(bundle)
		if err != nil {
			return err
		}
		if *strict && len(v.Outside) > 0 {
			return v.Outside
		}
		return output.print(cmd.OutOrStdout(), v, func(out *screen) {
			for _, reference := range v.Outside {
				out.line("Warning: %s", reference)
			}
			out.line("Valid: %s in %s.", models.Count(v.Documents, "document"), models.Count(len(bundle.Files), "file"))
		})
	}
	return cmd
}

func newSchemaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of a fleet file, for editors", Args: arguments(0, 0),
		Long:    "Prints the JSON Schema of a fleet file's documents, for completion and checks in an editor. It needs no server.",
		Example: "  drover schema > fleet/drover" + schemaSuffix,
	}
	alone := cmd.Flags().Bool("template", false, "print that of a template in a file of its own")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		schema := fleetfile.DocumentSchema
		if *alone {
			schema = fleetfile.TemplateSchema
		}
		return asJSON.print(cmd.OutOrStdout(), schema(), nil)
	}
	return cmd
}
