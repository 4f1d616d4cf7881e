package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"drover/handlers/problem"
	"drover/models/protocol"
	"drover/models/spec"
)

const schemaPrefix = "#/components/schemas/"

func newDocument() *huma.OpenAPI {
	schemas := huma.NewMapRegistry(schemaPrefix, schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[spec.Value](), reflect.TypeFor[any]())
	schemas.RegisterTypeAlias(reflect.TypeFor[spec.Time](), reflect.TypeFor[time.Time]())
	return &huma.OpenAPI{
		Info: &huma.Info{
			Title: "Drover", Version: protocol.Release,
			Description: "Bodies are JSON or YAML, and their keys match in any letter case. Errors follow RFC 9457.",
		},
		Servers: []*huma.Server{{URL: Prefix}},
		Components: &huma.Components{
			Schemas:         schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
}

// isSpec reports whether t is something that people write.
func isSpec(t reflect.Type) bool {
	return t.PkgPath() == reflect.TypeFor[spec.Template]().PkgPath() && t != reflect.TypeFor[spec.FieldError]()
}

// schemaName keeps a record apart from its spec: Template and TemplateSpec.
func schemaName(t reflect.Type, hint string) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if isSpec(t) {
		return t.Name() + "Spec"
	}
	return huma.DefaultSchemaNamer(t, hint)
}

func (s *server) schema(t reflect.Type) *huma.Schema {
	return s.huma.OpenAPI().Components.Schemas.Schema(t, true, "")
}

// document adds a route that answers with an out to the OpenAPI document.
func (s *server) document(r route, out reflect.Type) *huma.Operation {
	success := &huma.Response{Description: http.StatusText(r.status)}
	switch out {
	case reflect.TypeFor[noContent]():
	case reflect.TypeFor[csvFile]():
		success.Content = map[string]*huma.MediaType{mediaCSV: {}}
	case reflect.TypeFor[imageFile]():
		success.Content = map[string]*huma.MediaType{mediaBytes: {}}
	case reflect.TypeFor[metricsText]():
		success.Content = map[string]*huma.MediaType{mediaMetrics: {}}
	case reflect.TypeFor[yamlFile]():
		success.Content = map[string]*huma.MediaType{mediaYAML: {}}
	default:
		success.Content = map[string]*huma.MediaType{mediaJSON: {Schema: s.schema(out)}}
	}
	op := &huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary, RequestBody: r.body,
		Description: fmt.Sprintf("Needs the `%s` permission.", r.needs),
		Tags:        strings.Split(r.path, "/")[1:2],
		Security:    []map[string][]string{{"token": {string(r.needs)}}},
		Responses: map[string]*huma.Response{
			strconv.Itoa(r.status): success,
			"default": {Description: "A refusal or a failure", Content: map[string]*huma.MediaType{
				problem.ContentType: {Schema: s.schema(reflect.TypeFor[problem.Problem]())},
			}},
		},
	}
	if r.orEmpty {
		op.Responses[strconv.Itoa(http.StatusNoContent)] = &huma.Response{Description: "It was done at once"}
	}
	if r.orNeeds != "" {
		op.Description = fmt.Sprintf("Needs the `%s` or the `%s` permission.", r.needs, r.orNeeds)
		op.Security = append(op.Security, map[string][]string{"token": {string(r.orNeeds)}})
	}
	if strings.Contains(r.path, "{ref}") {
		op.Parameters = append(op.Parameters, &huma.Param{Name: "ref", In: "path", Required: true, Schema: &oneText, Description: "A name, an id or a short id"})
	}
	op.Parameters = append(append(op.Parameters, r.params...),
		&huma.Param{Name: DomainHeader, In: "header", Schema: &oneText, Description: "The domain to act in, if not the token's own"})
	s.huma.OpenAPI().AddOperation(op)
	return op
}

func serveDocument(document *huma.OpenAPI) echo.HandlerFunc {
	refine(document.Components.Schemas)
	text := sync.OnceValues(func() ([]byte, error) { return json.Marshal(document) })
	return func(c echo.Context) error {
		text, err := text()
		if err != nil {
			return err
		}
		return c.JSONBlob(http.StatusOK, text)
	}
}

// refine adds what huma cannot see in the types, which know nothing of it.
func refine(schemas huma.Registry) {
	for name, schema := range schemas.Map() {
		t := schemas.TypeFromRef(schemaPrefix + name)
		if !isSpec(t) {
			// A later release may add fields to an answer.
			schema.AdditionalProperties = nil
		}
		for _, field := range reflect.VisibleFields(t) {
			key, _, omitted := strings.Cut(field.Tag.Get("json"), ",omit")
			switch property := schema.Properties[key]; {
			case property == nil:
			case property.Ref != "" && field.Type.Kind() == reflect.Pointer && !omitted:
				schema.Properties[key] = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
			default:
				refineProperty(property, field.Type)
			}
		}
	}
}

func refineProperty(property *huma.Schema, t reflect.Type) {
	optional := t.Kind() == reflect.Pointer
	if optional {
		t = t.Elem()
	}
	switch value := reflect.Zero(t).Interface().(type) {
	case uuid.UUID:
		property.Format, property.Nullable = "uuid", optional
	case spec.Duration:
		property.Description = "A length of time, such as 90s or 30 days"
	case spec.Bytes:
		*property = huma.Schema{Type: huma.TypeString, Description: "A size, such as 256MiB or 1.5GB"}
	case spec.Share:
		*property = huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeInteger}, {Type: huma.TypeString}}, Description: "A number, or a percentage such as 25%"}
	case spec.Rollout:
		*property = huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString, Enum: []any{"none"}}, {Ref: property.Ref}}}
	case interface{ Choices() []string }:
		if property.Enum == nil {
			for _, choice := range value.Choices() {
				property.Enum = append(property.Enum, choice)
			}
		}
	default:
		if property.Type == huma.TypeArray {
			property.Nullable = false
			refineProperty(property.Items, t.Elem())
		}
	}
}
