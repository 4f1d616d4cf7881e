package agent

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"drover/models/protocol"
)

// reboot restarts the machine, if that is still in the boot that was meant.
func (e *engine) reboot(ctx context.Context, bootID string) error {
	e.syncPauses(protocol.Pauses{}, false)
	if refusal := e.refusal(protocol.RequestReboot); refusal != "" {
		return errors.New(refusal)
	}
	switch current := (*e.facts.Load())["boot_id"].Text(); {
	case bootID == "" || current == "":
		return errors.New("the agent cannot tell one boot from the next")
	case current != bootID:
		return nil
	case e.nodePaused():
		return errors.New("the node is paused")
	}
	e.log.Warn("rebooting, as the server asked")
	if said, err := exec.CommandContext(ctx, "reboot").CombinedOutput(); err != nil {
		return fmt.Errorf("reboot: %w: %s", err, strings.TrimSpace(string(said)))
	}
	return nil
}
