package clusters

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"drover/models"
	"drover/models/spec"
)

// MaxMembers is how many nodes a cluster holds.
const MaxMembers = 1000

func ceiling(maxSize int) int {
	if maxSize == spec.NoLimit {
		return MaxMembers
	}
	return maxSize
}

// checkSize returns the faults of a spec's size and limits.
func checkSize(in spec.Cluster) error {
	var errs spec.Errors
	if in.MinSize < 0 || in.MinSize > MaxMembers {
		errs.Add("min_size", "this must be from 0 to %d", MaxMembers)
	}
	if most := in.Max(); most < spec.NoLimit || most > MaxMembers {
		errs.Add("max_size", "this must be from 0 to %d, or -1 for no limit", MaxMembers)
	} else if in.MinSize > ceiling(most) && most != spec.NoLimit {
		errs.Add("min_size", "%d is above the max_size of %d", in.MinSize, most)
	}
	if len(errs) == 0 {
		errs.Nest("desired_capacity", withinLimits(in, in.Size()))
	}
	return errs.Err()
}

func withinLimits(in spec.Cluster, size int) error {
	switch {
	case size < in.MinSize:
		return fmt.Errorf("a size of %d is below the min_size of %d", size, in.MinSize)
	case size > ceiling(in.Max()) && in.Max() == spec.NoLimit:
		return fmt.Errorf("a cluster has at most %d members", MaxMembers)
	case size > ceiling(in.Max()):
		return fmt.Errorf("a size of %d is above the max_size of %d", size, in.Max())
	}
	return nil
}

// room refuses if the cluster cannot take so many more members.
func (c *cluster) room(more int) error {
	if c.Members+more <= ceiling(c.MaxSize) {
		return nil
	}
	return fmt.Errorf("cluster %s is full: %w", c.Name, withinLimits(c.Spec, c.Members+more))
}

// shrinkBy lowers a cluster's size for members that are about to go.
func (t *txn) shrinkBy(c *cluster, count int) error {
	if size := c.Members - count; size < c.MinSize {
		return fmt.Errorf("cluster %s would be too small: %w", c.Name, withinLimits(c.Spec, size))
	}
	c.Members -= count
	return t.setSize(c, c.DesiredCapacity-count)
}

// resized returns a spec with the size and limits that a request asks for. A change counts from
// the desired size and not from the members, so that a shortfall is not forgotten.
func resized(c spec.Cluster, in spec.Resize) (spec.Cluster, error) {
	size := c.Size()
	c.MinSize, c.MaxSize = *cmp.Or(in.MinSize, &c.MinSize), cmp.Or(in.MaxSize, c.MaxSize)
	if c.Max() == spec.NoLimit {
		c.MaxSize = nil
	}
	c.DesiredCapacity = &c.MinSize
	if err := checkSize(c); err != nil {
		return c, err
	}
	number := *cmp.Or(in.Number, new(0.0))
	switch {
	case in.Number == nil && in.AdjustmentType != "":
		return c, spec.Invalid("number", "a number is required with an adjustment type")
	case in.Number == nil && in.MinSize == nil && in.MaxSize == nil:
		return c, spec.Invalid("number", "give a number, a min_size or a max_size")
	case in.Number == nil:
	case math.Abs(number) > 1e6 || in.MinStep < 0 || in.MinStep > MaxMembers:
		return c, spec.Invalid("number", "this, or min_step, is out of range")
	case in.AdjustmentType == spec.ChangeInPercentage && number != 0:
		size += int(math.Copysign(float64(max(int(math.Abs(number)*float64(size)/100), 1, in.MinStep)), number))
	case number != math.Trunc(number):
		return c, spec.Invalid("number", "%v is not a whole number", number)
	case in.AdjustmentType == spec.ChangeInCapacity || in.AdjustmentType == spec.ChangeInPercentage:
		size += int(number)
	case number < 0:
		return c, spec.Invalid("number", "a size cannot be negative")
	default:
		size = int(number)
	}
	if err := withinLimits(c, size); err != nil && *cmp.Or(in.Strict, new(true)) {
		return c, spec.Invalid("number", "%s", err)
	}
	c.DesiredCapacity = new(min(max(size, c.MinSize), ceiling(c.Max())))
	return c, nil
}

// firstToGo sorts members into the order in which a cluster gives them up: the
// sick and tainted, those never built, those offline, and then the newest.
// An adopted machine may hold what cannot be made again, so it goes last unless it is tainted.
func firstToGo(members []*member) []*member {
	rank := func(m *member) int {
		reasons := []bool{
			m.Node.Status == models.NodeError || m.Node.Tainted || m.Record.Health.Failing(), m.Node.BuiltAt == nil, m.Node.Enrolled && !m.Node.Online, true,
		}
		if m.Adopted && !m.Node.Tainted {
			return len(reasons) + slices.Index(reasons, true)
		}
		return slices.Index(reasons, true)
	}
	return slices.SortedFunc(slices.Values(members), func(a, b *member) int { return cmp.Or(rank(a)-rank(b), b.Node.Index-a.Node.Index) })
}

const defaultNameFormat = "node-$8R"

var namePart = regexp.MustCompile(`\$(\d{0,2})([RrI])`)

func (c *cluster) nameFormat() string {
	return cmp.Or(strings.TrimSpace(c.Spec.Config[spec.NameFormatKey].Text()), defaultNameFormat)
}

// configWarnings names what is likely a slip in a cluster's config. It is no fault, since Senlin takes any key and any format.
func (c *cluster) configWarnings() (warnings []string) {
	for _, key := range slices.Sorted(maps.Keys(c.Spec.Config)) {
		if key != spec.NameFormatKey {
			warnings = append(warnings, fmt.Sprintf("The config key %s has no effect: only %s has.", spec.Quote(key), spec.NameFormatKey))
		}
	}
	if format := c.nameFormat(); !namePart.MatchString(format) {
		warnings = append(warnings, fmt.Sprintf("Every new member is named %s. Put $I in %s for its index.", spec.Quote(format), spec.NameFormatKey))
	}
	return warnings
}

// memberName fills in a format: $nR is n random letters and digits, $nr the same in lower case, and $nI the index, padded with zeros.
func memberName(format string, index int) string {
	return namePart.ReplaceAllStringFunc(format, func(part string) string {
		width, _ := strconv.Atoi(part[1 : len(part)-1])
		if strings.HasSuffix(part, "I") {
			return fmt.Sprintf("%0*d", width, index)
		}
		random := (rand.Text() + rand.Text() + rand.Text() + rand.Text())[:cmp.Or(width, 8)]
		if strings.HasSuffix(part, "r") {
			return strings.ToLower(random)
		}
		return random
	})
}
