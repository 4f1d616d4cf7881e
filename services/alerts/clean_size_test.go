package alerts

import (
	"strings"
	"testing"

	"drover/models/spec"
)

func TestTooManyAuthoritiesAreRefusedAndNotCut(t *testing.T) {
	var errs spec.Errors
	clean(&spec.Receiver{CA: strings.Repeat("x", maxCA+1)}, spec.Receiver{}, &errs)
	if len(errs) != 1 || !strings.Contains(errs.Error(), "ca: this has at most 256 KiB") {
		t.Error(errs)
	}
}
