package configurations

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
)

// ParameterField returns the name of a parameter's field.
func ParameterField(name string) string { return "parameters." + name }

// ParameterText returns a value as a person would type it: a list of plain words one to a line.
func ParameterText(v spec.Value) string {
	var words []string
	for _, item := range v.Items() {
		if item.Kind() != spec.String || strings.ContainsAny(item.Text(), "[{") || strings.HasPrefix(item.Text(), "- ") {
			return v.Text()
		}
		words = append(words, item.Text())
	}
	if text := strings.Join(words, "\n"); len(words) > 1 && slices.Equal(spec.SplitList(text), words) {
		return text
	}
	return v.Text()
}

func parameterField(name string, p spec.Parameter) ui.Field {
	field := ui.Field{Name: ParameterField(name), Label: name, Mono: true, Placeholder: "Required"}
	if !p.Default.IsZero() {
		field.Placeholder = strings.ReplaceAll(ParameterText(p.Default), "\n", ", ")
	}
	hints := []string{ui.Sentence(p.Description)}
	switch p.Type {
	case spec.TypeList:
		hints = append(hints, "One to a line, or with commas.")
	case spec.TypeJSON:
		hints = append(hints, "JSON or YAML.")
	}
	if p.MinValue != nil {
		hints = append(hints, fmt.Sprintf("At least %s.", humanize.Ftoa(*p.MinValue)))
	}
	if p.MaxValue != nil {
		hints = append(hints, fmt.Sprintf("At most %s.", humanize.Ftoa(*p.MaxValue)))
	}
	if p.MinLength != nil {
		hints = append(hints, fmt.Sprintf("Its length is at least %d.", *p.MinLength))
	}
	if p.MaxLength != nil {
		hints = append(hints, fmt.Sprintf("Its length is at most %d.", *p.MaxLength))
	}
	if p.AllowedPattern != "" {
		hints = append(hints, "Must match "+p.AllowedPattern)
	}
	field.Hint = strings.TrimSpace(strings.Join(hints, " "))
	return field
}

// notOverridden is what a blank parameter of an override means.
const notOverridden = "Not overridden"

// parameterOptions returns the choices of a parameter whose field has a placeholder, or nil if it is typed.
func parameterOptions(p spec.Parameter, placeholder string) []ui.Option {
	allowed := p.AllowedValues
	if p.Type == spec.TypeBoolean && len(allowed) == 0 {
		allowed = []spec.Value{spec.BoolValue(true), spec.BoolValue(false)}
	}
	if len(allowed) == 0 || p.Type == spec.TypeList || p.Type == spec.TypeJSON {
		return nil
	}
	options := []ui.Option{{Label: "Choose…"}}
	if placeholder == notOverridden {
		options[0].Label = placeholder
	} else if !p.Default.IsZero() {
		options[0].Label = "Default (" + p.Default.Text() + ")"
	}
	for _, value := range allowed {
		options = append(options, ui.Option{Value: value.Text(), Label: value.Text()})
	}
	return options
}

func templateOptions(all []models.Template) []ui.Option {
	options := []ui.Option{{Label: "Choose…"}}
	for _, t := range all {
		options = append(options, ui.Option{Value: t.Name, Label: t.Name})
	}
	return options
}

func versionOptions(t *models.TemplateDetail) []ui.Option {
	options := []ui.Option{{Label: "Follow the newest"}}
	if t != nil {
		for _, v := range t.Versions {
			options = append(options, ui.Option{Value: strconv.Itoa(v.Version), Label: fmt.Sprintf("Stay on version %d", v.Version)})
		}
	}
	return options
}
