package discovery

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/dhcpv4/nclient4"
	"github.com/insomniacslk/dhcp/iana"
	"github.com/vishvananda/netlink"
)

// network keeps an address on every card that can get one.
type network struct {
	log *log.Logger

	mu sync.Mutex
	// The first of leases gives the default route and the name servers.
	leases []lease
}

type lease struct {
	card int
	*dhcpv4.DHCPv4
}

func (n *network) run() {
	for started := map[int]bool{}; ; time.Sleep(250 * time.Millisecond) {
		for _, card := range cards() {
			if !started[card.Index] {
				started[card.Index] = true
				go persist(n.log, func() { n.keep(card) })
			}
		}
	}
}

// keep brings a card up, and renews its lease for ever. While no DHCP server answers, the address stays.
func (n *network) keep(card net.Interface) {
	link := &netlink.Device{LinkAttrs: netlink.LinkAttrs{Index: card.Index}}
	if err := netlink.LinkSetUp(link); err != nil {
		n.log.Printf("%s: %v", card.Name, err)
		time.Sleep(time.Minute)
		return
	}
	var held *netlink.Addr
	for complained := false; ; time.Sleep(250 * time.Millisecond) {
		if attribute("/sys/class/net", card.Name, "carrier") != "1" {
			continue
		}
		ack, err := askDHCP(card, held)
		if err == nil {
			address := &netlink.Addr{IPNet: &net.IPNet{IP: ack.YourIPAddr, Mask: ack.SubnetMask()}}
			if address.Mask == nil {
				address.Mask = address.IP.DefaultMask()
			}
			if held == nil || !held.Equal(*address) {
				if held != nil {
					_ = netlink.AddrDel(link, held)
				}
				n.log.Printf("%s has the address %s", card.Name, address.IPNet)
			}
			held, err = address, netlink.AddrReplace(link, address)
		}
		if err != nil {
			if !complained {
				n.log.Printf("%s: DHCP: %v; trying again", card.Name, err)
			}
			complained = true
			continue
		}
		n.adopt(lease{card.Index, ack})
		time.Sleep(max(10*time.Second, ack.IPAddressLeaseTime(time.Hour)/2))
	}
}

func askDHCP(card net.Interface, held *netlink.Addr) (*dhcpv4.DHCPv4, error) {
	client, err := nclient4.New(card.Name, nclient4.WithTimeout(2*time.Second), nclient4.WithRetry(3))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	// The library's own constructors wait for the kernel to gather entropy.
	id := rand.Uint32()
	message := &dhcpv4.DHCPv4{
		OpCode: dhcpv4.OpcodeBootRequest, HWType: iana.HWTypeEthernet, ClientHWAddr: card.HardwareAddr,
		TransactionID: dhcpv4.TransactionID{byte(id), byte(id >> 8), byte(id >> 16), byte(id >> 24)},
		Options: dhcpv4.OptionsFromList(dhcpv4.OptMessageType(dhcpv4.MessageTypeDiscover), dhcpv4.OptParameterRequestList(
			dhcpv4.OptionSubnetMask, dhcpv4.OptionRouter, dhcpv4.OptionDomainNameServer, dhcpv4.OptionDomainName)),
	}
	message.SetBroadcast()
	if held != nil {
		message.UpdateOption(dhcpv4.OptRequestedIPAddress(held.IP))
	}
	// A proxy DHCP server's offer has no address.
	offer, err := client.SendAndRead(context.Background(), nclient4.DefaultServers, message, func(p *dhcpv4.DHCPv4) bool {
		return p.MessageType() == dhcpv4.MessageTypeOffer && !p.YourIPAddr.IsUnspecified()
	})
	if err != nil {
		return nil, err
	}
	message.UpdateOption(dhcpv4.OptMessageType(dhcpv4.MessageTypeRequest))
	message.UpdateOption(dhcpv4.OptRequestedIPAddress(offer.YourIPAddr))
	message.UpdateOption(dhcpv4.OptServerIdentifier(offer.ServerIdentifier()))
	ack, err := client.SendAndRead(context.Background(), nclient4.DefaultServers, message,
		nclient4.IsAll(nclient4.IsCorrectServer(offer.ServerIdentifier()), nclient4.IsMessageType(dhcpv4.MessageTypeAck, dhcpv4.MessageTypeNak)))
	if err == nil && ack.MessageType() == dhcpv4.MessageTypeNak {
		err = errors.New("the server took back its offer")
	}
	return ack, err
}

func (n *network) adopt(l lease) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if i := slices.IndexFunc(n.leases, func(old lease) bool { return old.card == l.card }); i >= 0 {
		n.leases[i] = l
	} else {
		n.leases = append(n.leases, l)
	}
	n.route()
}

// reroute gives the next card its turn, since only trying shows which one leads to the server.
func (n *network) reroute() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.leases) > 1 {
		n.leases = append(n.leases[1:], n.leases[0])
		n.route()
	}
}

func (n *network) route() {
	l := n.leases[0]
	var resolver []byte
	for _, server := range l.DNS() {
		resolver = fmt.Appendf(resolver, "nameserver %s\n", server)
	}
	if domain := printable(l.DomainName()); domain != "" {
		resolver = fmt.Appendf(resolver, "search %s\n", domain)
	}
	err := errors.Join(os.MkdirAll("/etc", 0o755), os.WriteFile("/etc/resolv.conf", resolver, 0o644))
	if routers := l.Router(); len(routers) > 0 {
		err = errors.Join(err, netlink.RouteReplace(&netlink.Route{LinkIndex: l.card, Gw: routers[0], Flags: int(netlink.FLAG_ONLINK)}))
	}
	if err != nil {
		n.log.Printf("setting the route and name servers: %v", err)
	}
}
