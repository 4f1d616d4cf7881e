package fleetfile

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
)

// MaxDocuments is how many documents one apply takes.
const MaxDocuments = 10_000

// File is a fleet file, and its name for messages.
type File struct {
	Name    string
	Content []byte
}

// Bundle is everything that one apply is given.
type Bundle struct {
	Files []File
	// Bodies are the files that documents refer to, each under its BodyName.
	Bodies []File
	// Source names where the files are kept, and makes it the owner of what they define.
	Source string
	// Prune deletes what Source owns and no longer defines. TakeOver takes definitions from other sources.
	Prune, TakeOver bool
}

// BodyName is the name of the file that a fleet file refers to by a path.
func BodyName(file, reference string) string {
	return path.Join(path.Dir(file), strings.ReplaceAll(reference, `\`, "/"))
}

type document struct {
	Kind string        `json:"kind"`
	Name string        `json:"name"`
	Spec spec.Document `json:"spec"`

	whole spec.Document
	file  string
}

func (d document) key() [2]string { return [2]string{d.Kind, strings.ToLower(d.Name)} }

// read splits the files into documents, in order of name, and checks everything but their specs.
func (b *Bundle) read() (documents []document, err error) {
	var errs spec.Errors
	if b.Source = strings.TrimSpace(b.Source); b.Source != "" {
		b.Source, err = spec.CleanName(strings.ToLower(b.Source))
		errs.Nest("source", err)
	} else if b.Prune || b.TakeOver {
		errs.Add("source", "pruning and taking over need the name of a source, so that only its own definitions can be deleted")
	}
	bodies, left := map[string][]byte{}, spec.MaxFile
	for _, body := range b.Bodies {
		bodies[body.Name] = body.Content
	}
	seen, values := map[[2]string]spec.Document{}, 0
	for _, file := range b.Files {
		parsed, err := spec.Parse(file.Name, file.Content)
		errs.Nest("", err)
		for _, whole := range unlisted(parsed) {
			_, err := whole.Include(func(reference string) ([]byte, error) {
				body, sent := bodies[BodyName(file.Name, reference)]
				if left -= len(body); left < 0 {
					return nil, fmt.Errorf("the files that are referred to add up to more than %d MiB", spec.MaxFile>>20)
				} else if !sent {
					return nil, errors.New("it was not sent along, as `drover apply` would")
				}
				return body, nil
			})
			errs.Nest("", err)
			if values += whole.Count(); values > spec.MaxFileValues {
				return nil, spec.Invalid("", "the files together have more than %d values; apply them in parts", spec.MaxFileValues)
			} else if len(documents) == MaxDocuments {
				return nil, spec.Invalid("", "there are more than %d documents; apply them in parts", MaxDocuments)
			}
			d, err := readDocument(whole)
			if first, doubled := seen[d.key()]; doubled && err == nil {
				err = spec.Invalid("name", "%s %s is also defined at %s", d.Kind, d.Name, place(first))
			}
			seen[d.key()], d.whole, d.file = whole, whole, cmp.Or(file.Name, "a fleet file")
			errs.Nest("", whole.Locate(err))
			documents = append(documents, d)
		}
	}
	switch {
	case len(errs) > 0:
		return nil, errs.Capped()
	case len(documents) == 0:
		return nil, spec.Invalid("", "there are no documents to apply")
	}
	slices.SortStableFunc(documents, func(a, b document) int { return cmp.Compare(a.Name, b.Name) })
	return documents, nil
}

// Has reports whether the bundle can be read, and has a document of a kind.
func (b Bundle) Has(kind string) bool {
	documents, _ := b.read() // the apply names the faults
	return slices.ContainsFunc(documents, func(d document) bool { return d.Kind == kind })
}

// unlisted puts the items of a list in its place, since that is how JSON holds several documents.
func unlisted(parsed []spec.Document) (documents []spec.Document) {
	for _, whole := range parsed {
		var items []spec.Document
		if whole.Decode(&items) != nil {
			items = []spec.Document{whole}
		}
		documents = append(documents, items...)
	}
	return documents
}

func readDocument(whole spec.Document) (d document, err error) {
	if err := whole.Decode(&d); err != nil {
		return d, err
	}
	var names []string
	for _, kind := range offlineKinds() {
		names = append(names, kind.name)
	}
	var errs spec.Errors
	d.Kind, err = spec.Choose(d.Kind, names)
	errs.Nest("kind", err)
	cleanName := spec.CleanName
	if d.Kind == models.KindProfile || d.Kind == models.KindCluster {
		cleanName = spec.CleanWideName
	}
	d.Name, err = cleanName(d.Name)
	errs.Nest("name", err)
	if d.Spec.IsZero() {
		errs.Add("spec", "a spec is required")
	}
	return d, errs.Err()
}

// place says where a document's name is, as "file:line".
func place(d spec.Document) string {
	var at spec.Errors
	at.Nest("", d.Locate(spec.Invalid("name", "")))
	return fmt.Sprintf("%s:%d", at[0].File, at[0].Line)
}
