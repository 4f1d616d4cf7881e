package secrets_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/secrets"
)

func TestEveryColumnOfBytesIsSealedOrKnownNotToBe(t *testing.T) {
	t.Parallel()
	known := []string{
		"installation.ca_certificate", "installation.next_ca_certificate", "contents.body", "supervisors.section",
		// Hashes, which the master key has no part in.
		"tokens.hash", "nodes.credential_hash", "node_credentials.first_hash", "supervisors.secret_hash", "installs.ticket", "installs.credential",
		"password_links.hash", "sign_in_attempts.key", "strangers.credential_hash",
		// What it signs lets nobody in.
		"installation.voucher_key",
	}
	for _, c := range secrets.Columns {
		known = append(known, c.Table+"."+c.Name)
	}
	var columns []string
	must(0, dbtest.New(t).Read(t.Context()).Raw(`
		SELECT c.relname || '.' || a.attname FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
		WHERE c.relnamespace = current_schema()::regnamespace AND c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relname NOT LIKE 'river%'
			AND (a.atttypid IN ('bytea'::regtype, 'bytea[]'::regtype) OR a.attname LIKE '%sealed%')`).Scan(&columns).Error)(t)
	for _, column := range columns {
		if !slices.Contains(known, column) {
			t.Errorf("%s is new: if it is sealed, add it to secrets.Columns, or a rotation of the master key loses it; if not, add it here", column)
		}
	}
	for _, column := range known {
		if !slices.Contains(columns, column) {
			t.Errorf("there is no %s", column)
		}
	}
}

func setSecret(f *fleettest.Fleet, name, value string) (models.Change, error) {
	return database.Save(f.T.Context(), f.DB, false, f.Admin, models.Edit[spec.Secret]{Name: name, Spec: spec.Secret{Value: value}}, f.States.SaveSecret)
}

// opensAll fails unless a server that starts with this key file can read every value of every secret.
func opensAll(f *fleettest.Fleet, path string, want int) {
	t := f.T
	t.Helper()
	vault := secrets.NewVault(f.DB, must(secrets.OpenAuthority(t.Context(), f.DB, path))(t).MasterKey)
	var hashes []string
	must(0, f.DB.Read(t.Context()).Raw("SELECT hash FROM secret_values").Scan(&hashes).Error)(t)
	for _, hash := range hashes {
		if body := must(vault.Content(f.DB.Read(t.Context()), f.Admin.DomainID, hash))(t); !strings.Contains(string(body), "hunter") {
			t.Errorf("a value reads %s", body)
		}
	}
	if len(hashes) != want {
		t.Errorf("there are %d values, want %d", len(hashes), want)
	}
}

func keysIn(t *testing.T, path string) []string {
	return strings.Fields(string(must(os.ReadFile(path))(t)))
}

func TestSecretsThatAreSavedDuringARotationAreSealedWithTheNewKey(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	old := keysIn(t, f.KeyFile)
	rotated := make(chan struct{})
	var saved [2]int
	var savers sync.WaitGroup
	for i := range saved {
		savers.Go(func() {
			for last := false; !last; saved[i]++ {
				select {
				case <-rotated:
					last = true
				case <-time.After(50 * time.Millisecond):
				}
				if _, err := setSecret(f, fmt.Sprint("s", i), fmt.Sprint("hunter", saved[i])); err != nil {
					t.Error(err)
				}
			}
		})
	}
	done, err := secrets.RotateKey(t.Context(), f.DB, f.KeyFile, time.Minute)
	close(rotated)
	savers.Wait()
	must(0, err)(t)
	if now := keysIn(t, f.KeyFile); len(now) != 1 || now[0] == old[0] || !slices.Equal(keysIn(t, done.Retired), old) {
		t.Fatalf("the key was %v and is %v", old, now)
	}
	opensAll(f, f.KeyFile, saved[0]+saved[1])
	if _, err := secrets.OpenAuthority(t.Context(), f.DB, done.Retired); !errors.As(err, &secrets.WrongKeyError{}) {
		t.Errorf("the old key gave %v", err)
	}
}

func TestARotationWaitsForEveryServerAndGoesOnWhereverItStopped(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	exec := func(statement string) { must(0, f.DB.Read(t.Context()).Exec(statement).Error)(t) }
	must(setSecret(f, "s", "hunter2"))(t)
	other := keyPath(t)
	must(0, os.WriteFile(other, must(os.ReadFile(f.KeyFile))(t), 0o600))(t)

	// The running server has a file of its own.
	_, err := secrets.RotateKey(t.Context(), f.DB, other, 0)
	if behind, _ := errors.AsType[secrets.BehindError](err); len(behind.Files) != 1 || !strings.HasSuffix(behind.Files[0], f.KeyFile) {
		t.Fatalf("got %v", err)
	}
	both := must(os.ReadFile(other))(t)
	opensAll(f, other, 1)
	opensAll(f, f.KeyFile, 1)
	must(0, os.WriteFile(f.KeyFile, both, 0o600))(t)

	// The last statement fails, when all has been sealed anew.
	exec("ALTER TABLE events ADD CONSTRAINT broken CHECK (kind <> 'drover.key_rotated')")
	if _, err := secrets.RotateKey(t.Context(), f.DB, other, time.Minute); !database.IsRefusal(err) {
		t.Fatalf("got %v", err)
	}
	opensAll(f, other, 1)
	exec("ALTER TABLE events DROP CONSTRAINT broken")
	if done := must(secrets.RotateKey(t.Context(), f.DB, other, time.Minute))(t); done.Resealed != 2 {
		t.Errorf("got %+v", done)
	}
	must(setSecret(f, "s", "hunter3"))(t)
	opensAll(f, other, 2)

	// The server's file is as a crash after the commit leaves one.
	opensAll(f, f.KeyFile, 2)
	if done := must(secrets.RotateKey(t.Context(), f.DB, f.KeyFile, 0))(t); done.Resealed != 0 {
		t.Errorf("got %+v", done)
	}
	if want := strings.Fields(string(both))[1:]; !slices.Equal(keysIn(t, f.KeyFile), want) || !slices.Equal(keysIn(t, other), want) {
		t.Error("the two files do not end with the key that was first made")
	}
}
