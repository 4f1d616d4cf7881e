package expr_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"drover/models/expr"
	"drover/models/spec"
)

func subject(t *testing.T) *expr.Subject {
	t.Helper()
	var facts spec.Values
	err := json.Unmarshal([]byte(`{"cpus": 8, "load": 1.50, "memory_bytes": 17179869184, "os": "debian", "os_version": "12.11", "firmware": 1.10,
		"ip": "10.1.2.3", "roles": ["web", "cache"], "none": null, "site": {"rack": 12},
		"disks": [{"size_bytes": 500, "rotational": true}, {"size_bytes": 4000, "rotational": false}]}`), &facts)
	if err != nil {
		t.Fatal(err)
	}
	return expr.NewSubject(spec.Values{"name": spec.StringValue("web-1")}, facts)
}

func TestConditions(t *testing.T) {
	hundred := "[" + strings.Repeat("1,", 99) + "1]"
	for text, want := range map[string]string{
		`facts.cpus >= 1 && facts.memory_bytes > 500000000`:           "true",
		`facts.cpus > 7.5 && facts.load > 1 && facts.cpus == 8.0`:     "true",
		`facts.memory_bytes > 16 * 1024 * 1024 * 1024`:                "false",
		`facts.os in ["debian", "ubuntu"] && "web" in facts.roles`:    "true",
		`node.name.matches("^web-[0-9]+$")`:                           "true",
		`facts.disks.exists(d, !d.rotational && d.size_bytes > 1000)`: "true",
		`cidr("10.1.0.0/16").containsIP(facts.ip)`:                    "true",
		`has(facts.gpu) && facts.gpu == "x"`:                          "false",
		`facts.?gpu.orValue("") != "x"`:                               "true",
		"facts.cpus > 1 &&\r\n  facts.site.rack == 12":                "true",
		`facts.gpu != "x"`:                     `there is no fact "gpu"`,
		`facts.os_version > 11`:                "a fact is not of the type",
		`facts.os`:                             "this must be true or false, but gives a value of type string",
		`1 + 1`:                                "this must be true or false, but gives a value of type int",
		`cpus > 1`:                             "at character 1: cpus is not known: write facts.cpus",
		`facts.os.like("d")`:                   "there is no function like",
		`facts.os = "debian"`:                  "at character 10: to compare, write ==",
		`facts.cpus > 1 and facts.os == "a=b"`: "write &&",
		`facts.os == “debian”`:                 "use straight quotes",
		`facts.memory_bytes > 16GiB`:           "write sizes in bytes",
		"facts.cpus > 1 &&\n(":                 "at character 2 of its line 2: the expression is not finished",
		`facts.os.matches("(")`:                "at character 18: invalid matches argument",
		fmt.Sprintf("%s.all(a, %[1]s.all(b, %[1]s.all(c, true)))", hundred): "more than the limit of 100000 steps",
		strings.Repeat("(", 500) + "true" + strings.Repeat(")", 500):        "recursion limit",
		strings.Repeat("true || ", 3000) + "true":                           "24004 characters, and the limit is 16384",
		"1\u00a0<\u00a02 && 'a\u00a0b' != 'a b'":                            "true",
	} {
		condition, err := expr.NewCondition(text)
		holds := false
		if err == nil {
			holds, err = condition.Holds(subject(t))
		}
		got := fmt.Sprint(holds)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || err != nil && (holds || want == "true" || want == "false") {
			t.Errorf("%.80s gives %q, want %q", text, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		`facts.os`:                            "[debian]",
		`facts.firmware`:                      "[1.10]",
		`facts.site.rack`:                     "[12]",
		`facts.roles`:                         "[web cache]",
		`facts.os_version.split(".")[0]`:      "[12]",
		`facts.memory_bytes / 1073741824`:     "[16]",
		`facts.?gpu`:                          "[]",
		`facts.none`:                          "[]",
		`regex.extract(node.name, "^[a-z]+")`: "[web]",
		`facts.gpu`:                           `there is no fact "gpu"`,
		`facts.site`:                          "this must be text, a number or a list of those, but gives a value of type map",
	} {
		words, err := expr.NewWords(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		list, err := words.Of(subject(t))
		got := fmt.Sprint(list)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
