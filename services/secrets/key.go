// Package secrets holds the master key and what it seals.
package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

const keySize = 32

// Key is the master key. It lives outside the database, so that a dump alone opens nothing.
type Key struct {
	aead cipher.AEAD
	path string
}

// loadKey reads the key at path or, if there is none and create is set, makes it.
func loadKey(path string, create bool) (*Key, error) {
	text, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && create:
		raw := make([]byte, keySize)
		_, _ = rand.Read(raw) // it never fails
		text = []byte(hex.EncodeToString(raw) + "\n")
		if err := renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(filepath.Dir(path))); err != nil {
			return nil, fmt.Errorf("write the master key: %w", err)
		}
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("this database already has a master key, and %s does not exist: copy master.key there from the first server's data folder", path)
	case err != nil:
		return nil, fmt.Errorf("read the master key: %w", err)
	}
	raw, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(raw) != keySize {
		return nil, fmt.Errorf("%s is not a master key, which is %d hexadecimal digits", path, 2*keySize)
	}
	return NewKey(raw, path)
}

// NewKey returns the key with these bytes. The path is for messages.
func NewKey(raw []byte, path string) (*Key, error) {
	block, err := aes.NewCipher(raw)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Key{aead, path}, err
}

// Seal encrypts plain. The purpose binds it to its place, so that it cannot be moved to another.
func (k *Key) Seal(purpose string, plain []byte) []byte {
	return k.aead.Seal(nil, nil, plain, []byte(purpose))
}

// Open undoes Seal.
func (k *Key) Open(purpose string, sealed []byte) ([]byte, error) {
	plain, err := k.aead.Open(nil, nil, sealed, []byte(purpose))
	if err != nil {
		return nil, fmt.Errorf("%s is not the master key of this database", k.path)
	}
	return plain, nil
}
