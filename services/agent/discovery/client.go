package discovery

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// callTimeout bounds a call, and a silence in a download.
	callTimeout = 30 * time.Second
	maxAnswer   = 8 << 20
)

// refusal is an answer that asking again will not change.
type refusal struct{ status, text string }

func (r refusal) Error() string { return fmt.Sprintf("the server answered %s: %s", r.status, r.text) }

func refused(err error) bool { return errors.As(err, new(refusal)) }

// send returns the answer to a request if it is a success. Its errors leave out the URL, which may hold a ticket.
func send(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultClient.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err
	}
	if err != nil || resp.StatusCode/100 == 2 {
		return resp, err
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 4 || resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode == http.StatusRequestTimeout {
		return nil, fmt.Errorf("the server answered %s", resp.Status)
	}
	text, _ := io.ReadAll(io.LimitReader(resp.Body, 500))
	return nil, refusal{resp.Status, strings.TrimSpace(string(text))}
}

// call posts body as JSON, or gets if that is nil, and decodes the answer unless that is nil.
func (m *Machine) call(ctx context.Context, path string, body, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	method, data := http.MethodGet, new(bytes.Buffer)
	if body != nil {
		method = http.MethodPost
		if err := json.NewEncoder(data).Encode(body); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, m.Server+path, data)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := send(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(text, answer)
}

// insist calls until the server accepts or refuses.
func (m *Machine) insist(ctx context.Context, path string, body, answer any) error {
	for {
		err := m.call(ctx, path, body, answer)
		if err == nil || refused(err) {
			return err
		}
		m.complain(err)
		if !m.pause(ctx) {
			return context.Cause(ctx)
		}
	}
}

// pause waits one interval, and reports whether to go on.
func (m *Machine) pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(m.Interval):
		return true
	}
}
