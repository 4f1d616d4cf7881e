package web

import (
	"crypto/tls"
	"errors"
	"testing"
	"time"
)

func TestARenewedCertificateIsTakenUpAndABrokenOneIsNot(t *testing.T) {
	first, renewed := &tls.Certificate{}, &tls.Certificate{}
	var onDisk *tls.Certificate
	c := &certificates{life: time.Hour, load: func() (*tls.Certificate, error) {
		if onDisk == nil {
			return &tls.Certificate{}, errors.New("half written")
		}
		return onDisk, nil
	}}
	for i, step := range []struct {
		onDisk, want *tls.Certificate
		due          bool
	}{{nil, nil, true}, {first, first, true}, {renewed, first, false}, {nil, first, true}, {renewed, renewed, true}} {
		if onDisk = step.onDisk; step.due {
			c.loaded = c.loaded.Add(-2 * c.life)
		}
		if got, err := c.get(nil); got != step.want || (err != nil) != (step.want == nil) {
			t.Errorf("step %d: got %p, %v; want %p", i, got, err, step.want)
		}
	}
}
