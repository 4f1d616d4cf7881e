package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/states"
)

// The limits.
const (
	MaxTimeout = 24 * time.Hour
	// MaxOpen is how many of a domain's operations may be unfinished.
	MaxOpen = 100
	// leastSettle is how long a new binary must stay connected, however short the pause.
	leastSettle = 2 * time.Second
	maxName     = 60
)

// DefaultTimeout returns the timeout of an operation that gives none.
func DefaultTimeout(kind spec.OperationKind) spec.Duration {
	switch kind {
	case spec.RebootOperation:
		return spec.Rollout{}.WithDefaults().Timeout
	case spec.UpgradeOperation:
		return spec.Duration(time.Minute)
	default:
		return spec.Duration(10 * time.Minute)
	}
}

// clean puts an operation into its stored form.
func clean(in *spec.FleetOperation) error {
	kind, err := spec.Choose(string(in.Kind), in.Kind.Choices())
	if in.Kind = spec.OperationKind(kind); err != nil {
		return spec.Invalid("kind", "%s", err)
	}
	var errs spec.Errors
	in.Command = strings.TrimPrefix(strings.ReplaceAll(in.Command, "\r\n", "\n"), "\uFEFF")
	switch given := strings.TrimSpace(in.Command) != ""; {
	case in.Kind != spec.CommandOperation && given:
		errs.Add("command", "only an operation of the kind command has one")
	case in.Kind == spec.CommandOperation && !given:
		errs.Add("command", "give the command to run")
	case len(in.Command) > protocol.MaxScript:
		errs.Add("command", "a command has at most %d KiB", protocol.MaxScript>>10)
	case !utf8.ValidString(in.Command) || strings.ContainsRune(in.Command, 0):
		errs.Add("command", "this is not UTF-8 text")
	}
	// A whole line of sha256sum's will do.
	in.SHA256, _, _ = strings.Cut(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(in.SHA256)), "sha256:"), " ")
	if in.Binary = strings.TrimSpace(in.Binary); in.Kind != spec.UpgradeOperation && in.Binary+in.SHA256 != "" {
		errs.Add("binary", "only an upgrade has a binary and a checksum")
	}
	if in.Timeout != 0 && (time.Duration(in.Timeout) < time.Second || time.Duration(in.Timeout) > MaxTimeout) {
		errs.Add("timeout", "this must be from 1 second to %s", spec.Duration(MaxTimeout))
	}
	errs.Nest("rollout", states.CleanRollout(&in.Rollout))
	errs.Nest("targets", in.Targets.Check())
	switch {
	case in.Kind == spec.RebootOperation:
		in.Timeout = cmp.Or(in.Timeout, in.Rollout.Timeout)
	case in.Kind == spec.CommandOperation && !in.Rollout.None:
		// Its exit status is the verdict.
		in.Rollout.Pause = cmp.Or(in.Rollout.Pause, new(spec.Duration(0)))
	}
	in.Timeout = cmp.Or(in.Timeout, DefaultTimeout(in.Kind))
	return errs.Err()
}

// Start begins an operation on the nodes that its targets stand for now. A dry run only says how it would go.
func (s *Service) Start(ctx context.Context, actor models.Actor, in spec.FleetOperation, dryRun bool) (models.PlannedOperation, error) {
	faults := clean(&in)
	if err := cmp.Or(actor.Need(in.Needs()), faults); err != nil {
		return models.PlannedOperation{}, err
	}
	return database.Try(ctx, s.db, dryRun, func(tx *database.Tx) (out models.PlannedOperation, err error) {
		o := &operation{tx: tx, actor: actor, row: row{
			ID: uuid.New(), DomainID: actor.DomainID, Kind: in.Kind, Spec: in, State: models.OperationRunning, Reason: "about to start", Author: actor.Name,
		}}
		if err := s.prepare(o); err != nil {
			return out, err
		}
		if o.clock, err = lock(tx, actor); err != nil {
			return out, err
		}
		chosen, err := nodes.Select(tx.DB, actor, in.Targets)
		if _, invalid := errors.AsType[spec.Errors](err); invalid {
			var errs spec.Errors
			errs.Nest("targets", err)
			return out, errs
		} else if err != nil {
			return out, err
		}
		if err := o.insert(chosen); err != nil {
			return out, err
		}
		members, err := o.members()
		if err != nil {
			return out, err
		}
		out.Plan = o.forecast(members)
		if out.Plan.Digest = models.DigestOf(chosen); !dryRun {
			if err := o.admit(out.Plan); err != nil {
				return out, err
			}
			if err := s.jobs.Enqueue(tx, jobs.Operate, o.DomainID); err != nil {
				return out, err
			}
		}
		out.FleetOperation, err = read(tx.DB, actor, o.ID.String())
		return out, err
	})
}

// prepare names an operation, and works out what its agents are sent.
func (s *Service) prepare(o *operation) (err error) {
	in := &o.Spec
	if o.Kind == spec.RebootOperation {
		o.Name = "Reboot"
		return nil
	}
	o.Chore = &protocol.Chore{ID: o.ID, TimeoutMS: time.Duration(in.Timeout).Milliseconds(), Script: in.Command}
	if o.Kind == spec.CommandOperation {
		o.Name = models.Text("Run "+strings.Join(strings.Fields(in.Command), " "), maxName)
		return nil
	}
	o.Chore.SettleMS = max(time.Duration(*o.plan().Pause), leastSettle).Milliseconds()
	if in.Binary == "" {
		o.Name, o.Platform, o.Chore.Bytes = "Upgrade agents to "+protocol.Release, s.binary.Platform, s.binary.Bytes
		o.Chore.SHA256, err = s.binary.Checksum()
	} else {
		err = o.useImage()
	}
	if err == nil && in.SHA256 != "" && in.SHA256 != o.Chore.SHA256 {
		return spec.Invalid("sha256", "the binary has another SHA-256: %s", o.Chore.SHA256)
	}
	in.SHA256 = o.Chore.SHA256
	return err
}

func (o *operation) useImage() error {
	// This keeps the image until the operation, which then does, is stored.
	if err := o.tx.FollowDefinitions(o.actor); err != nil {
		return err
	}
	image, err := query.Get[models.Image](query.InDomain(o.tx.DB, "images", o.actor), "image", o.Spec.Binary)
	var errs spec.Errors
	switch {
	case err != nil:
		return cmp.Or(models.NestFaults(&errs, "binary", err), errs.Err())
	case image.State != models.ImageReady:
		return spec.Invalid("binary", "the image %s is %s", image.Name, image.State)
	case image.Kind != spec.AgentImage:
		return spec.Invalid("binary", "%s is an image of the kind %s, and this takes one that was added with the kind agent", image.Name, image.Kind)
	}
	o.Name, o.Spec.Binary, o.ImageID = "Upgrade agents to "+image.Name, image.Name, &image.ID
	o.Chore.SHA256, o.Chore.Bytes = image.SHA256, image.Bytes
	return nil
}

func (o *operation) insert(chosen []models.Node) error {
	o.CreatedAt, o.Spec.Targets.Nodes, o.Spec.Targets.Digest = o.clock.Now, nil, ""
	if err := o.tx.Exec("INSERT INTO operations SELECT * FROM json_populate_record(NULL::operations, ?::json)", database.JSON(o.row)).Error; err != nil {
		return err
	}
	return o.tx.Exec("INSERT INTO operation_nodes (operation_id, node_id, node_name, grouped_by) SELECT ?, n.id, n.name, ? FROM nodes n WHERE n.id = ANY (?::uuid[])",
		o.ID, states.GroupOf(o.Spec.Rollout.By), database.Array(models.IDsOf(chosen))).Error
}

// admit refuses a start that would come to nothing, and puts any other on the timeline.
// Nodes that cannot go say why from the start.
func (o *operation) admit(plan models.OperationPlan) error {
	var unfinished int64
	switch err := query.InDomain(o.tx.DB, "operations", o.actor).Where("ended_at IS NULL").Count(&unfinished).Error; {
	case err != nil:
		return err
	case o.clock.Frozen:
		return models.Refuse(models.Conflict, "Drover is frozen, and sends nothing to nodes")
	case unfinished > MaxOpen:
		return models.Refuse(models.Conflict, "the domain has %d unfinished operations, which is the limit; cancel those that are halted", MaxOpen)
	case plan.Going() == 0:
		var reasons []string
		for _, s := range plan.Skipped {
			reasons = append(reasons, some(s.Nodes[0].Name, len(s.Nodes))+": "+s.Reason)
		}
		return models.Refuse(models.Conflict, "none of the nodes can take part. %s", strings.Join(reasons[:min(len(reasons), 10)], "; "))
	}
	for _, s := range plan.Skipped {
		ids := make([]uuid.UUID, len(s.Nodes))
		for i, node := range s.Nodes {
			ids[i] = node.ID
		}
		err := o.tx.Exec("UPDATE operation_nodes SET message = ? WHERE operation_id = ? AND node_id = ANY (?::uuid[])",
			"is skipped unless this changes: "+s.Reason, o.ID, database.Array(ids)).Error
		if err != nil {
			return err
		}
	}
	started := o.event(models.Info, "started", "started on %s", models.Count(plan.Going(), "node"))
	if filter := o.Spec.Targets.Filter; filter != "" {
		started.Message += ", of those that match " + filter
	}
	if started.Diff = o.Spec.Command; o.Kind == spec.UpgradeOperation {
		started.Message += ", with the SHA-256 " + o.Spec.SHA256
	}
	return events.Record(o.tx, started)
}

// some names the first of several nodes.
func some(first string, total int) string {
	if total == 1 {
		return first
	}
	return fmt.Sprintf("%s and %d more", first, total-1)
}
