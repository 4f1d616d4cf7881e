package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"drover/models"
)

// attach chooses a file in a field.
func (b *tab) attach(selector, path string) {
	b.t.Helper()
	b.do(chromedp.SetUploadFiles(selector, []string{path}))
}

// bootSectorImage is a disk image of some MiB.
func bootSectorImage(mib int) string {
	return strings.Repeat("\x00", 510) + "\x55\xaa" + strings.Repeat("\x01", mib<<20-512)
}

func TestAnImageIsUploadedFromTheConsole(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	// It is larger than any form may be.
	content, dir := bootSectorImage(40), t.TempDir()
	b := s.browse(s.token)
	b.open("/images")
	b.click("#add-first-image")
	b.fill("#add-image-name", "debian")
	b.click("#save")
	b.awaitText("#add-image-file-notes", "Choose a file")
	b.attach("#add-image-file", writeFile(t, filepath.Join(dir, "a.qcow2"), "QFI\xfb"+content))
	b.click("#save")
	b.awaitText("#add-image-file-notes", "qemu-img convert")
	b.attach("#add-image-file", writeFile(t, filepath.Join(dir, "a.raw"), content))
	b.fill("#add-image-sha256", strings.Repeat("0", 64))
	b.click("#save")
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	b.awaitText("#add-image .fault", sum)
	b.fill("#add-image-sha256", sum+"  a.raw")
	b.click("#save")
	b.awaitText("#state", "Ready")
	if b.warnings.Load() > 0 {
		t.Error("the browser asked before leaving a finished upload")
	}

	cookie := cookieHeader(s.session(s.token))
	if got := s.request("", http.MethodGet, script[string](b, `document.querySelector("#download").pathname`), "", "Cookie", cookie); got.body != content {
		t.Errorf("the download has status %d and %d bytes", got.status, len(got.body))
	}
	if got := s.request("", http.MethodPut, "/images/upload?name=other&kind=disk", "x", "Cookie", cookie, "Sec-Fetch-Site", "cross-site"); got.status != http.StatusForbidden {
		t.Errorf("another site's upload got %d", got.status)
	}

	s.apply(`{kind: Model, name: m, spec: {steps: [{install: debian}]}}`)
	b.awaitText("#file", "model m")
	b.awaitCount("#delete:disabled", 1)
	s.cli("model", "delete", "m", "--yes")
	b.awaitCount("#delete:enabled", 1)
	b.confirm("#delete")
	b.awaitText("#results", "No images yet")
	if left := items[models.Image](s, "/images"); len(left) > 0 {
		t.Errorf("these are left: %+v", left)
	}
}

func TestAnImagesFetchIsFollowedLive(t *testing.T) {
	t.Parallel()
	content, goOn := bootSectorImage(8), make(chan struct{})
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		_, _ = io.WriteString(w, content[:len(content)/2])
		select {
		case <-goOn:
			_, _ = io.WriteString(w, content[len(content)/2:])
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(source.Close)
	s := startServer(t)
	b := s.browse(s.token)
	b.open("/images/new")
	b.click("#add-image-source-url")
	b.fill("#add-image-name", "debian")
	b.submitRefused("#save")
	b.awaitText("#add-image-url-notes .fault", "http or https URL")
	b.fill("#add-image-url", source.URL+"/debian.raw")
	b.click("#save")
	b.awaitText("#state", "Fetching")
	b.open("/images")
	b.withoutReload(func() {
		eventually(t, "the bar is part of the way", func() error {
			if done := script[float64](b, `document.querySelector("#images progress").position`); done < 0.25 || done > 0.5 {
				return fmt.Errorf("it is at %v", done)
			}
			return nil
		})
		close(goOn)
		b.awaitCount("#images [data-state=ready]", 1)
	})
}
