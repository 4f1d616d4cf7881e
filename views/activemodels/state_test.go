package activemodels

import (
	"testing"

	"drover/models"
)

func TestAStepsDurationCoversAllItsAttempts(t *testing.T) {
	log := []models.Transition{
		{StepNumber: 1, Action: models.ActBind},
		{StepNumber: 1, Action: models.ActStart, SinceFirstMS: 10},
		{StepNumber: 1, Action: models.ActApprove, SinceFirstMS: 260},
		{StepNumber: 2, Action: models.ActStart, SinceFirstMS: 1000},
		{StepNumber: 2, Action: models.ActTimeout, SinceFirstMS: 61_000},
		{StepNumber: 2, Action: models.ActStart, SinceFirstMS: 61_000},
		{StepNumber: 2, Action: models.ActSucceed, SinceFirstMS: 63_400},
		{StepNumber: 3, Action: models.ActStart, SinceFirstMS: 63_400},
	}
	for i, want := range []string{"250ms", "1m2s", ""} {
		if _, took, ok := passing(log, i+1); took != want || ok != (want != "") {
			t.Errorf("step %d took %q, want %q", i+1, took, want)
		}
	}
}
