package spec_test

import (
	"encoding/json"
	"strings"
	"testing"

	"drover/models/spec"
)

func TestRolloutsAndTimesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		`rollout: None`: `"rollout":"none"`,
		`rollout: {Canary: 0, batch: "10 %", pause: 0, max_failures: "2"}`: `"rollout":{"canary":0,"batch":"10%","pause":"0 seconds","max_failures":2}`,
		`rollout: slowly`:                          `write none, or a mapping`,
		`rollout: {batch: 0.25}`:                   `rollout.batch: "0.25" is not a whole number`,
		`rollout: {batch: 120%}`:                   `"120%" is not a whole number`,
		`start_at: 2027-03-01T01:00:00Z`:           `"start_at":"2027-03-01T01:00:00Z"`,
		`start_at: 2027-03-01 2:00 Europe/Berlin`:  `"start_at":"2027-03-01T01:00:00Z"`,
		`start_at: 2027-02-28T20:00:00.000-05:00`:  `"start_at":"2027-03-01T01:00:00Z"`,
		`start_at: 2027-03-01 01:00 utc`:           `"start_at":"2027-03-01T01:00:00Z"`,
		`start_at: 2027-03-01 01:00`:               `needs a zone`,
		`start_at: 01/03/2027 01:00 UTC`:           `is not a date and time`,
		`start_at: 2027-02-30 01:00 Europe/Berlin`: `there is no such date`,
	} {
		var c, stored spec.Configuration
		_, err := spec.Decode("", []byte(text), &c)
		got, _ := json.Marshal(c)
		if err == nil {
			err = json.Unmarshal(got, &stored)
			got, _ = json.Marshal(stored)
		}
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
