package openstack

import (
	"cmp"
	"encoding/base64"
	"errors"
	"regexp"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
)

const (
	// minSecret is the length below which hiding a value would only garble a message.
	minSecret  = 4
	maxMessage = 1000
)

// echoed matches secrets by their shape: a join token from an earlier call, encoded user data, and
// the value that Nova quotes when a secret field fails its schema.
var echoed = regexp.MustCompile(`(?s)(--join-token\s+)[^\s)]+|[A-Za-z0-9+/]{80,}=*|((?:adminPass|user_data|contents)\. Value: ).*`)

// censor takes secrets out of what a cloud says, since its messages quote what it was sent.
type censor []string

// newCensor knows the connection's secret, and those of a machine.
func (c *cloud) newCensor(declared []models.Property, m driver.Machine) censor {
	s := censor{c.conn.Secret}
	if m.Join != nil {
		s = append(s, m.Join.Command, m.Join.Token)
	}
	return s.with(declared, m.Properties)
}

func (s censor) with(declared []models.Property, values spec.Values) censor {
	for _, p := range declared {
		if p.Secret {
			s = s.add(values[p.Name])
		}
	}
	return s
}

func (s censor) add(v spec.Value) censor {
	for _, item := range v.Items() {
		s = s.add(item)
	}
	for _, field := range v.Fields() {
		s = s.add(field)
	}
	if v.Kind() == spec.String || v.Kind() == spec.Number {
		// A quoted text has its line ends escaped, so each line is looked for by itself.
		for line := range strings.Lines(v.Text()) {
			s = append(s, strings.TrimSpace(line))
		}
		s = append(s, base64.StdEncoding.EncodeToString([]byte(v.Text())))
	}
	return s
}

func (s censor) text(text string) string {
	longestFirst := slices.SortedFunc(slices.Values(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range longestFirst {
		if len(secret) >= minSecret && strings.Contains(text, secret) {
			pairs = append(pairs, secret, spec.Hidden)
		}
	}
	text = echoed.ReplaceAllString(strings.NewReplacer(pairs...).Replace(text), "${1}${2}"+spec.Hidden)
	return shorten(strings.Join(strings.Fields(text), " "), maxMessage)
}

// explain is deferred by every call of a driver. It leaves an error that is fit to show.
func (s censor) explain(err *error) {
	if *err == nil {
		return
	}
	*err = classify(*err)
	switch text := s.text((*err).Error()); {
	case text == (*err).Error():
	case driver.Refused(*err):
		*err = driver.Refuse("%s", text)
	default:
		*err = errors.New(text)
	}
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
