package console

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"drover/models/schedule"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/configurations"
)

// maxOverrideFields is how many fields the rows of overrides may have together. Beyond
// it they are one field of YAML, which keeps a form quick and under net/url's 10,000 fields.
const maxOverrideFields = 1000

// configurationFields returns a spec as its form shows it. Its template has so many parameters.
func configurationFields(c spec.Configuration, parameters int) (url.Values, error) {
	template, version, _ := strings.Cut(c.Template, "@")
	fields := url.Values{
		"description": {c.Description}, "template": {template}, "version": {version}, "mode": {string(c.Mode)},
		"schedule.rate": {c.Schedule.Rate}, "schedule.cron": {c.Schedule.Cron}, "trust_claims": {strconv.FormatBool(c.TrustClaims)},
		"targets.all": {strconv.FormatBool(c.Targets.All)}, "targets.tags": {listText(c.Targets.Tags)},
		"targets.cluster": {c.Targets.Cluster}, "targets.nodes": {listText(c.Targets.Nodes)}, "targets.exclude": {listText(c.Targets.Exclude)},
	}
	// A blank rate means the default, and leaves the way free for a cron line.
	if c.Schedule.Rate == schedule.DefaultRate {
		fields.Del("schedule.rate")
	}
	if !c.StartAt.IsZero() {
		fields.Set("start_at", time.Time(c.StartAt).Format(time.RFC3339))
	}
	maps.Copy(fields, parameterTexts(c.Parameters))
	maps.Copy(fields, ui.RolloutFields(c.Rollout))
	for i, w := range c.Windows {
		configurations.WindowRows.Add(fields, strconv.Itoa(i), url.Values{"cron": {w.Cron}, "duration": {w.Duration.String()}})
	}
	if len(c.Overrides)*(parameters+3) > maxOverrideFields {
		text, err := spec.YAML(c.Overrides)
		fields.Set("overrides", string(text))
		return fields, err
	}
	for i, o := range c.Overrides {
		row := parameterTexts(o.Parameters)
		row.Set("for", "tags")
		if len(o.Nodes) > 0 {
			row.Set("for", "nodes")
		}
		row.Set("whom", listText(slices.Concat(o.Tags, o.Nodes)))
		if o.Cluster != "" {
			row.Set("for", "cluster")
			row.Set("whom", o.Cluster)
		}
		configurations.OverrideRows.Add(fields, strconv.Itoa(i), row)
	}
	return fields, nil
}

func listText(items []string) string { return strings.Join(items, ", ") }

func parameterTexts(values spec.Values) url.Values {
	fields := url.Values{}
	for name, value := range values {
		fields.Set(configurations.ParameterField(name), configurations.ParameterText(value))
	}
	return fields
}

// readConfiguration decodes the form that was opened on stored. A field cannot
// spell every value, such as one with spaces around it, so one that was left alone keeps its own.
func readConfiguration(typed url.Values, stored spec.Configuration) (c spec.Configuration, err error) {
	typed, c.Rollout = paced(typed)
	var errs spec.Errors
	errs.Nest("", spec.DecodeForm(typed, &c))
	c.Template = pinned(c.Template, typed.Get("version"))
	c.Parameters = exactParameters(typed, c.Parameters, stored.Parameters)
	if untouched(typed, "targets.nodes", listText(stored.Targets.Nodes)) {
		c.Targets.Nodes = stored.Targets.Nodes
	}
	for i, row := range configurations.OverrideRows.Filled(typed) {
		o, err := readOverride(row, stored.Overrides)
		errs.Nest(configurations.OverrideRows.Path(i), err)
		c.Overrides = append(c.Overrides, o)
	}
	c.Windows, err = configurations.Windows(typed)
	errs.Nest("", err)
	return c, errs.Capped().Err()
}

// readOverride decodes a row. The key of one that was there when the form was opened is its index among the stored.
func readOverride(row configurations.Row, stored []spec.Override) (o spec.Override, err error) {
	var before spec.Override
	if i, err := strconv.Atoi(row.Key); err == nil && i >= 0 && i < len(stored) {
		before = stored[i]
	}
	kind, whom := cmp.Or(row.Values.Get("for"), "tags"), row.Values.Get("whom")
	if len(spec.SplitList(whom)) == 0 {
		return o, spec.Invalid("", "say which %s it is for", kind)
	}
	row.Values.Set(kind, whom)
	err = spec.DecodeForm(row.Values, &o)
	o.Parameters = exactParameters(row.Values, o.Parameters, before.Parameters)
	if untouched(row.Values, "nodes", listText(before.Nodes)) {
		o.Nodes = before.Nodes
	}
	return o, err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func untouched(typed url.Values, field, shown string) bool {
	return typed.Has(field) && lineEnds.Replace(typed.Get(field)) == lineEnds.Replace(shown)
}

// exactParameters puts back what decoding trimmed from text of several lines, and the stored values that were left alone.
func exactParameters(typed url.Values, decoded, stored spec.Values) spec.Values {
	values := spec.Values{}
	for name, value := range decoded {
		if strings.Contains(value.Text(), "\n") {
			value = spec.StringValue(lineEnds.Replace(typed.Get(configurations.ParameterField(name))))
		}
		values[name] = value
	}
	for name, value := range stored {
		if untouched(typed, configurations.ParameterField(name), configurations.ParameterText(value)) {
			values[name] = value
		}
	}
	return values
}
