package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"drover/models/spec"
	"drover/services/query"
	"drover/views/layout"
	"drover/views/settings"
)

func (s *Console) mountReference(r router) {
	r.still(settings.ReferencePath, spec.PermitRead, func(*visit) (layout.Page, error) {
		var all []settings.Collection
		for _, name := range collectionsOf(s.API) {
			all = append(all, collectionOf(s.API, name))
		}
		return layout.Page{Title: "API reference", Body: settings.Reference(s.Auth.URL()+s.API.Servers[0].URL, s.API.Info.Description, all)}, nil
	})
	r.still(settings.ReferencePath+"/:id", spec.PermitRead, func(v *visit) (layout.Page, error) {
		c := collectionOf(s.API, v.ref)
		if len(c.Routes) == 0 {
			return layout.Page{}, query.NotFound("part of the API", v.ref)
		}
		return layout.Page{Title: "API: " + c.Name, Body: settings.ReferenceOf(s.Auth.URL()+s.API.Servers[0].URL, c)}, nil
	})
}

func operationsOf(document *huma.OpenAPI) (all []*huma.Operation) {
	for _, address := range slices.Sorted(maps.Keys(document.Paths)) {
		item := document.Paths[address]
		all = append(all, item.Get, item.Post, item.Put, item.Patch, item.Delete)
	}
	return slices.DeleteFunc(all, func(op *huma.Operation) bool { return op == nil })
}

func collectionsOf(document *huma.OpenAPI) (names []string) {
	for _, op := range operationsOf(document) {
		names = append(names, op.Tags...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// plain drops the only Markdown that the document has.
func plain(text string) string { return strings.ReplaceAll(text, "`", "") }

// describer words schemas, and gathers the named ones that they lead to.
type describer struct{ named []string }

// collectionOf returns the routes with a tag, and every object that they take or return.
func collectionOf(document *huma.OpenAPI, name string) settings.Collection {
	c, d := settings.Collection{Name: name}, &describer{}
	for _, op := range operationsOf(document) {
		if slices.Contains(op.Tags, name) {
			c.Routes = append(c.Routes, d.route(op))
		}
	}
	// Describing one object may name more.
	for i := 0; i < len(d.named); i++ {
		schema, object := document.Components.Schemas.Map()[d.named[i]], settings.Object{Name: d.named[i]}
		for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
			object.Fields = append(object.Fields, d.entry(key, schema.Properties[key], "", slices.Contains(schema.Required, key)))
		}
		c.Objects = append(c.Objects, object)
	}
	return c
}

func (d *describer) route(op *huma.Operation) settings.Route {
	r := settings.Route{ID: op.OperationID, Method: op.Method, Path: op.Path, Summary: op.Summary, Needs: plain(op.Description)}
	for _, p := range op.Parameters {
		entry := d.entry(p.Name, p.Schema, p.Description, p.Required)
		entry.Place = p.In
		r.Parameters = append(r.Parameters, entry)
	}
	if op.RequestBody != nil {
		r.Bodies = append(r.Bodies, d.body("Takes", op.RequestBody.Description, op.RequestBody.Content))
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		label := "Answers " + status
		if status == "default" {
			label = "Otherwise"
		}
		r.Bodies = append(r.Bodies, d.body(label, op.Responses[status].Description, op.Responses[status].Content))
	}
	r.Sends = op.RequestBody != nil && op.Method != http.MethodGet
	return r
}

func (d *describer) body(label, about string, content map[string]*huma.MediaType) settings.Entry {
	media := slices.Sorted(maps.Keys(content))
	var schema *huma.Schema
	for _, name := range media {
		schema = cmp.Or(schema, content[name].Schema)
	}
	entry := settings.Entry{Name: label, About: about}
	if schema != nil {
		entry = d.entry(label, schema, about, false)
	}
	entry.Place = strings.Join(media, ", ")
	return entry
}

func (d *describer) entry(name string, schema *huma.Schema, about string, required bool) settings.Entry {
	notes := []string{plain(cmp.Or(about, schema.Description))}
	if schema.Minimum != nil && schema.Maximum != nil {
		notes = append(notes, fmt.Sprintf("From %v to %v", *schema.Minimum, *schema.Maximum))
	}
	if schema.Default != nil {
		notes = append(notes, fmt.Sprintf("%v by default", schema.Default))
	}
	return settings.Entry{Name: name, Required: required, Type: d.words(schema), About: strings.TrimPrefix(strings.Join(notes, ". "), ". ")}
}

func (d *describer) words(schema *huma.Schema) (words []settings.Word) {
	say := func(text string) { words = append(words, settings.Word{Text: text}) }
	values, mapping := schema.AdditionalProperties.(*huma.Schema)
	switch either := slices.Concat(schema.OneOf, schema.AnyOf); {
	case schema.Ref != "":
		name := path.Base(schema.Ref)
		if !slices.Contains(d.named, name) {
			d.named = append(d.named, name)
		}
		words = append(words, settings.Word{Text: name, Object: true})
	case len(either) > 0:
		for i, one := range either {
			if i > 0 {
				say("or")
			}
			words = append(words, d.words(one)...)
		}
	case len(schema.Enum) > 0:
		var choices []string
		for _, choice := range schema.Enum {
			choices = append(choices, fmt.Sprintf("%q", choice))
		}
		say(strings.Join(choices, " | "))
	case schema.Items != nil:
		say("list of")
		words = append(words, d.words(schema.Items)...)
	case mapping:
		say("mapping to")
		words = append(words, d.words(values)...)
	default:
		say(cmp.Or(map[string]string{"uuid": "uuid", "date-time": "time"}[schema.Format], schema.Type, "any value"))
	}
	if schema.Nullable {
		say("or null")
	}
	return words
}
