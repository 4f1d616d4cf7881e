package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Rollout says how a change goes out. It is the word "none", or a mapping in which every key has a default.
type Rollout struct {
	// None sends a change to all targets at once.
	None bool `json:"-"`
	// Canary is how many go first. Until one of them has succeeded, no batch is larger.
	Canary *Share `json:"canary,omitempty"`
	Batch  *Share `json:"batch,omitempty"`
	// Pause is how long each must stay well before it has succeeded.
	Pause *Duration `json:"pause,omitempty"`
	// MaxFailures is how many may fail without a halt.
	MaxFailures *Share `json:"max_failures,omitempty"`
	// Timeout is how long each has to report, and then to answer.
	Timeout Duration `json:"timeout,omitzero"`
	// By names a fact, or the part of a tag before its colon. Those with one value go at a time.
	By string `json:"by,omitempty"`
}

// WithDefaults returns the roll-out with every key but By set.
func (r Rollout) WithDefaults() Rollout {
	r.Canary, r.Batch, r.MaxFailures = cmp.Or(r.Canary, &Share{N: 1}), cmp.Or(r.Batch, &Share{N: 25, Percent: true}), cmp.Or(r.MaxFailures, &Share{})
	r.Pause, r.Timeout = cmp.Or(r.Pause, new(Duration(5*time.Second))), cmp.Or(r.Timeout, Duration(20*time.Minute))
	return r
}

const rolloutNone = "none"

func (r *Rollout) setWord(word string) error {
	if r.None = fold(word) == rolloutNone; !r.None && fold(word) != "" {
		return fmt.Errorf("%s is not a roll-out: write none, or a mapping such as {canary: 1, batch: 25%%}", Quote(word))
	}
	return nil
}

// rolloutKeys is a Rollout without its JSON methods.
type rolloutKeys Rollout

// MarshalJSON writes the word or the mapping.
func (r Rollout) MarshalJSON() ([]byte, error) {
	if r.None {
		return json.Marshal(rolloutNone)
	}
	return json.Marshal(rolloutKeys(r))
}

// UnmarshalJSON reads what MarshalJSON writes.
func (r *Rollout) UnmarshalJSON(data []byte) error {
	if *r = (Rollout{None: string(data) == strconv.Quote(rolloutNone)}); r.None {
		return nil
	}
	return json.Unmarshal(data, (*rolloutKeys)(r))
}

// Share is a number of things, or a percentage of them: 3 or "25%".
type Share struct {
	N       int
	Percent bool
}

// Ceil returns the share of a total, rounded up.
func (s Share) Ceil(total int) int {
	if s.Percent {
		return (total*s.N + 99) / 100
	}
	return s.N
}

// Floor returns the share of a total, rounded down.
func (s Share) Floor(total int) int {
	if s.Percent {
		return total * s.N / 100
	}
	return s.N
}

func (s Share) String() string {
	if s.Percent {
		return strconv.Itoa(s.N) + "%"
	}
	return strconv.Itoa(s.N)
}

// UnmarshalText reads a whole number, with or without a percent sign.
func (s *Share) UnmarshalText(text []byte) error {
	digits, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 31)
	if err != nil || percent && n > 100 {
		return fmt.Errorf("%s is not a whole number such as 3, or a whole percentage such as 25%%", Quote(string(text)))
	}
	*s = Share{int(n), percent}
	return nil
}

// MarshalJSON writes a number as a number.
func (s Share) MarshalJSON() ([]byte, error) {
	if s.Percent {
		return json.Marshal(s.String())
	}
	return json.Marshal(s.N)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Share) UnmarshalJSON(data []byte) error {
	return s.UnmarshalText([]byte(strings.Trim(string(data), `"`)))
}
