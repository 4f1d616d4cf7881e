package spec_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"drover/models/spec"
)

func TestYAMLLayout(t *testing.T) {
	const want = `FormatVersion: OOS-2019-06-01-State
Parameters:
  a:
    Default: 1.10
  b:
    Default: "true"
States:
  - ResourceType: File
    Properties:
      Contents: |
        name={{ node.name }}
          größe
      Mode: "0644"
      Owner: "{{ owner }}"
`
	var template spec.Template
	if _, err := spec.Decode("f", []byte(want), &template); err != nil {
		t.Fatal(err)
	}
	got, err := spec.YAML(template)
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

var awkward = []string{
	"a", "é", "😀", " ", "  ", "\t", "\n", "\n", "\n", "\r\n", "\r", "\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\uffff",
	"#", ": ", "- ", "? ", "---", "...", "<<", "~", "null", "true", "No", "0644", "1.10", "1e3", "1e999", "2027-01-01",
	"{{", "}}", "[", ",", "|", ">", "&", "*", "!", "%", "'", `"`, `\`, strings.Repeat("long ", 40),
}

func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(5) {
		text.WriteString(awkward[random.IntN(len(awkward))])
	}
	return text.String()
}

func randomValue(random *rand.Rand, depth int) spec.Value {
	switch random.IntN(6 + 3*min(depth, 1)) {
	case 0:
		return []spec.Value{{}, spec.BoolValue(true), spec.BoolValue(false)}[random.IntN(3)]
	case 1:
		number, _ := spec.NumberValue([]string{"1.10", "-0", "1e999", "1E+2", "123456789012345678901234567890"}[random.IntN(5)])
		return number
	case 6:
		items := make([]spec.Value, random.IntN(4))
		for i := range items {
			items[i] = randomValue(random, depth-1)
		}
		return spec.ListValue(items...)
	case 7, 8:
		fields := spec.Values{}
		for range random.IntN(4) {
			fields[randomText(random)] = randomValue(random, depth-1)
		}
		return spec.ObjectValue(fields)
	}
	return spec.StringValue(randomText(random))
}

func TestAnyValueSurvivesWritingAndReading(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10_000 {
		want := randomValue(random, 3)
		if want.IsZero() {
			continue
		}
		for _, marshal := range []func(any) ([]byte, error){spec.YAML, json.Marshal} {
			data, err := marshal(want)
			if err != nil {
				t.Fatalf("%s: %v", want.Text(), err)
			}
			var got spec.Value
			if _, err := spec.Decode("f", data, &got); err != nil || !got.Equal(want) {
				t.Fatalf("%q\nwas written as %q\nand read as %q, %v", want.Text(), data, got.Text(), err)
			}
		}
	}
}
