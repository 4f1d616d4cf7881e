package hanlon

import (
	"errors"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
)

// A filter holds when each of its terms does, however often it is given.
func FuzzFilter(f *testing.F) {
	for _, text := range []string{"label=a|b+uuid=regex:^0+", "@model.current_state = x", "node.attributes_hash.a.b=1&2", "label"} {
		f.Add(text)
	}
	object := objectOf(models.ActiveModelDetail{})
	f.Fuzz(func(t *testing.T, text string) {
		terms, err := parseFilter(text)
		if err != nil {
			if faults, _ := errors.AsType[spec.Errors](err); len(faults) != 1 || faults[0].Path != filterParam {
				t.Fatalf("%v does not name the parameter", err)
			}
			return
		}
		if text = strings.TrimSpace(text); text == "" || len(text) >= maxFilter/2 || !nextTerm.MatchString("+"+text) || strings.HasPrefix(text, "+") {
			return
		}
		twice, err := parseFilter(text + "+" + text)
		if err != nil || len(twice) != 2*len(terms) {
			t.Fatalf("%d terms, given twice, are %d, %v", len(terms), len(twice), err)
		}
		once, err := terms.passes(object)
		if again, _ := twice.passes(object); err != nil || once != again {
			t.Fatalf("it is %v, but twice %v, %v", once, again, err)
		}
	})
}
