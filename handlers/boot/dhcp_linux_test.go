package boot

import (
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/dhcpv4/nclient4"
	"github.com/insomniacslk/dhcp/iana"
)

// sealed runs the test again in a network namespace of its own, and reports whether this is that run.
func sealed(t *testing.T) bool {
	const inside = "DROVER_TEST_SEALED"
	if os.Getenv(inside) != "" {
		return true
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env, again.SysProcAttr = append(os.Environ(), inside+"=1"), &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if out, err := again.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

// The site's server, Drover and a machine share a switch. Another machine is on another of the server's links.
const wiring = `
ip link set lo up
ip link add switch type bridge
for link in site drover machine; do
	ip link add $link type veth peer name $link-port
	ip link set $link-port master switch
done
ip link add other type veth peer name stranger
ip address add 192.0.2.1/24 dev site
ip address add 192.0.2.2/24 dev drover
ip address add 198.51.100.2/24 dev other
for link in switch site site-port drover drover-port machine machine-port other stranger; do ip link set $link up; done
`

func discover(t *testing.T, class, user string, arch iana.Arch) *dhcpv4.DHCPv4 {
	request, err := dhcpv4.NewDiscovery(net.HardwareAddr{0x52, 0x54, 0, 0, 0, 1}, dhcpv4.WithBroadcast(true), dhcpv4.WithUserClass(user, false),
		dhcpv4.WithOption(dhcpv4.OptClassIdentifier(class)), dhcpv4.WithOption(dhcpv4.OptClientArch(arch)))
	check(t, err)
	return request
}

func exchange(t *testing.T, conn net.PacketConn, to *net.UDPAddr, request *dhcpv4.DHCPv4, enough func(*dhcpv4.DHCPv4) bool) {
	t.Helper()
	packet := make([]byte, 1500)
	for range 100 {
		_, err := conn.WriteTo(request.ToBytes(), to)
		check(t, err)
		check(t, conn.SetReadDeadline(time.Now().Add(200*time.Millisecond)))
		for n, _, err := conn.ReadFrom(packet); err == nil; n, _, err = conn.ReadFrom(packet) {
			if reply, err := dhcpv4.FromBytes(packet[:n]); err == nil && enough(reply) {
				return
			}
		}
	}
	t.Fatalf("answers are missing to %s", request.Summary())
}

func TestProxyDHCPLivesBesideTheSitesServer(t *testing.T) {
	if !sealed(t) {
		return
	}
	if out, err := exec.CommandContext(t.Context(), "sh", "-ec", wiring).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	site := exec.CommandContext(t.Context(), "dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--port=0", "--interface=site", "--except-interface=lo", "--bind-interfaces",
		"--dhcp-range=192.0.2.100,192.0.2.200", "--leasefile-ro", "--no-ping")
	site.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(t, site.Start())
	t.Cleanup(func() { _ = site.Wait() })
	proxy, err := ListenProxy("drover", nil)
	check(t, err)
	go func() { _ = proxy.Serve(t.Context(), testURL, quiet) }()

	machine, err := nclient4.NewRawUDPConn("machine", dhcpv4.ClientPort)
	check(t, err)
	stranger, err := nclient4.NewRawUDPConn("stranger", dhcpv4.ClientPort)
	check(t, err)
	addressed, err := net.ListenPacket("udp4", "192.0.2.2:0")
	check(t, err)
	everyone := &net.UDPAddr{IP: net.IPv4bcast, Port: dhcpv4.ServerPort}

	// An answer to any of these would come before those that are waited for below.
	request := discover(t, "PXEClient", "", iana.INTEL_X86PC)
	request.UpdateOption(dhcpv4.OptMessageType(dhcpv4.MessageTypeRequest))
	ignored := map[dhcpv4.TransactionID]bool{}
	for _, request := range []*dhcpv4.DHCPv4{discover(t, "MSFT 5.0", "", iana.INTEL_X86PC), discover(t, "PXEClient", "", iana.EFI_ARM64), request} {
		ignored[request.TransactionID] = true
		_, err = machine.WriteTo(request.ToBytes(), everyone)
		check(t, err)
	}
	_, err = machine.WriteTo([]byte("no DHCP"), everyone)
	check(t, err)
	request = discover(t, "PXEClient", "", iana.INTEL_X86PC)
	ignored[request.TransactionID] = true
	_, err = stranger.WriteTo(request.ToBytes(), everyone)
	check(t, err)

	for _, c := range []struct {
		user string
		arch iana.Arch
		file string
	}{
		{"", iana.INTEL_X86PC, "undionly.kpxe"}, {"", iana.EFI_X86_64, "snponly.efi"}, {"", iana.EFI_BC, "snponly.efi"},
		{"iPXE", iana.INTEL_X86PC, testURL + "/hanlon/api/v1/config/ipxe"}, {"iPXE", iana.EFI_X86_64, testURL + "/hanlon/api/v1/config/ipxe"},
	} {
		request := discover(t, "PXEClient:Arch:00000:UNDI:002001", c.user, c.arch)
		var leased, told bool
		ours := func(reply *dhcpv4.DHCPv4, kind dhcpv4.MessageType) bool {
			if !reply.ServerIdentifier().Equal(proxy.Address) {
				return false
			}
			if ignored[reply.TransactionID] || !reply.YourIPAddr.IsUnspecified() || reply.TransactionID == request.TransactionID &&
				(reply.MessageType() != kind || reply.BootFileName != c.file || reply.ClassIdentifier() != "PXEClient" || !reply.ServerIPAddr.Equal(proxy.Address)) {
				t.Fatalf("%+v: got %s", c, reply.Summary())
			}
			return reply.TransactionID == request.TransactionID
		}
		exchange(t, machine, everyone, request, func(reply *dhcpv4.DHCPv4) bool {
			told = ours(reply, dhcpv4.MessageTypeOffer) || told
			leased = leased || reply.TransactionID == request.TransactionID && !reply.YourIPAddr.IsUnspecified()
			return leased && told
		})
		request.UpdateOption(dhcpv4.OptMessageType(dhcpv4.MessageTypeRequest))
		exchange(t, addressed, &net.UDPAddr{IP: proxy.Address, Port: pxePort}, request, func(reply *dhcpv4.DHCPv4) bool { return ours(reply, dhcpv4.MessageTypeAck) })
	}
	check(t, stranger.SetReadDeadline(time.Now().Add(50*time.Millisecond)))
	if _, _, err := stranger.ReadFrom(make([]byte, 1500)); err == nil {
		t.Error("it answered on another interface")
	}
}
