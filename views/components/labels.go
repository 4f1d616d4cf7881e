package components

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"drover/models/spec"
)

// LabelPairs returns labels as KEY=VALUE, in order. One without a value is its key alone.
func LabelPairs(labels spec.Labels) (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if labels[key] == "" {
			pairs = append(pairs, key)
		} else {
			pairs = append(pairs, key+"="+labels[key])
		}
	}
	return pairs
}

// LabelsText returns labels as their field shows them: as pairs, or as JSON if pairs would be read as something else.
func LabelsText(labels spec.Labels) string {
	text := strings.Join(LabelPairs(labels), ", ")
	if read, err := ReadLabels(text); err == nil && maps.Equal(read, labels) {
		return text
	}
	var exact strings.Builder
	encoder := json.NewEncoder(&exact)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(labels) // a map of strings always encodes
	return strings.TrimSpace(exact.String())
}

// ReadLabels reads a field of labels: a list of KEY=VALUE or KEY: VALUE, or a mapping in braces.
func ReadLabels(text string) (spec.Labels, error) {
	labels := spec.Labels{}
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		_, err := spec.Decode("", []byte(text), &labels)
		return labels, err
	}
	for _, pair := range spec.SplitList(text) {
		if !strings.Contains(pair, "=") {
			pair = strings.Replace(pair, ":", "=", 1)
		}
		for key, value := range spec.ParseLabels([]string{pair}) {
			if _, doubled := labels[key]; doubled {
				return nil, spec.Invalid("", "the label %s is given twice", spec.Quote(key))
			} else if key == "" || strings.Contains(value, "=") {
				return nil, spec.Invalid("", "%s is not one label: write KEY=VALUE, with commas between labels", spec.Quote(pair))
			}
			labels[key] = value
		}
	}
	return labels, nil
}
