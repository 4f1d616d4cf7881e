package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/models/spec"
	"drover/services/fleetfile"
)

// readBundle reads the fleet files that paths stand for, and the files that they refer to.
func readBundle(cmd *cobra.Command, paths []string) (bundle fleetfile.Bundle, err error) {
	files, bodies, faults := map[string][]byte{}, map[string][]byte{}, map[string]error{}
	size := 0
	for _, path := range paths {
		found, top, err := fleetFiles(path)
		if err != nil {
			return bundle, err
		}
		for _, file := range found {
			name, text, err := readFile(cmd, file)
			if err != nil {
				return bundle, err
			}
			files[name], size = text, size+len(text)
			// Whoever reads the files in earnest says what is wrong with their syntax.
			documents, _ := spec.Parse(name, text)
			var errs spec.Errors
			for _, document := range documents {
				_, err := document.Include(func(reference string) (body []byte, err error) {
					key := fleetfile.BodyName(name, reference)
					if body = bodies[key]; body == nil {
						if body, err = readBeside(top, file, reference); err == nil {
							bodies[key], size = body, size+len(body)
						}
					}
					return body, err
				})
				errs.Nest("", err)
			}
			if faults[name] = errs.Err(); size > spec.MaxFile {
				return bundle, fmt.Errorf("the files are together larger than %d MiB; apply them in parts", spec.MaxFile>>20)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// A body may end in .yaml too.
		if _, isBody := bodies[filepath.Clean(name)]; !isBody {
			bundle.Files, err = append(bundle.Files, fleetfile.File{Name: name, Content: files[name]}), errors.Join(err, faults[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		bundle.Bodies = append(bundle.Bodies, fleetfile.File{Name: name, Content: bodies[name]})
	}
	return bundle, err
}

// fleetFiles returns the files that a path stands for, and the folder that they may refer within.
func fleetFiles(path string) (files []string, top string, err error) {
	if path == "-" {
		return []string{path}, ".", nil
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{filepath.Clean(path)}, filepath.Dir(path), err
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
		case strings.HasSuffix(entry.Name(), schemaSuffix):
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			files = append(files, path)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no .yaml, .yml or .json files", path)
	}
	return files, path, err
}

// readBeside reads what a file refers to. Neither ".." nor a link leads out of top, so that a
// proposed change to a repository cannot send a build machine's own files to a node.
func readBeside(top, file, reference string) ([]byte, error) {
	within, err := filepath.Rel(top, fleetfile.BodyName(file, reference))
	if err != nil || !filepath.IsLocal(within) || filepath.IsAbs(reference) {
		return nil, fmt.Errorf("the path must be relative, and stay within %s", top)
	}
	f, err := os.OpenInRoot(top, within)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failed.Err
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	// One byte too many is enough for the document's own limit to refuse it.
	return io.ReadAll(io.LimitReader(f, spec.MaxDocument+1))
}

// includeBeside fills in the files that a lone document refers to, and reports whether there were any.
func includeBeside(document spec.Document, file string) (bool, error) {
	return document.Include(func(reference string) ([]byte, error) { return readBeside(filepath.Dir(file), file, reference) })
}
