package postgres

import (
	"slices"
	"strings"
	"testing"
)

func TestClientsGetNoPasswordInTheirArguments(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://me:hunter%202@db:5/x?sslmode=disable&pool_max_conns=3":  "postgres://me@db:5/x?sslmode=disable",
		"postgresql://?host=/a+b&password=hunter%202&sslmode=disable":       "postgresql:///?host=/a+b&sslmode=disable",
		"host=db password='hunter 2' sslmode=disable statement_timeout = 5": "host=db  sslmode=disable ",
	} {
		cmd, err := Client{path: "pg_dump"}.Connect(t.Context(), Address{URL: address})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.TrimPrefix(cmd.Args[len(cmd.Args)-1], "--dbname="); got != want || !slices.Contains(cmd.Env, "PGPASSWORD=hunter 2") {
			t.Errorf("%s gives %q, want %q and the password in the environment", address, got, want)
		}
	}
}
