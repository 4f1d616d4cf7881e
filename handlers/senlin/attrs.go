package senlin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/theory/jsonpath"
	"golang.org/x/sync/errgroup"

	"drover/models"
	"drover/models/spec"
)

const (
	maxPath = 512
	// A path into details asks the driver about each member: so many at once, and all within a time.
	detailsAtOnce = 8
	detailsLimit  = 2 * time.Minute
)

type attribute struct {
	ID    uuid.UUID `json:"id"`
	Value any       `json:"value"`
}

// parsePath reads a JSON path, whose "$." Senlin's users leave out.
func parsePath(text string) (*jsonpath.Path, error) {
	switch text = strings.TrimSpace(text); {
	case len(text) > maxPath:
		return nil, spec.Invalid("path", "this has at most %d bytes", maxPath)
	case strings.HasPrefix(text, "["):
		text = "$" + text
	case !strings.HasPrefix(text, "$"):
		text = "$." + text
	}
	// Each repeat of one of these multiplies the work.
	for _, mark := range []string{"$", "..", "?", ","} {
		if strings.Count(text, mark) > 1 {
			return nil, spec.Invalid("path", "this may have %q only once", mark)
		}
	}
	path, err := jsonpath.Parse(text)
	if err != nil {
		return nil, spec.Invalid("path", "%s is not a JSON path: %s", spec.Quote(text), err)
	}
	return path, nil
}

// collect answers with the first thing that a path finds in each member.
func (s *server) collect(c *call) (reply, error) {
	path, err := parsePath(c.pathValue("*"))
	if err != nil {
		return reply{}, err
	}
	k, err := s.Clusters.Cluster(c.ctx, c.actor, c.ref)
	if err != nil {
		return reply{}, err
	}
	limited, cancel := context.WithTimeout(c.ctx, detailsLimit)
	defer cancel()
	group, ctx := errgroup.WithContext(limited)
	group.SetLimit(detailsAtOnce)
	rows := make([]*attribute, len(k.Nodes))
	for i, member := range k.Nodes {
		group.Go(func() (err error) {
			shown := c.node(member.Node)
			if strings.Contains(path.String(), "details") {
				if shown.Details, err = s.details(ctx, c.actor, member.Node); models.Refused(err, models.NotFound) {
					return nil // deleted meanwhile
				} else if err != nil {
					return err
				}
			}
			rows[i], err = firstMatch(path, shown)
			return err
		})
	}
	if err = group.Wait(); errors.Is(limited.Err(), context.DeadlineExceeded) {
		err = models.Refuse(models.Unavailable, "the driver did not give the details of all members within %s", spec.Duration(detailsLimit))
	}
	return found("cluster_attributes", slices.DeleteFunc(rows, func(row *attribute) bool { return row == nil })), err
}

// firstMatch returns nil if the path finds nothing.
func firstMatch(path *jsonpath.Path, n node) (*attribute, error) {
	text, err := json.Marshal(n)
	if err != nil {
		return nil, err
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	matches := path.SelectLocated(tree)
	if len(matches) == 0 {
		return nil, nil
	}
	matches.Sort() // a map has no order of its own
	return &attribute{n.ID, matches[0].Node}, nil
}
