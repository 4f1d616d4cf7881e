package copies

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/google/uuid"
)

// Address is where a copy answers.
type Address struct {
	// Host is the one in its endpoint.
	Host   string     `json:"host"`
	Listen netip.Addr `json:"listen"`
	Port   int        `json:"port"`
}

// PortRange includes both ends. The zero value is any free port.
type PortRange struct{ First, Last int }

// ParsePortRange reads "50060-50090", or one port.
func ParsePortRange(text string) (PortRange, error) {
	from, to, isRange := strings.Cut(strings.NewReplacer("–", "-", ":", "-", "..", "-").Replace(text), "-")
	if !isRange {
		to = from
	}
	first, err1 := strconv.Atoi(strings.TrimSpace(from))
	last, err2 := strconv.Atoi(strings.TrimSpace(to))
	if err1 != nil || err2 != nil || first < 1024 || last < first || last > 65535 {
		return PortRange{}, fmt.Errorf("%q is not a range such as 50060-50090, within 1024-65535", text)
	}
	return PortRange{first, last}, nil
}

// Network says where copies listen.
type Network struct {
	// Host is the one for endpoints. If it is empty, Local gives it.
	Host  string
	Local func() netip.Addr
	Ports PortRange
	// BackendPicks says that the backend finds a free port itself when it is given 0.
	BackendPicks bool
	// Remote is the host that the copies run on, if that is not this machine.
	Remote string
}

// address returns where a new copy listens, but for the port.
func (n Network) address() (Address, error) {
	host := cmp.Or(n.Host, n.Remote)
	if host == "" {
		local := n.Local()
		if !local.IsValid() {
			return Address{}, errors.New("the agent has not reached the server yet, so it does not know its own address: give --supervisor-host")
		}
		return Address{Host: local.String(), Listen: local}, nil
	}
	ip, err := netip.ParseAddr(host)
	switch {
	case strings.EqualFold(host, "localhost"):
		return Address{Host: host, Listen: loopback}, nil
	case err == nil && n.Remote == "" && isLocal(ip):
		return Address{Host: host, Listen: ip}, nil
	case ip.Is6():
		return Address{Host: host, Listen: netip.IPv6Unspecified()}, nil
	}
	// Here a name may stand for loopback, and an address may be translated on the way.
	return Address{Host: host, Listen: netip.IPv4Unspecified()}, nil
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// target returns where a copy is probed.
func (n Network) target(a Address) string {
	host := a.Listen.String()
	switch {
	case n.Remote != "":
		host = n.Remote
	case a.Listen == netip.IPv4Unspecified():
		host = loopback.String()
	case a.Listen == netip.IPv6Unspecified():
		host = netip.IPv6Loopback().String()
	}
	return net.JoinHostPort(host, strconv.Itoa(a.Port))
}

func isLocal(ip netip.Addr) bool {
	_, err := tryPort(ip, 0)
	return err == nil
}

// tryPort listens for a moment, and returns the port that it got.
func tryPort(ip netip.Addr, port int) (int, error) {
	l, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, uint16(port))))
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}

// ports knows which ports are promised, since a copy takes a while to listen on its own.
type ports struct {
	mu   sync.Mutex
	held map[uuid.UUID][]int
}

// hold replaces the ports that an instance has.
func (p *ports) hold(id uuid.UUID, ports []int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held == nil {
		p.held = map[uuid.UUID][]int{}
	}
	if p.held[id] = ports; len(ports) == 0 {
		delete(p.held, id)
	}
}

// pick returns a port for an instance's new copy: its slot's last one, if that is free.
func (p *ports) pick(id uuid.UUID, n Network, ip netip.Addr, last int) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	candidates := make([]int, 100) // each 0 lets the kernel choose
	if size := n.Ports.Last - n.Ports.First + 1; n.Ports.First != 0 {
		// A random start keeps two agents on one machine out of each other's way.
		candidates = candidates[:0]
		for i, start := 0, rand.N(size); i < size; i++ {
			candidates = append(candidates, n.Ports.First+(start+i)%size)
		}
	}
	if last != 0 && (n.Ports.First == 0 || n.Ports.First <= last && last <= n.Ports.Last) {
		candidates = slices.Insert(candidates, 0, last)
	}
	for _, port := range candidates {
		if port == 0 && n.BackendPicks {
			return 0, nil
		}
		if n.Remote == "" {
			var err error
			if port, err = tryPort(ip, port); errors.Is(err, syscall.EADDRINUSE) {
				continue
			} else if err != nil {
				return 0, err
			}
		}
		if !p.promised(id, port, last) {
			p.held[id] = append(p.held[id], port)
			return port, nil
		}
	}
	return 0, fmt.Errorf("no port is free on %s: see --supervisor-ports", ip)
}

func (p *ports) promised(id uuid.UUID, port, last int) bool {
	for holder, ports := range p.held {
		if slices.Contains(ports, port) && (holder != id || port != last) {
			return true
		}
	}
	return false
}
