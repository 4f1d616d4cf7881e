package netboot

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

// MaxMACs is how many of a machine's MACs count.
const MaxMACs = 64

// identity is what tells a machine from others. A part that is missing or a placeholder is empty.
type identity struct {
	UUID   string
	Serial string
	MACs   models.Strings `gorm:"column:macs"`
}

func (id identity) empty() bool { return id.UUID == "" && id.Serial == "" && len(id.MACs) == 0 }

func identityOf(given protocol.Identity) identity {
	return identity{cleanUUID(given.UUID), cleanSerial(given.Serial), cleanMACs(strings.Split(given.MACs, "_"))}
}

// identityIn reads an agent's facts.
func identityIn(facts spec.Values) identity {
	var macs []string
	for _, nic := range facts["nics"].Items() {
		macs = append(macs, nic.Fields()["mac"].Text())
	}
	return identity{cleanUUID(facts["smbios_uuid"].Text()), cleanSerial(facts["serial"].Text()), cleanMACs(macs)}
}

// placeholderUUIDs are those that firmware ships with, beyond the ones of one or two digits repeated.
var placeholderUUIDs = []string{
	"03000200-0400-0500-0006-000700080009", "12345678-1234-5678-90ab-cddeefaabbcc", "00112233-4455-6677-8899-aabbccddeeff",
	"01234567-89ab-cdef-0123-456789abcdef", "4c4c4544-0000-2010-8020-80c04f202020",
}

func cleanUUID(text string) string {
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return ""
	}
	digits := slices.Compact(slices.Sorted(slices.Values([]byte(hex.EncodeToString(id[:])))))
	if len(digits) <= 2 && id[0] == id[1] && id[1] == id[15] || bothOrders(id.String()).HasAny(placeholderUUIDs) {
		return ""
	}
	return id.String()
}

// bothOrders returns a UUID's spellings, since tools and firmware disagree on the byte order of its first three fields.
func bothOrders(text string) models.Strings {
	id, err := uuid.Parse(text)
	if err != nil {
		return models.Strings{text}
	}
	slices.Reverse(id[0:4])
	slices.Reverse(id[4:6])
	slices.Reverse(id[6:8])
	return models.Strings{text, id.String()}
}

var placeholderSerials = []string{
	"none", "unknown", "n/a", "na", "null", "empty", "invalid", "oem", "default", "default string", "not specified", "not available", "not applicable",
	"not present", "system serial number", "chassis serial number", "serial number", "to be filled by o.e.m.", "0123456789", "1234567890", "123456789",
}

func cleanSerial(text string) string {
	serial, err := spec.CleanNodeName(text)
	lower := strings.ToLower(serial)
	if err != nil || slices.Contains(placeholderSerials, lower) || strings.Trim(lower, "0fx.- ") == "" {
		return ""
	}
	return serial
}

// sharedMACs are those of the USB links to BMCs, which every machine of a make has.
var sharedMACs = []string{"be:3a:f2:b6:05:9f", "b0:3a:f2:b6:05:9f"}

func cleanMACs(given []string) models.Strings {
	macs := models.Strings{}
	for _, text := range given {
		if mac := spec.CleanMAC(text); mac != "" && len(macs) < MaxMACs && !slices.Contains(sharedMACs, mac) {
			macs = append(macs, mac)
		}
	}
	slices.Sort(macs)
	return slices.Compact(macs)
}

// likeness is how far two identities agree.
type likeness int

const (
	other likeness = iota
	doubtful
	same
)

// agree is 1 if both know a part and it is the same, -1 if it differs, and 0 if either does not know it.
func agree(a, b string) int {
	switch {
	case a == "" || b == "":
		return 0
	case strings.EqualFold(a, b):
		return 1
	}
	return -1
}

// compare says whether a machine is a known one. Any one part can change or be shared: a card is moved or replaced,
// firmware derives the UUID from a MAC, and clones or a careless maker repeat a UUID or a serial.
func compare(known, seen identity) (likeness, string) {
	if slices.Contains(bothOrders(known.UUID), seen.UUID) {
		known.UUID = seen.UUID
	}
	byUUID, bySerial, byMAC := agree(known.UUID, seen.UUID), agree(known.Serial, seen.Serial), 0
	if len(known.MACs) > 0 && len(seen.MACs) > 0 {
		if byMAC = -1; known.MACs.HasAny(seen.MACs) {
			byMAC = 1
		}
	}
	var shared, differing []string
	for i, part := range []int{byUUID, bySerial, byMAC} {
		if name := []string{"UUID", "serial", "MACs"}[i]; part > 0 {
			shared = append(shared, name)
		} else if part < 0 {
			differing = append(differing, name)
		}
	}
	why := "the same " + strings.Join(shared, " and ") + ", but other " + strings.Join(differing, " and ")
	switch {
	case len(shared) == 0, byUUID > 0 && bySerial < 0 && byMAC < 0:
		return other, ""
	case len(differing) == 0:
		return same, "the same " + strings.Join(shared, " and ")
	case len(shared) == 2 && bySerial > 0 && byMAC > 0:
		return same, why
	}
	// The same UUID and serial with other cards is as likely a clone as a repair.
	return doubtful, why
}

// absorb returns the identity with what a machine has just said of itself.
func (id identity) absorb(seen identity) identity {
	return identity{cmp.Or(seen.UUID, id.UUID), cmp.Or(seen.Serial, id.Serial), cleanMACs(slices.Concat(seen.MACs, id.MACs))}
}

func (id identity) String() string {
	var parts []string
	for i, part := range []string{id.Serial, id.UUID, strings.Join(id.MACs, ", ")} {
		if part != "" {
			parts = append(parts, []string{"serial ", "UUID ", "MAC "}[i]+part)
		}
	}
	return strings.Join(parts, "; ")
}
