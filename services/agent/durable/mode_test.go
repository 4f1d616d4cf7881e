package durable

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestAReplacedFileGetsTheModeThatIsAskedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, mode := range []fs.FileMode{0o644, 0o755, 0o600} {
		if err := Write(path, []byte("x"), mode); err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(path); err != nil || info.Mode() != mode {
			t.Errorf("got %v and %v, want the mode %v", info, err, mode)
		}
	}
}
