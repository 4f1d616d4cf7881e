// Package secrets holds the master key and what it seals.
package secrets

import (
	"crypto/cipher"
	"fmt"
	"os"
	"slices"
	"sync"

	"drover/services/database"
)

// keyLock is shared by whoever seals, and held alone by a rotation.
const keyLock = "master key"

// Key is the master key. It lives outside the database, so that a dump alone opens nothing.
// It follows its file, which has a second key during a rotation.
type Key struct {
	path string

	mu sync.Mutex
	// seen has every key that the file has had, newest first: a row may be read before a rotation and opened after it.
	seen []fileKey
}

// read returns the keys that the file has now.
func (k *Key) read() ([]fileKey, error) {
	keys, err := readKeyFile(k.path)
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, key := range keys {
		if indexOf(k.seen, key.id) < 0 {
			k.seen = append([]fileKey{key}, k.seen...)
		}
	}
	return keys, err
}

// find returns a key that fits, from memory or else from the file.
func (k *Key) find(fits func(fileKey) bool) (fileKey, error) {
	for fresh := false; ; fresh = true {
		k.mu.Lock()
		seen := k.seen
		k.mu.Unlock()
		if at := slices.IndexFunc(seen, fits); at >= 0 {
			return seen[at], nil
		}
		if fresh {
			return fileKey{}, WrongKeyError{k.path}
		}
		if _, err := k.read(); err != nil {
			return fileKey{}, err
		}
	}
}

// WrongKeyError says that a file has no key that opens the database.
type WrongKeyError struct{ Path string }

func (e WrongKeyError) Error() string {
	return e.Path + " is not the master key of this database: copy master.key from a server that runs on it, or from where the key was last rotated"
}

// Held says where the file is, and names the keys that it has now.
func (k *Key) Held() (file string, ids []string) {
	host, _ := os.Hostname() // it is for a message
	keys, _ := k.read()      // a file that cannot be read has none
	for _, key := range keys {
		ids = append(ids, key.id)
	}
	return host + ":" + k.path, ids
}

// HoldKey keeps the master key from being rotated until the transaction ends.
func HoldKey(tx *database.Tx) error { return tx.Share(keyLock) }

// Seal encrypts plain, which the same transaction is to store in that place.
func (k *Key) Seal(tx *database.Tx, place Place, plain []byte) ([]byte, error) {
	if err := HoldKey(tx); err != nil {
		return nil, err
	}
	var id string
	if err := tx.Raw("SELECT master_key_id FROM installation").Row().Scan(&id); err != nil {
		return nil, fmt.Errorf("ask for the master key's name: %w", err)
	}
	key, err := k.find(func(key fileKey) bool { return key.id == id })
	if err != nil {
		return nil, err
	}
	return seal(key.aead, place, plain), nil
}

func seal(aead cipher.AEAD, place Place, plain []byte) []byte {
	return aead.Seal(nil, nil, plain, []byte(place.purpose))
}

// Open undoes Seal.
func (k *Key) Open(place Place, sealed []byte) ([]byte, error) {
	plain, _, err := k.open(place, sealed)
	return plain, err
}

func (k *Key) open(place Place, sealed []byte) (plain []byte, by fileKey, err error) {
	by, err = k.find(func(key fileKey) bool {
		var refused error
		plain, refused = key.aead.Open(nil, nil, sealed, []byte(place.purpose))
		return refused == nil
	})
	return plain, by, err
}
