package kubernetes

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/google/uuid"

	"drover/models/protocol"
)

func writeKubeconfig(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// openOn opens a runtime on a stand-in for the API server.
func openOn(t *testing.T, api http.HandlerFunc) *Runtime {
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	cfg := testConfig()
	cfg.Kubeconfig = writeKubeconfig(t, "current-context: a\r\ncontexts: [{name: a, context: {cluster: a, namespace: plugins}}]\r\nclusters: [{name: a, cluster: {server: '"+server.URL+"'}}]\r\n")
	r, err := Open(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func TestBadCredentialsAreNamed(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for path, want := range map[string]string{
		"":                                       "needs --supervisor-kubeconfig",
		filepath.Join(t.TempDir(), "absent"):     "no such file",
		writeKubeconfig(t, ""):                   "has no current-context",
		writeKubeconfig(t, "current-context: a"): "context was not found",
		writeKubeconfig(t, "clusters: ["):        "reading the kubeconfig",
	} {
		if _, _, err := credentials(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", path, err, want)
		}
	}
}

func TestRefusalIsNeverNoneRunning(t *testing.T) {
	r := openOn(t, func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodGet {
			t.Errorf("it sent %s %s", request.Method, request.URL)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 403, "message": "the user may not list"}`)
	})
	_, listing := r.Instances(t.Context())
	_, keeping := r.Keep(t.Context(), testInstance(), false)
	for _, err := range []error{listing, keeping, r.Remove(t.Context(), uuid.New())} {
		if err == nil || !strings.HasSuffix(err.Error(), "in the namespace plugins: the user may not list") {
			t.Errorf("got %v", err)
		}
	}
}

func TestExpiredWatchListsAgain(t *testing.T) {
	id := uuid.New()
	var lists atomic.Int32
	r := openOn(t, func(w http.ResponseWriter, request *http.Request) {
		switch {
		case request.FormValue("resourceVersion") == "1":
			fmt.Fprint(w, `{"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}`)
		case request.FormValue("watch") != "":
			w.(http.Flusher).Flush()
			<-request.Context().Done()
		case strings.HasSuffix(request.URL.Path, "/services") && lists.Add(1) == 1:
			fmt.Fprint(w, `{"metadata": {"resourceVersion": "1"}}`)
		default:
			fmt.Fprintf(w, `{"metadata": {"resourceVersion": "2"}, "items": [{"metadata": {"name": "a", "labels": {%q: %q}}}]}`, labelInstance, id)
		}
	})
	m := r.mirrors[services]
	if err := m.await(t.Context(), func() bool { return len(m.objects[id]) == 1 }); err != nil {
		t.Fatal(err)
	}
}

func TestLinesComeOnceAndWhole(t *testing.T) {
	var got []protocol.PluginLine
	reader := tail{pod: "drover-echo-5d9c-x7k2p", emit: func(l protocol.PluginLine) { got = append(got, l) }}
	const moment, later = "1970-01-01T00:00:00.000000010Z ", "1970-01-01T00:00:00.000000020Z "
	first := moment + "one\r\n" + moment + "\n" + moment + strings.Repeat("x", 2*maxLine) + "\n"
	if err := reader.pass(io.MultiReader(strings.NewReader(first+later+"half a sec"), iotest.ErrReader(io.ErrUnexpectedEOF))); err == nil {
		t.Error("a broken stream gave no error")
	}
	if err := reader.pass(strings.NewReader(first + later + "half a secret\nunable to retrieve container logs")); err != nil {
		t.Error(err)
	}
	equal(t, "lines", got, []protocol.PluginLine{
		{Copy: "x7k2p", UnixNano: 10, Text: "one"}, {Copy: "x7k2p", UnixNano: 11},
		{Copy: "x7k2p", UnixNano: 12, Text: strings.Repeat("x", maxLine-len(moment))}, {Copy: "x7k2p", UnixNano: 20, Text: "half a secret"},
	})
}
