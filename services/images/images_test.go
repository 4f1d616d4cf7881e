package images_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"drover/models"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/images"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestKindsAreToldThroughCompression(t *testing.T) {
	f := fleettest.New(t)
	s := images.New(f.DB, t.TempDir(), slog.Default())
	sector := strings.Repeat("\x00", 510) + "\x55\xaa"
	for content, want := range map[string]string{
		sector: "disk", sector + "..HdrS": "kernel", "070701": "initrd", "QFI\xfb": "qcow2", "<html>": "web page", "text": "does not tell",
		sector + strings.Repeat("\x00", 0x8001-512) + "CD001": "an ISO",
	} {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		fleettest.Must(w.Write([]byte(content)))(t)
		fleettest.Must(0, w.Close())(t)
		for _, file := range [][]byte{[]byte(content), zipped.Bytes(), fleettest.Must(zstd.NewWriter(nil))(t).EncodeAll([]byte(content), nil)} {
			image, err := s.Upload(t.Context(), f.Admin, spec.Image{Name: "a", Replace: true}, bytes.NewReader(file), -1)
			if err == nil && string(image.Kind) != want || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("got %q, %v; want %s", image.Kind, err, want)
			}
		}
	}
}

func TestAFetchWhoseServerDiedFails(t *testing.T) {
	f := fleettest.New(t)
	s := images.New(f.DB, t.TempDir(), slog.Default())
	image := fleettest.Must(s.Upload(t.Context(), f.Admin, spec.Image{Name: "a"}, strings.NewReader("070701"), -1))(t)
	fleettest.Must(0, f.DB.Read(t.Context()).Exec("UPDATE images SET state = 'fetching', heard_at = now() - interval '1 minute'").Error)(t)
	if _, err := s.Open(t.Context(), image.SHA256); !models.Refused(err, models.NotFound) {
		t.Errorf("an image that is not ready opens: %v", err)
	}
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Run(ctx) }()
	fleettest.Eventually(t, "its state", models.ImageFailed, func() models.ImageState { return fleettest.Must(s.Get(ctx, f.Admin, "a"))(t).State })
	stop()
	fleettest.Must(0, <-done)(t)
}
