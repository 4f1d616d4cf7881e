package template

import (
	"encoding/json"
	"testing"

	"drover/models/spec"
)

func withParameter(t *testing.T, declaration string) spec.Template {
	t.Helper()
	return decode[spec.Template](t, "Parameters: {p: {"+declaration+"}}\nStates: [{ResourceType: File, Properties: {DestinationPath: /a}}]")
}

func TestBindGivesValuesTheirType(t *testing.T) {
	for _, c := range [][3]string{
		{"", `1.10`, `"1.10"`},
		{"", `true`, `"true"`},
		{"Default: a", `null`, `"a"`},
		{"Default: a", `""`, `""`},
		{"Type: Number", `" 8080 "`, `8080`},
		{"Type: Number, MinValue: 1, MaxValue: 1.1", `1.10`, `1.10`},
		{"Type: Number, AllowedValues: [10, '100']", `100.0`, `100`},
		{"Type: Boolean", `On`, `true`},
		{"Type: Boolean, Default: true", `false`, `false`},
		{"Type: List", `"a, b;c\r\n"`, `["a","b","c"]`},
		{"Type: List", `"[1.10, 'a,b']"`, `[1.10,"a,b"]`},
		{"Type: List", `"- a\n- b"`, `["a","b"]`},
		{"Type: List", `""`, `[]`},
		{"Type: List", `80`, `[80]`},
		{"Type: List, AllowedValues: [80, 443], MaxLength: 2", `"443,80"`, `[443,80]`},
		{"Type: Json, Default: {a: 1}", `'{"b": 2}'`, `{"b":2}`},
		{"Type: Json", `'"5"'`, `"\"5\""`},
		{"AllowedValues: [eu, us]", `" EU"`, `"eu"`},
		{"AllowedValues: [ab, AB]", `AB`, `"AB"`},
		{"AllowedPattern: 'a|ab'", `ab`, `"ab"`},
		{"MinLength: 2, MaxLength: 2", `éé`, `"éé"`},
	} {
		template := withParameter(t, c[0])
		if err := Validate(&template); err != nil {
			t.Fatal(err)
		}
		bound, err := Bind(template, decode[spec.Values](t, "p: "+c[1]))
		if got, _ := json.Marshal(bound["p"]); err != nil || string(got) != c[2] {
			t.Errorf("%q: got %s, %v", c, got, err)
		}
		if again, err := Bind(template, bound); err != nil || !again.Equal(bound) {
			t.Errorf("%q: binding again gave %v, %v", c, again, err)
		}
	}
}

func TestBindRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"", `p:`, "p: a value is required"},
		{"Default: a", `P: b`, `P: the template has no such parameter: did you mean "p"?`},
		{"", `p: [a]`, "p: must be a String, not a list"},
		{"Type: Number", `p: 0644`, `"0644" is not a number`},
		{"Type: Number", `p: 1,5`, `"1,5" is not a number`},
		{"Type: Number, MinValue: 1", `p: 0`, "at least 1, not 0"},
		{"Type: Number, MaxValue: 1000000", `p: 1e999`, "at most 1000000"},
		{"Type: Boolean", `p: maybe`, "not true or false"},
		{"Type: List", `p: {a: b}`, "must be a List"},
		{"Type: List", `p: "[a"`, "p: the text is not JSON or YAML"},
		{"Type: Json", `p: "{a"`, "p: the text is not JSON or YAML"},
		{"Type: List, AllowedPattern: '[a-z]+'", `p: [a, B]`, `"B" does not match`},
		{"Type: List, MinLength: 2", `p: [a]`, "at least 2 items"},
		{"AllowedValues: [eu, us]", `p: asia`, "use eu or us"},
		{"AllowedValues: [1.10]", `p: 1.1`, "use 1.10"},
		{"AllowedValues: [ab, AB]", `p: Ab`, "use ab or AB"},
		{"AllowedPattern: '[a-z]+'", `p: "a\n"`, "does not match"},
		{"MaxLength: 2", `p: abc`, "at most 2 characters"},
	} {
		_, err := Bind(withParameter(t, c[0]), decode[spec.Values](t, c[1]))
		wantError(t, err, c[2])
	}
}

func TestBadDeclarations(t *testing.T) {
	for declaration, want := range map[string]string{
		"Type: Number, Default: many":            "Default: ",
		"AllowedValues: [a], Default: b":         "Default: ",
		"Type: Number, AllowedValues: [1, x]":    "AllowedValues[1]: ",
		"AllowedPattern: '('":                    "AllowedPattern: ",
		"MinValue: 1":                            "MinValue: does not apply to a parameter of Type String",
		"MinLength: 3, MaxLength: 2":             "MinLength: is more than MaxLength",
		"MaxLength: -1":                          "MaxLength: cannot be negative",
		"Type: Number, MinValue: 2, MaxValue: 1": "MinValue: is more than MaxValue",
	} {
		template := withParameter(t, declaration)
		wantError(t, Validate(&template), "Parameters.p."+want)
	}
}
