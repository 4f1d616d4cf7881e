package cli

import (
	"bytes"
	"fmt"
	"io/fs"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models/spec"
)

func newApplyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "apply -f FILE|DIR|-", Short: "Save the definitions in fleet files",
		Long: "It saves every document or none, deletes nothing, and changes nothing when run again. It does not wait for nodes.\n" +
			"A folder stands for the .yaml, .yml and .json files in it and below it, leaving out names that start with a dot.",
		Example: "  drover apply -f fleet/ --dry-run\n  drover apply -f templates.yaml -f configurations.yaml",
	}
	paths := cmd.Flags().StringArrayP("file", "f", nil, "the `path` of a file or folder, or - for standard input; repeat for more")
	_ = cmd.MarkFlagRequired("file") // it fails only for a flag that is not declared
	p := declarePreview(cmd)
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, _ []string) error {
		var files []string
		for _, path := range *paths {
			found, err := fleetFiles(path)
			if err != nil {
				return err
			}
			files = append(files, found...)
		}
		slices.Sort(files)
		body, media, err := fleetForm(cmd, slices.Compact(files))
		if err != nil {
			return err
		}
		return present(s, request{method: http.MethodPost, path: "/apply", query: p.query(), body: body, media: media},
			func(out *screen, applied api.Applied) { p.draw(out, applied.Changes) })
	})
}

// fleetFiles returns the files that a path stands for.
func fleetFiles(path string) (files []string, err error) {
	if path == "-" {
		return []string{path}, nil
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	// The separator makes the walk enter path even if it is a link.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			files = append(files, path)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no .yaml, .yml or .json files", path)
	}
	return files, err
}

// fleetForm sends each file byte for byte and with its name, so that the server can say where a fault is.
func fleetForm(cmd *cobra.Command, paths []string) (body []byte, media string, err error) {
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	for _, path := range paths {
		name, text, err := readFile(cmd, path)
		if err != nil {
			return nil, "", err
		}
		disposition := mime.FormatMediaType("form-data", map[string]string{"name": "file", "filename": name})
		part, err := form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {disposition}})
		if err == nil {
			_, err = part.Write(text)
		}
		if err != nil {
			return nil, "", err
		}
		if buffer.Len() > spec.MaxFile {
			return nil, "", fmt.Errorf("the files are together larger than %d MiB; apply them in parts", spec.MaxFile>>20)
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
