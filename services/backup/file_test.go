package backup

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"drover/models/migrations"
)

func written(t *testing.T, h Header) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "b")
	if _, err := write(path, h, func(w io.Writer) error { _, err := io.WriteString(w, "the\ndump"); return err }); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestEveryCutAndEveryChangedByteIsRefused(t *testing.T) {
	whole := written(t, Header{Nodes: 7, Files: map[string]string{KeyFile: "ab"}})
	h, dump, err := read(bytes.NewReader(whole), int64(len(whole)))
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := io.ReadAll(dump); h.Nodes != 7 || string(text) != "the\ndump" {
		t.Errorf("read %+v and %q", h, text)
	}
	for at := range whole {
		changed := bytes.Clone(whole)
		changed[at] ^= 1
		for _, text := range [][]byte{whole[:at], changed} {
			if _, _, err := read(bytes.NewReader(text), int64(len(text))); err == nil {
				t.Fatalf("it takes %q", text)
			}
		}
	}
}

func TestAWholeFileThatCannotBeServedIsRefused(t *testing.T) {
	for why, h := range map[string]Header{
		"from a newer Drover":   {Schema: migrations.Latest() + 1, Files: map[string]string{KeyFile: "ab"}},
		"does not know":         {Files: map[string]string{KeyFile: "ab", "../elsewhere": ""}},
		"header cannot be read": {},
	} {
		text := written(t, h)
		if _, _, err := read(bytes.NewReader(text), int64(len(text))); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %q", err, why)
		}
	}
}

func TestAFailedBackupLeavesTheOneBefore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "b")
	if err := os.WriteFile(path, []byte("before"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := write(path, Header{}, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 2<<20))
		return errors.New("cut off")
	})
	text, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(filepath.Dir(path)); err == nil || string(text) != "before" || len(left) != 1 {
		t.Errorf("got %v, with %.20q and %v", err, text, left)
	}
}
