package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"drover/services/agent/durable"
)

const keySize = 32

// fileKey is one line of a key file. The lines are in order of age, oldest first.
type fileKey struct {
	// id names it, and tells nothing of it.
	id   string
	raw  []byte
	aead cipher.AEAD
}

func keyOf(raw []byte) fileKey {
	block, _ := aes.NewCipher(raw)                 // it fails only for another size
	aead, _ := cipher.NewGCMWithRandomNonce(block) // it fails only for another cipher
	sum := sha256.Sum256(append([]byte("drover master key "), raw...))
	return fileKey{hex.EncodeToString(sum[:8]), raw, aead}
}

func newKey() fileKey {
	raw := make([]byte, keySize)
	_, _ = rand.Read(raw) // it never fails
	return keyOf(raw)
}

func indexOf(keys []fileKey, id string) int {
	return slices.IndexFunc(keys, func(key fileKey) bool { return key.id == id })
}

func readKeyFile(path string) (keys []fileKey, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the master key: %w", err)
	}
	lines := strings.Fields(strings.TrimPrefix(string(text), "\ufeff"))
	for _, line := range lines {
		if raw, err := hex.DecodeString(line); err == nil && len(raw) == keySize {
			keys = append(keys, keyOf(raw))
		}
	}
	if len(keys) == 0 || len(keys) < len(lines) {
		return nil, fmt.Errorf("%s is not a master key, which is %d hexadecimal digits", path, 2*keySize)
	}
	return keys, nil
}

// writeKeyFile returns once the keys are on disk. The file gets the owner of like, if that is not nil,
// so that root can rotate the key of a server that runs as someone else.
func writeKeyFile(path string, keys []fileKey, like os.FileInfo) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return fmt.Errorf("write the master key: %w", err)
	}
	defer file.Cleanup() //nolint:errcheck // it leaves at worst a temporary file
	if like != nil && os.Geteuid() == 0 {
		owner := like.Sys().(*syscall.Stat_t)
		err = file.Chown(int(owner.Uid), int(owner.Gid))
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		_, err = fmt.Fprintf(file, "%x\n", keys[i].raw)
	}
	if err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("write the master key: %w", err)
	}
	return durable.SyncDir(filepath.Dir(path))
}
