package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"drover/handlers/api"
	"drover/handlers/caller"
	"drover/handlers/hanlon"
	"drover/handlers/problem"
	"drover/models/protocol"
)

// connection holds the flags that say which server to call, and as whom.
type connection struct{ url, token, data, domain string }

// client calls the API.
type client struct {
	ctx                context.Context
	http               *http.Client
	url, token, domain string
}

const (
	dialTimeout = 10 * time.Second
	// answerTimeout leaves time for an apply of thousands of documents.
	answerTimeout = 10 * time.Minute
	// busyTimeout is how long a request is tried again while the server answers 429.
	busyTimeout = 2 * time.Minute
)

func (c connection) open(ctx context.Context) (*client, error) {
	address, token, err := c.resolve()
	if err != nil {
		return nil, err
	}
	server, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	secret, fingerprint := protocol.SplitToken(token)
	return &client{ctx: ctx, url: address, token: secret, domain: strings.TrimSpace(c.domain), http: &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSClientConfig:     protocol.TLSConfig(server.Hostname(), fingerprint),
			TLSHandshakeTimeout: dialTimeout, ExpectContinueTimeout: dialTimeout, ResponseHeaderTimeout: answerTimeout,
		},
		// A redirect would turn a POST into a GET, which then seems to succeed.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// resolve takes from the data folder what the flags leave out.
func (c connection) resolve() (address, token string, err error) {
	if c.url != "" {
		if address, err = protocol.ServerURL(c.url); err != nil {
			return "", "", fmt.Errorf("DROVER_URL or --url: %w", err)
		}
		address = strings.TrimSuffix(address, api.Prefix)
	}
	if token = strings.TrimSpace(c.token); address != "" && token != "" {
		return address, token, nil
	}
	local, err := c.read(URLFile)
	switch {
	case address != "" && address != local:
		// The folder's admin token goes to its own server only.
		return "", "", fmt.Errorf("there is no token for %s: set DROVER_TOKEN", address)
	case errors.Is(err, fs.ErrNotExist):
		return "", "", fmt.Errorf("no server has run in %s: set DROVER_URL and DROVER_TOKEN, or name its data folder with --data", c.data)
	case err == nil && token == "":
		token, err = c.read(AdminTokenFile)
	}
	if err != nil {
		return "", "", fmt.Errorf("%w; run as the folder's owner, or set DROVER_URL and DROVER_TOKEN", err)
	}
	return local, token, nil
}

func (c connection) read(name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(c.data, name))
	return strings.TrimSpace(string(text)), err
}

// request is a call to a path under /api/v1, or under root if it has one.
type request struct {
	method, root, path string
	query              url.Values
	// body is JSON or YAML, unless media says otherwise.
	body  []byte
	media string
	// stream is a body too large to hold, of size bytes or, if that is not known, -1.
	stream io.Reader
	size   int64
	// into takes a successful answer as it arrives, in place of the caller.
	into io.Writer
}

// with returns the request with one more parameter.
func (r request) with(name, value string) request {
	query := url.Values{}
	maps.Copy(query, r.query)
	query.Set(name, value)
	r.query = query
	return r
}

// itemPath returns the path of the item that ref names in a collection.
func itemPath(collection, ref string) string {
	return "/" + collection + "/" + url.PathEscape(strings.TrimSpace(ref))
}

// do makes a request, and again for as long as a busy server says when to. Such a server has done nothing with it.
func (c *client) do(req *http.Request) (*http.Response, error) {
	for giveUp := time.Now().Add(busyTimeout); ; {
		resp, err := c.http.Do(req)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16)
		// Commands that were refused together should not come back together.
		wait := time.Duration(seconds)*time.Second + rand.N(time.Second/4)
		if resp.StatusCode != http.StatusTooManyRequests || err != nil || req.GetBody == nil || time.Until(giveUp) < wait {
			return resp, nil //nolint:nilerr // without a time to come back at, the answer stands
		}
		resp.Body.Close()
		select {
		case <-time.After(wait):
		case <-c.ctx.Done():
			return nil, c.ctx.Err()
		}
		req = req.Clone(c.ctx)
		req.Body, _ = req.GetBody() // it is in memory
	}
}

// send returns the body of a successful answer. A refusal is a *problem.Problem.
func (c *client) send(r request) ([]byte, error) {
	target := c.url + cmp.Or(r.root, api.Prefix) + r.path
	if len(r.query) > 0 {
		target += "?" + r.query.Encode()
	}
	req, err := http.NewRequestWithContext(c.ctx, r.method, target, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("User-Agent", caller.UserAgent+protocol.Release)
	if c.domain != "" {
		req.Header.Set(api.DomainHeader, c.domain)
	}
	if r.stream != nil {
		req.Body, req.GetBody, req.ContentLength = io.NopCloser(r.stream), nil, r.size
	}
	if r.body != nil || r.stream != nil {
		req.Header.Set("Content-Type", cmp.Or(r.media, "application/yaml"))
		// A server that refuses the token hangs up on a large upload, and its reason would be lost.
		req.Header.Set("Expect", "100-continue")
	}
	resp, err := c.do(req)
	if err != nil {
		return nil, fmt.Errorf("no answer from %s: %w", c.url, err)
	}
	defer resp.Body.Close()
	var text []byte
	if r.into != nil && resp.StatusCode/100 == 2 {
		_, err = io.Copy(r.into, resp.Body)
	} else {
		text, err = io.ReadAll(resp.Body)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the answer from %s: %w", c.url, err)
	case resp.StatusCode/100 == 2:
		return text, nil
	}
	var failure hanlon.Failure
	if json.Unmarshal(text, &failure) == nil && failure.Response.Result.Description != "" {
		return nil, problem.New(resp.StatusCode, failure.Response.Result.Description)
	}
	refusal := &problem.Problem{}
	if json.Unmarshal(text, refusal) != nil || refusal.Detail == "" {
		refusal = problem.New(resp.StatusCode, fmt.Sprintf("%s answered %s, and not as Drover does: check the URL, and http or https", c.url, resp.Status))
	}
	return nil, refusal
}

// answer is a T that keeps the JSON it came as, so that -o json loses nothing that a newer server sends.
type answer[T any] struct {
	value T
	raw   json.RawMessage
}

func (a *answer[T]) UnmarshalJSON(text []byte) error {
	a.raw = bytes.Clone(text)
	return json.Unmarshal(text, &a.value)
}

func (a answer[T]) MarshalJSON() ([]byte, error) { return a.raw, nil }

// fetch sends a request and decodes the answer.
func fetch[T any](c *client, r request) (a answer[T], err error) {
	text, err := c.send(r)
	if err != nil || len(text) == 0 && r.method == http.MethodDelete {
		return a, err
	}
	if err := json.Unmarshal(text, &a); err != nil {
		return a, fmt.Errorf("the answer from %s is not Drover's: %w", c.url, err)
	}
	return a, nil
}

func get(path string) request { return request{method: http.MethodGet, path: path} }

func withJSON(method, path string, body any) request {
	return request{method: method, path: path, body: jsonOf(body), media: "application/json"}
}

func jsonOf(body any) []byte {
	text, _ := json.Marshal(body) // the bodies are structs of text and numbers, which always encode
	return text
}
