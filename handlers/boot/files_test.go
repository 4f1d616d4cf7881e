package boot

import (
	"bytes"
	"context"
	"debug/pe"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/pin/tftp/v3"

	"drover/services/auth"
)

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

func get(h http.Handler, path string, change ...func(*http.Request)) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
	for _, change := range change {
		change(r)
	}
	h.ServeHTTP(w, r)
	return w
}

func TestInitIsAppendedAsAnArchiveThatCpioReads(t *testing.T) {
	for size := range 5 {
		initrd, program := strings.Repeat("i", size), strings.Repeat("p", 1001+size)
		whole, err := io.ReadAll(withInit(section(initrd), section(program)))
		check(t, err)
		check(t, iotest.TestReader(withInit(section(initrd), section(program)), whole))
		cpio := exec.CommandContext(t.Context(), "cpio", "--extract", "--quiet", "--to-stdout", "init")
		cpio.Stdin = bytes.NewReader(whole[(size+3)/4*4:])
		if got, err := cpio.CombinedOutput(); err != nil || string(got) != program || !bytes.HasPrefix(whole, []byte(initrd)) || len(whole)%4 != 0 {
			t.Errorf("after %d bytes, cpio read %q: %v", size, got, err)
		}
	}
}

func TestOnlyImagesAndProgramsAreServed(t *testing.T) {
	dir, sum := t.TempDir(), strings.Repeat("a", 64)
	for _, name := range []string{sum, biosProgram, "private"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("0123456789"), 0o600))
	}
	h := New(Deps{
		OpenImage: func(_ context.Context, sum string) (*os.File, error) { return os.Open(filepath.Join(dir, sum)) },
		Init:      section("init"), Programs: NewPrograms(dir, quiet), Log: quiet,
	})
	if got := get(h, "/images/"+sum, func(r *http.Request) { r.Header.Set("Range", "bytes=7-") }); got.Code != http.StatusPartialContent || got.Body.String() != "789" {
		t.Errorf("a range: %d %s", got.Code, got.Body)
	}
	if got := get(h, "/ipxe/"+biosProgram); got.Body.String() != "0123456789" {
		t.Errorf("a program: %d %s", got.Code, got.Body)
	}
	for _, path := range []string{"/images/private", "/images/" + strings.Repeat("b", 64), "/discovery/private", "/ipxe/private", "/ipxe/..%2fprivate", "/ipxe/ipxe.efi", "/"} {
		if got := get(h, path); got.Code != http.StatusNotFound {
			t.Errorf("%s: %d %s", path, got.Code, got.Body)
		}
	}
	if _, err := pe.NewFile(bytes.NewReader(get(h, "/ipxe/"+diskProgram).Body.Bytes())); err != nil {
		t.Errorf("GRUB is no UEFI program (it needs grub-common and grub-efi-amd64-bin): %v", err)
	}
	if got := get(h, pathBootstrap, func(r *http.Request) { r.Host = "${x}" }); strings.Contains(got.Body.String(), "${x}") {
		t.Errorf("the Host header reached the script:\n%s", got.Body)
	}
}

func TestOneAddressIsLimitedWithoutEndingItsInstalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := New(Deps{RequestRate: 3, Log: quiet})
		for i := range 3 * rateFactor * auth.BurstSeconds {
			if got := get(h, pathBootstrap); got.Code != http.StatusOK {
				t.Fatalf("request %d: %d", i, got.Code)
			}
		}
		if got := get(h, pathBootstrap, func(r *http.Request) { r.Header.Set("X-Forwarded-For", "192.0.2.9") }); got.Code != http.StatusServiceUnavailable {
			t.Errorf("over the limit: %d", got.Code)
		}
		if got := get(h, pathBootstrap, func(r *http.Request) { r.RemoteAddr = "192.0.2.9:1" }); got.Code != http.StatusOK {
			t.Errorf("another address: %d", got.Code)
		}
	})
}

func TestTFTPServesProgramsAndTakesNothing(t *testing.T) {
	dir, program := t.TempDir(), strings.Repeat("iPXE", 1000)
	for _, name := range []string{biosProgram, "private"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(program), 0o600))
	}
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	check(t, err)
	go func() {
		_ = ServeTFTP(t.Context(), conn, NewPrograms(dir, quiet), func(local net.IP) string { return "http://" + local.String() })
	}()
	client, err := tftp.NewClient(conn.LocalAddr().String())
	check(t, err)
	client.RequestTSize(true)
	for name, want := range map[string]string{
		biosProgram: program, "/" + biosProgram: program, bootstrapFile: bootstrapScript("http://127.0.0.1"), "private": "", filepath.Join(dir, "private"): "", "../" + biosProgram: "",
	} {
		var got strings.Builder
		if file, err := client.Receive(name, "octet"); err == nil {
			if size, _ := file.(tftp.IncomingTransfer).Size(); size != int64(len(want)) {
				t.Errorf("%s: its size is given as %d", name, size)
			}
			_, err = file.WriteTo(&got)
			check(t, err)
		}
		if got.String() != want {
			t.Errorf("%s: got %q", name, got.String())
		}
	}
	if _, err := client.Send(biosProgram, "octet"); err == nil {
		t.Error("it took a file")
	}
}
