package states

import (
	"testing"

	"drover/models/protocol"
)

func TestAFailureThatDiffersOnlyInItsTimeHasOneOutcome(t *testing.T) {
	failure := func(message string) string {
		return summarise(protocol.Report{Status: protocol.Failed, Message: message,
			Resources: []protocol.ResourceResult{{Result: protocol.ResultFailed, Message: message}}}, false).outcome
	}
	if first := failure("15:37:30 994: no a"); first != failure("15:37:31 1003: no a") || first == failure("15:37:30 994: no b") {
		t.Error("the outcome must follow the words, and not the time")
	}
}
