package spec_test

import (
	"net/url"
	"testing"

	"drover/models/spec"
)

func TestFormsFillSpecs(t *testing.T) {
	for _, c := range []struct {
		form url.Values
		into any
		want string
	}{
		{
			url.Values{
				"csrf": {"x"}, "template": {" site "}, "description": {"a\r\nb"}, "mode": {"monitoronly"},
				"schedule.rate": {" "}, "schedule.cron": {"0 3 * * 1,2"},
				"targets.all": {"false", "on"}, "targets.tags": {"a, b;c\r\nd,", "", "e"},
			},
			&spec.Configuration{},
			`{"description":"a\nb","template":"site","mode":"MonitorOnly","schedule":{"cron":"0 3 * * 1,2"},"targets":{"all":true,"tags":["a","b","c","d","e"]}}`,
		},
		{
			url.Values{
				"parameters": {"  V: 1.10\r\n  text: |\r\n    x\r\n"}, "parameters.colour": {" #fff "}, "parameters.port": {"80"},
				"parameters.note": {"a: b"}, "parameters.blank": {""}, "parameters.many": {"a", "b"}, "parameters.word": {"null"},
			},
			&spec.Configuration{},
			`{"template":"","parameters":{"V":1.10,"colour":"#fff","many":["a","b"],"note":"a: b","port":80,"text":"x\n","word":"null"}}`,
		},
		{
			url.Values{"name": {"ci"}, "expires": {"7d"}, "max_uses": {" 3"}, "permissions": {"Read", "LOGS"}},
			&spec.Token{},
			`{"name":"ci","expires":"7 days","permissions":["read","logs"],"max_uses":3}`,
		},
		{url.Values{"name": {""}, "metadata": {"rack: 4"}}, &spec.NodeUpdate{}, `{"metadata":{"rack":4}}`},
		{url.Values{"metadata": {"# none"}}, &spec.NodeUpdate{}, `{"metadata":null}`},
	} {
		if err := spec.DecodeForm(c.form, c.into); err != nil {
			t.Errorf("%v: %v", c.form, err)
		} else if got := toJSON(t, c.into); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestFormFaultsLieOnTheirField(t *testing.T) {
	err := spec.DecodeForm(url.Values{
		"description": {"\xff"}, "mode": {"ApplyOnce"}, "parameters": {"a: 1\na: 2"}, "targets.all": {"maybe"}, "targets.tgas": {"a"},
	}, &spec.Configuration{})
	wantError(t, err, `description: this is not UTF-8 text
mode: "ApplyOnce" is not allowed: did you mean "ApplyOnly"?
parameters: line 2: a: the key is given twice; the first is on line 1
targets.all: "maybe" is not true or false
targets.tgas: unknown field: did you mean "tags"?`)
}
