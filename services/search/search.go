// Package search finds an object of any kind by what a person has of it: a name, an id, an address, a tag or a serial.
package search

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// Limits on one search.
const (
	MaxLength = 200
	// PerKind keeps a thousand nodes from hiding the one cluster.
	PerKind = 8
)

// atOnce is how many kinds are searched at a time.
const atOnce = 3

// switchMAC is a MAC as network switches print it.
var switchMAC = regexp.MustCompile(`^[0-9a-f]{4}([.-][0-9a-f]{4}){2}$`)

// Find returns what the actor may see and has all the words of text, the best fits first.
// A first word may name the kind, as in "cluster web".
func Find(ctx context.Context, db *database.DB, actor models.Actor, text string) ([]models.Hit, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	if len(text) > MaxLength {
		return nil, spec.Invalid("q", "a search has at most %d bytes", MaxLength)
	}
	text = strings.ToLower(strings.Join(strings.Fields(models.Text(text, MaxLength)), " "))
	text = switchMAC.ReplaceAllStringFunc(text, func(mac string) string { return cmp.Or(spec.CleanMAC(mac), mac) })
	byKind, near := make([][]ranked, len(kinds)), map[string]func() ([]uuid.UUID, error){}
	var searches errgroup.Group
	searches.SetLimit(atOnce)
	for i, k := range kinds {
		if text == "" || !actor.Can(cmp.Or(k.needs, spec.PermitRead)) {
			continue
		}
		// Other kinds are still searched for all the words, since a node may be called "cluster head".
		words, _ := strings.CutPrefix(text, k.noun+" ")
		if near[words] == nil {
			near[words] = sync.OnceValues(func() ([]uuid.UUID, error) { return candidates(db.Read(ctx), actor, words) })
		}
		nodes := near[words]
		searches.Go(func() (err error) {
			byKind[i], err = k.find(db.Read(ctx), actor, words, text, nodes)
			return err
		})
	}
	if err := searches.Wait(); err != nil {
		return nil, err
	}
	found := slices.Concat(byKind...)
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Compare(a.Rank, b.Rank) })
	hits := make([]models.Hit, len(found))
	for i, r := range found {
		if hits[i] = r.Hit; r.Kind == tagNoun {
			// A tag has no page but the list of its nodes.
			hits[i].Path += "?tag=" + url.QueryEscape(r.Name)
		}
	}
	return hits, nil
}

type ranked struct {
	models.Hit
	Rank int
}

func (k kind) find(db *gorm.DB, actor models.Actor, words, whole string, nodes func() ([]uuid.UUID, error)) (found []ranked, _ error) {
	name := cmp.Or(k.name, "name")
	matches, err := k.condition(name, words)
	if err != nil {
		return nil, err
	}
	if k.node != "" {
		near, err := nodes()
		if err != nil {
			return nil, err
		}
		matches = gorm.Expr("("+k.node+" = ANY (?::uuid[]) OR ?) AND ?", database.Array(near), query.ShortID("id", words), matches)
	}
	err = db.Raw(`
		SELECT ?::text AS kind, COALESCE(id::text, '') AS id, `+name+` AS name, left(COALESCE(`+cmp.Or(k.detail, "''")+`, ''), 120) AS detail, `+k.path+` AS path,
			CASE WHEN lower(`+name+`) IN ( ?, ?) THEN 0 WHEN starts_with(lower(`+name+`), ?) THEN 1 WHEN strpos(lower(`+name+`), ?) > 0 THEN 2 ELSE 3 END AS rank
		FROM `+k.from+` WHERE domain_id = ? AND ? ORDER BY rank, lower(`+name+`), 2 LIMIT ?`,
		k.noun, words, whole, words, words, actor.DomainID, matches, PerKind).Scan(&found).Error
	return found, err
}

// condition holds for the objects that have all the words. Their name is the SQL given.
func (k kind) condition(name, words string) (clause.Expr, error) {
	if k.plain {
		matches := gorm.Expr("true")
		for word := range strings.FieldsSeq(words) {
			matches = gorm.Expr("? AND ?", matches, query.Holds(name, word))
		}
		return matches, nil
	}
	schema := query.Schema{Fields: []query.Field{query.Ref("ref", "id", "''"), query.Search(append([]string{name}, k.sought...)...)}}
	ways := []query.Filter{{Field: "ref", Values: []string{words}}}
	if !k.history {
		ways = append(ways, query.Filter{Field: "q", Values: []string{words}})
	}
	return schema.Condition(query.Filter{Any: ways})
}
