package clusters

import (
	"cmp"
	"net/url"
	"strconv"

	"drover/models/spec"
)

// ChecksField says whether a cluster has a health block, and whether that is paused.
const (
	ChecksField  = "checks"
	ChecksOff    = "off"
	ChecksPaused = "paused"
	checksOn     = "on"
)

// OrderField carries the stored recoveries, whose order and repeats tick boxes cannot hold.
const OrderField = "recover_order"

// HealthFields returns a health block, which may be nil, as the form shows it.
func HealthFields(h *spec.Health) url.Values {
	if h == nil {
		return url.Values{ChecksField: {ChecksOff}}
	}
	fields := url.Values{ChecksField: {checksOn}}
	if h.Paused {
		fields.Set(ChecksField, ChecksPaused)
	}
	durations := map[string]spec.Duration{"interval": h.Interval, "silence": h.Silence, "grace": h.Grace, "backoff": h.Backoff}
	if p := h.HTTP; p != nil {
		durations["http.timeout"] = p.Timeout
		fields.Set("health.http.url", p.URL)
		fields.Set("health.http.expect", p.Expect)
		fields.Set("health.http.insecure", strconv.FormatBool(p.Insecure))
	}
	for name, d := range durations {
		if d != 0 {
			fields.Set("health."+name, d.String())
		}
	}
	for name, n := range map[string]int{"failures": h.Failures, "attempts": *cmp.Or(h.Attempts, new(0))} {
		if n != 0 {
			fields.Set("health."+name, strconv.Itoa(n))
		}
	}
	for name, share := range map[string]*spec.Share{"max_recovering": h.MaxRecovering, "max_sick": h.MaxSick} {
		if share != nil {
			fields.Set("health."+name, share.String())
		}
	}
	for _, way := range h.Recover {
		fields.Add("health.recover", string(way))
		fields.Add(OrderField, string(way))
	}
	return fields
}
