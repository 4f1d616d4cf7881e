package api

import (
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"drover/models/spec"
	"drover/services/query"
)

func param(name, help string, schema huma.Schema) *huma.Param {
	return &huma.Param{Name: name, In: "query", Description: help, Schema: &schema}
}

var (
	oneText   = huma.Schema{Type: huma.TypeString}
	manyTexts = huma.Schema{Type: huma.TypeArray, Items: &oneText}

	limitParam = param("limit", "The most items to return",
		huma.Schema{Type: huma.TypeInteger, Minimum: new(1.0), Maximum: new(float64(query.MaxLimit)), Default: query.DefaultLimit})
	dryRunParam    = param("dry_run", "Do all the work and answer as usual, but keep nothing", huma.Schema{Type: huma.TypeBoolean})
	ifVersionParam = param("if_version", "Refuse with 409 unless this is still its version or revision",
		huma.Schema{Type: huma.TypeInteger, Minimum: new(0.0)})
)

func listParams(schema query.Schema) []*huma.Param {
	sortHelp := "Keys with commas between them, each with - before it to descend: " + strings.Join(schema.SortKeys(), ", ")
	return append(filterParams(schema), limitParam,
		param("marker", "The `next` of the page before", oneText), param("sort", sortHelp, manyTexts))
}

func filterParams(schema query.Schema) (params []*huma.Param) {
	for _, field := range schema.Fields {
		if field.IsFilter() {
			params = append(params, param(field.Name, field.Help, manyTexts))
		}
	}
	return params
}

func (c *call) dryRun() (bool, error) { return c.flag(dryRunParam) }

// flag takes a bare key, as in ?dry_run, for true.
func (c *call) flag(p *huma.Param) (bool, error) {
	value := c.params.Get(p.Name)
	if strings.TrimSpace(value) == "" {
		return c.params.Has(p.Name), nil
	}
	set, err := spec.ParseBool(value)
	if err != nil {
		return false, spec.Invalid(p.Name, "%s", err)
	}
	return set, nil
}

// ifVersion returns nil if the caller set no condition.
func (c *call) ifVersion() (*int, error) {
	if !c.params.Has(ifVersionParam.Name) {
		return nil, nil
	}
	value := c.params.Get(ifVersionParam.Name)
	version, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil || version < 0 {
		return nil, spec.Invalid(ifVersionParam.Name, "%s is not a whole number from 0 up", spec.Quote(value))
	}
	return &version, nil
}
