package boot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/dhcpv4/server4"
	"github.com/insomniacslk/dhcp/iana"
	"golang.org/x/sync/errgroup"
)

const (
	// pxePort is where firmware asks a proxy for its file, once it has an address.
	pxePort  = 4011
	pxeClass = "PXEClient"
)

// Proxy tells machines on one interface what to boot. Their addresses are left to the site's DHCP server.
type Proxy struct {
	// Address is the interface's, which machines are sent to.
	Address net.IP
	conns   []*net.UDPConn
}

// ListenProxy opens an interface's DHCP and PXE ports. If prefer is one of its addresses, that is the one used.
func ListenProxy(name string, prefer net.IP) (*Proxy, error) {
	link, err := net.InterfaceByName(name)
	if err != nil {
		return nil, err
	}
	addresses, err := link.Addrs()
	if err != nil {
		return nil, err
	}
	p := &Proxy{}
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && (p.Address == nil || network.IP.Equal(prefer)) {
			p.Address = network.IP.To4()
		}
	}
	if p.Address == nil {
		return nil, errors.New("the interface has no IPv4 address")
	}
	for _, port := range []int{dhcpv4.ServerPort, pxePort} {
		conn, err := server4.NewIPv4UDPConn(name, &net.UDPAddr{Port: port})
		if err != nil {
			p.Close()
			return nil, fmt.Errorf("port %d: %w", port, err)
		}
		p.conns = append(p.conns, conn)
	}
	return p, nil
}

// Close closes its ports.
func (p *Proxy) Close() {
	for _, conn := range p.conns {
		_ = conn.Close()
	}
}

// Serve answers until ctx ends. URL is the boot listener's.
func (p *Proxy) Serve(ctx context.Context, url string, log *slog.Logger) error {
	group, running := errgroup.WithContext(ctx)
	defer context.AfterFunc(running, p.Close)()
	for _, conn := range p.conns {
		group.Go(func() error {
			direct := conn.LocalAddr().(*net.UDPAddr).Port == pxePort
			for packet := make([]byte, 4096); ; {
				n, to, err := conn.ReadFromUDP(packet)
				if err != nil {
					return err
				}
				request, err := dhcpv4.FromBytes(packet[:n])
				if err != nil {
					continue
				}
				reply := p.answer(request, direct, url)
				switch {
				case reply == nil:
					continue
				case direct:
				case !request.GatewayIPAddr.IsUnspecified():
					to = &net.UDPAddr{IP: request.GatewayIPAddr, Port: dhcpv4.ServerPort}
				default:
					to = &net.UDPAddr{IP: net.IPv4bcast, Port: dhcpv4.ClientPort}
				}
				if _, err := conn.WriteToUDP(reply.ToBytes(), to); err != nil {
					log.Debug("a proxy DHCP answer was not sent", "to", to, "error", err)
				}
			}
		})
	}
	if err := group.Wait(); ctx.Err() == nil {
		return fmt.Errorf("proxy DHCP: %w", err)
	}
	return nil
}

// answer returns nothing for a request that is not a booting machine's, or is the site's server's to answer.
func (p *Proxy) answer(request *dhcpv4.DHCPv4, direct bool, url string) *dhcpv4.DHCPv4 {
	asks, kind := dhcpv4.MessageTypeDiscover, dhcpv4.MessageTypeOffer
	if direct {
		asks, kind = dhcpv4.MessageTypeRequest, dhcpv4.MessageTypeAck
	}
	if request.OpCode != dhcpv4.OpcodeBootRequest || request.MessageType() != asks || !strings.HasPrefix(request.ClassIdentifier(), pxeClass) {
		return nil
	}
	reply, err := dhcpv4.NewReplyFromRequest(request, dhcpv4.WithMessageType(kind), dhcpv4.WithServerIP(p.Address),
		dhcpv4.WithOption(dhcpv4.OptServerIdentifier(p.Address)), dhcpv4.WithOption(dhcpv4.OptClassIdentifier(pxeClass)),
		dhcpv4.WithOptionCopied(request, dhcpv4.OptionClientMachineIdentifier))
	if err != nil {
		return nil
	}
	if !direct {
		// The machine has no address yet, so a relay must broadcast too.
		reply.SetBroadcast()
	}
	switch kinds := request.ClientArch(); {
	case len(kinds) > 0 && !slices.Contains([]iana.Arch{iana.INTEL_X86PC, iana.EFI_X86_64, iana.EFI_BC}, kinds[0]):
		return nil
	case slices.Contains(request.UserClass(), "iPXE"):
		reply.BootFileName = url + pathBootstrap
	case len(kinds) == 0 || kinds[0] == iana.INTEL_X86PC:
		reply.BootFileName = biosProgram
		// PXE's discovery control: fetch the file, and look for no boot server. UEFI does without it, and asks at pxePort.
		reply.UpdateOption(dhcpv4.OptGeneric(dhcpv4.OptionVendorSpecificInformation, []byte{6, 1, 8, 255}))
	default:
		reply.BootFileName = uefiProgram
	}
	return reply
}
