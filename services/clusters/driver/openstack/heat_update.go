package openstack

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"drover/models/spec"
	"drover/services/clusters/driver"
)

const maxTries = 10_000

// try is this process's last dealing with a change to a stack. A failed stack does not show whether it failed in
// this attempt or in one that somebody now repeats. Without the memory, a failure costs one more try or one more refusal.
type try struct {
	change  string
	refused bool
}

// attempt starts a change, unless it has failed already: then it refuses once, and the call after that starts it anew.
// Marked says that the stack itself shows this change to be the one that failed.
func (h heat) attempt(now *stackState, change string, failed, marked bool, start func() error) error {
	last, _ := h.tries.Get(now.ID)
	if failed && (last == try{change, false} || marked && last != try{change, true}) {
		h.tries.Add(now.ID, try{change, true})
		return driver.Refuse("%s", now)
	}
	if err := start(); err != nil {
		return err
	}
	h.tries.Add(now.ID, try{change, false})
	return nil
}

// fingerprint names a set of properties. It is keyed, since they hold secrets and all of the project can read a tag.
func (h heat) fingerprint(properties spec.Values) string {
	mac := hmac.New(sha256.New, []byte(h.conn.Secret))
	mac.Write([]byte(spec.ObjectValue(properties).Text()))
	return hex.EncodeToString(mac.Sum(nil)[:12])
}

// tags returns a stack's tags with these marks in place of the ones that it has. The key of its making stays.
func tags(current []string, marks map[string]string) []string {
	all := slices.DeleteFunc(slices.Clone(current), func(tag string) bool {
		key, _, _ := strings.Cut(tag, "=")
		return reserved(key) && (key != markKey || marks[markKey] != "")
	})
	for key, value := range marks {
		all = append(all, key+"="+value)
	}
	slices.Sort(all)
	return all
}

// Update patches the stack, so it keeps the parameters that the profile lacks: the join command, and an adopted stack's hidden ones.
func (h heat) Update(ctx context.Context, m driver.Machine, earlier spec.Values) (done bool, err error) {
	defer h.censor(m).with(stackProperties, earlier).explain(&err)
	before, err := driver.Decode[stackSpec](earlier)
	if err != nil {
		return false, err
	}
	s, now, err := h.existing(ctx, m)
	if err != nil || now.busy() {
		return false, err
	}
	if _, has := now.Parameters[joinParameter]; s.want.agent() && !has {
		return false, driver.Refuse("only a new stack can get %s: set agent to true in the profile, so that the stack is recreated", joinParameter)
	}
	want := marks(m)
	want[markUpdate] = h.fingerprint(m.Properties)
	marked := now.tag(markUpdate) == want[markUpdate]
	if marked && now.Status == "UPDATE_COMPLETE" {
		h.tries.Remove(m.ID)
		return true, nil
	}
	request := stackRequest{stackBody: s.want.stackBody, Timeout: s.want.Timeout, Tags: strings.Join(tags(now.Tags, want), ",")}
	given := s.want.given()
	request.Clear = slices.DeleteFunc(before.given(), func(name string) bool { return slices.Contains(given, name) })
	failed := now.Status == "UPDATE_FAILED" || strings.HasPrefix(now.Status, "ROLLBACK_")
	return false, h.attempt(now, want[markUpdate], failed, marked, func() error {
		return send(ctx, s.api, http.MethodPatch, s.url(now), request)
	})
}

// given names the parameters that a profile sets, by either way.
func (p stackSpec) given() []string {
	all := spec.Values{}
	maps.Copy(all, p.Parameters)
	maps.Copy(all, p.Environment["parameters"].Fields())
	return all.Names()
}

func (h heat) Label(ctx context.Context, m driver.Machine) (err error) {
	defer h.censor(m).explain(&err)
	s, now, err := h.existing(ctx, m)
	if err != nil {
		return err
	}
	want := marks(m)
	switch {
	case now.tag(markNode) == want[markNode] && now.tag(markCluster) == want[markCluster] && now.tag(markIndex) == want[markIndex]:
		return nil
	case now.busy():
		return errors.New(now.String())
	case now.failed():
		// Tags change only by an update, in which Heat would replace whatever has failed.
		return driver.Refuse("the tags are left as they are, since %s", now)
	}
	return send(ctx, s.api, http.MethodPatch, s.url(now), stackRequest{Tags: strings.Join(tags(now.Tags, want), ",")})
}
