package e2e

import (
	"slices"

	"github.com/jackc/pgx/v5"
)

// sql runs a statement in the database at url.
func (s *server) sql(url, statement string, args ...any) {
	s.t.Helper()
	db, err := pgx.Connect(s.t.Context(), url)
	if err == nil {
		defer db.Close(s.t.Context())
		_, err = db.Exec(s.t.Context(), statement, args...)
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

// plantStranger lists a stranger without the restore that would bring one.
func (s *server) plantStranger(name string) {
	s.t.Helper()
	s.sql(s.flags[slices.Index(s.flags, "--database-url")+1], `
		INSERT INTO strangers (id, domain_id, name, credential_hash, vouched_at, address)
		SELECT gen_random_uuid(), id, $1, uuid_send(gen_random_uuid()), now(), '192.0.2.1' FROM domains WHERE name = 'default'`, name)
}

func (c apiClient) walkBackup() {
	c.t.Helper()
	c.want(200, "GET /backup", "", `"epoch":1`)
	c.want(200, "GET /review", "", `"digest":""`)
	c.want(200, "GET /review/findings?kind=change", "", `"total":0`)
	c.plantStranger("lost")
	c.plantStranger("unwanted")
	c.want(200, "GET /strangers?known=false", "", `"total":2`)
	c.want(409, "POST /strangers/lost/admit", "", "with no review")
	c.want(200, "POST /strangers/lost/admit?unreviewed=true", "", `"name":"lost"`)
	c.want(200, "GET /nodes/lost", "", `"enrolled":true`)
	c.want(204, "DELETE /strangers/unwanted", "")
	c.want(404, "POST /strangers/unwanted/admit", "")
}
