package cloudtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

const computePath = "/compute/v2.1"

var (
	flavorNames = map[string]string{"1": Flavor, "2": LargeFlavor}
	cores       = map[string]int{Flavor: 1, LargeFlavor: 4}
	accepted    = answer{status: http.StatusAccepted}
)

func novaFault(status int, format string, args ...any) answer {
	names := map[int]string{400: "badRequest", 403: "forbidden", 404: "itemNotFound", 409: "conflictingRequest"}
	return answer{status: status, body: object{cmp.Or(names[status], "computeFault"): object{"code": status, "message": fmt.Sprintf(format, args...)}}}
}

func invalid(format string, args ...any) answer {
	return novaFault(http.StatusBadRequest, format, args...)
}

// minor returns the x of microversion 2.x.
func minor(r *http.Request) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(r.Header.Get("OpenStack-API-Version"), "compute 2."))
	return n
}

func (c *Cloud) nova() map[string]handler {
	routes := map[string]handler{
		"GET /flavors/detail":                      c.listFlavors,
		"GET /os-keypairs/{name}":                  showKeyPair,
		"GET /servers/detail":                      c.listServers,
		"POST /servers":                            c.createServer,
		"GET /servers/{id}":                        c.onServer(func(s *Server, _ *http.Request) answer { return ok(object{"server": c.view(s)}) }),
		"PUT /servers/{id}":                        c.onServer(c.rename),
		"DELETE /servers/{id}":                     c.onServer(c.deleteServer),
		"POST /servers/{id}/action":                c.onServer(c.serverAction),
		"GET /servers/{id}/os-instance-actions":    c.onServer(listActions),
		"POST /servers/{id}/metadata":              c.onServer(changeMetadata),
		"DELETE /servers/{id}/metadata/{key}":      c.onServer(changeMetadata),
		"POST /servers/{id}/os-interface":          c.onServer(c.attachInterface),
		"DELETE /servers/{id}/os-interface/{port}": c.onServer(c.detachInterface),
	}
	mounted := map[string]handler{}
	for pattern, h := range routes {
		mounted[strings.Replace(pattern, " ", " "+computePath, 1)] = func(r *http.Request) answer {
			if minor(r) < 52 {
				return novaFault(http.StatusNotAcceptable, "This fake speaks only microversions from 2.52 on.")
			}
			return h(r)
		}
	}
	return mounted
}

func (c *Cloud) onServer(h func(*Server, *http.Request) answer) handler {
	return func(r *http.Request) answer {
		id := r.PathValue("id")
		if s := c.server(id); s != nil && r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, id) {
			s.task.look()
		}
		s := c.server(id)
		if s == nil {
			return novaFault(http.StatusNotFound, "Instance %s could not be found.", id)
		}
		return h(s, r)
	}
}

// listFlavors gives one to a page, so that a client must follow the links.
func (c *Cloud) listFlavors(r *http.Request) answer {
	n, _ := strconv.Atoi(r.URL.Query().Get("marker"))
	id := strconv.Itoa(n + 1)
	if flavorNames[id] == "" {
		return ok(object{"flavors": []object{}})
	}
	return ok(object{
		"flavors":       []object{{"id": id, "name": flavorNames[id], "vcpus": cores[flavorNames[id]], "ram": 2048, "disk": 20, "swap": ""}},
		"flavors_links": []object{{"rel": "next", "href": c.URL + r.URL.Path + "?marker=" + id}},
	})
}

func showKeyPair(r *http.Request) answer {
	if name := r.PathValue("name"); name != KeyPair {
		return novaFault(http.StatusNotFound, "Keypair %s not found for this user.", name)
	}
	return ok(object{"keypair": object{"name": KeyPair, "type": "ssh"}})
}

func (c *Cloud) listServers(r *http.Request) answer {
	name, err := regexp.Compile("(?i)" + r.URL.Query().Get("name"))
	if err != nil {
		return invalid("Invalid input for query parameter name.")
	}
	found, tag := []object{}, r.URL.Query().Get("tags")
	for _, s := range slices.Backward(c.servers) {
		if name.MatchString(s.Name) && (tag == "" || slices.Contains(s.Tags, tag)) && s.Status != "SOFT_DELETED" {
			found = append(found, c.view(s))
		}
	}
	return ok(object{"servers": found})
}

// boot is what the requests to create and to rebuild share.
type boot struct {
	Image       string `json:"imageRef"`
	AdminPass   string `json:"adminPass"`
	UserData    []byte `json:"user_data"`
	DiskConfig  string `json:"OS-DCF:diskConfig"`
	Personality []struct {
		Path     string
		Contents []byte
	}
}

func (c *Cloud) checkBoot(b boot, r *http.Request) (refusal answer, refused bool) {
	switch i := c.image(b.Image); {
	case len(b.Personality) > 0 && minor(r) >= 57:
		return invalid("Additional properties are not allowed ('personality' was unexpected)"), true
	case len(b.UserData)*4/3 > 65535:
		return invalid("Invalid input for field/attribute user_data. Value: %q is too long", b.UserData), true
	case b.Image != "" && i == nil:
		return invalid("Image %s could not be found.", b.Image), true
	case b.Image != "" && i.Status != "active":
		return invalid("Image %s is not active.", b.Image), true
	}
	return answer{}, false
}

func (b boot) applyTo(s *Server) {
	s.Image, s.AdminPass, s.DiskConfig, s.Files = b.Image, b.AdminPass, b.DiskConfig, map[string]string{}
	if b.UserData != nil {
		s.UserData = string(b.UserData)
	}
	for _, f := range b.Personality {
		s.Files[f.Path] = string(f.Contents)
	}
}

func (c *Cloud) overCores(more int) bool {
	for _, s := range c.servers {
		more += cores[s.Flavor]
	}
	return c.settings.MaxCores > 0 && more > c.settings.MaxCores
}

func (c *Cloud) createServer(r *http.Request) answer {
	body, err := decode[struct {
		Server struct {
			boot
			Name, FlavorRef string
			KeyName         string `json:"key_name"`
			Zone            string `json:"availability_zone"`
			ConfigDrive     bool   `json:"config_drive"`
			Metadata        map[string]string
			Tags            []string
			Networks        json.RawMessage
			Groups          []struct{ Name string } `json:"security_groups"`
			Disks           []spec.Values           `json:"block_device_mapping_v2"`
		}
		Hints spec.Values `json:"os:scheduler_hints"`
	}](r)
	if err != nil {
		return invalid("%s", err)
	}
	in, auto := body.Server, string(body.Server.Networks) == `"auto"`
	if refusal, refused := c.checkBoot(in.boot, r); refused {
		return refusal
	}
	var nics []struct{ Port string }
	switch {
	case in.Name == "" || !auto && (json.Unmarshal(in.Networks, &nics) != nil || len(nics) == 0):
		return invalid("'name' and 'networks' are required properties")
	case slices.ContainsFunc(in.Tags, func(tag string) bool { return len(tag) > 60 || strings.ContainsAny(tag, ",/") }):
		return invalid("Invalid input for field/attribute tags.")
	case flavorNames[in.FlavorRef] == "":
		return invalid("Flavor %s could not be found.", in.FlavorRef)
	case in.KeyName != "" && in.KeyName != KeyPair:
		return invalid("Invalid key_name provided.")
	case in.Image == "" && len(in.Disks) == 0:
		return invalid("Missing imageRef attribute")
	case c.settings.MaxServers > 0 && len(c.servers) >= c.settings.MaxServers || c.overCores(cores[flavorNames[in.FlavorRef]]):
		return novaFault(http.StatusForbidden, "Quota exceeded for instances or cores.")
	}
	for _, nic := range nics {
		if p := c.port(nic.Port); p == nil {
			return invalid("Port id %s could not be found.", nic.Port)
		} else if p.DeviceID != "" {
			return novaFault(http.StatusConflict, "Port %s is still in use.", p.ID)
		}
	}
	s := &Server{
		ID: uuid.NewString(), Name: in.Name, Status: "BUILD", Flavor: flavorNames[in.FlavorRef], KeyName: in.KeyName, Zone: in.Zone, ConfigDrive: in.ConfigDrive,
		Metadata: in.Metadata, Tags: in.Tags, Disks: in.Disks, Hints: body.Hints, Actions: []string{"create"}, created: time.Now().UTC(),
	}
	in.applyTo(s)
	for range in.Disks {
		s.Volumes = append(s.Volumes, uuid.NewString())
	}
	for _, nic := range nics {
		c.port(nic.Port).DeviceID = s.ID
	}
	if auto {
		p := Port{NetworkID: ID(Network), DeviceID: s.ID, novas: true}
		for _, g := range in.Groups {
			p.Groups = append(p.Groups, g.Name)
		}
		c.addPort(p)
	}
	c.servers = append(c.servers, s)
	c.build(s, "spawning", "ACTIVE")
	return answer{status: http.StatusAccepted, body: object{"server": object{"id": s.ID, "adminPass": cmp.Or(s.AdminPass, "generated")}}}
}

// conflict refuses a change to a server that is locked, busy, or in none of some statuses.
func conflict(s *Server, change string, statuses ...string) (refusal answer, refused bool) {
	switch {
	case s.Locked:
		return novaFault(http.StatusConflict, "Instance %s is locked", s.ID), true
	case !slices.Contains(statuses, s.Status):
		return novaFault(http.StatusConflict, "Cannot '%s' instance %s while it is in vm_state %s", change, s.ID, s.vmState()), true
	case s.Task != "":
		return novaFault(http.StatusConflict, "Cannot '%s' instance %s while it is in task_state %s", change, s.ID, s.Task), true
	}
	return answer{}, false
}

func (c *Cloud) rename(s *Server, r *http.Request) answer {
	body, err := decode[struct{ Server struct{ Name string } }](r)
	if err != nil {
		return invalid("%s", err)
	}
	s.Name = body.Server.Name
	return ok(object{"server": c.view(s)})
}

func (c *Cloud) deleteServer(s *Server, _ *http.Request) answer {
	if s.Locked {
		refusal, _ := conflict(s, "delete")
		return refusal
	}
	if c.settings.SoftDelete {
		c.begin(s, "soft-deleting", "SOFT_DELETED")
	} else {
		s.Task, s.task = "deleting", c.later(func() { c.removeServer(s) })
	}
	return answer{status: http.StatusNoContent}
}

func listActions(s *Server, _ *http.Request) answer {
	var actions []object
	for _, name := range slices.Backward(s.Actions) {
		actions = append(actions, object{"action": name, "instance_uuid": s.ID})
	}
	return ok(object{"instanceActions": actions})
}

func merged(base, more map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, more)
	return all
}

func changeMetadata(s *Server, r *http.Request) answer {
	if refusal, refused := conflict(s, "update metadata", "ACTIVE", "PAUSED", "SUSPENDED", "SHUTOFF"); refused {
		return refusal
	}
	if key := r.PathValue("key"); key != "" {
		if _, set := s.Metadata[key]; !set {
			return novaFault(http.StatusNotFound, "Metadata item was not found")
		}
		s.Metadata = maps.Clone(s.Metadata)
		delete(s.Metadata, key)
		return answer{status: http.StatusNoContent}
	}
	body, err := decode[struct{ Metadata map[string]string }](r)
	if err != nil || slices.ContainsFunc(slices.Collect(maps.Values(body.Metadata)), func(v string) bool { return len([]rune(v)) > 255 }) {
		return invalid("Invalid input for field/attribute metadata.")
	}
	s.Metadata = merged(s.Metadata, body.Metadata)
	return ok(object{"metadata": s.Metadata})
}

func (c *Cloud) attachInterface(s *Server, r *http.Request) answer {
	if refusal, refused := conflict(s, "attach_interface", "ACTIVE", "PAUSED", "SHUTOFF"); refused {
		return refusal
	}
	body, err := decode[struct {
		InterfaceAttachment struct {
			Port string `json:"port_id"`
		}
	}](r)
	switch p := c.port(body.InterfaceAttachment.Port); {
	case err != nil:
		return invalid("%s", err)
	case p == nil:
		return novaFault(http.StatusNotFound, "Port id %s could not be found.", body.InterfaceAttachment.Port)
	case p.DeviceID != "":
		return novaFault(http.StatusConflict, "Port %s is still in use.", p.ID)
	default:
		p.DeviceID = s.ID
		return ok(object{"interfaceAttachment": object{"port_id": p.ID, "net_id": p.NetworkID, "port_state": "ACTIVE"}})
	}
}

// detachInterface takes a while, and sets no task state.
func (c *Cloud) detachInterface(s *Server, r *http.Request) answer {
	if refusal, refused := conflict(s, "detach_interface", "ACTIVE", "PAUSED", "SHUTOFF"); refused {
		return refusal
	}
	p := c.port(r.PathValue("port"))
	if p == nil || p.DeviceID != s.ID {
		return novaFault(http.StatusNotFound, "Port %s is not attached.", r.PathValue("port"))
	}
	if s.task.finish == nil {
		s.task = c.later(func() { c.detach(p) })
	}
	return accepted
}
