package netboot

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/auth"
)

const (
	// GrantLife is how long a reinstall may be used, and how long a failed install may overwrite its own work.
	GrantLife = 24 * time.Hour
	// TokenLife is how long the new system has to start its agent.
	TokenLife = 6 * time.Hour
	// clearedLife is how long the guard's finding holds for an installer, which has to boot first.
	clearedLife = 20 * time.Minute
	// recently is how long a machine in discovery counts as there after a check-in.
	recently = 2 * time.Minute
)

// install is the table's row.
type install struct {
	NodeID        uuid.UUID `gorm:"primaryKey"`
	Mark          uuid.UUID `gorm:"column:id"`
	ActiveModelID *uuid.UUID
	StepNumber    int
	Kind          protocol.OrderKind
	Plan          models.InstallPlan `gorm:"serializer:json"`
	Hostname      string
	State         models.InstallState
	StateAt       time.Time
	Reason        string
	Ticket        []byte
	Disks         models.Strings
	OwnedUntil    *time.Time
	Named         models.Strings
	Invited       bool
	Credential    []byte
	Served        bool
	TriedDisk     bool
	Done, Total   int64
	Lines         int
	Live          bool `gorm:"->"`
}

func (s *subject) in(states ...models.InstallState) bool {
	return s.i != nil && slices.Contains(states, s.i.State)
}

// working reports whether an install is under way, and has not yet put a whole system on the disk.
func (s *subject) working() bool {
	return s.live && s.in(models.InstallWaiting, models.InstallCleared, models.InstallBooted, models.InstallWriting, models.InstallFailed)
}

func (s *subject) become(state models.InstallState, reason string) {
	s.i.State, s.i.StateAt, s.i.Reason = state, s.clock.Now, models.Text(reason, 1000)
}

// fail ends the attempt, and with it the ticket.
func (s *subject) fail(state models.InstallState, reason string) {
	s.become(state, reason)
	s.i.Ticket = nil
}

// newTicket replaces the attempt's ticket. Only its hash is kept.
func (s *subject) newTicket() string {
	ticket := rand.Text()
	s.i.Ticket = auth.Hash(ticket)
	return ticket
}

// own notes that the install's disks are being written. The machine's old system is gone from here on.
func (s *subject) own() {
	s.i.OwnedUntil = new(s.clock.Now.Add(GrantLife))
	s.m.InstalledAt, s.m.Disks = nil, slices.Clone(s.m.Disks)
	s.describeDisks("an install that has not finished")
}

func (s *subject) describeDisks(signature string) {
	for i, d := range s.m.Disks {
		if slices.Contains(s.i.Disks, d.ID) {
			s.m.Disks[i].Signature = signature
		}
	}
}

// written notes that the work on the disks is whole.
func (s *subject) written() {
	s.i.OwnedUntil, s.i.Done = nil, s.i.Total
	if s.i.Kind == protocol.OrderErase {
		s.m.InstalledOn, s.m.Hostname, s.m.Registered = nil, "", false
		s.describeDisks("")
		s.become(models.InstallDone, "erased")
		s.say(models.Info, "install.erased", "Erased disk "+strings.Join(s.i.Disks, ", "))
		return
	}
	s.m.InstalledAt, s.m.InstalledOn = &s.clock.Now, s.i.Disks
	s.describeDisks("the system " + s.i.Hostname)
	s.become(models.InstallWritten, "the system is on its disk, and its agent has not come up yet")
	s.say(models.Info, "install.written", fmt.Sprintf("The system %s is on disk %s", s.i.Hostname, strings.Join(s.i.Disks, ", ")))
}

// claimed reports whether the new system's agent has come up, which proves the install whatever reports were lost.
func (s *subject) claimed() bool {
	return s.i != nil && s.i.Invited && s.i.State != models.InstallDone && s.enrolled() && !bytes.Equal(s.CredentialHash, s.i.Credential)
}

// attempt starts one, and has a machine that may be written brought into discovery. It reports whether its agent should reboot it.
func (s *subject) attempt() (reboot bool) {
	s.fail(models.InstallWaiting, "the machine has not booted from the network")
	s.i.Served, s.i.TriedDisk, s.i.Done, s.i.Total, s.i.Lines = false, false, 0, 0, 0
	m := s.m
	switch there := m.Stage == models.StageDiscovery && m.SeenAt != nil && s.clock.Now.Sub(*m.SeenAt) < recently && !s.Online; {
	case m.Locked:
		s.fail(models.InstallRefused, "the machine is locked")
	case there:
		m.Registered = false
	case len(s.allowed()) == 0 && s.unread():
		// It may have been installed since the backup, so its power is left alone.
	case len(s.allowed()) == 0 && occupied(m.Disks) != "" && m.Disks != nil:
		_, refusal := s.guard(m.Disks)
		s.fail(models.InstallRefused, refusal)
	case len(s.allowed()) == 0 && m.Disks == nil:
		// It may be running something, so its power is left alone.
	case m.bmc() != nil:
		m.PowerWanted = models.Strings{string(spec.PowerNetboot), string(spec.PowerCycle)}
	default:
		return s.Online
	}
	return false
}

// boot says where a known machine goes. Anything in doubt goes to its disk.
func (s *subject) boot() (models.Stage, string) {
	m := s.m
	if s.live && s.in(models.InstallWriting) && s.i.Kind == protocol.OrderInstaller && !s.i.TriedDisk {
		s.i.TriedDisk = true
		return models.StageDisk, "its installer may have finished without saying so"
	}
	if s.live && s.i.Kind == protocol.OrderInstaller && s.in(models.InstallBooted, models.InstallWriting) {
		s.fail(models.InstallFailed, "the machine restarted before its installer had finished")
	}
	if s.live && s.in(models.InstallCleared) && s.clock.Now.Sub(s.i.StateAt) > clearedLife {
		s.fail(models.InstallWaiting, "it took too long to boot its installer, so its disks are read again")
	}
	switch {
	case m.Locked:
		return models.StageDisk, "it is locked"
	case s.clock.Frozen:
		return models.StageDisk, "Drover is frozen"
	case len(s.allowed()) == 0 && (s.Stranger || s.unread() && !s.rebounded()):
		return models.StageDisk, "it may have been installed after the backup from which Drover was restored"
	case s.live && s.in(models.InstallCleared):
		return models.StageInstaller, "it is to be installed"
	case s.working() && s.i.Kind == protocol.OrderErase:
		return models.StageDiscovery, "it is to be erased"
	case s.working():
		return models.StageDiscovery, "it is to be installed"
	case s.enrolled() || m.InstalledAt != nil:
		return models.StageDisk, "it is installed"
	case m.BootMode == spec.BootInventory:
		return models.StageDiscovery, "its model only takes inventory"
	case m.BootMode == spec.BootDisk:
		return models.StageDisk, "its model says so"
	case len(s.allowed()) > 0:
		return models.StageDiscovery, "it may be reinstalled"
	case m.Disks == nil && m.SeenAt == nil:
		return models.StageDiscovery, "it has not been discovered yet"
	case s.unread():
		return models.StageDiscovery, "it is back from its disk, which is read again"
	case occupied(m.Disks) == "":
		return models.StageDiscovery, "it is blank"
	}
	return models.StageDisk, occupied(m.Disks)
}

// surveyed takes a fresh reading of the disks, from a machine that is idle in discovery.
func (s *subject) surveyed(disks []protocol.Disk) {
	s.m.Disks, s.m.Registered = disks, true
	if s.i == nil || s.in(models.InstallDone, models.InstallWritten, models.InstallSkipped) {
		return
	}
	if s.i.Invited && slices.ContainsFunc(disks, func(d protocol.Disk) bool { return d.Mark == s.i.Mark.String() && slices.Contains(s.i.Disks, d.ID) }) {
		s.written()
	} else if s.in(models.InstallWriting, models.InstallBooted) {
		s.fail(models.InstallFailed, "the machine restarted before it had finished writing")
	}
}

// command says what a machine in discovery does next.
func (s *subject) command() protocol.Command {
	m := s.m
	say := func(name protocol.CommandName) protocol.Command { return protocol.Command{Name: name} }
	switch {
	case !m.Registered:
		return say(protocol.Register)
	case s.live && s.in(models.InstallWriting):
		// It is idle again without having said how that ended. Its disks will tell.
		m.Registered = false
		return say(protocol.Register)
	case s.clock.Frozen || len(m.PowerWanted) > 0:
		return say(protocol.Acknowledge)
	case m.Command != "":
		name := m.Command
		m.Command = ""
		return say(name)
	case s.live && s.in(models.InstallWaiting):
		return s.order()
	case s.live && s.in(models.InstallCleared):
		return say(protocol.Reboot)
	case s.working():
		return say(protocol.Acknowledge)
	case len(s.allowed()) > 0 && !m.Locked:
		return say(protocol.Acknowledge)
	case s.enrolled() || m.InstalledAt != nil || m.BootMode == spec.BootDisk:
		return say(protocol.Reboot)
	case m.BootMode == spec.BootInventory:
		return say(protocol.PowerOff)
	}
	return say(protocol.Acknowledge)
}

func (s *subject) order() protocol.Command {
	allowed := s.allowed()
	chosen, refusal := s.guard(s.m.Disks)
	if refusal != "" {
		s.fail(models.InstallRefused, refusal)
		return protocol.Command{Name: protocol.Acknowledge}
	}
	// Until it begins, the install owns no more than it did.
	if s.i.OwnedUntil == nil || len(s.grant()) > 0 {
		s.i.Disks, s.i.OwnedUntil = chosen, nil
	}
	return protocol.Command{Name: protocol.Carry, Order: protocol.Order{
		Kind: s.i.Kind, Ticket: s.newTicket(), Disks: chosen, Granted: allowed, Image: s.i.Plan.ImageSum, Bytes: s.i.Plan.ImageBytes, Mark: s.i.Mark.String(),
	}}
}

// begin gives leave for the first write, if the disks are still as the order needs them. It uses the grant up.
func (s *subject) begin(disks []protocol.Disk) (ok bool) {
	chosen, refusal := s.guard(disks)
	if refusal == "" && !slices.Equal(chosen, s.i.Disks) {
		refusal = "its disks changed just before the first write"
	}
	if s.m.Disks = disks; refusal != "" {
		s.fail(models.InstallRefused, refusal)
		return false
	}
	why := "all its disks are blank"
	if len(s.grant()) > 0 {
		why, s.i.OwnedUntil = "as "+s.m.GrantedBy+" allowed", new(s.clock.Now.Add(GrantLife))
		s.i.Named = nil
		for _, d := range disks {
			if slices.Contains(chosen, d.ID) {
				s.i.Named = append(s.i.Named, d.Signature)
			}
		}
	} else if len(s.allowed()) > 0 {
		why = "over the attempt before"
	}
	s.m.Granted, s.m.GrantedUntil = nil, nil
	s.m.pin(chosen)
	on := strings.Join(chosen, ", ")
	switch s.i.Kind {
	case protocol.OrderInstaller:
		s.become(models.InstallCleared, "the machine is to reboot into its installer")
		if s.m.bmc() != nil {
			s.m.PowerWanted = models.Strings{string(spec.PowerNetboot)}
		}
		s.say(models.Warning, "install.began", fmt.Sprintf("The installer may write disk %s; %s", on, why))
	case protocol.OrderErase:
		s.own()
		s.become(models.InstallWriting, "erasing")
		s.say(models.Warning, "install.began", fmt.Sprintf("Erasing disk %s; %s", on, why))
	default:
		s.own()
		s.become(models.InstallWriting, "writing the image "+s.i.Plan.Image)
		s.say(models.Warning, "install.began", fmt.Sprintf("Writing the image %s to disk %s; %s", s.i.Plan.Image, on, why))
	}
	return true
}
