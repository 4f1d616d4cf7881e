package netboot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/services/auth"
	"drover/services/database"
	"drover/services/events"
	"drover/services/netboot/answers"
)

// MaxInstallLines is how many lines of output one attempt puts on the timeline.
const MaxInstallLines = 20_000

var errOver = models.Refuse(models.Conflict, "this attempt is over")

// callback runs fn on the install that a ticket names, if that is in one of some states. A refusal by fn is returned, but what fn changed is kept.
func (s *Service) callback(ctx context.Context, ticket string, states []models.InstallState, fn func(*database.Tx, *subject) error) error {
	var ids []uuid.UUID
	hash := auth.Hash(ticket)
	if err := s.db.Read(ctx).Raw("SELECT node_id FROM installs WHERE ticket = ?", hash).Scan(&ids).Error; err != nil {
		return err
	} else if len(ids) == 0 {
		return errOver
	}
	var refusal error
	err := s.visit(ctx, ids[0], func(tx *database.Tx, sub *subject) error {
		if refusal = errOver; !sub.in(states...) || !slices.Equal(sub.i.Ticket, hash) || !sub.live && !sub.in(models.InstallWritten, models.InstallDone) {
			return nil
		}
		if refusal = fn(tx, sub); models.Refused(refusal, models.Conflict) {
			return nil
		}
		return refusal
	})
	return cmp.Or(err, refusal)
}

// Begin is a machine's last question before its first write. It is answered once.
func (s *Service) Begin(ctx context.Context, ticket string, in protocol.Begin) (seed protocol.Seed, err error) {
	err = s.callback(ctx, ticket, []models.InstallState{models.InstallWaiting}, func(tx *database.Tx, sub *subject) error {
		if sub.clock.Frozen {
			return models.Refuse(models.Conflict, "Drover is frozen")
		}
		if !sub.begin(cleanDisks(in.Disks)) {
			return models.Refuse(models.Conflict, "%s", sub.i.Reason)
		}
		if sub.i.Kind != protocol.OrderImage {
			return nil
		}
		system, err := s.invite(tx, sub)
		if err == nil {
			seed, err = answers.Seed(system)
		}
		return err
	})
	return seed, err
}

// invite makes the token of an attempt, in place of any earlier one, and returns the system that is to hold it.
func (s *Service) invite(tx *database.Tx, sub *subject) (system answers.System, err error) {
	if err := auth.RevokeNodeTokens(tx, sub.ID); err != nil {
		return system, err
	}
	token, err := s.auth.NodeToken(tx, models.System(sub.DomainID), sub.NodeRef, TokenLife, "")
	i := sub.i
	i.Invited, i.Credential = true, sub.CredentialHash
	system = answers.System{InstanceID: i.Mark, Hostname: i.Hostname, Network: sub.network(), SSHKeys: i.Plan.SSHKeys, Join: token.Command, BootMAC: sub.m.BootMAC}
	for _, id := range i.Disks {
		if at := slices.IndexFunc(sub.m.Disks, func(d protocol.Disk) bool { return d.ID == id }); at >= 0 {
			system.Disks = append(system.Disks, sub.m.Disks[at])
		}
	}
	return system, err
}

// Progress notes how far an attempt has got, and puts its lines on the node's timeline. Totals of zero leave the last ones.
func (s *Service) Progress(ctx context.Context, ticket string, in protocol.Progress) error {
	states := []models.InstallState{models.InstallWaiting, models.InstallCleared, models.InstallBooted, models.InstallWriting, models.InstallWritten}
	return s.callback(ctx, ticket, states, func(_ *database.Tx, sub *subject) error {
		if in.Total > 0 && sub.in(models.InstallWriting) {
			sub.i.Done, sub.i.Total = min(max(in.Done, 0), in.Total), in.Total
		}
		lines := in.Lines[:min(len(in.Lines), MaxInstallLines-sub.i.Lines)]
		if sub.m.SeenAt, sub.i.Lines = &sub.clock.Now, sub.i.Lines+len(lines); len(lines) > 0 {
			line := models.Event{Kind: models.InstallOutputEvent, Message: lines[len(lines)-1]}
			if len(lines) > 1 {
				line.Diff = models.Text(strings.Join(lines, "\n"), events.MaxDiff)
			}
			sub.lines = append(sub.lines, line)
		}
		return nil
	})
}

// End takes the outcome of an order or an installer. Saying the same again changes nothing.
func (s *Service) End(ctx context.Context, ticket string, in protocol.End) error {
	return s.callback(ctx, ticket, slices.DeleteFunc(allStates(), func(state models.InstallState) bool { return state == models.InstallRefused }), func(tx *database.Tx, sub *subject) error {
		switch {
		case sub.in(models.InstallWritten, models.InstallDone):
		case in.Fault != "":
			sub.m.Registered = false
			sub.fail(models.InstallFailed, in.Fault)
			return auth.RevokeNodeTokens(tx, sub.ID)
		case sub.in(models.InstallWriting):
			sub.written()
		case !sub.in(models.InstallCleared):
			return errOver
		}
		return nil
	})
}

func allStates() (all []models.InstallState) {
	for _, name := range models.InstallDone.Choices() {
		all = append(all, models.InstallState(name))
	}
	return all
}

// AnswerFile returns an installer's answer file, once. Callback is the URL, up to the verb, by which it was asked for.
func (s *Service) AnswerFile(ctx context.Context, ticket, callback string) (text string, err error) {
	err = s.callback(ctx, ticket, []models.InstallState{models.InstallBooted}, func(tx *database.Tx, sub *subject) error {
		if sub.i.Served {
			return models.Refuse(models.Conflict, "the answer file has been served already")
		}
		system, err := s.invite(tx, sub)
		if err != nil {
			return err
		}
		system.Installer, system.Callback, sub.i.Served = *sub.i.Plan.Installer, callback, true
		sub.become(models.InstallBooted, "its installer has fetched the answer file")
		text, err = answers.AnswerFile(system)
		return err
	})
	return text, err
}

// Start is an installer's last question before its first write.
func (s *Service) Start(ctx context.Context, ticket string) error {
	return s.callback(ctx, ticket, []models.InstallState{models.InstallBooted, models.InstallWriting}, func(_ *database.Tx, sub *subject) error {
		switch {
		case sub.i.Kind != protocol.OrderInstaller:
			return errOver
		case sub.in(models.InstallWriting):
		case sub.m.Locked:
			sub.fail(models.InstallRefused, "the machine is locked")
			return models.Refuse(models.Conflict, "the machine is locked")
		case sub.clock.Frozen:
			return models.Refuse(models.Conflict, "Drover is frozen")
		default:
			sub.own()
			sub.become(models.InstallWriting, "its installer is running")
			sub.say(models.Info, "install.started", "The installer has found its disks, and started")
		}
		return nil
	})
}
