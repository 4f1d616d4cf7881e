package expr_test

import (
	"strings"
	"testing"

	"drover/models/expr"
	"drover/models/spec"
)

// A fault is explained, and a condition's opposite has the opposite answer.
func FuzzCondition(f *testing.F) {
	for _, text := range []string{`facts.cpus >= 4 && node.name.startsWith("w")`, "facts.os = 'debian' and", "has(facts.disks) || cpus", "facts.cpus\n+ 1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		subject := expr.NewSubject(spec.Values{"name": spec.StringValue("web")}, spec.Values{"cpus": spec.IntValue(8), "os": spec.StringValue("debian")})
		condition, err := expr.NewCondition(text)
		if err != nil {
			if err.Error() == "" || strings.Contains(err.Error(), "<input>") {
				t.Fatalf("the fault is %q", err)
			}
			return
		}
		opposite, err := expr.NewCondition("!(" + text + "\n)")
		if err != nil {
			return // it is now too deep or too long
		}
		holds, err := condition.Holds(subject)
		if fails, otherErr := opposite.Holds(subject); err == nil && otherErr == nil && holds == fails {
			t.Fatalf("it and its opposite are both %v", holds)
		}
	})
}
