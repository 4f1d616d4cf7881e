package events

import (
	"github.com/aymanbagabas/go-udiff"

	"drover/models"
	"drover/models/spec"
)

// Diff returns the before and after of an edit as a unified diff of their YAML.
// A nil side is a definition that does not exist.
func Diff[T any](name string, before, after *T) (string, error) {
	var texts [2][]byte
	for i, side := range []*T{before, after} {
		if side == nil {
			continue
		}
		var err error
		if texts[i], err = spec.YAML(side); err != nil {
			return "", err
		}
	}
	return models.Text(udiff.Unified("a/"+name, "b/"+name, string(texts[0]), string(texts[1])), MaxDiff), nil
}
