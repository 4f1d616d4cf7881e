package spec_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"drover/models/spec"
)

func TestMACsAsToolsPrintThem(t *testing.T) {
	for _, text := range []string{"52:54:00:0A:34:56", "52-54-00-0a-34-56", "5254.000a.3456", "5254000A3456\r", "52:54:0:a:34:56", `"52:54:00:0a:34:56"`, "01-52-54-00-0a-34-56"} {
		if got := spec.CleanMAC(text); got != "52:54:00:0a:34:56" {
			t.Errorf("%q is read as %q", text, got)
		}
	}
	for _, text := range []string{"", "52:54:00:0a:34", "00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff", "52:54:00:0a:34:5g"} {
		if got := spec.CleanMAC(text); got != "" {
			t.Errorf("%q is read as %q", text, got)
		}
	}
}

func TestUnquoteTakesOnlyAWholePair(t *testing.T) {
	for text, want := range map[string]string{` "a b" `: "a b", "'a'": "a", "“a”": "a", `"a" or "b"`: `"a" or "b"`, `"a'`: `"a'`, `"`: `"`, "it's": "it's"} {
		if got := spec.Unquote(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestWhatIsAmbiguousIsRefused(t *testing.T) {
	type settings struct {
		Count int           `json:"count"`
		Life  spec.Duration `json:"life"`
	}
	for text, want := range map[string]string{
		`{"count": 10.0, "life": "1H30M"}`: "{10 90 minutes}",
		"count: 1.000":                     `f:1: count: "1.000" is not a whole number`,
		"life: 6M":                         `f:1: life: "6M" could be months or minutes`,
		"// note\n[\n{\n\"count\": 1}]":    "has // comments",
	} {
		var got settings
		_, err := spec.Decode("f", []byte(text), &got)
		if said := fmt.Sprint(got, err); !strings.Contains(said, want) {
			t.Errorf("%q gives %s, want %s", text, said, want)
		}
	}
}

func TestAQuotedHeadingShiftsNoColumnOfWipes(t *testing.T) {
	wipes, _, err := spec.ParseWipes("", []byte("\"Rack, row\",serial,disk,keep\n4,SN1,A,B\n"))
	if want := []spec.Wipe{{Node: "SN1", Disks: []string{"A"}}}; err != nil || !reflect.DeepEqual(wipes, want) {
		t.Errorf("got %v, %v", wipes, err)
	}
}
