package nodes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"drover/models"
	"drover/models/spec"
)

// readable writes a value for a person: sizes with their unit, and no JSON punctuation.
func readable(name string, v spec.Value) string {
	var parts []string
	switch v.Kind() {
	case spec.List:
		for _, item := range v.Items() {
			parts = append(parts, readable(name, item))
		}
		return strings.Join(parts, ", ")
	case spec.Object:
		for _, field := range v.Fields().Names() {
			if text := readable(field, v.Fields()[field]); text != "" {
				parts = append(parts, field+": "+text)
			}
		}
		return strings.Join(parts, " · ")
	}
	if size, err := strconv.ParseUint(v.Text(), 10, 64); err == nil && strings.HasSuffix(name, "_bytes") {
		return humanize.IBytes(size)
	}
	return v.Text()
}

// holdsRecords reports whether v is a list, such as a node's disks, that is too long for one line.
func holdsRecords(v spec.Value) bool {
	return slices.ContainsFunc(v.Items(), func(item spec.Value) bool { return item.Kind() == spec.Object })
}

func origin(tag models.NodeTag) string {
	switch tag.Source {
	case models.TagByPerson:
		return "Added by " + tag.GivenBy
	case models.TagByToken:
		return "From join token " + tag.GivenBy
	case models.TagByAgent:
		return "Claimed by its agent"
	case models.TagByRule:
		return "From the rule " + tag.GivenBy
	default:
		return string(tag.Source)
	}
}
