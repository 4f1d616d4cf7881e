package cloudtest

import (
	"cmp"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// Server is a server in Nova.
type Server struct {
	ID, Name string
	// Status is the one that it rests in. With a Task, the API may show another.
	Status, Task, Fault string
	// Flavor is a name, and Image an id. One that boots from a volume has no image.
	Flavor, Image       string
	KeyName, Zone       string
	AdminPass, UserData string
	DiskConfig          string
	ConfigDrive, Locked bool
	Metadata, Files     map[string]string
	Tags, Volumes       []string
	Disks               []spec.Values
	Hints               spec.Values
	// Actions are those that Nova took on, the oldest first.
	Actions []string

	created time.Time
	task    task
	// A resize keeps the flavor and status to go back to.
	oldFlavor, oldStatus string
	confirming           bool
}

// Servers returns every server.
func (c *Cloud) Servers() []Server { return snapshot(c, &c.servers) }

// AddServer makes a server as a person would, with a port on Network. It fills in what is left out, and returns the id.
func (c *Cloud) AddServer(s Server) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.ID, s.created = uuid.NewString(), time.Now().UTC()
	s.Status, s.Flavor = cmp.Or(s.Status, "ACTIVE"), cmp.Or(s.Flavor, Flavor)
	if len(s.Volumes) == 0 {
		s.Image = cmp.Or(s.Image, ID(Image))
	}
	c.servers = append(c.servers, &s)
	c.addPort(Port{NetworkID: ID(Network), DeviceID: s.ID, novas: true})
	return s.ID
}

// SetServerStatus puts a server in a status, such as ERROR or SHUTOFF, and ends its task.
func (c *Cloud) SetServerStatus(id, status string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.server(id)
	s.Status, s.Task, s.task = status, "", task{}
}

// RemoveServer deletes a server behind Drover's back.
func (c *Cloud) RemoveServer(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.removeServer(c.server(id))
}

func (c *Cloud) server(id string) *Server {
	return find(c.servers, func(s *Server) bool { return s.ID == id })
}

func (c *Cloud) removeServer(s *Server) {
	for _, p := range c.portsOf(s) {
		c.detach(p)
	}
	c.servers = remove(c.servers, s)
}

func (c *Cloud) portsOf(s *Server) []*Port {
	return slices.DeleteFunc(slices.Clone(c.ports), func(p *Port) bool { return p.DeviceID != s.ID })
}

func (c *Cloud) detach(p *Port) {
	if p.DeviceID = ""; p.novas {
		c.removePort(p)
	}
}

// begin starts a task that leaves the server in a status.
func (c *Cloud) begin(s *Server, taskState, status string) {
	s.Task, s.task = taskState, c.later(func() { s.Status, s.Task = status, "" })
}

// build starts a task that boots an image, and may fail.
func (c *Cloud) build(s *Server, taskState, status string) {
	if s.Fault = c.settings.BuildFault; s.Fault != "" {
		status = "ERROR"
	}
	c.begin(s, taskState, status)
}

// shown is the status that the API gives.
func (s *Server) shown() string {
	byTask := map[string]string{
		"rebooting": "REBOOT", "rebooting_hard": "HARD_REBOOT", "rebuilding": "REBUILD",
		"resize_prep": "RESIZE", "resize_reverting": "REVERT_RESIZE", "updating_password": "PASSWORD",
	}
	return cmp.Or(byTask[s.Task], s.Status)
}

func (s *Server) vmState() string {
	names := map[string]string{"BUILD": "building", "SHUTOFF": "stopped", "VERIFY_RESIZE": "resized", "RESCUE": "rescued", "SOFT_DELETED": "soft-delete"}
	return cmp.Or(names[s.Status], strings.ToLower(s.Status))
}

// view is an administrator's, which has the user data.
func (c *Cloud) view(s *Server) object {
	addresses, inGroups, volumes := map[string][]object{}, []object{}, []object{}
	for _, p := range c.portsOf(s) {
		network := nameOf(networks, p.NetworkID)
		addresses[network] = append(addresses[network], object{"addr": p.FixedIPs[0].Address, "version": 4, "OS-EXT-IPS:type": "fixed"})
		if ip := c.floatingOn(p.ID); ip != nil {
			addresses[network] = append(addresses[network], object{"addr": ip.Address, "version": 4, "OS-EXT-IPS:type": "floating"})
		}
		for _, id := range p.Groups {
			inGroups = append(inGroups, object{"name": nameOf(groups, id)})
		}
	}
	for _, id := range s.Volumes {
		volumes = append(volumes, object{"id": id, "delete_on_termination": false})
	}
	v := object{
		"id": s.ID, "name": s.Name, "status": s.shown(), "tenant_id": projectID, "locked": s.Locked,
		"created": s.created.Truncate(time.Second), "updated": s.created.Truncate(time.Second),
		"flavor": object{"original_name": s.Flavor, "vcpus": cores[s.Flavor]}, "image": "", "key_name": orNull(s.KeyName),
		"addresses": addresses, "security_groups": inGroups, "metadata": merged(s.Metadata, nil), "tags": append([]string{}, s.Tags...),
		"config_drive": map[bool]string{true: "True"}[s.ConfigDrive], "os-extended-volumes:volumes_attached": volumes,
		"OS-DCF:diskConfig": cmp.Or(s.DiskConfig, "MANUAL"), "OS-EXT-AZ:availability_zone": cmp.Or(s.Zone, "nova"),
		"OS-EXT-STS:task_state": orNull(s.Task), "OS-EXT-STS:vm_state": s.vmState(), "OS-EXT-STS:power_state": map[string]int{"ACTIVE": 1, "SHUTOFF": 4}[s.Status],
		"OS-EXT-SRV-ATTR:user_data": base64.StdEncoding.EncodeToString([]byte(s.UserData)),
	}
	if s.Image != "" {
		v["image"] = object{"id": s.Image}
	}
	if s.Status == "ERROR" && s.Fault != "" {
		v["fault"] = object{"code": 500, "message": s.Fault, "created": s.created.Truncate(time.Second)}
	}
	return v
}

// Part is a piece of multipart user data.
type Part struct{ Type, Name, Text string }

// Parts returns the pieces of the user data, nested ones too, or none if it is not multipart.
func (s Server) Parts() []Part {
	message, err := mail.ReadMessage(strings.NewReader(s.UserData))
	if err != nil {
		return nil
	}
	return parts(textproto.MIMEHeader(message.Header), message.Body, "")
}

func parts(header textproto.MIMEHeader, body io.Reader, name string) (all []Part) {
	kind, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if strings.HasPrefix(kind, "multipart/") {
		reader := multipart.NewReader(body, parameters["boundary"])
		for part, err := reader.NextPart(); err == nil; part, err = reader.NextPart() {
			all = append(all, parts(part.Header, part, part.FileName())...)
		}
		return all
	}
	if header.Get("Content-Transfer-Encoding") == "base64" {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	text, _ := io.ReadAll(body) // a broken part is short, which a test sees
	return []Part{{kind, name, string(text)}}
}

// JoinToken returns the token with which the server would start an agent, if any.
func (s Server) JoinToken() (token string) {
	for _, part := range s.Parts() {
		token = cmp.Or(tokenIn(part.Text), token)
	}
	return token
}
