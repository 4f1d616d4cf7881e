package resources

import (
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
)

// origin serves one body, and counts how often.
type origin struct {
	*httptest.Server
	body atomic.Pointer[string]
	hits atomic.Int32
}

func newOrigin(t *testing.T, body string) *origin {
	o := &origin{}
	o.body.Store(&body)
	o.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.hits.Add(1)
		switch r.URL.Path {
		case "/gone":
			http.NotFound(w, r)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/short":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "half")
		case "/huge":
			w.Header().Set("Content-Length", fmt.Sprint(MaxSource+1))
		case "/stall":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		default:
			// As servers do for a .gz file. The bytes must arrive as they are.
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = io.WriteString(w, *o.body.Load())
		}
	}))
	t.Cleanup(o.Close)
	return o
}

func sha(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in %q", part, text)
		}
	}
}

func TestAMatchingFileNeedsNoDownload(t *testing.T) {
	m, o := newMachine(t), newOrigin(t, "new")
	m.write("/f", "old", 0o600)
	got := m.converge("/f|SourcePath=" + o.URL + "/f|Checksum=sha256:" + sha("new"))
	m.holds("/f", "new", 0o600)
	contains(t, got.Diff, "old checksum sha256:"+sha("old"), "new checksum sha256:"+sha("new"))
	for _, sum := range []string{sha("new"), " SHA256=" + strings.ToUpper(sha("new")), sha("new") + "  f.tar.gz", fmt.Sprintf("sha512:%x", sha512.Sum512([]byte("new")))} {
		m.apply("unchanged", "/f|SourcePath="+o.URL+"/f|Checksum="+sum)
	}
	m.converge("/f|Mode=644|SourcePath=" + o.URL + "/f|Checksum=" + sha("new"))
	if o.hits.Load() != 1 {
		t.Errorf("%d downloads", o.hits.Load())
	}
}

func TestAURLWithoutAChecksumIsComparedOnEveryRun(t *testing.T) {
	m, o := newMachine(t), newOrigin(t, "one")
	m.converge("/f|SourcePath=" + o.URL)
	o.body.Store(new("two"))
	m.converge("/f|SourcePath=" + o.URL)
	m.holds("/f", "two", 0o644)
}

func TestAFailedDownloadLeavesTheOldFile(t *testing.T) {
	m, o := newMachine(t), newOrigin(t, "tampered")
	m.write("/f", "old", 0o644)
	private := strings.Replace(o.URL, "//", "//user:hunter2@", 1)
	for path, want := range map[string]string{"/f": sha("tampered"), "/gone": "404", "/loop": "redirects", "/short": "unexpected EOF", "/huge": "32 GiB", "/stall": "Timeout"} {
		s := state("DestinationPath=/f", "SourcePath="+private+path+"?token=hunter2", "Checksum="+sha("new"))
		if path == "/stall" {
			s.Timeout = spec.Duration(50 * time.Millisecond)
		}
		got := scratch{T: t, Host: m.Host}.expect(protocol.Apply, s, "failed")
		if contains(t, got.Message, want); strings.Contains(got.Message+got.Diff, "hunter2") {
			t.Errorf("the URL's secrets show: %+v", got)
		}
		m.apply("unchanged", "/f|Contents=old")
	}
}

func TestASourceOnTheNode(t *testing.T) {
	m := newMachine(t)
	m.check("failed", "/f|SourcePath=/share/real")
	m.converge("/share/real|Contents=a\n", "/share/link|State=Link|Target=/share/real", "/f|SourcePath=/share/link")
	m.write("/share/real", "b\n", 0o644)
	contains(t, m.converge("/f|SourcePath=/share/link").Diff, "-a\n+b\n")
	m.apply("repaired repaired", "/share/real|Contents=c\n", "/f|SourcePath=/share/real")
	m.holds("/f", "c\n", 0o644)

	m.write("/vault", "secret\n", 0o600)
	if diff := m.converge("/f|SourcePath=/vault").Diff; strings.Contains(diff, "secret") {
		t.Errorf("a private source shows: %s", diff)
	}
	must(t, os.Chmod(m.at("/share"), 0o777))
	contains(t, m.apply("failed", "/f|SourcePath=/share/link")[0].Message, "planted")
	contains(t, m.apply("failed", "/f|SourcePath=/share")[0].Message, "not a file")
}

func TestASourceIsStreamed(t *testing.T) {
	const size = 48 << 20
	m := newMachine(t)
	m.write("/big", "", 0o600)
	must(t, os.Truncate(m.at("/big"), size))
	server := httptest.NewServer(http.FileServer(http.Dir(m.root)))
	defer server.Close()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m.apply("repaired", "/copy|SourcePath="+server.URL+"/big")
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > size/8 || m.stat("/copy").Size != size {
		t.Errorf("%d bytes were allocated to copy %d", used, m.stat("/copy").Size)
	}
}

func TestFileFaults(t *testing.T) {
	wantFaults(t, "File", map[string]string{
		"DestinationPath: /a, SourcePath: ftp://example.com/a, Checksum: abc":      "SourcePath Checksum",
		"DestinationPath: /a, SourcePath: b":                                       "SourcePath",
		"DestinationPath: /a, SourcePath: /b, Contents: c":                         "SourcePath",
		"DestinationPath: /a, Checksum: " + sha(""):                                "Checksum",
		"DestinationPath: /a, Purge: yes, Recurse: true":                           "Recurse Purge",
		"DestinationPath: /etc/, State: Directory, Purge: true":                    "Purge",
		"DestinationPath: /proc/1, State: Directory, Recurse: true":                "Recurse",
		"DestinationPath: /a, State: Link, Target: b, Validate: 'test -e %s'":      "Validate",
		"DestinationPath: /a, State: Link, Target: b, Validate: 'date +%%s'":       "",
		"DestinationPath: '{{ d }}', State: Directory, Purge: true, Recurse: true": "",
	})
}
