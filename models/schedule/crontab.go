package schedule

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"drover/models/spec"
)

// portableTerm is what every cron daemon reads alike, provided that a range runs forwards.
var portableTerm = regexp.MustCompile(`^(?:\d+|(?:\*|(\d+)-(\d+))(?:/\d+)?)$`)

// Crontab returns a schedule of five fields, or a shorthand, as a system's cron daemon takes it.
func Crontab(line string) (string, error) {
	if len(line) > MaxCron {
		return "", fmt.Errorf("a cron line has at most %d characters", MaxCron)
	}
	words := strings.Fields(line)
	if len(words) == 1 && strings.HasPrefix(words[0], "@") {
		return spec.Choose(words[0], append(slices.Sorted(maps.Keys(shorthands)), "@reboot"))
	}
	if len(words) != 5 {
		return "", fmt.Errorf("has %d fields, and cron takes 5: minute hour day month weekday, or a word such as @daily", len(words))
	}
	for i, f := range fields[minute:year] {
		list, _, err := f.expand(words[i])
		switch {
		case err != nil:
			return "", fmt.Errorf("%s: %w", f.name, err)
		case strings.ContainsAny(list, "lw#"):
			return "", fmt.Errorf("%s: cron knows no L, W or #", f.name)
		case !portable(words[i]):
			words[i] = list
		}
	}
	line = strings.Join(words, " ")
	c, err := parseCron(line, time.UTC)
	if err != nil {
		return "", err
	}
	if _, comes := c.next(time.Unix(0, 0)); !comes {
		return "", errors.New("names a day that never comes")
	}
	return line, nil
}

func portable(field string) bool {
	for term := range strings.SplitSeq(field, ",") {
		parts := portableTerm.FindStringSubmatch(term)
		if parts == nil {
			return false
		}
		first, _ := strconv.Atoi(parts[1])
		if last, _ := strconv.Atoi(parts[2]); first > last {
			return false
		}
	}
	return true
}
