package hanlon

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/policies"
	"drover/services/query"
)

// The query parameters.
const (
	nodeParam     = "node_uuid"
	hardwareParam = "hw_id"
	policyParam   = "policy"
	filterParam   = "filter_str"
)

// each visits every item of a list, since Hanlon's have no pages.
func each[T any](c *call, list query.List, page func(context.Context, models.Actor, query.List) (models.Page[T], error), visit func(T) error) error {
	for list.Limit = query.MaxLimit; ; {
		got, err := page(c.ctx, c.actor, list)
		for i := 0; i < len(got.Items) && err == nil; i++ {
			err = visit(got.Items[i])
		}
		if list.Marker = got.Next; err != nil || got.Next == "" {
			return err
		}
	}
}

func (s *server) list(c *call) (none Success[any], err error) {
	const command = "get_all_active_models"
	if c.params.Has(nodeParam) || c.params.Has(hardwareParam) {
		id, err := s.selected(c)
		if err != nil {
			return none, err
		}
		return s.whole(c, command, id)
	}
	var list query.List
	if c.params.Has(policyParam) {
		id, err := s.Policies.LocatePolicy(c.ctx, c.actor, c.params.Get(policyParam))
		if err != nil {
			return none, err
		}
		list = list.Where("policy", id.String())
	}
	wanted, err := parseFilter(c.params.Get(filterParam))
	if err != nil {
		return none, err
	}
	stubs := []Stub{}
	if len(wanted) == 0 {
		err = each(c, list, s.Policies.ActiveModels, func(a models.ActiveModel) error {
			stubs = append(stubs, stubOf(s.Auth.URL(), a.ID))
			return nil
		})
	} else {
		err = each(c, list, s.Policies.Details, func(a models.ActiveModelDetail) error {
			passes, err := wanted.passes(objectOf(a))
			if passes {
				stubs = append(stubs, stubOf(s.Auth.URL(), a.ID))
			}
			return err
		})
	}
	return found(command, stubs), err
}

// selected returns the active model of the node that the query's one parameter names.
func (s *server) selected(c *call) (uuid.UUID, error) {
	switch {
	case len(c.params) != 1:
		return uuid.Nil, spec.Invalid("", "select the node with one of %s and %s, and nothing beside it", nodeParam, hardwareParam)
	case c.params.Has(nodeParam):
		return s.Policies.Locate(c.ctx, c.actor, policies.ByNodeID, c.params.Get(nodeParam))
	default:
		return s.Policies.Locate(c.ctx, c.actor, policies.ByHardware, c.params.Get(hardwareParam))
	}
}

func (s *server) show(c *call) (none Success[any], err error) {
	id, err := s.Policies.Locate(c.ctx, c.actor, policies.ByID, c.id)
	if err != nil {
		return none, err
	}
	return s.whole(c, "get_active_model_by_uuid", id)
}

func (s *server) whole(c *call, command string, id uuid.UUID) (Success[any], error) {
	a, err := s.Policies.ActiveModel(c.ctx, c.actor, id.String())
	return found(command, objectOf(a)), err
}

func (s *server) removeByID(c *call) (none Success[any], err error) {
	id, err := s.Policies.Locate(c.ctx, c.actor, policies.ByID, c.id)
	if err != nil {
		return none, err
	}
	return s.remove(c, "remove_active_model_by_uuid", id)
}

func (s *server) removeByNode(c *call) (none Success[any], err error) {
	id, err := s.selected(c)
	if err != nil {
		return none, err
	}
	return s.remove(c, "remove_active_model_by_hw_id", id)
}

func (s *server) remove(c *call, command string, id uuid.UUID) (Success[any], error) {
	_, err := s.Policies.Remove(c.ctx, c.actor, spec.Removal{ActiveModels: []string{id.String()}}, false)
	answer := found(command, fmt.Sprintf("Active Model [%s] removed", id))
	answer.Result, answer.Code = "Removed", http.StatusAccepted
	return answer, err
}

func (s *server) oneLog(c *call) (none Success[any], err error) {
	id, err := s.Policies.Locate(c.ctx, c.actor, policies.ByID, c.id)
	if err != nil {
		return none, err
	}
	return s.logs(c, query.List{}.Where("active_model", id.String()), false)
}

func (s *server) allLogs(c *call) (Success[any], error) { return s.logs(c, query.List{}, true) }

func (s *server) logs(c *call, list query.List, withNode bool) (Success[any], error) {
	rows := []LogRow{}
	err := each(c, list, s.Policies.Log, func(t models.Transition) error {
		row := RowOf(t)
		if withNode {
			row.NodeUUID = t.NodeID
		}
		rows = append(rows, row)
		return nil
	})
	return found("get_active_model_logs", rows), err
}
