package outbound_test

import (
	"testing"

	"drover/services/outbound"
)

// The guard is called as the dialer calls it, so that nothing is connected to.
func TestTheDialerRefusesLinkLocalAndMetadataAddresses(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:80": true, "10.0.0.7:443": true, "[2001:db8::1]:80": true, "100.100.100.201:80": true,
		"169.254.169.254:80": false, "[::ffff:169.254.169.254]:80": false, "[fe80::1%eth0]:80": false,
		"[fd00:ec2::254]:80": false, "100.100.100.200:80": false, "224.0.0.1:80": false,
		"[64:ff9b::a9fe:101]:80": false, "[64:ff9b::a00:7]:80": true,
	} {
		if err := outbound.Dialer().Control("tcp", address, nil); (err == nil) != allowed {
			t.Errorf("%s: got %v, want allowed=%v", address, err, allowed)
		}
	}
}
