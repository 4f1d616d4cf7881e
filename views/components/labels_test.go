package components

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"drover/models/spec"
)

func TestLabelsAreReadAsPeopleTypeThem(t *testing.T) {
	want := spec.Labels{"zone": "eu west", "gpu": ""}
	for _, text := range []string{"gpu, zone=eu west", " zone = eu west ;gpu=,", "zone: eu west\r\n\r\ngpu\r\n", ` {zone: eu west, gpu: ""}`} {
		if got, err := ReadLabels(text); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for text, fault := range map[string]string{"zone=eu tier=web": "with commas between", "=eu": "KEY=VALUE", "a=1, a=2": "given twice", "{a: [1]}": "a"} {
		if _, err := ReadLabels(text); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestAnyLabelsSurviveTheirField(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(6, 6)), []rune(`ab1 ,;=:{}"'\#<é`)
	word := func() string {
		var b strings.Builder
		for range random.IntN(4) {
			b.WriteRune(letters[random.IntN(len(letters))])
		}
		return strings.TrimSpace(b.String())
	}
	for range 2000 {
		labels := spec.Labels{}
		for range random.IntN(3) {
			labels[word()] = word()
		}
		delete(labels, "")
		text := LabelsText(labels)
		if got, err := ReadLabels(text); err != nil || !maps.Equal(got, labels) {
			t.Fatalf("%q, shown as %s, came back as %q, %v", labels, text, got, err)
		}
	}
}
