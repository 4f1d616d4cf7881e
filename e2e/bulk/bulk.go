// Package bulk makes inputs of any size, for the tests and the benchmark of the server's limits.
package bulk

import (
	"fmt"
	"strings"

	"drover/models/expr"
	"drover/models/spec"
	"drover/services/fleetfile"
	"drover/services/secrets"
	"drover/services/template"
)

// Input is a request to the API that grows in one way.
type Input struct {
	Name, Method, Path string
	// Body returns one of size n.
	Body func(n int) string
	// Most is a size just below the limit, and Over one beyond it.
	Most, Over int
	// Refusal is how the answer names the limit.
	Refusal string
	// Grows says that the work is meant to be in proportion to the size.
	Grows bool
}

const (
	apply = "/api/v1/apply"
	mib   = 1 << 20
	// yamlMarks is met before the limit on values, by YAML that is written in braces.
	yamlMarks = 300_000
)

// Inputs has one for each limit on definitions, and for each way of meeting it that costs much.
var Inputs = []Input{
	{"text", "POST", apply, func(n int) string { return textTemplate("text", n) }, spec.MaxDocument - 1000, spec.MaxDocument + mib/8, "larger than 5 MiB", true},
	{"escaped text", "PUT", "/api/v1/templates/escaped", func(n int) string {
		return `{"States": [` + file("/a", `"`+strings.Repeat(`\u003c`, n)+`"`) + `]}`
	}, spec.MaxDocument - 1000, spec.MaxDocument + 1000, "larger than 5 MiB", true},
	{"large documents", "POST", apply, func(n int) string {
		return Join(8, "\n---\n", func(i int) string { return textTemplate(fmt.Sprint("part", i), n/8) })
	}, spec.MaxFile - mib/8, spec.MaxFile + 1000, fmt.Sprint("limit of ", spec.MaxFile, " bytes"), true},
	{"documents", "POST", apply, func(n int) string {
		return Join(n, "\n---\n", func(i int) string { return stateTemplate(fmt.Sprint("d", i), "", file("/a", "a")) })
	}, fleetfile.MaxDocuments, fleetfile.MaxDocuments + 1, "more than 10000 documents", true},
	{"states", "POST", apply, func(n int) string {
		return stateTemplate("states", "", Join(n, ",", func(i int) string { return file(fmt.Sprint("/f", i), "a") }))
	}, yamlMarks/19 - 10, spec.MaxValues/5 + 1, tooMany, true},
	{"YAML keys", "POST", apply, func(n int) string {
		return withDefault("keys", "{"+Join(n, ",", func(i int) string { return fmt.Sprintf("k%x: 0", i) })+"}")
	}, yamlMarks/4 - 100, spec.MaxValues + 1, tooMany, true},
	{"YAML items", "POST", apply, func(n int) string { return withDefault("items", Zeros(n)) }, yamlMarks/3 - 100, 2_000_000, tooMany, true},
	{"values of a file", "POST", apply, func(n int) string {
		return Join(8, "\n---\n", func(i int) string { return withDefault(fmt.Sprint("many", i), Zeros(n/8)) })
	}, spec.MaxFileValues - 400, spec.MaxFileValues + 8, "more than 400000 values", false},
	{"JSON items", "PUT", "/api/v1/templates/items-in-json", func(n int) string {
		return `{"Parameters": {"p": {"Type": "Json", "Default": ` + Zeros(n) + `}}, "States": [` + file("/a", `"a"`) + `]}`
	}, spec.MaxValues - 100, 2_000_000, tooMany, true},
	{"aliases", "POST", apply, func(n int) string {
		return withDefault("aliases", "[&a "+Zeros(999)+strings.Repeat(", *a", n-1)+"]")
	}, spec.MaxValues/1000 - 1, 100_000, tooMany, true},
	{"doubling aliases", "POST", apply, func(n int) string {
		return withDefault("doubling", "[&a0 x, "+Join(n, ", ", func(i int) string { return fmt.Sprintf("&a%d [*a%d, *a%[2]d]", i+1, i) })+"]")
	}, 15, 60, tooMany, false},
	{"YAML nesting", "POST", apply, func(n int) string { return withDefault("nested", nested(n)) }, spec.MaxDepth - 4, 100_000, "nest more than 100", false},
	{"JSON nesting", "PUT", "/api/v1/templates/nested-json", func(n int) string {
		return `{"Parameters": {"p": {"Type": "Json", "Default": ` + nested(n) + `}}, "States": [` + file("/a", `"a"`) + `]}`
	}, spec.MaxDepth - 3, spec.MaxDepth, "nest more than 100", false},
	{"expansion", "POST", apply, func(n int) string {
		return configured("expansion", "p: {Default: "+strings.Repeat("x", 1<<16)+"}", file("/a", `"`+strings.Repeat("{{ p }}", n)+`"`))
	}, template.MaxExpansion>>16 - 2, 10_000, fmt.Sprintf("more than %d MiB", template.MaxExpansion/mib), true},
	{"loop", "POST", apply, func(n int) string {
		items := "p: {Type: Json, Default: [" + Join(n/2, ",", func(i int) string { return fmt.Sprint(i) }) + "]}"
		return configured("loop", items, `{ForEach: "{{ p }}", `+file("/f{{ item }}", "a")[1:]+`, {ForEach: "{{ p }}", `+file("/g{{ item }}", "a")[1:])
	}, template.MaxItems, template.MaxItems + 2, "more than 100000 items", true},
	{"rendering", "POST", apply, func(n int) string {
		return configured("rendering", "", `{Render: go, `+file("/a", fmt.Sprintf(`"{{ range %d }}{{ end }}"`, n))[1:])
	}, template.MaxRenderSteps - 100, 1 << 40, "steps to render", true},
	{"expression length", "PUT", "/api/v1/tags/long", func(n int) string {
		return `{"rule": "node.name == '` + strings.Repeat("x", n-15) + `'"}`
	}, expr.MaxLength, expr.MaxLength + 1, "16384", false},
	{"expression cost", "POST", apply, func(n int) string {
		return configured("cost", "", fmt.Sprintf(`{When: "lists.range(%d).all(a, lists.range(%[1]d).all(b, a + b >= 0))", `, n)+file("/a", "a")[1:])
	}, 100, 10_000, "limit of 100000 steps", false},
	{"secret", "PUT", "/api/v1/secrets/large", func(n int) string {
		return `{"value": "` + strings.Repeat("x", n) + `"}`
	}, secrets.MaxValue, secrets.MaxValue + 1, "at most 1048576 bytes", false},
	{"other body", "POST", "/api/v1/tags/try", func(n int) string {
		return Padded(`{"rule": "true"}`, n)
	}, 4 * mib, 4*mib + 1, "limit of 4194304 bytes", false},
}

var tooMany = fmt.Sprint("more than ", spec.MaxValues, " values")

// Join returns n pieces with a separator between them.
func Join(n int, separator string, piece func(i int) string) string {
	pieces := make([]string, n)
	for i := range pieces {
		pieces[i] = piece(i)
	}
	return strings.Join(pieces, separator)
}

// Zeros returns a list of n values in as few bytes as can be.
func Zeros(n int) string { return "[" + strings.Repeat("0,", n-1) + "0]" }

// Padded returns JSON with spaces after it, up to a size.
func Padded(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func file(path, contents string) string {
	return fmt.Sprintf(`{"ResourceType":"File","Properties":{"DestinationPath":%q,"Contents":%s}}`, path, contents)
}

func stateTemplate(name, parameters, states string) string {
	return fmt.Sprintf("{kind: StateTemplate, name: %s, spec: {Parameters: {%s}, States: [%s]}}", name, parameters, states)
}

func textTemplate(name string, size int) string {
	line := strings.Repeat("x", 998) + `\n`
	return stateTemplate(name, "", file("/a", `"`+strings.Repeat(line, size/len(line))+strings.Repeat("x", size%len(line))+`"`))
}

func withDefault(name, value string) string {
	return stateTemplate(name, "p: {Type: Json, Default: "+value+"}", file("/a", "a"))
}

// configured adds a configuration, whose save resolves the template.
func configured(name, parameters, state string) string {
	return stateTemplate(name, parameters, state) + fmt.Sprintf("\n---\n{kind: StateConfiguration, name: %s, spec: {template: %[1]s}}", name)
}
