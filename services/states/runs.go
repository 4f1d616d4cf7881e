package states

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/nodes"
	"drover/services/query"
)

// Limits on previews and runs.
const (
	// MaxPreviewNodes is how many of a configuration's targets a preview asks.
	MaxPreviewNodes = 1000
	// MaxRunGroups is how many different answers are shown.
	MaxRunGroups = 200
	PreviewTime  = 2 * time.Minute
	RunTime      = 20 * time.Minute
)

// ErrNothingToPreview refuses a preview of a save that makes no revision.
var ErrNothingToPreview = models.Refuse(models.Conflict, "this changes no configuration, so there is nothing to preview")

// survey gathers the requests of one run.
type survey struct {
	kind     protocol.RequestKind
	subjects []string
	targets  int
	requests []gateway.Request
	contents []protocol.Content
}

// Preview has the online targets check what a save would give them, and saves nothing. It needs the author
// permission, since a check runs the template's guards on the nodes. The answers come by Run.
func (s *Service) Preview(ctx context.Context, actor models.Actor, save func(*database.Tx) error) (models.Run, error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (run models.Run, err error) {
		if err := tx.EditDefinitions(actor); err != nil {
			return run, err
		}
		if err := tx.Exec("SAVEPOINT preview").Error; err != nil {
			return run, err
		}
		if err := save(tx); err != nil {
			return run, err
		}
		var revised []editionKey
		err = tx.Raw(`
			SELECT c.id AS configuration_id, r.number FROM configurations c JOIN revisions r ON (r.configuration_id, r.number) = (c.id, c.revision)
			WHERE c.domain_id = ? AND r.created_at = now() ORDER BY c.name`, actor.DomainID).Scan(&revised).Error
		if err != nil {
			return run, err
		}
		if len(revised) == 0 {
			return run, ErrNothingToPreview
		}
		v := survey{kind: protocol.RequestPreview}
		for _, key := range revised {
			if err := v.addPreview(tx, actor, key); err != nil {
				return run, err
			}
		}
		if err := tx.Exec("ROLLBACK TO SAVEPOINT preview").Error; err != nil {
			return run, err
		}
		return v.start(tx, actor, PreviewTime, "Previewed a change to ")
	})
}

func (v *survey) addPreview(tx *database.Tx, actor models.Actor, key editionKey) error {
	e, err := readEdition(tx.DB, key.ConfigurationID, key.Number)
	if err != nil {
		return err
	}
	ids, total, err := onlineTargets(tx.DB, key.ConfigurationID, gorm.Expr("true"))
	if err != nil {
		return err
	}
	ids = ids[:min(len(ids), MaxPreviewNodes)]
	candidates, err := readCandidates(tx.DB, ids)
	if err != nil {
		return err
	}
	holds, err := holdsOn(tx.DB, ids)
	if err != nil {
		return err
	}
	shared := append([]string{e.TemplateHash}, slices.Sorted(maps.Values(e.Secrets))...)
	for _, node := range candidates {
		if e.withholds(node, holds[pair{node.ID, e.ConfigurationID}]) != "" {
			continue
		}
		content, err := e.content(node)
		if err != nil {
			return err
		}
		v.requests = append(v.requests, gateway.Request{NodeID: node.ID, ConfigurationID: e.ConfigurationID, Configuration: e.Name, Hashes: append([]string{content.Hash}, shared...)})
	}
	body, err := readContent(tx.DB, actor.DomainID, e.TemplateHash)
	v.contents = append(slices.AppendSeq(v.contents, maps.Values(e.variants)), protocol.Content{Hash: e.TemplateHash, Body: body})
	v.subjects, v.targets = append(v.subjects, e.Name), v.targets+total
	return err
}

// onlineTargets returns those of a configuration's assignments a that meet a condition and are online, and how many meet it.
func onlineTargets(db *gorm.DB, configurationID uuid.UUID, where clause.Expr) (ids []uuid.UUID, total int, err error) {
	var rows []holder
	err = db.Raw("SELECT n.id, n.online FROM assignments a JOIN node_readings n ON n.id = a.node_id WHERE a.configuration_id = ? AND ? ORDER BY n.id", configurationID, where).Scan(&rows).Error
	for _, row := range rows {
		if row.Online {
			ids = append(ids, row.ID)
		}
	}
	return ids, len(rows), err
}

// RunNow has the online nodes of a configuration run the revision that each has, without waiting for its schedule or window.
func (s *Service) RunNow(ctx context.Context, actor models.Actor, ref string, in spec.Run) (models.Run, error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (run models.Run, err error) {
		c, ids, total, err := runners(tx.DB, actor, ref, in)
		if err != nil {
			return run, err
		}
		v := survey{kind: protocol.RequestRun, subjects: []string{c.Name}, targets: total}
		for _, id := range ids {
			v.requests = append(v.requests, gateway.Request{NodeID: id, ConfigurationID: c.ID, Configuration: c.Name, Repair: in.Repair})
		}
		return v.start(tx, actor, RunTime, map[bool]string{false: "Asked for a run of ", true: "Asked for a repair of "}[in.Repair])
	})
}

// RunReach returns the nodes that RunNow would ask.
func (s *Service) RunReach(ctx context.Context, actor models.Actor, ref string, in spec.Run) (models.Reach, error) {
	db := s.db.Read(ctx)
	_, ids, _, err := runners(db, actor, ref, in)
	var asked []models.NodeRef
	if err == nil {
		err = db.Raw("SELECT id, name FROM nodes WHERE id = ANY (?::uuid[])", database.Array(ids)).Scan(&asked).Error
	}
	return models.ReachOf(asked), err
}

// runners returns those of the chosen nodes that have a configuration and are online, and how many have it.
func runners(db *gorm.DB, actor models.Actor, ref string, in spec.Run) (c models.Configuration, ids []uuid.UUID, total int, err error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return c, nil, 0, err
	}
	if len(in.Nodes) > MaxTargetNodes {
		return c, nil, 0, spec.Invalid("nodes", "name at most %d, or none for all", MaxTargetNodes)
	}
	if c, err = FindConfiguration(db, actor, ref); err != nil {
		return c, nil, 0, err
	}
	chosen := make([]uuid.UUID, len(in.Nodes))
	for i, node := range in.Nodes {
		if chosen[i], err = nodes.Find(db, actor, node); err != nil {
			return c, nil, 0, err
		}
	}
	var without []string
	err = db.Raw(`
		SELECT name FROM nodes n WHERE id = ANY (?::uuid[])
		AND NOT EXISTS (SELECT FROM assignments WHERE (node_id, configuration_id) = (n.id, ?) AND revision IS NOT NULL) ORDER BY name`, database.Array(chosen), c.ID).Scan(&without).Error
	if err != nil {
		return c, nil, 0, err
	}
	if len(without) > 0 {
		return c, nil, 0, models.Refuse(models.Conflict, "configuration %s is not given to %s", c.Name, some(without))
	}
	ids, total, err = onlineTargets(db, c.ID, gorm.Expr("a.revision IS NOT NULL AND (? OR n.id = ANY (?::uuid[]))", len(chosen) == 0, database.Array(chosen)))
	if err == nil && len(ids) == 0 {
		err = models.Refuse(models.Conflict, "none of the nodes that would run %s is online", c.Name)
	}
	return c, ids, total, err
}

func (v *survey) start(tx *database.Tx, actor models.Actor, lasts time.Duration, verb string) (run models.Run, err error) {
	clock, err := gateway.ReadClock(tx.DB)
	if err != nil {
		return run, err
	}
	if clock.Frozen {
		return run, models.Refuse(models.Conflict, "Drover is frozen, and sends nothing to nodes")
	}
	id, subject, expires := uuid.New(), models.Text(strings.Join(v.subjects, ", "), maxSummary), clock.Now.Add(lasts)
	err = tx.Exec("INSERT INTO runs (id, domain_id, kind, subject, author, targets, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?)",
		id, actor.DomainID, v.kind, subject, actor.Name, v.targets, expires).Error
	if err != nil {
		return run, err
	}
	for i := range v.requests {
		r := &v.requests[i]
		r.ID, r.RunID, r.Kind, r.ExpiresAt = uuid.New(), &id, v.kind, expires
	}
	if err := storeContents(tx, actor.DomainID, v.contents...); err != nil {
		return run, err
	}
	if err := gateway.Ask(tx, v.requests); err != nil {
		return run, err
	}
	event := models.Event{Kind: "run.started", Message: verb + subject + " on " + models.Count(len(v.requests), "node")}
	if err := events.Record(tx, event.About(id, subject).By(actor)); err != nil {
		return run, err
	}
	return readRun(tx.DB, actor, id)
}

// Run returns a preview or a run, with the answers so far. It is kept for a day.
func (s *Service) Run(ctx context.Context, actor models.Actor, ref string) (models.Run, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Run{}, err
	}
	id, err := uuid.Parse(ref)
	if err != nil {
		return models.Run{}, query.NotFound("run", ref)
	}
	return database.View(ctx, s.db, func(db *gorm.DB) (models.Run, error) { return readRun(db, actor, id) })
}

func readRun(db *gorm.DB, actor models.Actor, id uuid.UUID) (models.Run, error) {
	run, err := query.Take[models.Run](query.InDomain(db, "runs", actor).Select("*, expires_at < now() AS done").Where("id = ?", id), "run", id.String())
	if err != nil {
		return run, err
	}
	var rows []struct {
		models.NodeRef
		RequestID             uuid.UUID
		Configuration, Digest string
	}
	err = db.Raw("SELECT n.id, n.name, q.id AS request_id, q.configuration, q.digest FROM requests q JOIN nodes n ON n.id = q.node_id WHERE q.run_id = ? ORDER BY n.name", id).Scan(&rows).Error
	if err != nil {
		return run, err
	}
	type group struct {
		example uuid.UUID
		nodes   []models.NodeRef
	}
	var silent []models.NodeRef
	var groups []*group
	byAnswer := map[[2]string]*group{}
	for _, row := range rows {
		key := [2]string{row.Configuration, row.Digest}
		if row.Digest == "" {
			silent = append(silent, row.NodeRef)
			continue
		}
		if byAnswer[key] == nil {
			byAnswer[key] = &group{example: row.RequestID}
			groups = append(groups, byAnswer[key])
		}
		byAnswer[key].nodes = append(byAnswer[key].nodes, row.NodeRef)
	}
	run.Asked, run.Answered, run.Silent = len(rows), len(rows)-len(silent), models.ReachOf(silent)
	run.Done, run.Groups = run.Done || len(silent) == 0, []models.RunGroup{}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(len(b.nodes), len(a.nodes)) })
	groups = groups[:min(len(groups), MaxRunGroups)]
	examples := make([]uuid.UUID, len(groups))
	for i, g := range groups {
		examples[i] = g.example
	}
	var answers []struct {
		Configuration string
		Answer        protocol.Answer `gorm:"serializer:json"`
	}
	err = db.Raw("SELECT q.configuration, q.answer FROM unnest(?::uuid[]) WITH ORDINALITY e (id, place) LEFT JOIN requests q USING (id) ORDER BY e.place", database.Array(examples)).Scan(&answers).Error
	for i, a := range answers {
		run.Groups = append(run.Groups, models.RunGroup{
			Configuration: a.Configuration, Status: a.Answer.Status, Message: a.Answer.Message,
			Resources: append([]protocol.ResourceResult{}, a.Answer.Resources...), Nodes: models.ReachOf(groups[i].nodes),
		})
	}
	return run, err
}
