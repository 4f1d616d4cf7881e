package auth

import (
	"context"
	"math"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"drover/models"
)

const (
	// DefaultRate is how many requests a second one caller may make.
	DefaultRate = 1000
	// BurstSeconds is how many seconds' worth of requests may come at once.
	BurstSeconds = 10
	// maxBuckets bounds the memory of a Buckets. A caller who is forgotten starts with a full one.
	maxBuckets = 20_000
)

// Buckets limits the rate of each of the callers that were last seen. A nil one limits nobody.
type Buckets[Caller comparable] struct {
	perSecond int
	recent    *lru.Cache[Caller, *rate.Limiter]
}

// NewBuckets returns nil for a rate of zero.
func NewBuckets[Caller comparable](perSecond int) *Buckets[Caller] {
	if perSecond <= 0 {
		return nil
	}
	recent, _ := lru.New[Caller, *rate.Limiter](maxBuckets) // it fails only for a size below 1
	return &Buckets[Caller]{perSecond, recent}
}

// Take counts a request, and reports whether it is within the rate. One that is not costs its caller nothing.
func (b *Buckets[Caller]) Take(who Caller) bool {
	if b == nil {
		return true
	}
	bucket, known := b.recent.Get(who)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(b.perSecond), b.perSecond*BurstSeconds)
		if first, raced, _ := b.recent.PeekOrAdd(who, bucket); raced {
			bucket = first
		}
	}
	return bucket.Allow()
}

// look tells whether a caller has been seen, and whether its next request would be refused.
func (b *Buckets[Caller]) look(who Caller) (known, empty bool) {
	if b == nil {
		return false, false
	}
	bucket, known := b.recent.Peek(who)
	return known, known && bucket.Tokens() < 1
}

// Host returns what an address is counted as: one host can use a whole IPv6 network.
func Host(address netip.Addr) netip.Addr {
	if network, err := address.Prefix(64); err == nil && address.Is6() {
		return network.Addr()
	}
	return address
}

// rates are one server's own. Sharing them would cost the database a write for each request.
type rates struct {
	credentials *Buckets[string]
	addresses   *Buckets[netip.Addr]
	// doubted is held for each look-up from an address that is over its rate.
	doubted chan struct{}
}

// LimitRate sets how many requests a second each credential may make, and each address without one. Call it before serving.
func (s *Service) LimitRate(perSecond int) {
	s.rates = rates{NewBuckets[string](perSecond), NewBuckets[netip.Addr](perSecond), make(chan struct{}, 1)}
}

// Anonymous counts a request that has no valid credential. It returns refusal, which may be nil, unless the address is over its rate.
func (s *Service) Anonymous(ctx context.Context, refusal error) error {
	if !uncounted(ctx) || s.rates.addresses.Take(Host(callerOf(ctx).Address)) {
		return refusal
	}
	return Throttle(ctx, time.Second, "this address is over the limit of %s a second without a valid credential; try again in a second",
		models.Count(s.rates.addresses.perSecond, "request"))
}

// count counts a request against its valid credential.
func (s *Service) count(ctx context.Context, hash string) error {
	if !uncounted(ctx) || s.rates.credentials.Take(hash) {
		return nil
	}
	return s.overRate(ctx)
}

func (s *Service) overRate(ctx context.Context) error {
	return Throttle(ctx, time.Second, "this credential is over the limit of %s a second; try again in a second", models.Count(s.rates.credentials.perSecond, "request"))
}

// uncounted is true once for each request, however often that shows its credential.
func uncounted(ctx context.Context) bool {
	r, ok := ctx.Value(requestKey{}).(*request)
	return ok && !r.counted.Swap(true)
}

// lookUp reads a credential, sparing the database a caller who is over a rate. Unknown credentials from
// such an address take turns rather than being refused, so that it cannot lock out a valid one beside it.
func (s *Service) lookUp(ctx context.Context, hash string, read func() error) error {
	known, empty := s.rates.credentials.look(hash)
	if empty && uncounted(ctx) {
		return s.overRate(ctx)
	}
	if _, flooding := s.rates.addresses.look(Host(callerOf(ctx).Address)); flooding && !known {
		select {
		case s.rates.doubted <- struct{}{}:
			defer func() { <-s.rates.doubted }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return read()
}

// Throttle returns a refusal, and tells the context's caller how long to wait.
func Throttle(ctx context.Context, wait time.Duration, format string, args ...any) error {
	if tell := callerOf(ctx).RetryAfter; tell != nil {
		tell(int(math.Ceil(wait.Seconds())))
	}
	return models.Refuse(models.Throttled, format, args...)
}
