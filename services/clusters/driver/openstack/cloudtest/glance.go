package cloudtest

import (
	"net/http"
	"strings"
)

type image struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	Server string `json:"instance_uuid,omitempty"`
	task   task
}

func (c *Cloud) image(id string) *image {
	return find(c.images, func(i *image) bool { return i.ID == id })
}

func glanceFault(status int, message string) answer {
	return answer{status: status, body: object{"code": http.StatusText(status), "title": http.StatusText(status), "message": message}}
}

func (c *Cloud) glance() map[string]handler {
	return map[string]handler{
		"GET /image/v2/images": func(r *http.Request) answer {
			name := r.URL.Query().Get("name")
			if operator, value, has := strings.Cut(name, ":"); has && operator != "eq" {
				return glanceFault(http.StatusBadRequest, "Unable to filter by unknown operator.")
			} else if has {
				name = value
			}
			found := []*image{}
			for _, i := range c.images {
				if name == "" || i.Name == name {
					i.task.look()
					found = append(found, i)
				}
			}
			return ok(object{"images": found, "first": "/v2/images", "schema": "/v2/schemas/images"})
		},
		"GET /image/v2/images/{id}": func(r *http.Request) answer {
			i := c.image(r.PathValue("id"))
			if i == nil {
				return glanceFault(http.StatusNotFound, "No image found with ID "+r.PathValue("id"))
			}
			i.task.look()
			return ok(i)
		},
	}
}
