package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"

	"drover/models"
	"drover/models/protocol"
)

// pages are what the reader loads in turn, with readingTime between them. Each round takes a new connection.
var pages = []string{"/", "/nodes", "/nodes?compliance=Compliant", "/active-models", "/reports", "/logs"}

const readingTime = 100 * time.Millisecond

// browser is a signed-in client of the console and the API.
type browser struct {
	*server
	client http.Client
}

func (s *server) signIn() *browser {
	s.tb.Helper()
	jar, err := cookiejar.New(nil)
	check(s.tb, err)
	transport := &http.Transport{TLSClientConfig: protocol.TLSConfig("127.0.0.1", s.fingerprint)}
	b := &browser{s, http.Client{Jar: jar, Transport: transport, Timeout: patience}}
	resp, err := b.client.PostForm(s.url+"/login", url.Values{"token": {s.token}})
	check(s.tb, err)
	check(s.tb, resp.Body.Close())
	return b
}

// get fails unless the answer is the page itself, and not the way to sign in.
func (b *browser) get(path string) ([]byte, error) {
	return b.request(http.MethodGet, path, "")
}

func (b *browser) request(method, path, content string) ([]byte, error) {
	req, err := http.NewRequest(method, b.url+path, strings.NewReader(content))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if strings.HasPrefix(path, "/api/") {
		req.Header.Set("Authorization", "Bearer "+b.token)
	}
	resp, err := b.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && (resp.StatusCode/100 != 2 || resp.Request.URL.Path != req.URL.Path) {
		err = fmt.Errorf("%s gave %s at %s: %.200s", path, resp.Status, resp.Request.URL.Path, body)
	}
	return body, err
}

// counts returns nil if a list of the API has n items in all.
func (b *browser) counts(list string, n int) error {
	body, err := b.get("/api/v1/" + list + "&limit=1")
	check(b.tb, err)
	var page models.Page[json.RawMessage]
	check(b.tb, json.Unmarshal(body, &page))
	if int(page.Total) != n {
		return fmt.Errorf("%s has %d, want %d", list, page.Total, n)
	}
	return nil
}

// visit is what a reader saw of the console.
type visit struct {
	loads map[string][]time.Duration
	// updates counts the messages on the live socket that changed the page.
	updates int
}

func (v visit) String() string {
	var parts []string
	for _, page := range pages {
		parts = append(parts, fmt.Sprintf("%s %d and %d", page, quantile(v.loads[page], 0.5).Milliseconds(), quantile(v.loads[page], 1).Milliseconds()))
	}
	return fmt.Sprintf("The console meanwhile had %d live updates. Its median and slowest loads, in ms: %s", v.updates, strings.Join(parts, "; "))
}

// watch opens a page's live socket.
func (b *browser) watch(path string) *websocket.Conn {
	b.tb.Helper()
	dialer := websocket.Dialer{TLSClientConfig: protocol.TLSConfig("127.0.0.1", b.fingerprint), Jar: b.client.Jar, EnableCompression: true}
	conn, resp, err := dialer.Dial("ws"+strings.TrimPrefix(b.url, "http")+path, nil)
	check(b.tb, err)
	check(b.tb, resp.Body.Close())
	return conn
}

// browse keeps loading pages, and holds the overview's live socket, until the function that it returns is called.
func (b *browser) browse() func() visit {
	b.tb.Helper()
	conn := b.watch("/")
	ctx, stop := context.WithCancel(b.tb.Context())
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	v := visit{loads: map[string][]time.Duration{}}
	var readers errgroup.Group
	readers.Go(func() error {
		for {
			var parts []json.RawMessage
			switch err := conn.ReadJSON(&parts); {
			case ctx.Err() != nil:
				return nil //nolint:nilerr // it was closed from here
			case err != nil:
				return fmt.Errorf("the live socket: %w", err)
			case len(parts) > 0:
				v.updates++
			}
		}
	})
	readers.Go(func() error {
		for i := 0; ctx.Err() == nil || i < len(pages); i++ {
			if i%len(pages) == 0 {
				b.client.CloseIdleConnections()
			}
			page, began := pages[i%len(pages)], time.Now()
			if _, err := b.get(page); err != nil {
				return err
			}
			v.loads[page] = append(v.loads[page], time.Since(began))
			select {
			case <-time.After(readingTime):
			case <-ctx.Done():
			}
		}
		return nil
	})
	return func() visit {
		b.tb.Helper()
		stop()
		check(b.tb, readers.Wait())
		return v
	}
}
