package spec

import (
	"encoding/hex"
	"net"
	"slices"
	"strings"
)

// CleanMAC reads a MAC with any or no separators. It returns nothing for one that no card has.
func CleanMAC(text string) string {
	parts := strings.FieldsFunc(Unquote(text), func(r rune) bool { return strings.ContainsRune(":-. ", r) })
	for i, part := range parts {
		// The arp of macOS and the BSDs leaves out leading zeros.
		if len(parts) == 6 && len(part) == 1 {
			parts[i] = "0" + part
		}
	}
	raw, err := hex.DecodeString(strings.Join(parts, ""))
	// Hanlon's dhcp_mac and PXE's BOOTIF start with the kind of hardware.
	if len(raw) == 7 && raw[0] == 1 {
		raw = raw[1:]
	}
	if err != nil || len(raw) != 6 || raw[0]&1 == 1 || slices.Max(raw) == 0 {
		return ""
	}
	return net.HardwareAddr(raw).String()
}
