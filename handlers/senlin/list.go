package senlin

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

// maxAlternatives is how often a filter may be repeated.
const maxAlternatives = 100

// parseList reads a list as Senlin does: a key that repeats means any of its values, and a page is as large as it may be.
func parseList(params url.Values) (query.List, error) {
	var errs spec.Errors
	paging, filters := url.Values{}, url.Values{}
	for key, values := range params {
		key = strings.ToLower(strings.TrimSpace(key))
		for _, value := range values {
			switch value = strings.TrimSpace(value); {
			case value == "":
			case key == "global_project":
				errs.Nest(key, refuseGlobal(value))
			case key == "limit" && aboveLimit(value):
			case key == "limit" || key == "marker" || key == "sort":
				paging.Add(key, value)
			default:
				filters.Add(key, value)
			}
		}
	}
	list, err := query.Parse(paging)
	if errs.Nest("", err); list.Limit == 0 {
		list.Limit = query.MaxLimit
	}
	for _, key := range slices.Sorted(maps.Keys(filters)) {
		if len(filters[key]) > maxAlternatives || key == "" {
			errs.Add(key, "a filter has a name, and at most %d values", maxAlternatives)
		}
		list.Filter.All = append(list.Filter.All, query.Filter{Field: key, Values: filters[key]})
	}
	return list, errs.Capped().Err()
}

// aboveLimit reports a page size that is served in several pages.
func aboveLimit(value string) bool {
	limit, _ := strconv.Atoi(value) // too many digits give the largest int
	return limit > query.MaxLimit
}

func refuseGlobal(value string) error {
	global, err := spec.ParseBool(value)
	if global {
		return errors.New("a list covers one domain: use a token of each")
	}
	return err
}

// listOf answers with a page of rows under a key, and with the way to the next in the form that each client follows.
func listOf[Row, Shown any](c *call, key string, read func(context.Context, models.Actor, query.List) (models.Page[Row], error), show func(Row) Shown) (reply, error) {
	list, err := parseList(c.params)
	if err != nil {
		return reply{}, err
	}
	page, err := read(c.ctx, c.actor, list)
	if faults, _ := errors.AsType[spec.Errors](err); len(faults) == 1 && faults[0].Path == "marker" {
		return reply{}, spec.Invalid("marker", "%s is not the full id of a row of this list", spec.Quote(list.Marker))
	} else if err != nil {
		return reply{}, err
	}
	answer := found(key, each(page.Items, show))
	if page.Next != "" {
		// This marker holds the last row's place, so it is right even if that row then changes.
		next := maps.Clone(c.params)
		maps.DeleteFunc(next, func(key string, _ []string) bool { return strings.EqualFold(strings.TrimSpace(key), "marker") })
		next.Set("marker", page.Next)
		link := c.origin + c.echo.Request().URL.Path + "?" + next.Encode()
		answer.body["next"], answer.body["links"] = link, envelope{"next": link}
	}
	return answer, nil
}

// each is never nil, since a null in place of rows crashes the openstack command.
func each[Row, Shown any](rows []Row, show func(Row) Shown) []Shown {
	all := make([]Shown, len(rows))
	for i, row := range rows {
		all[i] = show(row)
	}
	return all
}
