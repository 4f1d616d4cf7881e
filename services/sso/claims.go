package sso

import (
	"encoding/json"
	"strings"
)

// claims are what a provider says of a user. Their names and shapes differ from one to the next.
type claims map[string]json.RawMessage

// texts returns a claim that is a list of texts, or one text. A dot in its name leads into an object, unless a claim has that very name.
func (c claims) texts(name string) (list []string, found bool) {
	raw, found := c[name]
	if !found {
		var inner claims
		outer, rest, nested := strings.Cut(name, ".")
		if !nested || json.Unmarshal(c[outer], &inner) != nil {
			return nil, false
		}
		return inner.texts(rest)
	}
	if json.Unmarshal(raw, &list) == nil {
		return list, true
	}
	var one string
	if json.Unmarshal(raw, &one) == nil {
		return []string{one}, true
	}
	return nil, true
}

func (c claims) name() string {
	for _, claim := range []string{"preferred_username", "email", "name"} {
		if texts, _ := c.texts(claim); len(texts) > 0 && texts[0] != "" {
			return texts[0]
		}
	}
	return ""
}
