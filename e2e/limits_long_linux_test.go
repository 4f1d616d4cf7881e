//go:build long

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"drover/models"
)

// takes sends input just below the limit, and again while the server has no room for it.
func (l limit) takes(t *testing.T, n int) {
	got := l.send(n)
	for strings.Contains(got.body, "try again") {
		got = l.send(n)
	}
	if got.status/100 != 2 {
		t.Errorf("%s of %d: got %d %.300s", l.name, n, got.status, got.body)
	}
}

func TestInputJustBelowEachLimitFitsUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	s := startCapped(t)
	limits := s.limits()
	for i := range limits {
		l := limits[i]
		// The second is an edit, which also holds what it replaces. Many small documents are slow, and no larger for that.
		if l.name != "documents" {
			l.takes(t, l.most-l.most/100)
		}
		if l.takes(t, l.most); s.upload("GET", s.url+"/readyz", "").status != http.StatusOK {
			t.Error("the server died of", l.name)
			s = startCapped(t)
			limits = s.limits()
		}
		t.Logf("after %s the peak is %s", l.name, s.peak())
	}
	items[models.Node](s, "/nodes")
}

func TestManyLargeInputsAtOnceFitUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	s := startCapped(t)
	var senders sync.WaitGroup
	for _, l := range s.limits() {
		if slices.Contains([]string{"escaped text", "YAML items", "aliases", "console form", "agent's message", "results", "enrolment", "boot", "gRPC"}, l.name) {
			for range 6 {
				senders.Go(func() { l.takes(t, l.most) })
			}
		}
	}
	items[models.Node](s, "/nodes")
	senders.Wait()
	items[models.Node](s, "/nodes")
	t.Log("the server's peak was", s.peak())
}
