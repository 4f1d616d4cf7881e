package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

const (
	// requestTimeout bounds one attempt to enrol or to connect.
	requestTimeout = 20 * time.Second
	// maxAnswer bounds the server's answer to either, in bytes.
	maxAnswer = 64 << 10
)

// Enrol joins Drover as Run would, and stops there. If the agent is enrolled
// already, and perhaps running, it only checks that Run would accept cfg.
func Enrol(ctx context.Context, cfg Config) (protocol.Enrolled, error) {
	id, err := loadIdentity(cfg.DataDir)
	switch {
	case err != nil:
		return protocol.Enrolled{}, err
	case id.Removed:
		return protocol.Enrolled{}, errors.New(removedAdvice(cfg.DataDir))
	case id.enrolled():
		_, err := id.with(cfg)
		return protocol.Enrolled{NodeID: id.NodeID, Name: id.Name}, err
	}
	lock, err := lockData(ctx, cfg.DataDir)
	if err != nil {
		return protocol.Enrolled{}, err
	}
	defer lock.Close()
	id, err = establish(ctx, cfg)
	return protocol.Enrolled{NodeID: id.NodeID, Name: id.Name}, err
}

// establish returns an enrolled identity with cfg's settings, as stored in the locked data folder.
func establish(ctx context.Context, cfg Config) (identity, error) {
	stored, err := loadIdentity(cfg.DataDir)
	if err != nil {
		return identity{}, err
	}
	id, err := stored.with(cfg)
	if err == nil && !reflect.DeepEqual(id, stored) {
		err = id.save(cfg.DataDir)
	}
	if err != nil || id.enrolled() {
		return id, err
	}
	if id, err = id.join(ctx, cfg); err != nil {
		return id, err
	}
	return id, id.save(cfg.DataDir)
}

// join asks the server for a node until it answers, and returns id as that node.
func (id identity) join(ctx context.Context, cfg Config) (identity, error) {
	body, err := enrolment(ctx, cfg, id)
	if err != nil {
		return id, err
	}
	for attempt := 0; ; attempt++ {
		node, err := id.ask(ctx, body)
		if err == nil {
			id.NodeID, id.Name = node.NodeID, node.Name
			cfg.logger().Info("enrolled", "node", id.Name, "id", id.NodeID)
			return id, nil
		}
		if p, answered := errors.AsType[problem](err); answered && !p.passing() {
			return id, fmt.Errorf("%s refused to enrol this machine: %w", id.Server, err)
		}
		if ctx.Err() == nil {
			cfg.logger().Warn("cannot enrol yet", "error", err)
		}
		if !sleep(ctx, ReconnectDelay(attempt)) {
			return id, fmt.Errorf("cannot enrol at %s: %w (%w)", id.Server, err, ctx.Err())
		}
	}
}

// enrolment returns the body of the request.
func enrolment(ctx context.Context, cfg Config, id identity) ([]byte, error) {
	hostname, _ := os.Hostname() // without one, the name is required
	name, err := spec.CleanNodeName(cmp.Or(cfg.Name, hostname))
	if err != nil {
		return nil, fmt.Errorf("--name: %w", err)
	}
	tags, err := spec.CleanTags(cfg.Tags)
	if err != nil {
		return nil, fmt.Errorf("--tag: %w", err)
	}
	collector, err := openCollector(cfg, id)
	if err != nil {
		return nil, err
	}
	facts := collector.Collect(ctx)
	storeFacts(cfg.DataDir, collector.Memory(), cfg.logger())
	secret, _ := protocol.SplitToken(cfg.JoinToken)
	return json.Marshal(protocol.Enrolment{Token: secret, Credential: id.Credential, Name: name, Tags: tags, Facts: facts})
}

func (id identity) ask(ctx context.Context, body []byte) (protocol.Enrolled, error) {
	var node protocol.Enrolled
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, id.Server+protocol.PathEnrol, bytes.NewReader(body))
	if err != nil {
		return node, err
	}
	req.Header.Set("Content-Type", "application/json")
	client := http.Client{
		Timeout:   requestTimeout,
		Transport: id.transport(),
		// A redirect would carry the token to a place that nobody named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	resp, err := client.Do(req)
	if err != nil {
		return node, err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return node, readProblem(resp)
	}
	if json.NewDecoder(io.LimitReader(resp.Body, maxAnswer)).Decode(&node) != nil || node.NodeID == uuid.Nil {
		return node, errors.New("the answer is not Drover's: check --server")
	}
	return node, nil
}

func (id identity) transport() *http.Transport {
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: id.tls(), DisableKeepAlives: true}
}

func (id identity) tls() *tls.Config {
	var host string
	if u, err := url.Parse(id.Server); err == nil {
		host = u.Hostname()
	}
	return protocol.AgentTLSConfig(host, id.Fingerprint)
}

// problem is an HTTP answer that is not a success.
type problem struct {
	status int
	// kind and detail are empty unless the answer is an RFC 9457 problem.
	kind, detail string
}

func (p problem) Error() string {
	return cmp.Or(p.detail, fmt.Sprintf("the answer was %d %s", p.status, http.StatusText(p.status)))
}

// passing reports whether asking again may help.
func (p problem) passing() bool {
	return p.status >= http.StatusInternalServerError || p.status == http.StatusTooManyRequests
}

func readProblem(resp *http.Response) problem {
	var body struct {
		Type   string `json:"type"`
		Detail string `json:"detail"`
	}
	if kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); kind == "application/problem+json" {
		_ = json.NewDecoder(io.LimitReader(resp.Body, maxAnswer)).Decode(&body) // the status stands alone
	}
	return problem{resp.StatusCode, body.Type, body.Detail}
}
