package e2e

import (
	"archive/tar"
	"bytes"
	"crypto/rand"
	endian "encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/encoding/protowire"

	"drover/e2e/built"
	"drover/e2e/bulk"
	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/resources"
)

const memoryCap = 512_000_000

// capped puts a command under RLIMIT_DATA, which needs no privilege. That counts all
// the heap that was ever mapped, used or not, and Go dies at once if it is refused more.
func capped(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	if built.Raced {
		t.Log("no cap: the race detector's own memory is many times the program's")
		return cmd
	}
	within := exec.Command("sh", append([]string{"-c", fmt.Sprintf(`ulimit -d %d && exec "$@"`, memoryCap>>10), "sh"}, cmd.Args...)...)
	within.Env = cmd.Env
	return within
}

func startCapped(t *testing.T, flags ...string) *server {
	t.Helper()
	s := &server{t: t, data: t.TempDir()}
	args := []string{"serve", "--data", s.data, "--listen", "127.0.0.1:0", "--sandbox", "--boot-listen", "127.0.0.1:0", "--database-url", dbtest.URL(t)}
	s.process = launch(t, capped(t, command(nil, append(args, flags...)...)))
	s.await(t, "Drover is serving")
	s.readFolder()
	return s
}

// peak is the most memory that the server has had in use.
func (s *server) peak() string {
	return regexp.MustCompile(`VmHWM:\s*(.*)`).FindStringSubmatch(readFile(s.t, fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))[1]
}

// upload is request for a large body, and for any goroutine. A failure is an answer of status 0.
func (s *server) upload(method, address, body string, headers ...string) answer {
	req, _ := http.NewRequestWithContext(s.t.Context(), method, address, strings.NewReader(body))
	req.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}, "Expect": {"100-continue"}}
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	transport := &http.Transport{ExpectContinueTimeout: patience, DisableKeepAlives: true, Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(req.Header.Get("Content-Type") == "application/grpc")
	transport.Protocols.SetHTTP1(!transport.Protocols.UnencryptedHTTP2())
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	if code := resp.Header.Get("Grpc-Status") + resp.Trailer.Get("Grpc-Status"); code != "" && code != "0" {
		message, _ := url.PathUnescape(resp.Header.Get("Grpc-Message") + resp.Trailer.Get("Grpc-Message"))
		return answer{http.StatusBadRequest, resp.Header, "gRPC " + code + ": " + message}
	}
	return answer{resp.StatusCode, resp.Header, string(text)}
}

func (s *server) enrolment(credential string, facts string) string {
	token, _ := protocol.SplitToken(s.joinToken)
	return fmt.Sprintf(`{"token": %q, "credential": %q, "name": "large", "facts": %s}`, token, credential, facts)
}

// tell sends an agent's message as a new node. Its acknowledgement is an answer of 200, and a close one of 400.
func (s *server) tell(message string) answer {
	credential := rand.Text()
	if got := s.upload("POST", s.url+protocol.PathEnrol, s.enrolment(credential, "{}")); got.status != http.StatusOK {
		return got
	}
	conn, resp, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(s.url, "http")+protocol.PathConnect, http.Header{"Authorization": {"Bearer " + credential}})
	if err != nil {
		return answer{body: err.Error()}
	}
	defer resp.Body.Close()
	defer conn.Close()
	// The reader meets any error.
	_ = conn.WriteJSON(protocol.Message{Hello: &protocol.Hello{Protocol: protocol.Version, Stream: uuid.New()}})
	_ = conn.WriteMessage(websocket.TextMessage, []byte(message))
	for {
		var heard protocol.Message
		if err := conn.ReadJSON(&heard); err != nil {
			return answer{status: http.StatusBadRequest, body: err.Error()}
		} else if heard.Ack != nil {
			return answer{status: http.StatusOK}
		}
	}
}

// limit is a way to send the server something of size n, with the sizes on either side of a limit.
type limit struct {
	name       string
	most, over int
	refusal    string
	send       func(n int) answer
}

func (s *server) limits() (all []limit) {
	const mib = 1 << 20
	for _, in := range bulk.Inputs {
		all = append(all, limit{in.Name, in.Most, in.Over, in.Refusal, func(n int) answer { return s.upload(in.Method, s.url+in.Path, in.Body(n)) }})
	}
	padded := func(name, address, body string, most int) limit {
		return limit{name, most, most + 1, fmt.Sprint("limit of ", most, " bytes"), func(n int) answer { return s.upload("POST", address, bulk.Padded(body, n)) }}
	}
	cookie := cookieHeader(s.session(s.token))
	form := func(name, path, fields string, most int) limit {
		return limit{name, most, most + 1, fmt.Sprint("limit of ", most, " bytes"), func(n int) answer {
			return s.upload("POST", s.url+path, fields+strings.Repeat("+", n-len(fields)), "Content-Type", formType, "Cookie", cookie, "HX-Request", "true")
		}}
	}
	// An unknown field is kept, and changes nothing.
	grpc := func(request []byte) answer {
		frame := append(endian.BigEndian.AppendUint32([]byte{0}, uint32(len(request))), request...)
		return s.upload("POST", s.url+"/spaceone.api.plugin.v1.Supervisor/list", string(frame), "Content-Type", "application/grpc")
	}
	reports := func(n int, results string) string {
		return `{"reports": {"items": [` + bulk.Join(n, ",", func(i int) string {
			return fmt.Sprintf(`{"seq": %d, "mode": "Apply", "status": "Compliant", "resources": [%s]}`, i+1, results)
		}) + `]}}`
	}
	return append(all,
		form("console form", "/secrets/preview", "name=formed&value=a&padding=", 16*mib),
		form("sign-in form", "/login", "token="+url.QueryEscape(s.token), 64<<10),
		padded("Senlin", s.url+"/clustering/v1/profiles/validate", `{"profile": {"spec": {"type": "drover.sandbox", "version": "1.0", "properties": {}}}}`, 8*mib),
		padded("Cloudforet's JSON", s.url+"/plugin/supervisor/list", "{}", 4*mib),
		padded("boot", s.bootPort().url+protocol.PathRegister, `{"mac_id": "525400000001", "last_state": "idle", "attributes_hash": {"vendor": "Acme"}, `+blankDisks+`}`, 2*mib),
		padded("enrolment", s.url+protocol.PathEnrol, s.enrolment(rand.Text(), "{}"), mib),
		limit{"facts", protocol.MaxFacts/2 - 10, protocol.MaxFacts / 2, "limit is 262144", func(n int) answer {
			return s.upload("POST", s.url+protocol.PathEnrol, s.enrolment(rand.Text(), `{"a": `+bulk.Zeros(n)+`}`))
		}},
		limit{"Cloudforet's JSON items", 40, mib, "more than 200000 items", func(n int) answer {
			return s.upload("POST", s.url+"/plugin/supervisor/list", `{"query": {"only": [`+strings.Repeat(`"",`, n/mib*mib)+`"name"]}}`)
		}},
		limit{"gRPC", 4*mib - 10, 4 * mib, "4194304", func(n int) answer {
			return grpc(protowire.AppendBytes(protowire.AppendTag(nil, 999, protowire.BytesType), make([]byte, n)))
		}},
		limit{"gRPC fields", 2 * spec.MaxValues, mib, "more than 400000 fields", func(n int) answer {
			return grpc(bytes.Repeat(protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 0), n))
		}},
		limit{"Hanlon's filter", 4000, 5000, "4096", func(n int) answer {
			return s.upload("GET", s.url+"/hanlon/api/v1/active_model?filter_str=label="+strings.Repeat("x", n), "")
		}},
		limit{"headers", 250 << 10, 270 << 10, "Too Large", func(n int) answer {
			return s.upload("GET", s.url+"/api/v1/nodes", "", "X-Padding", strings.Repeat("x", n))
		}},
		limit{"agent's message", protocol.MaxAgentMessage, protocol.MaxAgentMessage + 1, "larger than 8 MiB", func(n int) answer {
			return s.tell(bulk.Padded(reports(1, ""), n))
		}},
		limit{"reports", protocol.MaxBatch, protocol.MaxBatch + 1, "at most 100 reports", func(n int) answer { return s.tell(reports(n, "")) }},
		limit{"results", spec.MaxValues/2 - 100, 2 * mib, "more than 200000 items", func(n int) answer { return s.tell(reports(1, strings.Repeat("{},", n)+"{}")) }},
	)
}

func (l limit) refuses(t *testing.T) {
	defer func(began time.Time) {
		t.Logf("%s: made, sent and refused in %s", l.name, time.Since(began).Round(time.Millisecond))
	}(time.Now())
	if got := l.send(l.over); got.status/100 != 4 || !strings.Contains(got.body, l.refusal) {
		t.Errorf("%s of %d: got %d %.300s, want a refusal with %q", l.name, l.over, got.status, got.body, l.refusal)
	}
}

func TestEachLimitRefusesUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	s := startCapped(t)
	for _, l := range s.limits() {
		l.refuses(t)
		items[models.Node](s, "/nodes")
	}

	// A browser has nothing to say on a page's socket.
	conn, resp, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(s.url, "http")+"/nodes", http.Header{"Cookie": {cookieHeader(s.session(s.token))}})
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	defer conn.Close()
	for err = conn.WriteMessage(websocket.TextMessage, make([]byte, 513)); err == nil; {
		_, _, err = conn.ReadMessage()
	}
	if !websocket.IsCloseError(err, websocket.CloseMessageTooBig) {
		t.Errorf("a browser's long message: %v", err)
	}

	s.overwhelmAnAgent()
	t.Log("the server's peak was", s.peak())
}

// overwhelmAnAgent gives a capped agent an archive that is beyond its limit, and a line of output that is beyond its memory.
func (s *server) overwhelmAnAgent() {
	t, dir := s.t, s.t.TempDir()
	var bomb strings.Builder
	if err := tar.NewWriter(&bomb).WriteHeader(&tar.Header{Name: "zeros", Size: resources.MaxUnpacked + 1}); err != nil {
		t.Fatal(err)
	}
	writeFile(t, dir+"/bomb.tar", bomb.String())
	a := launch(t, capped(t, command(nil, "agent", "--server", s.url, "--join-token", s.joinToken, "--name", "web", "--data", t.TempDir(), "--facts-dir", t.TempDir())))
	s.awaitOnline("web", true)
	for name, c := range map[string]struct{ state, want string }{
		"archive": {`ResourceType: Archive, Properties: {SourcePath: DIR/bomb.tar, DestinationPath: DIR/unpacked}`, "more than 32 GiB"},
		"line":    {`ResourceType: Command, Properties: {Run: "head -c 600000000 /dev/zero | tr '\\0' x; exit 1"}`, "xxxxxxxx"},
	} {
		s.apply(strings.NewReplacer("NAME", name, "DIR", dir).Replace(`{kind: StateTemplate, name: NAME, spec: {States: [{` + c.state + `}]}}
---
{kind: StateConfiguration, name: NAME, spec: {template: NAME, mode: ApplyOnly, targets: {nodes: [web]}}}`))
		eventually(t, name+" is reported", func() error {
			got := s.request(s.token, "GET", "/api/v1/reports?status=Failed&configuration="+name, "")
			if !strings.Contains(got.body, c.want) || len(got.body) > 64<<10 {
				return fmt.Errorf("got %d bytes: %.600s", len(got.body), got.body)
			}
			return nil
		})
	}
	if a.exited() {
		t.Error("the agent has died")
	}
}
