package faults

import (
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// client gives each request its own connection, so none is silently sent twice.
var client = &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}

// user makes one request after another. What it chooses depends on the seed and on the answers that it gets.
type user struct {
	*workload
	name string
	dice *rand.Rand
	// server takes its next request.
	server *server
	marks  int
	// patience is how long it waits for an answer.
	patience time.Duration
	// leftovers are what it has made and may take away again.
	leftovers []func()
}

// mark returns a word that no other write has, nor begins with.
func (u *user) mark() string {
	u.marks++
	return u.name + strconv.Itoa(u.marks) + "x"
}

// send reports whether a request was acknowledged. One that was not may have taken effect, or may do so yet.
// An outage must not read as the caller's fault, so only the refusals that a race can bring are allowed.
func send[T any](u *user, method, path, body string, allowed ...int) (answer T, acknowledged bool) {
	status, text, err := u.exchange(method, path, body)
	u.history.Printf("%s to %s: %s %s %.80q: %d %v", u.name, u.server.address, method, path, body, status, err)
	counter := &u.history.acknowledged
	switch {
	case err != nil || status >= http.StatusInternalServerError:
		counter = &u.history.unanswered
	case status >= http.StatusBadRequest:
		if !slices.Contains(allowed, status) {
			u.history.violate(wrongRefusal, "%s %s: %d %s", method, path, status, text)
		}
		return answer, false
	case len(text) > 0:
		if err := json.Unmarshal(text, &answer); err != nil {
			u.history.violate(harnessFailed, "%s %s: %v", method, path, err)
		}
	}
	if method != http.MethodGet {
		u.history.count(counter, 1)
	}
	return answer, counter == &u.history.acknowledged
}

func (u *user) exchange(method, path, body string) (int, []byte, error) {
	ctx, cancel := context.WithTimeout(u.t.Context(), u.patience)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, "http://"+u.server.address+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + u.token}, "Content-Type": {"application/json"}}
	resp, err := client.Do(req)
	if err != nil {
		return 0, nil, err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	return resp.StatusCode, text, err
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }
