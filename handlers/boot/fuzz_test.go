package boot

import (
	"net"
	"slices"
	"testing"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/iana"
)

// The proxy never gives out an address, and names only its own files.
func FuzzDHCP(f *testing.F) {
	for _, arch := range []iana.Arch{iana.INTEL_X86PC, iana.EFI_X86_64} {
		request, err := dhcpv4.NewDiscovery(net.HardwareAddr{0x52, 0x54, 0, 0, 0, 1}, dhcpv4.WithUserClass("iPXE", arch == iana.EFI_X86_64),
			dhcpv4.WithOption(dhcpv4.OptClassIdentifier(pxeClass)), dhcpv4.WithOption(dhcpv4.OptClientArch(arch)))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(request.ToBytes(), false)
	}
	const server = "http://192.0.2.1"
	proxy := &Proxy{Address: net.IPv4(192, 0, 2, 1)}
	f.Fuzz(func(t *testing.T, packet []byte, direct bool) {
		request, err := dhcpv4.FromBytes(packet)
		if err != nil {
			return
		}
		if answer := proxy.answer(request, direct, server); answer != nil {
			reply, err := dhcpv4.FromBytes(answer.ToBytes())
			if err != nil || reply.TransactionID != request.TransactionID || !reply.YourIPAddr.IsUnspecified() ||
				!slices.Contains([]string{biosProgram, uefiProgram, server + pathBootstrap}, reply.BootFileName) {
				t.Fatalf("the answer is %s, %v", answer.Summary(), err)
			}
		}
	})
}
