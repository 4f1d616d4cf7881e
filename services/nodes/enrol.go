package nodes

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
)

// Enrol makes a node for an agent that holds a join token. It never takes over
// another node, whatever the name; a credential that is already known gets its own node back,
// and a node's one-time token gets that node.
func (s *Service) Enrol(ctx context.Context, in protocol.Enrolment) (protocol.Enrolled, error) {
	var errs spec.Errors
	var err error
	if len(in.Credential) < protocol.MinCredential {
		errs.Add("credential", "this needs at least %d random characters", protocol.MinCredential)
	}
	in.Name, err = spec.CleanNodeName(in.Name)
	errs.Nest("name", err)
	in.Tags, err = spec.CleanTags(in.Tags)
	errs.Nest("tags", err)
	in.Facts, err = CleanFacts(in.Facts)
	errs.Nest("facts", err)
	if len(errs) > 0 {
		return protocol.Enrolled{}, errs
	}
	return s.enrolments.Do(ctx, in)
}

type enrolment = database.Call[protocol.Enrolment, protocol.Enrolled]

// newNode is a row of the table, where models.Node is a row of the view.
type newNode struct {
	ID             uuid.UUID
	DomainID       uuid.UUID
	Name           string
	Status         models.NodeStatus
	StatusReason   string
	PhysicalID     string
	CredentialHash []byte
	ProfileID      uuid.UUID
	// These are there from the start, since each later version of the row goes into a dozen indexes.
	Tags        models.Strings
	Address, OS string
}

func (newNode) TableName() string { return "nodes" }

// arrivals gathers the rows of a batch of new nodes.
type arrivals struct {
	nodes    []newNode
	tags     []models.NodeTag
	facts    map[uuid.UUID]spec.Values
	events   []models.Event
	byDomain map[uuid.UUID][]uuid.UUID
}

func (s *Service) enrol(tx *database.Tx, calls []*enrolment) error {
	secrets, hashes := make([]string, len(calls)), make([][]byte, len(calls))
	for i, call := range calls {
		secrets[i], hashes[i] = call.In.Token, auth.Hash(call.In.Credential)
	}
	tokens, err := auth.LockJoinTokens(tx, secrets)
	if err != nil {
		return err
	}
	var known []newNode
	if err := tx.Find(&known, "credential_hash = ANY (?::bytea[])", database.Array(hashes)).Error; err != nil {
		return err
	}
	batch := arrivals{facts: map[uuid.UUID]spec.Values{}, byDomain: map[uuid.UUID][]uuid.UUID{}}
	for i, call := range calls {
		at := slices.IndexFunc(known, func(n newNode) bool { return slices.Equal(n.CredentialHash, hashes[i]) })
		if at < 0 {
			var token models.Token
			if token, call.Err = tokens.Use(call.In.Token, call.In.Tags); call.Err != nil {
				continue
			}
			var node newNode
			if token.NodeID == nil {
				node = batch.add(call.In, token, hashes[i])
			} else if node, err = s.claim(tx, token, hashes[i], call.In.Facts); err != nil {
				return err
			}
			at, known = len(known), append(known, node)
		}
		call.Out = protocol.Enrolled{NodeID: known[at].ID, Name: known[at].Name}
	}
	if len(batch.nodes) == 0 {
		return nil
	}
	if err := tokens.Save(tx); err != nil {
		return err
	}
	return s.store(tx, batch)
}

func (a *arrivals) add(in protocol.Enrolment, token models.Token, credential []byte) newNode {
	id := uuid.New()
	node := newNode{
		ID: id, DomainID: token.DomainID, Name: in.Name, Status: models.NodeActive, StatusReason: "Joined by itself",
		PhysicalID: id.String(), CredentialHash: credential, ProfileID: token.DomainID,
	}
	node.Address, node.OS = summary(in.Facts)
	a.facts[id] = in.Facts
	a.byDomain[node.DomainID] = append(a.byDomain[node.DomainID], id)

	all := slices.Clone(token.Tags)
	for _, tag := range token.Tags {
		a.tags = append(a.tags, models.NodeTag{NodeID: id, Tag: tag, Source: models.TagByToken, GivenBy: token.Name})
	}
	for _, tag := range in.Tags {
		if !slices.Contains(token.Tags, tag) {
			all = append(all, tag)
			a.tags = append(a.tags, models.NodeTag{NodeID: id, Tag: tag, Source: models.TagByAgent})
		}
	}
	node.Tags = slices.Sorted(slices.Values(all))
	a.nodes = append(a.nodes, node)
	message := "Joined with token " + token.Name
	if len(all) > 0 {
		message += fmt.Sprintf(", tagged %s", strings.Join(all, ", "))
	}
	a.events = append(a.events, models.Event{Kind: "node.joined", Message: message}.
		On(models.NodeRef{ID: id, Name: node.Name}).By(models.Agent(node.DomainID, id, node.Name)))
	return node
}

func (s *Service) store(tx *database.Tx, batch arrivals) error {
	if err := tx.Create(&batch.nodes).Error; err != nil {
		return err
	}
	if len(batch.tags) > 0 {
		if err := tx.Create(&batch.tags).Error; err != nil {
			return err
		}
	}
	for domainID, ids := range batch.byDomain {
		err := tx.Exec("INSERT INTO node_states (node_id, domain_id, tags, enrolled, targets_due_at) SELECT id, domain_id, tags, true, now() FROM nodes WHERE id = ANY (?::uuid[])", database.Array(ids)).Error
		if err != nil {
			return err
		}
		if err := s.jobs.Enqueue(tx, jobs.Retarget, domainID); err != nil {
			return err
		}
	}
	if _, err := writeFacts(tx, batch.facts); err != nil {
		return err
	}
	return events.Record(tx, batch.events...)
}

// Authenticate returns the actor of the agent that holds a credential. A fleet that connects at once shares one query after another.
func (s *Service) Authenticate(ctx context.Context, credential string) (models.Actor, error) {
	return s.credentials.Do(ctx, string(auth.Hash(credential)))
}

func authenticate(tx *database.Tx, calls []*database.Call[string, models.Actor]) error {
	hashes := make([][]byte, len(calls))
	for i, call := range calls {
		hashes[i] = []byte(call.In)
	}
	var found []newNode
	err := tx.Select("id, domain_id, name, credential_hash").Find(&found, "credential_hash = ANY (?::bytea[])", database.Array(hashes)).Error
	actors := make(map[string]models.Actor, len(found))
	for _, node := range found {
		agent := models.Agent(node.DomainID, node.ID, node.Name)
		agent.Proof = string(node.CredentialHash)
		actors[agent.Proof] = agent
	}
	for _, call := range calls {
		if call.Out = actors[call.In]; call.Out.ID == uuid.Nil {
			call.Err = models.Refuse(models.Unauthenticated, "no node has this credential; it was revoked or replaced, its node was deleted, or this is another Drover")
		}
	}
	return err
}
