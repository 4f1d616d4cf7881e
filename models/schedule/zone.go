package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // a node may have no zone files

	"drover/models/spec"
)

var (
	zoneLike   = regexp.MustCompile(`(?i)^(utc|gmt|[a-z_]+/[a-z])`)
	fixedZone  = regexp.MustCompile(`(?i)^(?:utc|gmt)(?:([+-](?:0?\d|1[0-4]))(?::([0-5]\d))?)?$`)
	zoneWord   = regexp.MustCompile(`[A-Za-z]+`)
	startsWord = regexp.MustCompile(`^[A-Za-z]`)
)

// isZone reports whether the last word of a line, at index, is meant as a zone.
// From the year's place on, no field starts with a letter.
func isZone(word string, index int) bool {
	return zoneLike.MatchString(word) || index >= year && startsWord.MatchString(word)
}

func parseZone(name string) (*time.Location, error) {
	if m := fixedZone.FindStringSubmatch(name); m != nil {
		offset, err := time.ParseDuration(cmp.Or(m[1], "0") + "h" + cmp.Or(m[2], "0") + "m")
		return time.FixedZone(strings.ToUpper(name), int(offset.Seconds())), err
	}
	// Without a slash it is an abbreviation such as CST, which several zones share.
	if strings.Contains(name, "/") {
		capitalised := zoneWord.ReplaceAllStringFunc(name, func(word string) string {
			return strings.ToUpper(word[:1]) + strings.ToLower(word[1:])
		})
		for _, spelling := range []string{name, capitalised} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				return zone, nil
			}
		}
	}
	return nil, fmt.Errorf("%s is not a time zone: write one like Europe/Berlin, UTC or GMT+8:00", spec.Quote(name))
}
