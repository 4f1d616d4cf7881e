// Package discovery is what runs on a machine that has booted from the network: it reports the hardware, and carries out orders.
package discovery

import (
	"context"
	"log"
	"net/url"
	"slices"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
)

// Hardware is the machine itself.
type Hardware interface {
	Describe(context.Context) (protocol.Identity, spec.Values)
	// Drives lists the disks, once no more seem to be coming.
	Drives() ([]Drive, error)
	// Halt reboots or powers off.
	Halt(protocol.CommandName) error
	// Reroute tries another way to a server that does not answer.
	Reroute()
}

// Machine talks to a boot listener on behalf of some hardware.
type Machine struct {
	Hardware Hardware
	// Server is the boot listener's URL.
	Server   string
	Interval time.Duration
	Log      *log.Logger

	identity   protocol.Identity
	registered bool
	drives     []Drive
	carried    []string
	complaint  string
}

// Run registers, checks in and obeys until ctx ends.
func (m *Machine) Run(ctx context.Context) {
	for {
		if err := m.turn(ctx); err == nil {
			m.complaint = ""
		} else if m.complain(err); !refused(err) {
			m.Hardware.Reroute()
		}
		if !m.pause(ctx) {
			return
		}
	}
}

// complain logs an error, but not twice in a row.
func (m *Machine) complain(err error) {
	if err.Error() != m.complaint {
		m.complaint = err.Error()
		m.Log.Printf("%q; trying again", m.complaint)
	}
}

func (m *Machine) turn(ctx context.Context) error {
	drives, err := m.Hardware.Drives()
	if err != nil {
		return err
	}
	if !m.registered || !slices.Equal(drives, m.drives) {
		if err := m.register(ctx, drives); err != nil {
			return err
		}
	}
	query := url.Values{"uuid": {m.identity.UUID}, "mac_id": {m.identity.MACs}, "serial": {m.identity.Serial}, "last_state": {"idle"}}
	var answer struct {
		Command protocol.Command `json:"response"`
	}
	if err := m.call(ctx, protocol.PathCheckin+"?"+query.Encode(), nil, &answer); err != nil {
		return err
	}
	switch command := answer.Command; command.Name {
	case protocol.Register:
		m.registered = false
	case protocol.Reboot, protocol.PowerOff:
		return m.halt(command.Name)
	case protocol.Carry:
		if slices.Contains(m.carried, command.Order.Ticket) {
			return nil
		}
		m.carried, m.registered = append(m.carried, command.Order.Ticket), false
		return m.Carry(ctx, command.Order)
	}
	return nil
}

func (m *Machine) halt(how protocol.CommandName) error {
	m.Log.Print(how)
	return m.Hardware.Halt(how)
}

func (m *Machine) register(ctx context.Context, drives []Drive) error {
	identity, facts := m.Hardware.Describe(ctx)
	body := protocol.Registration{Identity: identity, LastState: "idle", Facts: facts, Disks: examine(drives)}
	if err := m.call(ctx, protocol.PathRegister, body, nil); err != nil {
		return err
	}
	m.identity, m.drives, m.registered = identity, drives, true
	m.Log.Printf("registered with %s as %+q", m.Server, identity)
	for _, d := range body.Disks {
		m.Log.Printf("disk %q (%s, %d bytes): %s", d.ID, d.Name, d.Bytes, contents(d))
	}
	return nil
}
