package hanlon

import (
	"math/rand/v2"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
)

func sample() ActiveModel {
	return objectOf(models.ActiveModelDetail{
		ActiveModel: models.ActiveModel{Policy: "web", Number: 7, State: models.ModelWaiting},
		PolicySpec:  spec.Policy{Tags: []string{"eu", "web"}},
		Node: models.NodeDetail{Facts: spec.Values{
			"vendor": spec.StringValue("Dell Inc."),
			"site":   spec.ObjectValue(spec.Values{"rack": spec.IntValue(12)}),
			"nics":   spec.ListValue(spec.ObjectValue(spec.Values{"mac": spec.StringValue("")}), spec.ObjectValue(spec.Values{"mac": spec.StringValue("52:54:00:ab:cd:ef")})),
		}},
	})
}

func TestFilter(t *testing.T) {
	for text, want := range map[string]bool{
		"":                                      true,
		"label=web":                             true,
		"label=Web":                             false,
		" @Label = db | web ":                   true,
		"label=web+model.current_state=waiting": true,
		"label=web model.current_state=failed":  false,
		"label=web + model.counter=7":           true,
		"is_default=false":                      true,
		"tags=eu":                               true,
		"tags=eu&web":                           true,
		"tags=eu&db":                            false,
		"tags=us|web":                           true,
		"tags=regex:^(us|eu)$":                  true,
		"label=regex:^we+b$+bound=true":         true,
		"label=regex:^eb":                       false,
		"broker=regex:.*":                       false,
		"model.node.hw_id=525400ABCDEF":         true,

		"model.node.attributes_hash.vendor=Dell Inc.": true,
		"model.node.attributes_hash.site.rack=12":     true,
		"model.node.attributes_hash.absent.x=":        false,
	} {
		f, err := parseFilter(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got, err := f.passes(sample()); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestFilterNamesItsFault(t *testing.T) {
	for text, cause := range map[string]string{
		"web":                             "write name=value",
		"web+label=x":                     "write name=value",
		"model.current_stat=x":            `did you mean "@current_state"?`,
		"label.x=1":                       "@label has no fields",
		"label=a&b":                       "only with a list",
		"tags=a&b|c":                      "not both",
		"label=regex:(":                   "missing closing )",
		"a=" + strings.Repeat("x", 1<<12): "limit of 4096 bytes",
	} {
		if _, err := parseFilter(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v, want %q", text, err, cause)
		}
	}
}

// However terms are joined, the whole passes exactly when each does.
func TestFilterNeedsEveryTerm(t *testing.T) {
	terms := []struct {
		text  string
		holds bool
	}{{"label=web", true}, {"tags=eu&web", true}, {"label=regex:e+b", true}, {"model.node.attributes_hash.vendor=Dell Inc.", true}, {"tags=a|b", false}, {"label=", false}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var parts []string
		want := true
		for range 1 + random.IntN(4) {
			term := terms[random.IntN(len(terms))]
			parts, want = append(parts, term.text), want && term.holds
		}
		text := strings.Join(parts, []string{"+", " ", " + "}[random.IntN(3)])
		f, err := parseFilter(text)
		if got, _ := f.passes(sample()); err != nil || len(f) != len(parts) || got != want {
			t.Fatalf("%q has %d terms and gives %v, %v", text, len(f), got, err)
		}
	}
}
