package states

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/resources"
)

const (
	// maxExpansions bounds the templates that one save resolves in looking for clashes.
	maxExpansions = 200
	// maxClashWarnings is how many other configurations one save names.
	maxClashWarnings = 10
	cachedClaims     = 4096
)

// readsMachine errs towards yes, which only costs time.
var readsMachine = regexp.MustCompile(`(?i)\b(node|facts)\b`)

// overlap is some nodes that have another configuration, and are alike in all that usually decides their paths.
type overlap struct {
	NodeID, ConfigurationID uuid.UUID
	Configuration, Hash     string
	Revision, Nodes         int
}

// claim is a resource's claim, with words for it that show nothing sensitive.
type claim struct {
	resources.Claim
	words string
}

// clashFinder works out what configurations claim on nodes.
type clashFinder struct {
	*Service
	*expander
	expansions int
	// own holds the claims that are a node's own, by the node's id and the content's hash.
	own map[string][]claim
}

// warnOfClashes says which other configurations hold something that c claims on some of its targets.
func (s *Service) warnOfClashes(tx *database.Tx, c models.Configuration, targets []models.NodeRef) (warnings []string, err error) {
	if c.Spec.Mode == spec.MonitorOnly || len(targets) == 0 {
		return nil, nil
	}
	overlaps, err := readOverlaps(tx, c, targets)
	if err != nil || len(overlaps) == 0 {
		return nil, err
	}
	ids := make([]uuid.UUID, len(overlaps))
	for i, o := range overlaps {
		ids[i] = o.NodeID
	}
	f := clashFinder{Service: s, own: map[string][]claim{}}
	if f.expander, err = newExpander(tx.DB, c.DomainID, ids); err != nil {
		return nil, err
	}
	latest, err := readEdition(tx.DB, c.ID, c.Revision)
	if err != nil {
		return nil, err
	}
	named := map[uuid.UUID]bool{}
	for i := 0; i < len(overlaps) && len(warnings) < maxClashWarnings; i++ {
		o := overlaps[i]
		if named[o.ConfigurationID] {
			continue
		}
		what, err := f.clash(latest, o)
		if err != nil {
			return nil, err
		}
		if what == "" {
			continue
		}
		where := f.nodes[o.NodeID].Name
		if o.Nodes > 1 {
			where += " and " + models.Count(o.Nodes-1, "node") + " like it"
		}
		named[o.ConfigurationID] = true
		warnings = append(warnings, fmt.Sprintf("It clashes with the configuration %s: both manage %s on %s. Whichever claims it later fails there, and changes nothing.", o.Configuration, what, where))
	}
	return warnings, nil
}

// readOverlaps takes each other configuration's largest group first, so that none goes unseen when time runs out.
func readOverlaps(tx *database.Tx, c models.Configuration, targets []models.NodeRef) (overlaps []overlap, err error) {
	ids := make([]uuid.UUID, len(targets))
	for i, node := range targets {
		ids[i] = node.ID
	}
	var singled []string
	for _, o := range c.Spec.Overrides {
		singled = append(singled, o.Nodes...)
	}
	err = tx.Raw(`
		SELECT (array_agg(n.id ORDER BY n.name))[1] AS node_id, c.id AS configuration_id, c.name AS configuration, a.hash, a.revision, count(*) AS nodes
		FROM assignments a JOIN nodes n ON n.id = a.node_id JOIN configurations c ON c.id = a.configuration_id
		WHERE a.node_id = ANY (?::uuid[]) AND c.id <> ? AND a.revision IS NOT NULL AND c.spec->>'mode' <> ?
		GROUP BY c.id, a.hash, a.revision, n.os, n.tags, n.cluster_id, CASE WHEN ARRAY[lower(n.name), n.id::text] && ARRAY(SELECT lower(unnest(?::text[]))) THEN n.id END
		ORDER BY row_number() OVER (PARTITION BY c.id ORDER BY count(*) DESC), c.name LIMIT ?`,
		database.Array(ids), c.ID, spec.MonitorOnly, database.Array(singled), cachedClaims/4).Scan(&overlaps).Error
	return overlaps, err
}

// clash words the first thing that both latest and the other configuration claim on the overlap's node.
func (f *clashFinder) clash(latest *edition, o overlap) (string, error) {
	content, err := latest.content(f.nodes[o.NodeID])
	if err != nil {
		return "", err
	}
	ours, err := f.claimsOf(content.Hash, o.NodeID, func() (*edition, error) { return latest, nil })
	if err != nil || len(ours) == 0 {
		return "", err
	}
	theirs, err := f.claimsOf(o.Hash, o.NodeID, func() (*edition, error) { return readEdition(f.expander.db, o.ConfigurationID, o.Revision) })
	holders := resources.Holders[bool]{}
	for _, c := range theirs {
		holders.Take(c.Claim, false)
	}
	for _, c := range ours {
		if _, taken := holders.Rival(c.Claim, true); taken {
			return c.words, nil
		}
	}
	return "", err
}

// claimsOf returns none for a template that the node could not resolve, or once enough have been resolved.
func (f *clashFinder) claimsOf(hash string, nodeID uuid.UUID, read func() (*edition, error)) ([]claim, error) {
	claims, known := f.claims.Get(hash)
	if !known {
		claims, known = f.own[nodeID.String()+hash]
	}
	if known || f.expansions >= maxExpansions {
		return claims, nil
	}
	f.expansions++
	e, err := read()
	if err != nil {
		return nil, err
	}
	t, err := f.template(e)
	if err != nil {
		return nil, err
	}
	expanded, _ := f.expand(e, nodeID) // the node reports that fault itself
	for _, one := range expanded {
		for _, c := range one.Resource.Claims() {
			claims = append(claims, claim{c, one.Resource.Describe(c)})
		}
	}
	text, err := json.Marshal(t)
	if readsMachine.Match(text) {
		f.own[nodeID.String()+hash] = claims
	} else {
		f.claims.Add(hash, claims)
	}
	return claims, err
}
