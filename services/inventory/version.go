package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	rpm "github.com/knqyf263/go-rpm-version"
	dpkg "pault.ag/go/debian/version"

	"drover/models/protocol"
	"drover/models/spec"
)

// relation is a way to compare with a version.
type relation struct {
	filter, help string
	// words are how a search spells it.
	words []string
	holds func(order int) bool
}

var relations = []relation{
	{"below", "older than", []string{"<", "<<", "below", "before", "older than"}, func(order int) bool { return order < 0 }},
	{"at_most", "no newer than", []string{"<=", "at most"}, func(order int) bool { return order <= 0 }},
	{"version", "of", []string{"=", "=="}, func(order int) bool { return order == 0 }},
	{"not_version", "not of", []string{"!="}, func(order int) bool { return order != 0 }},
	{"at_least", "no older than", []string{">=", "at least"}, func(order int) bool { return order >= 0 }},
	{"above", "newer than", []string{">", ">>", "above", "after", "newer than"}, func(order int) bool { return order > 0 }},
}

var (
	versionText = regexp.MustCompile(`^(\d{1,9}:)?\d[\w.+~^-]*$`)
	// repacked is Debian's mark on a release from which it has left files out.
	repacked = regexp.MustCompile(`[+~.](dfsg|ds|repack).*`)
)

// parts is a version as both managers divide it.
type parts struct{ epoch, upstream, revision string }

func split(version string) (p parts) {
	p.upstream = version
	if epoch, rest, has := strings.Cut(version, ":"); has {
		p.epoch, p.upstream = epoch, rest
	}
	if at := strings.LastIndexByte(p.upstream, '-'); at >= 0 {
		p.upstream, p.revision = p.upstream[:at], p.upstream[at+1:]
	}
	return p
}

// bound is a condition on a package's version.
type bound struct {
	relation
	parts
}

func newBound(r relation, text string) (bound, error) {
	version := strings.TrimLeft(strings.TrimSpace(text), "vV")
	if !versionText.MatchString(version) || strings.HasSuffix(version, "-") || len(version) > maxText {
		return bound{}, fmt.Errorf("%s is not a version such as 3.0.15 or 1:9.2p1-2", spec.Quote(text))
	}
	return bound{r, split(version)}, nil
}

// admits compares only the parts that the bound has. So 1:9.2p1-2 is below 9.8, and 3.0.15-1 is not above 3.0.15.
func (b bound) admits(manager, version string) bool {
	have := split(version)
	if b.epoch == "" {
		have.epoch = ""
	}
	if b.revision == "" {
		have.revision = ""
	}
	if manager == protocol.Dpkg && b.revision == "" && !repacked.MatchString(b.upstream) {
		have.upstream = repacked.ReplaceAllString(have.upstream, "")
	}
	compare := func(a, b string) int { return dpkg.Compare(dpkg.Version{Version: a}, dpkg.Version{Version: b}) }
	if manager == protocol.RPM {
		compare = func(a, b string) int { return rpm.NewVersion(a).Compare(rpm.NewVersion(b)) }
	}
	return b.holds(cmp.Or(compare("0"+have.epoch, "0"+b.epoch), compare(have.upstream, b.upstream), compare(have.revision, b.revision)))
}

var (
	signs = regexp.MustCompile(`[<>=!]+`)
	// comparison is one condition at the start of what is left of a search.
	comparison = regexp.MustCompile(`^(?:and )?([<>=!]+|(?i:below|before|above|after|at most|at least|older than|newer than))(?: (\S+)|$) ?`)
)

// parseSearch reads a search such as "openssl >= 3 < 3.0.15". One of mere words has no bounds.
func parseSearch(text string) (name string, bounds []bound, err error) {
	spaced := signs.ReplaceAllString(strings.NewReplacer("≤", "<=", "≥", ">=", ",", " ").Replace(text), " $0 ")
	name, rest, _ := strings.Cut(strings.Join(strings.Fields(spaced), " "), " ")
	if !comparison.MatchString(rest) && !signs.MatchString(spaced) {
		return "", nil, nil
	}
	for rest != "" || len(bounds) == 0 {
		found := comparison.FindStringSubmatch(rest)
		at := slices.IndexFunc(relations, func(r relation) bool { return found != nil && slices.Contains(r.words, strings.ToLower(found[1])) })
		if at < 0 || found[2] == "" {
			return "", nil, errors.New("write a package, a comparison and a version, as in openssl < 3.0.15")
		}
		b, err := newBound(relations[at], found[2])
		if err != nil {
			return "", nil, err
		}
		bounds, rest = append(bounds, b), rest[len(found[0]):]
	}
	return name, bounds, nil
}
