package secrets

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
	"drover/services/events"
)

const (
	// RetiredSuffix makes the name of the file in which replaced keys are kept, for dumps that are older than a rotation.
	RetiredSuffix = ".old"
	// resealChunk is how many values are in memory at once. Each may have a megabyte.
	resealChunk = 32
)

// KeyRotation says what RotateKey did.
type KeyRotation struct {
	// Resealed counts the values. It is 0 if the database had the file's newest key already, and only older ones were retired.
	Resealed int
	// Retired is the file that has the replaced keys.
	Retired string
}

// BehindError names the key files of running servers that lack the new key.
type BehindError struct {
	Path  string
	Files []string
}

func (e BehindError) Error() string {
	return fmt.Sprintf("nothing is sealed anew yet, because running servers lack the new key: copy %s, which now has both keys, to %s and run this again",
		e.Path, strings.Join(e.Files, ", "))
}

// RotateKey seals everything anew with a new master key, once every running server's file has that, which it awaits with patience.
//
// The file gains the new key, one transaction seals everything, and then the file loses the old key. So at any
// moment the file opens the database, and a rotation that was cut short is taken up where it stopped.
func RotateKey(ctx context.Context, db *database.DB, path string, patience time.Duration) (out KeyRotation, err error) {
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return out, fmt.Errorf("read the master key: %w", err)
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return out, err
	}
	defer folder.Close()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return out, fmt.Errorf("another rotation may be using %s: %w", path, err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return out, err
	}
	key := &Key{path: path}
	keys, err := key.read()
	if err != nil {
		return out, err
	}
	stored, err := readAuthorities(db.Read(ctx), "")
	if err != nil {
		return out, err
	}
	if stored.CaCertificate == nil {
		return out, errors.New("no server has run on this database: check --database-url")
	}
	_, present, err := key.open(authorityKey.Of(), stored.CaSealedKey)
	if err != nil {
		return out, err
	}
	if len(keys) == 1 {
		keys = append(keys, newKey())
	}
	// A file that someone has copied here may not be on the disk yet.
	if err := writeKeyFile(path, keys, info); err != nil {
		return out, err
	}
	next := keys[len(keys)-1]
	if next.id != present.id {
		for began := time.Now(); ; time.Sleep(200 * time.Millisecond) {
			out.Resealed, err = database.Try(ctx, db, false, func(tx *database.Tx) (int, error) { return key.switchTo(tx, next) })
			if _, behind := errors.AsType[BehindError](err); !behind || time.Since(began) >= patience {
				break
			}
		}
		if err != nil {
			return out, err
		}
	}
	out.Retired = path + RetiredSuffix
	retired, err := readKeyFile(out.Retired)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return out, err
	}
	keys = slices.DeleteFunc(keys, func(k fileKey) bool { return k.id == next.id || indexOf(retired, k.id) >= 0 })
	if err := writeKeyFile(out.Retired, append(retired, keys...), info); err != nil {
		return out, err
	}
	return out, writeKeyFile(path, []fileKey{next}, info)
}

func (k *Key) switchTo(tx *database.Tx, next fileKey) (resealed int, err error) {
	var behind []string
	if err := tx.Raw("SELECT DISTINCT key_file FROM servers WHERE lease_until > now() AND ? <> ALL (key_ids) ORDER BY 1", next.id).Scan(&behind).Error; err != nil {
		return 0, err
	}
	if len(behind) > 0 {
		return 0, BehindError{k.path, behind}
	}
	// The old key is about to go, so the commit must be on disk whatever the database's default.
	if err := tx.Exec("SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'").Error; err != nil {
		return 0, err
	}
	if err := tx.Lock(keyLock); err != nil {
		return 0, err
	}
	for _, column := range Columns {
		n, err := k.reseal(tx, column, next)
		if err != nil {
			return 0, fmt.Errorf("seal %s anew: %w", column.Table, err)
		}
		resealed += n
	}
	if err := tx.Exec("UPDATE installation SET master_key_id = ?", next.id).Error; err != nil {
		return 0, err
	}
	tx.Hint(authorityTopic)
	return resealed, events.Announce(tx, models.System(uuid.Nil), models.Event{Kind: "drover.key_rotated", Message: "Rotated the master key"})
}

func (k *Key) reseal(tx *database.Tx, c Column, next fileKey) (int, error) {
	var all []string
	if err := tx.Raw(fmt.Sprintf("SELECT %s::text FROM %s WHERE %s IS NOT NULL ORDER BY 1 FOR NO KEY UPDATE", c.key, c.Table, c.Name)).Scan(&all).Error; err != nil {
		return 0, err
	}
	read := fmt.Sprintf("SELECT %[1]s::text AS key, concat_ws(' ', %[2]s) AS purpose, %[3]s AS sealed FROM %[4]s WHERE %[1]s = ANY (?::text[]::%[5]s[])",
		c.key, strings.Join(append([]string{"'" + c.noun + "'"}, c.owners...), ", "), c.Name, c.Table, c.keyType)
	write := fmt.Sprintf("UPDATE %s SET %s = ? WHERE %s = ?::text::%s", c.Table, c.Name, c.key, c.keyType)
	for keys := range slices.Chunk(all, resealChunk) {
		var rows []struct {
			Key, Purpose string
			Sealed       []byte
		}
		if err := tx.Raw(read, database.Array(keys)).Scan(&rows).Error; err != nil {
			return 0, err
		}
		for _, row := range rows {
			plain, err := k.Open(Place{row.Purpose}, row.Sealed)
			if err != nil {
				return 0, fmt.Errorf("row %s: %w", row.Key, err)
			}
			if err := tx.Exec(write, seal(next.aead, Place{row.Purpose}, plain), row.Key).Error; err != nil {
				return 0, err
			}
		}
	}
	return len(all), nil
}
