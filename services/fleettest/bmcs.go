package fleettest

import (
	"context"
	"strings"
	"sync"

	"drover/models/spec"
)

// BMCs records the power commands that are sent, and carries none out.
type BMCs struct {
	mu   sync.Mutex
	sent []string
	off  map[string]bool
}

func (b *BMCs) do(_ context.Context, bmc spec.BMC, password string, command spec.PowerCommand) (bool, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.off == nil {
		b.off = map[string]bool{}
	}
	if command != spec.PowerStatus {
		b.sent = append(b.sent, bmc.Address+" "+password+" "+string(command))
	}
	if command != spec.PowerStatus && command != spec.PowerNetboot {
		b.off[bmc.Address] = command == spec.PowerOff || command == spec.PowerSoft
	}
	return !b.off[bmc.Address], nil
}

// Sent returns the commands so far, each as its address, password and name, with semicolons between them.
func (b *BMCs) Sent() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(b.sent, "; ")
}
