package netboot

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/jobs"
	"drover/services/secrets"
)

const (
	// powerLimit is how long a BMC has to answer. Two commands fit into one job.
	powerLimit = 25 * time.Second
	powerChunk = 16
)

// Power has a machine's BMC carry a command out, and waits for its answer.
func (s *Service) Power(ctx context.Context, actor models.Actor, ref string, command spec.PowerCommand) (none models.PowerState, err error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return none, err
	}
	if !slices.Contains(command.Choices(), string(command)) {
		return none, spec.Invalid("command", "a command is required: %s", spec.Offer(command.Choices()))
	}
	id, err := find(s.db.Read(ctx), actor, ref)
	if err != nil {
		return none, err
	}
	return s.power(ctx, actor, id, command)
}

// ErrNoBMC is the refusal for a machine whose BMC nobody has declared.
var ErrNoBMC = models.Refuse(models.Conflict, "the node has no BMC that a person has declared; an address that a machine reports is never used")

func (s *Service) power(ctx context.Context, actor models.Actor, id uuid.UUID, command spec.PowerCommand) (state models.PowerState, err error) {
	sub, err := readSubject(s.db.Read(ctx), id)
	switch harmless := command == spec.PowerStatus || command == spec.PowerOn; {
	case err != nil:
		return state, err
	case sub == nil || sub.m == nil || sub.m.bmc() == nil:
		return state, ErrNoBMC
	case sub.m.Locked && !harmless:
		return state, models.Refuse(models.Conflict, "%s is locked", sub.Name)
	}
	bmc := *sub.m.bmc()
	password, err := s.password(ctx, actor, bmc.Secret)
	if err != nil {
		return state, err
	}
	asking, cancel := context.WithTimeout(ctx, powerLimit)
	defer cancel()
	on, fault := s.opts.Power(asking, bmc, password, command)
	state.Power = map[bool]string{true: "on", false: "off"}[on]
	err = s.db.Transact(ctx, func(tx *database.Tx) error {
		return s.with(tx, &actor, id, func(sub *subject) error {
			if fault == nil {
				sub.m.Power = state.Power
			}
			switch {
			case command == spec.PowerStatus:
			case fault != nil:
				sub.say(models.Error, "machine.power_failed", fmt.Sprintf("Its BMC did not carry out %s: %s", command, fault))
			default:
				sub.say(models.Info, "machine.power", "Its BMC carried out: "+string(command))
			}
			return nil
		})
	})
	if fault != nil {
		return state, models.Refuse(models.Unavailable, "the BMC at %s: %s", bmc.Address, fault)
	}
	return state, err
}

func (s *Service) password(ctx context.Context, actor models.Actor, name string) (string, error) {
	name = strings.ToLower(name)
	hashes, err := secrets.Hashes(s.db.Read(ctx), actor, []string{name})
	if models.Refused(err, models.NotFound) {
		return "", models.Refuse(models.Conflict, "the secret %q, which is to hold the BMC's password, does not exist", name)
	} else if err != nil {
		return "", err
	}
	var secret protocol.Secret
	body, err := s.vault.Content(s.db.Read(ctx), actor.DomainID, hashes[name])
	if err == nil {
		err = json.Unmarshal(body, &secret)
	}
	return secret.Value, err
}

// Worker sends the power commands that installs ask for. Each is sent at most once: a second cycle could cut an install short.
func (s *Service) Worker() jobs.Worker {
	const due = "FROM machines WHERE power_wanted <> '{}' AND (SELECT frozen_at IS NULL FROM installation)"
	return jobs.Worker{
		Task: jobs.SwitchPower, Every: jobs.SweepInterval, Due: "SELECT DISTINCT domain_id " + due,
		Run: func(ctx context.Context, actor models.Actor) error {
			var ids []uuid.UUID
			if err := s.db.Read(ctx).Raw("SELECT node_id "+due+" AND domain_id = ? LIMIT ?", actor.DomainID, powerChunk).Scan(&ids).Error; err != nil {
				return err
			}
			var group errgroup.Group
			for _, id := range ids {
				group.Go(func() error { return s.switchWanted(ctx, actor, id) })
			}
			return group.Wait()
		},
	}
}

func (s *Service) switchWanted(ctx context.Context, actor models.Actor, id uuid.UUID) error {
	var wanted models.Strings
	err := s.visit(ctx, id, func(_ *database.Tx, sub *subject) error {
		if wanted, sub.m.PowerWanted = sub.m.PowerWanted, nil; !sub.working() {
			wanted = nil
		}
		return nil
	})
	// A failure is on the timeline, and the attempt waits for the machine all the same.
	for i := 0; i < len(wanted) && err == nil; i++ {
		_, err = s.power(ctx, actor, id, spec.PowerCommand(wanted[i]))
	}
	return models.NestFaults(new(spec.Errors), "", err)
}
