package backup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"drover/services/backup"
	"drover/services/database/dbtest"
	"drover/services/database/postgres"
	"drover/services/fleettest"
	"drover/services/secrets"
)

func TestABackupAmidRotationsHasTheKeyOfItsMoment(t *testing.T) {
	t.Parallel()
	f, ctx, path := fleettest.New(t), t.Context(), filepath.Join(t.TempDir(), "b")
	from := backup.Source{DB: f.DB, Address: postgres.Address{URL: f.URL}, Dir: filepath.Dir(f.KeyFile)}
	var rotations sync.WaitGroup
	rotations.Go(func() {
		for range 2 {
			if _, err := secrets.RotateKey(ctx, f.DB, f.KeyFile, time.Minute); err != nil {
				t.Error(err)
			}
		}
	})
	// It may decline while the key keeps changing, but what it makes must restore.
	fleettest.Eventually(t, "the backup's error", "<nil>", func() string {
		_, _, err := backup.Make(ctx, from, path)
		return fmt.Sprint(err)
	})
	rotations.Wait()

	file, url := must(backup.Open(path))(t), dbtest.EmptyURL(t)
	defer file.Close()
	must(0, file.Load(ctx, postgres.Address{URL: url}, false))(t)
	key := filepath.Join(t.TempDir(), backup.KeyFile)
	must(0, os.WriteFile(key, []byte(file.Files[backup.KeyFile]), 0o600))(t)
	if got := must(secrets.OpenAuthority(ctx, dbtest.Connect(t, url), key))(t); got.Fingerprint() != f.Authority.Fingerprint() {
		t.Error("the restored database has another authority")
	}
}
