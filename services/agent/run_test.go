package agent

import (
	"testing"

	"drover/models/protocol"
)

func TestAFailureIsNotNewForItsTimeAlone(t *testing.T) {
	failure := func(message string) outcome {
		return outcomeOf(protocol.Report{Status: protocol.Failed, Message: message,
			Resources: []protocol.ResourceResult{{Result: protocol.ResultFailed, Message: message}}})
	}
	for _, c := range []struct {
		first, second string
		same          bool
	}{
		{`15:37:30 [emerg] 994#994: unknown directive "a"`, `15:37:31 [emerg] 1003#1003: unknown directive "a"`, true},
		{`15:37:30 [emerg] 994#994: unknown directive "a"`, `15:37:30 [emerg] 994#994: unknown directive "b"`, false},
		{"it answered 502", "it answered 404", false},
	} {
		if same := failure(c.first) == failure(c.second); same != c.same {
			t.Errorf("%q and %q: the same outcome is %v", c.first, c.second, same)
		}
	}
}
