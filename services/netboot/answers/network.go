package answers

import (
	"encoding/hex"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"drover/models/spec"
)

// MaxInterfaces limits a network, and MaxItems each list in it.
const (
	MaxInterfaces = 256
	MaxItems      = 64
)

// bondModes are in the order of the kernel's numbers for them.
var bondModes = []string{"balance-rr", "active-backup", "balance-xor", "broadcast", "802.3ad", "balance-tlb", "balance-alb"}

// CleanNetwork tidies and checks network settings, which may be nil.
func CleanNetwork(n *spec.Network) error {
	if n == nil {
		return nil
	} else if len(n.Interfaces) == 0 || len(n.Interfaces) > MaxInterfaces {
		return spec.Invalid("interfaces", "must list 1 to %d interfaces; without network settings, a machine uses DHCP", MaxInterfaces)
	}
	var errs spec.Errors
	for i := range n.Interfaces {
		errs.Nest(fmt.Sprintf("interfaces[%d]", i), cleanInterface(&n.Interfaces[i]))
	}
	errs.Nest("dns", cleanList(&n.DNS, words, cleanIP))
	errs.Nest("search", cleanList(&n.Search, words, func(name string) (string, error) {
		name = strings.ToLower(strings.TrimSuffix(name, "."))
		return name, CheckHostname(name)
	}))
	if len(errs) == 0 {
		errs = checkLinks(n.Interfaces)
	}
	return errs.Capped().Err()
}

func separator(r rune) bool { return r == ',' || r == ';' || r == '\n' }

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return separator(r) || unicode.IsSpace(r) })
}

// cleanList splits and cleans each item, and drops repeats. A list with a fault stays as it was typed.
func cleanList(list *[]string, split func(string) []string, clean func(string) (string, error)) error {
	var out []string
	for i, item := range *list {
		for _, part := range split(item) {
			if part = strings.TrimSpace(part); part == "" {
				continue
			}
			value, err := clean(part)
			if err != nil {
				return spec.Invalid(fmt.Sprintf("[%d]", i), "%s", err)
			} else if !slices.Contains(out, value) {
				out = append(out, value)
			}
			if len(out) > MaxItems {
				return fmt.Errorf("may list at most %d", MaxItems)
			}
		}
	}
	*list = out
	return nil
}

func cleanIP(text string) (string, error) {
	ip, err := netip.ParseAddr(text)
	if ip = ip.Unmap(); err != nil || ip.Zone() != "" || ip.IsUnspecified() || ip.IsMulticast() {
		return text, fmt.Errorf("%s is not a host's IP address", spec.Quote(text))
	}
	return ip.String(), nil
}

// cleanAddress takes a prefix length or a netmask, after a slash, a space or the word "netmask".
func cleanAddress(text string) (string, error) {
	parts := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(strings.ToLower(text), "/", " ")), func(word string) bool { return word == "netmask" || word == "mask" })
	if len(parts) != 2 {
		return "", fmt.Errorf("%s must be one address with its prefix length or netmask, as in 10.0.0.5/24", spec.Quote(text))
	}
	ip, err := cleanIP(parts[0])
	if err != nil {
		return "", err
	}
	mask := net.ParseIP(parts[1]).To4()
	if digits, ok := strings.CutPrefix(parts[1], "0x"); ok {
		mask, _ = hex.DecodeString(digits)
	}
	if ones, bits := net.IPMask(mask).Size(); bits == 32 && !strings.Contains(ip, ":") {
		parts[1] = strconv.Itoa(ones)
	}
	prefix, err := netip.ParsePrefix(ip + "/" + parts[1])
	if err != nil || prefix.Bits() == 0 {
		return "", fmt.Errorf("%s is not a prefix length or a netmask for %s", spec.Quote(parts[1]), ip)
	}
	return prefix.String(), nil
}

func cleanInterface(in *spec.Interface) error {
	var errs spec.Errors
	for _, field := range []*string{&in.Name, &in.MAC, &in.Mode, &in.Link, &in.Gateway} {
		*field = strings.TrimSpace(*field)
	}
	if !madeOf(in.Name, "-_.") || len(in.Name) > 15 || !unicode.IsLetter(rune(in.Name[0])) || in.Name == "lo" {
		errs.Add("name", "must be a letter and then up to 14 letters, digits, dots, hyphens or underscores, and not lo")
	}
	errs.Nest("members", cleanList(&in.Members, words, func(name string) (string, error) { return name, nil }))
	errs.Nest("addresses", cleanList(&in.Addresses, func(text string) []string { return strings.FieldsFunc(text, separator) }, cleanAddress))
	switch card, bond, vlan := in.MAC != "", len(in.Members) > 0, in.Link != ""; {
	case card && !bond && !vlan:
		if mac := spec.CleanMAC(in.MAC); mac == "" {
			errs.Add("mac", "%s is not a card's MAC address, such as 52:54:00:12:34:56", spec.Quote(in.MAC))
		} else {
			in.MAC = mac
		}
	case bond && !card && !vlan:
		mode := strings.NewReplacer("_", "-", " ", "-", "lacp", "802.3ad").Replace(strings.ToLower(in.Mode))
		if number, err := strconv.Atoi(mode); err == nil && number >= 0 && number < len(bondModes) {
			mode = bondModes[number]
		} else if mode == "" {
			mode = "active-backup"
		}
		if slices.Contains(bondModes, mode) {
			in.Mode = mode
		} else {
			errs.Add("mode", "must be one of %s", strings.Join(bondModes, ", "))
		}
	case vlan && !card && !bond:
		if in.VLAN < 1 || in.VLAN > 4094 {
			errs.Add("vlan", "must be from 1 to 4094")
		}
	default:
		errs.Add("", "needs just one of mac (a card), members (a bond) and link (a VLAN)")
	}
	if in.Mode != "" && len(in.Members) == 0 {
		errs.Add("mode", "is for a bond, which has members")
	}
	if in.VLAN != 0 && in.Link == "" {
		errs.Add("link", "must name the interface that carries the VLAN")
	}
	if in.MTU != 0 && (in.MTU < 576 || in.MTU > 65535) {
		errs.Add("mtu", "must be from 576 to 65535")
	}
	if in.Gateway != "" {
		var err error
		if in.Gateway, err = cleanIP(in.Gateway); err != nil {
			errs.Nest("gateway", err)
		} else if len(errs) == 0 && len(family(in.Addresses, isV6(in.Gateway))) == 0 {
			errs.Add("gateway", "needs an address of the same IP version on this interface")
		}
	}
	return errs.Err()
}

func isV6(address string) bool { return strings.Contains(address, ":") }

// family returns the addresses of one IP version.
func family(addresses []string, v6 bool) []string {
	return slices.DeleteFunc(slices.Clone(addresses), func(a string) bool { return isV6(a) != v6 })
}

func addressed(in spec.Interface) bool { return in.DHCP || len(in.Addresses) > 0 }

// checkLinks checks clean interfaces against each other.
func checkLinks(all []spec.Interface) (errs spec.Errors) {
	named, bonded, owners := map[string]spec.Interface{}, map[string]bool{}, map[string]string{}
	for _, in := range all {
		named[in.Name] = in
		for _, member := range in.Members {
			bonded[member] = true
		}
	}
	for i, in := range all {
		at := fmt.Sprintf("interfaces[%d].", i)
		claim := func(field, what string) {
			if owner, taken := owners[what]; taken {
				errs.Add(at+field, "%s is already taken by %s", what, owner)
			}
			owners[what] = in.Name
		}
		claim("name", "the name "+in.Name)
		if in.MAC != "" {
			claim("mac", in.MAC)
		}
		for _, address := range in.Addresses {
			claim("addresses", netip.MustParsePrefix(address).Addr().String())
		}
		for _, member := range in.Members {
			if card := named[member]; card.MAC == "" {
				errs.Add(at+"members", "%s is not the name of a card in this list", spec.Quote(member))
			} else if claim("members", "the card "+member); addressed(card) {
				errs.Add(at+"members", "%s has addresses or DHCP, which belong on the bond", member)
			}
		}
		if link, ok := named[in.Link]; in.Link != "" && (!ok || link.Link != "" || bonded[in.Link]) {
			errs.Add(at+"link", "%s is not the name of a bond, or of a card outside bonds, in this list", spec.Quote(in.Link))
		} else if in.Link != "" {
			claim("vlan", fmt.Sprintf("VLAN %d on %s", in.VLAN, in.Link))
		}
	}
	if !slices.ContainsFunc(all, addressed) {
		errs.Add("interfaces", "none has addresses or dhcp, so the machine could not reach Drover")
	}
	return errs
}
