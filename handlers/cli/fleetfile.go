package cli

import (
	"bytes"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strconv"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
	"drover/services/fleetfile"
)

func newApplyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "apply -f FILE|DIR|-", Short: "Save the definitions in fleet files",
		Long: "It saves every document or none, deletes no definition without --prune, and changes nothing when run again.\n" +
			"It asks first if a cluster's new size or profile would destroy machines.\n" +
			"A folder stands for the .yaml, .yml and .json files in it and below it, leaving out names that start with a dot.",
		Example: "  drover apply -f fleet/ --dry-run\n  drover apply -f fleet/ --source git --prune --yes",
	}
	paths := cmd.Flags().StringArrayP("file", "f", nil, "the `path` of a file or folder, or - for standard input; repeat for more")
	_ = cmd.MarkFlagRequired("file") // it fails only for a flag that is not declared
	source := cmd.Flags().String("source", "", "a `name` for where the files are kept, which becomes the owner of what they define")
	prune := cmd.Flags().Bool("prune", false, "delete what the source owns and no longer defines")
	takeOver := cmd.Flags().Bool("take-over", false, "take definitions that another source owns")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask before pruning, or before destroying machines")
	wait := cmd.Flags().BoolP("wait", "w", false, "follow the roll-outs, the clusters' actions and the plugins' upgrades to their end, and fail if one halts or fails")
	p := declarePreview(withPreview(cmd))
	cmd.MarkFlagsMutuallyExclusive("wait", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("wait", previewFlag)
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, _ []string) error {
		bundle, err := readBundle(cmd, *paths)
		if err != nil {
			return err
		}
		apply := request{method: http.MethodPost, path: "/apply", query: p.query()}
		apply.query.Set("source", *source)
		apply.query.Set("prune", strconv.FormatBool(*prune))
		apply.query.Set("take_over", strconv.FormatBool(*takeOver))
		if apply.body, apply.media, err = fleetForm(bundle); err != nil {
			return err
		}
		if s.previewing() {
			return previewOnNodes(s, apply)
		}
		if !*yes && !p.dryRun && (*prune || bundle.Has(models.KindCluster)) {
			foreseen, err := fetch[api.Applied](s.client, apply.with("dry_run", "true"))
			if err != nil {
				return err
			}
			if err := s.confirmApply(foreseen.value.Changes); err != nil {
				return err
			}
			apply = apply.with("plan", foreseen.value.Plan)
		}
		applied, err := fetch[api.Applied](s.client, apply)
		if err != nil {
			return err
		}
		if err := s.print(applied, func(out *screen) { p.draw(out, applied.value.Changes) }); err != nil || !*wait {
			return err
		}
		if err := awaitClusters(s, applied.value.Changes); err != nil {
			return err
		}
		if err := awaitRollouts(s, applied.value.Changes); err != nil {
			return err
		}
		return awaitPlugins(s, applied.value.Changes)
	})
}

// confirmApply asks, if an apply would delete a definition or destroy a machine.
func (s *session) confirmApply(foreseen []models.Change) error {
	gone, destroys := 0, models.Destroyed(foreseen)
	for _, c := range foreseen {
		if c.Action == models.Deleted {
			gone++
			s.note("%s %s%s", c.Kind, c.Name, reach("leaves", c.Leaves))
		}
	}
	switch definitions := models.Count(gone, "definition"); {
	case len(destroys) > 0 && gone > 0:
		return s.confirm(destruction(destroys) + " It also deletes " + definitions + ". Go on?")
	case gone > 0:
		return s.confirm("Delete " + definitions + "? Nothing on nodes is undone.")
	}
	return s.confirmDestruction(destroys)
}

// fleetForm sends each file byte for byte and with its name, so that the server can say where a fault is.
func fleetForm(bundle fleetfile.Bundle) (body []byte, media string, err error) {
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	for field, files := range map[string][]fleetfile.File{"file": bundle.Files, "body": bundle.Bodies} {
		for _, file := range files {
			disposition := mime.FormatMediaType("form-data", map[string]string{"name": field, "filename": file.Name})
			part, err := form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {disposition}})
			if err == nil {
				_, err = part.Write(file.Content)
			}
			if err != nil {
				return nil, "", err
			}
		}
	}
	err = form.Close()
	return buffer.Bytes(), form.FormDataContentType(), err
}

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export", Short: "Print every definition as one fleet file",
		Long:    "The same definitions always give the same bytes. It is YAML, or with -o json one array of documents; apply reads both.",
		Example: "  drover export > fleet.yaml",
	}
	return clientCommand(cmd, spec.PermitRead, func(s *session, _ []string) error {
		text, err := s.send(get("/export"))
		if err != nil {
			return err
		}
		if s.format != asJSON {
			_, err = cmd.OutOrStdout().Write(text)
			return err
		}
		documents, err := spec.Parse("the export", text)
		if err != nil {
			return err
		}
		return s.print(append([]spec.Document{}, documents...), nil)
	})
}
