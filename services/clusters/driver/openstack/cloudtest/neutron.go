package cloudtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Port is a port in Neutron.
type Port struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	NetworkID   string    `json:"network_id"`
	DeviceID    string    `json:"device_id"`
	FixedIPs    []FixedIP `json:"fixed_ips"`
	Groups      []string  `json:"security_groups"`
	VNICType    string    `json:"binding:vnic_type"`
	Created     time.Time `json:"created_at"`
	// novas says that Nova made it, and so deletes it.
	novas bool
}

// FixedIP is an address of a port.
type FixedIP struct {
	Subnet  string `json:"subnet_id"`
	Address string `json:"ip_address"`
}

// FloatingIP is a public address.
type FloatingIP struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	NetworkID   string `json:"floating_network_id"`
	Address     string `json:"floating_ip_address"`
	PortID      string `json:"port_id"`
}

// Ports returns every port.
func (c *Cloud) Ports() []Port { return snapshot(c, &c.ports) }

// FloatingIPs returns every floating IP.
func (c *Cloud) FloatingIPs() []FloatingIP { return snapshot(c, &c.floating) }

// AddPort makes a port as a person would, attached to a server unless that is empty.
func (c *Cloud) AddPort(name, network, serverID string) Port {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *c.addPort(Port{Name: name, NetworkID: ID(network), DeviceID: serverID})
}

// AddFloatingIP gives the project a floating IP.
func (c *Cloud) AddFloatingIP() FloatingIP {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *c.addFloatingIP(FloatingIP{NetworkID: ID(PublicNetwork)})
}

var (
	networks = []string{Network, OtherNetwork, PublicNetwork}
	groups   = []string{"default", Group, OtherGroup}
)

// nameOf returns which of some names has an id.
func nameOf(names []string, id string) string {
	if at := slices.IndexFunc(names, func(name string) bool { return ID(name) == id }); at >= 0 {
		return names[at]
	}
	return ""
}

// address is on loopback, so that a probe of a fake server stays on this machine.
func (c *Cloud) address(block int) string {
	c.addresses++
	return fmt.Sprintf("127.%d.%d.%d", block, c.addresses/250, c.addresses%250+1)
}

func (c *Cloud) addPort(p Port) *Port {
	p.ID, p.Created, p.VNICType = uuid.NewString(), time.Now().UTC(), cmp.Or(p.VNICType, "normal")
	var ip FixedIP
	if len(p.FixedIPs) > 0 {
		ip = p.FixedIPs[0]
	}
	p.FixedIPs = []FixedIP{{ID(nameOf(networks, p.NetworkID) + "-v4"), cmp.Or(ip.Address, c.address(10))}}
	if p.Groups == nil {
		p.Groups = []string{ID("default")}
	}
	c.ports = append(c.ports, &p)
	return &p
}

func (c *Cloud) addFloatingIP(ip FloatingIP) *FloatingIP {
	ip.ID, ip.Address = uuid.NewString(), c.address(20)
	c.floating = append(c.floating, &ip)
	return &ip
}

func (c *Cloud) port(id string) *Port { return find(c.ports, func(p *Port) bool { return p.ID == id }) }

func (c *Cloud) floatingOn(portID string) *FloatingIP {
	return find(c.floating, func(ip *FloatingIP) bool { return ip.PortID == portID && portID != "" })
}

func (c *Cloud) removePort(p *Port) {
	if ip := c.floatingOn(p.ID); ip != nil {
		ip.PortID = ""
	}
	c.ports = remove(c.ports, p)
}

func neutronFault(status int, kind, format string, args ...any) answer {
	return answer{status: status, body: object{"NeutronError": object{"type": kind, "message": fmt.Sprintf(format, args...), "detail": ""}}}
}

func malformed(err error) answer {
	return neutronFault(http.StatusBadRequest, "HTTPBadRequest", "%s", err)
}

// listing answers with the rows whose fields equal the query's parameters.
func listing[T any](r *http.Request, key string, rows []T) answer {
	found := []object{}
	for _, row := range rows {
		var fields object
		text, _ := json.Marshal(row) // these are plain structs
		_ = json.Unmarshal(text, &fields)
		fits := true
		for name, values := range r.URL.Query() {
			fits = fits && fields[name] == values[0]
		}
		if fits {
			found = append(found, fields)
		}
	}
	return ok(object{key: found})
}

func (c *Cloud) neutron() map[string]handler {
	var networkRows, subnetRows []object
	for _, name := range networks {
		networkRows = append(networkRows, object{"id": ID(name), "name": name, "status": "ACTIVE"})
		subnetRows = append(subnetRows, object{"id": ID(name + "-v4"), "name": name + "-v4", "network_id": ID(name)})
	}
	groupRows := []object{{"id": ID("another project's"), "name": "default", "project_id": "another"}}
	for _, name := range groups {
		groupRows = append(groupRows, object{"id": ID(name), "name": name, "project_id": projectID})
	}
	return map[string]handler{
		"GET /network/v2.0/networks":            func(r *http.Request) answer { return listing(r, "networks", networkRows) },
		"GET /network/v2.0/subnets":             func(r *http.Request) answer { return listing(r, "subnets", subnetRows) },
		"GET /network/v2.0/security-groups":     func(r *http.Request) answer { return listing(r, "security_groups", groupRows) },
		"GET /network/v2.0/ports":               func(r *http.Request) answer { return listing(r, "ports", c.ports) },
		"GET /network/v2.0/floatingips":         func(r *http.Request) answer { return listing(r, "floatingips", c.floating) },
		"POST /network/v2.0/ports":              c.createPort,
		"PUT /network/v2.0/ports/{id}":          c.changePort,
		"DELETE /network/v2.0/ports/{id}":       c.changePort,
		"POST /network/v2.0/floatingips":        c.createFloatingIP,
		"PUT /network/v2.0/floatingips/{id}":    c.changeFloatingIP,
		"DELETE /network/v2.0/floatingips/{id}": c.changeFloatingIP,
	}
}

func (c *Cloud) createPort(r *http.Request) answer {
	body, err := decode[struct{ Port Port }](r)
	p := body.Port
	switch {
	case err != nil:
		return malformed(err)
	case nameOf(networks, p.NetworkID) == "":
		return neutronFault(http.StatusNotFound, "NetworkNotFound", "Network %s could not be found.", p.NetworkID)
	case slices.ContainsFunc(p.Groups, func(id string) bool { return nameOf(groups, id) == "" }):
		return neutronFault(http.StatusNotFound, "SecurityGroupNotFound", "A security group of %v does not exist.", p.Groups)
	case c.settings.MaxPorts > 0 && len(c.ports) >= c.settings.MaxPorts:
		return neutronFault(http.StatusConflict, "OverQuota", "Quota exceeded for resources: ['port'].")
	case len(p.FixedIPs) > 0 && find(c.ports, func(other *Port) bool { return other.FixedIPs[0].Address == p.FixedIPs[0].Address }) != nil:
		return neutronFault(http.StatusConflict, "IpAddressAlreadyAllocated", "IP address %s already allocated.", p.FixedIPs[0].Address)
	}
	return answer{status: http.StatusCreated, body: object{"port": c.addPort(p)}}
}

func (c *Cloud) changePort(r *http.Request) answer {
	p := c.port(r.PathValue("id"))
	if p == nil {
		return neutronFault(http.StatusNotFound, "PortNotFound", "Port %s could not be found.", r.PathValue("id"))
	}
	if r.Method == http.MethodDelete {
		c.removePort(p)
		return answer{status: http.StatusNoContent}
	}
	body, err := decode[struct{ Port Port }](r)
	if err != nil {
		return malformed(err)
	}
	if p.Description = cmp.Or(body.Port.Description, p.Description); body.Port.Groups != nil {
		p.Groups = body.Port.Groups
	}
	return ok(object{"port": p})
}

func alreadyFloats(portID string) answer {
	return neutronFault(http.StatusConflict, "FloatingIPPortAlreadyAssociated", "Port %s has a floating IP on that network already.", portID)
}

func (c *Cloud) createFloatingIP(r *http.Request) answer {
	body, err := decode[struct{ FloatingIP FloatingIP }](r)
	switch ip := body.FloatingIP; {
	case err != nil:
		return malformed(err)
	case ip.NetworkID != ID(PublicNetwork):
		return neutronFault(http.StatusBadRequest, "BadRequest", "Network %s is not a valid external network.", ip.NetworkID)
	case c.floatingOn(ip.PortID) != nil:
		return alreadyFloats(ip.PortID)
	}
	return answer{status: http.StatusCreated, body: object{"floatingip": c.addFloatingIP(body.FloatingIP)}}
}

func (c *Cloud) changeFloatingIP(r *http.Request) answer {
	ip := find(c.floating, func(ip *FloatingIP) bool { return ip.ID == r.PathValue("id") })
	if ip == nil {
		return neutronFault(http.StatusNotFound, "FloatingIPNotFound", "Floating IP %s could not be found.", r.PathValue("id"))
	}
	if r.Method == http.MethodDelete {
		c.floating = remove(c.floating, ip)
		return answer{status: http.StatusNoContent}
	}
	body, err := decode[struct{ FloatingIP FloatingIP }](r)
	if err != nil {
		return malformed(err)
	}
	if other := c.floatingOn(body.FloatingIP.PortID); other != nil && other != ip {
		return alreadyFloats(other.PortID)
	}
	ip.PortID, ip.Description = body.FloatingIP.PortID, cmp.Or(body.FloatingIP.Description, ip.Description)
	return ok(object{"floatingip": ip})
}
